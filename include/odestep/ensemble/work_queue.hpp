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
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace odestep::detail {

/// The members from `begin` to just before `end`.
struct Portion {
  std::size_t begin = 0;
  std::size_t end = 0;

  std::size_t size() const { return end - begin; }
};

/// How many members a worker should ask for, so that a portion takes about this long.
class Appetite {
  using Clock = std::chrono::steady_clock;

 public:
  Appetite(Clock::duration aim, std::size_t least, std::size_t most)
      : aim_(aim), least_(least), most_(most) {}

  /// Once the last portion is used up.
  std::size_t next() {
    const Clock::time_point now = Clock::now();
    const Clock::duration took = now - std::exchange(last_, now);
    if (took < aim_ / 2) size_ *= 2;
    if (took > aim_ * 2) size_ /= static_cast<std::size_t>(took / aim_);
    return size_ = std::clamp(size_, least_, most_);
  }

 private:
  Clock::duration aim_;
  std::size_t least_;
  std::size_t most_;
  std::size_t size_ = 0;
  Clock::time_point last_{};
};

class Conveyor {
 public:
  /// Folds these members, or those up to one that asks to stop. Returns whether to go on.
  using Fold = std::function<bool(Portion)>;

  Conveyor(Portion all, std::size_t workers, std::size_t window, const std::atomic<bool>* cancel,
           Fold fold)
      : end_(all.end),
        workers_(workers),
        cancel_(cancel),
        fold_(std::move(fold)),
        claimed_(all.begin),
        folded_(all.begin),
        ready_(window) {}

  /// Empty if no member is left, or none fits the window. Only a worker that holds no member may
  /// wait for room, since the fold may be waiting for that very member.
  Portion claim(std::size_t most, bool may_wait) {
    std::unique_lock lock(mutex_);
    const auto room = [&] { return std::min(end_, folded_ + ready_.size()) - claimed_; };
    if (may_wait) moved_.wait(lock, [&] { return stopped_ || claimed_ == end_ || room() > 0; });
    // Leaves room for the other workers, and near the end lets all finish together.
    const std::size_t fair = std::min(end_ - claimed_, ready_.size()) / (2 * workers_) + 1;
    const std::size_t begin = claimed_;
    if (!stopped_) claimed_ += std::min({most, fair, room()});
    return {begin, claimed_};
  }

  /// Before any worker starts: leaves all folding to the one thread that calls `fold_ready`.
  void reserve_fold() { folding_ = true; }

  /// These members have their values. Unless another thread is folding, this one does.
  void hand_in(const std::vector<std::size_t>& members) {
    std::unique_lock lock(mutex_);
    for (const std::size_t i : members) ready_[i % ready_.size()] = 1;
    if (std::exchange(folding_, true)) return;
    while (fold_ready(lock)) continue;
    folding_ = false;
  }

  /// Folds the members whose turn has come.
  void fold_ready() {
    std::unique_lock lock(mutex_);
    fold_ready(lock);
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

  bool has_folded_all() {
    const std::lock_guard lock(mutex_);
    return folded_ == end_;
  }

 private:
  /// Returns whether there were any.
  bool fold_ready(std::unique_lock<std::mutex>& lock) {
    if (stopped_) return false;
    Portion next{folded_, folded_};
    while (std::exchange(ready_[next.end % ready_.size()], 0) != 0) ++next.end;
    if (next.size() == 0) return false;
    lock.unlock();
    const bool goes_on = fold_(next);
    lock.lock();
    folded_ = next.end;
    if (!goes_on) stopped_ = true;
    moved_.notify_all();
    return true;
  }

  const std::size_t end_;
  const std::size_t workers_;
  const std::atomic<bool>* const cancel_;
  const Fold fold_;
  std::atomic<bool> stopped_{false};

  alignas(64) std::mutex mutex_;  // in another cache line than what every step reads
  std::condition_variable moved_;
  std::size_t claimed_;
  std::size_t folded_;
  std::vector<char> ready_;
  bool folding_ = false;
};

}  // namespace odestep::detail
