// A trebuchet's scenario that is checked, complete and ready to fire.
#pragma once

#include <string>
#include <vector>

#include "scenario/expected.hpp"
#include "scenario/methods.hpp"
#include "scenario/scenario.hpp"
#include "scenario/shot_methods.hpp"

namespace scenario {

struct ShotProblem {
  Values machine{};
  const Method* method = nullptr;
  const ShotMethod* for_shots = nullptr;  // the same method
  Settings settings{};                    // with a fixed-step method's step, and nothing unused
  std::vector<std::string> warnings{};    // about settings that were dropped or had to be chosen

  double parameter(const char* name) const { return std::get<double>(machine.at(name)); }

  // Gives the same shot each time.
  Shot fire(ShotObserver* observer = nullptr) const {
    return for_shots->fire(machine, settings, observer);
  }
};

// Whether the scenario goes to prepare_shot() rather than to prepare().
bool is_shot(const Scenario& scenario);

Expected<ShotProblem> prepare_shot(const Scenario& scenario);

}  // namespace scenario
