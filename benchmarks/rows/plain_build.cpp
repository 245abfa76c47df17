// S15: rows S7, S8 and S10 again, in a program built with -O2 alone, with only compiled models.
#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "harness/measurement.hpp"
#include "harness/registry.hpp"

namespace bench {
namespace {

// The least of a row's ratios that have a target. There are none without heyoka.
void add_worst_of(const std::string& row, Settings settings, Figure figure, Figures& figures) {
  settings.selection = row == "S8" ? decltype(settings.selection){"energy-short", "energy-long"}
                                   : decltype(settings.selection){row};
  settings.compiled_only = true;
  Figures judged =
      std::ranges::find(registry<Measurement>(), row, &Measurement::row)->run(settings);
  std::erase_if(judged, [](const Figure& each) { return !each.must; });
  if (judged.empty()) return;
  figure.ratio = std::ranges::min(judged, {}, &Figure::ratio).ratio;
  figure.is_for_plain_build = true;
  figures.push_back(figure);
}

Figures measure_plain_build(const Settings& settings) {
  fmt::print("S15: compiled models in a plain -O2 build\n");
  Figures figures;
  add_worst_of("S7", settings, {"plain -O2, compiled: S7's worst cell", 0, 1.2, 2}, figures);
  add_worst_of("S8", settings, {"  S8's worse", 0, 1.3, 3}, figures);
  add_worst_of("S10", settings, {"  S10's worse", 0, 1.8, 4}, figures);
  return figures;
}

const Register<Measurement> plain_build_row{{"S15", {"plain-compiled"}, measure_plain_build}};

}  // namespace
}  // namespace bench
