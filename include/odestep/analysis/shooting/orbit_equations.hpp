// A periodic orbit as a root: the last segment ends on the first node, and one more equation goes
// with the period. A forced system's period is given. A free system's orbit may start at any of its
// points, so a phase condition picks one.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "forcing.hpp"
#include "multipliers.hpp"
#include "orbit_samples.hpp"
#include "seam.hpp"

namespace odestep {

/// A periodic orbit. After a failure `y0` is NaN, and only `status`, `reason` and `stats` mean
/// anything.
struct [[nodiscard]] Orbit {
  Status status = Status::ok;
  const char* reason = "the orbit is periodic";  ///< The cause in words.
  Vec<double> y0{};                              ///< At t = 0.
  double period = 0;
  bool is_forced = false;  ///< Whether the model depends on time.
  /// Floquet's, the largest first. A free system always has one of 1, for a shift along the orbit.
  std::vector<std::complex<double>> multipliers{};
  double largest_multiplier = 0;  ///< The largest modulus among the others.
  bool is_stable = false;  ///< Whether no other lies outside the unit circle, beyond its error.
  Vec<double> least{};     ///< Each component's least value on the orbit.
  Vec<double> greatest{};  ///< And its greatest.
  /// `t` and `y` over one period, closely enough to draw. The orbits of a branch have none.
  std::vector<Samples<double>::Point> samples{};
  double p = 0;   ///< The parameter, on a branch.
  Stats stats{};  ///< Of all runs; a branch has its own.

  /// Whether an orbit was found.
  bool ok() const { return status == Status::ok; }
  /// The cause in words.
  std::string message() const { return reason; }
};

namespace detail {

inline constexpr Failure orbit_collapses{
    Status::not_converged,
    "the search has collapsed onto an equilibrium, which is no periodic orbit; try a start nearer "
    "to the orbit, or another period"};

/// A forced system's period at p, and its derivative there.
using ForcingPeriod = std::function<Dual<double, 1>(const Vec<double>& p)>;

class OrbitEquations {
  using Vector = Vec<double>;

 public:
  OrbitEquations(const TangentSolver& solver, const Vector& p, ForcingPeriod forcing_period)
      : shooting(solver, 0, 1),
        period_(std::move(forcing_period)),
        has_events_(solver.has_events(p)) {}

  bool is_forced() const { return static_cast<bool>(period_); }
  bool has_events() const { return has_events_; }
  double period(const Vector& x) const { return x[shooting.end_index()]; }
  Vector slope(const Vector& y, const Vector& x) const {
    return shooting.solver.slope(0, y, shooting.parameters(x));
  }

  /// Whether an error grows so much within a segment that there should be more. With events there
  /// is only one, since a node could be moved past an event, which would then be missed.
  bool needs_more_segments(const Segments& at) const {
    if (has_events_ || shooting.phase > 0) return false;
    if (shooting.count >= 16 || 4 * shooting.end_index() > most_node_numbers) return false;
    const auto grows = [&](const Mat<double>& transition) {
      return in_units(transition, at.state_units).cwiseAbs().maxCoeff() > 100;
    };
    return std::any_of(at.transitions.begin(), at.transitions.end(), grows);
  }

  /// Cuts each segment in four, and returns x with the new nodes. It is empty if a run fails.
  Vector divide_segments(const Vector& x) {
    const Index count = 4 * shooting.count;
    const Points nodes = shooting.sample(x, even_times(0, period(x), count + 1));
    if (std::ssize(nodes) <= count) return {};
    const Vector rest = x.tail(x.size() - shooting.end_index());
    shooting.count = count;
    Vector divided(shooting.end_index() + rest.size());
    for (Index k = 0; k < count; ++k) divided.segment(k * shooting.n, shooting.n) = nodes[k].y;
    divided.tail(rest.size()) = rest;
    return divided;
  }

  /// The same orbit with its seam further from any event, if it needs that and there is such a
  /// place.
  std::optional<Root<Segments>> move_seam(const Vector& x) {
    // A switch that stays where it is does no harm there.
    if (!has_events_ && (difference_step == 0 || shooting.count > 1)) return {};
    const double phase = shooting.phase;
    for (const double share : clearer_seams(shooting, x)) {
      const auto run = shooting.run_from_first_node(x, shooting.time(x, 0) + share * period(x));
      if (!run.ok()) break;
      Vector moved = x;
      moved.head(shooting.n) = run.y;
      if (is_forced()) shooting.phase = std::fmod(phase + share, 1);
      auto root = solve(moved, {.iterations = 8, .least_damping = 1});
      // Where an event has changed the model, a run that starts afresh leaves the orbit.
      if (root.has_converged) {
        const Vector change = shooting.node(root.x, 0) - run.y;
        if (change.cwiseQuotient(root.at.state_units).norm() <= sqrt(shooting.solver.tolerance))
          return root;
      }
      shooting.phase = phase;
    }
    return {};
  }

  /// Whether the orbit is one in so many periods' time too.
  bool holds_later(const Root<Segments>& root, const std::vector<double>& delays) {
    const double exact = is_forced() ? period_(shooting.parameters(root.x)).value : period(root.x);
    return runs_same_later(shooting, root, exact, delays);
  }

  /// The parameter is free if it has a unit. A free orbit's start moves at right angles to the
  /// flow: that at the `anchor`, in a plane through it, or without one that at the start itself.
  Root<Segments> solve(const Vector& guess, const NewtonLimits& limits = {},
                       double parameter_unit = 0, const Vector& anchor = {}) {
    return shooting.solve(
        [&](const Vector& x) { return linearise(x, period(guess), parameter_unit, anchor); }, guess,
        limits);
  }

