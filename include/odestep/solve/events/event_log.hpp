// The firings of one call.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "event.hpp"

namespace odestep::detail {

/// Records are used again rather than freed, so that a real-time loop does not allocate.
template <class State>
class EventLog {
 public:
  static constexpr std::size_t reserved = 16;

  explicit EventLog(Index size) : pool_(reserved, {.y = unset_vector<State>(size)}) {}

  EventRecord<State>& add() {
    if (size_ == pool_.size()) pool_.push_back(pool_.back());
    return pool_[size_++];
  }

  std::size_t size() const { return size_; }
  void shrink_to(std::size_t size) { size_ = size; }

  std::span<EventRecord<State>> from(std::size_t first) {
    return {pool_.data() + first, size_ - first};
  }
  std::span<const EventRecord<State>> all() const { return {pool_.data(), size_}; }

 private:
  std::vector<EventRecord<State>> pool_;
  std::size_t size_ = 0;
};

}  // namespace odestep::detail
