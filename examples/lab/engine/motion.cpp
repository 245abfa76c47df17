#include "lab/engine/motion.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

namespace lab {
namespace {

constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

double distance_between(const Run& a, const Run& b) {
  if (a.t() != b.t()) return no_value;
  double sum = 0;
  for (std::size_t i = 0; i < a.y().size(); ++i)
    sum += (a.y()[i] - b.y()[i]) * (a.y()[i] - b.y()[i]);
  return std::sqrt(sum);
}

}  // namespace

Motion::Motion(std::vector<Track> tracks, Sampling sampling)
    : tracks_(std::move(tracks)), sampling_(std::move(sampling)) {
  for (Track& track : tracks_) {
    track.first_energy = track.run.problem().model->energy(0, track.run.y());
    if (sampling_.ranges) track.run.keep_ranges();
    sample(track);
  }
}

bool Motion::is_over() const {
  return std::all_of(tracks_.begin(), tracks_.end(),
                     [](const Track& track) { return track.run.is_over(); });
}

void Motion::advance_to(double t, Clock::time_point deadline) {
  while (t_ < t && !is_over()) {
    const double due = static_cast<double>(samples_) * sampling_.every;
    const double next = unfinished_.value_or(std::min(due, t));
    unfinished_ = next;
    for (Track& track : tracks_) {
      if (!track.run.cover(next, deadline)) return;
    }
    unfinished_.reset();

    std::vector<Track*> moved;
    for (Track& track : tracks_) {
      if (track.run.is_over()) continue;
      track.run.move_to(next);
      moved.push_back(&track);
    }
    for (Track* track : moved) {
      if (next == due || track->run.is_over()) sample(*track);
      t_ = std::max(t_, track->run.t());
    }
    if (next == due) ++samples_;
    if (Clock::now() > deadline) return;
  }
}

double Motion::next_step_end(Clock::time_point deadline) {
  for (Track& track : tracks_) {
    Run& run = track.run;
    if (run.is_over()) continue;
    // A step that ends within rounding of now has been shown already.
    if (run.covered() <= t_ * (1 + 1e-12)) advance_to(run.covered(), deadline);
    if (run.covered() <= t_) run.cover(std::nextafter(t_, HUGE_VAL), deadline);
    return run.covered();
  }
  return t_;
}

void Motion::sample(Track& track) const {
  const Run& run = track.run;
  const scenario::Model& model = *run.problem().model;
  const double energy = model.energy(run.t(), run.y());
  // As the library's monitor measures it.
  const double error =
      (energy - track.first_energy) / (track.first_energy == 0 ? 1 : std::abs(track.first_energy));
  track.worst_energy_error = std::max(track.worst_energy_error, std::abs(error));
  const double gap = track.rival ? distance_between(run, tracks_[*track.rival].run) : no_value;
  const double exact = track.exact ? track.exact(run.t()) : no_value;
  scenario::Position last{no_value, no_value};
  if (sampling_.traces) last = model.pose(run.y()).bodies.back();
  track.samples.insert(track.samples.end(), {run.t(), energy, error, 1 / run.last_step_size(), gap,
                                             exact, std::abs(exact - run.y()[0]), last.x, last.y});
  const scenario::Numbers values = run.values();
  for (const std::size_t index : sampling_.watched) track.samples.push_back(values[index]);
  if (!sampling_.ranges) return;
  const std::vector<Range> ranges = track.run.take_ranges();
  for (const std::size_t index : sampling_.watched) {
    auto [from, to] = ranges[index];
    // The end nearer to the sample comes last, so that a fall is not drawn as a zigzag.
    if (values[index] - from < to - values[index]) std::swap(from, to);
    track.ranges.insert(track.ranges.end(), {from, to});
  }
}

}  // namespace lab
