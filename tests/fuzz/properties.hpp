// What every reader owes its user, whatever the input.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <odestep/files/lines.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace fuzz {

namespace files = odestep::detail::files;

inline std::string text_of(const std::uint8_t* data, std::size_t size) {
  return {data, data + size};
}

// libFuzzer takes the abort for a find, and keeps the input.
inline void require(bool holds, std::string_view property, std::string_view details = "") {
  if (holds) return;
  std::cerr << "Broken property: " << property << '\n' << details << '\n';
  std::abort();
}

inline void check_message(std::string_view message) {
  const auto is_control = [](unsigned char letter) { return letter < ' ' || letter == 0x7f; };
  require(message.size() > 10 && message.size() < 2000, "a message is a few words", message);
  require(std::none_of(message.begin(), message.end(), is_control),
          "a message cannot steer a terminal", message);
}

// Empty if the file is refused. Any exception but BadFile is a find.
template <class Reader>
auto try_reading(const Reader& read, const files::File& file)
    -> std::optional<decltype(read(file))> {
  try {
    return read(file);
  } catch (const files::BadFile& error) {
    const std::string_view message = error.what();
    check_message(message);
    require(message.starts_with(file.name), "a message names the file", message);
    return {};
  }
}

// The same text as Windows would save it, if it is ASCII with plain line ends.
inline std::optional<std::string> saved_on_windows(std::string_view text) {
  std::string saved = "\xff\xfe";
  for (const char letter : text) {
    if (letter == '\r' || static_cast<unsigned char>(letter) > 0x7f) return {};
    if (letter == '\n') saved += {'\r', '\0'};
    saved += {letter, '\0'};
  }
  return saved;
}

}  // namespace fuzz
