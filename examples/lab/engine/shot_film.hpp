// A whole shot as frames, in which the flight and the empty machine stand side by side.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include "scenario/shot.hpp"

namespace lab {

class ShotFilm final : public scenario::ShotObserver {
 public:
  struct Frame {
    double t = 0;
    scenario::Moment machine{};  // with the projectile, until the release
    scenario::Moment flight{};
    double step_size = scenario::Moment::absent;
  };

  // Takes the result of the same shot, which says how long its phases last.
  explicit ShotFilm(const scenario::Shot& shot) {
    const double release = shot.release ? shot.release->t : shot.t;
    frames_.emplace_back().machine = shot.start;
    add_frames(0, release, 500);
    thrown_ = frames_.size();
    add_frames(release, shot.t, 1500);
  }

  const std::vector<Frame>& frames() const { return frames_; }

  void see(const scenario::ShotStep& step) override {
    if (step.phase != phase_) next_ = thrown_;
    phase_ = step.phase;
    const std::size_t end = phase_ == scenario::Phase::throwing ? thrown_ : frames_.size();
    for (; next_ < end && frames_[next_].t <= step.t1; ++next_) {
      Frame& frame = frames_[next_];
      (phase_ == scenario::Phase::flying ? frame.flight : frame.machine) =
          step.at(std::max(frame.t, step.t0));
      if (phase_ != scenario::Phase::swinging_on) frame.step_size = step.t1 - step.t0;
    }
  }

 private:
  void add_frames(double from, double to, int count) {
    for (int i = 1; to > from && i <= count; ++i)
      frames_.push_back({.t = i == count ? to : from + (to - from) * i / count});
  }

  std::vector<Frame> frames_;
  std::size_t thrown_ = 0;  // frames up to the release
  std::size_t next_ = 0;
  scenario::Phase phase_ = scenario::Phase::throwing;
};

}  // namespace lab
