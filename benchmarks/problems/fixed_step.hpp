#pragma once

#include <array>

#include "harness/workload.hpp"
#include "problems/first_order.hpp"
#include "problems/pendulum.hpp"

// Fixed-step RK4, where both sides call the very same right-hand side.
namespace bench::fixed_step {

inline constexpr int steps = 5000;
inline constexpr double step = 0.001;

// So light that the stepper's own cost shows.
struct Lorenz {
  static constexpr int size = 3;
  static constexpr std::array<double, size> start{10, 1, 1};

  void operator()(double /*t*/, const double* __restrict y, double* __restrict dydt) const {
    dydt[0] = 10 * (y[1] - y[0]);
    dydt[1] = y[0] * (28 - y[2]) - y[1];
    dydt[2] = y[0] * y[1] - 8.0 / 3 * y[2];
  }
};

struct Pendulum : FirstOrder<PendulumFormula<3>> {
  static constexpr std::array<double, size> start{2, 2, 2, 0, 0, 0};
};

template <class System>
Workload our_side();

template <class System>
Workload odeint_side();

}  // namespace bench::fixed_step
