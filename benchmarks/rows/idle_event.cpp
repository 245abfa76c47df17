// S4: what it costs to watch for an event that never comes.
#include <fmt/core.h>

#include <odestep/odestep.hpp>
#include <stdexcept>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/workload.hpp"
#include "ours/unit_pendulum.hpp"

namespace bench {
namespace {

template <class Method, class... Events>
Workload triple_pendulum_with(const Events&... events) {
  using State = odestep::Vec<double, 6>;
  const State start = odestep::vec(2, 2, 2, 0, 0, 0);
  return map_workload(
      std::vector{start}, start, [=, model = unit_pendulum<3>()](const State& y0, State& y) {
        const auto run =
            odestep::solve(model, {0, 5}, y0, Method{}, {.rtol = 1e-9, .atol = 1e-9}, events...);
        if (!run.ok() || !run.events.empty())
          throw std::runtime_error("the idle event fired, or the run failed");
        y = run.y;
      });
}

template <class Method>
double cost_of_idle_event(const char* name) {
  // The pendulum has not the energy to turn its first link that fast.
  const auto idle = odestep::event([](double, const auto& y) { return y[3] - 40; });
  const auto times =
      race({triple_pendulum_with<Method>(), triple_pendulum_with<Method>(idle)}, 1e-7, 200);
  fmt::print("  {:<7} without {:6.1f} us, with {:6.1f} us\n", name, 1e6 * times[0], 1e6 * times[1]);
  return times[1] / times[0];
}

Figures measure_idle_event(const Settings&) {
  fmt::print("S4: the triple pendulum with one event that never fires\n");
  return {{"our time with an idle event over without, Dop853",
           cost_of_idle_event<odestep::Dop853>("Dop853"), 2, 1.2, Better::lower},
          {"  Tsit5", cost_of_idle_event<odestep::Tsit5>("Tsit5")},
          {"  Vern9", cost_of_idle_event<odestep::Vern9>("Vern9")}};
}

const Register<Measurement> idle_event_measurement{{"S4", {"idle"}, measure_idle_event}};

}  // namespace
}  // namespace bench
