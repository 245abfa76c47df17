// What one GPU thread does: a member's ordinary steps, up to its end or to anything else.
// Nothing here needs CUDA, so the same code is tested on the processor.
#pragma once

#include <cstddef>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "event_screen.hpp"
#include "relay.hpp"
#include "threads.hpp"

namespace odestep::detail {

/// What all members share.
template <class State, class Method>
struct Course {
  using Time = ScalarOf<State>;

  ExplicitPart<Method> method;
  StepLimits<State> limits;
  Time start;
  const Leg<Time>* legs;
  std::size_t leg_count;
};

/// A member's model and the functions of its events.
template <class Model, class... Functions>
struct Equipment {
  Model model;
  std::tuple<Functions...> functions;
};

/// How far a member has come.
template <class State>
struct Stint {
  State y;
  ScalarOf<State> t = 0;
  ScalarOf<State> next_size = 0;
  Stats work{};
  bool finished = false;
};

/// Returns whether the run has reached the leg's end.
template <class Method, class Run, class Control, class Functions>
ODESTEP_INLINE bool follow_leg(Run& run, Control& control, Functions& functions,
                               const StepLimits<typename Run::State>& limits,
                               const Leg<typename Run::Time>& leg) {
  [[maybe_unused]] StiffnessWatch watch;
  run.stepper.start(run.f, leg.first, run.y);
  if (!all_finite(run.stepper.slope())) return false;
  control.begin(run, limits, leg);
  while (!control.take_step(run, limits, leg)) {
    if constexpr (std::tuple_size_v<Functions> != 0) {
      run.stepper.fit(run.f, run.step, run.other, run.y, run.bends);
      EventScreen<typename Run::State> screen(run.y.size());
      screen.sample(run.other, run.y, run.bends);
      const auto all_clear = [&](auto&... g) {
        return (screen.clears(g, run.step.t, run.t, run.other, run.y) && ...);
      };
      if (!std::apply(all_clear, functions)) {
        run.undo_step();
        return false;
      }
    }
    if (run.t == leg.end) return true;
    if constexpr (std::is_same_v<Method, Automatic>) {
      if (watch.finds_stiff(run, limits.scale, control.next_size())) return false;
    }
    run.stepper.resume(run.f, run.t, run.y);
  }
  return false;
}

template <class State, class Method, class Model, class... Functions>
ODESTEP_HOST_DEVICE void run_stint(const Course<State, Method>& course,
                                   Equipment<Model, Functions...> equipment, Stint<State>& stint) {
  using Pair = ExplicitPart<Method>;
  Run<Model, State, Pair> run(equipment.model, course.start, stint.y, course.method);
  ControlOf<Pair, State> control(run.y.size());
  if (course.leg_count == 0 || run.f.prepare() || !all_finite(run.y)) return;
  run.attempt_limit = course.limits.max_steps - own_attempts;
  bool on_course = true;
  for (std::size_t k = 0; on_course && k < course.leg_count; ++k)
    on_course =
        follow_leg<Method>(run, control, equipment.functions, course.limits, course.legs[k]);

  copy(run.y, stint.y);
  stint.t = run.t;
  if constexpr (is_adaptive<Pair>) stint.next_size = control.next_size();
  stint.work = {run.steps, run.rejected, run.f.evaluations()};
  stint.finished = on_course;
}

// The rest runs on the processor, before and after.

/// None if a run would refuse its input, or has nothing to do.
template <class State>
std::vector<Leg<ScalarOf<State>>> legs_of(const Settings<State>& settings, Span span) {
  auto t = static_cast<ScalarOf<State>>(span.t0);
  const auto end = static_cast<ScalarOf<State>>(span.t1);
  std::vector<Leg<ScalarOf<State>>> legs;
  if (settings.refusal || !isfinite(t) || !isfinite(end)) return legs;
  for (; t != end; t = legs.back().end) legs.push_back(settings.leg(t, end));
  return legs;
}

template <class Job>
auto equipment_of(const Job& job, const typename Job::Parameters& p) {
  const auto with = [&](const auto&... events) {
    return Equipment<typename Job::OwnModel, std::decay_t<decltype(made(events, p).function)>...>{
        made(job.model, p), {made(events, p).function...}};
  };
  return std::apply(with, job.events);
}

/// A job that turns stints into results, by letting each unfinished member go on by itself.
template <class Job>
struct StintsToResults {
  using Value = typename Job::Value;
  using State = typename Job::State;

  const Job& job;
  const std::vector<Stint<State>>& stints;
  std::size_t first;  ///< The member of stints[0].

  void work(Feed<Value>& feed) const {
    while (const auto i = feed.next()) feed.deliver(*i, finish(*i, stints[*i - first], feed));
  }

 private:
  Value finish(std::size_t i, const Stint<State>& stint, Feed<Value>& feed) const {
    if (stint.finished) return {{Status::ok, Halt{}.reason, stint.t}, stint.y, stint.work};
    const auto member = job.member(i);
    std::optional<typename Job::Own> own;
    job.open(own, member);
    if (stint.work.steps > 0 && own->begin_leg()) {
      own->catch_up(
          stint.t, [&](State& y) { y = stint.y; }, stint.work);
      if constexpr (is_adaptive<typename Job::Pair>) own->next_size() = stint.next_size;
    }
    return own->finish(job.stopper(feed));
  }
};

}  // namespace odestep::detail
