#include "formats/column_names.hpp"

#include <algorithm>
#include <string>

#include "formats/text.hpp"

namespace formats {
namespace {

bool is_listed(std::string_view word, std::string_view list) {
  const Words listed = words_of(list);
  return std::find(listed.begin(), listed.end(), word) != listed.end();
}

bool has_part(std::string_view name, std::string_view part) {
  return name.find(part) != std::string_view::npos;
}

}  // namespace

bool names_time(std::string_view cell) {
  const std::string name = lower_case(cell);
  const Words words = words_of(name, " _([/#%");
  return !words.empty() &&
         (words[0] == "t" || words[0].starts_with("time") || words[0] == "seconds");
}

bool names_acceleration(std::string_view cell) {
  return !names_time(cell) && has_part(lower_case(cell), "acc");
}

bool names_row_number(std::string_view cell) {
  const std::string name = lower_case(cell);
  const Words words = words_of(name, " _.:#");
  if (words.empty()) return true;
  return !has_part(name, "time") &&
         is_listed(words[0], "count i id idx index k n no nr number point row sample step unnamed");
}

bool names_other_motion(std::string_view cell) {
  const std::string name = lower_case(cell);
  if (has_part(name, "displac") || has_part(name, "veloc")) return true;
  for (const std::string_view word : words_of(name, " _-.([")) {
    if (is_listed(word, "deflection dis disp displ drift pos position speed vel")) return true;
  }
  const Words parts = words_of(name, "()[]");
  if (parts.empty()) return false;
  const Words unit = words_of(parts.back(), " /");
  const bool is_length_or_speed =
      unit.size() == 1 || (unit.size() == 2 && is_listed(unit[1], "s sec"));
  return is_length_or_speed && is_listed(unit[0], "m cm mm in ft");
}

}  // namespace formats
