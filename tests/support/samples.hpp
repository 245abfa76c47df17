// The samples that cmake/samples.cmake has joined into one program.
#pragma once

#include <functional>
#include <map>
#include <string>

namespace samples {

inline auto& by_name() {
  static std::map<std::string, std::function<int(int, char**)>> all;
  return all;
}

inline bool add(const char* name, int (*run)(int, char**)) {
  return by_name().emplace(name, run).second;
}

inline bool add(const char* name, int (*run)()) {
  return by_name().emplace(name, [run](int, char**) { return run(); }).second;
}

}  // namespace samples
