// One attempt of an explicit pair in every lane, each with its own model, clock and step size.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <type_traits>
#include <utility>

#include "../methods/explicit/explicit_stepper.hpp"
#include "../solve/control/floors.hpp"
#include "../solve/control/step_size.hpp"
#include "../solve/events/own_events.hpp"
#include "../solve/settings.hpp"
#include "event_screen.hpp"
#include "lanes.hpp"

namespace odestep::detail {

/// Step control with a clock in each lane. What a lane does never depends on its neighbours.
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
    const Truth is_usable = finite && controller_.shortest() <= max_step_;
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

template <class Method>
concept StepsInLanes = HasTableau<Method> || MethodTraits<Method>::steps_in_lanes;

/// The model and the events are those made for packs. Without `Screened`, no step is clear.
template <class Model, class Packed, class Pair, bool Screened, class... Events>
class LaneStepper {
  using Lanes = ScalarOf<Packed>;
  using Float = FloatOf<Lanes>;
  using Stepper = typename MethodTraits<Pair>::template StepperInLanes<Packed>;
  static constexpr bool has_events = sizeof...(Events) > 0 || HasOwnEvents<Model>;
  static constexpr int dense_terms = has_events ? Stepper::dense_terms : 0;

 public:
  /// Idle lanes rest at this start, so that the model sees nothing that a member would not show it.
  template <class State>
  LaneStepper(const State& start, const State& start_slope, const Interval<Float>& interval,
              const Settings<State>& settings, bool any_events)
      : control(interval.first, interval.direction,
                any_events ? longest_screened_step(settings) : settings.max_step),
        y(in_all_lanes<Lanes>(start)),
        other(y),
        dense(unset_vectors<Packed, dense_terms>(y.size())),
        floors(y.size()),
        scale_{settings.scale.rtol, in_all_lanes<Lanes>(settings.scale.atol)},
        has_floors_(settings.floored > 0),
        any_events_(any_events),
        start_(interval.first),
        stepper_(Pair{}, y.size()),
        screen_(y.size()) {
    slope() = in_all_lanes<Lanes>(start_slope);
    floors.restart(y);
  }

  void set_model(Model model) { f_.emplace(std::move(model), y); }
  void set_events(Events... events) { events_.emplace(std::move(events)...); }
  Packed& slope() { return stepper_.slope(); }

  /// Sets a lane's state, and the slope there.
  template <class State>
  void load(int lane, const State& state, const State& state_slope) {
    write_lane(y, lane, state);
    write_lane(slope(), lane, state_slope);
    stepper_.forget(lane);
    rejections_.set(lane, 0);
  }

  template <class State>
  void load_floors(int lane, const Floors<State>& own, const ErrorScale<State>& own_scale) {
    if (!has_floors_) return;
    write_lane(floors.peak, lane, own.peak);
    write_lane(floors.onset, lane, own.onset);
    write_lane(floors.rounding, lane, own.rounding);
    write_lane(floors.rounding_share, lane, own.rounding_share);
    write_lane(scale_.atol, lane, own_scale.atol);
  }

  template <class State>
  void store_floors(int lane, Floors<State>& own) const {
    if (!has_floors_) return;
    read_lane(floors.peak, lane, own.peak);
    read_lane(floors.onset, lane, own.onset);
  }

  /// Afterwards y is each lane's last good state. With events, `other` is the one before.
  ODESTEP_HOST_INLINE void attempt() {
    Equations& f = *f_;
    const std::int64_t evaluated = f.system.evaluations();
    step = control.propose();
    const Lanes error = stepper_.estimate(f, scale_, step, y, other);
    const Packed& end_slope = stepper_.end_slope(f, step, other);
    passed = control.judge(step, error, all_finite(other));
    rejections_ = select(passed, Lanes(0), rejections_ + 1);
    is_in_trouble = rejections_ == most_rejections;
    // Without a floor, the steps would close in on an onset until they could not pass it.
    if (has_floors_)
      is_in_trouble = is_in_trouble || (!passed && shows_onset(y, other)) ||
                      (passed && floors.any_underflowed(other));
    if constexpr (has_events) {
      if (any_events_) {
        stepper_.fit(f, step, y, other, dense);
        unclear = passed && !is_clear();
      }
    }
    accept_passed(end_slope);
    if (has_floors_)
      floors.follow(y, select(passed, onset_pace(step.h, step.t - start_), Lanes(-1)), scale_);
    evaluations += f.system.evaluations() - evaluated;
  }

  LaneControl<Lanes, Stepper::error_order> control;
  Packed y;
  Packed other;
  std::array<Packed, dense_terms> dense;
  Floors<Packed> floors;
  std::int64_t evaluations = 0;  ///< In each lane.

  // Of the last attempt.
  StepTimes<Lanes> step{};
  MaskOf<Lanes> passed = false;
  MaskOf<Lanes> unclear = false;        ///< It passed, and may hold an event.
  MaskOf<Lanes> is_in_trouble = false;  ///< The member should take the next step itself.

 private:
  static constexpr int most_rejections = 4;

  /// One copy of the model for all stages, so that a step stays in the instruction cache.
  struct Equations {
    static constexpr bool smooth = Smooth<Model>;
    System<Model, Packed> system;

    Equations(Model model, const Packed& like) : system(std::move(model), like) {}
    auto& evaluator() { return system.evaluator(); }
    const Model& model() const { return system.model(); }
    ODESTEP_OUTLINE void operator()(const Lanes& t, const Packed& at, Packed& dydt) {
      system(t, at, dydt);
    }
  };

  ODESTEP_HOST_INLINE void accept_passed(const Packed& end_slope) {
    // In a kernel's lanes, a program built for narrow registers would select slowly.
    if constexpr (Lanes::lanes > 4 * native_lanes<Float>) {
      if (!any_events_ && all_lanes(passed)) {
        copy(other, y);
        return copy(end_slope, slope());
      }
    }
    for_each_index<size_of<Packed>>(0, y.size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      const Lanes before = y[i];
      y[i] = select(passed, other[i], before);
      if constexpr (has_events) other[i] = before;
      slope()[i] = select(passed, end_slope[i], slope()[i]);
    });
  }

  ODESTEP_HOST_INLINE MaskOf<Lanes> is_clear() {
    MaskOf<Lanes> clear = Screened;
    if constexpr (Screened) {
      screen_.sample(y, other, dense);
      events_->for_each([&](auto& event, std::size_t) {
        clear = clear && screen_.clears(event.function, step.t, control.t(), y, other);
      });
      if constexpr (HasOwnEvents<Model>) {
        const Model& model = f_->model();
        for (std::size_t k = 0; k < model.event_count(); ++k) {
          const OwnEventFunction<Model> g{&model, k};
          clear = clear && screen_.clears(g, step.t, control.t(), y, other);
        }
      }
    }
    return clear;
  }

  ErrorScale<Packed> scale_;
  Lanes rejections_ = 0;  // in a row
  bool has_floors_;
  bool any_events_;
  Float start_;
  Stepper stepper_;
  std::optional<Equations> f_;
  std::optional<EventList<Events...>> events_;
  std::conditional_t<has_events && Screened, EventScreen<Packed>, Unused> screen_;
};

}  // namespace odestep::detail
