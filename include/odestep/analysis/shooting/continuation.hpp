// Follows a periodic orbit as a parameter changes, by Moore-Penrose continuation. A step goes along
// the branch's tangent, and Newton's method, with the parameter as one more unknown, then finds the
// nearest point of the branch. So it passes folds, where the parameter turns back.
#pragma once

#include <cmath>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "periodic_orbit.hpp"

namespace odestep {

/// What `continue_orbit` returns. After a failure it holds the orbits that came before.
struct [[nodiscard]] Branch {
  /// `stopped` if the branch ends by itself, short of the range's end.
  Status status = Status::ok;
  const char* reason = "the branch has reached the end of the range";  ///< The cause in words.
  std::vector<Orbit> orbits{};                                         ///< In their order along it.
  std::vector<std::size_t> folds{};  ///< Those of the orbits at which p turns back.
  Stats stats{};                     ///< Of all runs.

  /// Whether the branch was followed as far as it goes within the range.
  bool ok() const { return status == Status::ok || status == Status::stopped; }
  /// The cause in words.
  std::string message() const { return reason; }
};

namespace detail {

inline constexpr Failure period_does_not_follow = refuse(
    "the forcing's period changes with the parameter, and the given period does not follow it");

class Continuation {
  using Vector = Vec<double>;

 public:
  /// `progress` is told each orbit's parameter.
  Continuation(OrbitEquations& equations, double from, double to,
               std::function<void(double)> progress)
      : equations_(equations),
        shooting_(equations.shooting),
        from_(from),
        to_(to),
        progress_(std::move(progress)) {}

  /// Adds the orbits to the branch, and returns why it has ended, unless that is at `to`.
  Failure follow(Root<Segments> first, Branch& branch) {
    shooting_.floors = first.at.extent.sizes();
    if (equations_.has_collapsed(first.at)) {
      // With no force there is no motion, so the units come from a little way into the range.
      Vector further = first.x;
      further[last()] += (to_ - from_) / 10;
      const Segments moved = shooting_.match(further, 0);
      if (moved.ok()) shooting_.floors = moved.extent.sizes();
    }
    first_size_ = shooting_.floors.maxCoeff();
    if (auto moved = equations_.move_seam(first.x)) first.x = moved->x;
    first.at = equations_.linearise(first.x, equations_.period(first.x), parameter_unit(), {});
    if (!first.at.ok()) return {first.at.status, first.at.reason};
    Vector onwards = Vector::Zero(last() + 1);
    onwards[last()] = to_ - from_;
    Point point = with_tangent(std::move(first), onwards);
    Failure failure = add(point.root, branch);
    double length = longest_step / 4;
    while (!failure) {
      if (branch.orbits.size() >= most_orbits)
        return {Status::step_limit, "the branch has over 5000 orbits"};
      std::optional<Point> next = step(point, length);
      std::optional<Point> fold;
      if (next && (next->tangent[last()] > 0) != (point.tangent[last()] > 0)) {
        fold = locate_fold(point, *next, length);
        // The branch leaves the range first, which a shorter step will find.
        if (!fold || is_outside(*fold)) next.reset();
      }
      if (next && is_outside(*next)) {
        const double end = share(*next) >= 1 ? to_ : from_;
        const auto root = fold ? std::nullopt : land(point, *next, end);
        // A change of stability on the way is left to a shorter step too.
        if (root &&
            (length < 1e-6 || equations_.is_stable(*root) == equations_.is_stable(point.root))) {
          failure = add(*root, branch);
          return failure || end == to_ ? failure : turns_back;
        }
        next.reset();
      }
      if (!next) {
        length /= 2;
        if (length < 1e-7) return why_stuck(point);
        continue;
      }

      if (fold) {
        failure = add(fold->root, branch);
      } else if (const auto change = locate_change_of_stability(point, *next, length)) {
        failure = add(change->root, branch);
      }
      if (fold && !failure) note_fold(branch);
      if (!failure) failure = add(next->root, branch);
      if (cosine(point.tangent, *next) > 0.998) length = min(1.5 * length, longest_step);
      point = std::move(*next);
      if (is_vanishing(point, 2e-3)) keep_first(failure, vanishes);
      if (!failure && is_halving(point)) failure = halves;
      if (!failure && is_unbounded(branch)) {
        while (!branch.folds.empty() &&
               is_same_p(branch.orbits[branch.folds.back()], branch.orbits.back()))
          branch.folds.pop_back();
        return unbounded;
      }
      if (!failure && equations_.needs_more_segments(point.root.at)) failure = divide(point);
      if (!failure) move_seam(point);
    }
    return failure;
  }

 private:
  struct Point {
    Root<Segments> root;
    Vector tangent;          // of length 1 in the root's units, but not divided by them
    Vector half_period_gap;  // y(t + T/2) - y(t) at several t, in the state's units
  };

