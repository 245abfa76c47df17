// The library's Lyapunov exponents for a scenario. It is apart so that one file compiles them.
#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "scenario/problem.hpp"

namespace cli {

// The only one, since each more would lengthen the build. A stiff model gains nothing from an
// implicit method here: the tangents' fast decay has to be followed, or it is not measured.
inline constexpr std::string_view exponents_method = "dop853";

struct Exponents {
  scenario::Outcome run;
  scenario::Numbers values;  // the largest first; none after a failure
  scenario::Numbers uncertainties;
};

// `passed` is told the time after each step.
Exponents find_exponents(const scenario::Problem& problem, std::size_t count, double transient,
                         const std::function<void(double)>& passed);

}  // namespace cli
