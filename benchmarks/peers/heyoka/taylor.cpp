// The formulas are those of problems/non_stiff_formulas.hpp, arranged to suit Taylor arithmetic:
// constants are folded in, a square costs half a product, and a quotient or a power only one.
#include "peers/heyoka/taylor.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <heyoka/expression.hpp>
#include <heyoka/kw.hpp>
#include <heyoka/llvm_state.hpp>
#include <heyoka/math/cos.hpp>
#include <heyoka/math/pow.hpp>
#include <heyoka/math/sin.hpp>
#include <heyoka/math/sum.hpp>
#include <heyoka/math/time.hpp>
#include <heyoka/taylor.hpp>
#include <map>
#include <memory>
#include <stdexcept>
#include <tuple>
#include <utility>
#include <vector>

#include "problems/adaptive_ensemble.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench::taylor {
namespace {

namespace kw = heyoka::kw;
using heyoka::expression;
using heyoka::sum;
using Terms = std::vector<expression>;
using Equations = std::vector<std::pair<expression, expression>>;
using Integrator = heyoka::taylor_adaptive<double>;
using BatchIntegrator = heyoka::taylor_adaptive_batch<double>;

expression square(const expression& x) { return pow(x, 2.0); }

expression inverse_cube(const expression& dx, const expression& dy) {
  return pow(sum({square(dx), square(dy)}), -1.5);
}

// The tensions by pivots, which takes fewer operations than by minors.
Terms pendulum(const Terms& q, const Terms& v) {
  const Terms s{sin(q[0]), sin(q[1] - q[0]), sin(q[2] - q[1])};
  const Terms c{cos(q[0]), cos(q[1] - q[0]), cos(q[2] - q[1])};
  const expression pivot = 2.0 - square(c[1]);
  const expression multiplier = c[2] / pivot;
  const expression top_load = square(v[0]) + gravity * c[0];
  const expression middle_load = square(v[1]) + c[1] * top_load;
  const expression bottom = (square(v[2]) + multiplier * middle_load) / (2.0 - multiplier * c[2]);
  const expression middle = (middle_load + c[2] * bottom) / pivot;
  const expression top = top_load + c[1] * middle;
  return {middle * s[1] - gravity * s[0], bottom * s[2] - top * s[1], -(middle * s[2])};
}

Terms double_pendulum(const Terms& q, const Terms& v) {
  const Terms s{sin(q[0]), sin(q[1] - q[0])};
  const Terms c{cos(q[0]), cos(q[1] - q[0])};
  const expression top_load = square(v[0]) + gravity * c[0];
  const expression bottom = (square(v[1]) + c[1] * top_load) / (2.0 - square(c[1]));
  const expression top = top_load + c[1] * bottom;
  return {bottom * s[1] - gravity * s[0], -(top * s[1])};
}

Terms duffing(const Terms& q, const Terms& v) {
  constexpr Duffing<> given;
  return {given.f * cos(given.omega * heyoka::time) - given.delta * v[0] -
          q[0] * (given.k1 + given.k3 * square(q[0]))};
}

Terms arenstorf(const Terms& q, const Terms& v) {
  const expression from_earth = q[0] + Arenstorf::moon;
  const expression from_moon = q[0] - Arenstorf::earth;
  const expression earth_pull = Arenstorf::earth * inverse_cube(from_earth, q[1]);
  const expression moon_pull = Arenstorf::moon * inverse_cube(from_moon, q[1]);
  return {q[0] + 2.0 * v[1] - earth_pull * from_earth - moon_pull * from_moon,
          q[1] - 2.0 * v[0] - (earth_pull + moon_pull) * q[1]};
}

Terms pleiades(const Terms& q, const Terms& /*v*/) {
  constexpr int bodies = Pleiades::bodies;
  std::vector<Terms> pulls(q.size());
  for (int i = 0; i < bodies; ++i) {
    for (int j = i + 1; j < bodies; ++j) {
      const Terms gap{q[j] - q[i], q[bodies + j] - q[bodies + i]};
      for (const int axis : {0, 1}) {
        const expression pull = gap[axis] * inverse_cube(gap[0], gap[1]);
        pulls[axis * bodies + i].push_back((j + 1.0) * pull);
        pulls[axis * bodies + j].push_back(-(i + 1.0) * pull);
      }
    }
  }
  Terms a;
  for (const Terms& terms : pulls) a.push_back(sum(terms));
  return a;
}

Equations first_order(int coordinates, Terms (*accelerations)(const Terms&, const Terms&)) {
  Terms q;
  Terms v;
  for (int i = 0; i < coordinates; ++i) {
    q.emplace_back("q" + std::to_string(i));
    v.emplace_back("v" + std::to_string(i));
  }
  const Terms a = accelerations(q, v);
  Equations equations;
  for (int i = 0; i < coordinates; ++i) equations.emplace_back(q[i], v[i]);
  for (int i = 0; i < coordinates; ++i) equations.emplace_back(v[i], a[i]);
  return equations;
}

Equations equations_of(const std::string& problem) {
  if (problem == TriplePendulum<>::name)
    return first_order(TriplePendulum<>::coordinates, pendulum);
  if (problem == Duffing<>::name) return first_order(Duffing<>::coordinates, duffing);
  if (problem == Arenstorf::name) return first_order(Arenstorf::coordinates, arenstorf);
  if (problem == Pleiades::name) return first_order(Pleiades::coordinates, pleiades);
  throw std::invalid_argument("heyoka has no equations for " + problem);
}

// A batch integrator takes its size, and a scalar one nothing.
template <class Made, class... Size>
std::shared_ptr<Made> make_integrator(const Equations& equations, Tuning tuning, int order,
                                      Size... batch_size) {
  auto integrator = std::make_shared<Made>(
      equations, std::vector<double>((equations.size() * ... * batch_size)), batch_size...,
      kw::tol = std::exp(3.0 - 2 * order), kw::fast_math = tuning.fast_math,
      kw::slp_vectorize = tuning.fast_math);
  if (std::cmp_not_equal(integrator->get_order(), order))
    throw std::runtime_error("heyoka chose another order than the one expected");
  return integrator;
}

Work propagate(Integrator& integrator, std::span<double> y, double end, const Watch& watch) {
  integrator.set_time(0);
  std::ranges::copy(y, integrator.get_state_data());
  const auto show = [&](Integrator& stepped) { return watch(stepped.get_state()); };
  const auto result = watch ? integrator.propagate_until(end, kw::callback = show)
                            : integrator.propagate_until(end);
  std::ranges::copy(integrator.get_state(), y.begin());
  return {.ok = std::get<0>(result) == heyoka::taylor_outcome::time_limit,
          .steps = static_cast<std::int64_t>(std::get<3>(result))};
}

// Spare lanes of the last batch repeat its last member.
Work propagate_batches(BatchIntegrator& integrator, std::span<double> y) {
  using ensemble::state_size;
  const std::size_t lanes = integrator.get_batch_size();
  const std::size_t count = y.size() / state_size;
  double* const state = integrator.get_state_data();
  Work work{.ok = true};
  for (std::size_t first = 0; first < count; first += lanes) {
    const std::size_t used = std::min(lanes, count - first);
    double* const members = &y[first * state_size];
    for (std::size_t lane = 0; lane < lanes; ++lane) {
      for (std::size_t k = 0; k < state_size; ++k)
        state[k * lanes + lane] = members[std::min(lane, used - 1) * state_size + k];
    }
    integrator.set_time(0.0);
    integrator.propagate_until(ensemble::duration);
    for (std::size_t lane = 0; lane < used; ++lane) {
      for (std::size_t k = 0; k < state_size; ++k)
        members[lane * state_size + k] = state[k * lanes + lane];
      const auto& result = integrator.get_propagate_res()[lane];
      work.ok = work.ok && std::get<0>(result) == heyoka::taylor_outcome::time_limit;
      work.steps += static_cast<std::int64_t>(std::get<3>(result));
    }
  }
  return work;
}

}  // namespace

