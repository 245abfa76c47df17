#pragma once

#include <vector>

#include "harness/solver.hpp"
#include "problems/stiff_formulas.hpp"

namespace bench {

// Every peer takes its stiff problems from this list. `solvers_for(formula)` gives its solvers for
// one; their problem is filled in here.
template <class SolversFor>
std::vector<Solver> on_stiff_problems(SolversFor solvers_for) {
  std::vector<Solver> all;
  const auto add = [&](const auto& formula) {
    for (Solver& solver : solvers_for(formula)) {
      solver.problem = formula.name;
      all.push_back(solver);
    }
  };
  add(Robertson{});
  add(Hires{});
  add(VanDerPol{});
  add(Oregonator{});
  return all;
}

}  // namespace bench
