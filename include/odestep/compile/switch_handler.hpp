// Locates a compiled model's switches, much as events are. Take v' = 0.5 - sign(v).
//
// Steps are taken with the modes held, so the model is smooth, even a little past v = 0. After
// each, `locate` looks along the dense output for where a mode stops being true, and cuts the step
// there. As the run restarts, `settle` asks both sides where they drive v. If they agree, that is
// the new mode. If both drive it back, the run slides, until one side's share of the motion runs
// out.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "../linalg/roots.hpp"
#include "../solve/output/step.hpp"
#include "../solve/settings.hpp"
#include "switch_trackers.hpp"

namespace odestep::detail {

inline constexpr Failure switches_accumulate{
    Status::events_accumulate,
    "the model's switches follow each other too fast to finish within max_steps, as when a body "
    "comes to rest on a stop or an equation without mass chatters"};
inline constexpr Failure guard_too_rough{
    Status::step_limit,
    "a switch of the model varies too fast to follow within a step; set max_step"};

inline constexpr Failure impulse_at_switch{
    Status::non_finite,
    "the Lagrangian, a momentum or a value whose rate is needed jumps here, which takes an "
    "infinite force; smooth the jump, or leave it out and set the new velocities in an event"};

template <class Run>
class SwitchHandler {
  using State = typename Run::State;
  using Fit = ChebyshevFit<double>;
  using Tracker = SwitchTrackers::Tracker;
  /// The share of a step over which guards are differenced.
  static constexpr double ds = 0x1p-10;

 public:
  explicit SwitchHandler(Index size) : point_(unset_vector<State>(size)) {}

  /// Whether the run must restart after this step, and whether it must take that back first.
  bool interrupted() const { return interrupted_; }
  bool takes_back() const { return takes_back_; }

  /// At the start of an interval.
  ODESTEP_OUTLINE Failure settle(Run& run, const Settings<State>& settings) {
    constexpr int period = 1024;
    if (impulse_ && impulse_->first == run.t && impulse_->second == run.y) return impulse_at_switch;
    bind(run);
    all_.settle(run.t, run.y.data(), run.interval.direction);
    if (std::exchange(interrupted_, false) && ++crossings_ % period == 0) {
      const double pace = abs(run.t - std::exchange(reviewed_at_, run.t)) / period;
      // Single steps have no end.
      const bool has_end = abs(run.interval.end) < std::numeric_limits<double>::max();
      const double remaining = has_end ? abs(run.interval.end - run.t) : 0;
      if (pace < 64 * shortest_step(run.t) ||
          remaining / 16 > pace * static_cast<double>(settings.max_steps)) {
        return switches_accumulate;
      }
    }
    return all_.check_sliding(run.t, run.y.data());
  }

  /// At a switch, a rate may be nothing but rounding. A first step that is chosen from that would
  /// be too short for the clock, so the last one's size is tried instead.
  void review_first_step(double t, double& size) {
    if (size < 4096 * shortest_step(t)) size = max(size, size_before_cut_);
    size_before_cut_ = 0;
  }

  /// Cuts the step just accepted at the first switch.
  ODESTEP_OUTLINE Failure locate(Run& run, const Step<Run>& step, double window) {
    bind(run);
    interrupted_ = takes_back_ = false;
    sample(step);
    if (step.failure()) return step.failure();
    if (leaves_zero()) {
      interrupted_ = takes_back_ = true;
      return {};
    }
    const double widest_fit = window / Fit::widest_gap / abs(run.step.h);
    std::int64_t fits_left = 1'000'000;
    double cut = 2;
    int first = -1;
    for (int i = 0; i < count(samples_); ++i) {
      // One that falls steadily, and is still positive at the cut so far, comes later.
      if (first >= 0 && at_cut_[i] > 0 && widest_fit >= 1 && Fit(samples_[i]).is_monotone() &&
          samples_[i][0] > samples_[i].back()) {
        continue;
      }
      const SignChange<double> change = next_crossing(i, step, widest_fit, fits_left);
      if (change.kind == Change::too_rough) return guard_too_rough;
      if (change.kind != Change::none && change.at.s < cut) {
        cut = change.at.s;
        first = i;
        evaluate(step, cut);
        at_cut_ = all_.margins;
      }
    }
    if (first >= 0) {
      size_before_cut_ = abs(run.step.h);
      find_slacks(step, first, cut);
      const bool is_impulse = gives_impulse(step, first, cut);
      cut_step(run, step, first, cut);
      // An event may yet end the step sooner.
      if (is_impulse) impulse_.emplace(run.t, run.y);
    }
    return end_step(run, first);
  }

