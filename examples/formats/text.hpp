// A file as numbered lines, and the errors that point at them.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace formats {

// Its message starts with the file's name and, where one is at fault, the line.
struct BadFile : std::runtime_error {
  using std::runtime_error::runtime_error;
};

constexpr std::size_t most_file_bytes = std::size_t{256} << 20;
constexpr std::size_t most_line_bytes = std::size_t{1} << 20;

struct File {
  std::string name;
  std::string bytes;
};

// Converts a text in UTF-16 with a byte order mark, and leaves any other as it is. False if it is
// broken. What came before the break is kept.
bool decode_utf16(std::string& text);

// Walks through a file in UTF-8, or in UTF-16 with a byte order mark. Other encodings based on
// ASCII pass too, since only comments and titles have letters outside it.
class Lines {
 public:
  explicit Lines(File file);

  // Moves to the next line that is not blank. At the end it stays on the last one, and is false.
  bool next();
  void rewind();
  // Drops the file's first lines, blank ones too, for good. The others keep their numbers.
  void skip(std::size_t count);

  // Without the blanks around it.
  std::string_view line() const { return line_; }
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

constexpr std::string_view blanks = " \t\f\x1a";  // DOS ends a text with the last

using Words = std::vector<std::string_view>;

std::string_view without_blanks(std::string_view text);
std::string lower_case(std::string_view text);

// The parts of `text` between runs of any of these characters.
Words words_of(std::string_view text, std::string_view separators = blanks);

// In quotation marks, shortened, and with nothing in it that could steer a terminal.
std::string shown(std::string_view text);

}  // namespace formats
