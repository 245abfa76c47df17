#include <fmt/format.h>

#include "cli/reports.hpp"

namespace cli::text_report {

std::string shot(const scenario::ShotProblem& problem, const scenario::Shot& result) {
  std::string text;
  const auto add = [&](std::string_view name, std::string_view value) {
    text += fmt::format("{:<9}{}\n", name, value);
  };
  add("model", "trebuchet");
  add("method", problem.method->adaptive
                    ? std::string(problem.method->name)
                    : fmt::format("{}, step {} s", problem.method->name, *problem.settings.step));
  add("status", result.landing ? "ok" : fmt::format("{}: {}", result.status, result.cause));
  if (const auto& landing = result.landing) {
    add("range", fmt::format("{:.5g} m, {:.3g}% of the bound of {:.5g} m", landing->range,
                             100 * landing->efficiency, result.range_bound));
    add("flight", fmt::format("{:.4g} s, with its apex at {:.4g} m", landing->flight_time,
                              landing->apex_height));
  }
  if (const auto& release = result.release) {
    add("release", fmt::format("after {:.4g} s, at {:.4g} m/s and {:.1f} degrees", release->t,
                               release->speed, in_degrees(release->angle)));
    add("energy",
        fmt::format("the projectile gets {:.3g}% of what the counterweight's fall can give",
                    100 * release->efficiency));
  }
  if (result.has_moved()) {
    add("peaks", fmt::format("sling tension {:.6g} N, axle load {:.6g} N",
                             result.peak_sling_tension, result.peak_axle_load));
    if (result.strikes > 0)
      add("strikes", fmt::format("{}, of the sling or the link on the beam", result.strikes));
    add("work",
        fmt::format("{} steps, {} rejected, {} evaluations; energy error {:.2g}", result.steps,
                    result.rejected, result.evaluations, result.energy_error));
  }
  for (const auto& warning : result.warnings) add("warning", warning.words);
  return text;
}

}  // namespace cli::text_report
