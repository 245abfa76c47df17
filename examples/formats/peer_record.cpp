// The PEER strong motion format: three lines of text, one with the number of points and their
// spacing, and then the values. That fourth line has two styles:
//
//   NPTS=   5372, DT=   .0100 SEC,
//   5372    0.01000    NPTS, DT
#include <fmt/core.h>

#include <cmath>
#include <string>

#include "formats/numbers.hpp"
#include "formats/record.hpp"

namespace formats {
namespace {

constexpr int most_peer_titles = 20;

// In Fortran's fixed columns a minus sign can take the only blank: 1.2E-03-4.5E-03.
Words separated_numbers(std::string_view line) {
  Words numbers;
  for (std::string_view word : words_of(line)) {
    for (std::size_t i = 1; i < word.size(); ++i) {
      const bool follows_number = (word[i - 1] >= '0' && word[i - 1] <= '9') || word[i - 1] == '.';
      if (!follows_number || (word[i] != '-' && word[i] != '+')) continue;
      numbers.push_back(word.substr(0, i));
      word.remove_prefix(i);
      i = 0;
    }
    numbers.push_back(word);
  }
  return numbers;
}

// PEER's .VT2 and .DT2 files have the same form.
void refuse_other_quantities(Lines& lines) {
  for (int i = 0; i < most_peer_titles && lines.next(); ++i) {
    const std::string line = lower_case(lines.line());
    if (line.starts_with("velocity time") || line.starts_with("displacement time")) {
      lines.fail("an acceleration is needed, not " + shown(lines.line()));
    }
  }
  lines.rewind();
}

struct Sampling {
  std::size_t count = 0;
  double step = 0;
};

Sampling read_sampling(const Lines& lines) {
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

}  // namespace

bool has_peer_header(Lines& lines) {
  for (int i = 0; i < most_peer_titles && lines.next(); ++i) {
    const std::string line = lower_case(lines.line());
    if (line.find("npts") != std::string::npos && line.find("dt") != std::string::npos) return true;
  }
  return false;
}

Record read_peer_record(Lines& lines) {
  refuse_other_quantities(lines);
  if (!has_peer_header(lines)) {
    lines.fail("no line so far gives NPTS and DT, as the fourth of a PEER record does");
  }
  const Sampling sampling = read_sampling(lines);
  const std::size_t header = lines.number();

  Record record;
  CutDetector cut;
  while (lines.next()) {
    for (const std::string_view word : separated_numbers(lines.line())) {
      record.values.push_back(finite_number(lines, word));
      cut.see(word);
    }
    if (record.values.size() > sampling.count) {
      lines.fail(
          fmt::format("more values than the {} that line {} declares", sampling.count, header));
    }
  }
  if (record.values.size() < sampling.count) {
    lines.fail(fmt::format("the file ends after {} of the {} values that line {} declares",
                           record.values.size(), sampling.count, header));
  }
  cut.check_end(lines);

  // Dividing by a whole rate gives the 0.07 that a table would hold, where 7 * 0.01 does not.
  const double rate = 1 / sampling.step;
  for (std::size_t i = 0; i < sampling.count; ++i) {
    const auto index = static_cast<double>(i);
    record.times.push_back(rate == std::floor(rate) ? index / rate : index * sampling.step);
  }
  return record;
}

}  // namespace formats
