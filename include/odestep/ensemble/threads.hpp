// Work shared among threads.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <future>
#include <thread>
#include <vector>

namespace odestep::detail {

/// Calls job(i) for every i below `count`, on `threads` threads (0: one per core), the caller's
/// among them. If a job throws, no more are started and the exception passes to the caller.
template <class Job>
void for_each_in_parallel(std::size_t count, int threads, const Job& job) {
  const std::size_t asked =
      threads > 0 ? static_cast<std::size_t>(threads) : std::thread::hardware_concurrency();
  std::atomic<std::size_t> next{0};
  const auto work = [&] {
    struct CancelOnExit {
      std::atomic<std::size_t>& next;
      std::size_t count;
      ~CancelOnExit() { next = count; }
    } const cancel{next, count};
    for (std::size_t i = next++; i < count; i = next++) job(i);
  };
  std::vector<std::future<void>> others;
  while (others.size() + 1 < std::min(asked, count)) {
    others.push_back(std::async(std::launch::async, work));
  }
  work();
  for (auto& other : others) other.get();
}

}  // namespace odestep::detail
