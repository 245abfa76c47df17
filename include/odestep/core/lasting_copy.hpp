// A result's reason is a pointer to a literal. One that is made at run time must last as long.
#pragma once

#include <functional>
#include <mutex>
#include <set>
#include <string>
#include <string_view>

namespace odestep::detail {

/// Keeps each distinct text once, until the program ends.
inline const char* lasting_copy(std::string_view text) {
  static std::mutex mutex;
  static std::set<std::string, std::less<>> texts;
  const std::lock_guard lock(mutex);
  const auto found = texts.find(text);
  return (found != texts.end() ? found : texts.emplace(text).first)->c_str();
}

}  // namespace odestep::detail
