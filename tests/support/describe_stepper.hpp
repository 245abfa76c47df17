// Puts one method behind the interface of steppers.hpp.
#pragma once

#include <utility>

#include "steppers.hpp"

namespace test {

#ifdef ODESTEP_TEST_SANITIZED
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

inline Derivative as_first_order(const Problem& problem, const Vector& like) {
  if (problem.derivative) return problem.derivative;
  return ode::System(ode::second_order(problem.acceleration), like);
}

inline Acceleration as_acceleration(const Problem& problem) {
  if (problem.acceleration) return problem.acceleration;
  return
      [f = problem.derivative](double t, const Vector&, const Vector& v, Vector& a) { f(t, v, a); };
}

/// Declared separable, whether or not the problem is.
struct Promised {
  static constexpr bool separable = true;
  Acceleration acceleration;
};

template <class Method>
auto model_for(const Problem& problem, const Vector& like) {
  if constexpr (ode::needs_separable<Method>) {
    return Promised{as_acceleration(problem)};
  } else if constexpr (ode::needs_second_order<Method>) {
    return ode::second_order(as_acceleration(problem));
  } else {
    return as_first_order(problem, like);
  }
}

template <class Model, class Method>
class IntegratorOf : public AnyIntegrator {
 public:
  IntegratorOf(const Model& model, double t0, const Vector& y0, const ode::Options& options,
               const Events& given)
      : integrator_(model, t0, y0, Method{}, options, given.recorded, given.acting) {}

  ode::Outcome<double> advance_to(double t, const Watch& watch) override {
    return integrator_.advance_to(t, watch);
  }
  ode::Outcome<double> step(const Watch& watch) override { return integrator_.step(watch); }
  void set_state(const Vector& y) override { integrator_.set_state(y); }
  const Vector& y() const override { return integrator_.y(); }
  std::span<const ode::EventRecord<Vector>> events() const override { return integrator_.events(); }

 private:
  ode::Integrator<Model, Vector, Method, decltype(Events::recorded), decltype(Events::acting)>
      integrator_;
};

template <class Method, class Model>
std::unique_ptr<AnyIntegrator> integrator_of(const Model& model, double t0, const Vector& y0,
                                             const ode::Options& options, const Events& events) {
  return std::make_unique<IntegratorOf<Model, Method>>(model, t0, y0, options, events);
}

template <class Method>
Result solve_by(const auto& model, bool smooth, ode::Span span, const Vector& y0,
                const ode::Options& options, const Watch& watch, const Events* events) {
  if (smooth) {
    ode::Integrator integrator(model, span.t0, y0, Method{}, options);
    static_cast<void>(watch.prepare(double(span.t0), double(span.t1)));
    return ode::detail::result_of<Vector>(integrator, integrator.advance_to(span.t1, watch));
  }
  if (events == nullptr) return ode::solve(model, span, y0, Method{}, options, watch);
  return ode::solve(model, span, y0, Method{}, options, events->recorded, watch, events->acting);
}

template <bool Separable>
struct WideModel {
  static constexpr bool separable = Separable;
  using One = ode::Vec<long double, 1>;
  const WideProblem* problem;

  One mass(const One& q) const { return ode::vec(problem->mass(q[0])); }
  One force(long double t, const One& q, const One& v) const {
    return ode::vec(problem->force(t, q[0], v[0]));
  }
};

template <class Method, bool Wanted>
decltype(Stepper::march) march_of() {
  if constexpr (std::is_same_v<Method, ode::Bdf> || !Wanted) {
    return {};
  } else {
    return [](const WideProblem& problem, ode::Span span, const WideState& y0, int steps,
              ode::Solution<long double>& solution) {
      // The tolerances only set the size of finite differences.
      const auto run = ode::solve(WideModel<ode::needs_separable<Method>>{&problem}, span, y0,
                                  ode::FixedStep<Method>{},
                                  {.rtol = 1e-7,
                                   .atol = 1e-7,
                                   .step = (span.t1 - span.t0) / steps,
                                   .allow_instability = true},
                                  solution);
      return run.ok() ? run.y : WideState(not_a_number * run.y);
    };
  }
}

/// The sanitizers leave the measuring of orders to the plain build.
template <class Method, bool Marches = !is_sanitized>
Stepper describe(std::string name, const Theory& theory) {
  return {
      std::move(name),
      theory,
      ode::order_of<Method>,
      ode::is_adaptive<Method>,
      ode::needs_second_order<Method>,
      ode::is_implicit<Method>,
      [](const Problem& problem, ode::Span span, const Vector& y0, const ode::Options& options,
         const Watch& watch, const Events* events) {
        return solve_by<Method>(model_for<Method>(problem, y0), problem.smooth, span, y0, options,
                                watch, events);
      },
      [](const Problem& problem, double t0, const Vector& y0, const ode::Options& options,
         const Events& events) {
        return integrator_of<Method>(model_for<Method>(problem, y0), t0, y0, options, events);
      },
      march_of<Method, Marches>(),
  };
}

}  // namespace test
