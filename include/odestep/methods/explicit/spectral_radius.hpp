// The spectral radius of a model's Jacobian, to a few percent, by the power method on differences.
// Each search starts from the last one's eigenvector.
#pragma once

#include "../../equations/any_model.hpp"
#include "../../equations/jacobian/differences.hpp"

namespace odestep::detail {

template <class State>
class SpectralRadius {
  using T = ScalarOf<State>;
  using Real = RealOf<T>;

 public:
  /// Where it is wanted. `atol` may be null, and `work` has three vectors.
  struct Point {
    Real t;
    const State& y;
    const State& slope;
    const Real* atol;
    State* work;
  };

  explicit SpectralRadius(Index size) : mode_(unset_vector<State>(size)) {}

  /// The fastest motion may now be elsewhere.
  void forget() { has_mode_ = false; }

  /// Zero if the model does not change nearby, or has no value there.
  ODESTEP_OUTLINE Real find(AnyModel<State>& f, const Point& at) {
    State& unit = at.work[0];
    for (Index i = 0; i < unit.size(); ++i) {
      const Real least = at.atol != nullptr ? difference_share<Real> * at.atol[i] : 0;
      unit[i] = increment<Real>(abs(at.y[i]), least, Stencil::outward);
    }
    if (!balance(f, at)) return 0;
    const int least_rounds = has_mode_ ? 3 : 6;
    start(at);

    Real radius = 0;
    Real last_growth = 0;
    for (int round = 1; round <= most_rounds; ++round) {
      multiply(f, at, mode_, mode_);
      const Real growth = normalise(unit);
      has_mode_ = growth > 0 && isfinite(growth);
      if (!has_mode_) return 0;
      // Two rounds together, since in mechanics each hands the motion from q to v or back.
      const Real last_radius = radius;
      radius = sqrt(growth) * sqrt(last_growth);
      last_growth = growth;
      if (round >= least_rounds && abs(radius - last_radius) <= radius / 64) break;
    }
    return radius;
  }

 private:
  static constexpr int most_rounds = 16;

  static Real random_share(Index i) {
    return (pseudo_random<Real>(3 * i) < Real(1.5) ? 1 : -1) * pseudo_random<Real>(3 * i + 1) / 2;
  }

  /// out = J move.
  static void multiply(AnyModel<State>& f, const Point& at, const State& move, State& out) {
    State& point = at.work[1];
    for_each_wide<State>(point.size(), [&](auto i) { i.set(point, i(at.y) + i(move)); });
    f(at.t, point, out);
    for_each_wide<State>(point.size(), [&](auto i) { i.set(out, i(out) - i(at.slope)); });
  }

  /// A component that happens to be near zero takes its unit from those that drive it. Otherwise it
  /// would keep all other moves below their rounding.
  static bool balance(AnyModel<State>& f, const Point& at) {
    State& unit = at.work[0];
    State& change = at.work[2];
    for (Index i = 0; i < unit.size(); ++i) change[i] = random_share(i) * unit[i];
    multiply(f, at, change, change);
    Real largest_unit = 0;
    Real largest_change = 0;
    for (Index i = 0; i < unit.size(); ++i) {
      largest_unit = max(largest_unit, abs(unit[i]));
      largest_change = max(largest_change, abs(change[i]));
    }
    if (!(largest_change > 0) || !all_finite(change)) return false;
    for (Index i = 0; i < unit.size(); ++i)
      unit[i] = max(abs(unit[i]), abs(change[i]) / largest_change * largest_unit / 16);
    return true;
  }

  /// Some of every direction keeps a new fastest motion from being missed.
  void start(const Point& at) {
    const State& unit = at.work[0];
    if (has_mode_) normalise(unit);
    for (Index i = 0; i < unit.size(); ++i) {
      const T random = random_share(i) * unit[i];
      mode_[i] = has_mode_ ? mode_[i] + random / Real(64) : random;
    }
  }

  /// Makes the largest move one unit, and returns how many it was.
  Real normalise(const State& unit) {
    Largest<Real> largest;
    for_each_wide<State>(unit.size(), [&](auto i) { largest.add(abs(i(mode_)) / abs(i(unit))); });
    const Real shrink = 1 / largest.value();
    for_each_wide<State>(unit.size(), [&](auto i) { i.set(mode_, shrink * i(mode_)); });
    return all_finite(mode_) ? largest.value() : 0;
  }

  State mode_;
  bool has_mode_ = false;
};

}  // namespace odestep::detail
