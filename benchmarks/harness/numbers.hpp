#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <random>
#include <vector>

namespace bench {

using Numbers = std::vector<double>;
using Table = std::vector<Numbers>;

// The largest difference of a component; infinite if the sizes differ or a value is not finite.
template <class A, class B>
double distance(const std::vector<A>& a, const std::vector<B>& b) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  if (a.size() != b.size()) return infinity;
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto gap = static_cast<double>(std::abs(a[i] - b[i]));
    if (!std::isfinite(gap)) return infinity;
    largest = std::max(largest, gap);
  }
  return largest;
}

inline double geometric_mean(const Numbers& values) {
  double sum = 0;
  for (const double value : values) sum += std::log(value);
  return std::exp(sum / static_cast<double>(values.size()));
}

// The same numbers in every run, so that errors and counts can be compared between runs.
inline Table uniform_table(std::size_t rows, std::size_t columns, double low, double high) {
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<double> uniform(low, high);
  Table table(rows, Numbers(columns));
  for (Numbers& row : table)
    for (double& value : row) value = uniform(engine);
  return table;
}

}  // namespace bench
