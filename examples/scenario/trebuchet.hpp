// The trebuchet's parameters by name, and the library's machine that they describe.
#pragma once

#include "scenario/expected.hpp"
#include "scenario/models.hpp"
#include "scenario/scenario.hpp"

namespace odestep {
template <class P>
struct Trebuchet;
}  // namespace odestep

namespace scenario {

ModelEntry trebuchet_entry();

Scenario siege_engine();
Scenario scale_model();
Scenario with_report_conventions(Scenario scenario);

// A value for every parameter but the derived ones that were left out, if the machine can exist.
Expected<Values> complete_machine(const Scenario& scenario);

// Takes the result of complete_machine().
odestep::Trebuchet<double> machine_of(const Values& values);

}  // namespace scenario
