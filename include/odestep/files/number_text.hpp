// Numbers as text, whatever the locale.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <string>
#include <string_view>

namespace odestep::detail::files {

/// With the fewest digits that read back as `value`.
template <std::floating_point T>
void append(std::string& text, T value) {
  const T size = std::abs(value);
  const bool is_moderate = size == 0 || (size >= T(1e-4) && size < T(1e16));
  const auto format = is_moderate ? std::chars_format::fixed : std::chars_format::scientific;
  std::array<char, 64> digits{};
  const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value, format).ptr;
  text += std::string_view(digits.data(), end);
}

template <std::integral T>
void append(std::string& text, T value) {
  text += std::to_string(value);
}

inline void append(std::string& text, char letter) { text += letter; }
inline void append(std::string& text, std::string_view words) { text += words; }

/// Words and numbers, one after the other.
template <class... Parts>
std::string concatenate(Parts... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

}  // namespace odestep::detail::files
