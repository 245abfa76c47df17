// Numbers cut to the digits that their errors leave.
#pragma once

#include <string>

namespace cli {

constexpr int all_digits = 16;

// Whether even the first digit of `value` is larger than its error.
bool has_confirmed_digit(double value, double error);

// `value` to at most `most` significant digits, of which the last is off by one at most. One that
// is lost in a small error is a zero that shows its last place, such as 0.000 or 0e-12. In a large
// error it is "?".
std::string confirmed_digits(double value, double error, int most = all_digits);

}  // namespace cli
