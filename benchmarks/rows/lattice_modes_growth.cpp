// S6: how the time for the lowest modes of a cubic lattice grows with its size. A sparse factor's
// work would grow with the square of the size.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>
#include <odestep/structures.hpp>
#include <stdexcept>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/timing.hpp"

namespace bench::lattice {
namespace {

constexpr int mode_count = 10;

// Unit springs between neighbours, and to the walls all around.
Eigen::SparseMatrix<double> cube_stiffness(int side) {
  const int n = side * side * side;
  Eigen::SparseMatrix<double> K(n, n);
  K.reserve(Eigen::VectorXi::Constant(n, 7));
  for (int j = 0; j < n; ++j) {
    K.insert(j, j) = 6;
    for (const int stride : {1, side, side * side}) {
      const int place = j / stride % side;
      if (place > 0) K.insert(j - stride, j) = -1;
      if (place + 1 < side) K.insert(j + stride, j) = -1;
    }
  }
  return K;
}

// Each omega^2 is a sum of three of a chain's.
std::vector<double> cube_values(int side) {
  std::array<double, mode_count> chain{};
  for (int j = 0; j < mode_count; ++j) {
    chain[j] = std::pow(2 * std::sin(std::numbers::pi * (j + 1) / (2 * side + 2)), 2);
  }
  std::vector<double> values;
  for (const double x : chain)
    for (const double y : chain)
      for (const double z : chain) values.push_back(x + y + z);
  std::sort(values.begin(), values.end());
  return values;
}

// The least CPU time for each unknown, with the checks and the ordering.
double seconds_per_unknown(int side, int rounds) {
  const Eigen::SparseMatrix<double> K = cube_stiffness(side);
  const odestep::Vec<double> masses = odestep::Vec<double>::Ones(K.rows());
  const std::vector<double> exact = cube_values(side);
  double seconds = std::numeric_limits<double>::infinity();
  double error = 0;
  for (int round = 0; round < rounds; ++round) {
    const double started = thread_cpu_clock();
    const odestep::Modes modes = odestep::modes(masses.asDiagonal(), K, mode_count);
    seconds = std::min(seconds, thread_cpu_clock() - started);
    if (modes.size() != mode_count)
      throw std::runtime_error("the lattice's modes: " + modes.message());
    for (int j = 0; j < mode_count; ++j) {
      const double own = std::abs(modes.omega_squared[j] / exact[j] - 1);
      if (!(own < 1e-12)) throw std::runtime_error("a frequency of the lattice is wrong");
      error = std::max(error, own);
    }
  }
  const double each = seconds / static_cast<double>(K.rows());
  fmt::print("  {:>4} {:>9} {:>8.2f} {:>15.1f} {:>17.1e}\n", side, K.rows(), seconds, 1e6 * each,
             error);
  return each;
}

Figures measure_lattice(const Settings& /*settings*/) {
  fmt::print("S6: the lowest {} modes of a cubic lattice as it grows\n", mode_count);
  fmt::print("  side  unknowns  seconds  us per unknown  error of omega^2\n");
  const double least = seconds_per_unknown(20, 3);
  const double tenfold = seconds_per_unknown(43, 2);
  const double largest = seconds_per_unknown(74, 1);
  return {{"our time for modes per unknown, 43^3 over 20^3", tenfold / least, 2, 1, Better::lower},
          {"  74^3 over 43^3", largest / tenfold}};
}

const Register<Measurement> lattice_row{{"S6", {"lattice"}, measure_lattice}};

}  // namespace
}  // namespace bench::lattice
