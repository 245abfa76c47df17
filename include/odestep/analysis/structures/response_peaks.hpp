// The largest |u| of each coordinate of a shaken structure, between the record's samples too.
//
// Over an interval, Hermite's cubic through u and u' at the ends stands in for a coordinate. Its
// error is estimated from the exact state at a point inside. The interval is split there for as
// long as the cubic, with that error, could exceed the peak found so far. The estimate compares
// u'' as well as u and u', so that a vibration cannot hide by having a period that divides the
// interval.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "modal_response.hpp"
#include "oscillator_peak.hpp"

namespace odestep::detail::modal {

/// The largest magnitude on [0, 1] of u + rate s + square s^2 + cube s^3.
inline Peak cubic_peak(double u, double rate, double square, double cube) {
  Peak peak;
  const auto consider = [&](double s) {
    if (s >= 0 && s <= 1) peak.update(s, u + s * (rate + s * (square + s * cube)));
  };
  consider(0);
  consider(1);
  // The roots of the derivative, in the form that does not cancel, and scaled against overflow.
  const double size = std::abs(rate) + std::abs(square) + std::abs(cube);
  const double a = 3 * cube / size;
  const double b = square / size;
  const double c = rate / size;
  const double q = -(b + std::copysign(std::sqrt(b * b - a * c), b));
  consider(q / a);
  consider(c / q);
  return peak;
}

template <class T>
class ResponsePeakSearch {
 public:
  /// The coordinates are `shapes` times the response's modes.
  ResponsePeakSearch(ModalResponse<T>& response, const Mat<T>& shapes, const Record& record)
      : response_(response),
        record_(record),
        shapes_(shapes.transpose()),
        largest_(Vec<T>::Zero(response.size())),
        peaks_(shapes.rows(), Peak{.time = record.times().front()}),
        splits_left_(20'000'000 + 100 * response.history.cols()) {}

  /// False if that takes too long.
  bool search() {
    // The samples come first, since their peaks rule out most intervals.
    const Index intervals = response_.history.cols() - 1;
    for (Index k = 0; k < intervals; k += tile) search_samples(k, std::min(tile, intervals - k));
    for (Index k = 0; k < intervals; k += tile) search_intervals(k, std::min(tile, intervals - k));
    return splits_left_ >= 0;
  }

  const std::vector<Peak>& peaks() const { return peaks_; }

 private:
  /// The work goes tile by tile, because a large structure's whole history does not fit in memory.
  static constexpr Index tile = 256;
  static constexpr T tolerance = 64 * rounding;

  struct Interval {
    T t;
    T h;
    Vec<T> start;
    Vec<T> end;
  };

  /// Each mode's cubic in s = (t - t0) / h, and the exact state at a point inside.
  struct Fit {
    T offset;
    Vec<T> inside;
    Mat<T> cubic;     ///< A column for each power of s.
    Mat<T> residual;  ///< In u, u' and u'', each scaled to about twice the error that it implies.
  };

  T time(Index k) const { return record_.times()[static_cast<std::size_t>(k)]; }

  Interval interval_after(Index k) const {
    const Index n = response_.size();
    const std::vector<T>& a = record_.values();
    Interval interval{time(k), time(k + 1) - time(k), Vec<T>(2 * n + 2), Vec<T>(2 * n + 2)};
    const T slope = (a[k + 1] - a[k]) / interval.h;
    interval.start << response_.history.col(k), a[k], slope;
    interval.end << response_.history.col(k + 1), a[k + 1], slope;
    return interval;
  }

  bool can_split(const Interval& interval) const { return interval.h > 1.75 * response_.tick; }

  Fit fit(const Interval& interval) {
    const Index n = response_.size();
    const T h = interval.h;
    const int level = std::ilogb(2 * h / (3 * response_.tick));
    Fit fitted{std::ldexp(response_.tick, level), response_.advanced(interval.start, level),
               Mat<T>(n, 4), Mat<T>(n, 3)};
    const Vec<T>& z = fitted.inside;
    const Vec<T> acceleration = response_.acceleration(z);
    const T s = fitted.offset / h;
    for (Index j = 0; j < n; ++j) {
      const T u = interval.start[j];
      const T rate = h * interval.start[n + j];
      const T rise = interval.end[j] - u;
      const T cube = rate + h * interval.end[n + j] - 2 * rise;
      const T square = rise - rate - cube;
      fitted.cubic.row(j) << u, rate, square, cube;
      fitted.residual(j, 0) = 2 * (z[j] - u - s * (rate + s * (square + s * cube)));
      fitted.residual(j, 1) = (h * z[n + j] - rate - s * (2 * square + 3 * s * cube)) / 2;
      fitted.residual(j, 2) =
          response_.motions.mass[j] * (h * (h * acceleration[j]) - 2 * square - 6 * s * cube) / 8;
      largest_[j] = std::max(largest_[j], std::abs(z[j]));
    }
    return fitted;
  }

