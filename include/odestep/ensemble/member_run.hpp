// One member's run, whose ordinary steps are taken elsewhere: in a SIMD lane, or on a GPU.
//
// Whatever is rare stays with the member's own Integrator: the start, a step that may hold an
// event, a declared jump, and every kind of trouble. So members have all of `solve`'s rules and
// messages.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "../methods/automatic.hpp"
#include "../solve/solve.hpp"

namespace odestep::detail {

/// What takes a method's ordinary steps.
template <class Method>
using ExplicitPart = std::conditional_t<std::is_same_v<Method, Automatic>, Dop853, Method>;

/// Where only Dop853 runs in the default method's place, says when a member needs the whole of it.
class StiffnessWatch {
 public:
  template <class Run, class State, class Time>
  ODESTEP_HOST_DEVICE bool finds_stiff(Run& run, const ErrorScale<State>& scale, Time step_size) {
    if (run.steps < probed_at_ + 128) return false;
    probed_at_ = run.steps;
    auto work = unset_vectors<State, 3>(run.y.size());
    // Loose tolerances alone can pass the usual mark, so a short run needs twice that.
    const double mark = stiff_product(Run::order) * (run.steps < 10'000 ? 2 : 1);
    return step_size *
               fastest_rate(run.f, run.t, run.y.data(), run.y.size(), scale.atol.data(), work) >
           mark;
  }

 private:
  std::int64_t probed_at_ = 0;
};

/// A member makes its last attempts before `max_steps` itself, to see whether stiffness is the
/// cause.
inline constexpr int own_attempts = 16;

template <class Model, class State, class Method, class... Events>
class MemberRun {
  using Own = Integrator<Model, State, Method, Events...>;
  using Time = typename Own::Time;
  static constexpr bool has_events = Own::has_events;

 public:
  /// The lanes share one model, which would not see such a change.
  static constexpr bool actions_reach_model = (reaches_model<Events, State> || ...);

  MemberRun(Model model, Span span, const State& start, const Method& method,
            const Options& options, Events... events)
      : own_(std::move(model), span.t0, start, method, options, std::move(events)...),
        end_(static_cast<Time>(span.t1)) {
    own_.set_span(end_);
    failure_ = own_.open(end_);
  }

  /// Readies an interval's first step. Returns whether there is one, and an explicit method can
  /// take it.
  bool begin_interval() {
    if (failure_ || t() == end_) return false;
    failure_ = own_.template begin<false>(end_, false);
    if constexpr (switches) return !failure_ && !own_.run_.stepper.is_stiff();
    return !failure_;
  }

  /// Only a member's own steps land on those of a compiled model.
  bool has_switches() { return own_.has_switches(); }

  /// So do the steps of a model that turns out to have constraints or contacts.
  bool has_hooks() const { return MayLackHooks<Model> && detail::has_hooks(own_.model()); }

  bool watches_events() const { return own_.watches_events(); }

  Time t() const { return own_.run_.t; }
  const State& y() const { return own_.run_.y; }
  const State& slope() const { return own_.run_.stepper.slope(); }
  const Interval<Time>& interval() const { return own_.run_.interval; }
  const Settings<State>& settings() const { return own_.settings_; }
  Floors<State>& floors() { return own_.control_.floors; }
  void apply_floors() { own_.control_.apply_floors(own_.run_, own_.settings_); }
  /// The next interval finds its floors anew, since they were not kept up.
  void forget_floors() { own_.control_.forget(); }
  Time& next_size() { return own_.control_.next_size(); }

  /// Moves on by steps that held no event. read(y) fills in the state.
  void catch_up(Time time, const auto& read, const Stats& work) {
    auto& run = own_.run_;
    run.steps += work.steps;
    run.rejected += work.rejected;
    evaluations_ += work.evaluations;
    if (work.steps == 0) return;
    run.t = time;
    read(run.y);
    if constexpr (has_events) own_.events_.catch_up(view_of(run));
  }

  enum class Verdict { goes_on, starts_afresh, leaves };

  /// Looks for events in a step from t() to `to`. read(y1, dense) fills in its end and interpolant.
  Verdict review(Time to, const auto& read) {
    auto& run = own_.run_;
    read(run.other, run.dense);
    const auto finite = [](const State& coefficient) { return all_finite(coefficient); };
    if (!std::all_of(run.dense.begin(), run.dense.end(), finite)) return Verdict::leaves;
    run.step = {run.t, to - run.t, to};
    run.accept(to);
    failure_ = own_.on_accept(false, true);
    if (!failure_ && !own_.interrupted()) return Verdict::goes_on;
    return failure_ || actions_reach_model ? Verdict::leaves : Verdict::starts_afresh;
  }

  /// How many attempts may be made elsewhere.
  std::int64_t allowance() const {
    const auto& run = own_.run_;
    return run.attempt_limit - run.steps - run.rejected - own_attempts;
  }

  /// Every so many attempts, looks for what holds the steps back. Returns whether the lanes may go
  /// on, which they may not if the method could do better by turning implicit.
  bool review_progress(int period) {
    const std::int64_t attempts = own_.run_.steps + own_.run_.rejected;
    if (attempts < reviewed_at_ + period || t() == interval().end) return true;
    reviewed_at_ = attempts;
    failure_ = own_.control_.review(own_.run_, own_.settings_);
    if constexpr (switches)
      return !failure_ && !stiffness_.finds_stiff(own_.run_, settings().scale, next_size());
    return !failure_;
  }

  /// Takes a step by itself, with all that it can do about rejections. It goes on up to an onset,
  /// and while a component has underflowed.
  void step_alone(auto observer) {
    do {
      failure_ = own_.template proceed<false>(end_, true, false, observer);
    } while (!failure_ && t() != end_ && own_.control_.needs_own_steps(t()));
  }

  /// Takes whatever steps are left.
  Result<State> finish(auto observer) {
    if (!failure_) failure_ = own_.template proceed<false>(end_, false, false, observer);
    Result<State> result = result_of<State>(own_, own_.finish(failure_));
    result.stats.evaluations += evaluations_;
    return result;
  }

 private:
  static constexpr bool switches = Switches<typename Own::Run>;

  Own own_;
  Time end_;
  Failure failure_;
  std::int64_t evaluations_ = 0;
  std::int64_t reviewed_at_ = 0;
  StiffnessWatch stiffness_;
};

}  // namespace odestep::detail
