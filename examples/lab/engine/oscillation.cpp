#include "lab/engine/oscillation.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <numbers>

namespace lab {
namespace {

using Curve = std::function<double(double)>;

double value_of(const scenario::Values& values, const char* name) {
  const scenario::Value& value = values.at(name);
  const auto* list = std::get_if<scenario::Numbers>(&value);
  return list != nullptr ? list->front() : std::get<double>(value);
}

// (exp(z t) - 1) / z, which is smooth through z = 0.
std::complex<double> grown(std::complex<double> z, double t) {
  const std::complex<double> x = z * t;
  if (std::abs(x) > 1e-3) return (std::exp(x) - 1.0) / z;
  return t * (1.0 + x / 2.0 * (1.0 + x / 3.0 * (1.0 + x / 4.0 * (1.0 + x / 5.0))));
}

// The divided difference (exp(a t) - exp(b t)) / (a - b), without overflow on the way.
std::complex<double> between(std::complex<double> a, std::complex<double> b, double t) {
  if (a.real() < b.real()) std::swap(a, b);
  return std::exp(a * t) * grown(b - a, t);
}

// With the roots a and b of s^2 + 2 zeta omega0 s + omega0^2, the motion is a sum of divided
// differences of exp(s t). So critical damping and resonance are no special cases.
Curve linear_oscillation(const scenario::Values& values) {
  const double omega0 = value_of(values, "omega0");
  const double sigma = value_of(values, "zeta") * omega0;
  const double f = value_of(values, "f");
  const double q0 = value_of(values, "q");
  const double v0 = value_of(values, "v");
  const std::complex<double> root =
      std::sqrt(std::complex<double>((sigma - omega0) * (sigma + omega0)));
  const std::complex<double> a = -sigma + root;
  const std::complex<double> b = -sigma - root;
  const std::complex<double> drive(0, std::abs(value_of(values, "Omega")));
  return [=](double t) {
    const std::complex<double> impulse = between(a, b, t);
    const std::complex<double> forced =
        drive == b ? t * t / 2 : (between(drive, a, t) - impulse) / (drive - b);
    return (q0 * std::exp(a * t) + (v0 - a * q0) * impulse + f * forced).real();
  };
}

// Jacobi's amplitude for a parameter m < 1, by the arithmetic-geometric mean (Abramowitz and
// Stegun, 16.4).
double jacobi_amplitude(double u, double m) {
  std::array<double, 12> ratios{};
  double a = 1;
  double b = std::sqrt(1 - m);
  for (double& ratio : ratios) {
    ratio = (a - b) / (a + b);
    const double mean = (a + b) / 2;
    b = std::sqrt(a * b);
    a = mean;
  }
  double phi = std::ldexp(a * u, static_cast<int>(ratios.size()));
  for (std::size_t n = ratios.size(); n > 0; --n)
    phi = (phi + std::asin(ratios[n - 1] * std::sin(phi))) / 2;
  return phi;
}

// q = A cn(W t + phase | m), where the addition theorem puts the start in the phase's place.
Curve duffing_oscillation(const scenario::Values& values) {
  const double omega0 = value_of(values, "omega0");
  const double a = value_of(values, "a");
  const double q0 = value_of(values, "q");
  const double v0 = value_of(values, "v");
  const double stiffening = 1 + a * q0 * q0;
  const double square = stiffening * stiffening + 2 * a * v0 * v0 / (omega0 * omega0);
  // A softening spring can let the mass escape.
  if (omega0 == 0 || stiffening <= 0 || square <= 0) return {};
  const double peak_stiffening = std::sqrt(square);  // 1 + a A^2
  const double rate = std::abs(omega0) * std::sqrt(peak_stiffening);
  const double m = (peak_stiffening - 1) / (2 * peak_stiffening);
  const double lag = (peak_stiffening - stiffening) / (2 * peak_stiffening);
  return [=](double t) {
    const double phi = jacobi_amplitude(rate * t, m);
    const double sn = std::sin(phi);
    const double dn = std::sqrt(1 - m * sn * sn);
    return (q0 * std::cos(phi) + v0 / rate * sn * dn) / (1 - lag * sn * sn);
  };
}

}  // namespace

Curve exact_position(std::string_view model, const scenario::Values& values) {
  if (model == "oscillator") return linear_oscillation(values);
  return model == "duffing" ? duffing_oscillation(values) : Curve{};
}

std::optional<double> stroboscope_period(std::string_view model, const scenario::Values& values) {
  const bool can_be_forced = model == "oscillator" || model == "duffing_forced";
  double rate = can_be_forced && value_of(values, "f") != 0 ? value_of(values, "Omega") : 0;
  if (rate == 0 && values.contains("omega0")) rate = value_of(values, "omega0");
  if (rate == 0) return {};
  return 2 * std::numbers::pi / std::abs(rate);
}

}  // namespace lab
