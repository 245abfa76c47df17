// Two-point boundary value problems, by multiple shooting.
#pragma once

#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "multiple_shooting.hpp"

namespace odestep {

/// What `solve_bvp` returns. Its states are NaN after a failure.
struct [[nodiscard]] BvpSolution {
  Status status = Status::ok;
  const char* reason = "the boundary conditions are met";  ///< The cause in words.
  Vec<double> y0{};                                        ///< At the span's start.
  Vec<double> y1{};                                        ///< At its end.
  std::vector<Samples<double>::Point> samples{};           ///< `t` and `y` at the given `Times`.
  Stats stats{};                                           ///< Of all runs.

  /// Whether it has found a solution, and no other lies right beside it.
  bool ok() const { return status == Status::ok; }
  /// The cause in words.
  std::string message() const { return reason; }
};

namespace detail {

struct BoundaryValueProblem {
  using Vector = Vec<double>;

  const TangentSolver& solver;
  double t0;
  double t1;
  /// Their values, and then their derivatives in y0 and in y1.
  std::function<Mat<double>(const Vector& y0, const Vector& y1)> conditions;
  std::function<Vector(double t)> guess;
  bool guess_is_start;
};

inline Segments boundary_equations(const BoundaryValueProblem& problem, MultipleShooting& shooting,
                                   const Vec<double>& x) {
  Segments out = shooting.match(x, 0);
  if (!out.ok()) return out;
  const Index n = shooting.n;
  const Index last = shooting.end_index() - n;
  const Mat<double> g = problem.conditions(shooting.node(x, 0), out.residual.tail(n));
  if (g.rows() != n)
    return {{{Status::invalid_input, "there must be one boundary condition for each component"}}};
  if (!g.allFinite()) return {{{Status::non_finite, "a boundary condition is not finite"}}};
  for (Index i = 0; i < n; ++i) {
    double unit = 0;
    out.jacobian.row(last + i).setZero();
    for (Index j = 0; j < n; ++j) {
      out.jacobian(last + i, j) += g(i, 1 + j);
      for (Index k = 0; k < n; ++k)
        out.jacobian(last + i, last + j) += g(i, 1 + n + k) * out.transitions.back()(k, j);
      unit = max(unit, max(abs(g(i, 1 + j)), abs(g(i, 1 + n + j))) * out.state_units[j]);
    }
    out.residual[last + i] = g(i, 0);
    out.residual_units[last + i] = unit > 0 ? unit : 1;
  }
  return out;
}

/// One attempt, on so many segments. Their nodes are the guess, or lie on the run from it.
inline BvpSolution shoot_between(const BoundaryValueProblem& problem, Index segments,
                                 bool follows_run, const Times& times) {
  MultipleShooting shooting(problem.solver, problem.t0, segments);
  const auto failed = [&](Status status, const char* reason) {
    return BvpSolution{.status = status, .reason = reason, .stats = shooting.stats};
  };
  Vec<double> x = Vec<double>::Constant(shooting.end_index() + 1, problem.t1);
  for (Index k = 0; k < segments; ++k) {
    const Vec<double> node = problem.guess(shooting.time(x, k));
    if (node.size() != shooting.n || !all_finite(node))
      return failed(Status::invalid_input, "the guess must be finite, and keep its size");
    x.segment(k * shooting.n, shooting.n) = node;
    shooting.floors = shooting.floors.cwiseMax(node.cwiseAbs());
  }
  if (follows_run) {
    const Outcome<double> run = shooting.follow_first_node(x);
    if (!run.ok()) return failed(run.status, run.reason);
  }

  const MultipleShooting::Equations equations = [&](const Vec<double>& at) {
    return boundary_equations(problem, shooting, at);
  };
  Root<Segments> root = shooting.solve(equations, x);
  if (!root.at.ok()) return failed(root.at.status, root.at.reason);
  if (!root.has_full_rank) {
    // A component that is nearly zero has so small a unit that it seems to have no effect.
    shooting.floors.fill(root.at.state_units.maxCoeff());
    Root<Segments> again = shooting.solve(equations, root.x, {.iterations = 8});
    if (again.has_converged && again.has_full_rank) root = std::move(again);
  }
  if (!root.has_converged) {
    return failed(Status::not_converged,
                  "Newton's method has found no solution from this guess; there may be none");
  }
  if (!root.has_full_rank) {
    return failed(Status::singular,
                  "the boundary conditions do not determine the solution: others beside it meet "
                  "them too");
  }
  shooting.refine(equations, root);
  Times due = times;
  due.values.push_back(problem.t1);
  auto samples = shooting.sample(root.x, due);
  if (samples.size() != due.values.size())
    return failed(Status::not_converged, "the solution could not be run again");
  const Vec<double> y1 = samples.back().y;
  samples.pop_back();
  return {.y0 = shooting.node(root.x, 0), .y1 = y1, .samples = samples, .stats = shooting.stats};
}

/// Takes more segments, and then the guess at each node, for as long as that fails.
inline BvpSolution solve_boundary_value(const BoundaryValueProblem& problem, Times times) {
  Failure failure = check_shooting(problem.solver, problem.guess(problem.t0));
  const double length = problem.t1 - problem.t0;
  if (!isfinite(length) || length == 0)
    keep_first(failure, refuse("the span must be finite and not empty"));
  double previous = problem.t0;
  for (long double& t : times.values) {
    const auto time = static_cast<double>(t);
    const bool is_end = abs(time - problem.t1) <= time_slack(problem.t0, problem.t1);
    if (!((time - previous) / length >= 0 && (is_end || (problem.t1 - time) / length > 0)))
      keep_first(failure, refuse("the output times must lie in the span, in the order of travel"));
    t = is_end ? problem.t1 : time;
    previous = time;
  }
  if (failure) return {failure.status, failure.reason};

  // A node could be moved past an event, which would then be missed.
  const Index most = problem.solver.has_events({}) ? 1 : most_node_numbers / problem.solver.size;
  BvpSolution found;
  Stats stats;
  for (const Index wanted : {8, 32, 128}) {
    for (const bool follows_run : {true, false}) {
      if (follows_run && !problem.guess_is_start) continue;
      const BvpSolution attempt = shoot_between(problem, min(wanted, most), follows_run, times);
      stats += attempt.stats;
      if (attempt.ok() || found.status != Status::singular) found = attempt;
      found.stats = stats;
      if (found.ok()) return found;
    }
    if (wanted >= most || found.status == Status::invalid_input) break;
  }
  return found;
}

}  // namespace detail

/// Finds the solution for which conditions(y0, y1), a vector of the state's size, is zero. The
/// guess is a start, or a function of t. The model and the conditions must be generic. Events and
/// the output `Times` follow the options.
template <class Model, class Guess, class Conditions, class Method = detail::DefaultMethod,
          class... Extras>
BvpSolution solve_bvp(const Model& model, Span span, const Guess& guess,
                      const Conditions& conditions, const Method& method = {},
                      const Options& options = {}, const Extras&... extras) {
  using namespace detail;
  const auto guess_at = [&]([[maybe_unused]] double t) {
    if constexpr (EigenVector<Guess>) {
      return VecOf<Guess>(guess);
    } else {
      return VecOf<decltype(guess(t))>(guess(t));
    }
  };
  using State = decltype(guess_at(0));
  using Duals = Vec<Dual<double, 1>, size_of<State>>;
  const auto differentiate = [&](const Vec<double>& y0, const Vec<double>& y1) {
    Mat<double> g;
    for (Index j = 0; j < 2 * y0.size(); ++j) {
      const auto first = seeded<Duals>(y0, j);
      const auto last = seeded<Duals>(y1, j - y0.size());
      const auto values = conditions(first, last);
      g.resize(values.size(), 1 + 2 * y0.size());
      for (Index i = 0; i < g.rows(); ++i) {
        g(i, 0) = values[i].value;
        g(i, 1 + j) = values[i].slopes[0];
      }
    }
    return g;
  };

  const auto t0 = static_cast<double>(span.t0);
  const auto erase = [&](const auto&... events) {
    return tangent_solver<State, 0, size_of<State>>(model, guess_at(t0).size(), method, options,
                                                    events...);
  };
  Times times;
  const TangentSolver solver = std::apply(erase, set_times_apart(times, extras...));
  BvpSolution solution = solve_boundary_value(
      {solver, t0, static_cast<double>(span.t1), differentiate, guess_at, EigenVector<Guess>},
      times);
  if (!solution.ok()) {
    solution.y0 = unset_vector<Vec<double>>(solver.size);
    solution.y1 = solution.y0;
  }
  return solution;
}

}  // namespace odestep
