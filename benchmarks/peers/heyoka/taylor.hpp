#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>

#include "harness/solver.hpp"

// All that the benchmarks see of heyoka, whose headers need another compiler.
namespace bench::taylor {

struct Tuning {
  const char* name;
  bool fast_math;  // and slp_vectorize
};

inline constexpr std::array<Tuning, 2> tunings{{{"defaults", false}, {"fast_math", true}}};

// The tolerance acts on heyoka through this order alone.
int order_for(double tolerance);

// Takes y from t = 0 to `end`. A watch, if there is one, sees every step.
using Propagate = std::function<Work(std::span<double> y, double end, const Watch& watch)>;

// Compiles the non-stiff problem of this name, which takes seconds the first time for each order.
Propagate compile(const std::string& problem, Tuning tuning, int order);

// Compiles it afresh, with heyoka's cache off, and takes one step from y.
void compile_and_step(const std::string& problem, std::span<const double> y, double tolerance,
                      bool compact_mode);

// As `compile`, for any number of double pendulums, whose states lie in a row, in batches of this
// size.
Solve compile_batch(int batch_size, Tuning tuning, int order);

}  // namespace bench::taylor
