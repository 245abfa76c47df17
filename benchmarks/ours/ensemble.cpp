#include "problems/ensemble.hpp"

#include <memory>
#include <odestep/ensemble.hpp>
#include <stdexcept>
#include <vector>

#include "ours/unit_pendulum.hpp"

namespace bench::ensemble {

namespace ode = odestep;

Workload our_side(const Table& angles, int threads) {
  std::vector<ode::Vec<double, 4>> starts;
  for (const Numbers& q : angles) starts.push_back(ode::vec(q[0], q[1], 0.0, 0.0));
  const auto solve = [model = unit_pendulum<2>(), starts, threads] {
    return ode::solve_ensemble(model, {0, steps * step}, starts, ode::Rk4{}, {.step = step},
                               {.threads = threads});
  };
  auto runs = std::make_shared<decltype(solve())>();
  return {[solve, runs] { *runs = solve(); },
          [runs] {
            Numbers ends;
            for (const auto& run : *runs) {
              if (!run.ok()) throw std::runtime_error(run.message());
              ends.insert(ends.end(), run.y.begin(), run.y.end());
            }
            return ends;
          }};
}

}  // namespace bench::ensemble