  static constexpr double longest_step = 0.1;
  static constexpr std::size_t most_orbits = 5000;
  static constexpr Failure turns_back{
      Status::stopped, "the branch turns back, and leaves the range where it came in"};
  static constexpr Failure vanishes{
      Status::stopped, "the orbit shrinks onto an equilibrium, as at a Hopf bifurcation"};
  static constexpr Failure halves{
      Status::stopped, "the orbit merges with one of half its period, as at a period doubling"};
  static constexpr Failure unbounded{
      Status::stopped, "the amplitude grows without bound, as at a resonance without damping"};
  static constexpr Failure is_stuck{
      Status::not_converged,
      "the branch cannot be followed further; its period may grow without bound, or an "
      "event may graze"};

  /// The parameter's place in x.
  Index last() const { return shooting_.end_index() + 1; }
  /// The range then takes at least 30 steps.
  double parameter_unit() const { return abs(to_ - from_) / 3; }
  double share(const Point& point) const { return (point.root.x[last()] - from_) / (to_ - from_); }
  bool is_outside(const Point& point) const { return share(point) < 0 || share(point) >= 1; }

  bool is_vanishing(const Point& point, double share_of_largest) const {
    return !equations_.is_forced() &&
           OrbitEquations::amplitude(point.root.at) < share_of_largest * largest_amplitude_;
  }

  Vector half_period_gap(const Root<Segments>& root) {
    constexpr Index count = 8;
    const double period = equations_.period(root.x);
    const double first = shooting_.time(root.x, 0) + 0.0137 * period;
    const Points points = shooting_.sample(
        root.x, even_times(first, first + period - period / (2 * count), 2 * count));
    Vector gap = Vector::Zero(count * shooting_.n);
    for (Index k = 0; k + count < std::ssize(points); ++k) {
      gap.segment(k * shooting_.n, shooting_.n) =
          (points[k + count].y - points[k].y).cwiseQuotient(root.at.state_units);
    }
    return gap;
  }

  /// Whether the orbit's halves differ, although the model would let them be the same.
  bool is_doubled(const Point& point) {
    return point.half_period_gap.norm() > min(1000 * shooting_.solver.tolerance, 1e-3) &&
           equations_.holds_later(point.root, {0.5});
  }

  /// The two branches cross at a period doubling, so Newton's method cannot come all the way.
  bool is_halving(const Point& point) {
    const double gap = point.half_period_gap.norm();
    largest_gap_ = max(largest_gap_, gap);
    const double share = min(max(2e-3, 10 * sqrt(shooting_.solver.tolerance)), 0.05);
    return gap < share * largest_gap_ && is_doubled(point);
  }

  Failure why_stuck(const Point& point) {
    if (is_vanishing(point, 1e-2)) return vanishes;
    if (no_derivative_) return no_derivative_;
    const bool is_close =
        point.half_period_gap.norm() < OrbitEquations::amplitude(point.root.at) / 20;
    return is_close && is_doubled(point) ? halves : is_stuck;
  }

  /// Whether the runs' error hides the difference.
  bool is_same_p(const Orbit& a, const Orbit& b, double tolerances = 10) const {
    return abs(a.p - b.p) <=
           tolerances * shooting_.solver.tolerance * max(abs(a.p), abs(to_ - from_));
  }

  /// Whether the orbit is huge, and has grown fourfold while the parameter has all but stood still.
  bool is_unbounded(const Branch& branch) const {
    const auto size = [](const Orbit& orbit) {
      return orbit.greatest.cwiseMax(-orbit.least).maxCoeff();
    };
    const Orbit& newest = branch.orbits.back();
    if (size(newest) < 1000 * first_size_) return false;
    const auto is_elsewhere = [&](const Orbit& orbit) { return !is_same_p(orbit, newest, 100); };
    const auto end = std::find_if(branch.orbits.rbegin(), branch.orbits.rend(), is_elsewhere);
    return std::any_of(branch.orbits.rbegin(), end,
                       [&](const Orbit& orbit) { return size(orbit) < size(newest) / 4; });
  }

  /// Where the branch is upright, noise turns it to and fro. Two such turns cancel.
  void note_fold(Branch& branch) const {
    if (!branch.folds.empty() &&
        is_same_p(branch.orbits[branch.folds.back()], branch.orbits.back())) {
      branch.folds.pop_back();
    } else {
      branch.folds.push_back(branch.orbits.size() - 1);
    }
  }

  static double cosine(const Vector& direction, const Point& point) {
    const Vector& units = point.root.at.units;
    return direction.cwiseQuotient(units).normalized().dot(point.tangent.cwiseQuotient(units));
  }

