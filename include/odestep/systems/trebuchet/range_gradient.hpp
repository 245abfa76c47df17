// The range's derivatives in a machine's parameters: the shot of shoot.hpp, on dual numbers.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <tuple>

#include "../../analysis/sensitivity/dual_flow.hpp"
#include "../../analysis/sensitivity/tangent_run.hpp"
#include "../../solve/phases.hpp"
#include "shoot.hpp"

namespace odestep {

/// What `range_gradient` returns.
/// A machine that cannot throw, or whose range has no derivative, has NaN for both.
template <int Count>
struct [[nodiscard]] RangeGradient {
  ShotStatus status = ShotStatus::ok;
  const char* reason = "";
  double t = 0;  ///< The time of the landing, or of the failure.
  double range = detail::not_a_number<double>();
  Vec<double, Count> gradient = detail::unset_vector<Vec<double, Count>>(Count);

  /// Whether the shot landed, and its range has a derivative.
  bool ok() const { return status == ShotStatus::ok; }
  /// The cause in words, and the time.
  std::string message() const { return Outcome<double>{.reason = reason, .t = t}.message(); }
};

/// A pointer to one of a machine's numbers.
class TrebuchetParameter {
 public:
  /// From a plain number, such as `&Trebuchet<>::l5`.
  TrebuchetParameter(double Trebuchet<>::*member) : plain_(member) {}
  /// From one that has a default, such as `&Trebuchet<>::lb`.
  TrebuchetParameter(std::optional<double> Trebuchet<>::*member) : optional_(member) {}

 private:
  friend const void* address_of(const TrebuchetParameter& parameter, const Trebuchet<>& machine) {
    if (parameter.plain_ != nullptr) return &(machine.*parameter.plain_);
    return parameter.optional_ != nullptr ? &(machine.*parameter.optional_) : nullptr;
  }

  double Trebuchet<>::*plain_ = nullptr;
  std::optional<double> Trebuchet<>::*optional_ = nullptr;
};

namespace detail {

/// Phases whose models and states hold dual numbers, so that code which chains runs can be
/// differentiated as it stands. No model may read the time, and an event must end each phase: the
/// tangents are then those at the event, and the shift in time does not matter.
template <class Method>
class DualPhases : public Phases<Method> {
 public:
  using Phases<Method>::Phases;

  /// Observers are not called.
  template <class Model, class Number, int Size, class... Extras>
  Result<Vec<Number, Size>> run(const Model& model, const Vec<Number, Size>& y0,
                                const Extras&... extras) {
    using T = FloatOf<Number>;
    using Duals = Vec<Number, Size>;
    const auto with_events = [&]<class... Events>(const Events&... events) {
      using Flow = DualFlow<ExactEquations<Model, Duals>, Duals, Events...>;
      Flow flow(Size, Flow::lanes);
      flow.add_passes([&](Index) { flow.add_pass(model, {}, events...); });
      Vec<T> z0(Size * (1 + Flow::lanes));
      Flow::store(y0.data(), Size, 0, z0);
      const auto phase = [&](Span span, const Method& method, const Options& options) {
        const Vec<T> ones = Vec<T>::Ones(Flow::lanes);
        return solve_tangents<true, T>(flow, span, z0, method, options, {ones, ones}, {});
      };
      const auto joint = this->template next<TangentResult<T>>(z0, phase);

      Result<Duals> result{{joint}, y0, joint.stats};
      flow.load(joint.y, 0, result.y);
      for (const auto& record : joint.events) {
        result.events.push_back({record.t, y0, record.index, record.crossing, record.action});
        flow.load(record.y, 0, result.events.back().y);
      }
      return result;
    };
    return std::apply(with_events, pick<true>(extras...));
  }
};

/// The machine with each chosen parameter moving in a direction of its own, at the rate in `rates`.
/// That is about its size, so that the tolerances mean the same for the tangents as for the state.
template <class Number, int Count>
Trebuchet<Number> seeded_machine(const Trebuchet<>& machine, const TrebuchetParameter* chosen,
                                 Vec<double, Count>& rates) {
  const auto seeded = [&](const auto& member, Number x) {
    for (int j = 0; j < Count; ++j) {
      if (address_of(chosen[j], machine) != &member) continue;
      rates[j] = max(abs(x.value), 1e-3);
      x += Number::variable(0, j) * rates[j];
    }
    return x;
  };
  // The binding names every member, so that a new one cannot be forgotten here.
  const auto& [m1, m2, mb, ms, l1, l2, l3, l4, l5, lb, Ib, g, e, ground, release_rule,
               release_angle, rho, Cd, r, wind_speed, wind_angle, spin] = machine;
  const auto dual = [&](const double& x) { return seeded(x, x); };
  Trebuchet<Number> result{dual(m1),         dual(m2),  dual(mb),     dual(ms),
                           dual(l1),         dual(l2),  dual(l3),     dual(l4),
                           dual(l5),         {},        {},           dual(g),
                           dual(e),          ground,    release_rule, dual(release_angle),
                           dual(rho),        dual(Cd),  {},           dual(wind_speed),
                           dual(wind_angle), dual(spin)};
  // One that was left to its default goes on following the others.
  result.lb = seeded(lb, lb ? Number(*lb) : result.beam_centre());
  result.Ib = seeded(Ib, Ib ? Number(*Ib) : result.beam_inertia());
  result.r = seeded(r, r ? Number(*r) : result.radius());
  return result;
}

}  // namespace detail

/// The range, and its derivatives in a list of the machine's numbers such as
/// `{&Trebuchet<>::l5, &Trebuchet<>::release_angle}`.
template <std::size_t Count, class Method = Dop853>
RangeGradient<Count> range_gradient(const Trebuchet<>& machine,
                                    const TrebuchetParameter (&parameters)[Count],
                                    const Method& method = {}, const Options& options = {}) {
  using namespace detail;
  using Number = Dual<double, whole_registers<double>(Count)>;
  RangeGradient<Count> result;
  if constexpr (check_tangent_method<Method>()) {
    Vec<double, Count> rates = result.gradient;
    const auto duals = seeded_machine<Number, Count>(machine, parameters, rates);
    const char* fault = machine.check();
    if (fault == nullptr && !all_finite(rates)) fault = "a parameter in the list is null";
    if (fault != nullptr) return {ShotStatus::invalid_input, fault};

    NoShotObserver none;
    Shooter<Method, NoShotObserver, Number, DualPhases<Method>> shooter(duals, method, options,
                                                                        none);
    const Shot shot = shooter.shoot(false);
    result = {shot.status, shot.reason, shot.t};
    if (!shot.ok()) return result;
    result.range = shooter.range().value;
    for (int j = 0; j < int{Count}; ++j) result.gradient[j] = shooter.range().slopes[j] / rates[j];
  }
  return result;
}

}  // namespace odestep