 private:
  void bind(Run& run) {
    auto& evaluator = run.f.evaluator();
    static_cast<void>(evaluator.compiled.follow(evaluator.model));
    all_.bind(evaluator.compiled);
  }

  void evaluate(const Step<Run>& step, double s) {
    step.state_at(s, point_);
    all_.evaluate(time_at(step, s), point_.data());
  }

  double noise_at(int i, const Step<Run>& step, double s) {
    step.state_at(s, point_);
    return all_.noise(i, time_at(step, s), point_.data(), step.y0.data(), step.y1.data());
  }

  /// Also a little past the step.
  static double time_at(const Step<Run>& step, double s) {
    return s > 1 ? step.t0 + s * (step.t1 - step.t0) : step.time_at(s);
  }

  /// How far from zero a guard may be at the cut, if it has a root there.
  void find_slacks(const Step<Run>& step, int first, double cut) {
    const double share = 1e-9 + 64 * shortest_step(step.t1) / abs(step.t1 - step.t0);
    const double noise = noise_at(first, step, cut + ds);
    evaluate(step, cut);
    at_cut_ = all_.guards;
    evaluate(step, cut + ds);
    for (int i = 0; i < count(samples_); ++i) {
      const double slope = abs(all_.guards[i] - at_cut_[i]) / ds;
      const double slack = slope * min(share, ds / 4) + (i == first ? noise : 0);
      if (!all_.modes().slides(i)) all_.trackers[i].slack = isfinite(slack) ? slack : 0;
    }
  }

  /// After `find_slacks`. The two sides of a kink differ far more a little way off than at the cut.
  bool gives_impulse(const Step<Run>& step, int first, double cut) {
    const CompiledEquations& equations = all_.equations();
    const Index checked =
        all_.kind(first).is_of_time ? equations.continuous : equations.continuous_in_state;
    if (checked == 0) return false;
    std::vector<double> next_modes = all_.modes().values;
    for (int i = 0; i < count(samples_); ++i) {
      const double level = all_.kind(i).level_near(at_cut_[i]);
      if (all_.modes().slides(i) || abs(at_cut_[i] - level) > all_.trackers[i].slack) continue;
      const double side = all_.guards[i] - level;
      next_modes[i] = all_.kind(i).mode_at(level + std::clamp(side, -0.5, 0.5));
    }
    const auto jumps_at = [&](double s) {
      step.state_at(s, point_);
      return all_.jumps(time_at(step, s), point_.data(), next_modes);
    };
    const auto [jumps, sizes] = jumps_at(cut);
    const Vec<double> nearby = jumps_at(cut + ds).first;
    for (Index i = 0; i < checked; ++i) {
      if (abs(jumps[i]) > 1e-9 * sizes[i] && abs(jumps[i]) > abs(nearby[i]) / 4) return true;
    }
    return false;
  }

  void sample(const Step<Run>& step) {
    samples_.resize(all_.trackers.size());
    for (int j = 0; j <= Fit::degree; ++j) {
      evaluate(step, Fit::node(j));
      for (int i = 0; i < count(samples_); ++i) samples_[i][j] = all_.margins[i];
    }
  }

  bool is_on_zero(int i) {
    return all_.modes().values[i] == 0 && !all_.kind(i).is_floor && !all_.modes().follows(i);
  }

