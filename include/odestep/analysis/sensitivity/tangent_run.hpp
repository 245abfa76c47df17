// Integrates a Flow's state and tangents as one system, under one error control.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../solve/output/samples.hpp"
#include "../../solve/solve.hpp"
#include "jump.hpp"
#include "jump_detector.hpp"

namespace odestep::detail {

inline constexpr Index most_tangent_entries = Index{1} << 24;
inline constexpr Failure tangents_too_large{
    Status::too_large, "the state's size times the number of directions is over 16 million"};

inline constexpr Failure slope_infinite{
    Status::not_differentiable,
    "the model's derivative in the state or in a parameter is infinite here, as a root's is at "
    "zero"};

template <class Method>
constexpr bool check_tangent_method() {
  static_assert(!needs_second_order<Method>,
                "odestep: tangents are integrated as a first-order system, so this needs a general "
                "method such as Dop853 or Radau5");
  return !needs_second_order<Method>;
}

/// What the integrator's model, events and observer share.
template <class T>
struct TangentParts {
  TangentParts(Flow<T>& equations, ErrorScale<Vec<T>> tolerances, bool has_floors)
      : flow(equations),
        scale(std::move(tolerances)),
        jump(equations, scale),
        detector(equations, scale),
        follows_sizes_(has_floors) {
    if (has_floors) scale.atol.fill(least_floor<T>);
  }

  /// Where no atol is given, jumps are judged against the largest that each component has been.
  void note_sizes(const Vec<T>& z) {
    if (!follows_sizes_) return;
    for_each_chunk<Vec<T>>(flow.size, [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(scale.atol, max(at(scale.atol), T(0.001L) * at(scale.rtol) * abs(at(z))));
    });
  }

  Flow<T>& flow;
  ErrorScale<Vec<T>> scale;  ///< Of y.
  Jump<T> jump;
  JumpDetector<T> detector;
  /// May change the tangents each time that the run starts afresh.
  std::function<void(Vec<T>& z, bool after_action)> at_restart{};
  bool in_first_step = true;
  bool start_is_singular = false;  ///< Whether the first step has met an infinite derivative.

 private:
  bool follows_sizes_;
};

template <class T>
struct TangentModel {
  TangentParts<T>* parts;

  void operator()(T t, const Vec<T>& z, Vec<T>& dzdt) const {
    parts->jump.rates(t, z, dzdt);
    parts->detector.note_stage();
    // An infinite rate at one instant may have a finite integral, which error control then finds.
    if (parts->in_first_step && parts->flow.has_infinite_derivative(dzdt)) {
      parts->start_is_singular = true;
      for (T& rate : dzdt) rate = isfinite(rate) ? rate : 0;
    }
  }

  const std::vector<double>& knots() const { return parts->flow.knots(); }
  bool stands_for_smooth() const { return parts->flow.is_smooth; }

  Failure on_accept(T t, const Vec<T>& z, T h, const auto&) const {
    return parts->flow.on_accept(t, z, h);
  }

  Failure project(const RestartPoint<Vec<T>>& restart, T t, Vec<T>& z) const {
    return parts->flow.project(restart, t, z);
  }

  /// Changing the tangents here, rather than by `set_state`, keeps the integrator's step size and
  /// its memory of the events.
  Failure on_restart(T t, Vec<T>& z) const {
    const bool jumped = parts->jump.finish(t, z, false);
    if (const Failure failure = parts->flow.on_restart(t, z)) return failure;
    if (parts->at_restart) parts->at_restart(z, jumped);
    return {};
  }
};

/// The tangents of M y' = f obey M S' = (df/dy) S + df/dp, which also makes their start consistent.
template <class T>
struct TangentDae {
  TangentDae(TangentParts<T>* parts) : rhs{parts} {
    const SparseMatrix<T> block = parts->flow.mass();
    const Index n = parts->flow.size;
    const Index size = n * (1 + parts->flow.directions);
    mass = SparseMatrix<T>::of(size, size, [&](const auto& add) {
      for (Index first = 0; first < size; first += n)
        for_each_entry(block, [&](Index i, Index j, T value) { add(first + i, first + j, value); });
    });
  }

  SparseMatrix<T> mass;
  TangentModel<T> rhs;
};

template <class T>
struct TangentSignal {
  TangentParts<T>* parts;
  std::size_t index;

