// Runs a job on threads. A job has a type `Value`, a `count()` of members, and `work(worker)`,
// which each thread calls once: it takes members from the worker and delivers their values.
#pragma once

#include <algorithm>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

#ifdef __linux__
#include <sched.h>
#endif

#include "work_queue.hpp"

namespace odestep::detail {

inline constexpr Failure threads_out_of_range = refuse("threads must be from 0 to 1024");

inline Failure check_threads(const EnsembleOptions& options) {
  return options.threads < 0 || options.threads > 1024 ? threads_out_of_range : Failure{};
}

/// By default one for each core on which the calling thread, and so any that it starts, may run.
inline std::size_t count_threads(const EnsembleOptions& options) {
  if (options.threads > 0) return static_cast<std::size_t>(options.threads);
#ifdef __linux__
  // hardware_concurrency counts those too that taskset, a batch system or mpirun has ruled out.
  cpu_set_t cores;
  if (sched_getaffinity(0, sizeof cores, &cores) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&cores));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// Starts this many threads on the job, and calls own_task(worker) on this one. Any exception
/// passes to the caller.
template <class Job, class Task>
void run_workers(const Job& job, WorkQueue<typename Job::Value>& queue, std::size_t threads,
                 const Task& own_task) {
  const auto work = [&] {
    Worker worker(queue);
    job.work(worker);
    worker.flush();
  };
  std::vector<std::future<void>> others;
  Worker own(queue);  // After an exception it stops the others, before their futures wait for them.
  while (others.size() < threads) others.push_back(std::async(std::launch::async, work));
  own_task(own);
  own.flush();
  for (auto& other : others) other.get();
}

template <class Job, class Fold>
EnsembleOutcome run_on_threads(const Job& job, Batch members, const EnsembleOptions& options,
                               Fold& fold) {
  if (const Failure failure = check_threads(options)) return early_end(failure);
  const std::size_t threads = std::clamp<std::size_t>(members.size(), 1, count_threads(options));
  WorkQueue<typename Job::Value> queue(members, threads, 4096 * threads, options, fold);
  run_workers(job, queue, threads - 1, [&](auto& worker) { job.work(worker); });
  return queue.outcome();
}

/// Whether this process is the one that folds.
bool receives_results(const auto&) { return true; }

/// Each kind of place where an ensemble can run has an overload of this.
EnsembleOutcome run_job(const EnsembleOptions& options, const auto& job, auto& fold) {
  return run_on_threads(job, {0, job.count()}, options, fold);
}

}  // namespace odestep::detail
