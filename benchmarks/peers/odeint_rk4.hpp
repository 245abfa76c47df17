#pragma once

#include <array>
#include <boost/numeric/odeint/integrate/integrate_n_steps.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta4.hpp>
#include <functional>
#include <utility>
#include <vector>

#include "harness/workload.hpp"

namespace bench {

// A loop over the starts, with odeint's RK4 from each.
template <class System>
Workload odeint_rk4(std::vector<std::array<double, System::size>> starts, double step, int steps) {
  namespace odeint = boost::numeric::odeint;
  using State = std::array<double, System::size>;
  const auto f = [system = System{}](const State& y, State& dydt, double t) {
    system(t, y.data(), dydt.data());
  };
  return map_workload(std::move(starts), State{}, [=](const State& start, State& end) {
    State y = start;
    odeint::runge_kutta4<State> stepper;
    odeint::integrate_n_steps(std::ref(stepper), f, y, 0.0, step, steps);
    end = y;
  });
}

}  // namespace bench
