// The search for a periodic orbit near a start.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "close_returns.hpp"
#include "forcing.hpp"
#include "orbit_equations.hpp"

namespace odestep {
namespace detail {

class OrbitSearch {
  using Vector = Vec<double>;

 public:
  OrbitSearch(OrbitEquations& equations, Vector p)
      : equations_(equations), shooting_(equations.shooting), p_(std::move(p)) {}

  /// If there is no root, `failure` says why.
  std::optional<Root<Segments>> find(const Vector& y0, double period) {
    auto root = try_starts(leave_event_at_start(y0, period), period);
    if (!root || equations_.is_forced()) return root;

    shorten_period(*root);
    auto anchored = equations_.solve(root->x, {.iterations = 8, .least_damping = 1}, 0, y0);
    const double change = equations_.period(anchored.x) / equations_.period(root->x) - 1;
    if (anchored.has_converged && abs(change) < 1e-6) return anchored;
    return root;
  }

  Failure failure;
  bool takes_equilibrium = false;
  std::function<void(double)> progress;  ///< Is told what share of all starts has been tried.

 private:
  static constexpr Failure no_orbit{
      Status::not_converged,
      "the search has found no periodic orbit from this start and period; try a start nearer "
      "to the orbit, such as where a long run settles, or another period. Angles are not wrapped, "
      "so a rotation is no periodic orbit"};
  static constexpr int most_returns = 24;
  /// Of rates and their tangents that are computed, which takes a second or two. After so many, the
  /// search follows only what is promising.
  static constexpr double patient_work = 3e7;
  static constexpr int patient_trials = 80;
  static constexpr int hurried_trials = 6;
  static constexpr double near_miss = 0.1;

  /// Times count from the seam.
  TangentSolver::Run plain_run(const Vector& y0, double end, Times times, std::int64_t most_steps) {
    for (long double& t : times.values) t = seam_ + static_cast<double>(t);
    return shooting_.run({seam_, seam_ + end}, y0, p_, times, most_steps);
  }

  /// A force often switches at t = 0. The seam then goes before the next event, where the model is
  /// still as it starts. Returns the state there.
  Vector leave_event_at_start(const Vector& y0, double period) {
    if (!equations_.is_forced() || !equations_.has_events()) return y0;
    double next = period;
    bool is_on_event = false;
    for (const auto& event : plain_run(y0, 1.001 * period, {}, any_steps).events) {
      if (event.t > 1e-6 * period) next = min(next, event.t);
      if (event.t > 0.999 * period) is_on_event = true;
    }
    if (!is_on_event) return y0;
    const auto run = plain_run(y0, 0.47 * next, {}, any_steps);
    if (!run.ok()) return y0;
    seam_ = run.t;
    shooting_.phase = seam_ / period;
    return run.y;
  }

  /// First the start itself, then where the motion settles, and then its close returns. Last comes
  /// where it has been, since an orbit that repels attracts when time runs backwards.
  std::optional<Root<Segments>> try_starts(const Vector& y0, double period) {
    if (auto root = find_near(y0, period)) return root;
    const std::int64_t most_steps = 10 * steps_for_trial(steps_);
    const auto settled = plain_run(y0, 50 * period, {}, most_steps);
    if (settled.ok()) {
      if (auto root = find_near(settled.y, period)) return root;
      if (auto root = try_close_returns(settled.y, period, most_steps)) return root;
    }
    if (equations_.has_events()) return {};
    const auto earlier = plain_run(y0, -50 * period, {}, most_steps);
    return earlier.ok() ? find_near(earlier.y, period) : std::nullopt;
  }

  std::optional<Root<Segments>> try_close_returns(const Vector& y0, double period,
                                                  std::int64_t most_steps) {
    const bool is_forced = equations_.is_forced();
    const Index periods = is_hurried() ? 25 : 200;
    const Index per_period = is_forced ? 1 : 32;
    const double end = static_cast<double>(periods) * period;
    const auto run = plain_run(y0, end, even_times(0, end, periods * per_period + 1), most_steps);
    const Index least_lag = is_forced ? 1 : per_period / 2;
    const Index most_lag = is_forced ? 1 : 2 * per_period;
    // Many brief tries find more than a few long ones.
    limits_ = {.iterations = 12, .least_damping = 0.2};
    std::optional<Root<Segments>> root;
    for (const CloseReturn close : close_returns(run.samples, least_lag, most_lag, most_returns)) {
      if (is_hurried() && close.miss > near_miss) break;
      const double lag = static_cast<double>(close.lag) / static_cast<double>(per_period);
      root = find_near(run.samples[close.start].y, lag * period);
      if (root) break;
    }
    limits_ = {};
    return root;
  }

