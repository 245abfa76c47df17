#pragma once

#include <array>
#include <cmath>

#include "problems/pendulum.hpp"
#include "problems/sines.hpp"

// The equations of the non-stiff problems, for any scalar; non_stiff.cpp has their starts.
// `first_step` is a good guess, for the peers that cannot make their own.
namespace bench {

template <class Sines = StandardSines>
struct TriplePendulum : PendulumFormula<3, Sines> {
  static constexpr const char* name = "pendulum";
  static constexpr double end = 5;
  static constexpr double first_step = 0.05;
};

template <class Sines = StandardSines>
struct Duffing {
  static constexpr const char* name = "duffing";
  static constexpr double end = 30;
  static constexpr double first_step = 0.2;
  static constexpr int coordinates = 1;

  double delta = 0.3;
  double k1 = -1;
  double k3 = 1;
  double f = 0.5;
  double omega = 1.2;

  template <class T>
  void operator()(T t, const T* q, const T* v, T* a) const {
    a[0] = f * Sines::cos(omega * t) - delta * v[0] - q[0] * (k1 + k3 * q[0] * q[0]);
  }
};

// Hairer, Norsett and Wanner, Solving Ordinary Differential Equations I, section II.0.
struct Arenstorf {
  static constexpr const char* name = "arenstorf";
  static constexpr double end = 17.0652165601579625588917206249;
  static constexpr double first_step = 2e-4;
  static constexpr int coordinates = 2;
  static constexpr double moon = 0.012277471;
  static constexpr double earth = 1 - moon;

  template <class T>
  void operator()(T /*t*/, const T* q, const T* v, T* a) const {
    using std::sqrt;
    const T x = q[0];
    const T y = q[1];
    const T to_earth = (x + moon) * (x + moon) + y * y;
    const T to_moon = (x - earth) * (x - earth) + y * y;
    const T earth_pull = earth / (to_earth * sqrt(to_earth));
    const T moon_pull = moon / (to_moon * sqrt(to_moon));
    const T ax = x + 2 * v[1] - earth_pull * (x + moon) - moon_pull * (x - earth);
    const T ay = y - 2 * v[0] - (earth_pull + moon_pull) * y;
    a[0] = ax;
    a[1] = ay;
  }
};

// Mazzia and Magherini, Test Set for Initial Value Problem Solvers. Body i (from 0) has mass i + 1;
// q holds every x, then every y.
struct Pleiades {
  static constexpr const char* name = "pleiades";
  static constexpr double end = 3;
  static constexpr double first_step = 0.05;
  static constexpr int bodies = 7;
  static constexpr int coordinates = 2 * bodies;

  template <class T>
  void operator()(T /*t*/, const T* q, const T* /*v*/, T* a) const {
    using std::sqrt;
    std::array<T, coordinates> sum{};
    for (int i = 0; i < bodies; ++i) {
      for (int j = i + 1; j < bodies; ++j) {
        const T dx = q[j] - q[i];
        const T dy = q[bodies + j] - q[bodies + i];
        const T squared = dx * dx + dy * dy;
        const T inverse_cube = 1 / (squared * sqrt(squared));
        const T fx = dx * inverse_cube;
        const T fy = dy * inverse_cube;
        sum[i] += (j + 1) * fx;
        sum[j] -= (i + 1) * fx;
        sum[bodies + i] += (j + 1) * fy;
        sum[bodies + j] -= (i + 1) * fy;
      }
    }
    for (int i = 0; i < coordinates; ++i) a[i] = sum[i];
  }
};

// Euler's equations of a free rigid body, as Krogh posed them. From (0, 1, 1) the solution is
// Jacobi's (sn, cn, dn) of parameter m, whose quarter period is the elliptic integral K(m).
struct RigidBody {
  static constexpr const char* name = "rigidbody";
  static constexpr double m = 0.51;
  static constexpr double quarter_period = 1.862640802332738552030281220579;
  static constexpr double end = 29 * quarter_period;
  static constexpr double first_step = 0.2;
  static constexpr int size = 3;

  template <class T>
  void operator()(T /*t*/, const T* __restrict y, T* __restrict dydt) const {
    dydt[0] = y[1] * y[2];
    dydt[1] = -y[0] * y[2];
    dydt[2] = -m * y[0] * y[1];
  }
};

}  // namespace bench
