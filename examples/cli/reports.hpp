// What each command prints, for people and for programs.
#pragma once

#include <string>

#include "scenario/convergence.hpp"
#include "scenario/problem.hpp"

namespace cli {

namespace text_report {
std::string run(const scenario::Problem& problem, const scenario::Outcome& outcome);
std::string list();
std::string converge(const scenario::Problem& problem, const scenario::Convergence& convergence);
}  // namespace text_report

namespace json_report {
std::string run(const scenario::Problem& problem, const scenario::Outcome& outcome);
std::string list();
std::string converge(const scenario::Problem& problem, const scenario::Convergence& convergence);
}  // namespace json_report

}  // namespace cli
