// An ensemble over MPI. Rank 0 holds the conveyor. Its threads work on it directly, while its
// calling thread hands portions to the other ranks as they ask, so that uneven work evens out.
#pragma once

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstddef>
#include <exception>
#include <thread>
#include <vector>

#include "mpi_ranks.hpp"
#include "threads.hpp"

namespace odestep {

/// In place of `EnsembleOptions`: every rank makes the same call, and rank 0 gets the results.
struct OverMpi {
  MPI_Comm communicator = MPI_COMM_WORLD;
  EnsembleOptions each_rank{};  ///< Only rank 0 reports progress. Any rank can cancel.
};

namespace detail {

inline constexpr Halt thrown_elsewhere{Status::cancelled,
                                       "an exception on another rank ended the ensemble"};

/// What a rank sends ahead of a portion's values. After trouble there are none.
struct Report {
  Halt trouble{};
  Portion done{};
  std::size_t wanted = 0;

  template <bool Packs>
  void pass_in(Parcel<Packs>& parcel) {
    parcel.pass_all(trouble.status, trouble.reason, done, wanted);
  }
};

inline constexpr std::size_t largest_portion = 8192;  // for each thread of a rank

/// Runs the task, and keeps the first exception for when no rank is left waiting.
template <class Task>
bool survives(std::exception_ptr& thrown, const Task& task) {
  try {
    task();
    return true;
  } catch (...) {
    if (!thrown) thrown = std::current_exception();
    return false;
  }
}

/// The part of a rank other than 0.
template <class Job>
void assist(const Ranks& ranks, const Job& job, const EnsembleOptions& options,
            std::exception_ptr& thrown) {
  const std::size_t threads = count_threads(options);
  Appetite appetite(std::chrono::milliseconds(25), threads, largest_portion * threads);
  Report report;
  Parcel<true> values;
  auto pack = [&](std::size_t, typename Job::Value&& value) { values.pass(value); };
  while (true) {
    report.wanted = appetite.next();
    if (values.bytes.size() > INT_MAX)
      report.trouble = {Status::too_large, "a member's value is too large to send"};
    Parcel<true> head;
    report.pass_in(head);
    ranks.send(head, 0);
    if (!report.trouble) ranks.send(values, 0);
    values.bytes.clear();

    ranks.receive(0).pass(report.done);
    if (report.done.size() == 0) return;
    const auto work = [&] {
      const EnsembleOptions silent{.threads = options.threads, .cancel = options.cancel};
      const auto outcome = run_on_threads(job, report.done, silent, pack);
      report.trouble = {outcome.status, outcome.reason};
    };
    if (!survives(thrown, work)) report.trouble = thrown_elsewhere;
  }
}

/// The part of rank 0's calling thread. Returns the first trouble that another rank reported.
template <class Value>
Halt dispatch(const Ranks& ranks, Gathering<Value>& gathering, std::exception_ptr& thrown) {
  struct Request {
    int rank;
    std::size_t wanted;
  };
  Conveyor& conveyor = gathering.conveyor();
  std::vector<Request> requests;
  std::vector<std::size_t> arrived;
  Halt trouble;
  int working = ranks.size - 1;
  while (working > 0) {
    const int caller = ranks.caller();
    if (caller != 0) {
      Report report;
      auto head = ranks.receive(caller);
      report.pass_in(head);
      requests.push_back({caller, report.wanted});
      note(trouble, report.trouble);
      if (!report.trouble) {
        auto values = ranks.receive(caller);
        for (std::size_t i = report.done.begin; i < report.done.end; ++i) {
          Value value{};
          values.pass(value);
          gathering.put(i, std::move(value));
          arrived.push_back(i);
        }
      }
    }
    if (trouble || conveyor.is_stopped()) conveyor.stop();
    // An empty portion sends a rank home. While the window is full, it is kept waiting instead.
    std::erase_if(requests, [&](const Request& request) {
      const Portion portion = conveyor.claim(request.wanted, false);
      if (portion.size() == 0 && conveyor.has_members_left()) return false;
      if (portion.size() == 0) --working;
      ranks.send_all(request.rank, portion);
      return true;
    });
    if (!survives(thrown, [&] { conveyor.hand_in(arrived); })) conveyor.stop();
    arrived.clear();
    // A blocking receive would spin, and take a core from this rank's workers.
    if (caller == 0) std::this_thread::sleep_for(std::chrono::microseconds(250));
  }
  return trouble;
}

template <class Job, class Fold>
EnsembleOutcome lead(const Ranks& ranks, const Job& job, const EnsembleOptions& options,
                     std::size_t all_threads, Fold& fold, std::exception_ptr& thrown) {
  const std::size_t window = std::min<std::size_t>(4 * largest_portion * all_threads, 1 << 20);
  Gathering<typename Job::Value> gathering({0, job.count()}, all_threads, window, options, fold);
  Halt trouble;
  survives(thrown, [&] {
    work_beside(job, gathering, count_threads(options),
                [&] { trouble = dispatch(ranks, gathering, thrown); });
  });
  if (thrown) trouble = thrown_elsewhere;
  const EnsembleOutcome outcome = gathering.outcome();
  if (!trouble || outcome.status == Status::stopped) return outcome;
  return {trouble.status, trouble.reason, outcome.done, outcome.failed};
}

template <>
inline bool receives_results(const OverMpi& where) {
  int rank = 0;
  if (!check_mpi(where.communicator)) MPI_Comm_rank(where.communicator, &rank);
  return rank == 0;
}

template <class Job, class Fold>
EnsembleOutcome run_job(const OverMpi& where, const Job& job, Fold& fold) {
  if (const Halt halt = check_mpi(where.communicator)) return {halt.status, halt.reason};
  const Ranks ranks(where.communicator);
  const EnsembleOptions& options = where.each_rank;

  // All ranks must refuse together, or some would wait for ever.
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  const auto anywhere = [&](bool here) { return ranks.combine(here ? 1 : 0, MPI_MAX) != 0; };
  const char* fault = nullptr;
  if (anywhere(level < MPI_THREAD_FUNNELED))
    fault = "ensembles use threads, so start MPI with MPI_Init_thread and MPI_THREAD_FUNNELED";
  if (anywhere(static_cast<bool>(check_threads(options)))) fault = threads_out_of_range.reason;
  if (anywhere(ranks.combine(job.count(), MPI_MAX) != job.count()))
    fault = "the ranks differ in their number of members";
  if (fault != nullptr) return {Status::invalid_input, fault};

  const std::size_t all_threads = ranks.combine(count_threads(options), MPI_SUM);
  std::exception_ptr thrown;
  EnsembleOutcome end;
  if (ranks.rank == 0) {
    end = lead(ranks, job, options, all_threads, fold, thrown);
    for (int rank = 1; rank < ranks.size; ++rank)
      ranks.send_all(rank, end.status, end.reason, end.done, end.failed);
  } else {
    assist(ranks, job, options, thrown);
    ranks.receive(0).pass_all(end.status, end.reason, end.done, end.failed);
  }
  if (thrown) std::rethrow_exception(thrown);
  return end;
}

}  // namespace detail
}  // namespace odestep
