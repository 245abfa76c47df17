// The search for a periodic orbit near a start.
#pragma once

#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "forcing.hpp"
#include "orbit_equations.hpp"

namespace odestep {
namespace detail {

class OrbitSearch {
  using Vector = Vec<double>;

 public:
  OrbitSearch(OrbitEquations& equations, Vector p)
      : equations_(equations), shooting_(equations.shooting), p_(std::move(p)) {}

  /// First from the start itself, and then from where the motion settles. An orbit that repels
  /// attracts when time runs backwards. If there is no root, `failure` says why.
  std::optional<Root<Segments>> find(const Vector& y0, double period) {
    auto root = find_near(y0, period);
    for (const double periods : {50.0, -50.0}) {
      if (root || (periods < 0 && shooting_.solver.has_events(p_))) break;
      const auto run = plain_run(y0, periods * period, {}, 10 * steps_for_trial(steps_));
      if (run.ok()) root = find_near(run.y, period);
    }
    if (!root || equations_.is_forced()) return root;

    shorten_period(*root);
    auto anchored = equations_.solve(root->x, {.iterations = 8, .least_damping = 1}, 0, y0);
    const double change = equations_.period(anchored.x) / equations_.period(root->x) - 1;
    if (anchored.has_converged && abs(change) < 1e-6) return anchored;
    return root;
  }

  Failure failure;
  bool takes_equilibrium = false;

 private:
  static constexpr Failure no_orbit{
      Status::not_converged,
      "Newton's method has found no periodic orbit from this start and period"};

  TangentSolver::Run plain_run(const Vector& y0, double end, const Times& times,
                               std::int64_t most_steps) {
    auto run = shooting_.solver.run({0, end}, y0, p_, times, most_steps);
    shooting_.stats += run.stats;
    return run;
  }

  std::optional<Root<Segments>> find_near(const Vector& y0, double period) {
    const auto quarter = plain_run(y0, period / 4, even_times(0, period / 4, 9), any_steps);
    steps_ = max(steps_, 4 * quarter.stats.steps);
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

  std::optional<Root<Segments>> attempt(const Vector& y0, double period) {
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
    Root<Segments> root = equations_.solve(x);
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
};

inline Failure check_period(double period) {
  return refuse(period > 0 && isfinite(period) ? nullptr
                                               : "the period must be positive and finite");
}

inline Orbit find_orbit(const TangentSolver& solver, const Vec<double>& y0, double period) {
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
  const auto root = search.find(y0, period);
  Orbit orbit =
      root ? equations.describe(*root) : Orbit{search.failure.status, search.failure.reason};
  // The start may have hidden a dependence on time, as rest hides a force that multiplies y.
  if (orbit.ok() && forcing_of(solver, orbit.y, {}, orbit.period, stats) == Forcing::other)
    orbit = {forcing_has_other_period.status, forcing_has_other_period.reason};
  orbit.stats = stats;
  orbit.stats += equations.shooting.stats;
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