  /// A guard that starts at exactly zero has the model's own value there, and may well stay. If it
  /// moves, the step is repeated as if it had just come from the other side.
  bool leaves_zero() {
    bool found = false;
    for (int i = 0; i < count(samples_); ++i) {
      const auto moved =
          std::find_if(samples_[i].begin(), samples_[i].end(), [](double g) { return g != 0; });
      if (!is_on_zero(i) || moved == samples_[i].end()) continue;
      all_.modes().values[i] = *moved > 0 ? -1 : 1;
      all_.trackers[i].has_crossed = all_.trackers[i].leaves_zero = true;
      found = true;
    }
    return found;
  }

  SignChange<double> next_crossing(int i, const Step<Run>& step, double widest_fit,
                                   std::int64_t& fits_left) {
    const Tracker& each = all_.trackers[i];
    const Fit::Values& samples = samples_[i];
    const auto is_tiny = [](double margin) { return abs(margin) < near_underflow<double>; };
    if (std::all_of(samples.begin(), samples.end(), is_tiny)) return {};
    if (samples[0] > 0 && Fit::rules_out_roots(samples) && widest_fit >= 1) return {};

    const auto margin = [&](double s) {
      evaluate(step, s);
      return all_.margins[i];
    };
    // Beside a pole, rounding is as large as the margin, but only there.
    const auto noise = [&](double s) {
      return min(noise_at(i, step, s), noise_at(i, step, s + ds));
    };
    Sample<double> from{0, samples[0]};
    if (each.is_at_zero) {
      const auto left =
          next_sign_change(margin, noise, from, samples, 0.0, each.band, widest_fit, fits_left);
      if (left.kind != Change::departure) return left;
      if (left.at.value < 0) {
        const double level = max(each.band, -4 * epsilon<double> * left.at.value);
        return refine_root([&](double s) { return margin(s) + level; }, 1.0,
                           {0, from.value + level}, {left.at.s, left.at.value + level});
      }
      from = left.at;
    }
    return next_sign_change(margin, noise, from, samples, 1.0, 0.0, widest_fit, fits_left);
  }

  void cut_step(Run& run, const Step<Run>& step, int i, double cut) {
    const double soonest = step.t0 + copysign(shortest_step(step.t0) / 4, run.step.h);
    double t = step.time_at(cut);
    if (all_.kind(i).is_of_time) {
      // A pulse keeps its width only if the run lands on the very tick of the clock.
      for (int ticks = 0; ticks < 64 && t != step.t0; ++ticks) {
        all_.evaluate(nextafter(t, step.t0), step.y0.data());
        if (all_.margins[i] > 0) break;
        t = nextafter(t, step.t0);
      }
    }
    if ((t - soonest) * run.step.h < 0) t = soonest;
    if (all_.kind(i).is_of_time || t == soonest) cut = (t - step.t0) / run.step.h;
    if (cut >= 1 || (t - step.t1) * run.step.h >= 0) return;
    step.state_at(cut, point_);
    shorten(cut, step.y0, step.y1, run.dense);
    run.t = run.step.last = t;
    run.step.h *= cut;
    exchange(run.y, point_);
  }

  Failure end_step(Run& run, int first) {
    all_.evaluate(run.t, run.y.data());
    for (int i = 0; i < count(samples_); ++i) {
      Tracker& each = all_.trackers[i];
      const double margin = all_.margins[i];
      each.guard = all_.guards[i];
      each.is_at_zero = each.is_at_zero && margin <= each.band;
      each.has_crossed = i == first || (first >= 0 && margin < -each.band);
      if (!each.is_at_zero) each.band = 0;
    }
    interrupted_ = first >= 0;
    return all_.check_sliding(run.t, run.y.data());
  }

  SwitchTrackers all_;
  std::vector<Fit::Values> samples_;  // of the margins
  std::vector<double> at_cut_;
  State point_;
  std::optional<std::pair<double, State>> impulse_;  // a point that the run must not pass
  double size_before_cut_ = 0;
  bool interrupted_ = false;
  bool takes_back_ = false;
  std::int64_t crossings_ = 0;
  double reviewed_at_ = not_a_number<double>();
};

}  // namespace odestep::detail
