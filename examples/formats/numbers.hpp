// Numbers as programs in Fortran and C, and spreadsheets, write them.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "formats/text.hpp"

namespace formats {

// A number that takes up all of `word`, with a point and perhaps an exponent in E or D. It can be
// NaN or infinite.
std::optional<double> parse_number(std::string_view word);

// Appends `word`, or its parts: in Fortran's fixed columns a minus sign can take the only blank, as
// in 1.2E-03-4.5E-03.
void append_numbers(std::string_view word, Words& numbers);

// These fail at the current line. `what` names the number in the message.
double finite_number(const Lines& lines, std::string_view word);
std::size_t whole_number(const Lines& lines, std::string_view what, std::string_view word,
                         std::size_t least, std::size_t most);

// A file that is cut inside its last number still has the right count, and -.179E-03 reads as
// -.179. That shows where all the numbers before it have the same width.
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

}  // namespace formats
