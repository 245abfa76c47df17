// The one Motion that a module holds.
#include <optional>
#include <utility>

#include "lab/engine/motion.hpp"
#include "lab/engine/oscillation.hpp"
#include "lab/engine/requests.hpp"
#include "scenario/values.hpp"

namespace lab {
namespace {

std::optional<Motion> current_motion;

scenario::Numbers flattened(const scenario::Pose::Line& line) {
  scenario::Numbers numbers(2 * line.size());
  for (std::size_t i = 0; i < line.size(); ++i) {
    numbers[2 * i] = line[i].x;
    numbers[2 * i + 1] = line[i].y;
  }
  return numbers;
}

Json report_track(Track& track, Lists& lists) {
  const Run& run = track.run;
  const scenario::Outcome& outcome = run.outcome();
  const bool failed = run.is_over() && (outcome.ending == scenario::Ending::failed ||
                                        outcome.ending == scenario::Ending::refused);
  const auto& unstable = run.instability();
  const scenario::Pose pose = run.problem().model->pose(run.y());
  return {
      {"t", run.t()},
      {"y", lists.add(run.values())},
      {"energy", run.problem().model->energy(run.t(), run.y())},
      {"worstEnergyError", track.worst_energy_error},
      {"steps", outcome.steps},
      {"failure", failed ? Json(outcome.cause) : Json()},
      {"isStoppedByEvent", run.is_over() && outcome.stopped_by_event},
      {"instability", unstable ? Json{{"t", unstable->t}, {"cause", unstable->cause}} : Json()},
      {"bodies", lists.add(flattened(pose.bodies))},
      {"hooks", lists.add(pose.springs.empty() ? scenario::Numbers{} : flattened(pose.springs[0]))},
      {"samples", lists.add(std::exchange(track.samples, {}))},
      {"ranges", lists.add(std::exchange(track.ranges, {}))}};
}

Json report_motion(Clock::duration work, Lists& lists) {
  Json runs = Json::array();
  for (Track& track : current_motion->tracks()) runs.push_back(report_track(track, lists));
  return {{"t", current_motion->t()},
          {"over", current_motion->is_over()},
          {"seconds", std::chrono::duration<double>(work).count()},
          {"runs", std::move(runs)}};
}

scenario::Expected<Track> track_in(const Json& request) {
  const auto described = scenario_in(request);
  if (!described) return described.error();
  auto problem = scenario::prepare(*described);
  if (!problem) return problem.error();
  // The run goes on all the same, but can then tell.
  problem->settings.allow_instability = false;
  const scenario::Values values = *scenario::complete_values(*problem->entry, *described);
  Track track{.run = Run(std::move(*problem)), .exact = exact_position(described->model, values)};
  if (request.contains("rival")) track.rival = request.at("rival").get<std::size_t>();
  return track;
}

}  // namespace

Reply start_runs(const Json& request, Lists& lists) {
  current_motion.reset();
  std::vector<Track> tracks;
  for (const Json& run : request.at("runs")) {
    auto track = track_in(run);
    if (!track) return track.error();
    tracks.push_back(std::move(*track));
  }
  current_motion.emplace(std::move(tracks),
                         Sampling{.every = request.at("every").get<double>(),
                                  .watched = request.at("watched").get<std::vector<std::size_t>>(),
                                  .traces = request.value("traces", false),
                                  .ranges = request.value("ranges", false)});
  return report_motion({}, lists);
}

Reply advance_runs(const Json& request, Lists& lists) {
  if (!current_motion) return scenario::Error{"no run has been started"};
  const Clock::time_point began = Clock::now();
  const Clock::time_point deadline =
      began + std::chrono::milliseconds(request.at("milliseconds").get<int>());
  const Json& to = request.at("to");
  const double goal = to.is_number() ? to.get<double>() : current_motion->next_step_end(deadline);
  current_motion->advance_to(goal, deadline);
  Json report = report_motion(Clock::now() - began, lists);
  report["goal"] = goal;
  return report;
}

}  // namespace lab
