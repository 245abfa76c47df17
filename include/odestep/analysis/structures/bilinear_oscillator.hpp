// u'' + c u' + omega^2 (r u + (1 - r) e) = -a(t), from rest, where e is the elastic part of a
// bilinear spring and a is linear between its samples. There is no error of time stepping.
//
// Between a yield and an unloading the equation is linear. Steps are short enough for its Taylor
// series to converge to rounding, and for u'', which is a free vibration, to have at most one zero
// in each. That zero brackets those of u', and they bracket the places where the spring yields.
// Most steps are far from either, which a bound shows, and take a few multiplications.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "../../linalg/roots.hpp"
#include "../../model/record.hpp"
#include "exact_oscillator.hpp"
#include "step_peaks.hpp"

namespace odestep::detail::modal {

/// The move x(s) over a step, with s from 0 to 1, where x'' + d x' + k x = p + rise s.
class MoveSeries {
 public:
  MoveSeries(double rate, double d, double k, double p, double rise) {
    terms_[1] = rate;
    terms_[2] = (p - d * rate) / 2;
    terms_[3] = (rise - 2 * d * terms_[2] - k * rate) / 6;
    const double negligible =
        0x1p-58 * (std::abs(rate) + std::abs(terms_[2]) + std::abs(terms_[3]));
    while (last_ + 1 < static_cast<int>(terms_.size()) &&
           std::abs(terms_[last_]) + std::abs(terms_[last_ - 1]) > negligible) {
      const double n = last_;
      terms_[last_ + 1] = -(d * n * terms_[last_] + k * terms_[last_ - 1]) / (n * (n + 1));
      ++last_;
    }
  }

  double operator()(double s) const {
    double sum = 0;
    for (int n = last_; n >= 0; --n) sum = sum * s + terms_[n];
    return sum;
  }

  MoveSeries derivative() const {
    MoveSeries slope = *this;
    --slope.last_;
    for (int n = 1; n <= last_; ++n) slope.terms_[n - 1] = n * terms_[n];
    return slope;
  }

  /// Where it passes `level` towards this side, which it does by `to`.
  double passes(double level, double side, double from, double to) const {
    const auto excess = [&](double s) { return (*this)(s)-level; };
    const Sample<double> start{from, excess(from)};
    if (side * start.value >= 0) return from;
    return refine_root(excess, -side, start, {to, excess(to)}).at.s;
  }

  /// Its one zero between two places, or else `to`.
  double zero(double from, double to) const {
    const double first = (*this)(from);
    const double last = (*this)(to);
    const bool changes_sign = first != 0 && last != 0 && (first < 0) != (last < 0);
    return changes_sign ? passes(0, last > 0 ? 1 : -1, from, to) : to;
  }

 private:
  std::array<double, 26> terms_{};
  int last_ = 3;
};

class BilinearOscillator {
 public:
  /// The rate that a step must resolve.
  static double fastest_rate(double omega, double zeta) { return omega * std::max(1.0, 2 * zeta); }

  /// Runs through the whole record. With an infinite dy it is elastic.
  BilinearOscillator(const Record& record, double omega, double zeta, double dy, double hardening)
      : peak{0, record.times().front()},
        stiffness_(omega * omega),
        damping_(2 * zeta * omega),
        dy_(dy),
        hardening_(hardening) {
    const std::vector<double>& times = record.times();
    const std::vector<double>& a = record.values();
    double interval = 0;
    int parts = 0;
    for (std::size_t i = 1; i < times.size(); ++i) {
      // A step serves again if only the rounding of the times has changed its length.
      const double length = times[i] - times[i - 1];
      if (parts == 0 ||
          std::abs(length - interval) > 4 * epsilon<double> * (std::abs(times[i]) + length)) {
        interval = length;
        parts = std::max(1, static_cast<int>(std::ceil(fastest_rate(omega, zeta) * length)));
        set_step(interval / parts);
      }
      const double rise = (a[i - 1] - a[i]) / parts;
      for (int part = 0; part < parts; ++part)
        step(times[i - 1] + part * h_, part * rise - a[i - 1], rise);
    }
    update_peak(peak, times.back(), u);
  }

  double set() const { return (1 - hardening_) * (u - e_); }

