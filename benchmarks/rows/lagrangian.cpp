// S9 and S14: what it costs to have the n-pendulum's equations derived from its Lagrangian.
#include <fmt/core.h>

#include <odestep/compile.hpp>
#include <optional>
#include <type_traits>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/workload.hpp"
#include "ours/unit_pendulum.hpp"
#include "problems/accelerations.hpp"

namespace bench {
namespace {

template <int N>
auto lagrangian_of(const odestep::Pendulum<N>& pendulum) {
  return odestep::lagrangian([m = pendulum.m(), l = pendulum.l(), g = pendulum.g](
                                 auto /*t*/, const auto& q, const auto& v) {
    using odestep::math::sincos;
    using T = std::decay_t<decltype(q[0])>;
    T vx = 0;
    T vy = 0;
    T height = 0;
    T total = 0;
    for (int k = 0; k < N; ++k) {
      const auto [s, c] = sincos(q[k]);
      vx += l[k] * v[k] * c;
      vy += l[k] * v[k] * s;
      height -= l[k] * c;
      total += m[k] * (0.5 * (vx * vx + vy * vy) - g * height);
    }
    return total;
  });
}

template <int N, class Model>
Workload slopes_from(const Model& model) {
  using State = odestep::Vec<double, 2 * N>;
  std::vector<State> states;
  for (const auto& motion : accelerations::motions<N>(N))
    states.push_back(odestep::state(motion.q, motion.v));
  const State blank = State::Zero();
  return map_workload(
      states, blank,
      [f = odestep::System(model, blank)](const State& y, State& dydt) mutable { f(0, y, dydt); });
}

template <int N, bool IsCompiled = false>
Figure cost_of_lagrangian(double must, std::optional<double> goal) {
  const auto pendulum = unit_pendulum<N>();
  const auto model = [&] {
    if constexpr (IsCompiled) {
      return odestep::compile(lagrangian_of(pendulum), odestep::Vec<double, 2 * N>::Zero());
    } else {
      return lagrangian_of(pendulum);
    }
  }();
  const Numbers times =
      race({slopes_from<N>(pendulum.mass_matrix_form()), slopes_from<N>(model)}, 1e-10, 200);
  const double to_nanoseconds = 1e9 / accelerations::motion_count(N);
  fmt::print("  n = {}  by hand {:6.1f} ns, from the Lagrangian {:6.1f} ns\n", N,
             to_nanoseconds * times[0], to_nanoseconds * times[1]);
  return {fmt::format("our time from a Lagrangian over the mass-matrix form's, n = {}", N),
          times[1] / times[0], must, goal, Better::lower};
}

Figures measure_lagrangian(const Settings&) {
  fmt::print("S9: the n-pendulum's right-hand side, per evaluation\n");
  return {cost_of_lagrangian<2>(4, {}), cost_of_lagrangian<3>(4, {}), cost_of_lagrangian<6>(6, {})};
}

Figures measure_compiled_lagrangian(const Settings&) {
  fmt::print("S14: as S9, with the Lagrangian compiled\n");
  return {cost_of_lagrangian<2, true>(1.4, 0.8), cost_of_lagrangian<3, true>(1.4, 0.8),
          cost_of_lagrangian<6, true>(1.4, 0.8), cost_of_lagrangian<20, true>(1.4, 0.8)};
}

const Register<Measurement> lagrangian_rows{
    {"S9", {"lagrangian"}, measure_lagrangian},
    {"S14", {"compiled-lagrangian"}, measure_compiled_lagrangian}};

}  // namespace
}  // namespace bench
