#include "problems/diffusion.hpp"

#include <array>
#include <map>
#include <numbers>
#include <stdexcept>

namespace bench::diffusion {
namespace {

// The classic Runge-Kutta method, at a step that is stable and so far more accurate than needed.
Numbers march(const Brusselator& model, double step) {
  Numbers y = model.start();
  Numbers slope = y;
  Numbers stage = y;
  Numbers next = y;
  constexpr std::array weights{1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6};
  constexpr std::array next_nodes{0.5, 0.5, 1.0, 0.0};
  const long steps = std::lround(Brusselator::end / step);
  for (long k = 0; k < steps; ++k) {
    // The source comes on between two steps, and nothing else reads the time.
    const double middle = (static_cast<double>(k) + 0.5) * step;
    for (std::size_t s = 0; s < weights.size(); ++s) {
      model.derivative(middle, s == 0 ? y.data() : stage.data(), slope.data());
      for (std::size_t i = 0; i < y.size(); ++i) {
        next[i] += step * weights[s] * slope[i];
        stage[i] = y[i] + step * next_nodes[s] * slope[i];
      }
    }
    y = next;
  }
  return y;
}

Exact brusselator_end(const Numbers&, long double tolerance) {
  static std::map<double, Numbers> by_step;
  const double step = tolerance < Effort{}.reference_tolerance ? 0.1 / 600 : 0.1 / 500;
  if (!by_step.contains(step)) by_step[step] = march(brusselator, step);
  return {by_step[step].begin(), by_step[step].end()};
}

void check_coarse_grid() {
  constexpr double u_at_origin = 0.55309850;  // by DOP853 and by BDF, in SciPy
  if (std::abs(march(Brusselator{32}, 1e-3)[0] - u_at_origin) > 1e-8)
    throw std::runtime_error("brusselator: the model misses its known value on 32 by 32 cells");
}

}  // namespace

Exact end_of(const Heat& model) {
  const int n = model.n;
  const long double h = 1.0L / (n + 1);
  Exact line(n);
  for (int p = 1; p <= n; p += 2) {
    const long double angle = p * std::numbers::pi_v<long double> * h;
    const long double decay = std::exp(-Heat::end * std::pow(2 / h * std::sin(angle / 2), 2));
    for (int i = 0; i < n; ++i)
      line[i] += 2 * h / std::tan(angle / 2) * std::sin(angle * (i + 1)) * decay;
  }
  Exact cube(model.size());
  for (int at = 0; at < model.size(); ++at)
    cube[at] = line[at % n] * line[at / n % n] * line[at / n / n];
  return cube;
}

// Solves are long, so there is one start. The largest error of so many owes little to luck.
std::vector<Problem> problems() {
  check_coarse_grid();
  const Effort effort{.trials = 1,
                      .rounds = 3,
                      .loosest_tolerance = 1e-2,
                      .rungs_per_decade = 2,
                      .most_seconds = most_seconds};
  return {{.name = Heat::name,
           .start = heat.start(),
           .spread = 0,
           .targets = {1e-4, 1e-6},
           .reference = [](const Numbers&, long double) { return end_of(heat); },
           .effort = effort},
          {.name = Brusselator::name,
           .start = brusselator.start(),
           .spread = 0,
           .targets = {1e-4, 1e-6},
           .reference = brusselator_end,
           .effort = effort}};
}

}  // namespace bench::diffusion
