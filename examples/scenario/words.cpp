#include "scenario/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <utility>

namespace scenario {
namespace {

constexpr std::size_t longest_name = 60;
constexpr std::size_t longest_list = 600;

// Levenshtein's distance, blind to case.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replace = diagonal + (lower(letter) == lower(b[j - 1]) ? 0 : 1);
      diagonal = std::exchange(row[j], std::min({replace, row[j] + 1, row[j - 1] + 1}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

Expected<double> read_number(std::string_view what, std::string_view text) {
  const std::string digits(trimmed(text));
  char* end = nullptr;
  const double number = std::strtod(digits.c_str(), &end);
  if (digits.empty() || end != digits.c_str() + digits.size()) {
    return Error{fmt::format("{} must be a number, not {}{}", what, in_quotes(text),
                             *end == ',' ? " (the decimal mark is a point)" : "")};
  }
  if (!std::isfinite(number)) {
    return Error{fmt::format("{} must be finite, not {}", what, in_quotes(text))};
  }
  return number;
}

Error unknown(std::string_view kind, std::string_view name, const Names& known) {
  std::string hint = ".";
  std::size_t nearest = name.size() < 3 ? 1 : 2 + name.size() / 5;
  for (const std::string_view candidate : known) {
    const bool is_shuffled =
        std::is_permutation(name.begin(), name.end(), candidate.begin(), candidate.end());
    const std::size_t distance =
        is_shuffled ? 0 : edit_distance(name.substr(0, longest_name), candidate);
    if (distance >= std::min(nearest, candidate.size())) continue;
    nearest = distance;
    hint = fmt::format("; did you mean \"{}\"?", candidate);
  }
  std::string listed;
  for (const std::string_view each : known) {
    listed += listed.empty() ? "" : ", ";
    listed += listed.size() < longest_list ? each : "...";
    if (listed.ends_with("...")) break;
  }
  return {fmt::format("unknown {} {}{} Known: {}", kind, in_quotes(name), hint,
                      known.empty() ? "none" : listed)};
}

}  // namespace scenario
