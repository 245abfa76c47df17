// Questions about the event functions: their values along a step, their rounding, and their rates.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "../../linalg/roots.hpp"
#include "../output/step.hpp"
#include "event.hpp"

namespace odestep::detail {

template <class Run, class... Events>
class EventProbe {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using Fit = ChebyshevFit<Time>;
  static constexpr bool in_lanes = Packable<ScalarOf<State>> && is_short(size_of<State>);

 public:
  /// The share of a step over which rates are differenced.
  static constexpr auto nudge = Time(0x1p-10L);

  EventProbe(Index size, Events... events)
      : list(std::move(events)...),
        point_(size),
        nudged_(size),
        slope_(size),
        nodes_(unset_vectors < State, in_lanes ? 0 : Fit::degree - 1 > (size)) {}

  EventList<Events...> list;

  Time value(std::size_t index, Time t, const State& y) {
    Time result = 0;
    list.visit(index, [&](auto& event) { result = event.value(t, y); });
    return result;
  }

  /// At the share s of the step.
  Time value(std::size_t index, const Step<Run>& step, Time s) {
    auto&& y = point_.get();
    step.state_at(s, y);
    return value(index, step.time_at(s), y);
  }

  /// Interpolates the step once for all events, and returns sample(event, values), which fills in
  /// an event's values at the inner nodes of a fit. A short state has a node in each lane, so that
  /// a component which no event reads costs nothing, and a generic function takes all at once.
  ODESTEP_HOST_INLINE auto sampler(const Step<Run>& step) {
    if constexpr (in_lanes) {
      using Lanes = Pack<Time, Fit::degree>;
      const Lanes s = Lanes::generate([](int j) ODESTEP_INLINE_LAMBDA { return Fit::node(j); });
      return [this, &step, t = step.t0 + s * (step.t1 - step.t0),
              y = step.states_at(s)]<class Event>(Event& event, auto& values)
                 ODESTEP_INLINE_LAMBDA {
                   if constexpr (is_generic_event<Event>) {
                     const auto sample_all = [&]() ODESTEP_INLINE_LAMBDA {
                       const Lanes lanes = event.function(t, y);
                       ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j) values[j] = lanes[j];
                     };
                     if (merges_lanes(sample_all)) [[unlikely]]
                       values = this->sample_one_by_one(event, step, values);
                   } else {
                     ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j) {
                       State node;
                       ODESTEP_UNROLL for (int i = 0; i < size_of<State>; ++i) node[i] = y[i][j];
                       values[j] = event.value(t[j], node);
                     }
                   }
                 };
    } else {
      ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j)
          step.state_at(Fit::node(j), nodes_[j - 1]);
      return [this, &step](auto& event, auto& values) ODESTEP_INLINE_LAMBDA {
        ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j) {
          values[j] = event.value(step.time_at(Fit::node(j)), nodes_[j - 1]);
        }
      };
    }
  }

  /// How far rounding in t and y moves the function. A few sign patterns stand in for all. A large
  /// change is tried the other way too, since a jump in the function is not rounding.
  Time noise(std::size_t index, Time t, const State& y) {
    constexpr Time ulps = 4 * epsilon<Time>;
    const Time exact = value(index, t, y);
    auto&& nudged = nudged_.get();
    const auto change = [&](Index pattern, Time by) {
      for (Index i = 0; i < y.size(); ++i)
        nudged[i] = y[i] * ((i & pattern) != 0 ? 1 - by : 1 + by);
      return abs(value(index, pattern == 1 ? t * (1 - by) : t, nudged) - exact);
    };
    Time worst = 0;
    for (const Index pattern : {0, 1, 2, 4}) {
      const Time one_way = change(pattern, ulps);
      const bool may_be_jump = one_way > max(worst, sqrt(epsilon<Time>) * abs(exact));
      worst = max(worst, may_be_jump ? min(one_way, change(pattern, -ulps)) : one_way);
    }
    return isfinite(worst) ? 2 * worst + ulps * abs(exact) : 0;
  }

  Time noise(std::size_t index, const Step<Run>& step, Time s) {
    auto&& y = point_.get();
    step.state_at(s, y);
    return noise(index, step.time_at(s), y);
  }

  /// How much the model would change the function in a step of h from (t, y), to first order; zero
  /// if that is lost in rounding.
  Time rate(std::size_t index, Run& run, Time t, const State& y, Time h) {
    const Time rounding = noise(index, t, y);
    auto&& slope = slope_.get();
    auto&& nudged = nudged_.get();
    run.f(t, y, slope);
    const auto value_after = [&](Time dt) {
      for (Index i = 0; i < y.size(); ++i) nudged[i] = y[i] + dt * slope[i];
      return value(index, t + dt, nudged);
    };
    for (Time share = nudge; share * nudge <= 1; share *= 32) {
      const Time change = value_after(share * h) - value_after(-share * h);
      if (abs(change) > 4 * rounding) return change / (2 * share);
    }
    return 0;
  }

 private:
  template <class Event>
  ODESTEP_COLD typename Fit::Values sample_one_by_one(Event& event, const Step<Run>& step,
                                                      typename Fit::Values values) {
    auto&& y = point_.get();
    for (int j = 1; j < Fit::degree; ++j) {
      step.state_at(Fit::node(j), y);
      values[j] = event.value(step.time_at(Fit::node(j)), y);
    }
    return values;
  }

  Scratch<State> point_;
  Scratch<State> nudged_;
  Scratch<State> slope_;
  std::array<State, in_lanes ? 0 : Fit::degree - 1> nodes_;
};

}  // namespace odestep::detail
