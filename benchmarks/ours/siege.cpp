#include "problems/siege.hpp"

#include <odestep/methods/explicit/rkn5.hpp>
#include <odestep/trebuchet.hpp>

#include "harness/registry.hpp"
#include "harness/solver.hpp"

namespace bench {
namespace {

// The whole report of the throw and the flight, with the stops watched and the peak loads found.
template <class Method>
Solver our_shot(const char* name) {
  return {Siege<double>::name, our_library, name, [](double tolerance) -> Solve {
            return [tolerance](std::span<double> y) {
              const auto shot =
                  odestep::shoot({.m1 = y[0]}, Method{}, {.rtol = tolerance, .atol = tolerance},
                                 {.swing_on = false});
              if (shot.ok()) y[0] = shot.landing->range;
              return Work{shot.ok(), shot.stats.evaluations, shot.stats.steps, shot.stats.rejected};
            };
          }};
}

const Register<Solver> our_shots{our_shot<odestep::Tsit5>("Tsit5"), our_shot<odestep::Rkn5>("Rkn5"),
                                 our_shot<odestep::Dop853>("Dop853")};

}  // namespace
}  // namespace bench
