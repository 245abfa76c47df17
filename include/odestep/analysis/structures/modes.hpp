// Natural frequencies and mode shapes: K x = omega^2 M x.
#pragma once

#include <algorithm>
#include <limits>
#include <numbers>
#include <vector>

#include "../finding.hpp"
#include "subspace_iteration.hpp"

namespace odestep {

/// Natural frequencies and their shapes, from the lowest up.
struct [[nodiscard]] Modes : Finding {
  Vec<double> omega_squared;  ///< Ascending; 0 for a mode that is not resolved.
  /// One column for each mode, with shapes^T M shapes = I and its largest entry positive.
  Mat<double> shapes;
  /// For each mode, about how far the rounding of K's entries to doubles can move its omega^2.
  Vec<double> resolution;

  /// How many modes were found.
  Index size() const { return omega_squared.size(); }
  /// Whether mode j's frequency can be told from zero.
  /// If not, omega^2 lies between 0 and about resolution[j]. The mode is a rigid-body one, or too
  /// soft beside K's entries to be told from one.
  bool is_resolved(Index j) const { return omega_squared[j] > 0; }
  /// The angular frequencies.
  Vec<double> omega() const { return omega_squared.cwiseSqrt(); }
  /// Infinite for a mode that is not resolved.
  Vec<double> periods() const { return 2 * std::numbers::pi * omega().cwiseInverse(); }
};

/// As the count of `modes`: every one of finite frequency.
inline constexpr Index all_modes = std::numeric_limits<Index>::max();

namespace detail::modal {

inline constexpr Index max_sparse_modes = 1000;
inline constexpr Index max_shape_entries = 20'000'000;
inline constexpr Failure too_many_modes{
    Status::too_large,
    "too many modes: beyond 3000 coordinates, ask for at most 1000, and for at most 20 million "
    "divided by the number of coordinates"};

/// The lowest `count` of these modes, in order, and each with its largest entry positive.
/// `magnitude` is as for `energy_noise`.
template <class T>
Modes lowest(Vec<T> omega_squared, const Vec<T>& magnitude, const Mat<T>& shapes, Index count) {
  for (Index j = 0; j < omega_squared.size(); ++j) {
    omega_squared[j] = without_rounding(omega_squared[j], magnitude[j]);
  }
  const std::vector<Index> order = ascending_order(omega_squared);
  count = std::min(count, omega_squared.size());
  Modes modes{{}, Vec<T>(count), Mat<T>(shapes.rows(), count), Vec<T>(count)};
  for (Index j = 0; j < count; ++j) {
    const Vec<T> x = shapes.col(order[j]);
    // The first of the entries that tie, so that rounding does not choose a symmetric mode's sign.
    const T largest = (1 - 1e-8) * x.cwiseAbs().maxCoeff();
    Index row = 0;
    while (std::abs(x[row]) < largest) ++row;
    modes.omega_squared[j] = omega_squared[order[j]];
    modes.resolution[j] = energy_noise(magnitude[order[j]]);
    modes.shapes.col(j) = std::copysign(1.0, x[row]) * x;
  }
  return modes;
}

template <class T>
Modes find_modes(const SparseMatrix<T>& M, const SparseMatrix<T>& K, Index count, T tolerance) {
  Pencil<T> pencil{to_eigen(M), to_eigen(K)};
  if (count < 1) return failed_finding<Modes>(refuse("the number of modes must be at least 1"));
  if (const auto failure = pencil.check(tolerance)) return failed_finding<Modes>(failure);
  const Index n = pencil.size();
  count = std::min(count, (Vec<T>(pencil.M.diagonal()).array() > 0).count());
  const bool is_few = n > 100 && 8 * SubspaceIteration<T>::width(count) < n;
  const bool is_dense = n <= max_dense && !is_few;
  ModalBasis<T> found;
  if (is_dense) {
    const Failure failure = diagonalise<T>(pencil.M, pencil.K, pencil.typical, found);
    if (failure) return failed_finding<Modes>(failure);
  } else {
    const bool fits = count <= max_sparse_modes && count * n <= max_shape_entries;
    if (!fits) return failed_finding<Modes>(too_many_modes);
    SubspaceIteration<T> iteration(pencil, count);
    if (const auto failure = iteration.run()) return failed_finding<Modes>(failure);
    found = iteration.modes();
  }
  const Vec<T> diagonal = pencil.K.diagonal();
  Vec<T> magnitude = Vec<T>::Constant(found.modes, (is_dense ? rounding : 1e-6) * pencil.typical);
  for (Index j = 0; j < found.modes; ++j)
    magnitude[j] += found.shapes.col(j).cwiseAbs2().dot(diagonal);
  return lowest<T>(found.stiffness.head(found.modes), magnitude, found.shapes, count);
}

}  // namespace detail::modal

/// The lowest `count` modes of finite frequency, or as many as there are. M and K are dense, sparse
/// or diagonal, symmetric and positive semidefinite; either may be singular.
template <detail::AnyMatrix Mass, detail::AnyMatrix Stiffness>
Modes modes(const Mass& M, const Stiffness& K, Index count = all_modes) {
  using namespace detail::modal;
  return find_modes(to_input(M), to_input(K), count, default_tolerance);
}

}  // namespace odestep
