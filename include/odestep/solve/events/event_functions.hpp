// Evaluates the events' functions g: their values along a step, their errors and their rates.
#pragma once

#include <array>
#include <utility>

#include "../output/step.hpp"
#include "event_tracker.hpp"

namespace odestep::detail {

template <class Run, class... Events>
class EventFunctions {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using Fit = ChebyshevFit<Time>;
  using Values = typename Fit::Values;
  using Tracker = EventTracker<Time>;
  static constexpr bool in_lanes = Packable<ScalarOf<State>> && is_short(size_of<State>);
  static constexpr int kept_nodes = in_lanes ? 0 : Fit::degree - 1;

 public:
  /// The share of a step over which rates are differenced.
  static constexpr ConstantOf<Time> ds = 0x1p-10;
  /// A rate counts as zero below this share of the one that it is compared with.
  static constexpr ConstantOf<Time> negligible = max(ConstantOf<Time>(1e-6L), 4096 * epsilon<Time>);

  EventFunctions(Index size, Events... events)
      : list(std::move(events)...),
        before_root(unset_vector<State>(size)),
        point_(size),
        nodes_(unset_vectors<State, kept_nodes>(size)) {}

  EventList<Events...> list;
  Time h = 0;  ///< The step last searched, before any cut.
  State before_root;
  State past_root = before_root;

  Time value(const Tracker& event, Time t, const State& y) {
    Time result = 0;
    list.visit(event.index, [&](auto& given) { result = given.value(t, y); });
    return result;
  }

  /// At the share s of the step.
  Time value(const Tracker& event, const Step<Run>& step, Time s) {
    return value(event, step.time_at(s), state_at(step, s));
  }

  /// Valid until the next call.
  ODESTEP_HOST_INLINE decltype(auto) state_at(const Step<Run>& step, Time s) {
    decltype(auto) y = point_.get();
    step.state_at(s, y);
    return y;
  }

  /// Interpolates at a fit's inner nodes, once for all events. A short state has a node in each
  /// lane, so that a component which no event reads costs nothing.
  ODESTEP_HOST_INLINE decltype(auto) states_at_nodes(const Step<Run>& step) {
    if constexpr (in_lanes) {
      return step.states_at(nodes_in_lanes());
    } else {
      ODESTEP_UNROLL for (int j = 0; j < kept_nodes; ++j)
          step.state_at(Fit::node(j + 1), nodes_[j]);
      return (nodes_);
    }
  }

