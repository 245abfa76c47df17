// Measures a method's error against its step, and its order, on a problem.
//
// All runs are in long double. Even so, whole runs cannot be trusted to show the order p: the best
// methods of high order are tuned to make the h^p term tiny, and the next term hides it right down
// to rounding. So the order comes from single steps, whose error is A h^(p+1) + B h^(p+2) + ...
// A step forwards and a step backwards, added and subtracted, part the even powers from the odd
// ones, and so part A from B. The method's stated order plays no part in the verdict.
//
// A method that carries an acceleration has a first step of lower order than the rest, so its order
// is the slope of whole runs after all.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "scenario/problem.hpp"

namespace scenario {

// One whole run with equal steps.
struct Trial {
  std::int64_t steps = 0;
  double step = 0;
  double error = 0;  // the largest, over the components and some times; NaN if the run failed
  double slope = 0;  // of log error against log step, from the trial before; NaN if there is none
};

struct Convergence {
  double t = 0;  // the end time: earlier than the problem's if no reference solution gets that far
  std::vector<Trial> trials{};
  std::optional<double> order{};
  std::string obstacle{};  // why there is no order
};

Convergence measure_convergence(const Problem& problem, std::optional<double> largest_step);

}  // namespace scenario
