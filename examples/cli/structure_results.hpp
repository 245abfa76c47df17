// The library's results for `structure` and `spectrum` as plain data, so that the reports need
// not read Eigen's headers.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numbers>
#include <optional>
#include <stdexcept>
#include <string>
#include <utility>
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

// What yielding has done to each storey, or to the oscillator of each period.
struct Demands {
  std::vector<double> peak;  // signed
  std::vector<double> peak_time;
  std::vector<double> ductility;
  std::vector<double> residual;
  std::vector<std::int64_t> yields;
  std::vector<double> end_displacement;
};

// A storey's path, closely enough to be drawn.
struct Hysteresis {
  std::size_t storey = 0;
  std::vector<double> t{}, drift{}, shear{};
};

struct YieldedStoreys {
  Demands demands;
  std::size_t worst = 0;  // the storey with the largest ductility
  std::vector<std::pair<const char*, double>> energies;
  std::vector<Hysteresis> loops;
};

struct StructureResult {
  std::vector<Mode> modes;
  // Where storeys yield, a sample also has their drifts and shears.
  std::optional<ShakenResult> response;
  std::optional<YieldedStoreys> yielded;
};

struct SpectrumResult {
  std::vector<double> displacement;
  std::vector<double> pseudo_velocity;
  std::vector<double> pseudo_acceleration;
  std::vector<double> peak_time;
};

struct InelasticResult {
  Demands demands;
  std::vector<double> displacement;
  std::vector<double> yield_displacement;
  std::vector<double> yield_acceleration;
};

// These throw BadInput or AnalysisFailed.
StructureResult analyse(const StructureInput& input, const OutputArguments& wanted);
SpectrumResult analyse(const SpectrumInput& input);
InelasticResult analyse_inelastic(const SpectrumInput& input);

}  // namespace cli
