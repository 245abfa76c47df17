// S20: a gradient's memory does not grow with the length of the run.
#include <fmt/core.h>

#include <stdexcept>

#include "harness/measurement.hpp"
#include "harness/memory.hpp"
#include "harness/registry.hpp"
#include "ours/gradient.hpp"
#include "problems/gradient.hpp"

namespace bench::gradient {
namespace {

Figures measure_gradient_memory(const Settings&) {
  constexpr int n = 1000;
  fmt::print("S20: the peak memory that a gradient in {} parameters adds\n", n);
  double added = 0;
  for (const double until : {100.0, 1000.0, 4000.0}) {
    const Solve solve = our_gradient(n, Recording::beforehand, until).prepare(1e-6);
    Numbers k = stiffnesses(n);
    Work work;
    added = peak_memory([&] { work = solve(k); });
    if (!work.ok) throw std::runtime_error("a long gradient has failed");
    fmt::print("  to t = {}: {} steps in all, {:.1f} MB\n", until, work.steps, added / 1e6);
  }
  return {{"MB of peak resident memory that the longest gradient adds",
           added / 1e6,
           32,
           {},
           Better::lower}};
}

const Register<Measurement> gradient_memory_row{
    {"S20", {"gradient-memory"}, measure_gradient_memory}};

}  // namespace
}  // namespace bench::gradient