  /// A tile of the coordinates' shapes, a row for each.
  Mat<T> shapes_from(Index top) const {
    return shapes_.middleCols(top, std::min(tile, shapes_.cols() - top)).transpose();
  }

  void search_samples(Index first, Index intervals) {
    const Mat<T> modes = response_.history.block(0, first + 1, response_.size(), intervals);
    for (Index k = 0; k < intervals; ++k) largest_ = largest_.cwiseMax(modes.col(k).cwiseAbs());
    for (Index top = 0; top < shapes_.cols(); top += tile) {
      const Mat<T> u = shapes_from(top) * modes;
      for (Index k = 0; k < intervals; ++k) {
        for (Index i = 0; i < u.rows(); ++i) peaks_[top + i].update(time(first + 1 + k), u(i, k));
      }
    }
  }

  /// How far each mode can stray from its chord.
  Vec<T> chord_distances(const Interval& interval) {
    Vec<T> distances = Vec<T>::Zero(response_.size());
    if (!can_split(interval)) return distances;
    const Fit fitted = fit(interval);
    for (Index j = 0; j < distances.size(); ++j) {
      // The cubic less its chord is -s (1 - s) (square + (1 + s) cube).
      const T square = fitted.cubic(j, 2);
      const T cube = fitted.cubic(j, 3);
      distances[j] = std::max(std::abs(square + cube), std::abs(square + 2 * cube)) / 4;
      for (Index k = 0; k < 3; ++k) distances[j] += std::abs(fitted.residual(j, k));
    }
    return distances;
  }

  void search_intervals(Index first, Index intervals) {
    const Mat<T> modes = response_.history.block(0, first, response_.size(), intervals + 1);
    Mat<T> distances(response_.size(), intervals);
    for (Index k = 0; k < intervals; ++k)
      distances.col(k) = chord_distances(interval_after(first + k));
    std::vector<std::vector<Index>> candidates(intervals);
    for (Index top = 0; top < shapes_.cols(); top += tile) {
      const Mat<T> shapes = shapes_from(top);
      const Mat<T> u = shapes * modes;
      const Mat<T> margin = Mat<T>(shapes.cwiseAbs()) * distances;
      for (Index k = 0; k < intervals; ++k) {
        for (Index i = 0; i < u.rows(); ++i) {
          const T bound = std::max(std::abs(u(i, k)), std::abs(u(i, k + 1))) + margin(i, k);
          if (bound > peaks_[top + i].magnitude * (1 + tolerance)) candidates[k].push_back(top + i);
        }
      }
    }
    for (Index k = 0; k < intervals; ++k) refine(interval_after(first + k), candidates[k]);
  }

  // NOLINTNEXTLINE(misc-no-recursion): each call splits the interval, for as long as `can_split`
  void refine(const Interval& interval, const std::vector<Index>& coordinates) {
    if (coordinates.empty() || !can_split(interval)) return;
    --splits_left_;
    if (splits_left_ < 0) return;
    const Fit fitted = fit(interval);
    const T middle = interval.t + fitted.offset;
    std::vector<Index> undecided;
    for (const Index i : coordinates) {
      const auto shape = shapes_.col(i);
      const auto term = [&](Index power) { return shape.dot(fitted.cubic.col(power)); };
      const Peak top = cubic_peak(term(0), term(1), term(2), term(3));
      T error = 0;
      for (Index k = 0; k < 3; ++k) error += std::abs(shape.dot(fitted.residual.col(k)));
      const T noise = tolerance * shape.cwiseAbs().dot(largest_);
      Peak& peak = peaks_[i];
      if (top.magnitude + error <= peak.magnitude + noise) continue;
      if (error <= noise) {
        peak.update(interval.t + top.time * interval.h, top.magnitude);
      } else {
        peak.update(middle, shape.dot(fitted.inside.head(shape.size())));
        undecided.push_back(i);
      }
    }
    refine({interval.t, fitted.offset, interval.start, fitted.inside}, undecided);
    refine({middle, interval.h - fitted.offset, fitted.inside, interval.end}, undecided);
  }

  ModalResponse<T>& response_;
  const Record& record_;
  Mat<T> shapes_;   ///< A column for each coordinate.
  Vec<T> largest_;  ///< Each mode's largest |u| so far, which sets the level of rounding.
  std::vector<Peak> peaks_;
  std::int64_t splits_left_;
};

}  // namespace odestep::detail::modal
