// The RK4 ensemble as one would write it by hand in CUDA: a member a thread, all in registers, with
// CUDA's own sincos, no checks, and the device's memory allocated beforehand.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <memory>
#include <stdexcept>

#include "problems/adaptive_ensemble.hpp"
#include "problems/ensemble.hpp"
#include "problems/pendulum.hpp"

namespace bench::ensemble {

// PendulumFormula<2> written out. Its masses and lengths are data here too.
struct KernelPendulum {
  double g = gravity;
  double length[2]{1, 1};
  double inverse_length[2]{1, 1};
  double mass_ratio = 1;

  __host__ __device__ void operator()(const double* y, double* dydt) const {
    double s[2];
    double c[2];
    sincos(y[0], &s[0], &c[0]);
    sincos(y[1] - y[0], &s[1], &c[1]);
    const double top_load = length[0] * y[2] * y[2] + g * c[0];
    const double bottom = mass_ratio * (length[1] * y[3] * y[3] + c[1] * top_load) /
                          (1 + mass_ratio - mass_ratio * c[1] * c[1]);
    const double top = top_load + c[1] * bottom;
    dydt[0] = y[2];
    dydt[1] = y[3];
    dydt[2] = (bottom * s[1] - g * s[0]) * inverse_length[0];
    dydt[3] = -top * s[1] * inverse_length[1];
  }
};

__host__ __device__ inline void march_rk4(const KernelPendulum& f, double* member) {
  constexpr int n = state_size;
  double y[n];
  for (int i = 0; i < n; ++i) y[i] = member[i];
  for (int taken = 0; taken < steps; ++taken) {
    double k[4][n];
    double stage[n];
    f(y, k[0]);
    for (int i = 0; i < n; ++i) stage[i] = y[i] + step / 2 * k[0][i];
    f(stage, k[1]);
    for (int i = 0; i < n; ++i) stage[i] = y[i] + step / 2 * k[1][i];
    f(stage, k[2]);
    for (int i = 0; i < n; ++i) stage[i] = y[i] + step * k[2][i];
    f(stage, k[3]);
    for (int i = 0; i < n; ++i) y[i] += step / 6 * (k[0][i] + 2 * (k[1][i] + k[2][i]) + k[3][i]);
  }
  for (int i = 0; i < n; ++i) member[i] = y[i];
}

static __global__ void rk4_kernel(KernelPendulum f, double* states, std::size_t count) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) march_rk4(f, states + i * state_size);
}

inline void expect_success(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

inline Workload kernel_side(const Numbers& starts) {
  const std::size_t bytes = starts.size() * sizeof(double);
  double* memory = nullptr;
  expect_success(cudaMalloc(&memory, bytes));
  const std::shared_ptr<double> states(memory, [](double* unused) { cudaFree(unused); });
  auto ends = std::make_shared<Numbers>(starts.size());
  const auto run = [&starts, bytes, states, ends] {
    constexpr unsigned block = 128;
    const std::size_t count = starts.size() / state_size;
    const auto blocks = static_cast<unsigned>((count + block - 1) / block);
    expect_success(cudaMemcpy(states.get(), starts.data(), bytes, cudaMemcpyHostToDevice));
    rk4_kernel<<<blocks, block>>>(KernelPendulum{}, states.get(), count);
    expect_success(cudaGetLastError());
    expect_success(cudaMemcpy(ends->data(), states.get(), bytes, cudaMemcpyDeviceToHost));
  };
  return {run, [ends] { return *ends; }};
}

}  // namespace bench::ensemble
