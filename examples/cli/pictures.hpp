// What each command draws.
#pragma once

#include <cstddef>
#include <vector>

#include "plot/figure.hpp"
#include "plot/thinning.hpp"
#include "scenario/convergence.hpp"
#include "scenario/problem.hpp"

namespace cli {

// Into how many straight lines.
int pieces_to_draw(const scenario::Problem& problem, const scenario::Step& step);

// With its titles, and no panel yet.
plot::Figure run_figure(const scenario::Problem& problem, const scenario::Outcome& outcome);

// Follows a run in bounded memory, and draws it.
class RunPicture {
 public:
  explicit RunPicture(const scenario::Problem& problem);

  void see(scenario::Step& step);
  plot::Figure figure(const scenario::Outcome& outcome) const;

 private:
  // The lines that belong to one coordinate.
  struct Track {
    std::size_t index = 0;
    plot::Recorder history{2000};
    plot::Recorder rate{2000};
    plot::Recorder phase{15000};
    plot::Recorder trace{15000};
  };

  void record(double t, scenario::State y);
  void record_energy(double t, scenario::State y);
  plot::Panel panel_of(plot::Recorder Track::*line, plot::Panel panel, plot::Style style) const;
  plot::Panel pose_panel(scenario::State y) const;
  plot::Panel shape_panel(const scenario::Outcome& outcome) const;
  plot::Panel plane_panel() const;
  plot::Panel energy_panel() const;

  const scenario::Problem& problem_;
  bool has_pose_;
  double initial_energy_;
  std::vector<Track> tracks_;
  plot::Recorder energy_{2000};
};

plot::Figure convergence_figure(const scenario::Problem& problem,
                                const scenario::Convergence& convergence);

}  // namespace cli
