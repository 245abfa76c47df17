#include "formats/numbers.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <string>

namespace formats {
namespace {

std::size_t unsigned_width(std::string_view number) {
  return number.size() - (number.starts_with('-') || number.starts_with('+') ? 1 : 0);
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  // strtod would take blanks in front, and hexadecimal numbers. It reads a point as the decimal
  // mark, since no program here sets a locale.
  std::string text(word);
  for (char& letter : text) {
    if (letter <= ' ' || letter == 'x' || letter == 'X') return {};
    if (letter == 'd' || letter == 'D') letter = 'e';
  }
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size()) return {};
  return number;
}

void append_numbers(std::string_view word, Words& numbers) {
  std::size_t start = 0;
  bool has_point = false;
  for (std::size_t i = 1; i < word.size(); ++i) {
    has_point = has_point || word[i - 1] == '.';
    const bool follows_number = (word[i - 1] >= '0' && word[i - 1] <= '9') || word[i - 1] == '.';
    if (!has_point || !follows_number || (word[i] != '-' && word[i] != '+')) continue;
    numbers.push_back(word.substr(start, i - start));
    start = i;
  }
  numbers.push_back(word.substr(start));
}

double finite_number(const Lines& lines, std::string_view word) {
  const std::optional<double> number = parse_number(word);
  if (!number) {
    const bool has_comma = word.find(',') != std::string_view::npos;
    lines.fail(shown(word) + " is not a number" +
               (has_comma ? " (the decimal mark is a point)" : ""));
  }
  if (!std::isfinite(*number)) lines.fail(shown(word) + " is not a finite number");
  return *number;
}

std::size_t whole_number(const Lines& lines, std::string_view what, std::string_view word,
                         std::size_t least, std::size_t most) {
  const double number = parse_number(word).value_or(-1);
  if (!(number >= static_cast<double>(least) && number <= static_cast<double>(most)) ||
      number != std::floor(number)) {
    lines.fail(fmt::format("{} must be a whole number from {} to {}, not {}", what, least, most,
                           shown(word)));
  }
  return static_cast<std::size_t>(number);
}

void CutDetector::see(std::string_view number) {
  if (count_ == 1) usual_width_ = unsigned_width(last_);
  if (count_ >= 1) {
    is_regular_ = is_regular_ && unsigned_width(last_) == usual_width_ &&
                  last_.find_first_of("eEdD") != std::string_view::npos;
  }
  last_ = number;
  ++count_;
}

void CutDetector::check_end(const Lines& lines) const {
  if (count_ > 3 && is_regular_ && unsigned_width(last_) < usual_width_ && lines.ends_abruptly() &&
      lines.line().ends_with(last_)) {
    lines.fail(
        fmt::format("the file seems cut short inside its last number, {}; if that is whole, "
                    "end the line",
                    shown(last_)));
  }
}

}  // namespace formats
