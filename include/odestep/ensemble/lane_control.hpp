// Adaptive step control with a clock in each lane. What a lane does never depends on its
// neighbours.
#pragma once

#include <functional>

#include "../solve/control/step_size.hpp"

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
    end_.set(lane, interval.end);
    last_.set(lane, interval.last);
    controller_.reset(Lanes::generate([](int i) { return i; }) == lane, size);
  }

  void park(int lane) {
    end_.set(lane, t_[lane]);
    last_.set(lane, t_[lane]);
  }

  ODESTEP_HOST_INLINE const Lanes& t() const { return t_; }
  ODESTEP_HOST_INLINE const Lanes& next_size() const { return controller_.next_size; }
  ODESTEP_HOST_INLINE Truth has_landed() const { return t_ == end_; }
  /// Where no shorter step is left to try.
  ODESTEP_HOST_INLINE const Truth& is_stuck() const { return stuck_; }

  ODESTEP_HOST_INLINE StepTimes<Lanes> propose() {
    to_ = controller_.propose(t_, max_step_, end_, direction_);
    return {t_, to_ - t_, select(to_ == end_, last_, to_)};
  }

  /// Moves the clocks of the lanes whose step passed, and returns which those are.
  ODESTEP_HOST_INLINE Truth judge(const StepTimes<Lanes>& step, const Lanes& squared_error,
                                  const Truth& finite) {
    const Truth is_usable = finite && shortest_step(t_) <= max_step_;
    const Lanes error = select(is_usable, squared_error, not_a_number<Lanes>());
    const Truth passed = controller_.judge(abs(step.h), error, to_ == end_, std::identity{});
    stuck_ = !passed && controller_.is_at_shortest(abs(step.h));
    t_ = select(passed, to_, t_);
    return passed;
  }

 private:
  Lanes t_;
  Lanes end_;
  Lanes last_;
  Lanes direction_;
  Lanes max_step_;
  StepSizeController<Lanes, ErrorOrder> controller_;
  Lanes to_ = 0;
  Truth stuck_ = false;
};

}  // namespace odestep::detail
