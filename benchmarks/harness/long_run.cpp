#include "harness/long_run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <stdexcept>

namespace bench::long_run {
namespace {

// Simulated seconds, enough to tell which of a few settings is the quickest.
constexpr double glimpse = 100;

// A contender's loosest setting that has not yet failed.
struct Climber {
  const Contender* contender;
  int rung;
  Setting setting;

  std::string name() const {
    return fmt::format("{} {}, {}", contender->library, contender->method, setting.name);
  }
};

// Gives up at the first step past the bound, so that a loose setting costs little.
std::optional<Choice> try_setting(const Task& task, const Climber& climber) {
  Choice choice{climber.name(), climber.contender, climber.rung, climber.setting};
  for (Numbers y : task.starts) {
    const double initial = task.energy(y);
    double worst = 0;
    const Work work = climber.setting.run(y, task.end, [&](std::span<const double> state) {
      const double error = std::abs(task.energy(state) / initial - 1);
      worst = std::max(worst, error);
      return error < task.bound;
    });
    if (!work.ok) return std::nullopt;
    choice.worst_errors.push_back(worst);
    choice.steps += static_cast<double>(work.steps) / static_cast<double>(task.starts.size());
  }
  return choice;
}

// A run that fails here seems quick, so it is tried next and dropped.
std::vector<Climber>::iterator quickest_of(std::vector<Climber>& climbers, const Numbers& start) {
  std::vector<Job> jobs;
  jobs.reserve(climbers.size());
  for (const Climber& climber : climbers) {
    jobs.emplace_back([&] {
      Numbers y = start;
      climber.setting.run(y, glimpse, {});
    });
  }
  const Numbers times = time_interleaved(jobs, 3);
  return climbers.begin() + (std::min_element(times.begin(), times.end()) - times.begin());
}

}  // namespace

std::optional<Choice> quickest_keeping(const Task& task, const std::vector<Contender>& contenders,
                                       bool verbose) {
  std::vector<Climber> climbers;
  climbers.reserve(contenders.size());
  for (const Contender& contender : contenders)
    climbers.push_back({&contender, 0, contender.at(0)});
  while (!climbers.empty()) {
    const auto climber = quickest_of(climbers, task.starts.front());
    if (auto choice = try_setting(task, *climber)) {
      if (climber->rung > 0) return choice;
      throw std::runtime_error(choice->name + " keeps the bound, so a looser setting might too");
    }
    if (verbose) fmt::print("    {:<36} misses\n", climber->name());
    if (++climber->rung < climber->contender->rungs)
      climber->setting = climber->contender->at(climber->rung);
    else
      climbers.erase(climber);
  }
  return std::nullopt;
}

std::array<Choice, 2> settings_around(const Task& task, const Choice& choice, double mean_error) {
  Task unbounded = task;
  unbounded.bound = 1;
  const auto is_tighter = [&](const Choice& each) {
    return geometric_mean(each.worst_errors) <= mean_error;
  };
  const Contender* const contender = choice.contender;
  const int direction = is_tighter(choice) ? -1 : 1;
  Choice last = choice;
  for (int rung = choice.rung + direction; rung >= 0 && rung < contender->rungs;
       rung += direction) {
    const auto next = try_setting(unbounded, {contender, rung, contender->at(rung)});
    if (!next) break;
    if (is_tighter(*next) != is_tighter(last))
      return direction < 0 ? std::array{last, *next} : std::array{*next, last};
    last = *next;
  }
  throw std::runtime_error("no two settings near " + choice.name + " lie around our error");
}

Job timed_runs(const Setting& setting, const Table& starts, double end) {
  return [=] {
    for (Numbers y : starts) {
      if (!setting.run(y, end, {}).ok)
        throw std::runtime_error(setting.name + ": a timed run failed");
    }
  };
}

}  // namespace bench::long_run
