// A run that gives its state at any rising times, and works only for as long as it is allowed.
#pragma once

#include <chrono>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "scenario/problem.hpp"

namespace lab {

using Clock = std::chrono::steady_clock;

struct Instability {
  double t;  // the last time at which the run was sound
  std::string cause;
};

// Empty at first. It passes over NaN.
struct Range {
  double least = std::numeric_limits<double>::quiet_NaN();
  double greatest = std::numeric_limits<double>::quiet_NaN();
};

class Run {
 public:
  // The problem runs forwards. If the library ends it as unstable, it is run again with that
  // allowed. The check changes no step, so a sound run is made only once.
  explicit Run(scenario::Problem problem);

  // Steps until t is covered or the run is over. False if the deadline comes first.
  bool cover(double t, Clock::time_point deadline);
  // Moves to a time that is covered. A run that is over before it stays at its last good state.
  void move_to(double t);

  // From now on, notes how far each of values() ranges within the steps.
  void keep_ranges() { ranges_.resize(values().size()); }
  // Over the time from the last call to t().
  std::vector<Range> take_ranges();

  const scenario::Problem& problem() const { return problem_; }
  const scenario::Outcome& outcome() const { return outcome_; }
  double t() const { return t_; }
  const scenario::Numbers& y() const { return y_; }
  // The state. Typed equations add the other columns of their table: the quantities and any energy.
  scenario::Numbers values() const { return values_at(t_, y_); }
  double covered() const { return outcome_.t; }
  double last_step_size() const { return last_step_size_; }
  const std::optional<Instability>& instability() const { return instability_; }
  bool is_over() const { return !can_step() && t_ == covered(); }

 private:
  void start();
  scenario::Numbers values_at(double t, scenario::State y) const;
  void scan(scenario::Step& step, double until);
  void widen_ranges(double t, scenario::State y);
  bool can_step() const {
    return outcome_.ending == scenario::Ending::stopped && covered() != *problem_.settings.t;
  }

  scenario::Problem problem_;
  std::unique_ptr<scenario::Session> session_;
  scenario::Outcome outcome_;
  double t_ = 0;
  scenario::Numbers y_;
  double last_step_size_;
  std::optional<Instability> instability_;
  std::vector<Range> ranges_;
  double scanned_ = 0;  // the time up to which the steps have gone into the ranges
};

}  // namespace lab
