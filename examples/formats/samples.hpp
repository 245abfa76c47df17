// Gathers a record's samples, with the checks that every format needs.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "formats/numbers.hpp"
#include "formats/record.hpp"

namespace formats {

// Its errors name the line on which `lines` stands.
class Samples {
 public:
  explicit Samples(const Lines& lines) : lines_(lines) {}

  std::size_t size() const { return record_.values.size(); }

  void add_time(double t);
  void add(std::string_view word, double value);

  // With `dt`, the times are 0, dt, 2 dt, and so on.
  Record finish(std::optional<double> dt);

 private:
  // The largest value that looks like a code for a missing one.
  struct Suspect {
    double magnitude = 0;
    std::string_view word{};
    std::size_t line = 0;
  };

  const Lines& lines_;
  Record record_;
  CutDetector cut_;
  Suspect suspect_;
  double largest_other_ = 0;
};

}  // namespace formats
