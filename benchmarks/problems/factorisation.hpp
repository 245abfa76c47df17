#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <vector>

#include "harness/numbers.hpp"
#include "harness/workload.hpp"

// Factoring a positive definite matrix and solving once. N is its size, or Eigen::Dynamic.
namespace bench::factorisation {

inline constexpr int system_count = 8;

template <int N>
struct LinearSystem {
  Eigen::Matrix<double, N, N> matrix;
  Eigen::Vector<double, N> right_side;
};

// Pendulums' mass matrices. Their diagonals fall, so Eigen's pivoting never has to swap.
template <int N>
std::vector<LinearSystem<N>> systems(int n) {
  std::vector<LinearSystem<N>> all;
  for (const Numbers& q : uniform_table(system_count, n, -3, 3)) {
    Eigen::MatrixXd mass(n, n);
    for (int j = 0; j < n; ++j)
      for (int i = 0; i < n; ++i) mass(i, j) = (n - std::max(i, j)) * std::cos(q[i] - q[j]);
    all.push_back({mass, Eigen::Map<const Eigen::VectorXd>(q.data(), n)});
  }
  return all;
}

template <int N>
Workload our_side(int n);

template <int N>
Workload eigen_side(int n);

}  // namespace bench::factorisation
