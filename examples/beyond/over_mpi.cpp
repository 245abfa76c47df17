// Counts the double pendulums whose lower rod ends over the top, on all the ranks that MPI has.
//   mpicxx -std=c++20 -O2 -I odestep/include -isystem /usr/include/eigen3 over_mpi.cpp -o over_mpi
//   mpirun -n 2 ./over_mpi
#include <iostream>
#include <numbers>
#include <odestep/mpi.hpp>

namespace ode = odestep;

int main(int argc, char** argv) {
  int level = 0;
  int rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);

  const ode::Pendulum pendulum(ode::vec(1, 1), ode::vec(1, 1));
  const auto starts = ode::members(
      200, [](std::size_t i) { return ode::vec(0.015 * static_cast<double>(i), 2, 0, 0); });

  // Only rank 0 folds.
  int flipped = 0;
  const auto count_flips = [&](std::size_t, const auto& run) {
    flipped += run.ok() && std::abs(run.y[1]) > std::numbers::pi ? 1 : 0;
  };
  const auto end = ode::reduce_ensemble(pendulum, {0, 2}, starts, ode::Tsit5{}, {.rtol = 1e-6},
                                        ode::OverMpi{MPI_COMM_WORLD, {.threads = 1}}, count_flips);
  if (rank == 0) std::cout << end.message() << "; " << flipped << " have flipped\n";

  MPI_Finalize();
  return end.ok() && end.failed == 0 ? 0 : 1;
}
