// S8: the time it takes to keep the chaotic triple pendulum's energy, against heyoka.
#include "harness/long_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/ladder.hpp"
#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "problems/pendulum.hpp"

namespace bench::long_run {
namespace {

struct Demand {
  const char* part;
  double bound;
  double end;
  std::size_t starts;
  std::optional<double> goal{};  // without one, the peer takes no part
};

constexpr double least_ratio = 1.4;
constexpr std::array<Demand, 3> demands{{{"energy-short", 1e-10, 1000, 16, 3},
                                         {"energy-long", 1e-9, 100'000, 3, 5},
                                         {"energy-hour", 1e-12, 3600, 8}}};

// Every time is scaled from runs of this many simulated seconds.
constexpr double timed_stretch = 1000;
constexpr std::size_t timed_starts = 3;
constexpr int timed_rounds = 7;

// Of unit links, and zero when they hang at rest. It owes nothing to either side.
double swing_energy(std::span<const double> y) {
  const std::size_t links = y.size() / 2;
  double total = 0;
  double height = 0;
  double vx = 0;
  double vy = 0;
  for (std::size_t k = 0; k < links; ++k) {
    const double s = std::sin(y[k]);
    const double c = std::cos(y[k]);
    height += 1 - c;
    vx += y[links + k] * c;
    vy += y[links + k] * s;
    total += (vx * vx + vy * vy) / 2 + gravity * height;
  }
  return total;
}

Table raised_starts(std::size_t count) {
  Table starts = uniform_table(count, 6, -1e-3, 1e-3);
  for (Numbers& y : starts)
    for (std::size_t k = 0; k < 3; ++k) y[k] += 2;
  return starts;
}

std::vector<Contender> contenders_on(bool our_side, const Settings& settings) {
  std::vector<Contender> side = registry<Contender>();
  std::erase_if(side, [&](const Contender& c) {
    return (c.library == our_library) != our_side || settings.leaves_out(c.library, c.method);
  });
  return side;
}

// Prints the choices, and gives their seconds for the whole run.
Numbers time_choices(const std::vector<Choice>& choices, double end) {
  std::vector<Job> jobs;
  jobs.reserve(choices.size());
  for (const Choice& choice : choices)
    jobs.push_back(timed_runs(choice.setting, raised_starts(timed_starts), timed_stretch));
  Numbers times = time_interleaved(jobs, timed_rounds);
  for (std::size_t i = 0; i < choices.size(); ++i) {
    times[i] *= end / (timed_stretch * timed_starts);
    const Numbers& errors = choices[i].worst_errors;
    fmt::print("    {:<42} {:>10.1e} {:>8.1e} {:>9.0f} {:>9.1f}\n", choices[i].name,
               geometric_mean(errors), *std::max_element(errors.begin(), errors.end()),
               choices[i].steps, 1e3 * times[i]);
  }
  return times;
}

void meet_demand(const Demand& demand, const Settings& settings, Figures& figures) {
  const std::string name = fmt::format("under {:.0e} for {:.0f} s", demand.bound, demand.end);
  fmt::print("  {:<44} mean error  largest     steps  time, ms\n",
             fmt::format("{}, from {} starts", name, demand.starts));
  const Task task{raised_starts(demand.starts), demand.end, demand.bound, swing_energy};
  const auto ours = quickest_keeping(task, contenders_on(true, settings), settings.verbose);
  if (!ours) throw std::runtime_error("none of our methods keeps the energy error " + name);
  const auto peer = demand.goal
                        ? quickest_keeping(task, contenders_on(false, settings), settings.verbose)
                        : std::nullopt;
  if (!peer) {
    if (demand.goal) fmt::print("    no peer to compare with\n");
    time_choices({*ours}, demand.end);
    return;
  }
  const double error = geometric_mean(ours->worst_errors);
  const auto [tighter, looser] = settings_around(task, *peer, error);
  const Numbers times = time_choices({*ours, tighter, looser}, demand.end);
  const double peer_time =
      interpolate_time(times[1], times[2],
                       share_towards(error, geometric_mean(tighter.worst_errors),
                                     geometric_mean(looser.worst_errors)));
  fmt::print("    {:<42} {:>10.1e} {:>28.1f}\n", "between them", error, 1e3 * peer_time);
  figures.push_back(
      {"triple pendulum's energy error " + name, peer_time / times[0], least_ratio, demand.goal});
}

Figures measure_long_runs(const Settings& settings) {
  fmt::print(
      "S8: our quickest setting that keeps the triple pendulum's relative energy error after "
      "every\n"
      "    step, from every start, against heyoka's time at the same mean error. Errors are each\n"
      "    run's worst. Times are scaled from runs of {} s with no check of the energy, and leave\n"
      "    out heyoka's compile time.\n",
      timed_stretch);
  Figures figures;
  for (const Demand& demand : demands)
    if (settings.wants("S8", demand.part)) meet_demand(demand, settings, figures);
  return figures;
}

const Register<Measurement> long_run_row{
    {"S8", {demands[0].part, demands[1].part, demands[2].part}, measure_long_runs}};

}  // namespace
}  // namespace bench::long_run
