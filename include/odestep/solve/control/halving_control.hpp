// Step control for Rk4m. The contract is in driver.hpp.
//
// Trial crossings find how many equal steps a frame needs. The run then takes those steps one by
// one, so that observers and dense output see them and not just the frame's ends.
#pragma once

#include "../../methods/explicit/rk4m.hpp"
#include "adaptive_control.hpp"

namespace odestep::detail {

template <class State>
class HalvingControl {
  using Time = FloatOf<ScalarOf<State>>;

  /// A frame that needs more steps is shortened instead, so that trouble ahead is closed in on.
  static constexpr int most_steps = 1024;
  /// Halving the steps gains a factor of 16. Far more than that is chance.
  static constexpr ConstantOf<Time> sudden_gain = 1024;

 public:
  /// Of a frame, which is crossed in two steps at the least.
  static constexpr double gap = 0.25;

  explicit HalvingControl(Index size) : coarse_(unset_vector<State>(size)), fine_(coarse_) {}

  void forget() {
    taken_ = count_ = 0;
    longest_ = std::numeric_limits<Time>::max();
  }

  Time recent_step() const { return recent_; }
  Time last_trial() const { return abs(to_ - from_); }
  Time& next_size() { return size_; }

  void begin(auto& run, const Settings<State>& settings) {
    if (size_ == 0) size_ = min(abs(run.interval.end - run.t), settings.max_step) / most_steps;
    const bool frame_fits = run.interval.direction * (to_ - from_) > 0 &&
                            run.interval.direction * (run.interval.end - to_) >= 0;
    if (!frame_fits) taken_ = count_ = 0;
  }

  Failure take_step(auto& run, const Settings<State>& settings, const auto& on_rejection) {
    if (taken_ == count_) {
      if (const Failure failure = plan_frame(run, settings, on_rejection)) return failure;
    }
    const Time to = time_after(taken_ + 1);
    run.attempt(to);
    if (!all_finite(run.other)) return run.non_finite(model_fails_ahead);
    recent_ = size_ = abs(run.step.h);
    run.accept(to);
    ++taken_;
    return {};
  }

 private:
  Time time_after(int steps) const {
    const Time share = static_cast<Time>(steps) / static_cast<Time>(count_);
    return steps == count_ ? to_ : from_ + (to_ - from_) * share;
  }

  Failure plan_frame(auto& run, const Settings<State>& settings, const auto& on_rejection) {
    const Time asked =
        settings.step > 0 ? min(settings.step, settings.max_step) : settings.max_step;
    const Time shortest = shortest_step(run.t);
    if (asked < shortest) return step_below_resolution;
    const Time first =
        run.interval.direction * (run.interval.first - run.t) > 0 ? run.interval.first : run.t;
    from_ = run.t;
    while (true) {
      const Time remaining = abs(run.interval.end - from_);
      const Time size = min(asked, longest_);
      const bool lands = remaining <= size + time_slack(from_, run.interval.end);
      to_ = lands ? run.interval.end : from_ + run.interval.direction * size;
      run.f.clear_fault();
      bool finite = false;
      Time last_difference = 0;
      for (count_ = 1; count_ <= most_steps; count_ *= 2) {
        taken_ = count_;  // no steps to take yet, should the model throw during the trial
        if (count_ > 2 && abs(to_ - from_) < static_cast<Time>(count_) * shortest) break;
        if (run.steps + run.rejected + 2 * count_ > run.attempt_limit) return out_of_steps;
        exchange(coarse_, fine_);
        finite = cross(run, first);
        const Time difference = count_ > 1 && finite ? largest_difference(settings.scale) : 1;
        if (difference < 1) {
          // The errors at a pulse's two edges can cancel. A shorter frame holds only one.
          if (last_difference > sudden_gain && isfinite(settings.max_step)) break;
          if (count_ < most_steps / 2 && isfinite(2 * longest_)) longest_ *= 2;
          run.start(first);
          taken_ = 0;
          return {};
        }
        last_difference = difference;
        if (count_ == 16) {
          copy(fine_, run.other);
          on_rejection(to_ - from_);
        }
        const Time hope = pow(most_steps / static_cast<Time>(count_), Time(6));
        if (count_ > 16 && difference > hope) break;
      }
      longest_ = abs(to_ - from_) / 4;
      if (longest_ < 2 * shortest)
        return finite ? step_collapsed : run.non_finite(model_fails_ahead);
    }
  }

  /// Crosses the frame in `count_` steps, into `fine_`. Returns whether that stayed finite.
  bool cross(auto& run, Time first) {
    copy(run.y, fine_);
    for (int i = 0; i < count_; ++i) {
      const Time from = time_after(i);
      ++run.rejected;
      run.stepper.start(run.f, i == 0 ? first : from, fine_);
      run.stepper.attempt(run.f, run.interval.step(from, time_after(i + 1)), fine_, run.other);
      exchange(fine_, run.other);
      if (!all_finite(fine_)) return false;
    }
    return true;
  }

  /// In tolerances.
  Time largest_difference(const ErrorScale<State>& scale) const {
    Time largest = 0;
    for (Index i = 0; i < fine_.size(); ++i) {
      const Time difference = abs(fine_[i] - coarse_[i]) / scale(Component{i}, fine_, fine_);
      if (!isfinite(difference)) return 1;
      largest = max(largest, difference);
    }
    return largest;
  }

  State coarse_;
  State fine_;
  Time from_ = 0;
  Time to_ = 0;
  Time recent_ = 0;
  Time size_ = 0;
  Time longest_ = std::numeric_limits<Time>::max();
  int count_ = 0;
  int taken_ = 0;
};

template <class Run>
struct AdaptiveControlOf<Rk4m, Run> {
  using Type = HalvingControl<typename Run::State>;
};

}  // namespace odestep::detail
