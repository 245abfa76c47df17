#pragma once

#include <cstdint>
#include <odestep/odestep.hpp>
#include <span>
#include <string>
#include <vector>

#include "harness/solver.hpp"
#include "ours/marks.hpp"
#include "problems/first_order.hpp"

namespace bench {

namespace ode = odestep;

// `Formula` names the problem and its span; `model` is the same problem as our users write it.
template <class Formula, class Model, class Method>
Solver our_solver(const std::string& name, const Model& model, Method method) {
  using State = ode::Vec<double, FirstOrder<Formula>::size>;
  return {Formula::name, our_library, name, [model, method](double tolerance) -> Solve {
            return [model, method, tolerance](std::span<double> y) {
              Eigen::Map<State> state(y.data());
              const auto run = ode::solve(model, {0, Formula::end}, State(state), method,
                                          {.rtol = tolerance, .atol = tolerance});
              state = run.y;
              return Work{run.ok(), static_cast<std::int64_t>(run.stats.evaluations),
                          static_cast<std::int64_t>(run.stats.steps),
                          static_cast<std::int64_t>(run.stats.rejected)};
            };
          }};
}

template <class Formula>
inline constexpr auto make_our_solver = [](const char* name, const auto& model, auto method) {
  return our_solver<Formula>(name, model, method);
};

template <class Formula, class Model>
std::vector<Solver> our_explicit_solvers(const Model& model) {
  const auto make = make_our_solver<Formula>;
  std::vector<Solver> solvers;
  add_named(solvers, make, "Tsit5", model, ode::Tsit5{});
  add_named(solvers, make, "Dopri5", model, ode::Dopri5{});
  add_named(solvers, make, "Dop853", model, ode::Dop853{});
  add_named(solvers, make, "Vern9", model, ode::Vern9{});
  add_default(solvers, make, model);
  return solvers;
}

// The very formula that the peers call.
template <class Formula>
auto second_order_model() {
  return ode::second_order([](double t, const auto& q, const auto& v, auto& a) {
    Formula{}(t, q.data(), v.data(), a.data());
  });
}

}  // namespace bench
