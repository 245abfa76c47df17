// A trebuchet's shot as plain data, which spares its readers the library's headers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "scenario/methods.hpp"
#include "scenario/model.hpp"

namespace scenario {

// The last two cover the same time: one follows the projectile, the other the empty machine.
enum class Phase { throwing, flying, swinging_on };

constexpr std::string_view name_of(Phase phase) {
  if (phase == Phase::throwing) return "throwing";
  return phase == Phase::flying ? "flying" : "swinging_on";
}

// One instant of a phase. What the phase does not follow is NaN.
struct Moment {
  static constexpr double absent = std::numeric_limits<double>::quiet_NaN();

  Phase phase = Phase::throwing;
  double t = 0;
  std::array<double, 3> q{absent, absent, absent};  // alpha, beta, gamma
  std::array<double, 3> v{absent, absent, absent};
  Position tip{absent, absent};
  Position hinge{absent, absent};
  Position counterweight{absent, absent};
  Position projectile{absent, absent};
  Position velocity{absent, absent};  // of the projectile
  double energy = absent;             // of all that the phase follows
  double sling_tension = absent;
  double axle_load = absent;
};

// One accepted step, valid while a ShotObserver looks at it.
class ShotStep {
 public:
  Phase phase = Phase::throwing;
  double t0 = 0;
  double t1 = 0;

  virtual Moment at(double t) const = 0;

 protected:
  ~ShotStep() = default;
};

class ShotObserver {
 public:
  // All the steps of one phase come before those of the next.
  virtual void see(const ShotStep& step) = 0;

 protected:
  ~ShotObserver() = default;
};

struct Shot {
  struct Release {
    double t;
    std::array<double, 3> q;
    std::array<double, 3> v;
    Position position;
    double speed;
    double angle;
    double efficiency;
  };

  struct Landing {
    double range;
    double apex_height;
    double flight_time;
    Position velocity;
    double efficiency;
  };

  struct Warning {
    std::string_view name;
    std::string_view words;
  };

  Ending ending = Ending::reached_end;
  std::string_view status{};  // "ok", or the library's name for the cause
  std::string_view cause{};   // in words
  double t = 0;               // of the landing, or of the failure
  Moment start{};             // without the loads
  double range_bound = 0;
  std::optional<double> liftoff_time{};
  std::optional<Release> release{};
  std::optional<Landing> landing{};
  std::size_t strikes = 0;
  std::vector<Warning> warnings{};
  double peak_sling_tension = 0;
  double peak_axle_load = 0;
  double energy_error = 0;
  std::int64_t steps = 0;
  std::int64_t rejected = 0;
  std::int64_t evaluations = 0;

  // If not, there are no loads and no energy error to report.
  bool has_moved() const { return steps > 0; }
};

}  // namespace scenario
