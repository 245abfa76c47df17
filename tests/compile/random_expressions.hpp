// Seeded models of three unknowns that use every operation, on any scalar.
#pragma once

#include <array>
#include <cstdint>
#include <odestep/compile.hpp>
#include <random>
#include <vector>

namespace test {

inline constexpr int operation_count = 36;
inline constexpr int expression_count = 150;

template <class T>
T operate(int operation, const T& a, const T& b, const T& c) {
  using namespace odestep::math;
  switch (operation) {
    case 0:
      return a + b;
    case 1:
      return a - b;
    case 2:
      return a * b;
    case 3:
      return a / b;
    case 4:
      return -a;
    case 5:
      return abs(a);
    case 6:
      return sqrt(a);
    case 7:
      return floor(a);
    case 8:
      return ceil(a);
    case 9:
      return sin(a);
    case 10:
      return cos(a);
    case 11:
      return tan(a);
    case 12:
      return asin(a);
    case 13:
      return acos(a);
    case 14:
      return atan(a);
    case 15:
      return sinh(a);
    case 16:
      return cosh(a);
    case 17:
      return tanh(a);
    case 18:
      return exp(a);
    case 19:
      return expm1(a);
    case 20:
      return log(a);
    case 21:
      return log1p(a);
    case 22:
      return cbrt(a);
    case 23:
      return min(a, b);
    case 24:
      return max(a, b);
    case 25:
      return copysign(a, b);
    case 26:
      return pow(a, b);
    case 27:
      return atan2(a, b);
    case 28:
      return hypot(a, b);
    case 29:
      return pow(a, 3);
    case 30:
      return pow(a, -1.5);
    case 31:
      return pow(a, 0.5);
    case 32:
      return pow(a, 2.3);
    case 33:
      return select(a < b || !(c >= a), b, c);
    case 34:
      return select(a <= b && b != c, a, c);
    default:
      return select(isfinite(a) && (b > c || a == c), T(1), T(2));
  }
}

/// Row k is operation k of (y[0], y[1], y[2]).
struct EachOperation {
  template <class T>
  void operator()(const T&, const odestep::Vec<T>& y, odestep::Vec<T>& out) const {
    for (int k = 0; k < operation_count; ++k) out[k] = operate(k, y[0], y[1], y[2]);
  }
};

class RandomExpression {
 public:
  /// Each result is moved by this share, one way or the other, to show what rounding could do.
  double disturbance = 0;
  std::uint64_t signs = 0;

  explicit RandomExpression(int seed) {
    std::mt19937 engine(seed);
    const auto below = [&](std::size_t count) { return static_cast<int>(engine() % count); };
    for (double& constant : constants_)
      constant = below(3) == 0 ? below(5) - 2 : below(400) / 99.0 - 2;
    // The long ones need more registers than there are.
    steps_.resize(seed % 10 == 0 ? 400 : 5 + below(30));
    for (std::size_t i = 0; i < steps_.size(); ++i) {
      const std::size_t known = 4 + constants_.size() + i;
      const int kind = below(steps_.size() > 100 ? 40 : 2);
      steps_[i] = {kind == 0   ? below(operation_count)
                   : kind < 20 ? below(3)
                               : 9 + below(2),
                   below(known), below(known), below(known)};
    }
  }

  template <class T>
  void operator()(const T& t, const odestep::Vec<T>& y, odestep::Vec<T>& out) const {
    using namespace odestep::math;
    std::vector<T> values{t, y[0], y[1], y[2]};
    values.insert(values.end(), constants_.begin(), constants_.end());
    for (const auto& [operation, a, b, c] : steps_) {
      const double share = (signs >> values.size() % 64 & 1) != 0 ? disturbance : -disturbance;
      // Arithmetic gives a NaN either sign, which copysign would show.
      const T second = operation == 25 ? select(isfinite(values[b]), values[b], T(1)) : values[b];
      const T result = operate(operation, values[a], second, values[c]);
      values.push_back(share == 0 ? result : result * (1 + share));
    }
    const std::size_t last = values.size() - 1;
    out[0] = values[last];
    out[1] = values[last - 1] * values[last - 2];
    out[2] = values[last - 3];
    for (std::size_t i = last; steps_.size() > 100 && i > last - 50; --i) out[2] += values[i];
  }

 private:
  std::array<double, 3> constants_{};
  std::vector<std::array<int, 4>> steps_;
};

/// What emit_cpp has made of EachOperation, and then of each random expression.
using Emitted = void (*)(double t, const double* y, double* dydt);
Emitted emitted(int index);

}  // namespace test
