// How the reading or writing of a file ended.
#pragma once

#include <string>

#include "../core/status.hpp"

namespace odestep {

/// Whether a file was read or written. Any failure has the status `invalid_input`.
struct [[nodiscard]] FileOutcome {
  Status status = Status::ok;
  std::string reason = "the file is complete";  ///< The cause in words.

  /// Whether all of the file was read or written.
  bool ok() const { return status == Status::ok; }
  /// The cause in words, with the file's name and, where one is at fault, the line.
  std::string message() const { return reason; }
};

}  // namespace odestep
