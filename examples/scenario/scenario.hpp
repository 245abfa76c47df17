// A run as the user describes it. Whatever it leaves out has a default, which prepare() fills in.
#pragma once

#include <array>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <variant>
#include <vector>

namespace scenario {

using Numbers = std::vector<double>;

using Rows = std::vector<Numbers>;

inline Rows diagonal_rows(double value, std::size_t size) {
  Rows rows(size, Numbers(size));
  for (std::size_t i = 0; i < size; ++i) rows[i][i] = value;
  return rows;
}

// A number that stands for a list fills every entry of it, and for a matrix its diagonal.
using Value = std::variant<double, Numbers, Rows, std::string>;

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
  std::optional<double> beta{};
  std::optional<double> gamma{};
  std::optional<double> alpha{};
  std::optional<double> rho_inf{};
  bool allow_instability = false;

  // Set for the second run of an error estimate, which is more accurate than that first one.
  struct FirstRun {
    bool is_adaptive;
    double longest_step;
  };
  std::optional<FirstRun> first_run{};
};

// How a numeric setting is spelt in a file and as a flag.
struct Setting {
  std::string_view key;
  std::optional<double> Settings::*member;
  std::string_view flag;
  std::string_view symbol;
  std::string_view about;
  std::string_view method{};  // the one whose parameter it is, if any
};

inline constexpr std::array<Setting, 11> setting_table{{
    {"t", &Settings::t, "--until", "T", "End time; the run starts at 0"},
    {"step", &Settings::step, "--step", "H", "Fixed step, or an adaptive method's first step"},
    {"rtol", &Settings::rtol, "--rtol", "R", "Relative tolerance of an adaptive method"},
    {"atol", &Settings::atol, "--atol", "A", "Absolute tolerance of an adaptive method"},
    {"max_step", &Settings::max_step, "--max-step", "H", "Largest step of an adaptive method"},
    {"max_steps", &Settings::max_steps, "--max-steps", "N", "Fail after this many steps"},
    {"energy_margin", &Settings::energy_margin, "--energy-margin", "X",
     "Fail when the energy has drifted by this fraction"},
    {"beta", &Settings::beta, "--beta", "B", "Of newmark: 0.25 by default; 0 is explicit",
     "newmark"},
    {"gamma", &Settings::gamma, "--gamma", "G", "Of newmark: 0.5 by default", "newmark"},
    {"alpha", &Settings::alpha, "--alpha", "A", "Of hht: from -1/3 to 0; -0.05 by default", "hht"},
    {"rho_inf", &Settings::rho_inf, "--rho-inf", "R",
     "Of generalised_alpha: from 0 to 1; 0.8 by default", "generalised_alpha"},
}};

struct TypedEquations;

struct Scenario {
  std::string model{};
  std::shared_ptr<const TypedEquations> typed{};  // null for a model of the catalogue
  Values values{};
  // Single entries, by list and index. They are set once the lists have their length.
  std::map<std::pair<std::string, std::size_t>, double> entries{};
  // The same for matrices, by row and column.
  std::map<std::tuple<std::string, std::size_t, std::size_t>, double> cells{};
  std::optional<std::string> method{};
  Settings settings{};
  bool is_one_of_many = false;  // so that it is not worth compiling for its own values
};

}  // namespace scenario
