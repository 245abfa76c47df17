// What a trebuchet's shot reports.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "../../core/status.hpp"
#include "../../core/vector.hpp"

namespace odestep {

/// Why a machine could not throw, if so.
enum class ShotStatus {
  ok,
  invalid_input,         ///< An impossible machine, or bad options.
  too_light,             ///< The counterweight cannot lift the beam.
  no_release,            ///< The machine swings, but never meets its release rule.
  released_underground,  ///< It meets the rule with the projectile at or below the ground.
  no_landing,            ///< Wind or spin keeps the projectile up.
  run_failed,            ///< The integration could not go on.
};

/// The status as it is spelt in code.
constexpr const char* name(ShotStatus status) {
  constexpr std::array names{"ok",         "invalid_input",        "too_light",
                             "no_release", "released_underground", "no_landing",
                             "run_failed"};
  static_assert(names.size() == static_cast<std::size_t>(ShotStatus::run_failed) + 1);
  const auto index = static_cast<std::size_t>(status);
  return index < names.size() ? names[index] : "unknown";
}

/// What `shoot` returns.
/// In SI units and radians. A machine that cannot throw has no `landing`, and so no range.
struct [[nodiscard]] Shot {
  /// The machine and the projectile as the sling lets go.
  struct Release {
    double t;
    Vec<double, 3> q, v;
    Vec<double, 2> position;
    double speed;
    double angle;       ///< Of the velocity, above the horizontal.
    double efficiency;  ///< The projectile's kinetic energy over what the counterweight's fall can
                        ///< give.
  };

  /// The flight, and where it ends.
  struct Landing {
    double range;  ///< From the pivot.
    double apex_height;
    double flight_time;  ///< From the release.
    Vec<double, 2> velocity;
    double efficiency;  ///< The range over the machine's `range_bound()`.
  };

  /// The sling or the link strikes the beam.
  struct Strike {
    double t;
    double energy_change;
  };

  /// Where the model has left reality. The shot is still computed.
  struct Warnings {
    bool slack_sling = false;  ///< The sling, modelled as a rod, has had to push.
    bool projectile_below_ground = false;
    bool counterweight_below_ground = false;
    bool beam_below_ground = false;
    bool backward_throw = false;
    bool inaccurate = false;       ///< `energy_error` is over 0.001, so the steps were too long.
    bool swing_cut_short = false;  ///< The empty machine could not be followed until the landing.
  };

  ShotStatus status = ShotStatus::ok;
  const char* reason = "the shot has landed";
  double t = 0;  ///< The time of the landing, or of the failure.

  std::optional<double> liftoff_time{};
  std::optional<Release> release{};
  std::optional<Landing> landing{};
  std::vector<Strike> strikes{};
  Warnings warnings{};

  // These cover all of the machine's motion that was followed, but not the impulses of strikes.
  double peak_sling_tension = 0;
  double peak_axle_load = 0;
  /// The largest drift of the machine's energy, over what the counterweight's fall can give.
  double energy_error = 0;

  Stats stats{};

  /// Whether the shot landed. It may still carry warnings.
  bool ok() const { return status == ShotStatus::ok; }
  /// The cause in words, and the time.
  std::string message() const { return Outcome<double>{.reason = reason, .t = t}.message(); }
};

}  // namespace odestep
