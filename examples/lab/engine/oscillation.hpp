// What is known in closed form about the models with one coordinate.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "scenario/scenario.hpp"

namespace lab {

// Both take complete values.

// q(t). Empty if there is no closed form.
std::function<double(double)> exact_position(std::string_view model,
                                             const scenario::Values& values);

// The time between the points of a Poincare section: the force's period, or else the natural one.
std::optional<double> stroboscope_period(std::string_view model, const scenario::Values& values);

}  // namespace lab
