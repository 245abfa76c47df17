// S20: the gradient of a loss in 50 and in 1000 parameters, over one solve and against CVODES.
#include "ours/gradient.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "harness/ladder.hpp"
#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "problems/gradient.hpp"

namespace bench::gradient {
namespace {

void print_gradient(const Point& point) {
  fmt::print("    {:<46} {:>9.1e} {:>8.1e} {:>11.0f} {:>6.0f} {:>9.1f}\n", point.solver->name(),
             point.tolerance, point.error, point.evaluations, point.steps, 1e6 * point.seconds);
}

Point meeting(Ladder& ladder, double target) {
  const auto point = ladder.loosest_meeting(target);
  if (!point) throw std::runtime_error(ladder.solver().name() + " does not reach the target");
  return *point;
}

void measure_chain_of(int n, const Settings& settings, Figures& figures) {
  const Problem chain = problem(n);
  const Trials trials = make_trials(chain);
  const Solver compiled = our_gradient(n, Recording::beforehand, end);
  const Solver recording = our_gradient(n, Recording::in_each_call, end);
  const Solver plain = our_solve(n);
  Ladder compiled_ladder(compiled, trials);
  std::vector<Ladder> peers;
  for (const Solver& solver : registry<Solver>()) {
    if (solver.problem == chain.name && !settings.leaves_out(solver.library, solver.method))
      peers.emplace_back(solver, trials);
  }

  for (const double target : chain.targets) {
    Point ours = meeting(compiled_ladder, target);
    const auto at_our_tolerance = [&](const Solver& solver) {
      Point point = ours;
      point.solver = &solver;
      point.seconds = 1;
      return point;
    };
    Point with_recording = at_our_tolerance(recording);
    Point solve = at_our_tolerance(plain);
    std::vector<Point> rivals;
    for (Ladder& ladder : peers) {
      if (const auto point = ladder.loosest_meeting(target)) rivals.push_back(*point);
    }
    std::vector<Point*> field{&ours, &with_recording, &solve};
    for (Point& rival : rivals) field.push_back(&rival);
    time_points(field, trials, trials.effort.rounds);

    const std::string cell = fmt::format("{} parameters at {:.0e}", n, target);
    fmt::print("  {:<48} tolerance    error evaluations  steps  time, us\n", cell);
    for (const Point* point : {&ours, &with_recording}) print_gradient(*point);
    for (const Point& rival : rivals) print_gradient(rival);
    fmt::print("    one solve takes {:.1f} us\n", 1e6 * solve.seconds);

    figures.push_back(
        {cell + ", over one solve", ours.seconds / solve.seconds, 8, 3, Better::lower});
    figures.push_back({"  with the recording", with_recording.seconds / solve.seconds});
    if (rivals.empty()) continue;
    double peer = rivals.front().seconds;
    for (const Point& rival : rivals) peer = std::min(peer, rival.seconds);
    figures.push_back({cell + ", against CVODES", peer / ours.seconds, 3, 15});
    figures.push_back({"  with the recording", peer / with_recording.seconds});
  }
}

Figures measure_gradient(const Settings& settings) {
  fmt::print(
      "S20: a gradient, to an absolute error. We give rtol alone, and no mark; CVODES gets its\n"
      "     adjoint equations by hand. One solve is of the C++ model, smooth, at our rtol.\n");
  Figures figures;
  for (const int n : sizes) {
    if (settings.wants("S20", name_of(n))) measure_chain_of(n, settings, figures);
  }
  return figures;
}

const Register<Measurement> gradient_row{{"S20", {name_of(50), name_of(1000)}, measure_gradient}};

}  // namespace
}  // namespace bench::gradient
