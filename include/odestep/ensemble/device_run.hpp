// What one GPU thread does: a member's ordinary steps, up to its end or to anything else.
// Nothing here needs CUDA, so the same code is tested on the processor.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../model/parametric.hpp"
#include "event_screen.hpp"
#include "member_run.hpp"
#include "threads.hpp"

namespace odestep::detail {

/// Adaptive step control, to the contract in solve/driver.hpp. It keeps the floors current, and
/// gives up where a SupervisedControl would have to look into the steps: at an onset or an
/// underflow, after many rejections in a row, or when they crawl.
template <class Run>
class DeviceControl {
  using State = typename Run::State;
  using Time = typename Run::Time;

 public:
  ODESTEP_HOST_DEVICE DeviceControl(Index size, const StepLimits<State>&)
      : control_(size), floors_(size) {}

  ODESTEP_INLINE Time next_size() { return control_.next_size(); }

  ODESTEP_INLINE void begin(Run& run, StepLimits<State>& limits) {
    control_.begin(run, limits);
    if (run.steps > 0 || limits.floored == 0) return;
    start_ = run.t;
    floors_.restart(run.y);
    floors_.apply(run.y, limits.scale);
  }

  ODESTEP_INLINE Failure take_step(Run& run, StepLimits<State>& limits) {
    const bool crawls = run.steps % 1024 == 1023 &&
                        abs(run.interval.end - run.t) >
                            control_.recent_step() * static_cast<Time>(limits.max_steps);
    if (crawls || (limits.floored > 0 && floors_.any_underflowed(run.y))) return out_of_steps;
    run.attempt_limit =
        min(run.steps + run.rejected + most_rejections, limits.max_steps - own_attempts);
    // Without a floor, the steps would close in on an onset until they could not pass it.
    Time before_onset = 0;
    const auto on_rejection = [&](Time h) {
      if (limits.floored == 0 || !shows_onset(run.y, run.other) || ++onsets_ < 2) return;
      before_onset = abs(h);
      run.attempt_limit = 0;
    };
    if (const Failure failure = control_.take_step(run, limits, on_rejection)) {
      if (before_onset > 0) control_.next_size() = before_onset;
      return failure;
    }
    if (limits.floored > 0)
      floors_.follow(run.y, onset_pace(run.step.h, run.step.t - start_), limits.scale);
    return {};
  }

 private:
  static constexpr int most_rejections = 8;

  AdaptiveControl<State, Run::Stepper::error_order> control_;
  Floors<State> floors_;
  Time start_ = 0;
  int onsets_ = 0;  // steps that failed at one
};

/// What all members share.
template <class State, class Method>
struct DeviceProblem {
  using Time = ScalarOf<State>;

  ExplicitPart<Method> method;
  StepLimits<State> limits;
  Time start;
  const Interval<Time>* intervals;
  std::size_t interval_count;
};

/// A member's model and the functions of its events.
template <class Model, class... Functions>
struct MemberFunctions {
  Model model;
  std::tuple<Functions...> events;
};

/// How far a member has come.
template <class State>
struct DeviceRun {
  State y;
  ScalarOf<State> t = 0;
  ScalarOf<State> next_size = 0;
  Stats work{};
  bool finished = false;

