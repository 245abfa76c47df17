// A linear structure on shaking ground: M u'' + C u' + K u = -M direction a(t), from rest, where a
// is linear between its samples. There is no error of time stepping, and no mode is left out.
#pragma once

#include <algorithm>
#include <concepts>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "../../model/record.hpp"
#include "../finding.hpp"
#include "response_peaks.hpp"
#include "ritz_vectors.hpp"

namespace odestep {

/// Displacements relative to the ground: their peaks, and their history at the record's samples.
struct [[nodiscard]] GroundResponse : Finding {
  Vec<double> peak;       ///< For each coordinate, the largest |u|, between the samples too.
  Vec<double> peak_time;  ///< When that is first reached.

  /// The whole history is basis * weights: a row for each coordinate, a column for each sample.
  Mat<double> basis;
  Mat<double> weights;

  /// A large structure is projected on Ritz vectors, of which there are then this many.
  Index ritz_vectors = 0;
  /// An estimate of that projection's error, as a fraction of the largest peak.
  double error = 0;

  /// Every coordinate's displacement at sample k.
  Vec<double> at_sample(std::convertible_to<Index> auto k) const {
    return detail::modal::times<double>(basis, weights.col(k));
  }
  /// One coordinate's displacement at every sample.
  Vec<double> history(std::convertible_to<Index> auto coordinate) const {
    return detail::modal::dots<double>(weights, weights.cols(), basis.row(coordinate));
  }
};

namespace detail::modal {

template <class T>
struct ResponseSolver {
  static constexpr Index max_unprojected = 300;
  static constexpr Index max_vectors = 600;
  static constexpr Index max_entries = 50'000'000;  ///< In the basis, and in the weights.
  static constexpr T wanted_error = 1e-5;
  static constexpr T tolerable_error = 1e-3;
  static constexpr Failure overflow{Status::non_finite, "the response overflows"};

  Pencil<T> pencil;
  Sparse<T> C;
  std::optional<T> zeta;  ///< In every mode. Without it, the damping is C.
  const Record& record;
  Vec<T> direction;
  std::unique_ptr<ModalResponse<T>> solution{};
  GroundResponse response{};

  Index samples() const { return static_cast<Index>(record.times().size()); }

  Failure check() {
    if (const char* reason = record.check()) return refuse(reason);
    if (const char* reason = check_ratio(zeta.value_or(0))) return refuse(reason);
    if (const auto failure = pencil.check()) return failure;
    const Index n = pencil.size();
    if (direction.size() != n) return refuse("the direction needs one entry for each coordinate");
    if (!direction.allFinite()) return {Status::non_finite, "the direction is not finite"};
    if (std::min(n, max_unprojected) * samples() > max_entries) {
      return {Status::too_large,
              "the record is too long: its samples times the coordinates, of which at most 300 "
              "count, may be 50 million"};
    }
    if (zeta) C.resize(n, n);
    if (C.rows() != n || C.cols() != n) {
      return refuse("the mass and damping matrices differ in size");
    }
    if (C.nonZeros() > 0) {
      if (const auto failure = check_fill(sum<T>(1, sum<T>(1, pencil.K, 1, pencil.M), 1, C)))
        return failure;
    }
    return check_semidefinite(C, about_damping);
  }

  /// Solves a small system, and gives its history in the coordinates of `damping` and `load`.
  Mat<T> history(const ModalBasis<T>& motions, const Mat<T>& damping, const Vec<T>& load) {
    solution.reset();  // so that two are never held at once
    if (zeta) {
      solution = std::make_unique<UncoupledModes<T>>(motions, *zeta, load, record);
    } else {
      solution = std::make_unique<CoupledModes<T>>(motions, damping, load, record);
    }
    return motions.shapes * Mat<T>(solution->history.topRows(solution->size()));
  }

  Failure solve_whole() {
    ModalBasis<T> motions;
    if (const auto failure = diagonalise<T>(pencil.M, pencil.K, pencil.typical, motions))
      return failure;
    response = {};
    response.basis = Mat<T>::Identity(pencil.size(), pencil.size());
    response.weights = history(motions, C, -Vec<T>(pencil.M * direction));
    return {};
  }

  /// Takes ever more Ritz vectors, until the history stops changing.
  Failure project() {
    const Index n = pencil.size();
    const T duration = record.times().back() - record.times().front();
    RitzVectors<T> ritz(pencil, C, 30 / duration, 0.5 * static_cast<T>(samples()) / duration);
    const Mat<T>& V = ritz.vectors();
    const Vec<T> load = -Vec<T>(pencil.M * direction);
    const Index most = std::min({max_vectors, max_entries / n, max_entries / samples()});
    Mat<T> M;
    Mat<T> K;
    Mat<T> damping;
    response.weights.resize(0, samples());
    response.error = 1;
    for (Index length = 0; response.error > wanted_error && length + length / 8 < most;) {
      length = std::min(most, length + std::max<Index>(12, length / 2));
      ritz.extend(length, load);
      if (V.cols() > M.rows()) {
        extend_projection(pencil.M, V, M);
        extend_projection(pencil.K, V, K);
        if (!zeta) extend_projection(C, V, damping);
        ModalBasis<T> motions;
        if (const auto failure = diagonalise_projection(pencil, M, K, motions)) return failure;
        Mat<T> weights = history(motions, damping, dots(V, V.cols(), load));
        if (!weights.allFinite()) return overflow;
        Mat<T> change = weights;
        change.topRows(response.weights.rows()) -= response.weights;
        const T largest = largest_entry(V, weights);
        response.error = largest > 0 ? largest_entry(V, change) / largest : 0;
        response.weights = std::move(weights);
      }
      if (ritz.is_complete()) response.error = 0;
    }
    if (response.error > wanted_error && zeta && n <= max_dense && n * samples() <= max_entries) {
      return solve_whole();
    }
    if (response.error > tolerable_error) {
      return {Status::not_converged,
              "too many modes take part for a projection; step through time with solve()"};
    }
    response.basis = V;
    response.ritz_vectors = V.cols();
    return {};
  }

