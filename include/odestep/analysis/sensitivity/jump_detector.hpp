// Notices a right side that jumps where no event says so. Dual numbers follow each branch and know
// nothing of the switch, so the tangents would come out wrong.
//
// A model on duals leaves a trace of its branches. Bisection finds where that changes, and a jump
// there shows however small it is. A plain model leaves none. But error control crosses a jump in a
// very short step, over which f changes far faster than over the steps before, and halving that
// step then tells a jump from what is merely steep.
#pragma once

#include <cstdint>
#include <optional>
#include <utility>

#include "../../solve/run.hpp"
#include "flow.hpp"

namespace odestep::detail {

inline constexpr Failure undeclared_jump{
    Status::not_differentiable,
    "the model jumps here, and derivatives cannot follow that unaided; give an event whose "
    "function is zero at the jump, or in C++ list a fixed time in discontinuities"};

template <class T>
class JumpDetector {
  using Vector = Vec<T>;

 public:
  JumpDetector(Flow<T>& flow, const ErrorScale<Vector>& scale) : flow_(flow), scale_(scale) {}

  /// After each of the method's own evaluations, which may see a branch that the step's ends do
  /// not.
  void note_stage() { has_switched_ = has_switched_ || flow_.branches.all != last_.branches; }

  /// The time of a jump in the step that would move in a neighbouring run, if there is one.
  std::optional<T> find_jump(const auto& step) {
    // What happens at a step's very ends has been declared.
    const T h = step.t1 - step.t0;
    const T margin = min(4 * time_slack(step.t0, step.t1), abs(h) / 4) * (h < 0 ? -1 : 1);
    start_ = step.t0 + margin;
    length_ = step.t1 - margin - start_;
    if (step.after_pause()) evaluate(0, step.y0, last_);
    std::swap(first_, last_);
    first_.s = 0;
    evaluate(1, step.y1, last_);
    longest_ = max(longest_, abs(h));
    for (Index i = 0; i < flow_.size; ++i) {
      const T present = max(abs(first_.f[i]), abs(last_.f[i]));
      // A component that has become small may grow again, and its jumps with it.
      largest_[i] = min(max(largest_[i], present), present + abs(step.y1[i]) / longest_);
    }

    std::optional<T> found;
    budget_ = most_evaluations;
    if (std::exchange(has_switched_, false) || first_.branches != last_.branches)
      found = search_branches(step, first_, last_);
    for (Index i = 0; i < flow_.size; ++i) {
      const T change = abs(last_.f[i] - first_.f[i]);
      const bool matters =
          change * longest_ > scale_.atol[i] && change > sqrt(epsilon<T>) * largest_[i];
      if (!found && matters && change > 8 * rates_[i] * abs(h)) found = search_values(step, i);
      rates_[i] = max(change / abs(h), rates_[i] / 2);
    }
    return found;
  }

  /// Whether a jump that was found at this time is the one at `other`.
  bool is_same_time(T time, T other) const {
    return abs(time - other) <= sqrt(epsilon<T>) * longest_ + 16 * time_slack(time, other);
  }

 private:
  /// For one step. A comparison of rounding errors would switch without end.
  static constexpr int most_evaluations = 1024;
  /// As a share of the step.
  static constexpr T narrowest = max(T(0x1p-40L), 2 * epsilon<T>);

  /// The model at the share s of the step.
  struct Point {
    T s;
    Vector f;
    std::uint64_t branches;
  };

  T time_at(T s) const { return start_ + s * length_; }

  void evaluate(T s, const Vector& z, Point& point) {
    flow_.rates(time_at(s), z, point.f);
    point.s = s;
    point.branches = flow_.branches.all;
  }

  Vector state_at(const auto& step, T s) const {
    Vector z = step.y0;
    step.state_at(s, z);
    return z;
  }

  Point point_at(const auto& step, T s) {
    Point point = first_;
    evaluate(s, state_at(step, s), point);
    return point;
  }

  /// A jump below rtol changes the tangents by less than their tolerance.
  bool differ(const Point& a, const Point& b, Index i) const {
    return abs(b.f[i] - a.f[i]) > max(scale_.rtol[i], 64 * epsilon<T>) * largest_[i];
  }

  // NOLINTNEXTLINE(misc-no-recursion): each call halves the interval, down to `narrowest`
  std::optional<T> search_branches(const auto& step, const Point& a, const Point& b) {
    // A branch may be entered and left again within the step.
    if (b.s - a.s < T(0.1)) {
      bool may_jump = false;
      for (Index i = 0; i < flow_.size; ++i) may_jump = may_jump || differ(a, b, i);
      if (a.branches == b.branches || !may_jump) return {};
    }
    if (b.s - a.s <= narrowest) {
      for (Index i = 0; i < flow_.size; ++i) {
        if (differ(a, b, i) && is_moving_jump(step, a, b, i)) return time_at(b.s);
      }
      return {};
    }
    if (--budget_ < 0) return {};
    const Point middle = point_at(step, (a.s + b.s) / 2);
    const std::optional<T> earlier = search_branches(step, a, middle);
    return earlier ? earlier : search_branches(step, middle, b);
  }

