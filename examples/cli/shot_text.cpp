#include <fmt/format.h>

#include "cli/digits.hpp"
#include "cli/reports.hpp"

namespace cli::text_report {

std::string shot(const scenario::ShotProblem& problem, const scenario::Shot& result,
                 const std::optional<scenario::ShotEstimate>& estimate) {
  const bool is_checked = estimate && estimate->obstacle.empty();
  const scenario::Shot& second = is_checked ? estimate->second : result;
  const auto digits = [&](double value, double again, int most) {
    if (estimate && estimate->has_failed) return std::string("?");
    return confirmed_digits(value, scenario::error_between(value, again, problem.method->order),
                            most);
  };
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
    const auto& again = *second.landing;
    add("range",
        fmt::format("{} m, {}% of the bound of {:.5g} m", digits(landing->range, again.range, 5),
                    digits(100 * landing->efficiency, 100 * again.efficiency, 3),
                    result.range_bound));
    add("flight", fmt::format("{} s, with its apex at {} m",
                              digits(landing->flight_time, again.flight_time, 4),
                              digits(landing->apex_height, again.apex_height, 4)));
  }
  if (const auto& release = result.release) {
    const auto& again = *second.release;
    add("release",
        fmt::format("after {} s, at {} m/s and {} degrees", digits(release->t, again.t, 4),
                    digits(release->speed, again.speed, 4),
                    digits(in_degrees(release->angle), in_degrees(again.angle), 3)));
    add("energy", fmt::format("the projectile gets {}% of what the counterweight's fall can give",
                              digits(100 * release->efficiency, 100 * again.efficiency, 3)));
  }
  if (result.has_moved()) {
    add("peaks", fmt::format("sling tension {} N, axle load {} N",
                             digits(result.peak_sling_tension, second.peak_sling_tension, 6),
                             digits(result.peak_axle_load, second.peak_axle_load, 6)));
    if (result.strikes > 0)
      add("strikes", fmt::format("{}, of the sling or the link on the beam", result.strikes));
    add("work",
        fmt::format("{} steps, {} rejected, {} evaluations; energy error {:.2g}", result.steps,
                    result.rejected, result.evaluations, result.energy_error));
  }
  if (is_checked) {
    const double range = result.landing->range;
    const double error =
        scenario::error_between(range, second.landing->range, problem.method->order);
    add("error",
        has_confirmed_digit(range, error)
            ? fmt::format("about {:.1g} m in the range; a second shot confirmed the digits shown",
                          error)
            : "no digit of the range is confirmed: a more accurate shot lands elsewhere");
  } else if (estimate) {
    add("error", (estimate->has_failed ? no_digits : unchecked_digits) + estimate->obstacle);
  }
  for (const auto& warning : result.warnings) add("warning", warning.words);
  return text;
}

}  // namespace cli::text_report
