// S2: the n-pendulum's O(n) form against the usual route through its mass matrix.
#include "problems/accelerations.hpp"

#include <fmt/core.h>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"

namespace bench::accelerations {
namespace {

constexpr int rounds = 100;

template <int N>
void against_cholesky(int links, double must, double goal, Figures& figures) {
  const Numbers times = race({our_side<N>(links), cholesky_side<N>(links, Sines::standard),
                              cholesky_side<N>(links, Sines::ours)},
                             1e-8, rounds);
  const double to_nanoseconds = 1e9 / motion_count(links);
  fmt::print("  n = {:<4} ours {:7.1f} ns, LLT {:8.1f} ns, or {:8.1f} ns with our sines\n", links,
             to_nanoseconds * times[0], to_nanoseconds * times[1], to_nanoseconds * times[2]);
  figures.push_back({fmt::format("pendulum accelerations against Eigen's LLT, n = {}", links),
                     times[1] / times[0], must, goal});
  figures.push_back({"  when it gets our sine and cosine", times[2] / times[0]});
}

Figure growth() {
  const Numbers times = time_interleaved(
      {our_side<Eigen::Dynamic>(100).run, our_side<Eigen::Dynamic>(1000).run}, rounds);
  const double hundred = times[0] / motion_count(100);
  const double thousand = times[1] / motion_count(1000);
  fmt::print("  n = 1000 ours {:7.1f} ns\n", 1e9 * thousand);
  return {"pendulum accelerations: our time at n = 1000 over n = 100", thousand / hundred, 12, 10,
          Better::lower};
}

Figures measure_accelerations(const Settings&) {
  fmt::print("S2: pendulum accelerations, per evaluation\n");
  Figures figures;
  against_cholesky<3>(3, 6, 10, figures);
  against_cholesky<10>(10, 9, 20, figures);
  against_cholesky<Eigen::Dynamic>(100, 45, 130, figures);
  figures.push_back(growth());
  return figures;
}

const Register<Measurement> accelerations_row{{"S2", {"accelerations"}, measure_accelerations}};

}  // namespace
}  // namespace bench::accelerations
