#pragma once

#include <odestep/odestep.hpp>
#include <span>
#include <vector>

#include "harness/solver.hpp"

namespace bench {

namespace ode = odestep;

// What a stiff solve needs beside its model.
struct StiffTask {
  const char* problem;
  double end;
  double atol_over_rtol;
};

template <class State, class Model, class Method>
Solver our_stiff_solver(const char* name, StiffTask task, const Model& model, Method method) {
  return {task.problem, our_library, name, [task, model, method](double tolerance) -> Solve {
            const ode::Options options{.rtol = tolerance,
                                       .atol = tolerance * task.atol_over_rtol,
                                       .max_steps = most_stiff_steps};
            return [task, model, method, options](std::span<double> y) {
              Eigen::Map<State> state(y.data(), std::ssize(y));
              const auto run = ode::solve(model, {0, task.end}, State(state), method, options);
              state = run.y;
              return Work{run.ok(), run.stats.evaluations, run.stats.steps, run.stats.rejected};
            };
          }};
}

template <class State, class Model>
std::vector<Solver> our_implicit_solvers(StiffTask task, const Model& model) {
  Solver automatic = our_stiff_solver<State>("Automatic", task, model, ode::Automatic{});
  automatic.is_default = true;
  return {our_stiff_solver<State>("Rodas4", task, model, ode::Rodas4{}),
          our_stiff_solver<State>("Rodas5P", task, model, ode::Rodas5P{}),
          our_stiff_solver<State>("Radau5", task, model, ode::Radau5{}), automatic};
}

// The very formula that the peers call, without its Jacobian.
template <class Formula>
std::vector<Solver> our_implicit_solvers() {
  const auto f = [](auto /*t*/, const auto& y, auto& dydt) {
    Formula::derivative(y.data(), dydt.data());
  };
  return our_implicit_solvers<ode::Vec<double, Formula::size>>(
      {Formula::name, Formula::end, Formula::smallest}, ode::generic(f));
}

}  // namespace bench
