// Text from a file or a command line, made safe to quote in a message.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace odestep::detail::files {

/// The length in bytes of the letter or symbol in UTF-8 that starts `text`. It is 0 for a control
/// character, for one that is unseen or turns the text's direction, and for broken UTF-8.
inline std::size_t printable_length(std::string_view text) {
  const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(text[i]); };
  if (byte(0) < 0x80) return byte(0) >= ' ' && byte(0) != 0x7f ? 1 : 0;
  const std::size_t length = byte(0) < 0xe0 ? 2 : 3;
  if (byte(0) < 0xc2 || byte(0) >= 0xf0 || text.size() < length) return 0;
  unsigned code = byte(0) & 0x1fU;
  for (std::size_t i = 1; i < length; ++i) {
    if ((byte(i) & 0xc0U) != 0x80) return 0;
    code = (code << 6) | (byte(i) & 0x3fU);
  }
  const unsigned least = length == 2 ? 0xa1 : 0x800;
  return code >= least && code < 0xd800 && (code < 0x2000 || code > 0x206f) ? length : 0;
}

/// With escapes as in C for whatever could steer a terminal or end a quotation.
inline std::string escaped(std::string_view text) {
  constexpr std::string_view special = "\n\r\t\"\\";
  constexpr std::string_view letters = "nrt\"\\";
  constexpr std::string_view digits = "0123456789abcdef";
  std::string result;
  while (!text.empty()) {
    const std::size_t length = printable_length(text);
    if (const std::size_t place = special.find(text[0]); place != std::string_view::npos) {
      result += {'\\', letters[place]};
    } else if (length == 0) {
      const auto byte = static_cast<unsigned char>(text[0]);
      result += {'\\', 'x', digits[byte / 16], digits[byte % 16]};
    } else {
      result += text.substr(0, length);
    }
    text.remove_prefix(length == 0 ? 1 : length);
  }
  return result;
}

/// The same for a whole message, whose own quotation marks and escapes stay.
inline std::string printable_message(std::string_view text) {
  std::string result;
  for (std::size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find_first_of("\"\\");
    result += escaped(text.substr(0, end));
    if (end != std::string_view::npos) result += text[end];
  }
  return result;
}

/// Escaped, and cut to `most` bytes.
inline std::string printable(std::string_view text, std::size_t most) {
  return escaped(text.substr(0, most)) + (text.size() > most ? "..." : "");
}

inline constexpr std::size_t most_quoted_bytes = 60;

inline std::string in_quotes(std::string_view text) {
  return '"' + printable(text, most_quoted_bytes) + '"';
}

}  // namespace odestep::detail::files