int order_for(double tolerance) { return static_cast<int>(std::ceil(1 - std::log(tolerance) / 2)); }

Propagate compile(const std::string& problem, Tuning tuning, int order) {
  static std::map<std::tuple<std::string, bool, int>, std::shared_ptr<Integrator>> compiled;
  std::shared_ptr<Integrator>& integrator = compiled[{problem, tuning.fast_math, order}];
  if (!integrator) integrator = make_integrator<Integrator>(equations_of(problem), tuning, order);
  return [integrator](std::span<double> y, double end, const Watch& watch) {
    return propagate(*integrator, y, end, watch);
  };
}

void compile_and_step(const std::string& problem, std::span<const double> y, double tolerance,
                      bool compact_mode) {
  heyoka::llvm_state::clear_memcache();
  Integrator integrator(equations_of(problem), std::vector(y.begin(), y.end()), kw::tol = tolerance,
                        kw::compact_mode = compact_mode);
  if (std::get<0>(integrator.step()) != heyoka::taylor_outcome::success)
    throw std::runtime_error("heyoka fails its first step");
}

Solve compile_batch(int batch_size, Tuning tuning, int order) {
  static std::map<std::tuple<int, bool, int>, std::shared_ptr<BatchIntegrator>> compiled;
  std::shared_ptr<BatchIntegrator>& integrator = compiled[{batch_size, tuning.fast_math, order}];
  if (!integrator) {
    integrator = make_integrator<BatchIntegrator>(first_order(2, double_pendulum), tuning, order,
                                                  static_cast<std::uint32_t>(batch_size));
  }
  return [integrator](std::span<double> y) { return propagate_batches(*integrator, y); };
}

}  // namespace bench::taylor
