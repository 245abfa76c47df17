#include "lab/engine/run.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>

namespace lab {
namespace {

// A method of high order takes only a few steps in a period, so their ends alone miss the peaks.
constexpr int points_per_step = 4;

class Pauser final : public scenario::Observer {
 public:
  Pauser(double t, Clock::time_point deadline, std::function<void(scenario::Step&)> on_step)
      : t_(t), deadline_(deadline), on_step_(std::move(on_step)) {}

  bool see(scenario::Step& step) override {
    on_step_(step);
    // Reading the clock costs as much as a small model's step.
    const bool looks_at_clock = step.y1.size() > 32 || ++steps_ % 64 == 0;
    return step.t1 < t_ && !(looks_at_clock && Clock::now() > deadline_);
  }

 private:
  double t_;
  Clock::time_point deadline_;
  std::function<void(scenario::Step&)> on_step_;
  unsigned steps_ = 0;
};

}  // namespace

Run::Run(scenario::Problem problem)
    : problem_(std::move(problem)),
      y_(problem_.y0),
      last_step_size_(std::numeric_limits<double>::quiet_NaN()) {
  start();
}

void Run::start() {
  session_ = problem_.method->start(*problem_.model, problem_.y0, problem_.settings);
  outcome_ = {.ending = scenario::Ending::stopped, .status = "ok", .cause = "", .y = problem_.y0};
}

bool Run::cover(double t, Clock::time_point deadline) {
  // The last step may reach past the time that it was taken for.
  if (scenario::Step* step = session_->last_step()) scan(*step, t);
  if (can_step() && covered() < t) {
    Pauser pauser(t, deadline, [&](scenario::Step& step) { scan(step, t); });
    outcome_ = session_->advance(pauser);
    if (outcome_.status == "unstable" && !instability_) {
      instability_ = {.t = outcome_.t, .cause = outcome_.cause};
      problem_.settings.allow_instability = true;
      start();
      outcome_ = session_->advance(pauser);
    }
    if (const scenario::Step* step = session_->last_step()) last_step_size_ = step->t1 - step->t0;
  }
  return !can_step() || covered() >= t;
}

scenario::Numbers Run::values_at(double t, scenario::State y) const {
  if (!problem_.typed) return {y.begin(), y.end()};
  const scenario::Numbers row = problem_.row(t, y);
  return {row.begin() + 1, row.end()};
}

void Run::scan(scenario::Step& step, double until) {
  if (ranges_.empty()) return;
  const auto is_due = [&](double t) { return scanned_ <= t && t <= until; };
  if (step.has_jumped && is_due(step.t0)) widen_ranges(step.t0, step.y0);
  for (int i = 1; i < points_per_step; ++i) {
    const double t = step.t0 + (step.t1 - step.t0) * i / points_per_step;
    if (is_due(t)) widen_ranges(t, step.at(t));
  }
  if (is_due(step.t1)) widen_ranges(step.t1, step.y1);
  // A run that has gone unstable takes its early steps again.
  scanned_ = std::max(scanned_, std::min(step.t1, until));
}

void Run::widen_ranges(double t, scenario::State y) {
  const scenario::Numbers values = values_at(t, y);
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    ranges_[i].least = std::fmin(ranges_[i].least, values[i]);
    ranges_[i].greatest = std::fmax(ranges_[i].greatest, values[i]);
  }
}

std::vector<Range> Run::take_ranges() {
  widen_ranges(t_, y_);
  return std::exchange(ranges_, std::vector<Range>(ranges_.size()));
}

void Run::move_to(double t) {
  scenario::Step* step = session_->last_step();
  const bool is_inside = step != nullptr && t < covered();
  const scenario::State y = is_inside ? step->at(t) : outcome_.y;
  y_.assign(y.begin(), y.end());
  t_ = is_inside ? t : covered();
}

}  // namespace lab