  std::optional<T> search_values(const auto& step, Index i) {
    const T whole = abs(last_.f[i] - first_.f[i]);
    Point a = first_;
    Point b = last_;
    while (b.s - a.s > narrowest) {
      Point middle = point_at(step, (a.s + b.s) / 2);
      Point& quiet_side = abs(middle.f[i] - a.f[i]) < abs(middle.f[i] - b.f[i]) ? a : b;
      quiet_side = std::move(middle);
      if (!(abs(b.f[i] - a.f[i]) > whole / 4)) return {};
    }
    // Rounding jumps too, but all the time.
    for (Index k = 0; k < 24; ++k) {
      const T away = pseudo_random<T>(k) * T(0x1p-11L) / static_cast<T>(1 << (k % 8));
      if (!is_level_beside(step, a, b, i, away)) return {};
    }
    if (!is_moving_jump(step, a, b, i)) return {};
    return time_at(b.s);
  }

  /// Whether component i changes far less over this share of the step on either side.
  bool is_level_beside(const auto& step, const Point& a, const Point& b, Index i, T away) {
    const T allowed = abs(b.f[i] - a.f[i]) / 8;
    return abs(point_at(step, max(a.s - away, T(0))).f[i] - a.f[i]) <= allowed &&
           abs(point_at(step, min(b.s + away, T(1))).f[i] - b.f[i]) <= allowed;
  }

  /// A root is as steep beside its zero as across it, and a jump is not. It may come in two parts,
  /// as that of sign(x) does, with a stretch between them where x rounds to zero.
  bool is_abrupt(const auto& step, const Point& a, const Point& b, Index i) {
    const T clock_tick = time_slack(start_, start_ + length_) / abs(length_);
    for (T away = max(16 * narrowest, clock_tick); away < T(0x1p-6L); away *= 16) {
      const Point before = point_at(step, max(a.s - away, T(0)));
      const Point after = point_at(step, min(b.s + away, T(1)));
      const T across = abs(after.f[i] - before.f[i]);
      if (across > 4 * abs(b.f[i] - a.f[i])) return false;
      if (across > 0 && is_level_beside(step, before, after, i, 16 * away)) return true;
    }
    return clock_tick >= T(0x1p-6L);
  }

  /// Judges two points that are next to each other.
  bool is_moving_jump(const auto& step, const Point& a, const Point& b, Index i) {
    const Vector z = state_at(step, b.s);
    const Vector y = z.head(flow_.size);
    // A step may start on the zero of the event that has just been dealt with.
    if (step.after_pause()) {
      const Vector y0 = step.y0.head(flow_.size);
      if (b.s < T(0x1p-20L) || ((y - y0).array().abs() <= 64 * epsilon<T> * y0.array().abs()).all())
        return false;
    }
    if (!is_abrupt(step, a, b, i)) return false;
    const Vector before = state_at(step, a.s);
    const T noise =
        rounding(i, time_at(a.s), before.head(flow_.size)) + rounding(i, time_at(b.s), y);
    if (!(abs(b.f[i] - a.f[i]) > 512 * noise)) return false;

    // A switch at a fixed time is the same in all runs.
    Vector rates = z;
    flow_.rates(time_at(b.s), z, rates);
    const BranchTrace after = flow_.branches;
    flow_.rates(time_at(a.s), before, rates);
    return flow_.branches.all == after.all || flow_.branches.moving != after.moving;
  }

  /// How much of component i of f is rounding. Two patterns of signs stand in for all.
  T rounding(Index i, T t, const Vector& y) {
    Vector dy = y;
    T worst = 0;
    for (const T sign : {T(1), T(-1)}) {
      for (Index k = 0; k < y.size(); ++k)
        dy[k] = epsilon<T> * y[k] * pseudo_random<T>(k) * (k % 2 == 0 ? 1 : sign);
      worst = max(worst, abs(flow_.change(t, y, dy)[i]));
    }
    return worst;
  }

  Flow<T>& flow_;
  const ErrorScale<Vector>& scale_;
  T longest_ = 0;                              ///< Of the steps so far.
  Vector largest_ = Vector::Zero(flow_.size);  ///< Of f so far, as long as y is to match.
  Vector rates_ = largest_;                    ///< At which f has lately changed.

  // The present step.
  T start_ = 0;
  T length_ = 0;
  Point first_{0, largest_, 0};
  Point last_ = first_;
  bool has_switched_ = false;
  int budget_ = 0;
};

}  // namespace odestep::detail
