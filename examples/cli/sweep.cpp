#include "cli/sweep.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <odestep/ensemble/map_reduce.hpp>
#include <stdexcept>
#include <utility>

#include "cli/errors.hpp"
#include "cli/load.hpp"
#include "cli/progress_bar.hpp"
#include "cli/run_fields.hpp"
#include "cli/sweep_lanes.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

struct MemberResult {
  std::string status;
  std::string message;
  double value = std::numeric_limits<double>::quiet_NaN();
  std::vector<scenario::Shot::Warning> warnings{};
};

struct NoAudience final : scenario::Observer {
  bool see(scenario::Step& /*step*/) override { return true; }
  bool looks_inside() const override { return false; }
};

scenario::Expected<scenario::Problem> prepare_run(const scenario::Scenario& member) {
  auto problem = prepare(member);
  if (!problem) return problem;
  if (auto fault = check_step_count(*problem)) return *fault;
  return problem;
}

MemberResult result_with(double value, const std::string& field) {
  if (!std::isfinite(value)) return {"no_value", "the run ended well, but has no finite " + field};
  return {"ok", "", value};
}

// The last good state of a failed run is no answer, so it gives no value.
template <class Problem, class Outcome>
MemberResult result_of(const Problem& problem, const Outcome& outcome, const std::string& field) {
  if (outcome.ending != scenario::Ending::reached_end)
    return {std::string(outcome.status), std::string(outcome.cause)};
  return result_with(field_value(problem, outcome, field), field);
}

// A range that was cut off by the end time would pass for one at landing.
MemberResult with_missed_stop(MemberResult result, const scenario::Problem& problem,
                              bool has_stopped) {
  if (result.status == "ok" && problem.typed && problem.typed->has_stop && !has_stopped)
    result.warnings.push_back(
        {"not_stopped",
         "the end time came before any event said stop; for longer runs, give --until"});
  return result;
}

MemberResult run_member(const scenario::Scenario& member, const std::string& field) {
  if (is_shot(member)) {
    const auto problem = prepare_shot(member);
    if (!problem) return {"invalid_input", problem.error().message};
    const scenario::Shot shot = problem->fire();
    MemberResult result = result_of(*problem, shot, field);
    result.warnings = shot.warnings;
    return result;
  }
  const auto problem = prepare_run(member);
  if (!problem) return {"invalid_input", problem.error().message};
  NoAudience nobody;
  const scenario::Outcome outcome = problem->run(nobody);
  return with_missed_stop(result_of(*problem, outcome, field), *problem, outcome.stopped_by_event);
}

void remark(std::vector<SweepRemark>& remarks, std::string_view name, std::string_view words,
            std::size_t member) {
  for (SweepRemark& known : remarks) {
    if (known.name == name) return known.members.push_back(member);
  }
  remarks.push_back({std::string(name), std::string(words), {member}});
}

}  // namespace

std::size_t SweepResult::failed() const {
  std::size_t count = 0;
  for (const SweepRemark& failure : failures) count += failure.members.size();
  return count;
}

// A few members are tried, since some may be impossible, and a list's length may be what varies.
Sweep::Sweep(SweepGrid members, std::string field_name)
    : grid(std::move(members)), field(std::move(field_name)) {
  scenario::Fault impossible;
  scenario::Fault unknown_field;
  const auto suits = [&](const auto& problem) {
    if (!problem) {
      if (!impossible) impossible = problem.error();
      return false;
    }
    method = problem->method->name;
    end_time = problem->settings.t;
    warnings = problem->warnings;
    unknown_field = check_field(*problem, field);
    return !unknown_field;
  };
  for (const std::size_t member : grid.landmarks()) {
    const scenario::Scenario own = grid.scenario_of(member);
    if (is_shot(own)) {
      if (suits(prepare_shot(own))) return;
      continue;
    }
    auto problem = prepare_run(own);
    if (!suits(problem)) continue;
    if (own.typed && own.typed->has_events) end_time.reset();
    const auto is_constant = [&](const SweepAxis& axis) {
      return bool(own.typed->field(axis.key));
    };
    if (runs_in_lanes(*problem) && problem->column_of(field) &&
        std::ranges::all_of(grid.axes(), is_constant))
      for_lanes_ = std::move(*problem);
    return;
  }
  throw BadInput(unknown_field ? "--report: " + unknown_field->message : impossible->message);
}

SweepResult Sweep::run(int threads, bool show_progress) const {
  SweepResult result;
  ProgressBar bar;
  odestep::EnsembleOptions where{.threads = threads};
  if (show_progress) {
    where.progress = [&](std::size_t done, std::size_t count) {
      bar.update(static_cast<double>(done) / static_cast<double>(count));
    };
  }
  const auto keep = [&](std::size_t i, const MemberResult& member) {
    result.values.push_back(member.value);
    if (member.status != "ok") remark(result.failures, member.status, member.message, i);
    for (const auto& warning : member.warnings)
      remark(result.warnings, warning.name, warning.words, i);
  };
  if (for_lanes_) {
    run_in_lanes(grid, *for_lanes_, *for_lanes_->column_of(field), where,
                 [&](std::size_t i, odestep::Status status, std::string_view cause, double value) {
                   const bool has_stopped = status == odestep::Status::stopped;
                   if (!has_stopped && status != odestep::Status::ok)
                     return keep(i, {odestep::name(status), std::string(cause)});
                   keep(i, with_missed_stop(result_with(value, field), *for_lanes_, has_stopped));
                 });
    return result;
  }
  const auto end = odestep::map_reduce(
      grid.size(), [&](std::size_t i) { return run_member(grid.scenario_of(i), field); }, keep,
      where);
  if (!end.ok()) throw std::runtime_error(end.message());
  return result;
}

}  // namespace cli
