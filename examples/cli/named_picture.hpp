// A run's picture under the names of its table: any of them against time, or against each other.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/linkage_picture.hpp"
#include "plot/figure.hpp"
#include "plot/thinning.hpp"
#include "scenario/problem.hpp"

namespace cli {

class NamedPicture {
 public:
  // Throws BadInput for a name that the problem does not have.
  NamedPicture(const scenario::Problem& problem, const PlotArguments& wanted);

  void see(scenario::Step& step);
  plot::Figure figure(const scenario::Outcome& outcome);

 private:
  // Places in a row of the table, whose first entry is the time.
  struct Line {
    std::size_t x;
    std::size_t y;
    plot::Recorder points;
  };
  using Panel = std::vector<Line>;

  std::vector<std::size_t> places_of(const std::string& flag, const std::string& list) const;
  void add_time_panel(const std::vector<std::size_t>& places);
  void add_phase_panel(std::size_t x, std::size_t y);
  void add_usual_time_panels();
  void add_joint_panels();
  void record(double t, scenario::State y);

  const scenario::Problem& problem_;
  std::vector<std::string> names_;
  std::vector<Panel> panels_;
  std::size_t left_out_ = 0;
  std::optional<LinkagePicture> linkage_;
};

}  // namespace cli
