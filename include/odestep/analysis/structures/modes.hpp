// Natural frequencies and mode shapes: K x = omega^2 M x.
#pragma once

#include <algorithm>
#include <limits>
#include <numbers>
#include <vector>

#include "../../solve/shared_code.hpp"
#include "../finding.hpp"
#include "definiteness.hpp"
#include "lobpcg.hpp"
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
inline constexpr Failure out_of_reach{Status::not_converged,
                                      "iteration did not find the lowest modes, and the matrices' "
                                      "sparse factor would have over 100 million entries"};

inline constexpr int usual_iterations = 50;
inline constexpr int most_iterations = 1000;
inline constexpr double sparse_floor = 1e-6;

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

/// `floor` is the share of a typical omega^2 that the method's own rounding may reach.
template <class T>
Modes lowest(const Pencil<T>& pencil, const ModalBasis<T>& found, Index count, T floor) {
  const Vec<T> diagonal = pencil.K.diagonal();
  Vec<T> magnitude = Vec<T>::Constant(found.modes, floor * pencil.typical);
  for (Index j = 0; j < found.modes; ++j)
    magnitude[j] += found.shapes.col(j).cwiseAbs2().dot(diagonal);
  return lowest<T>(found.stiffness.head(found.modes), magnitude, found.shapes, count);
}

/// No more than there are coordinates with mass.
template <class T>
Index possible_modes(const Pencil<T>& pencil, Index count) {
  return std::min(count, (Vec<T>(pencil.M.diagonal()).array() > 0).count());
}

inline bool sparse_modes_fit(Index count, Index n) {
  return count <= max_sparse_modes && count * n <= max_shape_entries;
}

template <class T>
Modes modes_by_factors(Pencil<T>& pencil, Index count, T tolerance) {
  if (const auto failure = pencil.check_entries(tolerance, is_definite_by_factors<T>)) {
    return failed_finding<Modes>(failure);
  }
  const Index n = pencil.size();
  const bool is_few = n > 100 && 8 * SubspaceIteration<T>::width(count) < n;
  if (n <= max_dense && !is_few) {
    ModalBasis<T> found;
    const Failure failure = diagonalise<T>(pencil.M, pencil.K, pencil.typical, found);
    return failure ? failed_finding<Modes>(failure) : lowest<T>(pencil, found, count, rounding);
  }
  if (!sparse_modes_fit(count, n)) return failed_finding<Modes>(too_many_modes);
  SubspaceIteration<T> iteration(pencil, count);
  if (const auto failure = iteration.run()) return failed_finding<Modes>(failure);
  return lowest<T>(pencil, iteration.modes(), count, sparse_floor);
}

/// The status is `not_converged` where factors might still succeed.
template <class T>
Modes modes_without_factors(Pencil<T>& pencil, Index count, T tolerance, int iterations) {
  const auto test = [&](const Sparse<T>& A, T scale, T offset) {
    return is_definite_by_iteration(A, scale, offset, 10 * iterations);  // of one vector each
  };
  if (const auto failure = pencil.check_entries(tolerance, test)) {
    return failed_finding<Modes>(failure);
  }
  Lobpcg<T> iteration(pencil, count);
  if (const auto failure = iteration.run(iterations)) return failed_finding<Modes>(failure);
  return lowest<T>(pencil, iteration.modes(), count, sparse_floor);
}

#ifdef ODESTEP_TEMPLATE
ODESTEP_TEMPLATE Modes modes_without_factors(Pencil<double>&, Index, double, int);
#endif

/// How many iterations of LOBPCG take as long as the factors would: four factorisations, and some
/// twenty solves for each vector. The weights are measured, in units of a factorisation's
/// operation.
template <class T>
int affordable_iterations(const Pencil<T>& pencil, Index count, const CholeskyCost& cost) {
  if (cost.check()) return most_iterations;
  const auto solved = static_cast<double>(SubspaceIteration<T>::width(count) * cost.entries);
  const double by_factors = 4 * cost.operations + 100 * solved;
  const Index width = Lobpcg<T>::width(count);
  const Index entries = pencil.K.nonZeros() + pencil.M.nonZeros();
  const auto by_iteration = static_cast<double>(width * (6 * width * pencil.size() + 8 * entries));
  return static_cast<int>(std::min<double>(by_factors / by_iteration, most_iterations));
}

template <class T>
Modes find_modes(const SparseMatrix<T>& M, const SparseMatrix<T>& K, Index count, T tolerance) {
  Pencil<T> pencil{to_eigen(M), to_eigen(K)};
  if (count < 1) return failed_finding<Modes>(refuse("the number of modes must be at least 1"));
  if (const auto failure = pencil.check_sizes()) return failed_finding<Modes>(failure);
  count = possible_modes(pencil, count);
  const CholeskyCost cost = factor_cost(sum<T>(1, pencil.K, 1, pencil.M));
  const bool fits = sparse_modes_fit(count, pencil.size());
  if (cost.check() && !fits) return failed_finding<Modes>(too_many_modes);
  const int iterations = fits ? affordable_iterations(pencil, count, cost) : 0;
  if (iterations >= usual_iterations) {
    Modes modes = modes_without_factors(pencil, count, tolerance, iterations);
    if (modes.status != Status::not_converged) return modes;
    if (cost.check()) return failed_finding<Modes>(out_of_reach);
  }
  return modes_by_factors(pencil, count, tolerance);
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