  /// The rates and tangents that so many evaluations compute.
  double work_of(std::int64_t evaluations) const {
    return static_cast<double>(evaluations * shooting_.n * (1 + shooting_.n));
  }

  bool is_hurried() const { return work_ > patient_work; }

  /// The starts after the second together take the last third.
  void report(int trials) const {
    const double later = 2 + (starts_ - 2.0) / (most_returns + 2);
    if (progress) progress(min(starts_ - 8 / (trials + 9.0), max(later, 2.0)) / 3);
  }

  std::optional<Root<Segments>> find_near(const Vector& y0, double period) {
    ++starts_;
    const auto quarter = plain_run(y0, period / 4, even_times(0, period / 4, 9), any_steps);
    steps_ = max(steps_, 4 * quarter.stats.steps);
    report(0);
    Extent extent(y0);
    for (const auto& sample : quarter.samples) extent.add(sample.y);
    shooting_.floors = extent.sizes();
    if (!equations_.is_forced()) {
      if (const auto time = return_time(y0, period)) {
        if (auto root = attempt(y0, *time)) return root;
      }
    }
    return attempt(y0, period);
  }

  /// In a hurry, only if the run ends far closer to its start than it has been on the way.
  bool is_worth_trying(const Vector& y0, double period) {
    const auto run = plain_run(y0, period, even_times(0, period, 17), steps_for_trial(steps_));
    // If a few trials would use up all patience, there is none. But a forced orbit gets its first
    // try, since a linear one is found from anywhere.
    if (!equations_.is_forced() && work_of(run.stats.evaluations) > patient_work / 6)
      work_ = HUGE_VAL;
    if (!is_hurried()) return true;
    if (!run.ok()) return false;
    const Vector units = units_for(shooting_.floors);
    double furthest = 0;
    for (const auto& [t, y] : run.samples)
      furthest = max(furthest, (y - y0).cwiseQuotient(units).norm());
    return (run.y - y0).cwiseQuotient(units).norm() < near_miss * furthest;
  }

  std::optional<Root<Segments>> attempt(const Vector& y0, double period) {
    if (!is_worth_trying(y0, period)) return fail(no_orbit);
    std::int64_t evaluations = shooting_.stats.evaluations;
    int trials = 0;
    NewtonLimits limits = limits_;
    limits.may_go_on = [&](double step_length) {
      const std::int64_t more = shooting_.stats.evaluations - evaluations;
      evaluations += more;
      work_ += work_of(more);
      ++trials;
      report(trials);
      if (!is_hurried()) return trials <= patient_trials;
      // Once the steps are short, the end is near.
      return trials <= (step_length < 1e-2 ? 3 : 1) * hurried_trials;
    };
    shooting_.count = 1;
    shooting_.forget_steps();
    Vector x(y0.size() + 1 + p_.size());
    x.head(y0.size()) = y0;
    x[y0.size()] = period;
    x.tail(p_.size()) = p_;
    while (equations_.needs_more_segments(equations_.linearise(x, period, 0, {}))) {
      x = equations_.divide_segments(x);
      if (x.size() == 0) return fail(no_orbit);
    }
    Root<Segments> root = equations_.solve(x, limits);
    if (!root.at.ok()) return fail({root.at.status, root.at.reason});
    if (equations_.has_collapsed(root.at)) {
      if (takes_equilibrium && root.has_converged) return root;
      failure = orbit_collapses;
      return {};
    }
    if (!root.has_converged) return fail(no_orbit);
    equations_.refine(root);
    return root;
  }

  std::nullopt_t fail(Failure cause) {
    keep_first(failure, cause);
    return std::nullopt;
  }

