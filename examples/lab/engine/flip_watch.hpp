// Stops a pendulum's run when one of its links first goes over the top.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>

#include "scenario/methods.hpp"

namespace lab {

class FlipWatch final : public scenario::Observer {
 public:
  explicit FlipWatch(scenario::State y0) : reach_(reach_of(y0, 0)), speed_(speed_of(y0)) {}

  // Infinite until there has been a flip.
  double time() const { return time_; }

  bool see(scenario::Step& step) override {
    const double h = step.t1 - step.t0;
    const double speed = speed_of(step.y1);
    const double reach = reach_of(step.y1, 0);
    // A link can go over and come back within a step, but only from near the top.
    const bool is_near = std::max(reach, reach_) + h * std::max(speed, speed_) > std::numbers::pi;
    reach_ = reach;
    speed_ = speed;
    double before = step.t0;
    for (int part = 1; is_near && part <= parts; ++part) {
      const double t = part == parts ? step.t1 : step.t0 + h * part / parts;
      if (is_over(step, t)) {
        time_ = crossing(step, before, t);
        return false;
      }
      before = t;
    }
    return true;
  }

 private:
  static constexpr int parts = 8;

  // The largest modulus in the first or the second half of the state.
  static double reach_of(scenario::State y, std::size_t half) {
    double largest = 0;
    for (const double x : y.subspan(half * y.size() / 2, y.size() / 2))
      largest = std::max(largest, std::abs(x));
    return largest;
  }

  static double speed_of(scenario::State y) { return reach_of(y, 1); }

  static bool is_over(scenario::Step& step, double t) {
    return reach_of(step.at(t), 0) > std::numbers::pi;
  }

  static double crossing(scenario::Step& step, double before, double after) {
    for (int halving = 0; halving < 24; ++halving) {
      const double middle = (before + after) / 2;
      (is_over(step, middle) ? after : before) = middle;
    }
    return after;
  }

  double reach_;
  double speed_;
  double time_ = std::numeric_limits<double>::infinity();
};

}  // namespace lab
