// Errors as values: the scenario code also runs in WebAssembly, where a throw is a bare trap.
#pragma once

#include <optional>
#include <string>
#include <utility>

namespace scenario {

struct Error {
  std::string message;
  // Of a mistake in typed equations, from 1. The message has them too.
  int line = 0;
  int column = 0;
};

// The result of a check: empty if all is well.
using Fault = std::optional<Error>;

// A value, or the reason why there is none.
template <class T>
class [[nodiscard]] Expected {
 public:
  Expected(T value) : value_(std::move(value)) {}
  Expected(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return value_.has_value(); }
  T& operator*() { return *value_; }
  const T& operator*() const { return *value_; }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }
  const Error& error() const { return error_; }

 private:
  std::optional<T> value_;
  Error error_;
};

}  // namespace scenario