  /// Fills in g at those nodes, whose states are y. A generic function takes all lanes at once.
  template <class Event, class States>
  ODESTEP_HOST_INLINE void sample(Event& event, const Step<Run>& step, const States& y,
                                  Values& values) {
    if constexpr (in_lanes) {
      const auto t = step.t0 + nodes_in_lanes() * (step.t1 - step.t0);
      if constexpr (is_generic_event<Event>) {
        const auto sample_all = [&]() ODESTEP_INLINE_LAMBDA {
          const decltype(t) lanes = event.function(t, y);
          ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j) values[j] = lanes[j];
        };
        if (merges_lanes(sample_all)) [[unlikely]]
          values = sample_one_by_one(event, step, values);
      } else {
        ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j) {
          State node;
          ODESTEP_UNROLL for (int i = 0; i < size_of<State>; ++i) node[i] = y[i][j];
          values[j] = event.value(t[j], node);
        }
      }
    } else {
      ODESTEP_UNROLL for (int j = 1; j < Fit::degree; ++j) {
        values[j] = event.value(step.time_at(Fit::node(j)), y[j - 1]);
      }
    }
  }

  /// How far rounding in t and y moves g. A few sign patterns stand in for all. A large change is
  /// tried the other way too, since a jump in g is not rounding.
  Time noise(const Tracker& event, Time t, const State& y) {
    constexpr ConstantOf<Time> ulps = 4 * epsilon<Time>;
    const Time exact = value(event, t, y);
    auto&& moved = moved_.get();
    const auto change = [&](Index pattern, Time by) {
      for (Index i = 0; i < y.size(); ++i) moved[i] = y[i] * ((i & pattern) != 0 ? 1 - by : 1 + by);
      return abs(value(event, pattern == 1 ? t * (1 - by) : t, moved) - exact);
    };
    Time worst = 0;
    for (const Index pattern : {0, 1, 2, 4}) {
      const Time one_way = change(pattern, ulps);
      const bool may_be_jump = one_way > max(worst, sqrt(epsilon<Time>) * abs(exact));
      worst = max(worst, may_be_jump ? min(one_way, change(pattern, -ulps)) : one_way);
    }
    return isfinite(worst) ? 2 * worst + ulps * abs(exact) : 0;
  }

  /// How far the step's error may move g, given the floors of components that rise from nothing.
  Time onset_error(const Tracker& event, const Step<Run>& step, const auto& onsets) {
    if (!(onsets.maxCoeff() > least_floor<Time>)) return 0;
    auto&& moved = moved_.get();
    for (Index i = 0; i < onsets.size(); ++i)
      moved[i] = step.y0[i] + 512 * pseudo_random<Time>(i) * onsets[i];
    const Time change = abs(value(event, step.t0, moved) - event.value);
    const bool is_jump = !(change < onsets.maxCoeff() / epsilon<Time> / 1024);
    return is_jump ? 0 : change;
  }

  /// h dg/dt along the model's motion from (t, y), by a central difference that is widened until it
  /// stands out from rounding. Zero if it never does.
  Time rate(const Tracker& event, Run& run, Time t, const State& y, Time first_share = ds) {
    const Time rounding = noise(event, t, y);
    auto&& slope = slope_.get();
    auto&& moved = moved_.get();
    run.f(t, y, slope);
    const auto value_after = [&](Time dt) {
      for (Index i = 0; i < y.size(); ++i) moved[i] = y[i] + dt * slope[i];
      return value(event, t + dt, moved);
    };
    for (Time share = first_share; share * ds <= 1; share *= 32) {
      const Time change = value_after(share * h) - value_after(-share * h);
      if (abs(change) > 4 * rounding) return change / (2 * share);
    }
    return 0;
  }

  /// Keeps a state just before the root, and one strictly past it.
  void bracket(const Tracker& event, const Step<Run>& step, const SignChange<Time>& root) {
    Time past = 0;
    while (past < ds && !(event.came_from * value(event, step, root.at.s + past) < 0))
      past = 16 * max(past, epsilon<Time>);
    step.state_at(root.before, before_root);
    step.state_at(root.at.s + past, past_root);
  }

  /// Whether the model drives g to zero from past the root, and from before it. Both is chattering.
  bool drives_back(const Tracker& event, Run& run, Time t) {
    // A wide difference may reach past the next root, and a narrow one gives only the sign.
    return event.came_from * rate(event, run, t, past_root) > negligible * event.speed &&
           event.came_from * rate(event, run, t, past_root, ds * ds * ds) > 0;
  }
  bool drives_on(const Tracker& event, Run& run, Time t) {
    return -event.came_from * rate(event, run, t, before_root) > Time(1e-3L) * event.speed;
  }

 private:
  static ODESTEP_HOST_INLINE auto nodes_in_lanes() {
    const auto node = [](int j) ODESTEP_INLINE_LAMBDA { return Fit::node(j); };
    return Pack<Time, Fit::degree>::generate(node);
  }

  ODESTEP_COLD Values sample_one_by_one(auto& event, const Step<Run>& step, Values values) {
    for (int j = 1; j < Fit::degree; ++j)
      values[j] = event.value(step.time_at(Fit::node(j)), state_at(step, Fit::node(j)));
    return values;
  }

  Scratch<State> point_;
  Scratch<State> moved_ = point_;
  Scratch<State> slope_ = point_;
  std::array<State, kept_nodes> nodes_;
};

}  // namespace odestep::detail
