#include <fmt/core.h>

#include <vector>

#include "harness/registry.hpp"
#include "harness/solver.hpp"
#include "peers/heyoka/taylor.hpp"
#include "problems/adaptive_ensemble.hpp"

namespace bench::ensemble {
namespace {

std::vector<Solver> heyoka_batch_solvers() {
  std::vector<Solver> all;
  for (const int size : {4, 8}) {
    for (const taylor::Tuning tuning : taylor::tunings) {
      all.push_back({adaptive_problem, "heyoka", fmt::format("batch{}-{}", size, tuning.name),
                     [size, tuning](double tolerance) {
                       return taylor::compile_batch(size, tuning, taylor::order_for(tolerance));
                     }});
      all.back().has_whole_orders = true;
    }
  }
  return all;
}

const Register<Solver> heyoka_batches(heyoka_batch_solvers());

}  // namespace
}  // namespace bench::ensemble
