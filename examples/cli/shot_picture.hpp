#pragma once

#include <array>
#include <vector>

#include "plot/figure.hpp"
#include "plot/thinning.hpp"
#include "scenario/shot_problem.hpp"

namespace cli {

// Follows a shot in bounded memory, and draws it. Its result must be known beforehand.
class ShotPicture {
 public:
  ShotPicture(const scenario::ShotProblem& problem, const scenario::Shot& shot);

  void see(const scenario::ShotStep& step);
  plot::Figure figure() const;

 private:
  using Angles = std::array<plot::Recorder, 3>;

  void record(const scenario::Moment& now);
  void record_energies(const scenario::Moment& now);
  void draw_frame(plot::Panel& panel) const;
  plot::Panel poses_panel() const;
  plot::Panel flight_panel() const;
  plot::Panel energy_panel() const;
  void mark_events(plot::Panel& panel) const;

  const scenario::ShotProblem& problem_;
  const scenario::Shot& shot_;
  double pose_interval_;
  std::vector<scenario::Moment> poses_;
  scenario::Moment last_pose_;  // the end of the throw
  plot::Point apex_;
  plot::Recorder sling_path_, flight_path_;
  Angles throw_angles_, swing_angles_;
  plot::Recorder speed_, tension_, axle_load_;
  plot::Recorder height_energy_, projectile_energy_, other_energy_, total_energy_;
};

}  // namespace cli
