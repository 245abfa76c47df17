// An ensemble over MPI. Rank 0 holds the conveyor. Its threads work on it directly, while its
// calling thread hands portions to the other ranks as they ask, so that uneven work evens out. That
// thread also folds, since under MPI_THREAD_FUNNELED a fold could call MPI from no other.
#pragma once

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstddef>
#include <exception>
#include <optional>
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

inline constexpr Failure thrown_elsewhere{Status::cancelled,
                                          "an exception on another rank ended the ensemble"};

/// What a rank sends ahead of a portion's values. After trouble there are none.
struct Report {
  Failure trouble{};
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

/// The part of rank 0's calling thread.
class Dispatcher {
 public:
  explicit Dispatcher(const Ranks& ranks) : ranks_(ranks), working_(ranks.size - 1) {}

  /// The first that another rank reported.
  Failure trouble() const { return trouble_; }

  /// Hands out members and folds their values, until all are folded or the ensemble has stopped.
  template <class Value>
  void serve(Gathering<Value>& gathering) {
    Conveyor& conveyor = gathering.conveyor();
    while (!conveyor.is_stopped() && !conveyor.has_folded_all()) {
      Delivery delivery = receive();
      if (trouble_) conveyor.stop();
      std::vector<std::size_t> arrived;
      for (std::size_t i = delivery.members.begin; i < delivery.members.end; ++i) {
        Value value{};
        delivery.values.pass(value);
        gathering.put(i, std::move(value));
        arrived.push_back(i);
      }
      conveyor.hand_in(arrived);
      // While the window is full, a rank is kept waiting.
      std::erase_if(requests_, [&](const Request& request) {
        const Portion portion = conveyor.claim(request.wanted, false);
        if (portion.size() > 0) ranks_.send_all(request.rank, portion);
        return portion.size() > 0;
      });
      conveyor.fold_ready();
    }
  }

  /// Gives each rank the empty portion that ends its work, whether or not it was ever served.
  void dismiss() {
    while (working_ > 0) {
      if (requests_.empty()) receive();
      for (const Request& request : requests_) ranks_.send_all(request.rank, Portion{});
      working_ -= static_cast<int>(requests_.size());
      requests_.clear();
    }
  }

 private:
  struct Request {
    int rank;
    std::size_t wanted;
  };

  struct Delivery {
    Portion members;
    Parcel<false> values;
  };

  /// Notes the request of a rank that is calling, and returns what it has done.
  Delivery receive() {
    const int caller = ranks_.caller();
    if (caller == 0) {
      // A blocking receive would spin, and take a core from this rank's workers.
      std::this_thread::sleep_for(std::chrono::microseconds(250));
      return {};
    }
    Report report;
    auto head = ranks_.receive(caller);
    report.pass_in(head);
    requests_.push_back({caller, report.wanted});
    keep_first(trouble_, report.trouble);
    if (report.trouble) return {};
    return {report.done, ranks_.receive(caller)};
  }

  const Ranks& ranks_;
  int working_;
  std::vector<Request> requests_;
  Failure trouble_;
};

template <class Job, class Fold>
EnsembleOutcome lead(const Ranks& ranks, const Job& job, const EnsembleOptions& options,
                     std::size_t all_threads, Fold& fold, std::exception_ptr& thrown) {
  const std::size_t window = std::min<std::size_t>(4 * largest_portion * all_threads, 1 << 20);
  Dispatcher dispatcher(ranks);
  std::optional<Gathering<typename Job::Value>> gathering;
  survives(thrown, [&] {
    gathering.emplace(Portion{0, job.count()}, all_threads, window, options, fold);
    gathering->conveyor().reserve_fold();
    work_beside(job, *gathering, count_threads(options), [&] { dispatcher.serve(*gathering); });
  });
  dispatcher.dismiss();
  const Failure trouble = thrown ? thrown_elsewhere : dispatcher.trouble();
  const EnsembleOutcome outcome = gathering ? gathering->outcome() : EnsembleOutcome{};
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
  if (const Failure failure = check_mpi(where.communicator))
    return {failure.status, failure.reason};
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
