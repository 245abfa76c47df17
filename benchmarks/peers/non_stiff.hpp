#pragma once

#include <vector>

#include "harness/solver.hpp"
#include "peers/our_sines.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {

// Every peer takes its non-stiff problems from this list. `solvers_for(formula)` gives its solvers
// for one; their problem and sines are filled in here.
template <class SolversFor>
std::vector<Solver> on_non_stiff_problems(SolversFor solvers_for) {
  std::vector<Solver> all;
  const auto add = [&](const auto& formula, Sines sines) {
    for (Solver& solver : solvers_for(formula)) {
      solver.problem = formula.name;
      solver.sines = sines;
      all.push_back(solver);
    }
  };
  add(TriplePendulum<>{}, Sines::standard);
  add(TriplePendulum<OurSines>{}, Sines::ours);
  add(Duffing<>{}, Sines::standard);
  add(Duffing<OurSines>{}, Sines::ours);
  add(Arenstorf{}, Sines::standard);
  add(Pleiades{}, Sines::standard);
  add(RigidBody{}, Sines::standard);
  return all;
}

}  // namespace bench
