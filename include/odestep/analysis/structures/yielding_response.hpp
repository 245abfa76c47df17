// A run of a structure with springs that yield, with the figures by which it is judged.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <vector>

#include "../../solve/solve.hpp"
#include "energy_balance.hpp"
#include "with_springs.hpp"

namespace odestep {

/// What a run has done to one spring.
struct SpringDemand {
  SignedPeak peak;               ///< Of its deformation, between the steps too.
  double ductility = 0;          ///< The peak's magnitude over the yield displacement.
  double set = 0;                ///< d - force / k at the end.
  double hysteretic_energy = 0;  ///< Its share of the structure's.
  std::int64_t yields = 0;       ///< How often it left its elastic range, if its law has one.
};

/// A run of a yielding structure, up to its last good state.
struct [[nodiscard]] YieldingResponse : Result<Vec<double>> {
  /// As the run left them, for one that goes on from `y`.
  std::vector<HystereticSpring> springs{};
  std::vector<SpringDemand> demands{};  ///< One for each spring.
  std::vector<SignedPeak> peaks{};      ///< One for each coordinate.
  EnergyBalance energy{};
};

namespace detail {

inline constexpr Failure step_makes_energy{
    Status::unstable,
    "the fixed step is too long: the structure has taken up far more energy than it was given"};
inline constexpr Failure energy_unbalanced{
    Status::energy_drift,
    "the energy does not balance: the tolerance is far too loose, or a law of your own has a force "
    "that jumps, or an elastic_range() that is not where it is elastic"};

/// Far more than the tolerances explain. An `atol` of the user's may be of any size.
inline double allowed_energy_error(const Settings<Vec<double>>& settings) {
  constexpr double most = 0.05;
  if (settings.refusal || settings.floored == 0) return most;
  return std::clamp(1e6 * settings.scale.rtol.maxCoeff(), 1e-3, most);
}

/// An observer. It sees each step before the springs commit it.
template <class Load>
class DemandRecorder {
 public:
  DemandRecorder(const WithSprings<Load>& model, bool by_trapezoid)
      : model_(model), integrals_(model.structure()), by_trapezoid_(by_trapezoid) {}

  void operator()(double t, const Vec<double>& y) {
    if (found_.peaks.empty()) begin(t, y);
    for (Index i = 0; i < model_.size(); ++i) update_peak(found_.peaks[i], t, y[i]);
    for (std::size_t i = 0; i < found_.demands.size(); ++i)
      update_peak(found_.demands[i].peak, t, model_.springs()[i].deformation(y));
  }

  template <class Run>
  void operator()(const Step<Run>& step) {
    const DenseStep motion{step.t0, step.t1, step.y0, step.y1, step.dense()};
    if (!step.failure()) record(motion);
  }

  YieldingResponse conclude(Result<Vec<double>> run) {
    static_cast<Result<Vec<double>>&>(found_) = std::move(run);
    found_.springs = model_.springs();
    if (found_.peaks.empty()) return found_;
    integrals_.measure(found_.y, found_.springs, found_.energy);
    for (std::size_t i = 0; i < found_.springs.size(); ++i) {
      const HystereticSpring& spring = found_.springs[i];
      SpringDemand& demand = found_.demands[i];
      demand.ductility = std::abs(demand.peak.value) / spring.yield_displacement();
      demand.set = spring.set();
      if (spring.has_elastic_range()) demand.yields = model_.branches().yields(i);
      found_.energy.hysteretic += demand.hysteretic_energy;
    }
    return found_;
  }

  /// As a share of the largest term. Yielding bounds the growth of an unstable step, and of a
  /// faulty law, which then show only here.
  double energy_error() const {
    // A stiffness that is not symmetric does work of its own.
    if (!model_.structure().matrices()->stiffness.is_symmetric()) return 0;
    const EnergyBalance& energy = found_.energy;
    const double largest =
        std::max({std::abs(energy.initial), largest_input_, energy.kinetic, std::abs(energy.strain),
                  std::abs(energy.damped), std::abs(energy.hysteretic)});
    return largest > 0 ? energy.error() / largest : 0;
  }

 private:
  void begin(double t, const Vec<double>& y) {
    found_.peaks.assign(model_.size(), {0, t});
    found_.demands.assign(model_.springs().size(), {.peak = {0, t}});
    integrals_.measure(y, model_.springs(), found_.energy);
    found_.energy.initial = found_.energy.kinetic + found_.energy.strain;
  }

  void record(const DenseStep& step) {
    for (Index i = 0; i < model_.size(); ++i) follow_peak(step, ground, i, found_.peaks[i]);
    for (std::size_t i = 0; i < found_.demands.size(); ++i) {
      const HystereticSpring& spring = model_.springs()[i];
      SpringDemand& demand = found_.demands[i];
      follow_peak(step, spring.from(), spring.to(), demand.peak);
      demand.hysteretic_energy += hysteretic_energy(spring, spring.deformation(step.y1));
    }
    if (by_trapezoid_) {
      integrals_.add_by_trapezoid(step, found_.energy);
    } else {
      integrals_.add_by_quadrature(step, found_.energy);
    }
    largest_input_ = std::max(largest_input_, std::abs(found_.energy.input));
  }

  const WithSprings<Load>& model_;
  EnergyIntegrals<Load> integrals_;
  bool by_trapezoid_;
  YieldingResponse found_{};
  double largest_input_ = 0;
};

}  // namespace detail

/// As `solve`, for a model from `with_springs`, and with its peaks, ductilities, sets and energies.
template <class Load, class Method = detail::DefaultMethod, class... Extras>
YieldingResponse yielding_response(const detail::WithSprings<Load>& model, Span span,
                                   const Vec<double>& y0, const Method& method = {},
                                   const Options& options = {}, Extras&&... extras) {
  using namespace detail;
  const auto with_events = [&]<class... Events>(const Events&... events) {
    Integrator<WithSprings<Load>, Vec<double>, Method, Events...> integrator(
        with_springs(model.structure(), model.springs()), span.t0, y0, method, options, events...);
    DemandRecorder<Load> recorder(integrator.model(),
                                  !is_adaptive<Method> && order_of<Method> <= 2);
    const auto with_observers = [&](auto&... observers) {
      return run_to_end<Vec<double>>(integrator, span.t1, observers..., recorder);
    };
    YieldingResponse response =
        recorder.conclude(std::apply(with_observers, pick<false>(extras...)));
    Failure failure;
    if (!is_adaptive<Method> && !options.allow_instability && recorder.energy_error() > 0.5)
      failure = step_makes_energy;
    // An event's action may add energy of its own.
    if (is_adaptive<Method> && sizeof...(Events) == 0 &&
        std::abs(recorder.energy_error()) > allowed_energy_error({options, y0.size(), method}))
      failure = energy_unbalanced;
    if (failure && response.ok()) {
      response.status = failure.status;
      response.reason = failure.reason;
    }
    return response;
  };
  return std::apply(with_events, pick<true>(extras...));
}

}  // namespace odestep