  Point with_tangent(Root<Segments> root, const Vector& previous) {
    const Vector units = root.at.units;
    PseudoInverse inverse(root.at, shooting_.solver.tolerance);
    const Vector tangent = inverse.null_part(previous.cwiseQuotient(units)).normalized();
    const Vector gap = half_period_gap(root);
    return {std::move(root), tangent.cwiseProduct(units), gap};
  }

  /// Events move along the orbit as the parameter changes.
  void move_seam(Point& point) {
    auto moved = equations_.move_seam(point.root.x);
    if (!moved) return;
    moved->at.units[last()] = parameter_unit();
    Vector onwards = Vector::Zero(last() + 1);
    onwards.tail(2) = point.tangent.tail(2);
    point = with_tangent(std::move(*moved), onwards);
  }

  /// Puts the same point on more segments.
  Failure divide(Point& point) {
    const Vector x = equations_.divide_segments(point.root.x);
    if (x.size() == 0) return is_stuck;
    auto root = equations_.solve(x, {}, parameter_unit());
    if (!root.has_converged) return is_stuck;
    Vector onwards = Vector::Zero(x.size());
    onwards.head(shooting_.n) = point.tangent.head(shooting_.n);
    onwards.tail(2) = point.tangent.tail(2);
    point = with_tangent(std::move(root), onwards);
    return {};
  }

  /// Empty if the step is so long that it may have cut a corner, or jumped to another branch.
  std::optional<Point> step(const Point& point, double length) {
    const Vector predicted = point.root.x + length * point.tangent;
    auto root =
        equations_.solve(predicted, {.iterations = 8, .least_damping = 1}, parameter_unit());
    no_derivative_ = {};
    if (root.at.status == Status::not_differentiable)
      no_derivative_ = {root.at.status, root.at.reason};
    if (!root.has_converged) return {};
    Point next = with_tangent(std::move(root), point.tangent);
    const Segments& at = next.root.at;
    const double correction = (next.root.x - predicted).cwiseQuotient(at.units).norm();
    if (correction > length / 4 || !(cosine(point.tangent, next) > 0.98)) return {};
    // Past a period doubling it would come back along itself, or go on as the simple orbit run
    // twice.
    const Vector& gap = point.half_period_gap;
    if (gap.dot(next.half_period_gap) < gap.squaredNorm() / 10 && is_doubled(point)) return {};
    if (equations_.is_forced()) return next;

    // Through a Hopf point the branch would come back along itself, half a period out of phase.
    const auto motion = [&](const Vector& x) -> Vector {
      return equations_.slope(shooting_.node(x, 0), x).cwiseQuotient(at.state_units);
    };
    if (equations_.has_collapsed(at) || motion(point.root.x).dot(motion(next.root.x)) <= 0)
      return {};
    return next;
  }

  /// Where the tangent has no part along the parameter, by the rule of false position.
  std::optional<Point> locate_fold(const Point& point, const Point& beyond, double length) {
    double near = 0;
    double far = length;
    double near_slope = point.tangent[last()];
    double far_slope = beyond.tangent[last()];
    std::optional<Point> fold;
    for (int round = 0; round < 12; ++round) {
      const double middle = near + (far - near) * near_slope / (near_slope - far_slope);
      fold = step(point, middle);
      if (!fold) break;
      const double slope = fold->tangent[last()];
      if (abs(slope) < 1e-7 * parameter_unit()) break;
      const bool is_near = (slope > 0) == (near_slope > 0);
      (is_near ? near : far) = middle;
      (is_near ? near_slope : far_slope) = slope;
    }
    return fold;
  }

  /// The last point that is as stable as the first, if the second is not, by bisection.
  std::optional<Point> locate_change_of_stability(const Point& point, const Point& beyond,
                                                  double length) {
    const bool is_stable = equations_.is_stable(point.root);
    if (equations_.is_stable(beyond.root) == is_stable) return {};
    std::optional<Point> change;
    double reached = 0;
    for (int round = 0; round < 20; ++round) {
      length /= 2;
      std::optional<Point> middle = step(point, reached + length);
      if (!middle || equations_.is_stable(middle->root) != is_stable) continue;
      reached += length;
      change = std::move(middle);
    }
    return change;
  }

  /// The orbit between two points at which the parameter is `end`.
  std::optional<Root<Segments>> land(const Point& point, const Point& beyond, double end) {
    const Vector chord = beyond.root.x - point.root.x;
    Vector x = point.root.x + (end - point.root.x[last()]) / chord[last()] * chord;
    x[last()] = end;
    auto root = equations_.solve(x, {.iterations = 8, .least_damping = 1});
    if (!root.has_converged) return {};
    return root;
  }

