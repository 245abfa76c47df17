// The PEER strong motion format: three lines of text, one with the number of points and their
// spacing, and then the values. That fourth line has two styles:
//
//   NPTS=   5372, DT=   .0100 SEC,
//   5372    0.01000    NPTS, DT
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <string_view>

#include "series_builder.hpp"
#include "titles.hpp"

namespace odestep::detail::files {

inline constexpr int most_peer_titles = 20;

/// PEER's .VT2 and .DT2 files have the same form.
inline void refuse_other_quantities(Lines& lines, std::size_t header) {
  lines.rewind();
  while (lines.next() && lines.number() < header) {
    if (const char* other = other_subject(lines.line())) {
      lines.fail("an acceleration is needed, but " + shown(lines.line()) + " speaks of " + other);
    }
  }
}

struct Sampling {
  std::size_t count = 0;
  double step = 0;
};

inline Sampling read_sampling(const Lines& lines) {
  const std::string line = lower_case(lines.line());
  const Words words = words_of(line, " \t,;=:");
  const bool names_come_last = parse_number(words.front()).has_value();
  const auto value_of = [&](std::string_view name, std::size_t place) {
    if (names_come_last && words.size() > 2 && words[2] == "npts") return words[place];
    for (std::size_t i = 0; !names_come_last && i + 1 < words.size(); ++i) {
      if (words[i] == name) return words[i + 1];
    }
    lines.fail("expected a line like \"NPTS= 5372, DT= .0100 SEC\", not " + shown(lines.line()));
  };
  const std::size_t count = whole_number(lines, "NPTS", value_of("npts", 0), 2, most_samples);
  std::string_view word = value_of("dt", 1);
  if (word.ends_with("sec")) word.remove_suffix(3);
  const double step = finite_number(lines, word);
  if (step < 0 || !std::isnormal(step) || !std::isfinite(step * static_cast<double>(count))) {
    lines.fail("DT must be a positive time step, not " + shown(word));
  }
  return {count, step};
}

inline bool has_peer_header(Lines& lines) {
  for (int i = 0; i < most_peer_titles && lines.next(); ++i) {
    const std::string line = lower_case(lines.line());
    if (line.find("npts") != std::string::npos && line.find("dt") != std::string::npos) return true;
  }
  return false;
}

inline TimeSeries read_peer_record(Lines& lines) {
  if (!has_peer_header(lines)) {
    lines.fail("no line so far gives NPTS and DT, as the fourth of a PEER record does");
  }
  const Sampling sampling = read_sampling(lines);
  const std::size_t header = lines.number();
  refuse_other_quantities(lines, header);

  SeriesBuilder samples(lines);
  while (lines.next()) {
    Words words;
    for (const std::string_view word : words_of(lines.line())) append_numbers(word, words);
    const auto is_number = [](std::string_view word) { return parse_number(word).has_value(); };
    if (samples.size() == sampling.count && !std::all_of(words.begin(), words.end(), is_number)) {
      continue;  // text after the last value
    }
    for (const std::string_view word : words) samples.add(word, finite_number(lines, word));
    if (samples.size() > sampling.count) {
      lines.fail(
          concatenate("more values than the ", sampling.count, " that line ", header, " declares"));
    }
  }
  if (samples.size() < sampling.count) {
    lines.fail(concatenate("the file ends after ", samples.size(), " of the ", sampling.count,
                           " values that line ", header, " declares"));
  }
  return samples.finish(sampling.step);
}

}  // namespace odestep::detail::files
