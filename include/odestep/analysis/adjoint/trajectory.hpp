// What the backward run needs of the forward one, in bounded memory: the dense output of the last
// steps, and checkpoints from which earlier steps can be taken again.
//
// A run leaves a bounded number of checkpoints, by dropping every other one whenever it has too
// many. A run from one of them does the same, so the depth grows as the logarithm of the steps.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

#include "../../simd/loops.hpp"

namespace odestep::detail {

struct TrajectoryLimits {
  Index numbers = Index{1} << 21;  ///< Of dense output: 16 MB,
  Index least_steps = 8;           ///< unless that is fewer steps than this.
  Index most_steps = 1024;
  std::size_t checkpoints = 64;  ///< From one run. It is even.
};

/// Of the gradients that this thread finds.
inline thread_local TrajectoryLimits trajectory_limits;

class Trajectory {
 public:
  struct Checkpoint {
    double t;
    Vec<double> y;
  };

  /// Of the steps' dense output, it keeps `count` components from `from` on.
  Trajectory(Index from, Index count) : from_(from), count_(count) {}

  /// In the order of travel.
  std::vector<Checkpoint> checkpoints;

  /// Forgets the steps, before a run.
  void begin() {
    taken_ = 0;
    older_ = checkpoints.size();
    doublings_ = 0;
  }

  /// As the run's observer.
  void operator()(const auto& step) {
    const auto& dense = step.dense();
    if (times_.empty()) allocate(std::ssize(dense), step.y0.size());
    mark(step.t0, step.y0);
    const Index slot = taken_++ % capacity();
    times_[slot] = {step.t0, step.t1};
    auto columns = numbers_.middleCols(slot * width_, width_);
    const auto kept = [&](const Vec<double>& x) { return x.segment(from_, count_); };
    columns.col(0) = kept(step.y0);
    changes_.col(slot) = step.y1 - step.y0;
    columns.col(1) = changes_.col(slot).segment(from_, count_);
    for (Index m = 2; m < width_; ++m) columns.col(m) = kept(dense[m - 2]);
  }

  // Steps are numbered from the run's start. Those from `first` to `last` are kept.

  Index first() const { return max<Index>(0, taken_ - capacity()); }
  Index last() const { return taken_ - 1; }
  double start_of(Index k) const { return times_[k % capacity()].t0; }
  double end_of(Index k) const { return times_[k % capacity()].t1; }

  auto change_in(Index k) const { return changes_.col(k % capacity()); }

  /// Sets the kept components of y to those at the share s of step k.
  void interpolate(Index k, double s, Vec<double>& y) {
    // The nested form of methods/interpolant.hpp, multiplied out.
    weights_[0] = 1;
    for (Index m = 1; m < width_; ++m) weights_[m] = weights_[m - 1] * (m % 2 == 1 ? s : 1 - s);
    const double* const columns = numbers_.data() + k % capacity() * width_ * count_;
    if (width_ == usual_width)
      return combine(std::integral_constant<Index, usual_width>{}, columns, y);
    combine(width_, columns, y);
  }

 private:
  static constexpr Index usual_width = 9;  // the default method's, for which the sum is unrolled

  struct Ends {
    double t0;
    double t1;
  };

  Index capacity() const { return std::ssize(times_); }

  void combine(auto width, const double* columns, Vec<double>& y) const {
    const Index count = count_;
    const double* const weights = weights_.data();
    const std::span<double> out(y.data() + from_, count);
    for_each_chunk<Vec<double>>(count, [&](auto at) ODESTEP_INLINE_LAMBDA {
      auto sum = at(std::span(columns, count));
      for (Index m = 1; m < width; ++m)
        sum += weights[m] * at(std::span(columns + m * count, count));
      at.set(out, sum);
    });
  }

  /// Pages that a short run never touches cost nothing.
  void allocate(Index dense_terms, Index size) {
    width_ = 2 + dense_terms;
    const Index steps = std::clamp(limits_.numbers / ((count_ + 1) * width_ + size),
                                   limits_.least_steps, limits_.most_steps);
    times_.resize(steps);
    numbers_.resize(count_, steps * width_);
    changes_.resize(size, steps);
    weights_.resize(width_);
  }

  void mark(double t, const Vec<double>& y) {
    // A second run over the same stretch may take a few steps more.
    const Index spacing = (capacity() - capacity() / 4) << doublings_;
    if (taken_ == 0 || taken_ % spacing != 0) return;
    checkpoints.push_back({t, y});
    if (checkpoints.size() < older_ + limits_.checkpoints) return;
    const std::size_t half = limits_.checkpoints / 2;
    for (std::size_t k = 0; k < half; ++k)
      checkpoints[older_ + k] = checkpoints[older_ + 2 * k + 1];
    checkpoints.resize(older_ + half);
    ++doublings_;
  }

  Index from_;
  Index count_;
  TrajectoryLimits limits_ = trajectory_limits;
  std::vector<Ends> times_;
  Mat<double> numbers_;  ///< For each step y0, y1 - y0 and the dense-output coefficients.
  Mat<double> changes_;  ///< y1 - y0 in all components.
  Vec<double> weights_;
  Index width_ = 0;
  Index taken_ = 0;
  std::size_t older_ = 0;  ///< The checkpoints of earlier runs.
  int doublings_ = 0;
};

}  // namespace odestep::detail
