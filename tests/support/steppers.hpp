// Every stepper behind one run-time interface, so that the contract tests are compiled once.
// A new stepper joins them all with one line in the fixed, adaptive or implicit list beside this.
#pragma once

#include <concepts>
#include <functional>
#include <memory>
#include <odestep/compile.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "common.hpp"

namespace test {

using Derivative = std::function<void(double t, const Vector& y, Vector& dydt)>;
using Acceleration = std::function<void(double t, const Vector& q, const Vector& v, Vector& a)>;
using Result = ode::Result<Vector>;

// The suite's generic models call these on any scalar.
using ode::math::abs, ode::math::cos, ode::math::exp, ode::math::floor, ode::math::max;
using ode::math::pow, ode::math::select, ode::math::sin, ode::math::sqrt;

using CompiledDerivative = ode::detail::Compiled<ode::detail::Shape{}>;
using CompiledAcceleration =
    ode::detail::Compiled<ode::detail::Shape{.form = ode::detail::Form::second_order}>;

/// A first-order problem reaches a Nystrom method as v' = f(t, v), with a q that nothing uses.
/// Either way, the problem's own state is the tail of the stepper's.
struct Problem {
  Derivative derivative{};
  Acceleration acceleration{};
  bool smooth = false;  ///< As if the model said so: its span does not limit its steps.
  // If the problem is generic, these compile it for a state like the one given.
  std::function<CompiledDerivative(const Vector&)> compile_derivative{};
  std::function<CompiledAcceleration(const Vector&)> compile_acceleration{};
};

/// y' = f(t, y, dydt) on any scalar.
Problem generic_problem(const auto& f) {
  const auto of_velocity = [f](auto t, const auto&, const auto& v, auto& a) { f(t, v, a); };
  return {.derivative = f,
          .compile_derivative = [f](const Vector& y) { return ode::compile(f, y); },
          .compile_acceleration =
              [of_velocity](const Vector& y) {
                return ode::compile(ode::second_order(of_velocity), y);
              }};
}

/// q'' = a(t, q, v, out) on any scalar.
Problem generic_motion(const auto& a) {
  const auto model = ode::second_order(a);
  const auto first_order = [model]<class T>(const T& t, const ode::Vec<T>& y, ode::Vec<T>& dydt) {
    ode::System(model, y)(t, y, dydt);
  };
  return {
      .acceleration = a,
      .compile_derivative = [first_order](const Vector& y) { return ode::compile(first_order, y); },
      .compile_acceleration = [model](const Vector& y) { return ode::compile(model, y); }};
}

inline Problem as_smooth(Problem problem) {
  problem.smooth = true;
  return problem;
}

/// y' = f(t, y) for a single number.
Problem scalar_problem(const std::function<double(double t, double y)>& f);

/// q'' = a(t, q, v) for a single coordinate.
Problem scalar_motion(const std::function<double(double t, double q, double v)>& a);

using Recorded = ode::detail::Expression;

// The same for functions that take any scalar. They all become one type, which is compiled once.
Problem scalar_problem(const std::function<double(double t, double y)>& f,
                       const std::function<Recorded(Recorded, Recorded)>& generic);
Problem scalar_motion(const std::function<double(double t, double q, double v)>& a,
                      const std::function<Recorded(Recorded, Recorded, Recorded)>& generic);

Problem scalar_problem(const std::invocable<Recorded, Recorded> auto& f) {
  return scalar_problem(f, f);
}
Problem scalar_motion(const std::invocable<Recorded, Recorded, Recorded> auto& a) {
  return scalar_motion(a, a);
}

inline double last(const Vector& y) { return y[y.size() - 1]; }

/// Whichever observers a test wants, as one.
struct Watch {
  using Hooks = ode::detail::Hooks;

  ode::Samples<>* samples = nullptr;
  ode::Solution<>* solution = nullptr;
  std::function<ode::Action(double t, const Vector& y)> point{};

  ode::detail::Failure prepare(double t0, double t1) const {
    if (solution != nullptr) static_cast<void>(Hooks::prepare(*solution, t0, t1));
    return samples != nullptr ? Hooks::prepare(*samples, t0, t1) : ode::detail::Failure{};
  }

  ode::detail::Failure check_step(const auto& step) const {
    const auto failure =
        solution != nullptr ? Hooks::check_step(*solution, step) : ode::detail::Failure{};
    return !failure && samples != nullptr ? Hooks::check_step(*samples, step) : failure;
  }

  void operator()(const auto& step) const {
    if (samples != nullptr) (*samples)(step);
    if (solution != nullptr) (*solution)(step);
  }

