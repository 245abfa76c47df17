// How the program ends, and how it tells the user.
#pragma once

#include <cstdio>
#include <stdexcept>
#include <string>
#include <utility>

#include "scenario/expected.hpp"

namespace cli {

enum ExitStatus { success = 0, run_failed = 1, bad_input = 2 };

// Ends the program with `bad_input`. Any other exception ends it with `run_failed`.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;
};

template <class T>
T value_or_throw(scenario::Expected<T> expected, const std::string& context = "") {
  if (!expected) throw BadInput(context + expected.error().message);
  return std::move(*expected);
}

inline void tell(const std::string& message) {
  std::fprintf(stderr, "odestep: %s\n", message.c_str());
}
inline void warn(const std::string& message) { tell("warning: " + message); }

}  // namespace cli
