// A robot's linkage from two sides, at a few times of a run.
#pragma once

#include <vector>

#include "plot/figure.hpp"
#include "scenario/problem.hpp"

namespace cli {

class LinkagePicture {
 public:
  explicit LinkagePicture(const scenario::Problem& problem) : problem_(problem) {}

  void see(scenario::Step& step);
  void add_panels(const scenario::Outcome& outcome, plot::Figure& figure) const;

 private:
  const scenario::Problem& problem_;
  std::vector<scenario::Numbers> states_;  // evenly spaced, from the start
};

}  // namespace cli
