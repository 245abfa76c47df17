// The library's results for `structure` and `spectrum` as plain data, so that one file alone
// reads Eigen's headers.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "cli/structure_input.hpp"

namespace cli {

// Good input on which an analysis has failed.
struct AnalysisFailed : std::runtime_error {
  AnalysisFailed(const char* name, const char* reason) : std::runtime_error(reason), status(name) {}
  const char* status;
};

struct Mode {
  double omega_squared = 0;
  double resolution = 0;
  std::vector<double> shape;

  bool is_resolved() const { return omega_squared > 0; }
  double frequency() const { return std::sqrt(omega_squared) / (2 * std::numbers::pi); }
  double period() const { return 1 / frequency(); }
  // What a mode that is not resolved stays below.
  double frequency_bound() const { return std::sqrt(resolution) / (2 * std::numbers::pi); }
};

struct ShakenResult {
  std::vector<double> peak;
  std::vector<double> peak_time;
  std::size_t worst = 0;  // the coordinate with the largest peak
  std::size_t ritz_vectors = 0;
  double error = 0;
  std::vector<double> worst_history;
  std::function<std::vector<double>(std::size_t)> at_sample;
};

struct StructureResult {
  std::vector<Mode> modes;
  std::optional<ShakenResult> response;
};

struct SpectrumResult {
  std::vector<double> displacement;
  std::vector<double> pseudo_velocity;
  std::vector<double> pseudo_acceleration;
  std::vector<double> peak_time;
};

// These throw BadInput or AnalysisFailed.
StructureResult analyse(const StructureInput& input);
SpectrumResult analyse(const SpectrumInput& input);

}  // namespace cli
