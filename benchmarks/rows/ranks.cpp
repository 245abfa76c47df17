// S11: what a second MPI rank gains, as timed by programs/ranks.cpp. It needs two idle cores.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <stdexcept>

#include "harness/ladder.hpp"
#include "harness/measurement.hpp"
#include "harness/program.hpp"
#include "harness/registry.hpp"
#include "problems/adaptive_ensemble.hpp"
#include "program_paths.hpp"

namespace bench::ensemble {
namespace {

const Solver& method_of_ranks() {
  for (const Solver& solver : registry<Solver>())
    if (solver.problem == adaptive_problem && solver.method == "Vern9") return solver;
  throw std::logic_error("the ensemble by Vern9 is not linked");
}

struct Launches {
  int ranks;
  double seconds = std::numeric_limits<double>::infinity();
  Numbers ends{};

  void add(std::size_t trajectories, double tolerance) {
    const Numbers printed = numbers_from(fmt::format(
        "{} {} -n {} {} {} {}", build::mpi_launcher, geteuid() == 0 ? "--allow-run-as-root" : "",
        ranks, build::ranks_program, trajectories, tolerance));
    seconds = std::min(seconds, printed.at(0));
    ends.assign(printed.begin() + 1, printed.end());
  }
};

Figure compare_ranks(const Point& point, double target, std::size_t count, const Trials& sample) {
  // A lone rank that was slower than a plain thread would flatter the second.
  const Numbers starts = starts_in_a_row(count);
  const Job without_mpi = [&starts, solve = point.solver->prepare(point.tolerance)] {
    Numbers y = starts;
    solve(y);
  };
  double plain = std::numeric_limits<double>::infinity();
  Launches one{1};
  Launches two{2};
  for (int round = 0; round < 5; ++round) {
    plain = std::min(plain, time_interleaved({without_mpi}, 1, wall_clock)[0]);
    one.add(count, point.tolerance);
    two.add(count, point.tolerance);
    if (one.ends != two.ends) throw std::runtime_error("one and two ranks give different results");
  }
  const double error = sample_error(two.ends, sample);
  if (error > target) throw std::runtime_error("the ranks miss the target");
  fmt::print("  error {:.1e}: without MPI {:.3f} s, one rank {:.3f} s, two ranks {:.3f} s\n", error,
             plain, one.seconds, two.seconds);
  return {fmt::format("ensemble at {:.0e}: our time on one MPI rank over two", target),
          one.seconds / two.seconds, 1.7, 2};
}

Figures measure_ranks(const Settings& settings) {
  fmt::print(
      "S11: Vern9 on {} double pendulums, one thread a rank, wall time without MPI's start\n",
      settings.trajectories);
  const Trials sample = make_sample(settings.trajectories);
  Ladder ladder(method_of_ranks(), sample);
  Figures figures;
  for (const double target : target_errors) {
    const auto point = ladder.loosest_meeting(target);
    if (!point) throw std::runtime_error("Vern9 never reaches the target");
    figures.push_back(compare_ranks(*point, target, settings.trajectories, sample));
  }
  return figures;
}

const Register<Measurement> ranks_row{{"S11", {"ranks"}, measure_ranks}};

}  // namespace
}  // namespace bench::ensemble
