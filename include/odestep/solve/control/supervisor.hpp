// Decides what an adaptive run's floors need, and when to look, and what lies behind its failure.
#pragma once

#include <cstdint>
#include <string_view>

#include "../../methods/stiffness.hpp"
#include "noise_estimate.hpp"
#include "onset_search.hpp"
#include "recovery.hpp"
#include "step_size.hpp"
#include "underflow_check.hpp"

namespace odestep::detail {

inline constexpr Failure looks_stiff{
    Status::step_limit,
    "max_steps were attempted before the end, and the problem looks stiff; use an implicit method "
    "such as Radau5, or name none"};
inline constexpr Failure stiff_and_too_dear{
    Status::step_limit,
    "max_steps were attempted before the end; the problem looks stiff, but no implicit step paid "
    "off"};

/// Why a control has given up.
template <class Time>
struct Impasse {
  Failure failure;
  Failure if_stiff;  ///< What to say if stability has kept the steps short; none if it cannot.
  Time stiff_rate;   ///< The model's fastest rate, above which it has.
};

template <class T>
class Supervisor {
  using Time = FloatOf<T>;
  static constexpr int review_period = 64;  // in steps
  static constexpr int stair_wait = 32;     // in setbacks
  static constexpr int usual_setbacks = 3;

 public:
  Time start = not_a_number<Time>();  ///< Of the run.
  int steps_to_review = review_period;
  bool has_underflow = false;
  Impasse<Time> impasse{};  ///< For `recover`.

  /// Within a step that failed at an onset. The floors must last until the run has got there.
  ODESTEP_HOST_INLINE bool awaits_onset(Time t) const {
    return onset_from_ < onset_to_ ? t >= onset_from_ && t < onset_to_
                                   : t <= onset_from_ && t > onset_to_;
  }

  // Defined outside the class, so that `extern template` spares a file their compilation.

  /// At the start, or after the state has jumped to where the old floors mean nothing.
  Failure begin(const Trial<T>& trial);
  Failure review_rejection(const Trial<T>& trial);
  /// Looks for what holds the steps back.
  Failure review_progress(const Trial<T>& trial);
  Failure check_underflow(const Trial<T>& trial);
  /// Gets the run past the `impasse`, or names its cause.
  Failure recover(const Trial<T>& last);

 private:
  Time since_start(const Trial<T>& trial) const { return abs(trial.t - start); }

  ODESTEP_COLD void estimate_noise(const Trial<T>& trial, bool looks_for_stairs) {
    NoiseEstimate noise(trial);
    if (looks_for_stairs) {
      const bool found = noise.find_stairs(since_start(trial));
      next_stair_search_ = setbacks_ + stair_wait + (found ? 0 : setbacks_ / 4);
    }
    has_rounding_ = noise.set_floors(since_start(trial), estimated_step_);
    estimated_step_ = abs(trial.h);
  }

  Time onset_from_ = not_a_number<Time>();
  Time onset_to_ = not_a_number<Time>();

  bool has_rounding_ = false;  // whether it matters to some component
  Time estimated_step_ = 1;
  int estimate_wait_ = 2;  // in attempts
  std::int64_t next_estimate_ = 0;
  std::int64_t setbacks_ = 0;  // rejections, and reviews of steps that rounding holds back
  std::int64_t next_stair_search_ = stair_wait;

