// The siege trebuchet's range as a function of its counterweight, for a solver with root finding.
#pragma once

#include <array>
#include <cmath>
#include <numbers>

#include "harness/problem.hpp"

namespace bench {

// Its one-component state goes in as the counterweight's mass and comes out as the range.
Problem siege_problem();

// Only what the range needs: no stops, no loads, and no swinging on after the release.
template <class T>
struct Siege {
  enum Phase { sliding, slinging, flying };

  T m1;
  Phase phase = sliding;

  static constexpr const char* name = "siege";
  static constexpr T m = 15, mb = 100, l1 = 1.2, l2 = 5.7, l3 = 4, l4 = 1.4, l5 = 5, g = 9.81;
  static constexpr T pi = std::numbers::pi_v<T>;
  static constexpr T lb = (l2 - l1) / 2;
  static constexpr T Ib = mb * (lb * lb + (l1 + l2) * (l1 + l2) / 12);
  T drag = T(1.225) * T(0.5) * pi * std::pow(3 * m / (4 * pi * 2500), T(2) / 3) / (2 * m);

  static std::array<T, 6> start() {
    const T dip = std::asin(l3 / l2);
    return {pi / 2 + dip, dip, pi / 2 - dip, 0, 0, 0};
  }

  // The projectile's x, y and their rates.
  static std::array<T, 4> projectile(const T* y) {
    const T sa = std::sin(y[0]);
    const T ca = std::cos(y[0]);
    const T ss = std::sin(y[1] - y[0]);
    const T cs = std::cos(y[1] - y[0]);
    const T whirl = y[4] - y[3];
    return {-l2 * sa - l5 * ss, l3 + l2 * ca - l5 * cs, -l2 * ca * y[3] - l5 * cs * whirl,
            -l2 * sa * y[3] + l5 * ss * whirl};
  }

  // Returns the ground's force.
  T derivative(const T* y, T* dydt) const {
    if (phase == flying) {
      const T resistance = drag * std::sqrt(y[2] * y[2] + y[3] * y[3]);
      dydt[0] = y[2];
      dydt[1] = y[3];
      dydt[2] = -resistance * y[2];
      dydt[3] = -resistance * y[3] - g;
      return 0;
    }
    const T sa = std::sin(y[0]);
    const T ca = std::cos(y[0]);
    const T sb = std::sin(y[1]);
    const T cb = std::cos(y[1]);
    const T sc = std::sin(y[2]);
    const T cc = std::cos(y[2]);
    const T ss = sb * ca - cb * sa;
    const T link = m1 * l1 * l4;
    const T sling = m * l2 * l5;
    const T m22 = m * l5 * l5;
    const T m33 = m1 * l4 * l4;
    const T m12 = sling * cb - m22;
    const T m13 = m33 - link * cc;
    const T m11 = Ib + m1 * l1 * l1 + m * l2 * l2 + m22 + m33 - 2 * link * cc - 2 * sling * cb;
    const T k2 = m12 / m22;
    const T k3 = m13 / m33;
    const T inverse = 1 / (m11 - k2 * m12 - k3 * m13);
    const auto solve = [&](T w1, T w2, T w3) {
      const T first = (w1 - k2 * w2 - k3 * w3) * inverse;
      return std::array{first, w2 / m22 - k2 * first, w3 / m33 - k3 * first};
    };
    const T sling_weight = m * g * l5 * ss;
    const T link_weight = m1 * g * l4 * (sa * cc + ca * sc);
    auto a = solve(g * (m * l2 + mb * lb - m1 * l1) * sa + sling_weight + link_weight -
                       link * sc * y[5] * (2 * y[3] + y[5]) - sling * sb * y[4] * (2 * y[3] - y[4]),
                   sling * sb * y[3] * y[3] - sling_weight, link * sc * y[3] * y[3] + link_weight);
    T ground = 0;
    if (phase == sliding) {
      const T n1 = -l2 * sa - l5 * ss;
      const T n2 = l5 * ss;
      const T whirl = y[4] - y[3];
      const T bias = l5 * (cb * ca + sb * sa) * whirl * whirl - l2 * ca * y[3] * y[3];
      const auto z = solve(n1, n2, 0);
      ground = -(n1 * a[0] + n2 * a[1] + bias) / (n1 * z[0] + n2 * z[1]);
      for (int i = 0; i < 3; ++i) a[i] += ground * z[i];
    }
    for (int i = 0; i < 3; ++i) {
      dydt[i] = y[3 + i];
      dydt[3 + i] = a[i];
    }
    return ground;
  }

  // Falls through zero at the end of the phase.
  T remaining(const T* y) const {
    if (phase == flying) return y[1];
    if (phase == sliding) return derivative(y, std::array<T, 6>{}.data());
    const auto ball = projectile(y);
    return -std::fmin((ball[2] - ball[3]) / std::numbers::sqrt2_v<T>, ball[1] - l3);
  }
};

}  // namespace bench
