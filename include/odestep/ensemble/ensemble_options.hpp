// How an ensemble is run, and how it ended.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

#include "../core/status.hpp"

namespace odestep {

/// The threads of an ensemble, its progress reports and its cancellation.
struct EnsembleOptions {
  std::int64_t threads = 0;  ///< 0 takes one per usable core. More than 1024 are refused.
  /// Told how many members are done, on any of the threads but never on two at once.
  std::function<void(std::size_t done, std::size_t count)> progress{};
  /// Set it, from any thread or a signal handler, to end the ensemble within a step.
  const std::atomic<bool>* cancel = nullptr;
};

/// How an ensemble as a whole ended. Each member has a status of its own.
struct [[nodiscard]] EnsembleOutcome {
  Status status = Status::ok;
  const char* reason = "every member has run";
  std::size_t done = 0;    ///< The fold has seen the members before this one.
  std::size_t failed = 0;  ///< Those of them whose own `ok()` is false.

  /// Whether the fold saw every member, or itself asked to stop. Some may have failed.
  bool ok() const { return status == Status::ok || status == Status::stopped; }

  /// The cause in words, and how many members were done and had failed.
  std::string message() const {
    return reason + (" (" + std::to_string(done)) + " done, of which " + std::to_string(failed) +
           " failed)";
  }
};

}  // namespace odestep
