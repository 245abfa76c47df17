#include "problems/stiff_extrapolation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <vector>

namespace bench {
namespace {

// Steps of one substep, or of few, follow stiff components poorly.
constexpr std::array euler_substeps{2, 3, 4, 5, 6, 7, 8, 9};

ExactBand jacobian_at(const StiffSystem& system, const Exact& y) {
  ExactBand jacobian(static_cast<int>(y.size()), system.lower, system.upper);
  system.jacobian(y.data(), jacobian);
  return jacobian;
}

// The change of y over h, by substeps of (I - h J) dy = h f(y).
Exact euler_change(const StiffSystem& system, ExactBand matrix, const Exact& y, long double h,
                   int substeps) {
  const long double substep = h / substeps;
  matrix.factor_shifted(substep);
  Exact change(y.size());
  Exact point(y.size());
  Exact slope(y.size());
  for (int m = 0; m < substeps; ++m) {
    for (std::size_t i = 0; i < y.size(); ++i) point[i] = y[i] + change[i];
    system.derivative(point.data(), slope.data());
    matrix.solve_in_place(slope);
    for (std::size_t i = 0; i < y.size(); ++i) change[i] += substep * slope[i];
  }
  return change;
}

// Neville's scheme in place: entry 0 has the highest order, entry 1 the next.
std::vector<Exact> extrapolated_euler_changes(const StiffSystem& system, const Exact& y,
                                              long double h) {
  const ExactBand jacobian = jacobian_at(system, y);
  std::vector<Exact> table;
  for (const int substeps : euler_substeps) {
    table.push_back(euler_change(system, jacobian, y, h, substeps));
    for (std::size_t j = table.size() - 1; j-- > 0;) {
      const long double weight = 1 / (static_cast<long double>(substeps) / euler_substeps[j] - 1);
      for (std::size_t i = 0; i < y.size(); ++i)
        table[j][i] = table[j + 1][i] + weight * (table[j + 1][i] - table[j][i]);
    }
  }
  return table;
}

// Against central differences. Columns a whole band apart share no row, so they move together.
void check_jacobian(const StiffSystem& system, const Exact& y) {
  constexpr long double nudge = 1e-7L;
  const int size = static_cast<int>(y.size());
  const int width = system.lower + system.upper + 1;
  ExactBand jacobian = jacobian_at(system, y);
  for (int first = 0; first < width; ++first) {
    const auto slope_after = [&](long double shift) {
      Exact point = y;
      for (int j = first; j < size; j += width) point[j] += shift;
      Exact slope(y.size());
      system.derivative(point.data(), slope.data());
      return slope;
    };
    const Exact above = slope_after(nudge);
    const Exact below = slope_after(-nudge);
    for (int j = first; j < size; j += width) {
      for (int i = std::max(0, j - system.upper); i < std::min(size, j + system.lower + 1); ++i) {
        const long double entry = (above[i] - below[i]) / (2 * nudge);
        if (std::abs(jacobian(i, j) - entry) > 1e-6L * (1 + std::abs(entry)))
          throw std::runtime_error("an analytic Jacobian disagrees with its differences");
      }
    }
  }
}

}  // namespace

Exact extrapolate_stiff(const StiffSystem& system, Exact y, long double end, long double rtol,
                        long double atol) {
  long double h = 1e-6L;
  for (long double t = 0; t < end;) {
    h = std::min(t + h, end) - t;
    const std::vector<Exact> changes = extrapolated_euler_changes(system, y, h);
    long double error = 0;
    for (std::size_t i = 0; i < y.size(); ++i) {
      const long double gap = std::abs(changes[0][i] - changes[1][i]);
      error =
          std::isfinite(gap) ? std::max(error, gap / (atol + rtol * std::abs(y[i]))) : HUGE_VALL;
    }
    if (error <= 1) {
      t += h;
      for (std::size_t i = 0; i < y.size(); ++i) y[i] += changes[0][i];
    } else if (h <= 1e-17L * t) {
      throw std::runtime_error("the stiff reference solver cannot meet its tolerance");
    }
    h *= std::clamp(0.8L * std::pow(error, -1.0L / euler_substeps.size()), 0.2L, 3.0L);
  }
  check_jacobian(system, y);
  return y;
}

}  // namespace bench
