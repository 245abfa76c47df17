#include "cli/shear_building.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstddef>
#include <string>

#include "cli/errors.hpp"

namespace cli {
namespace {

constexpr double rounding_of_entries = 1e-5;  // a file may have six digits

[[noreturn]] void refuse_building(std::size_t row, const std::string& fault) {
  throw BadInput(
      fmt::format("--yield needs the stiffness matrix of a shear building, with its floors from "
                  "the lowest up, but row {} {}",
                  row + 1, fault));
}

}  // namespace

std::vector<double> storey_stiffnesses(const files::CoordinateMatrix& stiffness) {
  const auto count = static_cast<std::size_t>(stiffness.rows);
  std::vector<double> diagonal(count);
  std::vector<double> storeys(count + 1);
  for (const auto& [row, column, value] : stiffness.entries) {
    const auto i = static_cast<std::size_t>(row);
    if (column == row) diagonal[i] += value;
    if (column == row - 1) storeys[i] -= value;
    if (column < row - 1) refuse_building(i, fmt::format("has an entry in column {}", column + 1));
  }
  storeys[0] = diagonal[0] - storeys[1];
  for (std::size_t i = 0; i < count; ++i) {
    if (storeys[i] <= 0) refuse_building(i, "gives the storey below it no positive stiffness");
    if (std::abs(diagonal[i] - storeys[i] - storeys[i + 1]) > rounding_of_entries * diagonal[i])
      refuse_building(i, "does not add up to 0");
  }
  storeys.pop_back();
  return storeys;
}

}  // namespace cli
