// Large stiff problems on grids.
#pragma once

#include "common.hpp"

namespace test {

/// u' = the Laplacian of u, on the n^3 inner points of a unit cube whose faces are at 0.
struct HeatCube {
  int n;

  void operator()(double, const Vector& u, Vector& out) const {
    const double* const x = u.data();
    const double scale = (n + 1.0) * (n + 1.0);
    const int plane = n * n;
    for (int k = 0, at = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) {
        for (int i = 0; i < n; ++i, ++at) {
          const double along = (i > 0 ? x[at - 1] : 0) + (i + 1 < n ? x[at + 1] : 0);
          const double across = (j > 0 ? x[at - n] : 0) + (j + 1 < n ? x[at + n] : 0);
          const double up = (k > 0 ? x[at - plane] : 0) + (k + 1 < n ? x[at + plane] : 0);
          out.data()[at] = scale * (along + across + up - 6 * x[at]);
        }
      }
    }
  }

  /// The p-th mode of one direction at the time t.
  Vector wave(int p, double t) const {
    const double angle = p * pi / (n + 1);
    const double decay = std::exp(-t * std::pow(2 * (n + 1) * std::sin(angle / 2), 2));
    return decay * (angle * Vector::LinSpaced(n, 1, n)).array().sin();
  }

  Vector product(const Vector& x, const Vector& y, const Vector& z) const {
    Vector u(n * n * n);
    for (int at = 0; at < u.size(); ++at) u[at] = x[at % n] * y[at / n % n] * z[at / n / n];
    return u;
  }

  Vector mode(int p, int q, int r, double t) const {
    return product(wave(p, t), wave(q, t), wave(r, t));
  }

  Vector four_modes(double t) const {
    return mode(1, 1, 1, t) + 0.5 * mode(2, 3, 1, t) + 0.25 * mode(5, 4, 7, t) +
           0.1 * mode(n, n, n, t);
  }

  /// What becomes of u = 1.
  Vector cooled(double t) const {
    Vector line = Vector::Zero(n);
    for (int p = 1; p <= n; p += 2)
      line += 2.0 / (n + 1) / std::tan(p * pi / (n + 1) / 2) * wave(p, t);
    return product(line, line, line);
  }
};

/// Hairer and Wanner's, on a periodic n by n grid: all of u, and then all of v.
struct BrusselatorGrid {
  int n;

  void operator()(double t, const Vector& y, Vector& out) const {
    const int cells = n * n;
    const double* const u = y.data();
    const double* const v = u + cells;
    double* const rates = out.data();
    for (int j = 0; j < n; ++j) {
      const int row = j * n;
      const int south = j > 0 ? row - n : cells - n;
      const int north = j + 1 < n ? row + n : 0;
      const double dy = static_cast<double>(j) / n - 0.6;
      for (int i = 0; i < n; ++i) {
        const int at = row + i;
        const int west = i > 0 ? at - 1 : row + n - 1;
        const int east = i + 1 < n ? at + 1 : row;
        const double spread_u = u[west] + u[east] + u[south + i] + u[north + i] - 4 * u[at];
        const double spread_v = v[west] + v[east] + v[south + i] + v[north + i] - 4 * v[at];
        const double dx = static_cast<double>(i) / n - 0.3;
        const double source = t >= 1.1 && dx * dx + dy * dy <= 0.01 ? 5 : 0;
        const double reaction = u[at] * u[at] * v[at];
        rates[at] = 1 + reaction - 4.4 * u[at] + 0.1 * cells * spread_u + source;
        rates[cells + at] = 3.4 * u[at] - reaction + 0.1 * cells * spread_v;
      }
    }
  }

  double along(int cell) const { return static_cast<double>(cell % n) / n; }
  double across(int cell) const { return static_cast<double>(cell - cell % n) / n / n; }

  Vector start() const {
    Vector y(2 * n * n);
    for (int cell = 0; cell < n * n; ++cell) {
      y[cell] = 22 * across(cell) * std::pow(1 - across(cell), 1.5);
      y[n * n + cell] = 27 * along(cell) * std::pow(1 - along(cell), 1.5);
    }
    return y;
  }

  /// The means of u and v, their values at the origin, and those at (5/16, 5/8).
  Vector summary(const Vector& y) const {
    const int cells = n * n;
    const int place = 5 * n / 8 * n + 5 * n / 16;
    return ode::vec(y.head(cells).mean(), y.tail(cells).mean(), y[0], y[cells], y[place],
                    y[cells + place]);
  }
};

}  // namespace test
