// Adaptive step control with a clock in each lane: the rules of adaptive_control.hpp, without a
// branch. What a lane does never depends on its neighbours.
#pragma once

#include "../solve/control/step_size.hpp"
#include "../solve/run.hpp"

namespace odestep::detail {

template <class Lanes, int ErrorOrder>
class LaneControl {
  using Float = FloatOf<Lanes>;
  using Truth = MaskOf<Lanes>;

 public:
  /// All lanes stand still, at the end of an empty interval.
  LaneControl(Float start, Float direction, Float max_step)
      : t_(start), end_(start), last_(start), direction_(direction), max_step_(max_step) {}

  void begin(int lane, Float t, Float size, const Interval<Float>& interval) {
    t_.set(lane, t);
    size_.set(lane, size);
    end_.set(lane, interval.end);
    last_.set(lane, interval.last);
    rule_.blend(Lanes::generate([](int i) { return i; }) == lane, {});
  }

  void park(int lane) {
    end_.set(lane, t_[lane]);
    last_.set(lane, t_[lane]);
  }

  ODESTEP_HOST_INLINE const Lanes& t() const { return t_; }
  ODESTEP_HOST_INLINE const Lanes& next_size() const { return size_; }
  ODESTEP_HOST_INLINE Truth has_landed() const { return t_ == end_; }
  /// Where no shorter step is left to try.
  ODESTEP_HOST_INLINE const Truth& is_stuck() const { return stuck_; }

  ODESTEP_HOST_INLINE StepTimes<Lanes> propose() {
    shortest_ = shortest_step(t_);
    // Rounding the clock must not carry a step past max_step.
    wanted_ = max(min(size_, max_step_ - shortest_), shortest_);
    const Lanes remaining = abs(end_ - t_);
    const Truth lands = remaining <= min(Float(1.01L) * wanted_, max_step_);
    to_ = select(lands, end_, t_ + direction_ * min(wanted_, remaining * Float(0.5)));
    return {t_, to_ - t_, select(lands, last_, to_)};
  }

  /// Moves the clocks of the lanes whose step passed, and returns which those are.
  ODESTEP_HOST_INLINE Truth judge(const StepTimes<Lanes>& step, const Lanes& squared_error,
                                  const Truth& finite) {
    const Truth resolved = wanted_ <= max_step_;
    const Truth passed = squared_error <= 1 && finite && resolved;
    const Lanes size = abs(step.h);
    const Lanes tried = min(size, wanted_);
    auto successful = rule_;
    const Lanes grown = size * successful.after_success(squared_error, size);
    const Lanes shrunk = tried * rule_.after_failure(squared_error);
    rule_.blend(passed, successful);
    // A step cut short to land says little about the next one.
    size_ = select(passed, select(to_ == end_ && size < wanted_, size_, grown), shrunk);
    stuck_ = !passed && tried <= shortest_;
    t_ = select(passed, to_, t_);
    return passed;
  }

 private:
  Lanes t_;
  Lanes end_;
  Lanes last_;
  Lanes direction_;
  Lanes max_step_;
  Lanes size_ = 1;
  StepSizeRule<ErrorOrder, Lanes> rule_;

  // Of the present attempt.
  Lanes shortest_ = 0;
  Lanes wanted_ = 0;
  Lanes to_ = 0;
  Truth stuck_ = false;
};

}  // namespace odestep::detail