  T operator()(T t, const Vec<T>& z) const { return parts->flow.value(index, t, z); }
};

/// Even one that is only recorded interrupts the run, since the model may jump there.
template <class T>
struct TangentEvent : Event<TangentSignal<T>, Action> {
  bool has_callable_action;  ///< That of the event which it stands for.

  Reply act(T t, Vec<T>& z, TangentModel<T>&) {
    return this->function.parts->jump.act(this->function.index, t, z);
  }
};

template <class T>
inline constexpr bool is_event<TangentEvent<T>> = true;

template <class T, class Method, bool HasEvents, bool IsDae = false>
class TangentRun {
  using Vector = Vec<T>;
  using Events = std::vector<TangentEvent<T>>;
  using Model = std::conditional_t<IsDae, TangentDae<T>, TangentModel<T>>;
  using JointIntegrator = std::conditional_t<HasEvents, Integrator<Model, Vector, Method, Events>,
                                             Integrator<Model, Vector, Method>>;

 public:
  /// `scale` has the tolerances of all of z. The first `floored` get floors in place of its atol.
  TangentRun(Flow<T>& flow, Span span, const Vector& z0, const Method& method,
             const Options& options, const ErrorScale<Vector>& scale, Index floored)
      : parts(flow, {scale.rtol.head(flow.size), scale.atol.head(flow.size)}, floored > 0),
        integrator_(make_integrator(static_cast<T>(span.t0), z0, method, options, scale)) {
    parts.note_sizes(z0);
    parts.jump.span = static_cast<T>(span.t1 - span.t0);
    Internals::set_span(integrator_, span.t1, flow.is_smooth);
    Internals::set_floored(integrator_, floored);
  }
  TangentRun(const TangentRun&) = delete;
  TangentRun& operator=(const TangentRun&) = delete;
  ~TangentRun() = default;

  /// After it, `z` is the state with its tangents, and `delay` the tangents of the time.
  Outcome<T> advance_to(T end, auto&... observers) {
    Guard guard{parts};
    Outcome<T> outcome = integrator_.advance_to(end, guard, observers...);
    z = integrator_.y();
    if (guard.suspects() && outcome.ok())
      outcome = {undeclared_jump.status, undeclared_jump.reason, outcome.t};
    if (outcome.status == Status::non_finite && parts.flow.fault)
      outcome = {parts.flow.fault.status, parts.flow.fault.reason, outcome.t};
    const bool is_stuck =
        outcome.status == Status::non_finite || outcome.status == Status::step_too_small;
    if (is_stuck && parts.in_first_step && parts.start_is_singular)
      outcome = {slope_infinite.status, slope_infinite.reason, outcome.t};

    delay = Vector::Zero(parts.flow.directions);
    if (outcome.ok() && parts.jump.has_fired()) {
      // The integrator has yet to start afresh, and if it does will need the jump too.
      Jump<T> jump = parts.jump;
      const bool ended = moves_with_stop && is_stopped_by_event();
      if (jump.finish(outcome.t, z, ended) && ended) delay = jump.delay();
    }
    return outcome;
  }

  /// A tangent may be what is left of terms that cancel, as it often is just after a start from
  /// rest. It need not be followed below the rounding of the state, were that to move by `sizes[j]`
  /// in direction j. A size of zero says nothing.
  void allow_rounding(const Vector& point, const Vector& sizes) {
    const Index n = parts.flow.size;
    for (Index j = 0; j < sizes.size(); ++j) {
      for (Index i = 0; sizes[j] > 0 && i < n; ++i)
        Internals::raise_floor(integrator_, (1 + j) * n + i,
                               256 * epsilon<T> * abs(point[i]) / sizes[j]);
    }
  }

  Stats stats() const { return integrator_.stats(); }
  auto events() const { return integrator_.events(); }

  bool is_stopped_by_event() const {
    const auto stops = [](const auto& record) { return record.action == Action::stop; };
    const auto fired = events();
    return std::any_of(fired.begin(), fired.end(), stops);
  }

  TangentParts<T> parts;
  /// Whether tangents at an event that stops the run are taken at that event, or at a fixed time.
  bool moves_with_stop = true;
  Vector z;
  Vector delay;

