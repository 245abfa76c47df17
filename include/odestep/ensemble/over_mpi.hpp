// An ensemble over MPI. Rank 0 holds the work queue. Its threads work on it directly, while its
// calling thread dispatches batches to the other ranks as they ask, so that uneven work evens out.
// That thread also folds, since under MPI_THREAD_FUNNELED a fold could call MPI from no other.
#pragma once

#include <mpi.h>

#include <algorithm>
#include <chrono>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "message.hpp"
#include "threads.hpp"

namespace odestep {

/// In place of `EnsembleOptions`: every rank makes the same call, and rank 0 gets the results.
struct OverMpi {
  MPI_Comm communicator = MPI_COMM_WORLD;
  EnsembleOptions each_rank{};  ///< Only rank 0 reports progress. Any rank can cancel.
};

namespace detail {

inline Failure check_mpi(MPI_Comm communicator) {
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  if (initialised == 0 || finalised != 0)
    return refuse("MPI is not running; call MPI_Init_thread first, and MPI_Finalize afterwards");
  return communicator == MPI_COMM_NULL ? refuse("the communicator is MPI_COMM_NULL") : Failure{};
}

/// A communicator of the library's own, so that its messages cannot meet the user's.
class Ranks {
 public:
  explicit Ranks(MPI_Comm communicator) {
    MPI_Comm_dup(communicator, &own_);
    // A lost message would otherwise be a lost member.
    MPI_Comm_set_errhandler(own_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(own_, &rank);
    MPI_Comm_size(own_, &size);
  }
  Ranks(const Ranks&) = delete;
  Ranks& operator=(const Ranks&) = delete;
  ~Ranks() { MPI_Comm_free(&own_); }

  int rank = 0;
  int size = 0;

  std::uint64_t all_reduce(std::uint64_t value, MPI_Op how) const {
    MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, how, own_);
    return value;
  }

  void send(int to, auto value) const {
    Message<true> message;
    message.pass(value);
    MPI_Send(message.bytes.data(), static_cast<int>(message.bytes.size()), MPI_BYTE, to, 0, own_);
  }

  template <class Value>
  Value receive(int from) const {
    MPI_Status status;
    int length = 0;
    MPI_Probe(from, 0, own_, &status);
    MPI_Get_count(&status, MPI_BYTE, &length);
    Message<false> message{std::string(static_cast<std::size_t>(length), '\0')};
    MPI_Recv(message.bytes.data(), length, MPI_BYTE, from, 0, own_, MPI_STATUS_IGNORE);
    Value value;
    message.pass(value);
    return value;
  }

  /// A rank whose message is waiting, or 0.
  int next_sender() const {
    int waits = 0;
    MPI_Status status;
    // Open MPI answers first and only then looks for news, so it is asked twice.
    for (int round = 0; round < 2 && waits == 0; ++round)
      MPI_Iprobe(MPI_ANY_SOURCE, 0, own_, &waits, &status);
    return waits != 0 ? status.MPI_SOURCE : 0;
  }

 private:
  MPI_Comm own_ = MPI_COMM_NULL;
};

inline constexpr Failure thrown_elsewhere{Status::cancelled,
                                          "an exception on another rank ended the ensemble"};

inline constexpr std::size_t largest_batch = 8192;  // for each thread of a rank

/// What a rank sends to rank 0: a finished batch or a failure, and the size of its next batch.
struct Report {
  Failure failure{};
  Batch batch{};
  std::string values{};
  std::size_t wanted = 0;
};

/// Runs the task, and keeps an exception for when no rank is left waiting.
void defer_exception(std::exception_ptr& thrown, const auto& task) {
  try {
    task();
  } catch (...) {
    if (!thrown) thrown = std::current_exception();
  }
}

template <class Job>
Report run_batch(const Job& job, Batch batch, const EnsembleOptions& options) {
  Message<true> values;
  auto pack = [&](std::size_t, typename Job::Value&& value) { values.pass(value); };
  const EnsembleOptions silent{.threads = options.threads, .cancel = options.cancel};
  const EnsembleOutcome outcome = run_on_threads(job, batch, silent, pack);
  // MPI counts bytes in an int, and the rest of the report needs some.
  if (values.bytes.size() > INT_MAX - 256)
    return {{Status::too_large, "a member's value is too large to send"}};
  if (!outcome.ok()) return {{outcome.status, outcome.reason}};
  return {.batch = batch, .values = std::move(values.bytes)};
}

/// The part of a rank other than 0.
EnsembleOutcome follow(const Ranks& ranks, const auto& job, const EnsembleOptions& options,
                       std::exception_ptr& thrown) {
  const std::size_t threads = count_threads(options);
  BatchSize batch_size{std::chrono::milliseconds(25), threads, largest_batch * threads};
  Report report;
  while (true) {
    report.wanted = batch_size.next();
    ranks.send(0, std::move(report));
    const auto batch = ranks.receive<Batch>(0);
    if (batch.size() == 0) return ranks.receive<EnsembleOutcome>(0);
    report = {thrown_elsewhere};  // unless the batch gives a report of its own
    defer_exception(thrown, [&] { report = run_batch(job, batch, options); });
  }
}

/// The part of rank 0's calling thread.
struct Dispatcher {
  const Ranks& ranks;
  std::vector<std::pair<int, std::size_t>> requests{};  ///< A rank, and the size that it wants.
  Failure failure{};                                    ///< The first that a rank reported.

