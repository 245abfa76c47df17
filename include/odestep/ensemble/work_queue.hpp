// Hands an ensemble's members out to workers, and has their values folded in the members' order.
//
// Workers finish in any order, so a value waits for those before it. Members are handed out only a
// window ahead of the fold, which bounds the memory however many there are.
#pragma once

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "ensemble_options.hpp"

namespace odestep::detail {

inline constexpr Failure ensemble_cancelled{Status::cancelled, "the ensemble was cancelled"};
inline constexpr Failure stopped_by_fold{Status::stopped, "the fold stopped the ensemble"};

inline EnsembleOutcome early_end(Failure cause, const EnsembleOutcome& so_far = {}) {
  return {cause.status, cause.reason, so_far.done, so_far.failed};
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

/// The members from `begin` to just before `end`.
struct Batch {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// How many members a worker should ask for, so that a batch takes about the target time.
struct BatchSize {
  using Clock = std::chrono::steady_clock;

  Clock::duration target;
  std::size_t least;
  std::size_t most;
  std::size_t size = 0;
  Clock::time_point started{};

  /// Once the last batch is used up.
  std::size_t next() {
    const Clock::duration took = Clock::now() - started;
    started += took;
    if (took < target / 2) size *= 2;
    if (took > target * 2) size /= static_cast<std::size_t>(took / target);
    size = std::clamp(size, least, most);
    return size;
  }
};

template <class Value>
class WorkQueue {
 public:
  WorkQueue(Batch all, std::size_t workers, std::size_t window, const EnsembleOptions& options,
            auto& fold)
      : all_(all),
        workers_(workers),
        window_(std::clamp<std::size_t>(all.size(), 1, window)),
        values_(window_),
        cancel_(options.cancel),
        fold_([this, &options, &fold](Batch batch) {
          for (std::size_t i = batch.begin; i < batch.end && outcome_.status == Status::ok; ++i) {
            std::optional<Value>& value = values_[i % window_];
            if (fold_member(fold, i, *value, outcome_) == Action::stop)
              outcome_ = early_end(stopped_by_fold, outcome_);
            value.reset();
          }
          if (options.progress) options.progress(outcome_.done, all_.size());
        }) {}

  /// Empty if no member is left, or none fits the window. Only a worker that holds no member may
  /// wait for room, since the fold may be waiting for that very member.
  Batch claim(std::size_t most, bool may_wait) {
    std::unique_lock lock(mutex_);
    const auto room = [&] { return std::min(all_.end, folded_ + window_) - claimed_; };
    if (may_wait) moved_.wait(lock, [&] { return stopped_ || claimed_ == all_.end || room() > 0; });
    // Leaves room for the other workers, and near the end lets all finish together.
    const std::size_t fair = std::min(all_.end - claimed_, window_) / (2 * workers_) + 1;
    const std::size_t begin = claimed_;
    if (!stopped_) claimed_ += std::min({most, fair, room()});
    return {begin, claimed_};
  }

  /// Needs no lock, since the place is its worker's own until it is marked ready.
  void store(std::size_t i, Value&& value) {
    static_cast<void>(values_[i % window_].emplace(std::move(value)));
  }

  /// These members' values are stored. Unless another thread is folding, this one does.
  void mark_ready(const std::vector<std::size_t>& members) {
    std::unique_lock lock(mutex_);
    for (const std::size_t i : members) ready_[i % window_] = 1;
    if (folding_) return;
    folding_ = true;
    while (fold_ready(lock)) continue;
    folding_ = false;
  }

  /// Before any worker starts: leaves all folding to the one thread that calls `fold_more`.
  void reserve_fold() { folding_ = true; }

  /// Folds the members whose turn has come, and returns whether any are left.
  bool fold_more() {
    std::unique_lock lock(mutex_);
    fold_ready(lock);
    return folded_ < all_.end;
  }

  void stop() {
    const std::lock_guard lock(mutex_);
    stopped_ = true;
    moved_.notify_all();
  }

  /// Cheap enough to ask at every step. Once true it stays so.
  bool is_stopped() {
    if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) stop();
    return stopped_.load(std::memory_order_relaxed);
  }

  /// Once all workers have ended.
  EnsembleOutcome outcome() const {
    const bool is_cut_short = outcome_.status == Status::ok && outcome_.done < all_.size();
    return is_cut_short ? early_end(ensemble_cancelled, outcome_) : outcome_;
  }

 private:
  /// Returns whether there were any.
  bool fold_ready(std::unique_lock<std::mutex>& lock) {
    if (stopped_) return false;
    // Those past the window's wrap-around are left for the next call.
    const auto first = ready_.begin() + static_cast<std::ptrdiff_t>(folded_ % window_);
    const auto last = std::find(first, ready_.end(), 0);
    if (first == last) return false;
    std::fill(first, last, 0);
    const Batch next{folded_, folded_ + static_cast<std::size_t>(last - first)};
    lock.unlock();
    fold_(next);
    lock.lock();
    folded_ = next.end;
    if (outcome_.status != Status::ok) stopped_ = true;
    moved_.notify_all();
    return true;
  }

  const Batch all_;
  const std::size_t workers_;
  const std::size_t window_;
  std::vector<std::optional<Value>> values_;
  const std::atomic<bool>* const cancel_;
  const std::function<void(Batch)> fold_;
  std::atomic<bool> stopped_{false};

  alignas(64) std::mutex mutex_;  // in another cache line than what every step reads
  std::condition_variable moved_;
  std::size_t claimed_ = all_.begin;
  std::size_t folded_ = all_.begin;
  std::vector<char> ready_ = std::vector<char>(window_);
  bool folding_ = false;
  EnsembleOutcome outcome_;
};

/// One thread's end of the queue.
template <class Value>
class Worker {
 public:
  explicit Worker(WorkQueue<Value>& queue) : queue_(queue) {}

  /// An exception stops the queue, so that no thread waits for a member that is lost.
  ~Worker() {
    if (std::uncaught_exceptions() > exceptions_) queue_.stop();
  }

  /// Another member. A worker that still holds some may get none now, and more later.
  std::optional<std::size_t> next() {
    if (batch_.size() == 0) {
      flush();
      batch_ = queue_.claim(batch_size_.next(), held_ == 0);
    }
    if (batch_.size() == 0 || is_stopped()) return {};
    ++held_;
    return batch_.begin++;
  }

  /// Once the ensemble has stopped, the value may be of a run that was cut short, and is dropped.
  void deliver(std::size_t i, Value&& value) {
    --held_;
    if (is_stopped()) return;
    queue_.store(i, std::move(value));
    delivered_.push_back(i);
  }

  void flush() {
    queue_.mark_ready(delivered_);
    delivered_.clear();
  }

  bool is_stopped() { return queue_.is_stopped(); }

 private:
  WorkQueue<Value>& queue_;
  BatchSize batch_size_{std::chrono::milliseconds(1), 1, 256};
  Batch batch_;
  std::ptrdiff_t held_ = 0;
  std::vector<std::size_t> delivered_;
  int exceptions_ = std::uncaught_exceptions();
};

}  // namespace odestep::detail