  Failure add(const Root<Segments>& root, Branch& branch) {
    const double p = root.x[last()];
    const bool is_end = p == from_ || p == to_;
    // A force may be zero at an end of the range.
    if (!is_end && equations_.has_collapsed(root.at)) return orbit_collapses;
    if (!equations_.holds_later(root, is_end ? later_periods() : std::vector<double>{1, 1009}))
      return branch.orbits.empty() ? forcing_has_other_period : period_does_not_follow;
    Orbit orbit = equations_.describe(root);
    if (!orbit.ok()) return {orbit.status, orbit.reason};
    orbit.samples = {};
    branch.orbits.push_back(std::move(orbit));
    shooting_.floors = shooting_.floors.cwiseMax(root.at.extent.sizes());
    shooting_.allow_steps();
    largest_amplitude_ = max(largest_amplitude_, OrbitEquations::amplitude(root.at));
    if (progress_) progress_(p);
    return {};
  }

  OrbitEquations& equations_;
  MultipleShooting& shooting_;
  double from_;
  double to_;
  std::function<void(double)> progress_;
  double largest_amplitude_ = 0;
  double largest_gap_ = 0;
  double first_size_ = 0;
  Failure no_derivative_;  // of the last step
};

/// Whether the switches of a period, and those just after it, differ between two values of p.
inline bool moves_switches(const TangentSolver& solver, const Vec<double>& a, const Vec<double>& b,
                           double period) {
  const Span span{0, 1.1 * period};
  return solver.switch_times &&
         solver.switch_times(a, span).values != solver.switch_times(b, span).values;
}

/// The solver has one parameter.
inline Branch follow_branch(const TangentSolver& solver, const Vec<double>& y0,
                            const ForcingPeriod& period, double from, double to,
                            std::function<void(double)> progress = {}) {
  const auto as_vector = [](double p) -> Vec<double> { return Vec<double>::Constant(1, p); };
  Failure failure = check_shooting(solver, y0);
  if (!isfinite(to - from) || from == to)
    keep_first(failure, refuse("the parameter's range must be finite and not empty"));
  if (!failure) failure = check_period(period(as_vector(from)).value);
  if (failure) return {failure.status, failure.reason};

  // The force may vanish at an end, and a period that fails to follow p may still suit both.
  Branch branch;
  bool is_forced = false;
  bool by_differences = false;
  for (const double p : {from, from + 0.382 * (to - from), to}) {
    const double own = period(as_vector(p)).value;
    if (check_period(own)) continue;
    const Forcing forcing = forcing_of(solver, y0, as_vector(p), own, branch.stats);
    if (forcing == Forcing::other) {
      failure = p == from ? forcing_has_other_period : period_does_not_follow;
      return {failure.status, failure.reason};
    }
    is_forced = is_forced || forcing == Forcing::periodic;
    by_differences = by_differences || moves_switches(solver, as_vector(from), as_vector(p), own);
  }

  OrbitEquations equations(solver, as_vector(from), is_forced ? period : ForcingPeriod());
  if (by_differences)
    equations.difference_step = std::cbrt(solver.tolerance) * abs(to - from) / 100;
  OrbitSearch search(equations, as_vector(from));
  search.takes_equilibrium = is_forced;
  auto first = search.find(y0, period(as_vector(from)).value);
  failure = search.failure;
  if (first)
    failure = Continuation(equations, from, to, std::move(progress)).follow(*first, branch);
  if (failure) {
    branch.status = failure.status;
    branch.reason = failure.reason;
  }
  branch.stats += equations.shooting.stats;
  return branch;
}

}  // namespace detail

/// Finds the periodic orbit near y0 where p[0] is the range's first value, and follows it towards
/// the second, around folds. The model and any events are `parametric` in a vector p of one number,
/// as in `sensitivities`. `period` is as in `periodic_orbit`, and may be `parametric` too.
template <class Model, class Period, detail::EigenVector Start,
          class Method = detail::DefaultMethod, class... Events>
Branch continue_orbit(const Model& model, const Period& period, const Start& y0, Span range,
                      const Method& method = {}, const Options& options = {},
                      const Events&... events) {
  using namespace detail;
  using State = VecOf<Start>;
  using Number = Dual<double, 1>;
  constexpr int directions = size_of<State> == Dynamic ? Dynamic : size_of<State> + 1;
  const auto period_at = [&](const Vec<double>& p) {
    const auto seeds = seeded<Vec<Number, 1>>(p, 0);
    if constexpr (is_parametric<Period>) {
      return Number(period.make(seeds));
    } else {
      return Number(static_cast<double>(period));
    }
  };
  return follow_branch(
      tangent_solver<State, 1, directions>(model, y0.size(), method, options, events...),
      y0.matrix(), period_at, static_cast<double>(range.t0), static_cast<double>(range.t1));
}

}  // namespace odestep
