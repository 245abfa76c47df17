// A scenario that is checked, complete and ready to run.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "scenario/expected.hpp"
#include "scenario/methods.hpp"
#include "scenario/models.hpp"
#include "scenario/scenario.hpp"

namespace scenario {

struct Problem {
  const ModelEntry* entry = nullptr;
  std::shared_ptr<const TypedEquations> typed{};
  std::unique_ptr<Model> model{};
  Numbers y0{};
  const Method* method = nullptr;
  Settings settings{};                  // with t, and a fixed-step method's step
  std::vector<std::string> warnings{};  // about settings that were dropped or had to be chosen

  std::size_t coordinates() const { return y0.size() / entry->initial.size(); }

  // The method's, in theory, with its parameters as they are set.
  int order() const;

  // "q[0]", ..., "v[0]", ...: the key of each component of the state.
  std::string component_name(std::size_t index) const;

  // Of a table: "t", the state's components, any named quantities, and any energy.
  std::vector<std::string> column_names() const;
  Expected<std::size_t> column_of(std::string_view name) const;
  Numbers row(double t, State y) const;

  Outcome run(Observer& observer) const { return method->run(*model, y0, settings, observer); }
};

// A warning for each parameter of another method that is set.
std::vector<std::string> unused_parameters(const Method& method, const Settings& settings);

// Checks the settings. Drops those that the method has no use for and chooses a missing step, each
// with a warning.
Fault fit_settings(const Method& method, Settings& settings, std::vector<std::string>& warnings,
                   std::string_view time_unit = " s");

Expected<Problem> prepare(const Scenario& scenario);

}  // namespace scenario
