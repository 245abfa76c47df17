// The scenarios of a sweep.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/scenario.hpp"

namespace cli {

struct SweepAxis {
  std::string key;
  std::string_view unit{};
  bool is_initial = false;  // rather than a parameter
  double from = 0;
  double to = 0;
  std::size_t count = 0;

  double at(std::size_t i) const;
};

// Members are numbered with the last axis varying fastest.
class SweepGrid {
 public:
  static constexpr std::size_t most_members = 1'000'000;

  // Each of `ranges` is KEY=FROM:TO:COUNT. Throws BadInput.
  SweepGrid(scenario::Scenario base, const std::vector<std::string>& ranges);

  const scenario::Scenario& base() const { return base_; }
  const std::vector<SweepAxis>& axes() const { return axes_; }
  std::size_t size() const;

  // The members at the ends and the middle of each axis.
  std::vector<std::size_t> landmarks() const;

  std::vector<double> place_of(std::size_t member) const;
  std::string describe(std::size_t member) const;  // "l5=4, m2=10"
  scenario::Scenario scenario_of(std::size_t member) const;

 private:
  scenario::Scenario base_;
  std::vector<SweepAxis> axes_;
};

}  // namespace cli
