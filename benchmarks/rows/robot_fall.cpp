// S18: an arm's free fall against MuJoCo, and how a chain's cost grows with its bodies.
#include <fmt/core.h>

#include <odestep/compile.hpp>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/timing.hpp"
#include "harness/work_precision.hpp"
#include "ours/robots.hpp"

namespace bench::robots {
namespace {

template <class Method>
Solver our_fall(const std::string& method, Role role) {
  const auto prepare = [role](double tolerance) -> Solve {
    using State = odestep::Vec<double>;
    static const auto fast = odestep::compile(our_robot(fall_file), State::Zero(12));
    return [role, tolerance](std::span<double> y) {
      auto state = State::Map(y.data(), std::ssize(y));
      const auto solve = [&](const auto& model) {
        return odestep::solve(model, {0, fall_time}, state, Method{},
                              {.rtol = tolerance, .atol = tolerance});
      };
      const auto run = role == Role::competes ? solve(odestep::smooth(fast)) : solve(fast);
      state = run.y;
      return Work{run.ok(), run.stats.evaluations, run.stats.steps, run.stats.rejected};
    };
  };
  return {.problem = fall_name,
          .library = our_library,
          .method = compiled_prefix + method,
          .prepare = prepare,
          .role = role};
}

const Register<Solver> fall_solvers{our_fall<odestep::Vern9>("Vern9", Role::competes),
                                    our_fall<odestep::Dop853>("Dop853", Role::competes),
                                    our_fall<odestep::Dop853>("Dop853", Role::unmarked),
                                    our_fall<odestep::Automatic>("default", Role::no_method)};

Figures measure_fall(const Settings& settings) {
  fmt::print("S18: the UR5's free fall for 2 s\n");
  if (!has_files()) {
    fmt::print("  ODESTEP_DATA names no folder with the robots, so not measured\n");
    return {};
  }
  Figures figures;
  for (const Cell& cell : compare_solvers("S18", {fall_problem()}, settings))
    figures.push_back({"free fall of the " + cell.name + ", against MuJoCo", cell.ratio, 10, 100});
  return figures;
}

// Ten steps of a hanging chain, whose joints turn about x and y by turns.
Job steps_of_chain(int bodies) {
  odestep::Multibody<> chain;
  for (int k = 0; k < bodies; ++k) {
    chain.add(k - 1, {.origin = {0, 0, k > 0 ? -1.0 : 0.0}, .axis = Eigen::Vector3d::Unit(k % 2)},
              odestep::Body<>::rod(1, {0, 0, -1}));
  }
  const odestep::Vec<double> start = odestep::Vec<double>::Constant(chain.size(), 1e-3);
  return [=] {
    const auto run = odestep::solve(chain, {0, 1e-3}, start, odestep::Rk4{}, {.step = 1e-4});
    if (!run.ok()) throw std::runtime_error(run.message());
  };
}

Figures measure_chain_of_bodies(const Settings&) {
  const Numbers times =
      time_interleaved({steps_of_chain(10), steps_of_chain(100), steps_of_chain(1000)}, 25);
  fmt::print(
      "S18: an RK4 step of a chain, per body: {:.0f} ns of 10, {:.0f} ns of 100, {:.0f} ns of "
      "1000\n",
      1e7 * times[0], 1e6 * times[1], 1e5 * times[2]);
  return {{"our time for a chain of 1000 bodies over one of 100", times[2] / times[1], 12, 10,
           Better::lower}};
}

const Register<Measurement> robot_fall_rows{{"S18", {fall_name}, measure_fall},
                                            {"S18", {"bodies"}, measure_chain_of_bodies}};

}  // namespace
}  // namespace bench::robots
