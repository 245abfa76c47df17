#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "harness/problem.hpp"
#include "harness/solver.hpp"

// Unit masses in a row, fixed at one end. Link i joins mass i to the one before it, and at a
// stretch d it pulls with (k + 1000 d^2) d + c d'. Soft links and stiff ones alternate.
namespace bench::stiff_chain {

inline constexpr const char* name = "chain";
inline constexpr int masses = 1000;
inline constexpr double end = 10;

inline constexpr std::array<double, 2> stiffness{100, 1e8};
inline constexpr std::array<double, 2> damping{1, 1e5};
inline constexpr double hardening = 1000;

// Neighbouring masses lie `stride` apart in q, v and a.
template <std::ptrdiff_t stride, class T>
void accelerations(std::ptrdiff_t n, const T* __restrict q, const T* __restrict v,
                   T* __restrict a) {
  const auto pull = [](std::ptrdiff_t i, const T& d, const T& rate) -> T {
    return (stiffness[i % 2] + hardening * d * d) * d + damping[i % 2] * rate;
  };
  T behind = pull(0, q[0], v[0]);
  for (std::ptrdiff_t i = 1; i < n; ++i) {
    const std::ptrdiff_t here = stride * i;
    const T ahead = pull(i, q[here] - q[here - stride], v[here] - v[here - stride]);
    a[here - stride] = ahead - behind;
    behind = ahead;
  }
  a[stride * (n - 1)] = -behind;
}

// The first-order form for band solvers, with y = (v0, q0, v1, q1, ...). No order gives a narrower
// band, and this one has the fewer diagonals below, which is the cheaper side for LU.
struct Interleaved {
  static constexpr int size = 2 * masses;
  static constexpr int lower = 2;
  static constexpr int upper = 3;

  // Where component i of (q, v) goes.
  static constexpr int place(int i) { return i < masses ? 2 * i + 1 : 2 * (i - masses); }

  template <class T>
  static void derivative(const T* __restrict y, T* __restrict dydt) {
    accelerations<2>(masses, y + 1, y, dydt);
    for (int v = 0; v < size; v += 2) dydt[v + 1] = y[v];
  }

  // J must be zero at first.
  template <class T, class Matrix>
  static void jacobian(const T* y, Matrix&& J) {
    for (int i = 0; i < masses; ++i) {
      const int v = 2 * i;
      const int q = v + 1;
      const T d = i == 0 ? y[q] : y[q] - y[q - 2];
      const T k = stiffness[i % 2] + 3 * hardening * d * d;
      const double c = damping[i % 2];
      J(q, v) = 1;
      J(v, q) = -k;
      J(v, v) = -c;
      if (i == 0) continue;
      J(v, q - 2) = J(v - 2, q) = k;
      J(v, v - 2) = J(v - 2, v) = c;
      J(v - 2, q - 2) -= k;
      J(v - 2, v - 2) -= c;
    }
  }
};

// (q, v) for n masses: a standing wave whose length does not depend on n.
Numbers start(int n);

Problem problem();

// Our methods, for a state of any size, from t = 0 to `until`.
std::vector<Solver> our_solvers(double until);

}  // namespace bench::stiff_chain