  Result<State> result() const { return {{Status::ok, Failure{}.reason, t}, y, work}; }
};

/// Returns whether the run has reached the interval's end.
template <class Method, class Run, class Control, class Functions>
ODESTEP_INLINE bool follow_interval(Run& run, Control& control, Functions& functions,
                                    StepLimits<typename Run::State>& limits) {
  [[maybe_unused]] StiffnessWatch watch;
  bool has_left = false;
  const auto on_accept = [&] {
    if constexpr (std::tuple_size_v<Functions> != 0) {
      run.stepper.fit(run.f, run.step, run.other, run.y, run.dense);
      EventScreen<typename Run::State> screen(run.y.size());
      screen.sample(run.other, run.y, run.dense);
      const auto all_clear = [&](auto&... g) {
        return (screen.clears(g, run.step.t, run.t, run.other, run.y) && ...);
      };
      has_left = !std::apply(all_clear, functions);
      if (has_left) run.undo_step();
    }
    if constexpr (std::is_same_v<Method, Automatic>) {
      if (!has_left && run.t != run.interval.end)
        has_left = watch.finds_stiff(run, limits.scale, control.next_size());
    }
    return Next{.pauses = has_left};
  };
  return !restart(run, control, limits) && !take_steps(run, control, limits, on_accept) &&
         !has_left;
}

template <class State, class Method, class Model, class... Functions>
ODESTEP_HOST_DEVICE void run_on_device(const DeviceProblem<State, Method>& problem,
                                       MemberFunctions<Model, Functions...> member,
                                       DeviceRun<State>& part) {
  using Pair = ExplicitPart<Method>;
  using Own = Run<Model, State, Pair>;
  Own run(member.model, problem.start, part.y, problem.method);
  StepLimits<State> limits = problem.limits;
  std::conditional_t<is_adaptive<Pair>, DeviceControl<Own>, CheckedControl<Own, false>> control(
      run.y.size(), limits);
  if (problem.interval_count == 0 || run.f.prepare() || !all_finite(run.y)) return;
  run.attempt_limit = problem.limits.max_steps - own_attempts;
  bool is_ordinary = true;
  for (std::size_t k = 0; is_ordinary && k < problem.interval_count; ++k) {
    run.interval = problem.intervals[k];
    is_ordinary = follow_interval<Method>(run, control, member.events, limits);
  }

  copy(run.y, part.y);
  part.t = run.t;
  if constexpr (is_adaptive<Pair>) part.next_size = control.next_size();
  part.work = {run.steps, run.rejected, run.f.evaluations()};
  part.finished = is_ordinary;
  if (!all_finite(run.y)) {
    part.work.steps = 0;
    part.finished = false;
  }
}

// The rest runs on the processor, before and after.

/// With the limit on steps that the span sets.
template <class Job>
Settings<typename Job::State> device_settings(const Job& job) {
  using State = typename Job::State;
  using Time = ScalarOf<State>;
  using Pair = typename Job::Pair;
  constexpr bool has_events = std::tuple_size_v<decltype(job.events)> != 0;
  Settings<State> settings(job.options, size_of<State>, job.method);
  settings.set_span(static_cast<Time>(job.span.t0), static_cast<Time>(job.span.t1),
                    Smooth<typename Job::OwnModel>);
  if constexpr (is_adaptive<Pair>) {
    settings.limit_steps(gap_of<typename Run<typename Job::OwnModel, State, Pair>::Stepper>);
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
std::vector<Interval<ScalarOf<State>>> intervals_of(const Settings<State>& settings, Span span) {
  auto t = static_cast<ScalarOf<State>>(span.t0);
  const auto end = static_cast<ScalarOf<State>>(span.t1);
  std::vector<Interval<ScalarOf<State>>> intervals;
  if (settings.refusal || !isfinite(t) || !isfinite(end)) return intervals;
  for (; t != end; t = intervals.back().end) intervals.push_back(settings.interval(t, end));
  return intervals;
}

template <class Job>
auto functions_of(const Job& job, const typename Job::Parameters& p) {
  const auto with = [&](const auto&... events) {
    return MemberFunctions<typename Job::OwnModel,
                           std::decay_t<decltype(made(events, p).function)>...>{
        made(job.model, p), {made(events, p).function...}};
  };
  return std::apply(with, job.events);
}

/// A job that turns parts into results, by letting each unfinished member go on by itself.
template <class Job>
struct DeviceRunsToResults {
  using Value = typename Job::Value;
  using State = typename Job::State;

  const Job& job;
  std::span<const DeviceRun<State>> parts;
  std::size_t first;  ///< The member of parts[0].

  void work(Worker<Value>& worker) const {
    while (const auto i = worker.next()) worker.deliver(*i, finish(*i, parts[*i - first], worker));
  }

 private:
  Value finish(std::size_t i, const DeviceRun<State>& part, Worker<Value>& worker) const {
    if (part.finished) return part.result();
    const auto member = job.member(i);
    std::optional<typename Job::Own> own;
    job.open(own, member);
    if (part.work.steps > 0 && own->begin_interval()) {
      own->catch_up(
          part.t, [&](State& y) { y = part.y; }, part.work);
      if constexpr (is_adaptive<typename Job::Pair>) {
        own->forget_floors();
        own->next_size() = part.next_size;
      }
    }
    return own->finish(job.stopper(worker));
  }
};

inline constexpr Failure model_not_on_device{
    Status::device_error,
    "the GPU did not run the model; mark each function that it calls with ODESTEP_HOST_DEVICE, and "
    "give it the same members on the host and on the device"};

/// Whether `run_on_device`, given an interval, has to evaluate this member's model.
template <class Job>
bool can_start(const Job& job, std::size_t i) {
  using State = typename Job::State;
  const auto member = job.member(i);
  System<typename Job::OwnModel, State> f(made(job.model, member.parameters), member.start);
  return !f.prepare() && all_finite(member.start);
}

/// Folds the next members of the ensemble from their parts, and returns the new total. A part
/// that was never written must be all zero.
template <class Job, class Fold>
EnsembleOutcome fold_device_runs(const Job& job,
                                 std::span<const DeviceRun<typename Job::State>> parts,
                                 const EnsembleOptions& options, Fold& fold,
                                 EnsembleOutcome total) {
  const std::size_t first = total.done;
  const std::size_t end = first + parts.size();
  const auto report = [&](std::size_t done) {
    if (options.progress) options.progress(done, job.count());
  };

  // Finished members take less time to fold than threads take to start.
  for (const auto& part : parts) {
    if (!part.finished || part.work.evaluations == 0) break;
    if (options.cancel != nullptr && *options.cancel) return early_end(ensemble_cancelled, total);
    auto result = part.result();
    if (fold_member(fold, total.done, result, total) == Action::stop) {
      report(total.done);
      return early_end(stopped_by_fold, total);
    }
  }
  if (total.done > first) report(total.done);
  if (total.done == end) return total;

  // nvcc only warns of a call to a function that is not marked, and drops every path that makes it.
  const bool has_steps = !intervals_of(device_settings(job), job.span).empty();
  for (std::size_t i = total.done; has_steps && i < end; ++i) {
    if (parts[i - first].work.evaluations == 0 && can_start(job, i))
      return early_end(model_not_on_device, total);
  }

  const EnsembleOptions finishing{options.threads,
                                  [&](std::size_t done, std::size_t) { report(total.done + done); },
                                  options.cancel};
  const auto rest = run_on_threads(DeviceRunsToResults<Job>{job, parts, first}, {total.done, end},
                                   finishing, fold);
  return {rest.status, rest.reason, total.done + rest.done, total.failed + rest.failed};
}

}  // namespace odestep::detail
