#pragma once

#include <cstddef>
#include <cstdint>
#include <odestep/ensemble.hpp>
#include <span>
#include <string>

#include "harness/solver.hpp"
#include "ours/unit_pendulum.hpp"
#include "problems/adaptive_ensemble.hpp"

namespace bench::ensemble {

namespace ode = odestep;

using PendulumState = ode::Vec<double, state_size>;

struct MemberRow {
  std::span<const double> states;

  std::size_t size() const { return states.size() / state_size; }
  PendulumState operator[](std::size_t i) const {
    return PendulumState::Map(&states[i * state_size]);
  }
};

template <class Method, class Where, class Model = ode::Pendulum<2>>
Work solve_members(std::span<double> y, double tolerance, const Where& where,
                   const Model& model = unit_pendulum<2>()) {
  Work work{.rejected = 0};
  const auto keep = [&](std::size_t i, const ode::Result<PendulumState>& run) {
    PendulumState::Map(&y[i * state_size]) = run.y;
    work.evaluations += static_cast<std::int64_t>(run.stats.evaluations);
    work.steps += static_cast<std::int64_t>(run.stats.steps);
    *work.rejected += static_cast<std::int64_t>(run.stats.rejected);
  };
  const auto outcome = ode::reduce_ensemble(model, {0, duration}, MemberRow{y}, Method{},
                                            {.rtol = tolerance, .atol = tolerance}, where, keep);
  work.ok = outcome.ok() && outcome.failed == 0;
  return work;
}

template <class Method, class Model = ode::Pendulum<2>>
Solver our_ensemble_solver(const std::string& name, const Model& model = unit_pendulum<2>()) {
  return {adaptive_problem, our_library, name, [model](double tolerance) -> Solve {
            return [model, tolerance](std::span<double> y) {
              return solve_members<Method>(y, tolerance, ode::EnsembleOptions{.threads = 1}, model);
            };
          }};
}

}  // namespace bench::ensemble