  double u = 0;
  SignedPeak peak;
  std::int64_t yields = 0;
  bool has_stalled = false;

 private:
  static constexpr int most_changes_in_step = 64;

  void set_step(double h) {
    h_ = h;
    const double x = std::sqrt(stiffness_) * h;
    elastic_ = series_response(x, damping_ * h);
    yielding_ = series_response(std::sqrt(hardening_) * x, damping_ * h);
  }

  double tangent() const { return direction_ == 0 ? stiffness_ : hardening_ * stiffness_; }
  double spring_force() const { return stiffness_ * (hardening_ * u + (1 - hardening_) * e_); }

  void move(double x, double v) {
    u += x;
    if (direction_ == 0) e_ += x;
    v_ = v;
  }

  /// From the time t, under a load that starts at p and rises by so much.
  void step(double t, double p, double rise) {
    const ImpulseResponse& r = direction_ == 0 ? elastic_ : yielding_;
    const double net = p - spring_force();
    const double x = h_ * (r.g * v_ + h_ * (r.first * net + r.second * rise));
    const double v = r.rate * v_ + h_ * (r.g * net + r.first * rise);
    const double acceleration = net - damping_ * v_;
    const double change = rise - h_ * (damping_ * acceleration + tangent() * v_);
    const double speed_change = h_ * (std::abs(acceleration) + std::abs(change));
    // No later elastic motion can pass the peak of a yield.
    const double limit = yields > 0 ? dy_ : std::abs(peak.value);
    const bool is_clear =
        direction_ == 0 ? std::max(std::abs(e_), std::abs(e_ + x)) + h_ * speed_change / 8 <= limit
                        : direction_ * (v_ + v) > speed_change;
    if (is_clear) return move(x, v);
    search_step(t, p, rise / h_);
  }

  void search_step(double t, double p, double slope) {
    double done = 0;
    for (int changes = 0; changes < most_changes_in_step; ++changes) {
      const double h = h_ - done;
      const MoveSeries x(h * v_, damping_ * h, tangent() * h * h,
                         (p + slope * done - spring_force()) * h * h, slope * h * h * h);
      const MoveSeries rate = x.derivative();
      const Exit exit = direction_ == 0 ? find_yield(x, rate, t + done, h) : find_unloading(rate);
      move(x(exit.s), rate(exit.s) / h);
      done += exit.s * h;
      update_peak(peak, t + done, u);
      if (exit.direction == direction_) return;
      direction_ = exit.direction;
      if (direction_ == 0) {
        v_ = 0;
      } else {
        e_ = direction_ * dy_;
        ++yields;
      }
      if (exit.s == 1 || done >= h_) return;
    }
    has_stalled = true;
  }

  /// Where a branch ends, and the direction of yielding that follows.
  struct Exit {
    double s;
    int direction;
  };

  Exit find_unloading(const MoveSeries& rate) const {
    double from = 0;
    for (const double to : {rate.derivative().zero(0, 1), 1.0}) {
      if (direction_ * rate(to) < 0) return {rate.passes(0, -direction_, from, to), 0};
      from = to;
    }
    return {1, direction_};
  }

  /// Notes the peaks on the way.
  Exit find_yield(const MoveSeries& x, const MoveSeries& rate, double t, double h) {
    const double inflection = rate.derivative().zero(0, 1);
    double from = 0;
    for (const double to : {rate.zero(0, inflection), inflection, rate.zero(inflection, 1), 1.0}) {
      if (to == from) continue;
      const double moved = x(to);
      // The margin keeps rounding from undoing an unloading.
      if (std::abs(e_ + moved) > dy_ * (1 + 1e-13)) {
        const int side = e_ + moved > 0 ? 1 : -1;
        return {x.passes(side * dy_ - e_, side, from, to), side};
      }
      update_peak(peak, t + to * h, u + moved);
      from = to;
    }
    return {1, 0};
  }

  double stiffness_, damping_, dy_, hardening_;
  double h_ = 0;
  ImpulseResponse elastic_, yielding_;  // over a step h_
  double e_ = 0;
  double v_ = 0;
  int direction_ = 0;  // of yielding; 0 while elastic
};

}  // namespace odestep::detail::modal