 private:
  /// A step that ends on an event ends past its zero, so a jump in it is judged after the actions.
  struct Guard {
    TangentParts<T>& parts;
    std::optional<T> found{};
    T end = 0;

    Failure check_step(const auto& step) {
      if (suspects()) return undeclared_jump;
      parts.flow.fault = {};
      parts.note_sizes(step.y1);
      if constexpr (HasEvents) parts.jump.follow(step);
      if (parts.in_first_step && parts.start_is_singular) {
        Vector rates = step.y1;
        parts.flow.rates(step.t1, step.y1, rates);
        if (parts.flow.has_infinite_derivative(rates)) return slope_infinite;
      }
      parts.in_first_step = false;
      if (parts.flow.may_jump) found = parts.detector.find_jump(step);
      end = step.t1;
      return found && !HasEvents ? undeclared_jump : Failure{};
    }

    bool suspects() const {
      return found && !(parts.jump.fired_at(end) && parts.detector.is_same_time(*found, end));
    }
  };

  JointIntegrator make_integrator(T t0, const Vector& z0, const Method& method, Options options,
                                  const ErrorScale<Vector>& scale) {
    options.rtol = scale.rtol;
    options.atol = scale.atol;
    // The user's own preconditioner knows only the state, and not its tangents.
    const auto& preconditioner = options.linear_solver.preconditioner;
    if (preconditioner && !preconditioner->needs_matrix()) options.linear_solver = krylov();
    if constexpr (HasEvents) {
      Events events;
      for (const auto& trigger : parts.flow.triggers)
        events.push_back({{{&parts, events.size()}, trigger.crossing, Action::resume},
                          trigger.has_callable_action});
      return JointIntegrator({&parts}, t0, z0, method, options, events);
    } else {
      return JointIntegrator({&parts}, t0, z0, method, options);
    }
  }

  JointIntegrator integrator_;
};

/// Here `y`, and each event's, is the state followed by its tangents.
template <class T>
struct TangentResult : Result<Vec<T>> {
  Vec<T> delay{};  ///< The tangents of the end time.
  Samples<T> samples{};
};

/// How far the start and the parameters could move in each direction.
template <class T>
struct DirectionSizes {
  /// Under a given atol, a direction is held to the tolerances that y has when it moves this far.
  Vec<T> typical;
  /// The same, but zero where the input is zero, and so gives no hint of its unit.
  Vec<T> known;
};

/// Takes z0 over the span. By default each tangent has a floor of its own, as the state has.
template <bool HasEvents, class T, class Method, bool IsDae = false>
TangentResult<T> solve_tangents(Flow<T>& flow, Span span, const Vec<T>& z0, const Method& method,
                                const Options& options, const DirectionSizes<T>& sizes,
                                const Times& times) {
  const auto t0 = static_cast<T>(span.t0);
  const auto t1 = static_cast<T>(span.t1);
  const Index n = flow.size;
  const Settings<Vec<T>> settings(options, n, method);
  Samples<T> samples(times);
  Failure failure = flow.prepare();
  keep_first(failure, settings.refusal);
  if (!IsDae && flow.mass().rows() > 0) keep_first(failure, refuse("this cannot take a dae"));
  if (!failure && !times.values.empty()) failure = Hooks::prepare(samples, t0, t1);
  if (failure) return {not_run(failure, t0, z0)};

  ErrorScale<Vec<T>> scale{z0, z0};
  for (Index k = 0; k < z0.size(); ++k) {
    const Index j = k / n - 1;
    scale.rtol[k] = settings.scale.rtol[k % n];
    scale.atol[k] = settings.scale.atol[k % n] / (j >= 0 ? sizes.typical[j] : 1);
  }
  const Index floored = settings.floored > 0 ? z0.size() : 0;
  TangentRun<T, Method, HasEvents, IsDae> run(flow, span, z0, method, options, scale, floored);
  const auto allow_rounding = [&](T, const Vec<T>& z) {
    if (floored > 0) run.allow_rounding(z, sizes.known);
  };
  const Outcome<T> outcome = run.advance_to(t1, samples, allow_rounding);
  const auto events = run.events();
  return {
      {outcome, run.z, run.stats(), {events.begin(), events.end()}}, run.delay, std::move(samples)};
}

}  // namespace odestep::detail
