// One function for each request of the page. src/engine/protocol.ts gives their fields.
//
// Users' text arrives only as a request's "scenario", which goes through the command line's reader.
#pragma once

#include "lab/engine/reply.hpp"
#include "scenario/file.hpp"
#include "scenario/problem.hpp"

namespace lab {

// To watch a method go unstable is one of the lab's lessons, so every run allows that.
inline scenario::Expected<scenario::Scenario> scenario_in(const Json& request) {
  auto described = scenario::read_scenario(request.at("scenario").get_ref<const std::string&>());
  if (described) described->settings.allow_instability = true;
  return described;
}

inline scenario::Expected<scenario::Problem> problem_in(const Json& request) {
  const auto described = scenario_in(request);
  if (!described) return described.error();
  return scenario::prepare(*described);
}

// setup_requests.cpp
Reply list_catalogue(const Json& request, Lists& lists);
Reply check_scenario(const Json& request, Lists& lists);

// motion_requests.cpp
Reply start_runs(const Json& request, Lists& lists);
Reply advance_runs(const Json& request, Lists& lists);

// analysis_requests.cpp
Reply find_modes(const Json& request, Lists& lists);
Reply sample_field(const Json& request, Lists& lists);
Reply judge_stability(const Json& request, Lists& lists);
Reply sample_region(const Json& request, Lists& lists);
Reply time_flips(const Json& request, Lists& lists);

// shot_requests.cpp
Reply film_shot(const Json& request, Lists& lists);
Reply find_best_angle(const Json& request, Lists& lists);

}  // namespace lab
