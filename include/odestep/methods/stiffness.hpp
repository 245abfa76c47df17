// How fast a model's fastest motion is, whether or not the solution shows it. An explicit method's
// steps cannot be much longer than the inverse of that rate.
#pragma once

#include "../linalg/error_scale.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

template <class State>
class StiffnessProbe {
  using Real = RealOf<ScalarOf<State>>;

 public:
  ODESTEP_HOST_DEVICE explicit StiffnessProbe(Index size)
      : slope_(unset_vector<State>(size)), moved_(slope_), direction_(slope_) {}

  /// The Jacobian's spectral radius, roughly, by a few rounds of the power method on differences.
  /// No component moves by less than `negligible`.
  template <class F, class Sizes>
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE Real fastest_rate(F& f, const Sizes& negligible, Real t,
                                                        const State& y) {
    const auto unit = [&](Index i) {
      return negligible[i] + sqrt(epsilon<Real>) * abs(y[i]) + least_floor<Real>;
    };
    // Round 0 evaluates y itself, so that the model is compiled in only once.
    Real size = 1;
    Real size_before = 0;
    for (int round = 0; round <= 4; ++round) {
      for (Index i = 0; i < y.size(); ++i) {
        if (round == 0) moved_[i] = y[i];
        if (round == 1)
          moved_[i] += (i % 2 == 0 ? 1 : -1) * (pseudo_random<Real>(i) - Real(0.8L)) * unit(i);
        if (round > 1) moved_[i] = y[i] + direction_[i] / size;
      }
      f(t, moved_, round == 0 ? slope_ : direction_);
      if (round == 0) continue;
      size_before = std::exchange(size, 0);
      for (Index i = 0; i < y.size(); ++i) {
        direction_[i] -= slope_[i];
        size = max(size, abs(direction_[i]) / unit(i));
      }
      if (!(size > 0 && isfinite(size))) return 0;
    }
    // Two rounds together, since in mechanics each hands the motion from q to v or back.
    return sqrt(size) * sqrt(size_before);
  }

 private:
  State slope_;
  State moved_;
  State direction_;
};

/// An explicit method's step times the fastest rate, above which accuracy is not what limits it.
constexpr double stiff_product(int order) { return order > 4 ? order / 4.0 : 1; }

}  // namespace odestep::detail
ODESTEP_END_SHARED