  Time longest_reviewed_ = 0;
  Time last_reviewed_ = 0;
  bool has_chattered_ = false;
  int recoveries_ = 0;
  Time recovered_at_ = not_a_number<Time>();
};

template <class T>
ODESTEP_COLD Failure Supervisor<T>::begin(const Trial<T>& trial) {
  if (isnan(start)) start = trial.t;
  for (Index i = 0; i < trial.floored; ++i)
    trial.floors.stairs[i] = trial.floors.underflowed[i] = 0;
  has_underflow = false;
  OnsetSearch(trial).find_tails();
  // An unknown without mass may have no size but that of its equation's rounding.
  if (trial.has_algebraic_equations) steps_to_review = 2;
  return {};
}

template <class T>
ODESTEP_COLD Failure Supervisor<T>::review_rejection(const Trial<T>& trial) {
  OnsetSearch search(trial);
  const bool has_onset = search.has_onset(trial.other);
  if (has_onset) {
    search.find_onsets(trial.other);
    if (search.has_raised() && !awaits_onset(trial.t)) {
      onset_from_ = trial.t;
      onset_to_ = trial.t + trial.h;
    }
    search.find_tails();
  }
  ++setbacks_;
  // Any run has a few long steps rejected, and an estimate costs as much as another.
  const bool is_long = 4096 * abs(trial.h) > abs(trial.interval.end - start);
  if (is_long && setbacks_ <= usual_setbacks) return {};
  const bool looks_for_stairs = setbacks_ >= next_stair_search_;
  const bool is_outdated = has_rounding_ && 4 * abs(trial.h) < estimated_step_;
  if (!has_onset && !looks_for_stairs && !is_outdated && trial.attempts < next_estimate_) return {};
  // Most rejections have nothing to do with rounding, so each estimate in vain doubles the wait.
  estimate_noise(trial, looks_for_stairs);
  estimate_wait_ = has_rounding_ ? 2 : min(2 * estimate_wait_, 4 * review_period);
  next_estimate_ = trial.attempts + estimate_wait_;
  return {};
}

template <class T>
ODESTEP_COLD Failure Supervisor<T>::review_progress(const Trial<T>& trial) {
  const Time size = abs(trial.h);
  if (trial.floored > 0) {
    if (has_rounding_) setbacks_ += 8;
    if (has_rounding_ || 4 * size < longest_reviewed_ || trial.has_algebraic_equations)
      estimate_noise(trial, has_rounding_ && setbacks_ >= next_stair_search_);
    OnsetSearch(trial).look_ahead(since_start(trial));
  }
  // A floor for rounding is in proportion to the step, so it must follow one that grows.
  steps_to_review = has_rounding_ && size > Time(1.25) * last_reviewed_ ? 4 : review_period;
  if (has_rounding_) last_reviewed_ = size;
  longest_reviewed_ = max(longest_reviewed_, size);

  const Time remaining = abs(trial.interval.end - trial.t);
  const bool cannot_finish = remaining / 16 > size * static_cast<Time>(trial.max_steps);
  const bool chatters = cannot_finish && Collapse(trial).chatters();
  // Not the first time, so that an event on the jump can still say it better.
  if (chatters && has_chattered_) return model_chatters;
  has_chattered_ = chatters;
  return {};
}

template <class T>
ODESTEP_COLD Failure Supervisor<T>::check_underflow(const Trial<T>& trial) {
  has_underflow = mark_underflows(trial);
  return check_regrowth(trial);
}

template <class T>
ODESTEP_COLD Failure Supervisor<T>::recover(const Trial<T>& last) {
  const Failure failure = impasse.failure;
  const bool is_limit = failure.status == Status::step_limit;
  // By its text, since each translation unit may have its own copy of that.
  const bool has_collapsed = failure.status == step_collapsed.status &&
                             std::string_view(failure.reason) == step_collapsed.reason;
  if (!is_limit && !has_collapsed && failure.status != Status::non_finite &&
      failure.status != Status::singular) {
    return failure;
  }
  Trial<T> trial = last;
  const Time size = max(abs(last.h), shortest_step(last.t));
  const Time to = step_end(last.t, size, last.max_step, last.interval.end, last.interval.direction);
  trial.h = to - last.t;
  Collapse collapse(trial);
  if (collapse.chatters()) return model_chatters;
  if (is_limit) {
    if (!impasse.if_stiff) return failure;
    const Time rate = fastest_rate(trial.run, trial.t, trial.y, trial.size, trial.atol, trial.work);
    return rate > impasse.stiff_rate ? impasse.if_stiff : failure;
  }

  // Each recovery must have led somewhere before it is forgotten.
  if (!(abs(trial.t - recovered_at_) <= Time(0x1p24) * size)) recoveries_ = 0;
  recovered_at_ = trial.t;
  ++recoveries_;
  const Failure verdict = has_collapsed && collapse.grows() ? blows_up : failure;
  if (recoveries_ > 8) return verdict;
  if (collapse.runs_out(trial.other)) {
    trial.run.restart(trial.t, trial.after(0));
    return {};
  }
  if (trial.has_algebraic_equations
          ? pass_singular_point(trial, 128 << recoveries_, collapse.slope())
          : pass_jump(trial, to, collapse)) {
    return {};
  }
  if (trial.floored == 0) return verdict;

  // The steps may have become this short with no rejection to learn from.
  const bool revives = recoveries_ <= 2 && OnsetSearch(trial).find_revivals();
  if (revives) {
    onset_from_ = trial.t;
    onset_to_ = trial.t + trial.h / sqrt(epsilon<Time>) / 64;
  }
  estimate_noise(trial, true);
  return revives || has_rounding_ ? Failure{} : verdict;
}

}  // namespace odestep::detail
