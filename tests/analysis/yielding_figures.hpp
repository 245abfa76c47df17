// Yielding under El Centro 1940, in inches and seconds, computed with SciPy in two ways.
#pragma once

#include <array>

namespace test {

struct YieldingFigures {
  double dy, peak, time, set;
  int yields;
  double tolerance = 7.5e-7;  // half of the last digit, and the gap between the two ways
};

// The period is 1 s and the damping 5%.
struct YieldingOscillator {
  bool is_bouc_wen;
  double hardening;
  double end;
  YieldingFigures figures;
};

inline constexpr std::array<YieldingOscillator, 4> yielding_oscillators{{
    {false, 0, 0.653746, {2, -3.246448, 2.9368, 0.438563, 6}},
    {false, 0, -2.560928, {0.5, -3.983812, 5.6505, -2.688219, 40}},
    {false, 0.05, -0.117112, {0.5, -3.649115, 3.0708, -0.248092, 36}},
    {true, 0.05, -0.3396480, {0.5, -3.4900775, 3.0807, -0.3636621, 0, 5.8e-8}},
}};

// The drifts of Chopra's five-storey building, from the lowest up.
inline constexpr std::array<YieldingFigures, 5> yielding_storeys{{
    {1.2, -3.442922, 11.4373, -2.242922, 7},
    {1.1, 1.488558, 6.5183, -0.333204, 5},
    {1.0, -1.230082, 11.1409, 0.040731, 3},
    {0.8, -1.434479, 11.0827, 0.058526, 5},
    {0.5, -1.881336, 5.6285, -0.860089, 8},
}};

}  // namespace test
