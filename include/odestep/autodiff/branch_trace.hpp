// The branches that a function takes on dual numbers. Where two evaluations took different ones,
// the function may jump between them, and its derivatives would not show that.
#pragma once

#include <cstdint>

#include "../core/compiler.hpp"

namespace odestep::detail {

/// Hashes of the outcomes, in their order.
struct BranchTrace {
  std::uint64_t all = 0;
  std::uint64_t moving = 0;  ///< Of those that were decided by a number with derivatives.

  void add(std::int64_t outcome, bool moves) {
    constexpr std::uint64_t multiplier = 0x9e3779b97f4a7c15;
    const auto mix = [&](std::uint64_t& hash) {
      hash = (hash + static_cast<std::uint64_t>(outcome) + 1) * multiplier;
      hash ^= hash >> 32;
    };
    mix(all);
    if (moves) mix(moving);
  }
};

/// While it lives, this thread's dual numbers add their branches to a trace.
class BranchTracer {
 public:
  explicit BranchTracer(BranchTrace& trace) { current_ = &trace; }
  BranchTracer(const BranchTracer&) = delete;
  BranchTracer& operator=(const BranchTracer&) = delete;
  ~BranchTracer() { current_ = outer_; }

  /// Null unless a trace is being taken.
  static ODESTEP_INLINE BranchTrace* current() {
#ifdef __CUDA_ARCH__
    return nullptr;
#else
    return current_;
#endif
  }

 private:
  static inline thread_local BranchTrace* current_ = nullptr;
  BranchTrace* outer_ = current_;
};

}  // namespace odestep::detail
