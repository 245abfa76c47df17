#pragma once

#include <initializer_list>
#include <vector>

namespace bench {

// Source files announce their measurements and solvers here, so the program is whatever was linked:
// a missing peer, or a part that is not wanted, is a file left out.
template <class T>
std::vector<T>& registry() {
  static std::vector<T> entries;
  return entries;
}

template <class T>
struct Register {
  Register(std::initializer_list<T> entries) : Register(std::vector<T>(entries)) {}
  explicit Register(const std::vector<T>& entries) {
    registry<T>().insert(registry<T>().end(), entries.begin(), entries.end());
  }
};

}  // namespace bench
