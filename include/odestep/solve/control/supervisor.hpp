// Keeps a run's floors, and decides when they are reviewed. It sees the model through one virtual
// call, so that all runs with the same state type share its code.
#pragma once

#include <array>
#include <cstdint>

#include "../settings.hpp"
#include "floor_review.hpp"
#include "rounding_review.hpp"
#include "underflow_check.hpp"

namespace odestep::detail {

template <class State>
class Supervisor {
  using Time = FloatOf<ScalarOf<State>>;

 public:
  Supervisor(Index size, Index floored)
      : floors(floored),
        underflow(size),
        room(unset_vectors<State, std::tuple_size_v<Room<State>>>(size)) {}

  Floors<State> floors;
  UnderflowCheck<State> underflow;
  Room<State> room;
  Time start = not_a_number<Time>();  ///< Of the run.

  /// Within a step that failed at an onset. The floors must last until the run has got there.
  bool awaits_onset(Time t) const {
    return onset_[0] < onset_[1] ? t >= onset_[0] && t < onset_[1]
                                 : t <= onset_[0] && t > onset_[1];
  }

  /// Sets the tolerances for a step from where the run stands.
  template <class Run>
  ODESTEP_OUTLINE void apply(Run& run, Settings<State>& settings) {
    floors.apply(run.y, settings.scale);
    if constexpr (Run::implicit) run.f.follow_tolerances(settings.scale, floors.peak);
  }

  /// Returns whether rounding matters to some component.
  ODESTEP_COLD bool review_rounding(AnyEquations<State>& f, const Trial<State>& trial,
                                    const ErrorScale<State>& scale, bool looks_for_stairs) {
    RoundingReview review(f, trial, scale, floors, room);
    if (looks_for_stairs) {
      const bool found = review.find_stairs(abs(trial.t - start));
      next_stair_search_ = setbacks_ + stair_wait + (found ? 0 : setbacks_ / 4);
    }
    has_rounding_ = review.set_floors(abs(trial.t - start));
    return has_rounding_;
  }

  /// Late in a run, the clock may be too coarse for the kink at which a component rises from
  /// nothing. Lets such components be as far off as they were at their peak, for a moment, and
  /// returns whether there are any.
  ODESTEP_COLD bool excuse_onsets(AnyEquations<State>& f, const Trial<State>& trial,
                                  const ErrorScale<State>& scale) {
    State& slope = room[0];
    f.slope(trial.after(1024), trial.y, slope);
    bool found = false;
    for (Index i = 0; i < floors.peak.size(); ++i) {
      const Time floor = max(scale.rtol[i] * floors.peak[i], 1000 * floors.onset[i]);
      if (floor <= Floors<State>::clear || 1000 * abs(trial.y[i]) > floor) continue;
      // One that merely lies low keeps its digits.
      if (abs(trial.y[i]) > Time(1e9) * abs(trial.h * slope[i])) continue;
      floors.onset[i] = floor;
      found = true;
    }
    if (found) onset_ = {trial.t, trial.t + trial.h / sqrt(epsilon<Time>) / 64};
    return found;
  }

 protected:
  static constexpr int review_interval = 64;
  static constexpr int stair_wait = 32;  // in setbacks

  ODESTEP_COLD void review_start(AnyEquations<State>& f, const Trial<State>& trial,
                                 const ErrorScale<State>& scale, int order) {
    FloorReview(f, trial, scale, floors, room).find_tails(order);
  }

  ODESTEP_COLD void review_rejection(AnyEquations<State>& f, const Trial<State>& trial,
                                     const State& y1, const ErrorScale<State>& scale, int order,
                                     std::int64_t attempts) {
    FloorReview review(f, trial, scale, floors, room);
    const bool has_onset = review.has_onset(y1);
    if (has_onset) {
      review.find_onsets(y1, order);
      if (review.has_raised() && !awaits_onset(trial.t)) onset_ = {trial.t, trial.t + trial.h};
      review.find_tails(order);
    }
    const bool looks_for_stairs = ++setbacks_ >= next_stair_search_;
    if (!has_onset && !looks_for_stairs && attempts < next_measurement_) return;
    // Most rejections have nothing to do with rounding, so each one in vain doubles the wait.
    review_rounding(f, trial, scale, looks_for_stairs);
    wait_ = has_rounding_ ? 2 : min(2 * wait_, 4 * review_interval);
    next_measurement_ = attempts + wait_;
  }

  ODESTEP_COLD void review_progress(AnyEquations<State>& f, const Trial<State>& trial,
                                    const ErrorScale<State>& scale, bool has_slowed) {
    FloorReview review(f, trial, scale, floors, room);
    if (has_rounding_ || has_slowed || f.has_algebraic_equations)
      review_rounding(f, trial, scale, has_rounding_ && (setbacks_ += 8) >= next_stair_search_);
    review.look_ahead(abs(trial.t - start));
  }

  std::array<Time, 2> onset_{not_a_number<Time>(), not_a_number<Time>()};
  bool has_rounding_ = false;
  int wait_ = 2;
  std::int64_t next_measurement_ = 0;
  std::int64_t setbacks_ = 0;  // rejections, and reviews of steps that rounding holds back
  std::int64_t next_stair_search_ = stair_wait;
};

}  // namespace odestep::detail
