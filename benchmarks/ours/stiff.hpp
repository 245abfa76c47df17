#pragma once

#include <odestep/odestep.hpp>
#include <span>
#include <vector>

#include "harness/solver.hpp"
#include "ours/marks.hpp"

namespace bench {

namespace ode = odestep;

// What a stiff solve needs beside its model.
struct StiffTask {
  const char* problem;
  double end;
  double atol_over_rtol;
  std::vector<double> jumps{};
};

template <class State, class Model, class Method>
Solver our_stiff_solver(const char* name, const StiffTask& task, const Model& model,
                        Method method) {
  return {task.problem, our_library, name, [task, model, method](double tolerance) -> Solve {
            const ode::Options options{.rtol = tolerance,
                                       .atol = tolerance * task.atol_over_rtol,
                                       .max_steps = most_stiff_steps,
                                       .discontinuities = task.jumps};
            return [task, model, method, options](std::span<double> y) {
              Eigen::Map<State> state(y.data(), std::ssize(y));
              const auto run = ode::solve(model, {0, task.end}, State(state), method, options);
              state = run.y;
              return Work{run.ok(), run.stats.evaluations, run.stats.steps, run.stats.rejected};
            };
          }};
}

template <class State, class Model>
std::vector<Solver> our_implicit_solvers(const StiffTask& task, const Model& model) {
  const auto make = [task](const char* name, const auto& each, auto method) {
    return our_stiff_solver<State>(name, task, each, method);
  };
  std::vector<Solver> solvers;
  add_named(solvers, make, "Rodas4", model, ode::Rodas4{});
  add_named(solvers, make, "Rodas5P", model, ode::Rodas5P{});
  add_named(solvers, make, "Radau5", model, ode::Radau5{});
  add_default(solvers, make, model);
  return solvers;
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
