#include "lab/engine/run.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace lab {
namespace {

class Pauser final : public scenario::Observer {
 public:
  Pauser(double t, Clock::time_point deadline) : t_(t), deadline_(deadline) {}

  bool see(scenario::Step& step) override {
    // Reading the clock costs as much as a small model's step.
    const bool looks_at_clock = step.y1.size() > 32 || ++steps_ % 64 == 0;
    return step.t1 < t_ && !(looks_at_clock && Clock::now() > deadline_);
  }

 private:
  double t_;
  Clock::time_point deadline_;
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
  if (can_step() && covered() < t) {
    Pauser pauser(t, deadline);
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

scenario::Numbers Run::values() const {
  if (!problem_.typed) return y_;
  const scenario::Numbers row = problem_.row(t_, y_);
  return {row.begin() + 1, row.end()};
}

void Run::move_to(double t) {
  scenario::Step* step = session_->last_step();
  const bool is_inside = step != nullptr && t < covered();
  const scenario::State y = is_inside ? step->at(t) : outcome_.y;
  y_.assign(y.begin(), y.end());
  t_ = is_inside ? t : covered();
}

}  // namespace lab
