// usage: mpirun ranks TRAJECTORIES TOLERANCE
// Runs the adaptive ensemble by Vern9 on one thread a rank. Prints the seconds, then the end
// states.
#include <fmt/core.h>

#include <cstdio>
#include <odestep/mpi.hpp>
#include <string>

#include "harness/timing.hpp"
#include "ours/adaptive_ensemble.hpp"

int main(int argc, char** argv) {
  namespace ensemble = bench::ensemble;
  if (argc != 3) {
    fmt::print(stderr, "usage: mpirun ranks TRAJECTORIES TOLERANCE\n");
    return 2;
  }
  bench::Numbers y = ensemble::starts_in_a_row(std::stoul(argv[1]));
  const double tolerance = std::stod(argv[2]);
  int level = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  MPI_Barrier(MPI_COMM_WORLD);
  const double started = bench::wall_clock();
  const bench::Work work = ensemble::solve_members<odestep::Vern9>(
      y, tolerance, odestep::OverMpi{MPI_COMM_WORLD, {.threads = 1}});
  const double seconds = bench::wall_clock() - started;
  MPI_Finalize();

  if (rank == 0) {
    fmt::print("{}\n", seconds);
    for (const double value : y) fmt::print("{}\n", value);
  }
  return work.ok ? 0 : 1;
}
