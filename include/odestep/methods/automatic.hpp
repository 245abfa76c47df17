// The default method: explicit while that is cheaper, and implicit while the problem is stiff.
#pragma once

#include <optional>
#include <type_traits>

#include "explicit/dop853.hpp"
#include "implicit/radau5.hpp"
#include "stiffness.hpp"

namespace odestep {

/// The default method.
/// Dop853, and Radau5 wherever the problem is stiff or its mass matrix singular. A state of complex
/// numbers, or a Jacobian too large to hold, stays with Dop853.
struct Automatic {};

namespace detail {

template <class State>
class SwitchingStepper {
  using T = ScalarOf<State>;
  using Explicit = ExplicitStepper<Dop853, State>;

 public:
  static constexpr int dense_terms = Explicit::dense_terms;
  static constexpr int error_order = Explicit::error_order;
  static constexpr int stiff_error_order = RadauStepper<State>::error_order;
  static constexpr bool samples_end = true;

  SwitchingStepper(const Automatic&, Index size) : explicit_({}, size), probe_(size) {}

  const State& slope() const { return stiff_ ? implicit_->slope() : explicit_.slope(); }
  bool is_stiff() const { return stiff_; }
  double present_gap() const { return stiff_ ? 0.5 : Explicit::gap; }

  template <class F>
  ODESTEP_OUTLINE void start(F& f, T t, const State& y) {
    if (must_be_implicit(f)) {
      stiff_ = true;
    } else if (attempts_ >= period) {
      review(f, t, y);
    }
    if (!stiff_) return explicit_.start(f, t, y);
    if (!implicit_) implicit_.emplace(Radau5{}, y.size());
    implicit_->start(f, t, y);
  }

  template <class F>
  ODESTEP_HOST_INLINE void resume(F& f, T t, const State& y) {
    if (attempts_ >= period && !must_be_implicit(f) && review(f, t, y)) [[unlikely]]
      return start(f, t, y);
    if (stiff_) return implicit_->resume(f, t, y);
    explicit_.resume(f, t, y);
  }

  template <class F>
  ODESTEP_HOST_INLINE void attempt(F& f, const StepTimes<T>& step, const State& y0, State& y1) {
    ++attempts_;
    longest_ = max(longest_, abs(step.h));
    if (stiff_) [[unlikely]] {
      implicit_->attempt(f, step, y0, y1);
      if (f.fault().status != Status::too_large || must_be_implicit(f)) return;
      give_up(f);
      start(f, step.t, y0);
    }
    explicit_.attempt(f, step, y0, y1);
  }

  template <class F>
  ODESTEP_HOST_INLINE T error(F& f, const ErrorScale<State>& scale, const StepTimes<T>& step,
                              const State& y0, const State& y1) {
    // Squared, an error of order 4 behaves as the controller expects of order 8.
    if (stiff_) [[unlikely]]
      return squared_size(implicit_->error(f, scale, step, y0, y1));
    return explicit_.error(f, scale, step, y0, y1);
  }

  ODESTEP_HOST_INLINE T limit_step_growth(T growth) const {
    return stiff_ ? implicit_->limit_step_growth(growth) : growth;
  }

  template <class F>
  void fit(F& f, const StepTimes<T>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    if (stiff_) return implicit_->fit(f, step, y0, y1, out);
    explicit_.fit(f, step, y0, y1, out);
  }

 private:
  static constexpr int period = 32;  // attempts between reviews

  template <class F>
  static ODESTEP_HOST_INLINE bool must_be_implicit(const F& f) {
    return F::is_dae || f.is_singular();
  }

  template <class F>
  void give_up(F& f) {
    f.clear_fault();
    stiff_ = false;
    too_large_ = true;
  }

  /// Returns whether it switched. The implicit method stays only while its longer steps make up for
  /// their cost, and each trial that ends at once doubles the wait for the next.
  template <class F>
  ODESTEP_OUTLINE bool review(F& f, T t, const State& y) {
    attempts_ = 0;
    const T h = std::exchange(longest_, T(0));
    if (too_large_) return false;
    const T product = h * probe_.fastest_rate(f, f.negligible(), t, y);
    f.clear_fault();
    if (stiff_) {
      const bool is_first_review = ++reviews_ == 1;
      if (product >= f.jacobian().relative_cost() * explicit_product_) return false;
      patience_ = is_first_review ? 2 * patience_ : 1;
    } else {
      reviews_ = product > T(stiff_product(order_of<Dop853>)) ? reviews_ + 1 : 0;
      // A trial should cost no more than has been spent without it. The dearest is of a full
      // matrix; a larger system is sparse, or is refused at once.
      const Index size = y.size() <= most_colours ? y.size() : 0;
      if (reviews_ < max(patience_, std::int64_t{size} / 1024)) return false;
      explicit_product_ = min(product, stability_limit);
    }
    reviews_ = 0;
    stiff_ = !stiff_;
    return true;
  }

  static constexpr T stability_limit = T(6.4L);

  Explicit explicit_;
  std::optional<RadauStepper<State>> implicit_;
  StiffnessProbe<State> probe_;
  bool stiff_ = false;
  bool too_large_ = false;
  int attempts_ = 0;
  T longest_ = 0;  // of those attempts
  T explicit_product_ = 0;
  std::int64_t reviews_ = 0;  // in a row that found the problem stiff
  std::int64_t patience_ = 1;
};

template <class State>
struct ExplicitOnly : ExplicitStepper<Dop853, State> {
  ExplicitOnly(const Automatic&, Index size) : ExplicitStepper<Dop853, State>({}, size) {}
};

template <>
struct MethodTraits<Automatic> : ImplicitTraits<order_of<Dop853>, true> {
  template <class State>
  using Stepper = std::conditional_t<std::is_floating_point_v<ScalarOf<State>>,
                                     SwitchingStepper<State>, ExplicitOnly<State>>;
};

}  // namespace detail
}  // namespace odestep
