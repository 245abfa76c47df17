#include "scenario/trebuchet.hpp"

#include <array>
#include <odestep/systems/trebuchet/machine.hpp>

#include "scenario/values.hpp"

namespace scenario {
namespace {

using Machine = odestep::Trebuchet<>;

template <class T>
struct Measurement {
  std::string_view name;
  std::string_view unit;
  std::string_view about;
  T Machine::*member;
  Bound bound = Bound::positive;
};

constexpr std::array<Measurement<double>, 17> plain_measurements{{
    {"m1", "kg", "counterweight", &Machine::m1},
    {"m2", "kg", "projectile", &Machine::m2},
    {"mb", "kg", "beam", &Machine::mb},
    {"ms", "kg", "pouch", &Machine::ms, Bound::not_negative},
    {"l1", "m", "short arm", &Machine::l1},
    {"l2", "m", "long arm", &Machine::l2},
    {"l3", "m", "pivot's height", &Machine::l3},
    {"l4", "m", "counterweight's link", &Machine::l4},
    {"l5", "m", "sling", &Machine::l5},
    {"g", "m/s^2", "gravity", &Machine::g},
    {"e", "", "restitution of strikes on the beam", &Machine::e, Bound::not_negative},
    {"release_angle", "rad", "angle of the release rule", &Machine::release_angle, Bound::none},
    {"rho", "kg/m^3", "air's density", &Machine::rho, Bound::not_negative},
    {"Cd", "", "drag coefficient", &Machine::Cd, Bound::not_negative},
    {"wind_speed", "m/s", "wind; negative against the throw", &Machine::wind_speed, Bound::none},
    {"wind_angle", "rad", "wind's angle above the horizontal", &Machine::wind_angle, Bound::none},
    {"spin", "rad/s", "topspin; negative for backspin", &Machine::spin, Bound::none},
}};

constexpr std::array<Measurement<std::optional<double>>, 3> derived_measurements{{
    {"lb", "m", "beam's centre along the long arm", &Machine::lb, Bound::none},
    {"Ib", "kg m^2", "beam's inertia about the pivot", &Machine::Ib},
    {"r", "m", "projectile's radius", &Machine::r},
}};

}  // namespace

ModelEntry trebuchet_entry() {
  ModelEntry entry{.name = "trebuchet",
                   .about = "a hinged counterweight, a beam and a sling; runs until the shot lands",
                   .parameters = {},
                   .initial = {},
                   .coordinates = 3};
  for (const auto& [name, unit, about, member, bound] : plain_measurements) {
    entry.parameters.push_back(
        {.name = name, .unit = unit, .about = about, .usual = Machine{}.*member, .bound = bound});
  }
  for (const auto& [name, unit, about, member, bound] : derived_measurements) {
    entry.parameters.push_back(
        {.name = name, .unit = unit, .about = about, .bound = bound, .derived = true});
  }
  const auto add_choice = [&](std::string_view name, std::string_view about, const Names& words) {
    entry.parameters.push_back(
        {.name = name, .unit = "", .about = about, .shape = Shape::choice, .choices = words});
  };
  add_choice("beam", "what Ib is derived from", {"uniform", "point_mass"});
  add_choice("ground", "under the projectile", {"slide", "none"});
  add_choice("release_rule", "whose angle sets the release", {"velocity", "sling"});
  return entry;
}

Scenario siege_engine() { return {.model = "trebuchet"}; }

Scenario scale_model() {
  Scenario scenario = siege_engine();
  for (const auto& one : plain_measurements)
    scenario.values.emplace(one.name, Machine::scale_model().*one.member);
  return scenario;
}

// Ib stays derived, so that it follows a change to the beam.
Scenario with_report_conventions(Scenario scenario) {
  scenario.values["ms"] = Machine{}.with_report_conventions().ms;
  scenario.values["beam"] = "point_mass";
  scenario.values["ground"] = "none";
  scenario.values["release_rule"] = "sling";
  return scenario;
}

Expected<Values> complete_machine(const Scenario& scenario) {
  auto values = complete_values(trebuchet_entry(), scenario);
  if (!values) return values;
  if (const char* fault = machine_of(*values).check()) return Error{fault};
  return values;
}

Machine machine_of(const Values& values) {
  Machine machine;
  const auto copy = [&](const auto& measurements) {
    for (const auto& one : measurements) {
      const auto given = values.find(one.name);
      if (given != values.end()) machine.*one.member = std::get<double>(given->second);
    }
  };
  copy(plain_measurements);
  copy(derived_measurements);
  const auto chosen = [&](const char* name) { return std::get<std::string>(values.at(name)); };
  if (chosen("ground") == "none") machine.ground = odestep::TrebuchetGround::none;
  if (chosen("release_rule") == "sling") machine.release_rule = odestep::ReleaseRule::sling;
  if (chosen("beam") == "point_mass" && !machine.Ib)
    machine.Ib = machine.mb * machine.beam_centre() * machine.beam_centre();
  return machine;
}

}  // namespace scenario
