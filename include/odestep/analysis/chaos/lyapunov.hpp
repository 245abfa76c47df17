// Lyapunov exponents by Benettin's method. Tangents that start orthonormal are carried along the
// run. Whenever they have grown, shrunk or leant on each other by a set factor, they are made
// orthonormal again, S = Q R, and log R_ii is added to the i-th exponent's sum.
//
// A generic model of dynamic size is called with Dual<T, 1> alone, as the time and in vectors. A
// plain model is called with T alone. Either serves for a model behind a virtual interface.
#pragma once

#include <functional>
#include <optional>
#include <tuple>

#include "../../core/container.hpp"
#include "../../solve/solve.hpp"
#include "../sensitivity/dual_flow.hpp"
#include "../sensitivity/tangent_basis.hpp"
#include "../sensitivity/tangent_run.hpp"

namespace odestep {

/// How many exponents `lyapunov` finds, and over which part of the span.
struct LyapunovOptions {
  /// How many of the largest exponents to find; by default, all.
  std::optional<Index> count{};
  /// How long a time at the start is left out of the averages; by default a tenth of the span.
  std::optional<long double> transient{};
};

/// How the run ended, and its last good state. After a failure there are no exponents.
template <class State>
struct [[nodiscard]] Lyapunov : Outcome<detail::ScalarOf<State>> {
  State y;  ///< The state at `t`.
  Stats stats{};
  /// Per unit of time, in natural logarithms, the largest first. Minus infinity is a direction that
  /// an action has wiped out.
  Vec<detail::ScalarOf<State>> exponents{};
  /// How far each may be from its limit, to judge by how it differs between parts of the run.
  Vec<detail::ScalarOf<State>> uncertainties{};
};

namespace detail {

template <class T>
using PointObserver = std::function<Action(T, const Vec<T>&)>;

/// The basis learns the components' units as its tangents change, so the first step must not change
/// them by much, however far the state itself could go.
template <class T>
std::optional<long double> first_basis_step(Flow<T>& flow, T t0, const Vec<T>& z0) {
  Vec<T> rates = z0;
  flow.rates(t0, z0, rates);
  const T step = 1 / (64 * flow.tangents(rates).cwiseAbs().maxCoeff());
  if (step > 0 && isfinite(step)) return step;
  return {};
}

/// `units` is null unless the tangents come from differences.
template <class T, class Method, bool HasEvents>
Lyapunov<Vec<T>> follow_basis(Flow<T>& flow, T t0, T t1, T transient, const Vec<T>& y0,
                              const Method& method, Options options,
                              const Settings<Vec<T>>& settings, DifferenceUnits<T>* units,
                              const PointObserver<T>& observer) {
  TangentBasis<T> basis(flow, is_adaptive<Method>);
  Vec<T> z0;
  Failure refusal = flow.prepare();
  if (!refusal && units != nullptr) units->follow(flow, t0, y0);
  if (!refusal) refusal = basis.start(t0, y0, z0);
  if (refusal) return {{refusal.status, refusal.reason, t0}, y0};
  const T finest = units != nullptr ? sqrt(epsilon<T>) : 0;
  const Vec<T> unit = Vec<T>::Constant(z0.size(), max(settings.scale.rtol.minCoeff(), finest));
  ErrorScale<Vec<T>> scale{unit, unit};
  scale.rtol.head(flow.size) = settings.scale.rtol;
  scale.atol.head(flow.size) = settings.scale.atol;

  // To Rk4m, the option is the length of its own frames.
  if (!options.step && !std::is_same_v<Method, Rk4m>) options.step = first_basis_step(flow, t0, z0);

  // The basis keeps the tangents near 1, so only the state needs floors.
  TangentRun<T, Method, HasEvents> run(flow, {t0, t1}, z0, method, options, scale,
                                       settings.floored);
  run.moves_with_stop = false;
  run.parts.at_restart = [&](Vec<T>& z, bool after_action) {
    basis.reorthonormalise(z, after_action);
  };
  bool cancelled = false;
  const auto spent = [&] { return run.stats().steps + run.stats().rejected >= settings.max_steps; };
  auto watch = [&](T t, const Vec<T>& z) {
    if (units != nullptr) units->follow(flow, t, z);
    cancelled = cancelled || (observer && observer(t, z) == Action::stop);
    return cancelled || spent() || basis.needs_qr(z) ? Action::stop : Action::resume;
  };

  const T begin = t0 + copysign(transient, t1 - t0);
  GrowthHistory<T> growth;
  Outcome<T> outcome;
  constexpr int parts = 16;
  for (int part = 0; part <= parts && outcome.status == Status::ok; ++part) {
    const T end = part == parts ? t1 : begin + (t1 - begin) * T(part) / parts;
    do {
      outcome = run.advance_to(end, watch);
      if (outcome.status == Status::stopped && !cancelled && !run.is_stopped_by_event()) {
        const Failure failure = spent() && outcome.t != t1 ? out_of_steps : Failure{};
        outcome = {failure.status, failure.reason, outcome.t};
      }
    } while (outcome.status == Status::ok && outcome.t != end);
    if (outcome.ok() && (part > 0 || outcome.t == end))
      growth.add(outcome.t, basis.sums(run.z, run.parts.jump.has_fired()));
    if (outcome.ok() && basis.fault) outcome = {basis.fault.status, basis.fault.reason, outcome.t};
  }

  Lyapunov<Vec<T>> result{outcome, run.z.head(flow.size), run.stats()};
  if (result.ok() && !growth.summarise(result.exponents, result.uncertainties)) {
    result.status = Status::invalid_input;
    result.reason = "the run was stopped before the transient was over";
  }
  return result;
}

inline Failure check_lyapunov(long double length, Index size, Index count, long double transient) {
  if (!isfinite(length) || length == 0) return refuse("the span must be finite and not empty");
  if (count < 1 || count > size) return refuse("count must be from 1 to the state's size");
  if (!(transient >= 0 && transient < length))
    return refuse("the transient must be shorter than the span, and not negative");
  return count > most_tangent_entries / size ? tangents_too_large : Failure{};
}

}  // namespace detail

/// The rates at which neighbouring runs part from this one. Events follow the options, and must be
/// generic; so may observers of (t, y). A model that is not generic gets finite differences.
template <class Model, detail::EigenVector Start, class Method = detail::DefaultMethod,
          class... Extras>
Lyapunov<detail::VecOf<Start>> lyapunov(const Model& model, Span span, const Start& y0,
                                        const Method& method = {}, const Options& options = {},
                                        const LyapunovOptions& wanted = {}, Extras&&... extras) {
  using namespace detail;
  using State = VecOf<Start>;
  using T = ScalarOf<State>;
  constexpr bool real = std::is_floating_point_v<T>;
  static_assert(real, "odestep: Lyapunov exponents need a state of real numbers");
  if constexpr (real && check_memory_scalar<Model, Dual<T, 1>>() &&
                check_usage<Model, State, Method>()) {
    using Duals = Vec<Dual<T, lanes_for<T>(size_of<State>, size_of<State>)>, size_of<State>>;
    using Plain = std::decay_t<Model>;
    constexpr bool exact = Generic<Plain> && form_of<Plain, State> != Form::dae;
    using Equations =
        std::conditional_t<exact, ExactEquations<Plain, Duals>, DifferencedEquations<Plain, Duals>>;

    const State start = y0.matrix();
    const auto t0 = static_cast<T>(span.t0);
    const Index n = start.size();
    const long double length = abs(span.t1 - span.t0);
    const long double transient = wanted.transient.value_or(length / 10);
    const Settings<Vec<T>> settings(options, n, method);
    Failure failure = n == 0 ? refuse("the state is empty") : settings.refusal;
    if (!all_finite(start)) failure = state_not_finite;
    keep_first(failure,
               check_lyapunov(length, max<Index>(n, 1), wanted.count.value_or(n), transient));
    if (failure) return {{failure.status, failure.reason, t0}, start};

    PointObserver<T> observer;
    if constexpr (!(IsEvent<Extras> && ...)) {
      observer = [&](T t, const Vec<T>& z) {
        const State y = z.head(n);
        const auto show = [&](auto&... each) {
          static_assert((std::is_invocable_v<decltype(each), T, const State&> && ...),
                        "odestep: lyapunov takes events, and observers of (t, y)");
          return (static_cast<int>(notify(each, t, y)) + ...) > 0;
        };
        return std::apply(show, pick<false>(extras...)) ? Action::stop : Action::resume;
      };
    }
    const auto with_events = [&]<class... Events>(const Events&... events) -> Lyapunov<State> {
      if constexpr (check_tangent_method<Method>() &&
                    (check_dual_event<Events, Duals, Plain>() && ...)) {
        DualFlow<Equations, Duals, Events...> flow(n, wanted.count.value_or(n));
        DifferenceUnits<T> units(
            (1000 * settings.scale.atol.cwiseQuotient(settings.scale.rtol)).cwiseMin(T(1)));
        flow.add_passes([&](Index) { flow.add_pass(Plain(model), &units, events...); });
        const auto found = follow_basis<T, Method, decltype(flow)::has_events>(
            flow, t0, static_cast<T>(span.t1), static_cast<T>(transient), start, method, options,
            settings, exact ? nullptr : &units, observer);
        return {{found}, found.y, found.stats, found.exponents, found.uncertainties};
      } else {
        return {};
      }
    };
    return std::apply(with_events, pick<true>(extras...));
  } else {
    return {};
  }
}

/// @private
template <class Model, detail::Container Start, class Method = detail::DefaultMethod,
          class... Extras>
Lyapunov<Vec<double>> lyapunov(const Model&, Span, const Start&, const Method& = {},
                               const Options& = {}, const LyapunovOptions& = {}, Extras&&...) {
  detail::refuse_container<Start>();
  return {};
}

}  // namespace odestep
