// Damped tones fitted to equally spaced samples.
//
// A Fourier transform places a tone to within a fraction of one cycle in the record. Gauss-Newton
// then refines all tones together, so that none disturbs its neighbour. Hann's window weights the
// fit, which keeps the tones that are left out of it from disturbing the others.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numbers>
#include <span>
#include <unsupported/Eigen/FFT>
#include <vector>

#include "../../linalg/ldlt.hpp"

namespace odestep::detail {

inline constexpr double two_pi = 2 * std::numbers::pi;

/// exp(-decay s) (a cos(omega s) + b sin(omega s)), where s runs from -1/2 to 1/2 over the samples.
struct Tone {
  double omega = 0;
  double decay = 0;
  double a = 0;
  double b = 0;

  double cycles() const { return omega / two_pi; }
  double amplitude(double s) const { return std::exp(-decay * s) * std::hypot(a, b); }
  double operator()(double s) const {
    return std::exp(-decay * s) * (a * std::cos(omega * s) + b * std::sin(omega * s));
  }
};

class ToneFit {
 public:
  /// The spectrum has this many entries for each cycle in the record.
  static constexpr int padding = 2;

  explicit ToneFit(std::span<const double> samples) : x_(samples) {
    for_each_sample([&](double, double weight, double x) { offset += weight * x; });
  }

  double offset = 0;
  std::vector<Tone> tones;

  /// Calls body(s, weight, x). The weights add up to 1.
  void for_each_sample(const auto& body) const {
    const auto intervals = static_cast<double>(x_.size() - 1);
    for (std::size_t i = 0; i + 1 < x_.size(); ++i) {
      const double s = static_cast<double>(i) / intervals - 0.5;
      body(s, (1 + std::cos(two_pi * s)) / intervals, x_[i]);
    }
  }

  /// Of what the fit leaves. A steady tone peaks at its amplitude.
  std::vector<double> residual_spectrum() const {
    std::vector<double> residual;
    for_each_sample([&](double s, double weight, double x) {
      for (const Tone& tone : tones) x -= tone(s);
      residual.push_back(2 * weight * (x - offset));
    });
    residual.resize(padding * residual.size());
    std::vector<std::complex<double>> transform;
    Eigen::FFT<double>().fwd(transform, residual);
    std::vector<double> spectrum(transform.size() / 2);
    for (std::size_t k = 0; k < spectrum.size(); ++k) spectrum[k] = std::abs(transform[k]);
    return spectrum;
  }

  /// Moves the offset and the tones to the nearest best fit. Returns whether they settled.
  [[nodiscard]] bool refine() {
    for (int iteration = 0; iteration < 40; ++iteration) {
      const Vec<double> change = newton_step();
      double largest = 0;
      for (Index k = 1; k < change.size(); k += 4)
        largest = std::max({largest, std::abs(change[k + 2]), std::abs(change[k + 3])});
      // Beyond about a radian of phase, the linearisation says little.
      const double share = 1 / std::max(largest, 1.0);
      offset += share * change[0];
      for (Index k = 1; Tone & tone : tones) {
        for (double* value : {&tone.a, &tone.b, &tone.omega, &tone.decay})
          *value += share * change[k++];
      }
      if (!std::isfinite(offset)) return false;
      if (iteration > 0 && largest < 1e-7) return true;
    }
    return false;
  }

 private:
  Vec<double> newton_step() const {
    const auto n = static_cast<Index>(1 + 4 * tones.size());
    Mat<double> normal = Mat<double>::Zero(n, n);
    Vec<double> right = Vec<double>::Zero(n);
    std::vector<double> slopes(static_cast<std::size_t>(n), 1);
    for_each_sample([&](double s, double weight, double x) {
      double residual = x - offset;
      double* slope = slopes.data() + 1;
      for (const Tone& tone : tones) {
        const double fade = std::exp(-tone.decay * s);
        const double cosine = fade * std::cos(tone.omega * s);
        const double sine = fade * std::sin(tone.omega * s);
        const double value = tone.a * cosine + tone.b * sine;
        residual -= value;
        *slope++ = cosine;
        *slope++ = sine;
        *slope++ = s * (tone.b * cosine - tone.a * sine);
        *slope++ = -s * value;
      }
      const double* row = slopes.data();
      double* column = normal.data();
      for (Index j = 0; j < n; ++j, column += n) {
        right.data()[j] += weight * row[j] * residual;
        for (Index i = j; i < n; ++i) column[i] += weight * row[j] * row[i];
      }
    });
    // A tone that has no amplitude yet says nothing about its frequency, which then stays.
    for (Index j = 0; j < n; ++j) {
      if (normal(j, j) == 0) normal(j, j) = 1;
    }
    Ldlt<double> factors(n);
    static_cast<void>(factors.factor(normal));  // a failure shows as NaN
    factors.solve_in_place(right);
    return right;
  }

  std::span<const double> x_;
};

}  // namespace odestep::detail
