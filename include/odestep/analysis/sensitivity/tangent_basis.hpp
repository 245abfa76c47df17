// A basis of tangents that is kept orthonormal, and the record of how it has grown.
//
// Exponents do not depend on how lengths are measured, but rounding does: beside a velocity that is
// 1e9 times its displacement, tangents soon look parallel. So each component has a weight.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <vector>

#include "flow.hpp"

namespace odestep::detail {

inline constexpr Failure tangent_lost{
    Status::not_converged,
    "a direction was lost in rounding within one step; take shorter "
    "steps or an adaptive method, or ask for a smaller count"};

template <class T>
class TangentBasis {
  using Vector = Vec<T>;

 public:
  TangentBasis(Flow<T>& flow, bool adaptive)
      : flow_(flow), adaptive_(adaptive), weights_(Vector::Ones(flow.size)) {}

  Failure fault;  ///< Set once a direction has vanished, though no action wiped it out.

  /// Makes z from y0 and tangents with no pattern, which no invariant subspace can trap. Directions
  /// that the model's constraints forbid are left out of the flow.
  Failure start(T t, const Vector& y0, Vector& z) {
    const Index n = flow_.size;
    z = Vector::Zero(n * (1 + flow_.directions));
    z.head(n) = y0;
    factor(z, 0);
    RestartPoint<Vector> restart(z.size());
    restart.t = t;
    restart.y = z;
    if (const Failure failure = flow_.project(restart, t, z)) return failure;
    const Vector lengths = factor(z, cbrt(epsilon<T>));
    flow_.directions = std::find(lengths.begin(), lengths.end(), 0) - lengths.begin();
    if (flow_.directions == 0) return refuse("the constraints leave the model no freedom");
    z = Vector(z.head(n * (1 + flow_.directions)));
    sums_ = Vector::Zero(flow_.directions);
    return {};
  }

  /// Whether it is time to make it orthonormal again. The error of a tangent is in proportion to
  /// its length, so the part of it that is not along the earlier ones must stay a fair share.
  bool needs_qr(const Vector& z) {
    constexpr T limit = 32;
    copy_ = z;
    const Vector lengths = factor(copy_, 0);
    return lengths.minCoeff() * limit < max(T(1), longest_) || longest_ > limit;
  }

  void reorthonormalise(Vector& z, bool after_action) { sums_ = grown(z, after_action); }

  /// The logarithm of each direction's growth since the start. A direction that has been wiped out
  /// since the last call has minus infinity.
  Vector sums(Vector z, bool after_action) {
    Vector result = grown(z, after_action);
    for (T& sum : sums_) sum = isfinite(sum) ? sum : 0;
    return result;
  }

 private:
  Vector grown(Vector& z, bool after_action) {
    if (adaptive_ && !after_action) rebalance(z);
    const T rounding = cbrt(epsilon<T> * epsilon<T>);
    Vector result = factor(z, rounding);
    if (!after_action && result.minCoeff() == 0) fault = tangent_lost;
    for (Index j = 0; j < result.size(); ++j) result[j] = sums_[j] + log(result[j]);
    return result;
  }

  /// Step control lets nothing truly grow this much between two calls, so it is a matter of units.
  void rebalance(Vector& z) {
    for (Index i = 0; i < flow_.size; ++i) {
      const T size = weights_[i] * flow_.tangents(z).row(i).cwiseAbs().maxCoeff();
      if (size > 1024) weights_[i] /= size;
    }
  }

