// A linear structure on shaking ground: M u'' + C u' + K u = -M direction a(t), from rest, where a
// is linear between its samples. There is no error of time stepping, and no mode is left out.
#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include "../../linalg/matrix_views.hpp"
#include "../../model/record.hpp"
#include "../finding.hpp"
#include "coupled_modes.hpp"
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
  Vec<double> at_sample(Index k) const { return basis * weights.col(k); }
  /// One coordinate's displacement at every sample.
  Vec<double> history(Index coordinate) const {
    return weights.transpose() * Vec<double>(basis.row(coordinate));
  }
};

namespace detail::modal {

template <class T>
class ShakenStructure {
 public:
  Pair<T> pair;
  std::optional<T> zeta;  ///< In every mode. Without it, the damping is C.
  Sparse<T> C;
  const Record& record;
  Vec<T> direction;

  GroundResponse respond();

 private:
  using Solution = std::unique_ptr<ModalResponse<T>>;

  static constexpr Index most_unprojected = 300;
  static constexpr Index most_vectors = 600;
  static constexpr Index most_entries = 50'000'000;  ///< In the basis, and in the weights.
  static constexpr T wanted_error = 1e-5;
  static constexpr T tolerable_error = 1e-3;
  static constexpr Failure overflow{Status::non_finite, "the response overflows"};

  Index samples() const { return static_cast<Index>(record.times().size()); }

  Failure check() {
    if (const char* reason = record.check()) return refuse(reason);
    if (zeta && !(*zeta >= 0 && std::isfinite(*zeta))) {
      return refuse("a damping ratio must be finite and not negative");
    }
    if (const auto failure = pair.check()) return failure;
    const Index n = pair.size();
    if (direction.size() != n) return refuse("the direction needs one entry for each coordinate");
    if (!direction.allFinite()) return {Status::non_finite, "the direction is not finite"};
    if (std::min(n, most_unprojected) * samples() > most_entries) {
      return {Status::too_large,
              "the record is too long: its samples times the coordinates, of which at most 300 "
              "count, may be 50 million"};
    }
    if (zeta) C.resize(n, n);
    if (C.rows() != n || C.cols() != n) {
      return refuse("the mass and damping matrices differ in size");
    }
    if (C.nonZeros() > 0) {
      if (const auto failure = check_fill(sum<T>(1, sum<T>(1, pair.K, 1, pair.M), 1, C)))
        return failure;
    }
    return admit(C, about_damping);
  }

  /// Solves a small system, and gives its history in the coordinates of `damping` and `load`.
  Mat<T> history(const Decoupled<T>& motions, const Mat<T>& damping, const Vec<T>& load,
                 Solution& solution) const {
    solution.reset();  // so that two are never held at once
    if (zeta) {
      solution = std::make_unique<UncoupledModes<T>>(motions, *zeta, load, record);
    } else {
      solution = std::make_unique<CoupledModes<T>>(motions, damping, load, record);
    }
    return motions.shapes * Mat<T>(solution->history.topRows(solution->size()));
  }

  Failure solve_whole(GroundResponse& response, Solution& solution) const {
    Decoupled<T> motions;
    if (const auto failure = decouple<T>(pair.M, pair.K, pair.typical, motions)) return failure;
    response = {};
    response.basis = Mat<T>::Identity(pair.size(), pair.size());
    response.weights = history(motions, C, -Vec<T>(pair.M * direction), solution);
    return {};
  }

  /// Takes ever more Ritz vectors, until the history stops changing.
  Failure project(GroundResponse& response, Solution& solution) const {
    const Index n = pair.size();
    const T duration = record.times().back() - record.times().front();
    RitzVectors<T> ritz(pair, C, 30 / duration, 0.5 * static_cast<T>(samples()) / duration);
    const Mat<T>& V = ritz.vectors();
    const Vec<T> load = -Vec<T>(pair.M * direction);
    const Index most = std::min({most_vectors, most_entries / n, most_entries / samples()});
    Mat<T> M;
    Mat<T> K;
    Mat<T> damping;
    response.weights.resize(0, samples());
    response.error = 1;
    for (Index length = 0; response.error > wanted_error && length + length / 8 < most;) {
      length = std::min(most, length + std::max<Index>(12, length / 2));
      ritz.extend(length, load);
      if (V.cols() > M.rows()) {
        extend_projection(pair.M, V, M);
        extend_projection(pair.K, V, K);
        if (!zeta) extend_projection(C, V, damping);
        Decoupled<T> motions;
        if (const auto failure = decouple_projection(pair, M, K, motions)) return failure;
        Mat<T> weights = history(motions, damping, V.transpose() * load, solution);
        if (!weights.allFinite()) return overflow;
        Mat<T> change = weights;
        change.topRows(response.weights.rows()) -= response.weights;
        const T largest = largest_entry(V, weights);
        response.error = largest > 0 ? largest_entry(V, change) / largest : 0;
        response.weights = std::move(weights);
      }
      if (ritz.is_complete()) response.error = 0;
    }
    if (response.error > wanted_error && zeta && n <= most_dense && n * samples() <= most_entries) {
      return solve_whole(response, solution);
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
    const Mat<T> columns = V.transpose() * Mat<T>(A * Mat<T>(V.rightCols(added)));
    projection.conservativeResize(V.cols(), V.cols());
    projection.rightCols(added) = columns;
    projection.bottomRows(added) = columns.transpose();
  }

  /// Estimates the largest entry of V * weights from the longest column in each stretch of time.
  static T largest_entry(const Mat<T>& V, const Mat<T>& weights) {
    const Index stretches = std::min<Index>(32, weights.cols());
    Mat<T> longest = Mat<T>::Zero(weights.rows(), stretches);
    for (Index k = 0; k < weights.cols(); ++k) {
      auto best = longest.col(k * stretches / weights.cols());
      if (weights.col(k).stableNorm() > best.stableNorm()) best = weights.col(k);
    }
    return Mat<T>(V * longest).cwiseAbs().maxCoeff();
  }

  Failure find_peaks(GroundResponse& response, const Solution& solution) const {
    const Index n = pair.size();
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
GroundResponse ShakenStructure<T>::respond() {
  GroundResponse response;
  Solution solution;
  Failure failure = check();
  if (!failure) {
    failure = pair.size() <= most_unprojected ? solve_whole(response, solution)
                                              : project(response, solution);
  }
  if (!failure && !response.weights.allFinite()) failure = overflow;
  if (!failure) failure = find_peaks(response, solution);
  if (failure) return failed_finding<GroundResponse>(failure);
  return response;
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
  using detail::in_full;
  using detail::modal::to_eigen;
  detail::modal::ShakenStructure<double> structure{{to_eigen(in_full(M)), to_eigen(in_full(K))},
                                                   {},
                                                   {},
                                                   record,
                                                   direction.template cast<double>()};
  if constexpr (std::is_arithmetic_v<Damping>) {
    structure.zeta = static_cast<double>(damping);
  } else {
    structure.C = to_eigen(in_full(damping));
  }
  return structure.respond();
}

/// The same, where every coordinate moves as the ground does.
template <detail::MatrixOrView Mass, detail::modal::RatioOrMatrix Damping,
          detail::MatrixOrView Stiffness>
GroundResponse ground_response(const Mass& M, const Damping& damping, const Stiffness& K,
                               const Record& record) {
  return ground_response(M, damping, K, record, Vec<double>::Ones(M.rows()));
}

}  // namespace odestep
