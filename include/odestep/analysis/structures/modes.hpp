// Natural frequencies and mode shapes: K x = omega^2 M x.
#pragma once

#include <algorithm>
#include <limits>
#include <numbers>
#include <utility>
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

inline constexpr Index most_sparse_modes = 1000;
inline constexpr Index most_shape_entries = 20'000'000;

/// The lowest `count` of these modes, in order and with their signs settled.
template <class T>
Modes lowest(const Vec<T>& omega_squared, const Vec<T>& resolution, const Mat<T>& shapes,
             Index count) {
  std::vector<std::pair<T, Index>> order;
  order.reserve(static_cast<std::size_t>(omega_squared.size()));
  for (Index j = 0; j < omega_squared.size(); ++j) order.emplace_back(omega_squared[j], j);
  std::sort(order.begin(), order.end());
  count = std::min(count, omega_squared.size());
  Modes modes{{}, Vec<T>(count), Mat<T>(shapes.rows(), count), Vec<T>(count)};
  for (Index j = 0; j < count; ++j) {
    const auto [value, column] = order[static_cast<std::size_t>(j)];
    // The first of the entries that tie, so that rounding does not choose a symmetric mode's sign.
    const T largest = (1 - 1e-8) * shapes.col(column).cwiseAbs().maxCoeff();
    Index row = 0;
    while (std::abs(shapes(row, column)) < largest) ++row;
    modes.omega_squared[j] = value;
    modes.resolution[j] = resolution[column];
    modes.shapes.col(j) = std::copysign(1.0, shapes(row, column)) * shapes.col(column);
  }
  return modes;
}

template <class T>
Modes dense_modes(const Pair<T>& pair, Index count) {
  Decoupled<T> all;
  if (const auto failure = decouple<T>(pair.M, pair.K, pair.typical, all)) {
    return failed_finding<Modes>(failure);
  }
  const Vec<T> diagonal = pair.K.diagonal();
  Vec<T> resolution(all.modes);
  for (Index j = 0; j < all.modes; ++j) {
    const Vec<T> x = all.shapes.col(j);
    resolution[j] = energy_noise<T>(x.cwiseAbs2().dot(diagonal) + rounding * pair.typical);
  }
  return lowest<T>(all.stiffness.head(all.modes), resolution, all.shapes, count);
}

template <class T>
Modes sparse_modes(const Pair<T>& pair, Index count) {
  SubspaceIteration<T> iteration(pair, count);
  if (const auto failure = iteration.run()) return failed_finding<Modes>(failure);
  const Mat<T> X = iteration.shapes();
  const Vec<T> diagonal = pair.K.diagonal();
  Vec<T> omega_squared(X.cols());
  Vec<T> resolution(X.cols());
  for (Index j = 0; j < X.cols(); ++j) {
    const Vec<T> x = X.col(j);
    const T magnitude = x.cwiseAbs2().dot(diagonal) + 1e-6 * pair.typical;
    omega_squared[j] = without_rounding(x.dot(Vec<T>(pair.K * x)), magnitude);
    resolution[j] = energy_noise(magnitude);
  }
  return lowest(omega_squared, resolution, X, count);
}

template <class T>
Modes find_modes(Pair<T> pair, Index count, T slack = usual_slack) {
  if (count < 1) return failed_finding<Modes>(refuse("the number of modes must be at least 1"));
  if (const auto failure = pair.check(slack)) return failed_finding<Modes>(failure);
  const Index n = pair.size();
  count = std::min(count, (pair.M.diagonal().array() > 0).count());
  const bool is_few = n > 100 && 8 * SubspaceIteration<T>::width(count) < n;
  if (n <= most_dense && !is_few) return dense_modes(pair, count);
  if (count <= most_sparse_modes && count * n <= most_shape_entries) {
    return sparse_modes(pair, count);
  }
  return failed_finding<Modes>(
      {Status::too_large,
       "too many modes: beyond 3000 coordinates, ask for at most 1000, and for at most 20 million "
       "divided by the number of coordinates"});
}

}  // namespace detail::modal

/// The lowest `count` modes of finite frequency, or as many as there are. M and K are dense, sparse
/// or diagonal, symmetric and positive semidefinite; either may be singular.
template <detail::AnyMatrix Mass, detail::AnyMatrix Stiffness>
Modes modes(const Mass& M, const Stiffness& K, Index count = all_modes) {
  using detail::modal::to_eigen;
  return detail::modal::find_modes<double>({to_eigen(M), to_eigen(K)}, count);
}

}  // namespace odestep
