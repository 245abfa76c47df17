// S1: what our driver and tableau engine cost beside odeint's, with nothing else different.
#include "problems/fixed_step.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"

namespace bench::fixed_step {
namespace {

template <class System>
double ratio_on(const char* name) {
  const auto times = race({our_side<System>(), odeint_side<System>()}, 1e-9, 200);
  fmt::print("  {:<9} ours {:6.1f} ns, odeint {:6.1f} ns, ratio {:.2f}\n", name,
             1e9 * times[0] / steps, 1e9 * times[1] / steps, times[1] / times[0]);
  return times[1] / times[0];
}

Figures measure_fixed_step(const Settings&) {
  fmt::print("S1: fixed-step RK4 on the same right-hand side, per step\n");
  const double light = ratio_on<Lorenz>("Lorenz");
  const double heavy = ratio_on<Pendulum>("pendulum");
  return {{"fixed-step RK4 against odeint, worse of two systems", std::min(light, heavy), 0.95, 1}};
}

const Register<Measurement> fixed_step_row{{"S1", {"rk4"}, measure_fixed_step}};

}  // namespace
}  // namespace bench::fixed_step
