// How an analysis ended.
#pragma once

#include <string>

#include "../core/status.hpp"

namespace odestep {

/// What `Outcome` is to a run. After a failure, the result's vectors and matrices are empty.
struct [[nodiscard]] Finding {
  Status status = Status::ok;
  const char* reason = "the analysis succeeded";  ///< The cause in words; a string literal.

  /// Whether the analysis succeeded.
  bool ok() const { return status == Status::ok; }
  /// The cause in words.
  std::string message() const { return reason; }
};

namespace detail {

template <class Result>
Result failed_finding(Failure failure) {
  Result result;
  result.status = failure.status;
  result.reason = failure.reason;
  return result;
}

}  // namespace detail
}  // namespace odestep