  /// Replaces the tangents by Q, and returns the diagonal of R. A tangent that has no more than the
  /// share `lost` of its own gets the length 0, and a new direction.
  Vector factor(Vector& z, T lost) {
    const Index n = flow_.size;
    Vector lengths(flow_.directions);
    longest_ = 0;
    for (Index j = 0; j < lengths.size(); ++j) {
      T* const column = z.data() + (1 + j) * n;
      const T whole = sqrt(dot(column, column));
      longest_ = max(longest_, whole);
      lengths[j] = orthonormalise(column, j);
      if (lengths[j] > lost * max(whole, lost)) continue;
      lengths[j] = 0;
      for (Index i = 0; i < n; ++i)
        column[i] = (pseudo_random<T>(j * n + i) - T(1.5)) / weights_[i];
      orthonormalise(column, j);
    }
    return lengths;
  }

  /// Against the `earlier` columns just before it. A second round mends what the first has rounded.
  T orthonormalise(T* column, Index earlier) const {
    const Index n = flow_.size;
    T length = sqrt(dot(column, column));
    for (int round = 0; round < 2; ++round) {
      for (const T* other = column - earlier * n; other != column; other += n) {
        const T along = dot(other, column);
        for (Index i = 0; i < n; ++i) column[i] -= along * other[i];
      }
      const T before = std::exchange(length, sqrt(dot(column, column)));
      if (length > before / 64) break;
    }
    for (Index i = 0; length > 0 && i < n; ++i) column[i] /= length;
    return length;
  }

  T dot(const T* a, const T* b) const {
    T sum = 0;
    for (Index i = 0; i < flow_.size; ++i) sum += (weights_[i] * a[i]) * (weights_[i] * b[i]);
    return sum;
  }

  Flow<T>& flow_;
  bool adaptive_;
  Vector weights_;
  Vector sums_;
  Vector copy_;
  T longest_ = 0;  ///< Of the tangents that were last factored.
};

/// A basis's sums at the ends of equal parts of a run.
template <class T>
class GrowthHistory {
 public:
  void add(T t, const Vec<T>& sums) {
    if (marks_.empty() || t != marks_.back().t) marks_.push_back({t, sums});
  }

  /// Returns whether there was any time to average over.
  bool summarise(Vec<T>& exponents, Vec<T>& uncertainties) const {
    if (marks_.size() < 2) return false;
    std::vector<std::pair<T, T>> found(static_cast<std::size_t>(marks_.front().sums.size()));
    for (Index j = 0; auto& each : found) each = judge(j++);
    std::sort(found.rbegin(), found.rend());
    exponents.resize(static_cast<Index>(found.size()));
    uncertainties.resize(exponents.size());
    for (Index j = 0; j < exponents.size(); ++j)
      std::tie(exponents[j], uncertainties[j]) = found[static_cast<std::size_t>(j)];
    return true;
  }

 private:
  struct Mark {
    T t;
    Vec<T> sums;
  };

  /// Twice the standard error of the parts covers the scatter of chaos. The quarter that is
  /// furthest off covers a slow drift, such as the log(t) / t of a regular orbit.
  std::pair<T, T> judge(Index j) const {
    constexpr T infinity = std::numeric_limits<T>::infinity();
    const std::size_t last = marks_.size() - 1;
    for (std::size_t k = 1; k <= last; ++k) {
      if (!isfinite(marks_[k].sums[j])) return {-infinity, 0};
    }
    const auto mean = [&](std::size_t from, std::size_t to) {
      const T before = isfinite(marks_[from].sums[j]) ? marks_[from].sums[j] : 0;
      return (marks_[to].sums[j] - before) / abs(marks_[to].t - marks_[from].t);
    };
    const T exponent = mean(0, last);
    if (last < 4) return {exponent, infinity};
    T squares = 0;
    T furthest = 0;
    for (std::size_t k = 0; k < last; ++k) squares += squared_size(mean(k, k + 1) - exponent);
    for (std::size_t k = 0; k < 4; ++k)
      furthest = max(furthest, abs(mean(k * last / 4, (k + 1) * last / 4) - exponent));
    return {exponent, max(furthest, 2 * sqrt(squares / static_cast<T>(last * (last - 1))))};
  }

  std::vector<Mark> marks_;
};

}  // namespace odestep::detail
