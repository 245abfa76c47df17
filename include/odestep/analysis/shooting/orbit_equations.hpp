// A periodic orbit as a root: the last segment ends on the first node, and one more equation goes
// with the period. A forced system's period is given. A free system's orbit may start at any of its
// points, so a phase condition picks one.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "../stability/eigenvalues.hpp"
#include "orbit_samples.hpp"

namespace odestep {

/// A periodic orbit. After a failure only `status`, `reason` and `stats` mean anything.
struct [[nodiscard]] Orbit {
  Status status = Status::ok;
  const char* reason = "the orbit is periodic";  ///< The cause in words.
  Vec<double> y{};                               ///< At t = 0.
  double period = 0;
  bool is_forced = false;  ///< Whether the model depends on time.
  /// Floquet's, the largest first. A free system always has one of 1, for a shift along the orbit.
  std::vector<std::complex<double>> multipliers{};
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
    "the search has collapsed onto an equilibrium, which is no periodic orbit"};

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
  double period(const Vector& x) const { return x[shooting.end_index()]; }
  Vector slope(const Vector& y, const Vector& x) const {
    return shooting.solver.slope(0, y, shooting.parameters(x));
  }

  /// Whether an error grows so much within a segment that there should be more. With events there
  /// is only one, since a node could be moved past an event, which would then be missed.
  bool needs_more_segments(const Segments& at) const {
    if (has_events_ || shooting.count >= 16 || 4 * shooting.end_index() > most_node_numbers)
      return false;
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

  /// The parameter is free if it has a unit. A free orbit's start moves at right angles to the
  /// flow: that at the `anchor`, in a plane through it, or without one that at the start itself.
  Root<Segments> solve(const Vector& guess, NewtonLimits limits = {}, double parameter_unit = 0,
                       const Vector& anchor = {}) {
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
    Segments out = shooting.match(x, 1);
    if (!out.ok()) return out;
    const Index n = shooting.n;
    const Index row = shooting.end_index();
    for (Index i = 0; i < n; ++i) {
      out.residual[row - n + i] -= x[i];
      out.jacobian(row - n + i, i) -= 1;
    }
    out.units[row] = period(x);
    if (row + 1 < x.size()) out.units[row + 1] = parameter_unit;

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
    Orbit orbit{.y = shooting.node(root.x, 0), .period = period(root.x), .is_forced = is_forced()};
    if (shooting.parameters(root.x).size() > 0) orbit.p = shooting.parameters(root.x)[0];
    orbit.samples = sample_orbit(shooting, root);
    orbit.multipliers = multipliers(root.at);
    if (orbit.samples.empty() || orbit.multipliers.empty())
      return {Status::not_converged, "the orbit's multipliers could not be found"};
    orbit.is_stable = is_stable(orbit.multipliers);
    orbit.least = orbit.y;
    orbit.greatest = orbit.y;
    for (Index i = 0; i < shooting.n; ++i) {
      orbit.least[i] = -orbit_peak(orbit.samples, i, -1);
      orbit.greatest[i] = orbit_peak(orbit.samples, i, 1);
    }
    return orbit;
  }

  bool is_stable(const Segments& at) const {
    const auto values = multipliers(at);
    return !values.empty() && is_stable(values);
  }

  MultipleShooting shooting;

 private:
  /// The eigenvalues of the monodromy matrix, which is the product of the segments' transitions.
  static std::vector<std::complex<double>> multipliers(const Segments& at) {
    Mat<double> monodromy = at.transitions.front();
    for (std::size_t k = 1; k < at.transitions.size(); ++k)
      monodromy = Mat<double>(at.transitions[k].lazyProduct(monodromy));
    const auto found = spectral::eigenvalues(monodromy.cast<spectral::Real>());
    std::vector<std::complex<double>> values(found.begin(), found.end());
    std::sort(values.begin(), values.end(), [](std::complex<double> a, std::complex<double> b) {
      return std::abs(a) != std::abs(b) ? std::abs(a) > std::abs(b) : a.imag() > b.imag();
    });
    return values;
  }

  /// How far the trivial multiplier is from 1 tells the error. That is a root of the tolerance
  /// where it is double, as in a conservative system.
  bool is_stable(const std::vector<std::complex<double>>& values) const {
    double margin = min(100 * shooting.solver.tolerance, 1e-4);
    if (!is_forced()) {
      double nearest = HUGE_VAL;
      for (const auto value : values) nearest = min(nearest, std::abs(value - 1.0));
      margin += min(4 * nearest, 0.1);
    }
    return std::abs(values.front()) <= 1 + margin;
  }

  ForcingPeriod period_;
  bool has_events_;
};

}  // namespace detail
}  // namespace odestep
