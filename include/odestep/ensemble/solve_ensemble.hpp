// Many runs of one model, on all cores and, where the model and the method allow, in SIMD lanes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <vector>

#include "../solve/solve.hpp"
#include "threads.hpp"

namespace odestep {

struct EnsembleOptions {
  int threads = 0;  ///< 0 takes one per core. More than 1024 are refused.
};

namespace detail {

/// Two registers per pack: while one waits for a result, the other has work to do.
template <class T>
inline constexpr int ensemble_lanes = 2 * native_lanes<T>;

/// Runs `count` members, at most one per lane, side by side.
template <class Model, class Starts, class Method, class State>
void solve_in_lanes(const Model& model, Span span, const Starts& starts, std::size_t first,
                    std::size_t count, const Method& method, const Options& options,
                    std::vector<Result<State>>& results) {
  using T = ScalarOf<State>;
  using Lanes = Pack<T, ensemble_lanes<T>>;
  const Index n = starts[first].size();
  // Spare lanes repeat the last member. One of another size starts as NaN, and so runs alone below.
  auto packed = unset_vector<Vec<Lanes, size_of<State>>>(n);
  for (Index i = 0; i < n; ++i) {
    packed[i] = Lanes::generate([&](int lane) {
      const auto& start = starts[first + std::min(static_cast<std::size_t>(lane), count - 1)];
      return start.size() == n ? start[i] : not_a_number<T>();
    });
  }

  const auto together = solve(model, span, packed, method, options);
  const auto finite = all_finite(together.y);
  const bool same_for_all = together.ok() || together.status == Status::step_limit;
  for (std::size_t member = 0; member < count; ++member) {
    const int lane = static_cast<int>(member);
    Result<State>& result = results[first + member];
    if (same_for_all && finite[lane]) {
      result = {together, unset_vector<State>(n), together.stats};
      for (Index i = 0; i < n; ++i) result.y[i] = together.y[i][lane];
    } else {
      // Lanes keep no history, so a run of its own finds the cause and the last good state.
      result = solve(model, span, starts[first + member], method, options);
    }
  }
}

}  // namespace detail

/// One result for each vector in `starts`, as `solve` would give it. Each thread calls its own copy
/// of the model. A generic model with a fixed-step method also fills the SIMD lanes.
template <class Model, class Starts, class Method = detail::DefaultMethod>
[[nodiscard]] auto solve_ensemble(const Model& model, Span span, const Starts& starts,
                                  const Method& method = {}, const Options& options = {},
                                  const EnsembleOptions& ensemble = {}) {
  static_assert(detail::EigenVector<decltype(starts[0])>,
                "odestep: an ensemble's starts are a std::vector, or the like, of Eigen vectors");
  using State = detail::VecOf<decltype(starts[0])>;
  using T = detail::ScalarOf<State>;
  const auto members = static_cast<std::size_t>(std::size(starts));
  std::vector<Result<State>> results(members);

  if (ensemble.threads < 0 || ensemble.threads > 1024) {
    const auto t0 = static_cast<detail::FloatOf<T>>(span.t0);
    for (std::size_t i = 0; i < members; ++i) {
      results[i] = {{Status::invalid_input, "threads must be from 0 to 1024", t0}, starts[i], {}};
    }
  } else if constexpr (detail::Generic<Model> && detail::Packable<T> && !is_adaptive<Method> &&
                       !is_implicit<Method> && !detail::SparseMass<Model>) {
    constexpr std::size_t lanes = detail::ensemble_lanes<T>;
    detail::for_each_in_parallel(
        (members + lanes - 1) / lanes, ensemble.threads, [&](std::size_t batch) {
          const std::size_t first = batch * lanes;
          detail::solve_in_lanes(model, span, starts, first, std::min(lanes, members - first),
                                 method, options, results);
        });
  } else {
    detail::for_each_in_parallel(members, ensemble.threads, [&](std::size_t i) {
      results[i] = solve(model, span, starts[i], method, options);
    });
  }
  return results;
}

}  // namespace odestep
