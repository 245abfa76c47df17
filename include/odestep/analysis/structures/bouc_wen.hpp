// A spring that yields smoothly (Wen, 1976). The force is k (r d + (1 - r) dy z), with
//
//   dy z' = d' - beta |d'| |z|^(n-1) z - (1 - beta) d' |z|^n
//
// Time drops out while d moves one way. With x the distance moved over dy, and u = z or -z so that
// it rises,
//
//   du/dx = 1 - |u|^n (beta sign(u) + 1 - beta)
#pragma once

#include <algorithm>
#include <array>
#include <cmath>

#include "spring_law.hpp"

namespace odestep {

/// The law of Bouc and Wen, whose hysteretic part tends to (1 - r) k dy.
class BoucWen {
 public:
  /// The slope falls from k towards r k, and the more sharply about dy the larger n is. Unloading
  /// from full yield, the hysteretic part starts with 2 b times its first slope.
  BoucWen(double k, double dy, double r, double n = 2, double b = 0.5)
      : stiffness(k), yield_displacement(dy), hardening(r), exponent(n), beta(b) {}

  double stiffness;
  double yield_displacement;
  double hardening;
  double exponent;  ///< n, from 1 to 100.
  double beta;      ///< Above 0 and at most 1. Wen's gamma is 1 - beta.

  /// Why the parameters are refused, or null.
  const char* check() const {
    if (!(exponent >= 1 && exponent <= 100)) return "BoucWen's exponent must be from 1 to 100";
    if (!(beta > 0 && beta <= 1)) return "BoucWen's beta must be above 0 and at most 1";
    return detail::check_hardening(hardening);
  }

  /// The force after a move straight from the committed deformation to d.
  SpringForce trial(double d) const {
    const double z = z_at(d);
    return {stiffness * (hardening * d + (1 - hardening) * yield_displacement * z),
            stiffness * (hardening + (1 - hardening) * slope(d < d_ ? -z : z))};
  }

  /// Makes that move.
  void commit(double d) {
    z_ = z_at(d);
    d_ = d;
  }

 private:
  static constexpr int columns = 5;
  static constexpr double tolerance = 1e-13;

  struct Estimate {
    double u, error;
  };

  double slope(double u) const {
    const double power = exponent == 2 ? u * u : std::pow(std::abs(u), exponent);
    return 1 - power * (u < 0 ? 1 - 2 * beta : 1);
  }

  /// A step of order up to 10: the midpoint rule, extrapolated as by Gragg, Bulirsch and Stoer.
  Estimate extrapolate(double u, double h) const {
    const double first_slope = slope(u);
    std::array<double, columns> table{};
    for (int row = 0; row < columns; ++row) {
      const int parts = 2 * (row + 1);
      const double part = h / parts;
      double before = u;
      double now = u + part * first_slope;
      for (int i = 1; i < parts; ++i) {
        const double next = before + 2 * part * slope(now);
        before = now;
        now = next;
      }
      table[row] = now;
      for (int j = row - 1; j >= 0; --j) {
        const double ratio = (row + 1.0) / (j + 1);
        table[j] = table[j + 1] + (table[j + 1] - table[j]) / (ratio * ratio - 1);
      }
      if (row > 0 && std::abs(table[0] - table[1]) <= tolerance / 512) break;
    }
    return {table[0], std::abs(table[0] - table[1])};
  }

  double z_at(double d) const {
    const double direction = d < d_ ? -1 : 1;
    double left = std::abs(d - d_) / yield_displacement;
    if (!std::isfinite(left) || check() != nullptr) return std::nan("");
    double u = direction * z_;
    double longest = 0.5 / exponent;
    while (left > 0 && u < 1 - tolerance) {
      // The slope is not smooth at u = 0, so steps close in on that from one side.
      const double to_zero = u < -tolerance ? -u / std::max(1.0, slope(u)) : left;
      const double h = std::min({left, longest, to_zero});
      const Estimate next = extrapolate(u, h);
      if (next.error <= tolerance) {
        u = next.u;
        left -= h;
        if (next.error <= tolerance / 512) longest *= 2;
      } else {
        longest = h / 2;
      }
    }
    return direction * u;
  }

  double d_ = 0;
  double z_ = 0;
};

}  // namespace odestep
