// Runs a job on threads. A job has a type `Value`, a `count()` of members, and `work(worker)`,
// which each thread calls once: it takes members from the worker and delivers their values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <future>
#include <optional>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "ensemble_options.hpp"
#include "work_queue.hpp"

namespace odestep::detail {

inline constexpr Failure ensemble_cancelled{Status::cancelled, "the ensemble was cancelled"};
inline constexpr Failure stopped_by_fold{Status::stopped, "the fold stopped the ensemble"};
inline constexpr Failure threads_out_of_range = refuse("threads must be from 0 to 1024");

inline Failure check_threads(const EnsembleOptions& options) {
  return options.threads < 0 || options.threads > 1024 ? threads_out_of_range : Failure{};
}

/// The cores on which the calling thread, and so any that it starts, may run.
inline std::size_t usable_cores() {
#ifdef __linux__
  // hardware_concurrency counts those too that taskset, a batch system or mpirun has ruled out.
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&cores));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

inline std::size_t count_threads(const EnsembleOptions& options) {
  return options.threads > 0 ? static_cast<std::size_t>(options.threads) : usable_cores();
}

/// Counts a member and hands it to the fold. Returns what the fold asks for.
template <class Fold, class Value>
Action fold_member(Fold& fold, std::size_t i, Value& value, EnsembleOutcome& outcome) {
  using Answer = std::invoke_result_t<Fold&, std::size_t, Value>;
  static_assert(std::is_void_v<Answer> || std::is_same_v<Answer, Action>,
                "odestep: a fold returns nothing, or Action::stop or Action::resume");
  ++outcome.done;
  if constexpr (requires { !value.ok(); }) outcome.failed += value.ok() ? 0 : 1;
  if constexpr (std::is_void_v<Answer>) {
    fold(i, std::move(value));
    return Action::resume;
  } else {
    return fold(i, std::move(value));
  }
}

/// A conveyor with the values on it, and the account of what has been folded.
template <class Value>
class Gathering {
 public:
  template <class Fold>
  Gathering(Portion all, std::size_t workers, std::size_t window, const EnsembleOptions& options,
            Fold& fold)
      : all_(all),
        slots_(std::clamp<std::size_t>(all.size(), 1, window)),
        conveyor_(all, workers, slots_.size(), options.cancel,
                  [this, &options, &fold](Portion members) {
                    for (std::size_t i = members.begin; i < members.end && !stopped_; ++i)
                      take(i, fold);
                    if (options.progress) options.progress(outcome_.done, all_.size());
                    return !stopped_;
                  }) {}

  Conveyor& conveyor() { return conveyor_; }
  void put(std::size_t i, Value&& value) {
    static_cast<void>(slots_[i % slots_.size()].emplace(std::move(value)));
  }

  /// Once all workers have ended.
  EnsembleOutcome outcome() const {
    if (!stopped_ && outcome_.done == all_.size()) return outcome_;
    const Failure failure = stopped_ ? stopped_by_fold : ensemble_cancelled;
    return {failure.status, failure.reason, outcome_.done, outcome_.failed};
  }

 private:
  template <class Fold>
  void take(std::size_t i, Fold& fold) {
    std::optional<Value>& slot = slots_[i % slots_.size()];
    stopped_ = fold_member(fold, i, *slot, outcome_) == Action::stop;
    slot.reset();
  }

  Portion all_;
  std::vector<std::optional<Value>> slots_;
  EnsembleOutcome outcome_{};
  bool stopped_ = false;
  Conveyor conveyor_;
};

/// One thread's end of the conveyor.
template <class Value>
class Worker {
 public:
  explicit Worker(Gathering<Value>& gathering) : gathering_(gathering) {}

  /// Another member. A worker that still holds some may get none now, and more later.
  std::optional<std::size_t> next() {
    if (portion_.size() == 0) {
      hand_in();
      portion_ = gathering_.conveyor().claim(appetite_.next(), held_ == 0);
    }
    if (portion_.size() == 0 || is_stopped()) return {};
    ++held_;
    return portion_.begin++;
  }

  /// Once the ensemble has stopped, the value may be of a run that was cut short, and is dropped.
  void deliver(std::size_t i, Value&& value) {
    --held_;
    if (is_stopped()) return;
    gathering_.put(i, std::move(value));
    finished_.push_back(i);
  }

  bool is_stopped() { return gathering_.conveyor().is_stopped(); }

  void hand_in() {
    gathering_.conveyor().hand_in(finished_);
    finished_.clear();
  }

 private:
  Gathering<Value>& gathering_;
  Appetite appetite_{std::chrono::milliseconds(1), 1, 256};
  Portion portion_;
  std::size_t held_ = 0;
  std::vector<std::size_t> finished_;
};

/// Stops the conveyor if an exception passes, so that no thread waits for a member that is lost.
class StopOnThrow {
 public:
  explicit StopOnThrow(Conveyor& conveyor) : conveyor_(conveyor) {}
  ~StopOnThrow() {
    if (std::uncaught_exceptions() > exceptions_) conveyor_.stop();
  }

 private:
  Conveyor& conveyor_;
  int exceptions_ = std::uncaught_exceptions();
};

template <class Job>
void work_on(const Job& job, Gathering<typename Job::Value>& gathering) {
  const StopOnThrow guard(gathering.conveyor());
  Worker<typename Job::Value> worker(gathering);
  job.work(worker);
  worker.hand_in();
}

/// Starts this many threads on the job, and runs `meanwhile`. Any exception passes to the caller.
template <class Job, class Meanwhile>
void work_beside(const Job& job, Gathering<typename Job::Value>& gathering, std::size_t threads,
                 const Meanwhile& meanwhile) {
  std::vector<std::future<void>> others;
  const StopOnThrow guard(gathering.conveyor());
  while (others.size() < threads)
    others.push_back(std::async(std::launch::async, [&] { work_on(job, gathering); }));
  meanwhile();
  for (auto& other : others) other.get();
}

template <class Job, class Fold>
EnsembleOutcome run_on_threads(const Job& job, Portion members, const EnsembleOptions& options,
                               Fold& fold) {
  if (const Failure failure = check_threads(options)) return {failure.status, failure.reason};
  const std::size_t threads = std::clamp<std::size_t>(members.size(), 1, count_threads(options));
  Gathering<typename Job::Value> gathering(members, threads, 4096 * threads, options, fold);
  work_beside(job, gathering, threads - 1, [&] { work_on(job, gathering); });
  return gathering.outcome();
}

/// Whether this process is the one that folds.
template <class Where>
bool receives_results(const Where&) {
  return true;
}

/// Each kind of place where an ensemble can run has an overload of this.
template <class Job, class Fold>
EnsembleOutcome run_job(const EnsembleOptions& options, const Job& job, Fold& fold) {
  return run_on_threads(job, {0, job.count()}, options, fold);
}

}  // namespace odestep::detail
