// S2: our Crout factorisation against Eigen's LDLT, fixed size against fixed and dynamic against
// dynamic.
#include "problems/factorisation.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <vector>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"

namespace bench::factorisation {
namespace {

struct Size {
  std::string name;
  double ours;
  double eigen;

  double ratio() const { return eigen / ours; }
};

template <int N>
Size compare(int n = N) {
  const Numbers times = race({our_side<N>(n), eigen_side<N>(n)}, 1e-10, 25);
  return {fmt::format("{} n = {}", N == Eigen::Dynamic ? "dynamic" : "fixed", n),
          times[0] / system_count, times[1] / system_count};
}

Figures measure_factorisation(const Settings& settings) {
  fmt::print("S2: LDLT, per factorisation and solve\n");
  std::vector sizes{compare<2>(), compare<3>(), compare<6>(), compare<12>()};
  for (int n = 2; n <= 30; ++n) sizes.push_back(compare<Eigen::Dynamic>(n));
  const auto [worst, best] =
      std::minmax_element(sizes.begin(), sizes.end(),
                          [](const Size& a, const Size& b) { return a.ratio() < b.ratio(); });
  for (const Size& size : settings.verbose ? sizes : std::vector{*worst, *best}) {
    fmt::print("  {:<14} ours {:7.1f} ns, Eigen {:7.1f} ns, ratio {:.2f}\n", size.name,
               1e9 * size.ours, 1e9 * size.eigen, size.ratio());
  }
  return {
      {"Crout against Eigen's LDLT, worst of n = 2 to 30: " + worst->name, worst->ratio(), 1.2, 2}};
}

const Register<Measurement> factorisation_row{{"S2", {"crout"}, measure_factorisation}};

}  // namespace
}  // namespace bench::factorisation