  /// Brings `projection` = V^T A V up to date with V's new columns.
  static void extend_projection(const Sparse<T>& A, const Mat<T>& V, Mat<T>& projection) {
    const Index added = V.cols() - projection.cols();
    const Mat<T> image = A * Mat<T>(V.rightCols(added));
    const Mat<T> rows = dots(image, V);
    projection.conservativeResize(V.cols(), V.cols());
    projection.rightCols(added) = rows.transpose();
    projection.bottomRows(added) = rows;
  }

  /// Estimates the largest entry of V * weights from the longest column in each stretch of time.
  static T largest_entry(const Mat<T>& V, const Mat<T>& weights) {
    const Index stretches = std::min<Index>(32, weights.cols());
    Mat<T> longest = Mat<T>::Zero(weights.rows(), stretches);
    Vec<T> lengths = Vec<T>::Zero(stretches);
    Vec<T> column;
    for (Index k = 0; k < weights.cols(); ++k) {
      const Index stretch = k * stretches / weights.cols();
      column = weights.col(k);
      if (const T length = column.stableNorm(); length > lengths[stretch]) {
        lengths[stretch] = length;
        longest.col(stretch) = column;
      }
    }
    return Mat<T>(V * longest).cwiseAbs().maxCoeff();
  }

  Failure find_peaks() {
    if (!response.weights.allFinite()) return overflow;
    const Index n = pencil.size();
    response.peak.setZero(n);
    response.peak_time.setConstant(n, record.times().front());
    if (!solution) return {};  // no load, and so no Ritz vector
    const Mat<T>& shapes = solution->motions.shapes;
    ResponsePeakSearch<T> search(
        *solution, response.ritz_vectors > 0 ? Mat<T>(response.basis * shapes) : shapes, record);
    if (!search.search()) {
      return {Status::not_converged,
              "the structure vibrates too often between the record's samples to find its peaks; "
              "check the units, or add damping"};
    }
    for (Index i = 0; i < n; ++i) {
      response.peak[i] = search.peaks()[i].magnitude;
      response.peak_time[i] = search.peaks()[i].time;
    }
    return response.peak.allFinite() ? Failure{} : overflow;
  }
};

template <class T>
GroundResponse find_response(const SparseMatrix<T>& M, const SparseMatrix<T>& C,
                             const SparseMatrix<T>& K, std::optional<T> zeta, const Record& record,
                             const Vec<T>& direction) {
  ResponseSolver<T> solver{{to_eigen(M), to_eigen(K)}, to_eigen(C), zeta, record, direction};
  Failure failure = solver.check();
  if (!failure)
    failure = M.rows() <= solver.max_unprojected ? solver.solve_whole() : solver.project();
  if (!failure) failure = solver.find_peaks();
  if (failure) return failed_finding<GroundResponse>(failure);
  return std::move(solver.response);
}

template <class Damping>
concept RatioOrMatrix = std::is_arithmetic_v<Damping> || MatrixOrView<Damping>;

}  // namespace detail::modal

/// The exact response of a linear structure, from rest, to a ground motion.
/// `damping` is a matrix C, or one damping ratio for every mode. `direction` says how far each
/// coordinate moves with the ground. The matrices are as for `modes`.
template <detail::MatrixOrView Mass, detail::modal::RatioOrMatrix Damping,
          detail::MatrixOrView Stiffness, detail::EigenVector Direction>
GroundResponse ground_response(const Mass& M, const Damping& damping, const Stiffness& K,
                               const Record& record, const Direction& direction) {
  using namespace detail::modal;
  const Vec<double>& along = direction.template cast<double>();
  if constexpr (std::is_arithmetic_v<Damping>) {
    return find_response<double>(to_input(M), {}, to_input(K), damping, record, along);
  } else {
    return find_response<double>(to_input(M), to_input(damping), to_input(K), {}, record, along);
  }
}

/// The same, where every coordinate moves as the ground does.
template <detail::MatrixOrView Mass, detail::modal::RatioOrMatrix Damping,
          detail::MatrixOrView Stiffness>
GroundResponse ground_response(const Mass& M, const Damping& damping, const Stiffness& K,
                               const Record& record) {
  return ground_response(M, damping, K, record, Vec<double>::Ones(M.rows()));
}

}  // namespace odestep
