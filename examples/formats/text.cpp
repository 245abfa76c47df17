#include "formats/text.hpp"

#include <fmt/format.h>
#include <iconv.h>

#include <algorithm>
#include <utility>

#include "formats/printable.hpp"

namespace formats {
namespace {

// Numbers copied from a page bring no-break spaces and true minus signs with them.
void make_plain(std::string& text) {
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

}  // namespace

bool decode_utf16(std::string& text) {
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

Lines::Lines(File file) : name_(std::move(file.name)), text_(std::move(file.bytes)) {
  if (text_.size() > most_file_bytes) {
    throw BadFile(fmt::format("{}: larger than the limit of {} MiB", name_, most_file_bytes >> 20));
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

bool Lines::next() {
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

void Lines::rewind() {
  position_ = start_;
  passed_ = skipped_;
}

void Lines::skip(std::size_t count) {
  for (; skipped_ < count && start_ < text_.size(); ++skipped_) {
    start_ = std::min(text_.find('\n', start_), text_.size()) + 1;
  }
  rewind();
  if (!next()) throw BadFile(fmt::format("{}: nothing follows the first {} lines", name_, count));
  rewind();
}

bool Lines::ends_abruptly() const {
  return line_.data() + line_.size() == text_.data() + text_.size();
}

void Lines::fail_at(std::size_t number, std::string_view cause) const {
  throw BadFile(fmt::format("{}, line {}: {}", name_, number, cause));
}

std::string_view without_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

Words words_of(std::string_view text, std::string_view separators) {
  Words words;
  for (std::size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(separators, start);
    words.push_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return words;
}

std::string shown(std::string_view text) {
  constexpr std::size_t most = 60;
  return fmt::format("\"{}\"{}", escaped(text.substr(0, most)), text.size() > most ? "..." : "");
}

}  // namespace formats
