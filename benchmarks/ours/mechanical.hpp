#pragma once

#include <cmath>
#include <odestep/odestep.hpp>
#include <span>
#include <string>
#include <vector>

#include "harness/solver.hpp"
#include "ours/adaptive.hpp"

// Our methods for mechanics, which S7 has beyond those of S1.
namespace bench {

template <class Formula, class Model, class Method>
std::vector<Solver> our_nystrom_solvers(const char* name, const Model& model, Method method) {
  std::vector<Solver> solvers;
  add_named(solvers, make_our_solver<Formula>, name, model, method);
  for (Solver& solver : solvers) solver.only_row = "S7";
  return solvers;
}

// Gauss takes equal steps: `fewest_steps` at the top of the ladder of tolerances, then 2.4% more a
// rung. That suits no orbit with close encounters.
template <class Formula, int Stages, class Model>
Solver our_gauss_solver(const Model& model, double fewest_steps) {
  using State = ode::Vec<double, 2 * Formula::coordinates>;
  const auto prepare = [model, fewest_steps](double tolerance) -> Solve {
    const double steps = std::round(fewest_steps * std::pow(1e-3 / tolerance, 1.0 / 12));
    return [model, step = Formula::end / steps](std::span<double> y) {
      Eigen::Map<State> state(y.data());
      const auto run =
          ode::solve(model, {0, Formula::end}, State(state), ode::Gauss<Stages>{}, {.step = step});
      state = run.y;
      return Work{run.ok(), run.stats.evaluations, run.stats.steps, run.stats.rejected};
    };
  };
  return {.problem = Formula::name,
          .library = our_library,
          .method = "Gauss" + std::to_string(Stages),
          .prepare = prepare,
          .only_row = "S7"};
}

}  // namespace bench
