// Numbers as programs in Fortran and C, and spreadsheets, write them.
#pragma once

#include <charconv>
#include <cmath>
#include <cstddef>
#include <limits>
#include <locale>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <system_error>

#include "lines.hpp"

namespace odestep::detail::files {

inline std::size_t unsigned_width(std::string_view number) {
  return number.size() - (number.starts_with('-') || number.starts_with('+') ? 1 : 0);
}

/// A number that takes up all of `word`, with a point and perhaps an exponent in E or D, whatever
/// the locale. It can be NaN or infinite.
inline std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string text(word);
  for (char& letter : text) {
    if (letter == 'd' || letter == 'D') letter = 'e';
  }
  double number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (text.empty() || end != text.data() + text.size()) return {};
  if (error != std::errc::result_out_of_range) return number;
  // A stream tells an overflow from an underflow, which from_chars does not.
  std::istringstream stream(text);
  stream.imbue(std::locale::classic());
  stream >> number;
  return std::abs(number) > 1 ? number * std::numeric_limits<double>::infinity() : number;
}

/// Appends `word`, or its parts: in Fortran's fixed columns a minus sign can take the only blank,
/// as in 1.2E-03-4.5E-03.
inline void append_numbers(std::string_view word, Words& numbers) {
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

/// Fails at the current line.
inline double finite_number(const Lines& lines, std::string_view word) {
  const std::optional<double> number = parse_number(word);
  if (!number) {
    const bool has_comma = word.find(',') != std::string_view::npos;
    lines.fail(shown(word) + " is not a number" +
               (has_comma ? " (the decimal mark is a point)" : ""));
  }
  if (!std::isfinite(*number)) lines.fail(shown(word) + " is not a finite number");
  return *number;
}

/// The same. `what` names the number in the message.
inline std::size_t whole_number(const Lines& lines, std::string_view what, std::string_view word,
                                std::size_t least, std::size_t most) {
  const double number = parse_number(word).value_or(-1);
  if (!(number >= static_cast<double>(least) && number <= static_cast<double>(most)) ||
      number != std::floor(number)) {
    lines.fail(concatenate(what, " must be a whole number from ", least, " to ", most, ", not ",
                           shown(word)));
  }
  return static_cast<std::size_t>(number);
}

/// A file that is cut inside its last number still has the right count, and -.179E-03 reads as
/// -.179. That shows where all the numbers before it have the same width.
class CutDetector {
 public:
  void see(std::string_view number);
  void check_end(const Lines& lines) const;

 private:
  std::string_view last_;
  std::size_t usual_width_ = 0;
  std::size_t count_ = 0;
  bool is_regular_ = true;
};

inline void CutDetector::see(std::string_view number) {
  if (count_ == 1) usual_width_ = unsigned_width(last_);
  if (count_ >= 1) {
    is_regular_ = is_regular_ && unsigned_width(last_) == usual_width_ &&
                  last_.find_first_of("eEdD") != std::string_view::npos;
  }
  last_ = number;
  ++count_;
}

inline void CutDetector::check_end(const Lines& lines) const {
  if (count_ > 3 && is_regular_ && unsigned_width(last_) < usual_width_ && lines.ends_abruptly() &&
      lines.line().ends_with(last_)) {
    lines.fail(concatenate("the file seems cut short inside its last number, ", shown(last_),
                           "; if that is whole, end the line"));
  }
}

}  // namespace odestep::detail::files
