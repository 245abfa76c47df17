#include <span>
#include <vector>

#include "harness/registry.hpp"
#include "harness/solver.hpp"
#include "peers/heyoka/taylor.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

template <class Formula>
Solver heyoka_solver(taylor::Tuning tuning) {
  const auto prepare = [tuning](double tolerance) -> Solve {
    return [propagate = taylor::compile(Formula::name, tuning, taylor::order_for(tolerance))](
               std::span<double> y) { return propagate(y, Formula::end, {}); };
  };
  return {.problem = Formula::name,
          .library = "heyoka",
          .method = tuning.name,
          .prepare = prepare,
          .only_row = "S7",
          .has_whole_orders = true};
}

// It calls a sine only once a step, and cannot be given ours.
template <class... Formulas>
std::vector<Solver> heyoka_solvers_for() {
  std::vector<Solver> all;
  for (const taylor::Tuning tuning : taylor::tunings)
    (all.push_back(heyoka_solver<Formulas>(tuning)), ...);
  return all;
}

const Register<Solver> heyoka_solvers(
    heyoka_solvers_for<TriplePendulum<>, Duffing<>, Arenstorf, Pleiades>());

}  // namespace
}  // namespace bench
