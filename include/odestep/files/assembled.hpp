// A list of entries as Eigen's sparse matrix. It is apart so that the readers need no Eigen.
#pragma once

#include <Eigen/SparseCore>
#include <vector>

#include "coordinate_matrix.hpp"

namespace odestep::detail::files {

inline Eigen::SparseMatrix<double> assembled(const CoordinateMatrix& matrix) {
  std::vector<Eigen::Triplet<double>> triplets;
  triplets.reserve(matrix.entries.size());
  for (const auto& [row, column, value] : matrix.entries) triplets.emplace_back(row, column, value);
  Eigen::SparseMatrix<double> result(matrix.rows, matrix.columns);
  result.setFromTriplets(triplets.begin(), triplets.end());
  return result;
}

}  // namespace odestep::detail::files
