// Pendulums from their Lagrangian, one on each thread of a GPU.
//   nvcc -std=c++20 -O2 --expt-relaxed-constexpr -diag-suppress 20012 -arch=native
//        -I odestep/include -I /usr/include/eigen3 on_gpu.cu
#include <iostream>
#include <odestep/cuda.hpp>

namespace ode = odestep;
using namespace ode::math;

// A struct rather than a lambda, and marked for both sides. It serves `solve` as it stands.
struct Swing {
  template <class Coordinates>
  ODESTEP_HOST_DEVICE auto operator()(const Coordinates& q, const Coordinates& v) const {
    return 0.5 * v[0] * v[0] + 9.81 * cos(q[0]);
  }
};

int main() {
  const auto starts = ode::members(
      1'000'000, [](std::size_t i) { return ode::vec(3e-6 * static_cast<double>(i), 0); });
  double sum = 0;
  const auto end =
      ode::reduce_ensemble(ode::lagrangian(Swing{}), {0, 10}, starts, ode::Tsit5{}, {},
                           ode::OnGpu{}, [&](std::size_t, const auto& run) { sum += run.y[0]; });
  std::cout << end.message() << '\n';
  if (!end.ok() || end.failed > 0) return ode::has_gpu() ? 1 : 77;
  std::cout << "The mean angle after 10 s is " << sum / static_cast<double>(end.done) << " rad\n";
}
