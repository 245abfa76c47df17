// S18: robots' accelerations, against Pinocchio.
#include <fmt/core.h>

#include <odestep/compile.hpp>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "ours/robots.hpp"
#include "peers/pinocchio_dynamics.hpp"

namespace bench::robots {
namespace {

template <class Model>
Workload our_accelerations(const Model& model, const Table& states) {
  using State = odestep::Vec<double>;
  std::vector<State> inputs;
  for (const Numbers& y : states) inputs.emplace_back(State::Map(y.data(), std::ssize(y)));
  const odestep::Index n = inputs[0].size() / 2;
  return map_workload(inputs, State(n),
                      [n, f = odestep::System(model, inputs[0]), dydt = inputs[0]](
                          const State& y, State& a) mutable {
                        f(0, y, dydt);
                        a = dydt.tail(n);
                      });
}

Figures measure_robot_dynamics(const Settings&) {
  fmt::print("S18: forward dynamics, per evaluation\n");
  Figures figures;
  if (!has_files()) fmt::print("  ODESTEP_DATA names no folder with the robots, so not measured\n");
  for (const char* file : {"ur5_robot.urdf", "panda.urdf", "solo12.urdf"}) {
    if (!has_files()) break;
    const auto robot = our_robot(file);
    const Table states = states_of(robot.size() / 2);
    std::vector<Workload> sides = pinocchio_sides(links_of(file), states);
    sides.push_back(our_accelerations(odestep::compile(robot, robot.start()), states));
    sides.push_back(our_accelerations(robot, states));
    const Numbers times = race(sides, 1e-8, 200);
    const double peer = std::min(times[0], times[1]);
    const double to_nanoseconds = 1e9 / static_cast<double>(states.size());
    fmt::print("  {:15} Pinocchio {:5.0f} ns, ours compiled {:4.0f} ns, not compiled {:5.0f} ns\n",
               file, to_nanoseconds * peer, to_nanoseconds * times[2], to_nanoseconds * times[3]);
    figures.push_back(
        {fmt::format("forward dynamics of {}, against Pinocchio", file), peer / times[2], 3, 10});
  }
  return figures;
}

const Register<Measurement> robot_dynamics_row{{"S18", {"robots"}, measure_robot_dynamics}};

}  // namespace
}  // namespace bench::robots
