// What nearly every test needs.
#pragma once

#include <cmath>
#include <limits>
#include <numbers>
#include <odestep/odestep.hpp>
#include <random>
#include <string>

#include "catch.hpp"

namespace ode = odestep;

namespace test {

using Vector = ode::Vec<double>;

inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();
inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double pi = std::numbers::pi;

/// The largest difference between two vectors or matrices; NaN if either has one.
template <class A, class B>
double distance(const A& a, const B& b) {
  if (a.size() != b.size()) return infinity;
  return static_cast<double>((a - b).cwiseAbs().template maxCoeff<Eigen::PropagateNaN>());
}

/// The larger of two errors. Unlike std::max, it never drops a NaN.
inline double worse(double a, double b) { return std::isnan(a) || a > b ? a : b; }

inline bool mentions(const std::string& message, const std::string& words) {
  return message.find(words) != std::string::npos;
}

/// Seeded, so that a property test sees the same cases every time.
class Random {
 public:
  explicit Random(unsigned seed) : engine_(seed) {}

  double between(double low, double high) {
    return low + (high - low) * std::ldexp(static_cast<double>(engine_() >> 11), -53);
  }

  Vector vector(ode::Index size, double low, double high) {
    Vector x(size);
    for (double& value : x) value = between(low, high);
    return x;
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace test
