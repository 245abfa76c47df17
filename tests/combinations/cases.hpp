// Runs of the motion in forms.hpp, reduced to plain numbers, so that one function can judge them
// all. With the amplitude A it is x = t + A cos t. The event reverses x - t where that falls to
// 1/2.
#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string>
#include <vector>

namespace combinations {

using Number = std::complex<long double>;

inline constexpr double end_time = 1.5;

struct Point {
  long double t;
  std::array<Number, 4> y;
};

struct Trace {
  Number amplitude;
  std::string failure;          ///< Empty if the run was ok.
  std::vector<Point> points{};  ///< The dense output, if it was asked for, and then the end.
  std::vector<Point> events{};
};

struct Task {
  std::vector<Number> amplitudes;
  double tolerance;
  double step;  ///< Zero for an adaptive method.
  std::vector<long double> times;
};

enum class Use : std::uint8_t { dense, events, ensemble, ensemble_events };
inline constexpr std::array use_names{"dense output", "an event and dense output", "an ensemble",
                                      "an ensemble with an event"};

constexpr bool has_event(Use use) { return use == Use::events || use == Use::ensemble_events; }
constexpr bool is_ensemble(Use use) { return use == Use::ensemble || use == Use::ensemble_events; }

struct Case {
  std::string name;
  Use use;
  int order;
  bool adaptive;
  bool complex;
  bool single_precision;
  std::vector<Trace> (*run)(const Task&);
};

/// Filled before main() by the sources that CMakeLists.txt writes.
inline std::vector<Case>& cases() {
  static std::vector<Case> all;
  return all;
}

}  // namespace combinations
