// What one GPU thread does: a member's ordinary steps, up to its end or to anything else.
// Nothing here needs CUDA, so the same code is tested on the processor.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include "event_screen.hpp"
#include "stint_control.hpp"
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
                               StepLimits<typename Run::State>& limits,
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
  using Own = Run<Model, State, Pair>;
  Own run(equipment.model, course.start, stint.y, course.method);
  StepLimits<State> limits = course.limits;
  std::conditional_t<is_adaptive<Pair>, StintControl<Own>, ScreenedControl<Own>> control(
      run.y.size(), limits);
  if (course.leg_count == 0 || run.f.prepare() || !all_finite(run.y)) return;
  run.attempt_limit = course.limits.max_steps - own_attempts;
  bool on_course = true;
  for (std::size_t k = 0; on_course && k < course.leg_count; ++k)
    on_course = follow_leg<Method>(run, control, equipment.functions, limits, course.legs[k]);

  copy(run.y, stint.y);
  stint.t = run.t;
  if constexpr (is_adaptive<Pair>) stint.next_size = control.next_size();
  stint.work = {run.steps, run.rejected, run.f.evaluations()};
  stint.finished = on_course;
  if (!all_finite(run.y)) {
    stint.work.steps = 0;
    stint.finished = false;
  }
}

// The rest runs on the processor, before and after.

/// With the limit on steps that the span sets.
template <class Job>
Settings<typename Job::State> settings_for_stints(const Job& job) {
  using State = typename Job::State;
  using Time = ScalarOf<State>;
  using Pair = typename Job::Pair;
  constexpr bool has_events = std::tuple_size_v<decltype(job.events)> != 0;
  Settings<State> settings(job.options, size_of<State>, job.method);
  settings.set_span(static_cast<Time>(job.span.t0), static_cast<Time>(job.span.t1),
                    Smooth<typename Job::OwnModel>);
  if constexpr (is_adaptive<Pair>) {
    settings.limit_steps(gap_of<StepperOf<Pair, State>>);
    if constexpr (has_events) settings.max_step = longest_screened_step(settings);
  } else if (has_events && settings.step > longest_screened_step(settings)) {
    settings.refusal = refuse("only the processor can search such long steps for events");
  }
  if (needs_separability_check<typename Job::OwnModel, Pair>)
    settings.refusal = refuse("only the processor can check that a model ignores its velocities");
  return settings;
}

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

template <class State>
Result<State> result_of_finished(const Stint<State>& stint) {
  return {{Status::ok, Halt{}.reason, stint.t}, stint.y, stint.work};
}

/// A job that turns stints into results, by letting each unfinished member go on by itself.
template <class Job>
struct StintsToResults {
  using Value = typename Job::Value;
  using State = typename Job::State;

  const Job& job;
  std::span<const Stint<State>> stints;
  std::size_t first;  ///< The member of stints[0].

  void work(Feed<Value>& feed) const {
    while (const auto i = feed.next()) feed.deliver(*i, finish(*i, stints[*i - first], feed));
  }

 private:
  Value finish(std::size_t i, const Stint<State>& stint, Feed<Value>& feed) const {
    if (stint.finished) return result_of_finished(stint);
    const auto member = job.member(i);
    std::optional<typename Job::Own> own;
    job.open(own, member);
    if (stint.work.steps > 0 && own->begin_leg()) {
      own->catch_up(
          stint.t, [&](State& y) { y = stint.y; }, stint.work);
      if constexpr (is_adaptive<typename Job::Pair>) {
        own->forget_floors();
        own->next_size() = stint.next_size;
      }
    }
    return own->finish(job.stopper(feed));
  }
};

inline constexpr Halt model_not_on_device{
    Status::device_error,
    "the GPU did not run the model; mark each function that it calls with ODESTEP_HOST_DEVICE, and "
    "give it the same members on the host and on the device"};

/// Whether `run_stint`, given a leg, has to evaluate this member's model.
template <class Job>
bool can_start(const Job& job, std::size_t i) {
  using State = typename Job::State;
  const auto member = job.member(i);
  System<typename Job::OwnModel, State> f(made(job.model, member.parameters), member.start);
  return !f.prepare() && all_finite(member.start);
}

/// Folds the next members of the ensemble from their stints, and returns the new total. A stint
/// that was never written must be all zero.
template <class Job, class Fold>
EnsembleOutcome fold_stints(const Job& job, std::span<const Stint<typename Job::State>> stints,
                            const EnsembleOptions& options, Fold& fold, EnsembleOutcome total) {
  const std::size_t first = total.done;
  const std::size_t end = first + stints.size();
  const auto ended_by = [&](Halt halt) {
    return EnsembleOutcome{halt.status, halt.reason, total.done, total.failed};
  };
  const auto report = [&](std::size_t done) {
    if (options.progress) options.progress(done, job.count());
  };

  // Finished members take less time to fold than threads take to start.
  for (const auto& stint : stints) {
    if (!stint.finished || stint.work.evaluations == 0) break;
    if (options.cancel != nullptr && *options.cancel) return ended_by(ensemble_cancelled);
    auto result = result_of_finished(stint);
    if (fold_member(fold, total.done, result, total) == Action::stop) {
      report(total.done);
      return ended_by(stopped_by_fold);
    }
  }
  if (total.done > first) report(total.done);
  if (total.done == end) return total;

  // nvcc only warns of a call to a function that is not marked, and drops every path that makes it.
  const bool has_steps = !legs_of(settings_for_stints(job), job.span).empty();
  for (std::size_t i = total.done; has_steps && i < end; ++i) {
    if (stints[i - first].work.evaluations == 0 && can_start(job, i))
      return ended_by(model_not_on_device);
  }

  const EnsembleOptions finishing{options.threads,
                                  [&](std::size_t done, std::size_t) { report(total.done + done); },
                                  options.cancel};
  const auto rest =
      run_on_threads(StintsToResults<Job>{job, stints, first}, {total.done, end}, finishing, fold);
  return {rest.status, rest.reason, total.done + rest.done, total.failed + rest.failed};
}

}  // namespace odestep::detail
