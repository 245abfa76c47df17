// The error at a run's end, from a second and more accurate run. The rule is that of the library's
// solve_with_error_estimate.
#pragma once

#include <algorithm>
#include <cmath>
#include <string>

#include "scenario/problem.hpp"
#include "scenario/shot_problem.hpp"

namespace scenario {

// Watches the first run for what the estimate needs to know of it.
class RunSurvey final : public Observer {
 public:
  explicit RunSurvey(const Problem& problem);

  bool see(Step& step) override;

  double longest_step = 0;
  Numbers largest;  // the largest magnitude of each of q and v, or of y

 private:
  void see_state(State y);
};

class ShotSurvey final : public ShotObserver {
 public:
  void see(const ShotStep& step) override {
    longest_step = std::max(longest_step, std::abs(step.t1 - step.t0));
  }

  double longest_step = 0;
};

struct RunEstimate {
  std::string obstacle{};  // why there is no estimate
  Numbers error{};         // of each number of the end state
  double energy_error = 0;
  Numbers quantity_errors{};
  double time_error = 0;  // of an event that stops the run
  // The second run has failed, or ends so far away that a digit which they share is chance.
  bool have_parted = false;
};

struct ShotEstimate {
  std::string obstacle{};  // why there is no estimate
  Shot second{};           // has landed, unless there is an obstacle
  bool has_failed = false;
};

// Each takes a first run that has ended well. The observer sees the second.
RunEstimate estimate_error(const Problem& problem, const Outcome& first, const RunSurvey& survey,
                           Observer& observer);
ShotEstimate estimate_error(const ShotProblem& problem, const ShotSurvey& survey);

}  // namespace scenario
