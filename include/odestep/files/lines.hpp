// A file as numbered lines, and the errors that point at them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "number_text.hpp"
#include "printable.hpp"
#include "utf16.hpp"
#include "words.hpp"

namespace odestep::detail::files {

/// Its message starts with the file's name and, where one is at fault, the line.
struct BadFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::size_t most_file_bytes = std::size_t{256} << 20;
inline constexpr std::size_t most_line_bytes = std::size_t{1} << 20;

struct File {
  std::string name;
  std::string bytes;
};

/// Walks through a file in UTF-8, or in UTF-16 with a byte order mark. Other encodings based on
/// ASCII pass too, since only comments and titles have letters outside it.
class Lines {
 public:
  explicit Lines(File file);

  // Moves to the next line that is not blank. At the end it stays on the last one, and is false.
  bool next();
  // Makes the first `size` characters of `rest()` the current line. They must end where a line
  // does.
  void extend(std::size_t size);
  void rewind();
  // Drops the file's first lines, blank ones too, for good. The others keep their numbers.
  void skip(std::size_t count);

  // Without the blanks around it.
  std::string_view line() const { return line_; }
  // The same with those before it, where a tab may stand for an empty cell.
  std::string_view indented_line() const;
  std::size_t number() const { return number_; }
  // The text from this line's start to the file's end.
  std::string_view rest() const { return {line_.data(), text_.data() + text_.size()}; }

  // Whether the file stops at this line's last character, as one that was cut short does.
  bool ends_abruptly() const;

  [[noreturn]] void fail(std::string_view cause) const { fail_at(number_, cause); }
  [[noreturn]] void fail_at(std::size_t number, std::string_view cause) const;

 private:
  std::string name_;
  std::string text_;
  std::string_view line_;
  std::size_t position_ = 0;
  std::size_t passed_ = 0;
  std::size_t number_ = 1;
  std::size_t start_ = 0;  // after the skipped lines
  std::size_t skipped_ = 0;
};

/// Numbers copied from a page bring no-break spaces and true minus signs with them.
inline void make_plain(std::string& text) {
  constexpr std::pair<std::string_view, char> lookalikes[] = {
      {"\r\n", '\n'}, {"\r", '\n'}, {"\u00a0", ' '}, {"\u2212", '-'}, {"\ufeff", ' '}};
  std::size_t kept = 0;
  for (std::string_view rest = text; !rest.empty();) {
    char letter = rest.front();
    std::size_t length = 1;
    for (const auto& [fancy, plain] : lookalikes) {
      if (letter != fancy.front() || !rest.starts_with(fancy)) continue;
      letter = plain;
      length = fancy.size();
      break;
    }
    rest.remove_prefix(length);
    text[kept++] = letter;
  }
  text.resize(kept);
}

inline Lines::Lines(File file) : name_(std::move(file.name)), text_(std::move(file.bytes)) {
  if (text_.size() > most_file_bytes) {
    throw BadFile(concatenate(name_, ": larger than the limit of ", most_file_bytes >> 20, " MiB"));
  }
  const bool is_whole = decode_utf16(text_);
  if (text_.find('\0') != std::string::npos) {
    throw BadFile(name_ + ": not a text file; unpack it, or save it as text in UTF-8");
  }
  make_plain(text_);
  if (!is_whole) {
    fail_at(1 + static_cast<std::size_t>(std::count(text_.begin(), text_.end(), '\n')),
            "the UTF-16 text is broken or cut short");
  }
  if (!next()) throw BadFile(name_ + ": the file is empty");
  rewind();
}

inline bool Lines::next() {
  while (position_ < text_.size()) {
    const std::size_t end = std::min(text_.find('\n', position_), text_.size());
    const auto line = without_blanks(std::string_view(text_).substr(position_, end - position_));
    position_ = end + 1;
    ++passed_;
    if (line.empty()) continue;
    line_ = line;
    number_ = passed_;
    if (line.size() > most_line_bytes) fail("the line is longer than the limit of 1 MiB");
    return true;
  }
  return false;
}

inline void Lines::extend(std::size_t size) {
  const std::string_view joined = rest().substr(0, size);
  passed_ = number_ + static_cast<std::size_t>(std::count(joined.begin(), joined.end(), '\n'));
  position_ = static_cast<std::size_t>(joined.data() - text_.data()) + size + 1;
  line_ = without_blanks(joined);
}

inline void Lines::rewind() {
  position_ = start_;
  passed_ = skipped_;
}

inline void Lines::skip(std::size_t count) {
  for (; skipped_ < count && start_ < text_.size(); ++skipped_) {
    start_ = std::min(text_.find('\n', start_), text_.size()) + 1;
  }
  rewind();
  if (!next()) throw BadFile(concatenate(name_, ": nothing follows the first ", count, " lines"));
  rewind();
}

inline std::string_view Lines::indented_line() const {
  const std::string_view above(text_.data(), line_.data());
  return {text_.data() + (above.rfind('\n') + 1), line_.data() + line_.size()};
}

inline bool Lines::ends_abruptly() const {
  return line_.data() + line_.size() == text_.data() + text_.size();
}

inline void Lines::fail_at(std::size_t number, std::string_view cause) const {
  throw BadFile(concatenate(name_, ", line ", number, ": ", cause));
}

/// The start of a line or a cell, for a message.
inline std::string shown(std::string_view text) {
  return in_quotes(text.substr(0, most_quoted_bytes)) +
         (text.size() > most_quoted_bytes ? "..." : "");
}

}  // namespace odestep::detail::files