  ode::Action operator()(double t, const Vector& y) const {
    if (samples != nullptr) (*samples)(t, y);
    if (solution != nullptr) (*solution)(t, y);
    return point ? point(t, y) : ode::Action::resume;
  }
};

using EventFunction = std::function<double(double t, const Vector& y)>;
using EventAction = std::function<ode::Action(double t, Vector& y)>;

/// Those that are only recorded are numbered first.
struct Events {
  std::vector<decltype(ode::event(EventFunction{}))> recorded{};
  std::vector<decltype(ode::event(EventFunction{}, {}, EventAction{}))> acting{};
};

inline Events recorded(const EventFunction& g, ode::Crossing crossing = ode::Crossing::either) {
  return {.recorded = {ode::event(g, crossing)}};
}

inline Events acting(const EventFunction& g, ode::Crossing crossing, const EventAction& action) {
  return {.acting = {ode::event(g, crossing, action)}};
}

class AnyIntegrator {
 public:
  virtual ~AnyIntegrator() = default;
  virtual ode::Outcome<double> advance_to(double t, const Watch& watch) = 0;
  virtual ode::Outcome<double> step(const Watch& watch) = 0;
  virtual void set_state(const Vector& y) = 0;
  virtual const Vector& y() const = 0;
  virtual std::span<const ode::EventRecord<Vector>> events() const = 0;
};

/// One coordinate in `long double`, as mass(q) q'' = force(t, q, v).
struct WideProblem {
  std::function<long double(long double q)> mass;
  std::function<long double(long double t, long double q, long double v)> force;
};
using WideState = ode::Vec<long double, 2>;

/// A member of Chung and Hulbert's family, which balances M a at the weight `mass` of the old step
/// against the force at the weight `force`.
struct AlphaWeights {
  long double mass, force;
};

/// What theory says of a method. A limit of 0 means that even short steps amplify.
struct Theory {
  int order;
  int dense_order;
  double decay_limit;              ///< The largest stable k h on v' = -k v.
  double undamped_limit = 0;       ///< The largest stable omega h at zeta = 0,
  double damped_limit = 0;         ///< and at zeta = 0.02.
  double rounding = 2e-17;         ///< Orders are measured in `long double`, down to this error.
  double converges_to = infinity;  ///< Beyond this k h or omega h, its iteration may refuse a step.
  std::optional<AlphaWeights> memory{};  ///< If it carries an acceleration from step to step.
};

struct Stepper {
  std::string name;
  Theory theory;
  int stated_order;
  bool adaptive;
  bool second_order_only;
  bool implicit;

  std::function<Result(const Problem&, ode::Span, const Vector&, const ode::Options&, const Watch&,
                       const Events*)>
      run;
  std::function<std::unique_ptr<AnyIntegrator>(const Problem&, double, const Vector&,
                                               const ode::Options&, const Events&)>
      create;
  /// Equal steps without error control. Bdf takes none, and has its theory in multistep_test.cpp.
  std::function<WideState(const WideProblem&, ode::Span, const WideState&, int steps,
                          ode::Solution<long double>&)>
      march;
  /// If it has one, it compiles the problems that are generic. The others, `march` and all that it
  /// says of itself are a plain stepper's.
  std::string compiling_name{};

  Result solve(const Problem& problem, ode::Span span, const Vector& y0,
               const ode::Options& options, const Watch& watch = {}) const {
    return run(problem, span, state_for(problem, y0), options, watch, nullptr);
  }

  Result solve_with(const Events& events, const Problem& problem, ode::Span span, const Vector& y0,
                    const ode::Options& options, const Watch& watch = {}) const {
    return run(problem, span, state_for(problem, y0), options, watch, &events);
  }

  std::unique_ptr<AnyIntegrator> integrator(const Problem& problem, double t0, const Vector& y0,
                                            const ode::Options& options,
                                            const Events& events = {}) const {
    return create(problem, t0, state_for(problem, y0), options, events);
  }

  Vector state_for(const Problem& problem, const Vector& y) const;

  /// Settings that resolve a motion whose time scale is 1, and the error that they may leave.
  ode::Options accurate() const;
  double accuracy() const;
};

/// The worst error of the interpolant of one step h from t = 0.25, on a problem solved by sin t.
inline double interpolation_error(const Stepper& stepper, const WideProblem& problem,
                                  long double h) {
  const auto exact = [](long double t) { return WideState(std::sin(t), std::cos(t)); };
  ode::Solution<long double> solution;
  stepper.march(problem, {0.25, 0.25 + h}, exact(0.25), 1, solution);
  double worst = 0;
  for (const long double s : {0.1L, 0.3L, 0.5L, 0.8L, 0.97L}) {
    const long double t = 0.25 + s * h;
    worst = worse(worst, distance(solution.at(t).value(), exact(t)));
  }
  return worst;
}

const std::vector<Stepper>& steppers();
const Stepper& stepper_named(const std::string& name);

/// Runs a check on every stepper, naming it if the check fails.
void for_each_stepper(const std::function<void(const Stepper&)>& check);

std::vector<Stepper> fixed_steppers();
std::vector<Stepper> adaptive_steppers();
std::vector<Stepper> implicit_steppers();
std::vector<Stepper> compiling_steppers(const std::vector<Stepper>& plain);

}  // namespace test