  void refine(Root<Segments>& root) {
    const double expected = period(root.x);
    shooting.refine([&](const Vector& x) { return linearise(x, expected, 0, {}); }, root);
  }

  Segments linearise(const Vector& x, double expected_period, double parameter_unit,
                     const Vector& anchor) {
    // Any state comes back to itself after no time at all.
    if (!(period(x) > expected_period / 4 && period(x) < 4 * expected_period))
      return {{{Status::not_converged, "the period has strayed far from its guess"}}};
    Segments out = shooting.match(difference_step > 0 ? with_given_period(x) : x, 1);
    if (!out.ok()) return out;
    const Index n = shooting.n;
    const Index row = shooting.end_index();
    for (Index i = 0; i < n; ++i) {
      out.residual[row - n + i] -= x[i];
      out.jacobian(row - n + i, i) -= 1;
    }
    out.units[row] = period(x);
    if (row + 1 < x.size()) out.units[row + 1] = parameter_unit;
    if (difference_step > 0) differentiate_in_parameter(x, out);

    if (is_forced()) {
      const Dual<double, 1> given = period_(shooting.parameters(x));
      if (!isfinite(given.value + given.slopes[0]))
        return {{{Status::invalid_input, "the period or its derivative is not finite"}}};
      out.residual[row] = period(x) - given.value;
      out.residual_units[row] = period(x);
      out.jacobian(row, row) = 1;
      if (row + 1 < x.size()) out.jacobian(row, row + 1) = -given.slopes[0];
      return out;
    }
    const Vector point = anchor.size() > 0 ? anchor : shooting.node(x, 0);
    const Vector normal = slope(point, x).cwiseQuotient(out.state_units).normalized();
    for (Index i = 0; i < n; ++i) {
      out.jacobian(row, i) = normal[i] / out.state_units[i];
      out.residual[row] += out.jacobian(row, i) * (x[i] - point[i]);
    }
    return out;
  }

  /// How far the orbit moves, in the units of the state.
  static double amplitude(const Segments& at) {
    return (at.extent.greatest - at.extent.least).cwiseQuotient(at.state_units).maxCoeff();
  }

  /// A weak force has a small response, which is an orbit all the same.
  bool has_collapsed(const Segments& at) const {
    return amplitude(at) <= (is_forced() ? 1e-10 : min(1000 * shooting.solver.tolerance, 1e-3));
  }

  Orbit describe(const Root<Segments>& root) {
    Vector x = root.x;
    if (shooting.phase > 0) {
      const Vector y = state_at_zero(shooting, x);
      if (y.size() == 0) return {Status::not_converged, "the orbit could not be run again"};
      x.head(shooting.n) = y;
    }
    Orbit orbit{.y0 = shooting.node(x, 0), .period = period(x), .is_forced = is_forced()};
    if (shooting.parameters(x).size() > 0) orbit.p = shooting.parameters(x)[0];
    const double phase = std::exchange(shooting.phase, 0);
    orbit.samples = sample_orbit(shooting, x, root.at.state_units);
    shooting.phase = phase;
    const Multipliers found = multipliers(root);
    if (orbit.samples.empty() || found.all.empty())
      return {Status::not_converged, "the orbit's multipliers could not be found"};
    orbit.multipliers = found.all;
    orbit.largest_multiplier = found.largest();
    orbit.is_stable = found.is_stable();
    orbit.least = orbit.y0;
    orbit.greatest = orbit.y0;
    for (Index i = 0; i < shooting.n; ++i) {
      orbit.least[i] = -orbit_peak(orbit.samples, i, -1);
      orbit.greatest[i] = orbit_peak(orbit.samples, i, 1);
    }
    return orbit;
  }

  bool is_stable(const Root<Segments>& root) const { return multipliers(root).is_stable(); }

  MultipleShooting shooting;
  /// Not zero if the parameter moves a switch. Tangents do not see that, so differences stand in.
  double difference_step = 0;

 private:
  Vector with_given_period(Vector x) const {
    if (is_forced()) x[shooting.end_index()] = period_(shooting.parameters(x)).value;
    return x;
  }

  /// A forced orbit's period moves along, so that a switch on the seam stays there.
  void differentiate_in_parameter(const Vector& x, Segments& out) {
    const Index rows = shooting.end_index();
    double width = 0;
    const auto ends_beside = [&](double step) {
      Vector moved = x;
      moved[rows + 1] += step;
      Vector ends = shooting.ends(with_given_period(moved));
      if (ends.size() == 0) return shooting.ends(with_given_period(x));
      width += abs(step);
      return ends;
    };
    const Vector ahead = ends_beside(difference_step);
    const Vector behind = ends_beside(-difference_step);
    if (width == 0 || ahead.size() != behind.size()) {
      out.status = Status::not_differentiable;
      out.reason = "the model cannot be run on either side of this value of the parameter";
      return;
    }
    for (Index i = 0; i < rows; ++i) {
      out.jacobian(i, rows + 1) = (ahead[i] - behind[i]) / width;
      if (is_forced()) out.jacobian(i, rows) = 0;
    }
  }

  Multipliers multipliers(const Root<Segments>& root) const {
    const Vector flow = is_forced() ? Vector() : slope(shooting.node(root.x, 0), root.x);
    return {root.at, flow, shooting.solver.tolerance};
  }

  ForcingPeriod period_;
  bool has_events_;
};

}  // namespace detail
}  // namespace odestep
