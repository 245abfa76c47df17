// Runs that move side by side on one clock, and are sampled at even times for the plots.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

#include "lab/engine/run.hpp"

namespace lab {

struct Track {
  Run run;
  std::optional<std::size_t> rival{};  // the track whose distance from this one is measured
  std::function<double(double)> exact{};
  double first_energy = 0;
  double worst_energy_error = 0;
  // Rows of t, energy, energy error, steps per unit of time, distance from the rival, exact q, its
  // distance from q, the last body's x and y, and then the watched values.
  scenario::Numbers samples{};
  // For each row, the two ends of each watched value's range since the row before.
  scenario::Numbers ranges{};
};

struct Sampling {
  double every = 0;
  std::vector<std::size_t> watched{};  // indices into Run::values()
  bool traces = false;                 // whether the last body's position is wanted
  bool ranges = false;                 // whether Track::ranges is wanted
};

class Motion {
 public:
  Motion(std::vector<Track> tracks, Sampling sampling);

  // May fall short, at the deadline.
  void advance_to(double t, Clock::time_point deadline);
  // Of the first run that is still going.
  double next_step_end(Clock::time_point deadline);

  double t() const { return t_; }
  bool is_over() const;
  std::vector<Track>& tracks() { return tracks_; }

 private:
  void sample(Track& track) const;

  std::vector<Track> tracks_;
  Sampling sampling_;
  double t_ = 0;
  std::optional<double> unfinished_;  // a time that some runs have covered, and others not yet
  std::int64_t samples_ = 1;
};

}  // namespace lab
