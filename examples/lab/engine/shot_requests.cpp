// The trebuchet.
#include <cmath>
#include <numbers>

#include "lab/engine/requests.hpp"
#include "lab/engine/run.hpp"
#include "lab/engine/shot_film.hpp"
#include "scenario/shot_problem.hpp"

namespace lab {
namespace {

scenario::Expected<scenario::ShotProblem> shot_problem_in(const Json& request) {
  const auto described = scenario_in(request);
  if (!described) return described.error();
  return scenario::prepare_shot(*described);
}

Json report_frames(const ShotFilm& film, double first_energy, Lists& lists) {
  Json columns;
  const auto add = [&](const char* name, auto value) {
    scenario::Numbers column;
    for (const ShotFilm::Frame& frame : film.frames()) {
      const bool flies = frame.flight.phase == scenario::Phase::flying;
      column.push_back(value(frame, flies ? frame.flight : frame.machine));
    }
    columns[name] = lists.add(column);
  };
  // `ball` is whichever moment holds the projectile.
  using Frame = const ShotFilm::Frame&;
  using Ball = const scenario::Moment&;
  using Reading = double (*)(Frame, Ball);
  const std::initializer_list<std::pair<const char*, Reading>> readings{
      {"t", [](Frame f, Ball) { return f.t; }},
      {"alpha", [](Frame f, Ball) { return f.machine.q[0]; }},
      {"beta", [](Frame f, Ball) { return f.machine.q[1]; }},
      {"gamma", [](Frame f, Ball) { return f.machine.q[2]; }},
      {"tip_x", [](Frame f, Ball) { return f.machine.tip.x; }},
      {"tip_y", [](Frame f, Ball) { return f.machine.tip.y; }},
      {"hinge_x", [](Frame f, Ball) { return f.machine.hinge.x; }},
      {"hinge_y", [](Frame f, Ball) { return f.machine.hinge.y; }},
      {"counterweight_x", [](Frame f, Ball) { return f.machine.counterweight.x; }},
      {"counterweight_y", [](Frame f, Ball) { return f.machine.counterweight.y; }},
      {"x", [](Frame, Ball ball) { return ball.projectile.x; }},
      {"y", [](Frame, Ball ball) { return ball.projectile.y; }},
      {"vx", [](Frame, Ball ball) { return ball.velocity.x; }},
      {"vy", [](Frame, Ball ball) { return ball.velocity.y; }},
      {"speed", [](Frame, Ball ball) { return std::hypot(ball.velocity.x, ball.velocity.y); }},
      {"machine_energy", [](Frame f, Ball) { return f.machine.energy; }},
      {"flight_energy", [](Frame f, Ball) { return f.flight.energy; }},
      {"sling_tension", [](Frame f, Ball) { return f.machine.sling_tension; }},
      {"axle_load", [](Frame f, Ball) { return f.machine.axle_load; }},
      {"step", [](Frame f, Ball) { return f.step_size; }}};
  for (const auto& [name, reading] : readings) add(name, reading);
  add("energy_error", [first_energy](Frame, Ball ball) {
    const bool is_loaded = ball.phase == scenario::Phase::throwing;
    return is_loaded ? (ball.energy - first_energy) / first_energy : scenario::Moment::absent;
  });
  return columns;
}

// The check of fixed steps changes no result, so any other ending is its verdict.
Json instability_of(scenario::ShotProblem& problem, const scenario::Shot& allowed) {
  if (problem.method->adaptive) return {};
  problem.settings.allow_instability = false;
  const scenario::Shot checked = problem.fire();
  return checked.cause == allowed.cause ? Json() : Json(checked.cause);
}

}  // namespace

Reply film_shot(const Json& request, Lists& lists) {
  auto problem = shot_problem_in(request);
  if (!problem) return problem.error();
  const Clock::time_point began = Clock::now();
  const scenario::Shot shot = problem->fire();
  const std::chrono::duration<double> work = Clock::now() - began;
  ShotFilm film(shot);
  problem->fire(&film);
  const Json instability = instability_of(*problem, shot);

  Json reply{{"status", shot.status},
             {"failure", shot.landing ? Json() : Json(shot.cause)},
             {"instability", instability},
             {"warnings", Json::array()},
             {"energyError", shot.energy_error},
             {"steps", shot.steps},
             {"seconds", work.count()},
             {"frames", report_frames(film, shot.start.energy, lists)}};
  for (const auto& warning : shot.warnings) reply["warnings"].push_back(warning.words);
  if (const auto& release = shot.release) {
    reply["release"] = {{"t", release->t},
                        {"speed", release->speed},
                        {"angle", release->angle},
                        {"efficiency", release->efficiency}};
  }
  if (const auto& landing = shot.landing) {
    reply["landing"] = {{"range", landing->range},
                        {"apexHeight", landing->apex_height},
                        {"efficiency", landing->efficiency}};
  }
  return reply;
}

// A scan first, since the range has jumps and gaps where the machine fails. Then the best angle's
// neighbourhood is halved again and again, which never gives up the best one so far.
Reply find_best_angle(const Json& request, Lists&) {
  auto problem = shot_problem_in(request);
  if (!problem) return problem.error();
  constexpr double degree = std::numbers::pi / 180;
  double best_angle = 0;
  double best_range = -HUGE_VAL;
  const auto attempt = [&](double angle) {
    problem->machine["release_angle"] = angle;
    const auto landing = problem->fire().landing;
    if (!landing || landing->range <= best_range) return;
    best_angle = angle;
    best_range = landing->range;
  };
  attempt(problem->parameter("release_angle"));
  const bool by_sling = std::get<std::string>(problem->machine.at("release_rule")) == "sling";
  for (int angle = by_sling ? -45 : 0; angle <= (by_sling ? 135 : 85); angle += 5)
    attempt(angle * degree);
  if (std::isinf(best_range)) return scenario::Error{"this machine throws at no release angle"};
  for (int halving = 1; halving <= 9; ++halving) {
    const double middle = best_angle;
    const double reach = std::ldexp(5 * degree, -halving);
    attempt(middle - reach);
    attempt(middle + reach);
  }
  return Json{{"angle", best_angle}, {"range", best_range}};
}

}  // namespace lab
