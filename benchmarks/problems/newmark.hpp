#pragma once

#include <Eigen/SparseCore>

#include "harness/workload.hpp"

// Free vibration M q'' + C q' + K q = 0 by Newmark's average acceleration. Each run of a side takes
// `steps` more steps, so its set-up is not timed. Its answers are q and then v.
namespace bench::newmark {

inline constexpr int steps = 10;
inline constexpr double step = 0.125;

struct Structure {
  Eigen::SparseMatrix<double> mass;
  Eigen::SparseMatrix<double> damping;
  Eigen::SparseMatrix<double> stiffness;
  Eigen::VectorXd q;
  Eigen::VectorXd v;
};

// Unit masses on a grid, each tied to its neighbours and the first column to a wall. One row is a
// chain.
Structure grid(int rows, int columns);

Workload our_side(const Structure& structure);

struct EigenSides {
  Workload loop;  // the whole method, written by hand
  Job bare;       // only its two sparse products and its solve
};

// Without `reorder` the unknowns are factorised as they come, which is best for a chain.
EigenSides eigen_sides(const Structure& structure, bool reorder);

}  // namespace bench::newmark
