// u'' + 2 zeta omega u' + omega^2 u = p(t), solved exactly for a p that is linear over each step.
//
// With the step h as the unit of time, x = omega h and d = 2 zeta x. Let g be the response to a
// unit impulse, and G1 and G2 its first and second integrals. A step is then
//
//   u+ = (g' + d g) u + g v + G1 p + G2 (p+ - p)
//   v+ =    -x^2 g u + g' v +  g p + G1 (p+ - p)
//
// The textbook's closed forms of G1 and G2 divide by x^2 and x^3 and lose every digit at long
// periods, so each range of x and zeta has the form that does not cancel there.
#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include "../../core/scalar.hpp"

namespace odestep::detail::modal {

/// Why a damping ratio is refused, or null.
inline const char* check_ratio(double zeta) {
  const bool is_valid = zeta >= 0 && std::isfinite(zeta);
  return is_valid ? nullptr : "a damping ratio must be finite and not negative";
}

/// g, g', G1 and G2 at the step's end.
struct ImpulseResponse {
  double g = 0;
  double rate = 0;
  double first = 0;
  double second = 0;
};

/// The Taylor series, for x and d up to 1.
inline ImpulseResponse series_response(double x, double d) {
  ImpulseResponse sum;
  double previous = 0;
  double term = 1;  // of t^k in g
  for (int k = 1; k <= 22; ++k) {
    sum.g += term;
    sum.rate += k * term;
    sum.first += term / (k + 1);
    sum.second += term / ((k + 1) * (k + 2));
    const double next = -(d * k * term + x * x * previous) / (k * (k + 1));
    previous = term;
    term = next;
  }
  return sum;
}

inline ImpulseResponse impulse_response(double x, double zeta) {
  const double d = 2 * zeta * x;
  if (x <= 1 && d <= 1) return series_response(x, d);
  ImpulseResponse r;
  if (zeta < 1) {
    const double angle = x * std::sqrt((1 - zeta) * (1 + zeta));
    const double decay = std::exp(-zeta * x);
    r.g = decay * std::sin(angle) / angle;
    r.rate = decay * std::cos(angle) - zeta * x * r.g;
  } else {
    // The roots are -slow and -fast, so g' + fast g = exp(-slow t), which integrates to G1 and G2.
    const double root = std::sqrt(zeta - 1) * std::sqrt(zeta + 1);
    const double slow = x / (zeta + root);
    const double fast = x * (zeta + root);
    const auto lag = [](double z) { return z > 0 ? -std::expm1(-z) / z : 1; };
    r.g = std::exp(-slow) * lag(2 * x * root);
    r.rate = std::exp(-fast) - slow * r.g;
    if (slow <= 1) {
      const ImpulseResponse creep = series_response(0, slow);
      r.first = (creep.g - r.g) / fast;
      r.second = (creep.first - r.first) / fast;
      return r;
    }
  }
  r.first = (1 - r.rate - d * r.g) / (x * x);
  r.second = (1 - r.g - d * r.first) / (x * x);
  return r;
}

/// The motion at time t, with the load and its slope.
struct OscillatorState {
  double t, u, v, p, slope;
};

/// A step of the length h.
class OscillatorStep {
 public:
  OscillatorStep(double omega, double zeta, double h)
      : omega_(omega), zeta_(zeta), h_(h), response_(impulse_response(omega * h, zeta)) {}

  OscillatorState operator()(const OscillatorState& start) const {
    const auto [t, u, v, p, slope] = start;
    const double rise = slope * h_;
    const ImpulseResponse& r = response_;
    const double x = omega_ * h_;
    const double keep = r.rate + 2 * zeta_ * x * r.g;
    return {t + h_, keep * u + h_ * (r.g * v + h_ * (r.first * p + r.second * rise)),
            r.rate * v - omega_ * (x * r.g) * u + h_ * (r.g * p + r.first * rise), p + rise, slope};
  }

 private:
  double omega_;
  double zeta_;
  double h_;
  ImpulseResponse response_;
};

/// Starts from rest, and calls visit(start, end, h) for each of `parts` equal parts of each
/// interval between the samples of p.
void follow_oscillator(double omega, double zeta, const std::vector<double>& times,
                       const std::vector<double>& p, int parts, const auto& visit) {
  OscillatorState state{times[0], 0, 0, 0, 0};
  double interval = times[1] - times[0];
  OscillatorStep step(omega, zeta, interval / parts);
  for (std::size_t i = 1; i < times.size(); ++i) {
    // A step serves again if only the rounding of the times has changed its length.
    const double length = times[i] - times[i - 1];
    if (std::abs(length - interval) > 4 * epsilon<double> * (std::abs(times[i]) + length)) {
      interval = length;
      step = OscillatorStep(omega, zeta, interval / parts);
    }
    const double h = interval / parts;
    state.slope = (p[i] - p[i - 1]) / interval;
    for (int part = 0; part < parts; ++part) {
      state.p = p[i - 1] + part * h * state.slope;
      OscillatorState next = step(state);
      next.t = times[i] - (parts - 1 - part) * h;
      visit(state, next, h);
      state = next;
    }
  }
}

}  // namespace odestep::detail::modal
