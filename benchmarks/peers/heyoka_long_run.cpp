#include <string>
#include <vector>

#include "harness/long_run.hpp"
#include "harness/registry.hpp"
#include "peers/heyoka/taylor.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench::long_run {
namespace {

// Order 20 is its default, for a tolerance of one rounding error.
constexpr int lowest_order = 12;
constexpr int highest_order = 24;

std::vector<Contender> taylor_contenders() {
  std::vector<Contender> all;
  all.reserve(taylor::tunings.size());
  for (const taylor::Tuning tuning : taylor::tunings) {
    all.push_back({"heyoka", tuning.name, highest_order - lowest_order + 1, [tuning](int rung) {
                     const int order = lowest_order + rung;
                     return Setting{"order " + std::to_string(order),
                                    taylor::compile(TriplePendulum<>::name, tuning, order)};
                   }});
  }
  return all;
}

const Register<Contender> heyoka_contenders(taylor_contenders());

}  // namespace
}  // namespace bench::long_run