  /// When the run comes back close to y0, through the plane across the flow there. Of several such
  /// times it is the nearest to the guess. It is exact, so that a start on one of a conservative
  /// system's many orbits stays on that one.
  std::optional<double> return_time(const Vector& y0, double guess) {
    const Vector units = units_for(shooting_.floors);
    const Vector normal =
        shooting_.solver.slope(0, y0, p_).cwiseQuotient(units).cwiseQuotient(units);
    const auto run =
        plain_run(y0, 3 * guess, even_times(guess / 3, 3 * guess, 256), steps_for_trial(steps_));
    std::optional<double> best;
    for (std::size_t k = 1; k < run.samples.size(); ++k) {
      const auto& [t0, before] = run.samples[k - 1];
      const auto& [t1, after] = run.samples[k];
      const double below = normal.dot(before - y0);
      const double above = normal.dot(after - y0);
      if (!(below < 0 && above >= 0) || (after - y0).cwiseQuotient(units).norm() > 1) continue;
      const double t = t0 + (t1 - t0) * below / (below - above);
      if (!best || abs(std::log(t / guess)) < abs(std::log(*best / guess))) best = t;
    }
    for (int round = 0; best && round < 2; ++round) {
      const auto back = plain_run(y0, *best, {}, steps_for_trial(steps_));
      if (!back.ok()) break;
      const double correction = normal.dot(back.y - y0) / normal.dot(back.last_slope);
      if (abs(correction) < guess / 100) *best -= correction;
    }
    return best;
  }

  /// A guess that is too long finds an orbit that is run through several times.
  void shorten_period(Root<Segments>& root) {
    constexpr int most_turns = 32;
    const double period = equations_.period(root.x);
    const Vector y0 = shooting_.node(root.x, 0);
    Times fractions;
    for (int turns = most_turns; turns > 1; --turns) fractions.values.push_back(period / turns);
    const double near = 1e-4 * OrbitEquations::amplitude(root.at);
    const Vector units = root.at.state_units;
    const Index segments = shooting_.count;
    for (const auto& [t, y] : shooting_.sample(root.x, fractions)) {
      if ((y - y0).cwiseQuotient(units).norm() > near) continue;
      if (auto shorter = attempt(y0, t)) {
        root = std::move(*shorter);
        return;
      }
    }
    shooting_.count = segments;
  }

  OrbitEquations& equations_;
  MultipleShooting& shooting_;
  Vector p_;
  std::int64_t steps_ = 0;  // of a period
  double seam_ = 0;         // the time at which runs start
  NewtonLimits limits_;
  int starts_ = 0;
  double work_ = 0;
};

inline Failure check_period(double period) {
  return refuse(period > 0 && isfinite(period) ? nullptr
                                               : "the period must be positive and finite");
}

inline Orbit search_orbit(const TangentSolver& solver, const Vec<double>& y0, double period,
                          std::function<void(double)> progress) {
  Failure failure = check_shooting(solver, y0);
  keep_first(failure, check_period(period));
  if (failure) return {failure.status, failure.reason};
  Stats stats;
  const Forcing forcing = forcing_of(solver, y0, {}, period, stats);
  if (forcing == Forcing::other)
    return {forcing_has_other_period.status, forcing_has_other_period.reason};

  ForcingPeriod given;
  if (forcing == Forcing::periodic) given = [period](const Vec<double>&) { return period; };
  OrbitEquations equations(solver, {}, given);
  OrbitSearch search(equations, {});
  search.progress = std::move(progress);
  const auto root = search.find(y0, period);
  Orbit orbit =
      root ? equations.describe(*root) : Orbit{search.failure.status, search.failure.reason};
  // The start may have hidden a dependence on time, as rest hides a force that multiplies y.
  if (orbit.ok() && (forcing_of(solver, orbit.y0, {}, orbit.period, stats) == Forcing::other ||
                     !equations.holds_later(*root, later_periods())))
    orbit = {forcing_has_other_period.status, forcing_has_other_period.reason};
  orbit.stats = stats;
  orbit.stats += equations.shooting.stats;
  return orbit;
}

/// `progress` is told what share of the search is done, should it find nothing.
inline Orbit find_orbit(const TangentSolver& solver, const Vec<double>& y0, double period,
                        std::function<void(double)> progress = {}) {
  Orbit orbit = search_orbit(solver, y0, period, std::move(progress));
  if (!orbit.ok()) orbit.y0 = unset_vector<Vec<double>>(y0.size());
  return orbit;
}

}  // namespace detail

/// The periodic orbit near y0, stable or not. `period` is that of the forcing if the model depends
/// on time, and otherwise a first guess. The model and any events must be generic.
template <class Model, detail::EigenVector Start, class Method = detail::DefaultMethod,
          class... Events>
Orbit periodic_orbit(const Model& model, double period, const Start& y0, const Method& method = {},
                     const Options& options = {}, const Events&... events) {
  using namespace detail;
  using State = VecOf<Start>;
  return find_orbit(
      tangent_solver<State, 0, size_of<State>>(model, y0.size(), method, options, events...),
      y0.matrix(), period);
}

}  // namespace odestep
