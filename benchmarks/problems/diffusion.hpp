#pragma once

#include <cmath>
#include <cstddef>
#include <utility>
#include <vector>

#include "harness/problem.hpp"

// Two large stiff systems on grids. Each has its right side on plain pointers, and lists its
// Jacobian.
namespace bench::diffusion {

// u' = (the six neighbours - 6 u) / h^2 on the n^3 inner points of a unit cube whose faces are at
// 0.
struct Heat {
  static constexpr const char* name = "heat";
  static constexpr double end = 0.1;
  int n;

  int size() const { return n * n * n; }
  double rate() const { return (n + 1.0) * (n + 1.0); }

  void derivative(double /*t*/, const double* __restrict u, double* __restrict dudt) const {
    const std::ptrdiff_t plane = std::ptrdiff_t{n} * n;
    const double scale = rate();
    for (int k = 0; k < n; ++k) {
      for (int j = 0; j < n; ++j) {
        const std::ptrdiff_t first = k * plane + std::ptrdiff_t{j} * n;
        const double* const row = u + first;
        const double* const south = j > 0 ? row - n : face.data();
        const double* const north = j + 1 < n ? row + n : face.data();
        const double* const below = k > 0 ? row - plane : face.data();
        const double* const above = k + 1 < n ? row + plane : face.data();
        const auto set = [&](int i, double along) {
          dudt[first + i] =
              scale * (along + south[i] + north[i] + below[i] + above[i] - 6 * row[i]);
        };
        set(0, row[1]);
        for (int i = 1; i + 1 < n; ++i) set(i, row[i - 1] + row[i + 1]);
        set(n - 1, row[n - 2]);
      }
    }
  }

  // The Jacobian at y, times x.
  void jacobian_times(const double* /*y*/, const double* x, double* out) const {
    derivative(0, x, out);
  }

  // Calls add(row, column, value), row by row.
  void jacobian(const double* /*u*/, const auto& add) const {
    for (int at = 0; at < size(); ++at) {
      add(at, at, -6 * rate());
      for (const int stride : {1, n, n * n}) {
        if (at / stride % n > 0) add(at, at - stride, rate());
        if (at / stride % n + 1 < n) add(at, at + stride, rate());
      }
    }
  }

  std::vector<double> start() const { return std::vector<double>(size(), 1.0); }
  static std::vector<double> jumps() { return {}; }

  std::vector<double> face = std::vector<double>(n, 0.0);
};

// Hairer and Wanner's Brusselator on a periodic n by n grid: all of u, and then all of v.
struct Brusselator {
  static constexpr const char* name = "brusselator";
  static constexpr double end = 11.5;
  static constexpr double source_on = 1.1;
  int n;

  int cells() const { return n * n; }
  int size() const { return 2 * cells(); }
  double rate() const { return 0.1 * n * n; }

  void derivative(double t, const double* y, double* dydt) const {
    const double strength = t >= source_on ? 1 : 0;
    diffuse(y, dydt, [=, v = y + cells(), disc = source.data()](std::ptrdiff_t cell) {
      const double reaction = y[cell] * y[cell] * v[cell];
      return std::pair(1 + reaction - 4.4 * y[cell] + strength * disc[cell],
                       3.4 * y[cell] - reaction);
    });
  }

  void jacobian_times(const double* y, const double* x, double* out) const {
    diffuse(x, out, [=, second = cells()](std::ptrdiff_t cell) {
      const double reaction =
          y[cell] * (2 * y[second + cell] * x[cell] + y[cell] * x[second + cell]);
      return std::pair(reaction - 4.4 * x[cell], 3.4 * x[cell] - reaction);
    });
  }

  // The diffusion of both species, plus the pair local(cell).
  void diffuse(const double* __restrict y, double* __restrict out, const auto& local) const {
    const double scale = rate();
    const std::ptrdiff_t second = cells();
    for (int j = 0; j < n; ++j) {
      const std::ptrdiff_t row = std::ptrdiff_t{j} * n;
      const std::ptrdiff_t south = std::ptrdiff_t{(j + n - 1) % n} * n;
      const std::ptrdiff_t north = std::ptrdiff_t{(j + 1) % n} * n;
      const auto set = [&](int i, int west, int east) {
        const auto spread = [&](const double* x) {
          return scale *
                 (x[row + west] + x[row + east] + x[south + i] + x[north + i] - 4 * x[row + i]);
        };
        const auto [of_u, of_v] = local(row + i);
        const double first = of_u + spread(y);
        const double last = of_v + spread(y + second);
        out[row + i] = first;
        out[second + row + i] = last;
      };
      set(0, n - 1, 1);
      for (int i = 1; i + 1 < n; ++i) set(i, i - 1, i + 1);
      set(n - 1, n - 2, 0);
    }
  }

  void jacobian(const double* y, const auto& add) const {
    for (int at = 0; at < size(); ++at) {
      const int cell = at % cells();
      const double u = y[cell];
      const double v = y[cells() + cell];
      const bool is_u = at == cell;
      add(at, at, (is_u ? 2 * u * v - 4.4 : -u * u) - 4 * rate());
      add(at, is_u ? cells() + cell : cell, is_u ? u * u : 3.4 - 2 * u * v);
      for (const int step : {1, n - 1}) {
        add(at, at - cell % n + (cell + step) % n, rate());
        add(at, at - cell + (cell + step * n) % cells(), rate());
      }
    }
  }

  std::vector<double> start() const {
    std::vector<double> y(size());
    for (int cell = 0; cell < cells(); ++cell) {
      y[cell] = 22 * across(cell) * std::pow(1 - across(cell), 1.5);
      y[cells() + cell] = 27 * along(cell) * std::pow(1 - along(cell), 1.5);
    }
    return y;
  }

  static std::vector<double> jumps() { return {source_on}; }

  double along(int cell) const { return static_cast<double>(cell % n) / n; }
  double across(int cell) const { return std::floor(static_cast<double>(cell) / n) / n; }

  std::vector<double> source = [this] {
    std::vector<double> disc(cells());
    for (int cell = 0; cell < cells(); ++cell) {
      const double x = along(cell) - 0.3;
      const double y = across(cell) - 0.6;
      disc[cell] = x * x + y * y <= 0.01 ? 5 : 0;
    }
    return disc;
  }();
};

inline const Heat heat{40};
inline const Brusselator brusselator{128};

// A solve that takes longer is given up.
inline constexpr double most_seconds = 15;

// In closed form.
Exact end_of(const Heat& model);

// Those two.
std::vector<Problem> problems();

}  // namespace bench::diffusion
