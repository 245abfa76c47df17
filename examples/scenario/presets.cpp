#include "scenario/presets.hpp"

#include "scenario/models.hpp"
#include "scenario/trebuchet.hpp"
#include "scenario/words.hpp"

namespace scenario {

const std::vector<Preset>& presets() {
  static const std::vector<Preset> table{
      {"simple_pendulum",
       "one link, let go near the top",
       {.model = "pendulum", .values = {{"q", Numbers{3.0}}}}},
      {"double_pendulum",
       "two equal links in chaotic motion",
       {.model = "pendulum", .values = {{"q", Numbers{2.0, 2.5}}}}},
      {"triple_pendulum",
       "three equal links in chaotic motion",
       {.model = "pendulum", .values = {{"q", Numbers{2.0, 2.5, 3.0}}}}},
      {"rope",
       "thirty short links, let go from the side",
       {.model = "pendulum",
        .values = {{"n", 30.0}, {"m", 0.01}, {"l", 0.05}, {"q", 1.2}},
        .settings = {.t = 3}}},
      {"beats",
       "two coupled pendulums that pass their swing back and forth",
       {.model = "coupled_pendulums",
        .values = {{"k", 2.0}, {"q", Numbers{0.05, 0.0}}},
        .settings = {.t = 22}}},
      {"wave",
       "a pulse that runs along a chain of 100 masses",
       {.model = "chain", .values = {{"n", 100.0}, {"k", 100.0}}, .settings = {.t = 8}}},
      {"resonance",
       "a lightly damped oscillator, driven at its own frequency from rest",
       {.model = "oscillator",
        .values = {{"omega0", 1.0}, {"zeta", 0.05}, {"f", 0.1}, {"Omega", 1.0}, {"q", 0.0}},
        .settings = {.t = 100}}},
      {"double_well",
       "a driven Duffing oscillator that hops between two wells",
       {.model = "duffing_forced", .settings = {.t = 200}}},
      {"siege", "a trebuchet with a counterweight of two tonnes", siege_engine()},
      {"scale", "a trebuchet's scale model that was built and fired", scale_model()},
      {"siege_report", "siege with a point-mass beam, a pouch, no ground and the sling rule",
       with_report_conventions(siege_engine())},
      {"scale_report", "scale with a point-mass beam, a pouch, no ground and the sling rule",
       with_report_conventions(scale_model())},
  };
  return table;
}

Expected<Scenario> named_scenario(std::string_view name) {
  if (const auto preset = find_named("preset", name, presets())) return (*preset)->scenario;
  if (find_named("model", name, models())) return Scenario{.model = std::string(name)};
  Names known = names_of(models());
  for (const Preset& preset : presets()) known.push_back(preset.name);
  return unknown("model or preset", name, known);
}

}  // namespace scenario
