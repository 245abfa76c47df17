#include "problems/extrapolation.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <utility>
#include <vector>

namespace bench {
namespace {

using Real = long double;
constexpr int levels = 7;  // order 14

// The change of y over h. Changes are small, so extrapolating them magnifies less rounding error
// than extrapolating states would.
Exact midpoint_change(const ExactDerivative& f, Real t, const Exact& y, Real h, int substeps) {
  const Real substep = h / substeps;
  Exact older(y.size());
  Exact newer(y.size());
  Exact point(y.size());
  Exact slope(y.size());
  for (int m = 0; m < substeps; ++m) {
    for (std::size_t i = 0; i < y.size(); ++i) point[i] = y[i] + newer[i];
    f(t + m * substep, point.data(), slope.data());
    const Real stride = m == 0 ? substep : 2 * substep;
    for (std::size_t i = 0; i < y.size(); ++i) older[i] += stride * slope[i];
    std::swap(older, newer);
  }
  return newer;
}

// Neville's scheme in place: entry 0 has the highest order, entry 1 the next.
std::vector<Exact> extrapolated_changes(const ExactDerivative& f, Real t, const Exact& y, Real h) {
  std::vector<Exact> table;
  for (int level = 0; level < levels; ++level) {
    table.push_back(midpoint_change(f, t, y, h, 2 * (level + 1)));
    for (int j = level - 1; j >= 0; --j) {
      const Real refinement = static_cast<Real>(level + 1) / (j + 1);
      const Real weight = 1 / (refinement * refinement - 1);
      for (std::size_t i = 0; i < y.size(); ++i)
        table[j][i] = table[j + 1][i] + weight * (table[j + 1][i] - table[j][i]);
    }
  }
  return table;
}

}  // namespace

Exact extrapolate(const ExactDerivative& f, Exact y, Real end, Real tolerance) {
  Real h = end / 1000;
  for (Real t = 0; t < end;) {
    h = std::min(t + h, end) - t;
    const std::vector<Exact> changes = extrapolated_changes(f, t, y, h);
    const Real error = distance(changes[0], changes[1]) / tolerance;
    if (error <= 1) {
      t += h;
      for (std::size_t i = 0; i < y.size(); ++i) y[i] += changes[0][i];
    } else if (h < 1e-12 * end) {
      throw std::runtime_error("the reference solver cannot meet its tolerance");
    }
    h *= std::clamp(0.8L * std::pow(error, -1.0L / (2 * levels - 1)), 0.2L, 2.0L);
  }
  return y;
}

}  // namespace bench
