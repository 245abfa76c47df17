// Runs with tangents from any start and at any parameters, without the types of the model and of
// the method. Fitting and shooting are written against this, and so compile once.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <type_traits>
#include <utility>

#include "sensitivity/sensitivities.hpp"

namespace odestep::detail {

/// Lets a run take as many steps as the options do.
inline constexpr std::int64_t any_steps = 0;

/// For a trial beside a run that took so many steps. A wild trial can be millions of times stiffer,
/// and is better rejected than waited for.
constexpr std::int64_t steps_for_trial(std::int64_t steps) { return 20 * steps + 2000; }

class TangentSolver {
 public:
  using Vector = Vec<double>;
  using Matrix = Mat<double>;
  /// A fresh one for each run, since events may change the model. Its first directions are those of
  /// p. It is null if there is no model at p.
  using MakeFlow = std::function<std::shared_ptr<Flow<double>>(const Vector& p, Index directions)>;

  struct Run : TangentResult<double> {
    Vector last_slope{};
  };

  template <bool HasEvents, class Method>
  TangentSolver(std::bool_constant<HasEvents>, MakeFlow make_flow, Index components,
                const Method& method, const Options& options)
      : size(components), make_flow_(std::move(make_flow)), options_(options) {
    solve_ = [method](Flow<double>& flow, Span span, const Vector& z0, const Options& limited,
                      const DirectionSizes<double>& sizes, const Times& times) {
      return solve_tangents<HasEvents>(flow, span, z0, method, limited, sizes, times);
    };
    const Settings<Vector> settings(options, size, method);
    refusal = size == 0 ? refuse("the state is empty") : settings.refusal;
    if (!refusal) tolerance = max(settings.scale.rtol.maxCoeff(), 1e-13);
    has_atol = settings.floored == 0;
  }

  TangentSolver with_atol(const Vector& atol) const {
    TangentSolver solver = *this;
    solver.options_.atol = atol;
    solver.has_atol = true;
    return solver;
  }

  /// The first column of `start` is y0. Any others are its tangents: in p, and then in itself.
  Run run(Span span, const Matrix& start, const Vector& p, const Times& times,
          std::int64_t most_steps) const {
    const Index directions = start.cols() - 1;
    const Vector z0 = Vector::Map(start.data(), start.size());
    const auto flow = make_flow_(p, directions);
    if (!flow) return {{not_run(no_model, span.t0, z0)}};
    if (!all_finite(z0)) return {{not_run(state_not_finite, span.t0, z0)}};

    DirectionSizes<double> sizes{Vector(directions), Vector(directions)};
    for (Index j = 0; j < directions; ++j) {
      const double input = j < p.size() ? p[j] : start(j - p.size(), 0);
      sizes.typical[j] = max(abs(input), 1e-3);
      sizes.known[j] = input == 0 ? 0 : sizes.typical[j];
    }
    Options limited = options_;
    if (most_steps != any_steps && !limited.max_steps) limited.max_steps = most_steps;
    if (switch_times) limited.discontinuities = switch_times(p, span);

    Run result{solve_(*flow, span, z0, limited, sizes, times)};
    if (result.status == Status::stopped && result.t != static_cast<double>(span.t1)) {
      result.status = Status::invalid_input;
      result.reason = "an event has stopped the run before the last time that is needed";
    }
    if (result.ok()) result.last_slope = flow->slope(result.t, result.y.head(size));
    return result;
  }

  /// f(t, y), as a run that starts there sees it; NaN if none can.
  Vector slope(double t, Vector y, const Vector& p) const {
    const auto flow = make_flow_(p, 0);
    if (!flow || flow->prepare() || flow->on_restart(t, y)) return unset_vector<Vector>(size);
    return flow->slope(t, y);
  }

  bool has_events(const Vector& p) const {
    const auto flow = make_flow_(p, 0);
    return flow && !flow->triggers.empty();
  }

  static constexpr Failure no_model = refuse("the model refuses these parameters");

  /// If given, the discontinuities within a span. Tangents in p take them as fixed.
  std::function<Times(const Vector& p, Span)> switch_times;
  Index size;
  Failure refusal;  ///< Of the options.
  double tolerance = 0;
  bool has_atol = false;

 private:
  MakeFlow make_flow_;
  Options options_;
  std::function<TangentResult<double>(Flow<double>&, Span, const Vector&, const Options&,
                                      const DirectionSizes<double>&, const Times&)>
      solve_;
};

/// The parameters as duals, whose lanes hold the directions from `first` on.
template <class Seeds>
Seeds seeded(const Vec<double>& p, Index first) {
  auto seeds = unset_vector<Seeds>(p.size());
  for (Index j = 0; j < p.size(); ++j)
    seeds.data()[j] = ScalarOf<Seeds>::variable(p[j], static_cast<int>(j - first));
  return seeds;
}

/// For a state of type State, `Count` parameters and `Directions` tangents, of which the last two
/// may be Dynamic. The solver refers to the model and the events.
template <class State, int Count, int Directions, class Model, class Method, class... Events>
TangentSolver tangent_solver(const Model& model, Index size, const Method& method,
                             const Options& options, const Events&... events) {
  static_assert(std::is_same_v<ScalarOf<State>, double>,
                "odestep: fitting and shooting need a state of doubles");
  static_assert(IsMethod<Method>, "odestep: a method must come before the options and the events");
  static_assert(takes_any_parameters<Model> && (takes_any_parameters<Events> && ...),
                "odestep: fitting and continuation give p dual numbers. Take it as `const auto&`, "
                "and say so with generic(parametric(make))");
  using Number = Dual<double, lanes_for<double>(size_of<State>, Directions)>;
  using Duals = Vec<Number, size_of<State>>;
  using Seeds = Vec<Number, Count>;
  using Equations = std::decay_t<Made<Model, Seeds>>;
  static_assert(check_sensitivities<Equations, Duals, Method, Made<Events, Seeds>...>());
  using ModelFlow = DualFlow<ExactEquations<Equations, Duals>, Duals, Made<Events, Seeds>...>;

  struct Owner {
    Owner(Index components, Index directions) : flow(components, directions) {}
    std::deque<Seeds> seeds;  // what is made from them may refer to them
    ModelFlow flow;
  };
  const auto make_flow = [&, size](const Vec<double>& p, Index directions) {
    const auto owner = std::make_shared<Owner>(size, directions);
    owner->flow.add_passes([&](Index first) {
      const Seeds& seeds = owner->seeds.emplace_back(seeded<Seeds>(p, first));
      owner->flow.add_pass(Equations(made(model, seeds)), {}, made(events, seeds)...);
    });
    return std::shared_ptr<Flow<double>>(owner, &owner->flow);
  };
  return {std::bool_constant<ModelFlow::has_events>{}, make_flow, size, method, options};
}

}  // namespace odestep::detail
