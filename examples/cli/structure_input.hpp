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

// Of a shear building that yields, from the lowest up.
struct Storeys {
  std::vector<double> stiffness;
  std::vector<double> yield_drift;
  double hardening = 0;
  bool is_bouc_wen = false;
};

struct StructureInput {
  files::CoordinateMatrix mass;
  files::CoordinateMatrix stiffness;
  std::optional<files::CoordinateMatrix> damping;
  double zeta = 0;  // of every mode, where there is no damping matrix
  std::optional<Ground> ground;
  std::vector<double> direction;
  std::size_t modes = 0;  // the most to list
  std::optional<Storeys> storeys;

  std::size_t size() const { return static_cast<std::size_t>(mass.rows); }
};

struct SpectrumInput {
  Ground ground;
  double zeta = 0;
  std::vector<double> periods;
  int subdivisions = 1;
  std::optional<double> yield_displacement;
  std::optional<double> ductility;
  double hardening = 0;

  bool is_inelastic() const { return yield_displacement || ductility; }
};

// These throw BadInput.
StructureInput read_structure_input(const Arguments& arguments);
SpectrumInput read_spectrum_input(const Arguments& arguments);

}  // namespace cli
