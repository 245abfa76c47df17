// What a method does to one mode, whatever the model: damping, period error, stability region.
#pragma once

#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <numbers>
#include <vector>

#include "../finding.hpp"
#include "critical_step.hpp"

namespace odestep {

/// What a method's steps do to an oscillator.
/// The damping and the period error are NaN where the steps do not oscillate.
struct OscillatorError : Finding {
  double spectral_radius = std::numeric_limits<double>::quiet_NaN();
  /// The damping ratio that the steps show, less the oscillator's own.
  double damping = std::numeric_limits<double>::quiet_NaN();
  /// The period that the steps show, over the oscillator's own, less 1.
  double period_error = std::numeric_limits<double>::quiet_NaN();
};

/// The damping and the period error that a method's steps add.
/// For steps h on q'' + 2 zeta omega q' + omega^2 q = 0.
inline OscillatorError oscillator_error(const Amplifier& method, double omega_h, double zeta = 0) {
  using namespace detail::spectral;
  const auto& erased = erase_type(method);
  const char* refusal = erased.refusal;
  if (erased.separable_only && zeta > 0) refusal = needs_no_damping;
  if (!(omega_h > 0 && std::isfinite(omega_h))) refusal = "omega h must be positive and finite";
  if (!(zeta >= 0 && std::isfinite(zeta))) refusal = "zeta must be finite and not negative";
  if (refusal != nullptr) return detail::failed_finding<OscillatorError>(detail::refuse(refusal));

  const Matrix A = erased.step(Matrix{{0, 1}, {-1, -2 * Real{zeta}}}, omega_h);
  OscillatorError result;
  result.spectral_radius = static_cast<double>(radius(A));
  for (const Complex value : eigenvalues(A)) {
    if (value.imag() <= 0 || zeta >= 1) continue;
    Complex exponent = std::log(value);
    // A step of more than half a turn shows in a push that leaves the body behind its start.
    if ((!erased.mechanical_only || erased.separable_only) && A(0, 1) < 0) {
      exponent.imag(2 * std::numbers::pi_v<Real> - exponent.imag());
    }
    const Real true_angle = omega_h * std::sqrt(1 - Real{zeta} * zeta);
    result.damping = static_cast<double>(-exponent.real() / std::abs(exponent) - zeta);
    result.period_error = static_cast<double>(true_angle / exponent.imag() - 1);
  }
  return result;
}

namespace detail::spectral {

inline Real radius_at(const ErasedMethod& method, Complex z) {
  return radius(amplify(method, block_at(method, z), 1));
}

inline bool is_stable_at(const ErasedMethod& method, std::complex<double> z) {
  return radius_at(method, z) <= 1 + radius_noise(std::abs(z));
}

inline std::complex<double> edge_between(const ErasedMethod& method, std::complex<double> stable,
                                         std::complex<double> unstable) {
  for (int i = 0; i < 7; ++i) {
    const std::complex<double> middle = (stable + unstable) / 2.0;
    std::complex<double>& bound = is_stable_at(method, middle) ? stable : unstable;
    bound = middle;
  }
  return (stable + unstable) / 2.0;
}

}  // namespace detail::spectral

/// How much one step can magnify a motion.
/// At z = h lambda: on y' = lambda y, or for a method that takes mechanical models only, on the
/// oscillator whose eigenvalues are lambda and its conjugate. NaN for bad input, which for a
/// method for separable models is any z off the imaginary axis.
inline double spectral_radius(const Amplifier& method, std::complex<double> z) {
  const auto& erased = erase_type(method);
  const bool lacks_damping = erased.separable_only && z.real() != 0;
  if (erased.refusal != nullptr || lacks_damping || !std::isfinite(std::abs(z))) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return static_cast<double>(detail::spectral::radius_at(erased, z));
}

/// Where `spectral_radius` is at most 1.
struct StabilityRegion : Finding {
  std::vector<std::complex<double>> inside;  ///< The grid's stable points.
  /// Straight pieces, in no order. Their ends are right to a 256th of a cell.
  std::vector<std::array<std::complex<double>, 2>> boundary;
};

/// The values of h lambda at which a method is stable.
/// Within the rectangle that has these corners, on a grid with this many cells a side.
inline StabilityRegion stability_region(const Amplifier& method, std::complex<double> low,
                                        std::complex<double> high, int cells = 64) {
  using namespace detail::spectral;
  const auto& erased = erase_type(method);
  const std::complex<double> cell = (high - low) / static_cast<double>(cells);
  const char* refusal = erased.refusal;
  if (erased.separable_only) {
    refusal =
        "this method is for separable models, so it takes no damping and has no region off the "
        "imaginary axis; stability() gives its critical step";
  }
  if (!(cell.real() > 0 && cell.imag() > 0 && std::isfinite(std::abs(cell)))) {
    refusal = "the corners must be finite, the lower left one first";
  }
  if (cells < 1 || cells > 2000) refusal = "the grid takes 1 to 2000 cells a side";
  if (refusal != nullptr) return detail::failed_finding<StabilityRegion>(detail::refuse(refusal));

  const auto point = [&](int i, int j) {
    return low + std::complex<double>(i * cell.real(), j * cell.imag());
  };
  StabilityRegion region;
  Mat<bool> stable(cells + 1, cells + 1);
  const auto trace_cell = [&](int i, int j) {
    const std::array<std::array<int, 2>, 4> corners{
        {{i, j}, {i - 1, j}, {i - 1, j - 1}, {i, j - 1}}};
    std::vector<std::complex<double>> ends;
    for (std::size_t side = 0; side < 4; ++side) {
      auto in = corners[side];
      auto out = corners[(side + 1) % 4];
      if (stable(in[0], in[1]) == stable(out[0], out[1])) continue;
      if (!stable(in[0], in[1])) std::swap(in, out);
      ends.push_back(edge_between(erased, point(in[0], in[1]), point(out[0], out[1])));
    }
    for (std::size_t k = 0; k < ends.size(); k += 2) {
      region.boundary.push_back({ends[k], ends[k + 1]});
    }
  };
  for (int j = 0; j <= cells; ++j) {
    for (int i = 0; i <= cells; ++i) {
      stable(i, j) = is_stable_at(erased, point(i, j));
      if (stable(i, j)) region.inside.push_back(point(i, j));
      if (i > 0 && j > 0) trace_cell(i, j);
    }
  }
  return region;
}

}  // namespace odestep
