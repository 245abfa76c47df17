// The settings of a run. They are held in the widest type, so one Options serves every scalar.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <vector>

#include "linear_solver.hpp"
#include "vector.hpp"

namespace odestep {

namespace detail {
template <class State>
class Settings;

/// An Eigen vector or a standard container of numbers.
template <class List>
concept NumberList = requires(const List& list) {
  list.size();
  static_cast<long double>(list[0]);
};

template <NumberList List>
std::vector<long double> numbers_of(const List& list) {
  constexpr bool is_built_in = !Multiprecision<std::decay_t<decltype(list[0])>>;
  static_assert(is_built_in,
                "odestep: a list of times or tolerances holds long doubles, and would lose this "
                "type's digits; use advance_to, step.at or Solution for such times");
  std::vector<long double> numbers(static_cast<std::size_t>(list.size()));
  for (decltype(list.size()) i = 0; i < list.size(); ++i) {
    numbers[static_cast<std::size_t>(i)] = static_cast<long double>(list[i]);
  }
  return numbers;
}
}  // namespace detail

/// From t0 to t1, in either direction.
struct Span {
  /// The ends may be of any arithmetic types.
  constexpr Span(detail::Arithmetic auto from, detail::Arithmetic auto to)
      : t0(static_cast<long double>(from)), t1(static_cast<long double>(to)) {}

  long double t0;
  long double t1;
};

namespace detail {

/// A span that keeps all the digits of a multiprecision time.
template <class Time>
struct PreciseSpan {
  PreciseSpan(const RealNumber auto& from, const RealNumber auto& to) : t0(from), t1(to) {}
  PreciseSpan(const Span& span) : t0(span.t0), t1(span.t1) {}

  Time t0;
  Time t1;
};

template <class State>
using SpanFor =
    std::conditional_t<Multiprecision<FloatOf<State>>, PreciseSpan<FloatOf<State>>, Span>;

}  // namespace detail

/// A list of times: `{1, 2.5}`, a standard container or an Eigen vector.
struct Times {
  Times() = default;
  /// From numbers in braces.
  Times(std::initializer_list<long double> times) : values(times) {}
  /// From an Eigen vector or a standard container.
  Times(const detail::NumberList auto& times) : values(detail::numbers_of(times)) {}

  std::vector<long double> values;
};

/// One number for all components of the state, or a vector with one for each.
class Tolerance {
 public:
  Tolerance() = default;
  /// The same for every component.
  Tolerance(detail::Arithmetic auto value) : common_(value) {}
  /// From numbers in braces.
  Tolerance(std::initializer_list<long double> values) : each_(values), per_component_(true) {}
  /// From an Eigen vector or a standard container.
  Tolerance(const detail::NumberList auto& values)
      : each_(detail::numbers_of(values)), per_component_(true) {}

  /// A hundredth of it, but not under `least`. One that is not given counts as `fallback`.
  /// @private
  Tolerance tightened(std::optional<long double> fallback, long double least) const {
    const auto tighten = [&](long double& value) {
      value = std::max(value / 100, std::min(value, least));
    };
    Tolerance result = *this;
    if (!result.common_) result.common_ = fallback;
    if (result.common_) tighten(*result.common_);
    for (long double& value : result.each_) tighten(value);
    return result;
  }

 private:
  template <class State>
  friend class detail::Settings;

  bool is_given() const { return per_component_ || common_; }
  bool fits(Index size) const {
    return !per_component_ || static_cast<Index>(each_.size()) == size;
  }
  long double at(Index i, long double fallback) const {
    return per_component_ ? each_[static_cast<std::size_t>(i)] : common_.value_or(fallback);
  }

  std::optional<long double> common_;
  std::vector<long double> each_;
  bool per_component_ = false;
};

/// The tolerances, step sizes and limits of a run. Give any of them by name, in this order.
struct Options {
  /// A step passes if its error in y_i, as a root mean square over i, is within atol + rtol |y_i|.
  /// By default rtol is 1e-9 (1e-5 for `float`).
  Tolerance rtol{};
  /// As `rtol`: a positive number, or one for each component. By default each component has a floor
  /// of its own, which follows the run and has no unit.
  Tolerance atol{};
  /// The size of a fixed step, or of an adaptive method's first one. The span gives the direction.
  std::optional<long double> step{};
  std::optional<long double> max_step{};  ///< No step is longer.
  /// Steps attempted in one call: by default 1e7, or 1e9 if they are fixed.
  std::optional<long double> max_steps{};
  /// Times at which the model jumps. A step ends on each, and sees only its own side of it.
  Times discontinuities{};
  /// Lets a fixed step go unstable, to show that, rather than end with `Status::unstable`.
  bool allow_instability = false;
  /// For implicit steps of a state whose size is dynamic, or over 64.
  LinearSolver linear_solver{};
};

}  // namespace odestep
