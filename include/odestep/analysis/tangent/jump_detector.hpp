// Notices a right side that jumps where no event or discontinuity says so. Dual numbers follow
// each branch and know nothing of the switch, so the tangents would come out wrong.
//
// Error control crosses a jump in a very short step, over which f changes far faster than over the
// steps before. Halving that step then tells a jump from what is merely steep.
#pragma once

#include <array>
#include <utility>

#include "../../solve/run.hpp"
#include "flow.hpp"

namespace odestep::detail {

inline constexpr Halt undeclared_jump{
    Status::not_differentiable,
    "the model jumps here, and derivatives cannot follow that unaided; give an event whose "
    "function "
    "is zero at the jump, or list a fixed time in discontinuities"};

template <class T>
class JumpDetector {
  using Vector = Vec<T>;

 public:
  JumpDetector(Flow<T>& flow, Vector atol) : flow_(flow), atol_(std::move(atol)) {}

  template <class Step>
  bool finds_jump(const Step& step) {
    // What happens at a step's very ends has been declared.
    const T h = step.t1 - step.t0;
    const T margin = min(4 * time_slack(step.t0, step.t1), abs(h) / 4) * (h < 0 ? -1 : 1);
    if (step.after_pause()) flow_.rates(step.t0 + margin, step.y0, last_);
    last_.swap(first_);
    flow_.rates(step.t1 - margin, step.y1, last_);

    longest_ = max(longest_, abs(h));
    bool found = false;
    for (Index i = 0; i < flow_.size; ++i) {
      const T change = abs(last_[i] - first_[i]);
      largest_[i] = max({largest_[i], abs(first_[i]), abs(last_[i])});
      const bool matters = change * longest_ > atol_[i] && change > sqrt(epsilon<T>) * largest_[i];
      found = found || (matters && change > 8 * rates_[i] * abs(h) && jumps(i, step, margin));
      rates_[i] = max(change / abs(h), rates_[i] / 2);
    }
    return found;
  }

 private:
  template <class Step>
  bool jumps(Index i, const Step& step, T margin) {
    Vector z = step.y0;
    const T start = step.t0 + margin;
    const T length = step.t1 - margin - start;
    const T whole = abs(last_[i] - first_[i]);
    const auto f = [&](T s) {
      step.state_at(s, z);
      return flow_.slope(start + s * length, z)[i];
    };
    std::array<T, 2> ends{0, 1};
    std::array<T, 2> values{first_[i], last_[i]};
    for (int round = 0; round < 40; ++round) {
      const T s = (ends[0] + ends[1]) / 2;
      const T middle = f(s);
      const int quiet_side = abs(middle - values[0]) < abs(middle - values[1]) ? 0 : 1;
      ends[quiet_side] = s;
      values[quiet_side] = middle;
      if (!(abs(values[1] - values[0]) > whole / 4)) return false;
    }
    // Rounding jumps too, but all the time.
    for (const T away : {T(0x1p-18L), T(0x1p-14L), T(0x1p-10L)}) {
      if (abs(f(max(ends[0] - away, T(0))) - values[0]) > whole / 16 ||
          abs(f(min(ends[1] + away, T(1))) - values[1]) > whole / 16)
        return false;
    }
    step.state_at(ends[1], z);
    // A step may start on the zero of the event that has just been dealt with.
    if (step.after_pause()) {
      const Vector y = step.y0.head(flow_.size);
      const Vector moved = z.head(flow_.size) - y;
      if (ends[1] < T(0x1p-20L) || (moved.array().abs() <= 64 * epsilon<T> * y.array().abs()).all())
        return false;
    }
    return whole > 1024 * rounding(i, start, z.head(flow_.size));
  }

  /// How much of component i of f is rounding. Two patterns of signs stand in for all.
  T rounding(Index i, T t, const Vector& y) {
    Vector dy = y;
    T worst = 0;
    for (const T sign : {T(1), T(-1)}) {
      for (Index k = 0; k < y.size(); ++k)
        dy[k] = epsilon<T> * y[k] * scatter<T>(k) * (k % 2 == 0 ? 1 : sign);
      worst = max(worst, abs(flow_.change(t, y, dy)[i]));
    }
    return worst;
  }

  Flow<T>& flow_;
  Vector atol_;
  T longest_ = 0;                            ///< Of the steps so far.
  Vector first_ = Vector::Zero(flow_.size);  ///< f at the step's start
  Vector last_ = first_;                     ///< and at its end.
  Vector largest_ = first_;
  Vector rates_ = first_;  ///< At which f has lately changed.
};

}  // namespace odestep::detail
