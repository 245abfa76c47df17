// Text that was saved in UTF-16, as some programs on Windows do.
#pragma once

#include <iconv.h>
#include <cstddef>
#include <string>
#include <utility>

namespace odestep::detail::files {

/// Converts a text in UTF-16 with a byte order mark, and leaves any other as it is. False if it is
/// broken. What came before the break is kept.
inline bool decode_utf16(std::string& text) {
  if (!text.starts_with("\xff\xfe") && !text.starts_with("\xfe\xff")) return true;
  std::string decoded(text.size() / 2 * 3, '\0');
  char* in = text.data();
  char* out = decoded.data();
  std::size_t in_left = text.size();
  std::size_t out_left = decoded.size();
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  iconv(converter, &in, &in_left, &out, &out_left);
  iconv_close(converter);
  decoded.resize(decoded.size() - out_left);
  text = std::move(decoded);
  return in_left == 0;
}

}  // namespace odestep::detail::files
