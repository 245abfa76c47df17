// A run as the user describes it. Whatever it leaves out has a default, which prepare() fills in.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

namespace scenario {

using Numbers = std::vector<double>;

// A number that stands for a list fills every entry of it.
using Value = std::variant<double, Numbers, std::string>;

// Parameters and initial values share one set of names.
using Values = std::map<std::string, Value, std::less<>>;

struct Settings {
  std::optional<double> t{};
  std::optional<double> step{};
  std::optional<double> rtol{};
  std::optional<double> atol{};
  std::optional<double> max_step{};
  std::optional<double> max_steps{};
  std::optional<double> energy_margin{};
};

// How a setting is spelt in a file and as a flag.
struct Setting {
  std::string_view key;
  std::optional<double> Settings::*member;
  std::string_view flag;
  std::string_view symbol;
  std::string_view about;
};

inline constexpr std::array<Setting, 7> setting_table{{
    {"t", &Settings::t, "--until", "T", "End time; the run starts at 0"},
    {"step", &Settings::step, "--step", "H", "Fixed step, or an adaptive method's first step"},
    {"rtol", &Settings::rtol, "--rtol", "R", "Relative tolerance of an adaptive method"},
    {"atol", &Settings::atol, "--atol", "A", "Absolute tolerance of an adaptive method"},
    {"max_step", &Settings::max_step, "--max-step", "H", "Largest step of an adaptive method"},
    {"max_steps", &Settings::max_steps, "--max-steps", "N", "Fail after this many steps"},
    {"energy_margin", &Settings::energy_margin, "--energy-margin", "X",
     "Fail when the energy has drifted by this fraction"},
}};

struct Scenario {
  std::string model{};
  Values values{};
  // Single entries, by list and index. They are set once the lists have their length.
  std::map<std::pair<std::string, std::size_t>, double> entries{};
  std::string method = "dop853";
  Settings settings{};
};

}  // namespace scenario
