// A chain of masses on hardening springs, and the gradient of a loss in their stiffnesses k:
//
//   q_i'' = s_(i+1) - s_i - 0.05 q_i',   s_i = k_i d_i + d_i^3,   d_i = q_i - q_(i-1)
//
// It is fixed at one end, and the loss is half the sum of q_i^2 at the end time. As a Problem, its
// start is k and its end is the gradient.
#pragma once

#include <array>
#include <cstddef>
#include <string>

#include "harness/problem.hpp"

namespace bench::gradient {

inline constexpr double end = 10;
inline constexpr double damping = 0.05;
inline constexpr std::array sizes{50, 1000};

inline std::string name_of(int n) { return "gradient-" + std::to_string(n); }

Numbers stiffnesses(int n);
Numbers initial_state(int n);  // q, then v
Problem problem(int n);

// Each spring is worked out at both its ends, so that the loops vectorise.
template <class K, class T>
void accelerations(std::ptrdiff_t n, const K* k, const T* q, const T* v, T* __restrict a) {
  const auto pull = [&](std::ptrdiff_t i, const T& d) { return d * (k[i] + d * d); };
  a[0] = pull(1, q[1] - q[0]) - pull(0, q[0]) - damping * v[0];
  for (std::ptrdiff_t i = 1; i < n - 1; ++i)
    a[i] = pull(i + 1, q[i + 1] - q[i]) - pull(i, q[i] - q[i - 1]) - damping * v[i];
  a[n - 1] = -pull(n - 1, q[n - 1] - q[n - 2]) - damping * v[n - 1];
}

template <class T>
void derivative(std::ptrdiff_t n, const T* k, const T* y, T* __restrict dydt) {
  for (std::ptrdiff_t i = 0; i < n; ++i) dydt[i] = y[n + i];
  accelerations(n, k, y, y + n, dydt + n);
}

// The adjoint equations, by hand. Their unknowns are the loss's derivatives in q and in v.
template <class T>
void adjoint(std::ptrdiff_t n, const T* k, const T* q, const T* lambda, T* __restrict rates) {
  const T* const w = lambda + n;
  const auto pull = [&](std::ptrdiff_t i, T d, T change) { return (k[i] + 3 * d * d) * change; };
  const auto inner = [&](std::ptrdiff_t i) { return pull(i, q[i] - q[i - 1], w[i] - w[i - 1]); };
  rates[0] = pull(0, q[0], w[0]) - inner(1);
  for (std::ptrdiff_t i = 1; i < n - 1; ++i) rates[i] = inner(i) - inner(i + 1);
  rates[n - 1] = inner(n - 1);
  for (std::ptrdiff_t i = 0; i < n; ++i) rates[n + i] = damping * w[i] - lambda[i];
}

// Integrated from the end back to the start, these rates give the gradient.
template <class T>
void quadrature(std::ptrdiff_t n, const T* q, const T* lambda, T* __restrict rates) {
  const T* const w = lambda + n;
  rates[0] = q[0] * w[0];
  for (std::ptrdiff_t i = 1; i < n; ++i) rates[i] = (q[i] - q[i - 1]) * (w[i] - w[i - 1]);
}

}  // namespace bench::gradient
