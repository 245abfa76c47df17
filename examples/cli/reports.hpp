// What each command prints, for people and for programs.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <numbers>
#include <optional>
#include <string>

#include "scenario/convergence.hpp"
#include "scenario/estimate.hpp"
#include "scenario/problem.hpp"
#include "scenario/shot_problem.hpp"

namespace cli {

// People read degrees; programs get radians.
constexpr double in_degrees(double radians) { return radians * 180 / std::numbers::pi; }

namespace text_report {
inline constexpr const char* no_digits = "no digit is confirmed: ";
inline constexpr const char* unchecked_digits =
    "not estimated, so the digits above are unchecked: ";

std::string run(const scenario::Problem& problem, const scenario::Outcome& outcome,
                const std::optional<scenario::RunEstimate>& estimate);
std::string shot(const scenario::ShotProblem& problem, const scenario::Shot& result,
                 const std::optional<scenario::ShotEstimate>& estimate);
std::string list();
std::string converge(const scenario::Problem& problem, const scenario::Convergence& convergence);
}  // namespace text_report

namespace json_report {
// What `run` prints, which is also what `sweep` can report.
nlohmann::ordered_json fields(const scenario::Problem& problem, const scenario::Outcome& outcome);
nlohmann::ordered_json fields(const scenario::ShotProblem& problem, const scenario::Shot& result);

std::string run(const scenario::Problem& problem, const scenario::Outcome& outcome,
                const std::optional<scenario::RunEstimate>& estimate);
std::string shot(const scenario::ShotProblem& problem, const scenario::Shot& result,
                 const std::optional<scenario::ShotEstimate>& estimate);
std::string list();
std::string converge(const scenario::Problem& problem, const scenario::Convergence& convergence);
std::string source(const std::string& cpp);
}  // namespace json_report

}  // namespace cli
