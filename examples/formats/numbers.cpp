#include "formats/numbers.hpp"

#include <fast_float/fast_float.h>
#include <fmt/core.h>

#include <cmath>
#include <string>

namespace formats {
namespace {

std::size_t unsigned_width(std::string_view number) {
  return number.size() - (number.starts_with('-') || number.starts_with('+') ? 1 : 0);
}

}  // namespace

std::optional<double> parse_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string respelt;
  if (const std::size_t exponent = word.find_first_of("dD"); exponent != std::string_view::npos) {
    respelt = word;
    respelt[exponent] = 'e';
    word = respelt;
  }
  double number = 0;
  const char* end = word.data() + word.size();
  const auto result = fast_float::from_chars(word.data(), end, number);
  if (result.ec == std::errc::invalid_argument || result.ptr != end) return {};
  return number;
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
