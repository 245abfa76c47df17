#include "problems/fixed_step.hpp"

#include <odestep/odestep.hpp>
#include <stdexcept>
#include <vector>

namespace bench::fixed_step {

namespace ode = odestep;

template <class System>
Workload our_side() {
  using State = ode::Vec<double, System::size>;
  const auto f = [system = System{}](double t, const State& y, State& dydt) {
    system(t, y.data(), dydt.data());
  };
  const State start(System::start.data());
  return map_workload(std::vector{start}, start, [f](const State& y0, State& y) {
    const auto run = ode::solve(f, {0, steps * step}, y0, ode::Rk4{}, {.step = step});
    if (!run.ok()) throw std::runtime_error(run.message());
    y = run.y;
  });
}

template Workload our_side<Lorenz>();
template Workload our_side<Pendulum>();

}  // namespace bench::fixed_step