  /// Hands out members and folds their values, until all are folded or the ensemble has stopped.
  template <class Value>
  void serve(WorkQueue<Value>& queue, Worker<Value>& worker) {
    while (!queue.is_stopped() && queue.fold_more()) {
      Report report = poll();
      if (failure) queue.stop();
      Message<false> values{std::move(report.values)};
      for (std::size_t i = report.batch.begin; i < report.batch.end; ++i) {
        Value value{};
        values.pass(value);
        worker.deliver(i, std::move(value));
      }
      worker.flush();
      // While the window is full, a rank is kept waiting.
      std::erase_if(requests, [&](const auto& request) {
        const Batch batch = queue.claim(request.second, false);
        if (batch.size() > 0) ranks.send(request.first, batch);
        return batch.size() > 0;
      });
    }
  }

  /// Waits until every rank is asking, and gives each the empty batch that ends its work.
  void dismiss() {
    while (std::ssize(requests) < ranks.size - 1) poll();
    for (const auto& request : requests) ranks.send(request.first, Batch{});
  }

  /// Takes a report if one is waiting, and notes its request.
  Report poll() {
    const int sender = ranks.next_sender();
    if (sender == 0) {
      // A blocking receive would spin, and take a core from this rank's workers.
      std::this_thread::sleep_for(std::chrono::microseconds(250));
      return {};
    }
    auto report = ranks.receive<Report>(sender);
    requests.emplace_back(sender, report.wanted);
    keep_first(failure, report.failure);
    return report;
  }
};

/// The part of rank 0.
template <class Job, class Fold>
EnsembleOutcome lead(const Ranks& ranks, const Job& job, const EnsembleOptions& options,
                     std::size_t all_threads, Fold& fold, std::exception_ptr& thrown) {
  const std::size_t window = std::min<std::size_t>(4 * largest_batch * all_threads, 1 << 20);
  Dispatcher dispatcher{ranks};
  std::optional<WorkQueue<typename Job::Value>> queue;
  defer_exception(thrown, [&] {
    queue.emplace(Batch{0, job.count()}, all_threads, window, options, fold);
    queue->reserve_fold();
    const auto dispatch = [&](auto& worker) { dispatcher.serve(*queue, worker); };
    run_workers(job, *queue, count_threads(options), dispatch);
  });
  dispatcher.dismiss();
  const Failure failure = thrown ? thrown_elsewhere : dispatcher.failure;
  EnsembleOutcome end = queue ? queue->outcome() : EnsembleOutcome{};
  if (failure && end.status != Status::stopped) end = early_end(failure, end);
  for (int rank = 1; rank < ranks.size; ++rank) ranks.send(rank, end);
  return end;
}

template <>
inline bool receives_results(const OverMpi& where) {
  int rank = 0;
  if (!check_mpi(where.communicator)) MPI_Comm_rank(where.communicator, &rank);
  return rank == 0;
}

EnsembleOutcome run_job(const OverMpi& where, const auto& job, auto& fold) {
  if (const Failure failure = check_mpi(where.communicator)) return early_end(failure);
  const Ranks ranks(where.communicator);
  const EnsembleOptions& options = where.each_rank;

  // All ranks must refuse together, or some would wait for ever.
  int level = MPI_THREAD_SINGLE;
  MPI_Query_thread(&level);
  const auto anywhere = [&](bool here) { return ranks.all_reduce(here ? 1 : 0, MPI_MAX) != 0; };
  const char* fault = nullptr;
  if (anywhere(level < MPI_THREAD_FUNNELED))
    fault = "ensembles use threads, so start MPI with MPI_Init_thread and MPI_THREAD_FUNNELED";
  if (anywhere(static_cast<bool>(check_threads(options)))) fault = threads_out_of_range.reason;
  if (anywhere(ranks.all_reduce(job.count(), MPI_MAX) != job.count()))
    fault = "the ranks differ in their number of members";
  if (fault != nullptr) return {Status::invalid_input, fault};

  const std::size_t all_threads = ranks.all_reduce(count_threads(options), MPI_SUM);
  std::exception_ptr thrown;
  const EnsembleOutcome end = ranks.rank == 0 ? lead(ranks, job, options, all_threads, fold, thrown)
                                              : follow(ranks, job, options, thrown);
  if (thrown) std::rethrow_exception(thrown);
  return end;
}

}  // namespace detail
}  // namespace odestep
