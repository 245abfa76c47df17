// Proves steps free of events, by the same test as a single run, where that needs no memory: in
// SIMD lanes and on a GPU. A step that it cannot clear goes to the member's own run.
#pragma once

#include <array>
#include <cstddef>

#include "../linalg/roots.hpp"
#include "../methods/interpolant.hpp"

namespace odestep::detail {

/// A longer step would leave a wide feature of an event's function between two samples.
auto longest_screened_step(const auto& settings) {
  return min(settings.max_step,
             settings.window / ChebyshevFit<decltype(settings.window)>::widest_gap);
}

template <class State>
class EventScreen {
  using Real = ScalarOf<State>;
  using Fit = ChebyshevFit<Real>;

 public:
  ODESTEP_HOST_DEVICE explicit EventScreen(Index size)
      : nodes_(unset_vectors<State, Fit::degree - 1>(size)) {}

  template <std::size_t DenseTerms>
  ODESTEP_INLINE void sample(const State& y0, const State& y1,
                             const std::array<State, DenseTerms>& dense) {
    for (int j = 1; j < Fit::degree; ++j) {
      const auto s = Fit::node(j);
      for_each_index<size_of<State>>(0, y0.size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
        const auto coefficient = [&](int m) ODESTEP_INLINE_LAMBDA { return dense[m][i]; };
        nodes_[j - 1][i] = interpolate(s, y0[i], y1[i], DenseTerms, coefficient);
      });
    }
  }

  /// Whether g(t, y) has no root in the step just sampled.
  ODESTEP_INLINE MaskOf<Real> clears(auto& g, const Real& t0, const Real& t1, const State& y0,
                                     const State& y1) const {
    typename Fit::Values values;
    for (int j = 0; j <= Fit::degree; ++j) {
      const bool is_end = j == Fit::degree;
      const State& y = j == 0 ? y0 : is_end ? y1 : nodes_[j - 1];
      const Real t = is_end ? t1 : t0 + Fit::node(j) * (t1 - t0);
      values[j] = static_cast<Real>(g(t, y));
    }
    return Fit::rules_out_roots(values) && is_finite(values[0]);
  }

 private:
  std::array<State, Fit::degree - 1> nodes_;
};

}  // namespace odestep::detail
