// What the text above a record's numbers says about them.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

#include "words.hpp"

namespace odestep::detail::files {

inline constexpr std::string_view punctuation = " \t_-.,;:|=()[]\"'#%";
inline constexpr const char* other_motion = "a displacement or a velocity";

/// An entry of `list` that ends in * stands for any word that starts so.
inline bool is_listed(std::string_view word, std::string_view list) {
  const Words entries = words_of(list);
  return std::any_of(entries.begin(), entries.end(), [&](std::string_view entry) {
    return entry.ends_with('*') ? word.starts_with(entry.substr(0, entry.size() - 1))
                                : word == entry;
  });
}

/// The place of the first word of `text` that is listed, or npos.
inline std::size_t find_listed(std::string_view text, std::string_view list) {
  const std::string lower = lower_case(text);
  for (const std::string_view word : words_of(lower, punctuation)) {
    if (is_listed(word, list)) return static_cast<std::size_t>(word.data() - lower.data());
  }
  return std::string::npos;
}

inline bool mentions(std::string_view text, std::string_view list) {
  return find_listed(text, list) != std::string::npos;
}

/// This and those below judge a column's name, or its unit.
inline bool names_time(std::string_view name) {
  const std::string lower = lower_case(name);
  const Words words = words_of(lower, " _([/#%");
  return !words.empty() && is_listed(words[0], "t time* seconds");
}

inline bool names_acceleration(std::string_view name) {
  const std::string lower = lower_case(name);
  const std::size_t start = lower.find("acc");
  if (start == std::string::npos || names_time(name)) return false;
  // Other words start so too, and a column may hold a figure about the acceleration.
  return !mentions(lower.substr(start), "accu* acco* accep* acces* accr* acci*") &&
         !mentions(name, "err* std* sigma uncert* flag* status quality");
}

/// Of a time's name: "time" and "timestamp (s)" do, but "timestamp" and "time step" do not.
inline bool implies_seconds(std::string_view name) {
  const std::string lower = lower_case(name);
  const Words words = words_of(lower, " _()[]/#%");
  return !words.empty() && (is_listed(words.back(), "s sec secs second seconds timesec*") ||
                            (words.size() == 1 && is_listed(words[0], "t time times")));
}

/// What the column is, if it is no time in seconds. Otherwise null.
inline const char* other_than_seconds(std::string_view name) {
  if (mentions(name, "period* freq* hz tn")) return "a spectrum's period or frequency";
  std::string spaced(name);
  std::replace(spaced.begin(), spaced.end(), '/', ' ');  // as in t/ms
  const bool is_other_unit = mentions(
      spaced,
      "ms msec* milli* timems us usec* µs μs micro* ns nano* min mins minute* h hr hrs hour* "
      "d day days week* month* yr year*");
  return is_other_unit ? "a time that is not in seconds" : nullptr;
}

/// The same if it is no acceleration.
inline const char* other_than_acceleration(std::string_view name) {
  if (mentions(name, "sa sv sd psa psv spectr* pseudo* fas")) return "a spectrum";
  if (names_acceleration(name)) return nullptr;
  if (mentions(name, "deflection dis disp* drift pos position speed vel veloc*")) {
    return other_motion;
  }
  const std::string lower = lower_case(name);
  const Words parts = words_of(lower, "()[]_");
  const Words unit = parts.empty() ? Words{} : words_of(parts.back(), " /");
  const bool is_length_or_speed =
      unit.size() == 1 || (unit.size() == 2 && is_listed(unit[1], "s sec"));
  return is_length_or_speed && is_listed(unit[0], "m cm mm in ft") ? other_motion : nullptr;
}

/// The same for a whole line, which may mention other quantities in passing.
inline const char* other_subject(std::string_view title) {
  // A record may have been made to fit a spectrum.
  if (mentions(title, "spectr*") && !mentions(title, "compatible match*")) return "a spectrum";
  // After one of the latter words, a velocity is only a figure of the record or of its site.
  if (find_listed(title, "vel veloc* disp displac*") <
      find_listed(title, "acc* peak* max* initial shear vs30 wave")) {
    return other_motion;
  }
  const std::string lower = lower_case(title) + ' ';
  for (const char* words : {" in ms ", " in ms,", " in ms)", " in msec", " in milli", " (ms)"}) {
    if (lower.find(words) != std::string::npos) return "a time that is not in seconds";
  }
  return nullptr;
}

/// Such as "ax", "NS" or "north (g)".
inline bool names_component(std::string_view name) {
  return !names_time(name) && other_than_acceleration(name) == nullptr &&
         mentions(name, "a ax ay az y z ns ew ud g gal m/s2 m/s^2 cm/s2 cm/s^2");
}

}  // namespace odestep::detail::files
