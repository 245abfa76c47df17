// The flags and files of `structure` and `spectrum`, read and checked.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "cli/arguments.hpp"
#include "cli/input_file.hpp"

namespace cli {

struct Ground {
  files::TimeSeries record;  // already scaled
  double scale = 1;

  double peak() const;
};

struct StructureInput {
  files::CoordinateMatrix mass;
  files::CoordinateMatrix stiffness;
  std::optional<files::CoordinateMatrix> damping;
  double zeta = 0;  // of every mode, where there is no damping matrix
  std::optional<Ground> ground;
  std::vector<double> direction;
  std::size_t modes = 0;  // the most to list

  std::size_t size() const { return static_cast<std::size_t>(mass.rows); }
};

struct SpectrumInput {
  Ground ground;
  double zeta = 0;
  std::vector<double> periods;
  int subdivisions = 1;
};

// These throw BadInput.
StructureInput read_structure_input(const Arguments& arguments);
SpectrumInput read_spectrum_input(const Arguments& arguments);

}  // namespace cli
