// Which kind of step the default method takes on a large system. It counts each kind's work for a
// unit of time, and gives another a short trial when that could be cheaper. A trial that fails
// doubles the wait for the next, so trials take a bounded share of a run.
//
// Work is for one component, in the unit of solver_choice.hpp. The model is taken to be cheap.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "../core/vector.hpp"

namespace odestep::detail {

enum class StepKind { plain, stabilised, implicit };

/// Dop853's longest stable step, times the fastest rate.
inline constexpr double plain_reach = 6.4;

inline constexpr double plain_step_work = 60;
/// Of Radau5, without its Jacobians and solves.
inline constexpr double implicit_step_work = 60;
constexpr double stabilised_step_work(double evaluations) { return 10 + 2.5 * evaluations; }

/// A template, so that only a program that needs it compiles it.
template <class Real = double>
class ChoiceByWork {
 public:
  /// What a review is told.
  struct Outlook {
    Real fastest_rate;
    Real time_left;
    Real max_step;
    bool may_stabilise;
  };

  explicit ChoiceByWork(Index size)
      : set_up_work_(600 * std::log2(static_cast<Real>(size) + 2)),
        window_limit_(4 * plain_step_work) {}

  /// `lasting` is more work, on Jacobians and factors, which should serve several steps.
  void count_attempt(Real h, Real work, Real lasting) {
    spent_ += work + lasting;
    ++window_.attempts;
    window_.work += work + lasting;
    last_work_ = work + lasting / 8;
    last_step_ = h;
  }

  /// The last attempt was accepted.
  void count_step() { window_.time += last_step_; }

  /// `kind` is that of the present steps. Any but the chosen one is on trial.
  bool is_due(StepKind kind) const {
    if (kind != chosen_) return window_.attempts >= 2;
    if (window_.attempts >= 32) return true;
    // Implicit steps differ too much in cost to be judged by a few.
    return kind != StepKind::implicit && window_.attempts >= 4 && window_.work >= window_limit_;
  }

  /// What may be spent on a trial: a quarter of what the whole run is likely to take.
  Real allowance() const { return allowance_; }

  /// Returns the kind of the steps to come.
  StepKind review(StepKind kind, const Outlook& outlook) {
    const Real rate = min(window_.work / window_.time, last_work_ / last_step_);
    window_ = {};
    window_limit_ = min(spent_ / 3, 32 * plain_step_work);
    // The steps may well grow, or an event end the run.
    const Real usual_rate = kind == chosen_ ? rate : rate_to_beat_;
    allowance_ = (spent_ + min(usual_rate * outlook.time_left, 100 * spent_)) / 4;

    if (kind != chosen_) return judge_trial(kind, rate, outlook);
    for (const StepKind other : {StepKind::plain, StepKind::stabilised, StepKind::implicit}) {
      if (other == chosen_ || spent_ < record(other).next_trial) continue;
      if (!could_beat(other, rate, outlook)) continue;
      rate_to_beat_ = rate;
      trial_start_ = spent_;
      restart_work_ = chosen_ == StepKind::implicit ? 16 * last_work_ : 0;
      reviewed_step_ = 0;
      return other;
    }
    return chosen_;
  }

 private:
  struct Window {
    int attempts = 0;
    Real work = 0;
    Real time = 0;
  };

  struct Record {
    Real next_trial = 0;  // in work spent
    Real wait = 0;
  };

  Record& record(StepKind kind) { return records_[static_cast<int>(kind)]; }

  /// A trial goes on while its steps still grow fast, and could grow long enough.
  StepKind judge_trial(StepKind kind, Real rate, const Outlook& outlook) {
    const Real cost = spent_ - trial_start_;
    const bool may_win =
        last_step_ > 2 * reviewed_step_ && last_work_ / outlook.max_step < rate_to_beat_;
    reviewed_step_ = last_step_;
    if (rate < rate_to_beat_) {
      record(kind).wait = 0;
      postpone(chosen_, 4 * last_work_);
      chosen_ = kind;
    } else if (!may_win || cost > allowance_) {
      postpone(kind, 8 * (cost + restart_work_));
      return chosen_;
    }
    return kind;
  }

  void postpone(StepKind kind, Real least) {
    Record& waiting = record(kind);
    waiting.wait = max(least, 2 * waiting.wait);
    waiting.next_trial = spent_ + waiting.wait;
  }

  bool could_beat(StepKind other, Real rate, const Outlook& outlook) const {
    const Real fastest = outlook.fastest_rate;
    const bool is_stiff = last_step_ * fastest > 2;
    if (other == StepKind::plain) {
      const Real longest = min(plain_reach / fastest, outlook.max_step);
      return plain_step_work / longest < rate * 0.7;
    }
    if (other == StepKind::stabilised) {
      if (!outlook.may_stabilise || !is_stiff) return false;
      if (chosen_ == StepKind::plain) return true;
      const Real step = min(last_step_, 500 / fastest);
      return stabilised_step_work(2 * std::sqrt(step * fastest)) / step < rate * 0.7;
    }
    if (!is_stiff || implicit_step_work / outlook.max_step > rate * 0.7) return false;
    // Where stabilised steps have few stages or have lost, accuracy may be what keeps them short.
    // They may then soon grow, and the saving is in doubt.
    const bool is_in_doubt = outlook.may_stabilise && last_work_ < 3 * implicit_step_work;
    const Real saving = (rate - 4 * implicit_step_work / outlook.max_step) * outlook.time_left;
    const Real from_future = min(saving / (is_in_doubt ? 200 : 4), 25 * spent_);
    return set_up_work_ < max(spent_ / (chosen_ == StepKind::plain ? 2 : 8), from_future);
  }

  Real set_up_work_;  // of finding a Jacobian's pattern
  StepKind chosen_ = StepKind::plain;
  std::array<Record, 3> records_{};

  Real spent_ = 0;
  Real allowance_ = 0;
  Window window_;  // since the last review
  Real window_limit_;
  Real last_work_ = 0;
  Real last_step_ = 0;

  Real rate_to_beat_ = 0;
  Real trial_start_ = 0;    // in work spent
  Real restart_work_ = 0;   // of going back
  Real reviewed_step_ = 0;  // at the trial's last review
};

}  // namespace odestep::detail
