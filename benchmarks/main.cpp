// Measures odestep against other libraries and prints one table of ratios. Run by scripts/bench.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cstdio>
#include <exception>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "harness/long_run.hpp"
#include "harness/machine.hpp"
#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/report.hpp"
#include "harness/solver.hpp"

namespace bench {
namespace {

std::set<std::string> rows_and_parts() {
  std::set<std::string> names;
  for (const Measurement& measurement : registry<Measurement>()) {
    names.insert(measurement.row);
    names.insert(measurement.parts.begin(), measurement.parts.end());
  }
  return names;
}

std::set<std::string> libraries_and_methods() {
  // Leaving heyoka out is how to decline its installation, so it need not be linked.
  std::set<std::string> names{"heyoka"};
  for (const Solver& solver : registry<Solver>()) names.insert({solver.library, solver.method});
  for (const long_run::Contender& contender : registry<long_run::Contender>())
    names.insert({contender.library, contender.method});
  return names;
}

void add_options(CLI::App& app, Settings& settings) {
  app.add_option("what", settings.selection, "Rows or parts to measure; all by default")
      ->check(CLI::IsMember(rows_and_parts()));
  app.add_flag("-v,--verbose", settings.verbose, "Print every solver and size, not only winners");
  app.add_option("--without", settings.without, "Leave these out of the comparisons of solvers")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember(libraries_and_methods()));
  app.add_option("--trajectories", settings.trajectories, "Size of the ensemble")
      ->check(CLI::Range(64, 1 << 22))
      ->capture_default_str();
  app.add_option("--plots", settings.plot_folder, "Folder for the work-precision plots")
      ->check(CLI::ExistingDirectory);
}

std::vector<Measurement> chosen_measurements(const Settings& settings) {
  std::vector<Measurement> chosen = registry<Measurement>();
  std::erase_if(chosen, [&](const Measurement& m) {
    return std::none_of(m.parts.begin(), m.parts.end(),
                        [&](const std::string& part) { return settings.wants(m.row, part); });
  });
  // Shorter names first, so that S2 comes before S10.
  std::stable_sort(chosen.begin(), chosen.end(), [](const Measurement& a, const Measurement& b) {
    return std::pair(a.row.size(), a.row) < std::pair(b.row.size(), b.row);
  });
  return chosen;
}

int measure(const Settings& settings) {
  Report report;
  int failures = 0;
  for (const Measurement& measurement : chosen_measurements(settings)) {
    try {
      report.emplace_back(measurement.row, measurement.run(settings));
    } catch (const std::exception& error) {
      fmt::print(stderr, "{} failed: {}\n", measurement.row, error.what());
      ++failures;
    }
    fmt::print("\n");
  }
  print_machine();
  for (const std::string& name : settings.without) fmt::print("Left out  {}\n", name);
  fmt::print("\n");
  print_report(report);
  if (failures > 0) fmt::print("{} of the measurements failed and are not listed.\n", failures);
  return failures > 0 ? 1 : 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
  bench::Settings settings;
  CLI::App app("Measures odestep against other libraries.");
  bench::add_options(app, settings);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return bench::measure(settings);
}
