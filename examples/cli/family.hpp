// A scenario as a function of some of its keys, for `fit` and `orbit`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "scenario/problem.hpp"

namespace cli {

// The settings that a run with tangents takes, besides any end time.
constexpr bool tangents_take(const scenario::Setting& setting) {
  return setting.key == "rtol" || setting.key == "atol" || setting.key == "max_step" ||
         setting.key == "max_steps";
}

class Family {
 public:
  struct Key {
    std::string name;
    double value;  // the scenario's own
    bool is_initial;
    scenario::Bound bound;
  };

  // Throws BadInput, as add_key() does. `flag` names the key's source in the error.
  explicit Family(scenario::Scenario loaded);
  void add_key(std::string_view flag, std::string_view name);

  // A plain run of typed equations finds every switch, but one with tangents could step over a
  // short pulse. This limits the step to suit the switches that come before `end`.
  void resolve_pulses(double end);

  const std::vector<Key>& keys() const { return keys_; }
  const scenario::Problem& problem() const { return problem_; }

  // With a value for each key.
  scenario::Expected<scenario::Problem> at(const scenario::Numbers& p) const;
  // Those that are single numbers, by name.
  scenario::Expected<scenario::Values> parameters_at(const scenario::Numbers& p) const;

 private:
  scenario::Expected<scenario::Scenario> scenario_at(const scenario::Numbers& p) const;
  Key find_key(const std::string& context, std::string_view name) const;

  scenario::Scenario scenario_;
  scenario::Problem problem_;
  std::vector<Key> keys_;
};

// The items of lists that have commas between them.
std::vector<std::string_view> items_of(const std::vector<std::string>& lists);

// KEY=FROM:TO, where an end that is left out is infinite.
struct KeyRange {
  std::string key;
  double from;
  double to;
};

// Throws BadInput. `form` shows what the flag takes.
KeyRange read_key_range(std::string_view flag, std::string_view form, std::string_view text);

}  // namespace cli
