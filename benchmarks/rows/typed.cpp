// S17: equations from text, against the same problems in C++. A text is never marked smooth, so
// neither is the C++.
#include <fmt/core.h>

#include <algorithm>
#include <odestep/ensemble.hpp>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/ladder.hpp"
#include "harness/measurement.hpp"
#include "harness/program.hpp"
#include "harness/registry.hpp"
#include "ours/marks.hpp"
#include "ours/unit_pendulum.hpp"
#include "problems/ensemble.hpp"
#include "problems/non_stiff.hpp"
#include "problems/stiff.hpp"
#include "program_paths.hpp"

namespace bench {
namespace {

namespace ode = odestep;

// The time in C++ over that from text, for each cell.
struct TypedRatios {
  Numbers best;
  Numbers by_default;
  Numbers to_marked;
};

void compare_typed(const Problem& problem, TypedRatios& ratios) {
  const Trials trials = make_trials(problem);
  std::vector<Ladder> ladders;
  for (const Solver& solver : registry<Solver>()) {
    const bool takes_part =
        solver.is_ours() ? solver.only_row.empty() : solver.library == typed_library;
    if (takes_part && solver.problem == problem.name) ladders.emplace_back(solver, trials);
  }
  for (const double target : problem.targets) {
    std::vector<Point> points;
    for (Ladder& ladder : ladders) {
      if (const auto point = ladder.loosest_meeting(target)) points.push_back(*point);
    }
    std::vector<Point*> field;
    field.reserve(points.size());
    for (Point& point : points) field.push_back(&point);
    time_points(field, trials, 6);
    std::ranges::sort(points, {}, &Point::seconds);
    const auto fastest = [&](bool in_cpp, const auto& takes) {
      const auto found = std::ranges::find_if(points, [&](const Point& point) {
        return point.solver->is_ours() == in_cpp && takes(point.solver->role);
      });
      if (found == points.end())
        throw std::runtime_error(problem.name + ": a side misses the target");
      return *found;
    };
    const auto any = [](Role) { return true; };
    const auto is_default = [](Role role) { return role == Role::no_method; };
    const Point cpp = fastest(true, [](Role role) { return role != Role::competes; });
    const Point text = fastest(false, any);
    ratios.best.push_back(cpp.seconds / text.seconds);
    ratios.to_marked.push_back(fastest(true, any).seconds / text.seconds);
    ratios.by_default.push_back(fastest(true, is_default).seconds /
                                fastest(false, is_default).seconds);
    fmt::print(
        "  {:<10} at {:.0e}: {:<9} {:7.1f} us, text by {:<9} {:7.1f} us; ratio {:.2f}, {:.2f} with "
        "no method named\n",
        problem.name, target, cpp.solver->method, 1e6 * cpp.seconds, text.solver->method,
        1e6 * text.seconds, ratios.best.back(), ratios.by_default.back());
  }
}

void add_typed_problems(Figures& figures, const std::string& what,
                        const std::vector<Problem>& problems) {
  TypedRatios ratios;
  for (const Problem& problem : problems) compare_typed(problem, ratios);
  figures.push_back(
      {what + " from text against C++, geometric mean", geometric_mean(ratios.best), 0.7, 1});
  figures.push_back({"  with no method named on either side", geometric_mean(ratios.by_default)});
  figures.push_back({"  against C++ that is marked smooth", geometric_mean(ratios.to_marked)});
}

// Both sides take the same grid of starts on one thread. The command line's time for a single
// member is its start-up and compiling, and is taken off.
template <class Method>
double sweep_ratio(const std::string& flags, const ode::Options& options) {
  static constexpr int side = 256;
  constexpr double end = ensemble::steps * ensemble::step;
  double least_in_cpp = 0;
  const Job in_cpp = [&] {
    const auto starts = ode::members(std::size_t{side} * side, [](std::size_t i) {
      const auto angle = [](std::size_t k) { return 1 + 2 * static_cast<double>(k) / (side - 1); };
      return ode::vec(angle(i / side), angle(i % side), 0.0, 0.0);
    });
    const auto keep = [&](std::size_t, const auto& run) {
      least_in_cpp = std::min(least_in_cpp, run.y[0]);
    };
    const Unmarked<ode::Pendulum<2>> model{unit_pendulum<2>()};
    if (ode::reduce_ensemble(model, {0, end}, starts, Method{}, options, {.threads = 1}, keep)
            .failed > 0)
      throw std::runtime_error("a member in C++ has failed");
  };
  Numbers least;
  const auto from_text = [&](int count) -> Job {
    return [&, count] {
      least = numbers_from(
          fmt::format("{} sweep {} --vary a=1:3:{} --vary b=1:3:{} --until {} --report a --threads "
                      "1 {} | awk '/^least/ {{print $2}}'",
                      build::command_line, build::double_pendulum_text, count, count, end, flags));
    };
  };
  const Numbers times = time_interleaved({in_cpp, from_text(1), from_text(side)}, 3, wall_clock);
  if (least.size() != 1 || std::abs(least[0] - least_in_cpp) > 1e-4)
    throw std::runtime_error("the sweep and the ensemble disagree");
  fmt::print("  sweep {:<26} C++ {:.3f} s, command line {:.3f} s less {:.3f} s\n", flags, times[0],
             times[2], times[1]);
  return times[0] / (times[2] - times[1]);
}

Figures measure_typed(const Settings& settings) {
  fmt::print("S17: the time in C++ over that from text, with each side's fastest method\n");
  Figures figures;
  if (settings.wants("S17", "typed-problems")) {
    add_typed_problems(figures, "non-stiff problems", non_stiff_problems());
    add_typed_problems(figures, "stiff problems", stiff_problems());
  }
  if (settings.wants("S17", "typed-sweep")) {
    figures.push_back({"a sweep of 65,536 double pendulums against C++, by RK4",
                       sweep_ratio<ode::Rk4>("--method rk4 --step 0.01", {.step = ensemble::step}),
                       0.7, 1});
    figures.push_back({"  with no method named", sweep_ratio<ode::Automatic>("", {}), 0.7, 1});
  }
  return figures;
}

const Register<Measurement> typed_row{{"S17", {"typed-problems", "typed-sweep"}, measure_typed}};

}  // namespace
}  // namespace bench
