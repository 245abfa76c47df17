// An observer that ends a run whose energy has drifted.
#pragma once

#include <cmath>
#include <type_traits>
#include <utility>

#include "../../model/energy.hpp"
#include "observe.hpp"

namespace odestep {

/// An observer that guards a conserved quantity.
/// Fails the run with `Status::energy_drift`, at the last step within the margin, once the energy
/// has moved by more than `margin` times its first value (or by `margin`, if that value is zero).
/// What the user changes between an Integrator's calls does not count as drift.
template <class Energy = detail::OwnEnergy>
class EnergyMonitor {
 public:
  /// Watches the model's `energy(q, v)`.
  explicit EnergyMonitor(double margin) : margin_(margin) {}

  /// Watches `energy(t, y)`, which can be any conserved quantity.
  EnergyMonitor(double margin, Energy energy) : margin_(margin), energy_(std::move(energy)) {}

  /// The largest drift so far, measured as the margin is.
  double worst_drift() const { return static_cast<double>(worst_); }

 private:
  friend struct detail::Hooks;

  template <class Time>
  detail::Failure prepare(Time, Time) {
    started_ = false;
    drift_ = worst_ = 0;
    return {};
  }

  detail::Failure check_step(const auto& step) {
    if (!(margin_ > 0)) return detail::refuse("the energy margin must be positive");
    if (!started_ || step.after_pause()) {
      const long double before = energy_at(step, step.t0, step.y0);
      if (!started_) unit_ = before == 0 ? 1 : std::abs(before);
      expected_ = before - drift_;
      started_ = true;
    }
    const long double drift = energy_at(step, step.t1, step.y1) - expected_;
    if (!std::isfinite(drift)) return {Status::non_finite, "the energy is NaN or infinite"};
    if (std::abs(drift) > margin_ * unit_) {
      return {Status::energy_drift, "the next step takes the energy past its margin"};
    }
    drift_ = drift;
    worst_ = std::max(worst_, std::abs(drift) / unit_);
    return {};
  }

  template <class Step, class Time, class State>
  long double energy_at(const Step& step, Time t, const State& y) {
    constexpr bool is_built_in = !detail::Multiprecision<Time>;
    static_assert(
        is_built_in,
        "odestep: EnergyMonitor works in long double; watch a multiprecision run with an observer");
    if constexpr (std::is_same_v<Energy, detail::OwnEnergy>) {
      constexpr bool has_energy =
          detail::HasEnergy<decltype(step.model()), detail::PositionsOf<State>>;
      static_assert(has_energy,
                    "odestep: this model has no energy(q, v); give the monitor a function (t, y)");
      if constexpr (has_energy) return energy(step.model(), t, y);
      return 0;
    } else {
      return energy_(t, y);
    }
  }

  double margin_;
  Energy energy_;
  bool started_ = false;
  long double unit_ = 1;
  long double expected_ = 0;
  long double drift_ = 0;
  long double worst_ = 0;
};

}  // namespace odestep
