// The equations of multiple shooting. A span is cut into equal segments, each run from a start of
// its own, its node, and each must end where the next begins. No error then grows for longer than
// one segment.
//
// The unknowns x are the nodes, then the span's end, and then any parameter.
#pragma once

#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "../tangent_solver.hpp"
#include "gauss_newton.hpp"

namespace odestep::detail {

inline constexpr Index most_shooting_size = 250;
inline constexpr Index most_node_numbers = 1024;

/// `count` times from t0 to t1, with both ends.
inline Times even_times(double t0, double t1, Index count) {
  Times times;
  for (Index k = 0; k + 1 < count; ++k)
    times.values.push_back(t0 +
                           (t1 - t0) * static_cast<double>(k) / static_cast<double>(count - 1));
  times.values.push_back(t1);
  return times;
}

/// The least and the greatest value of each component.
struct Extent {
  explicit Extent(const Vec<double>& y = {}) : least(y), greatest(y) {}

  void add(const Vec<double>& z) {
    for (Index i = 0; i < least.size(); ++i) {
      least[i] = min(least[i], z[i]);
      greatest[i] = max(greatest[i], z[i]);
    }
  }

  Vec<double> sizes() const { return greatest.cwiseMax(-least); }

  Vec<double> least;
  Vec<double> greatest;
};

/// A component that is zero, or only the rounding of the others, gives no hint of its unit.
inline Vec<double> units_for(Vec<double> sizes) {
  const double largest = sizes.maxCoeff() > 1e-290 ? sizes.maxCoeff() : 1;
  for (double& size : sizes) size = size > 1e-14 * largest ? size : largest;
  return sizes;
}

struct Segments : Linearisation {
  std::vector<Mat<double>> transitions{};  ///< The derivative of each one's end in its node.
  Extent extent{};
  Vec<double> state_units{};
};

class MultipleShooting {
 public:
  using Vector = Vec<double>;
  using Matrix = Mat<double>;
  using Equations = std::function<Segments(const Vector&)>;

  MultipleShooting(const TangentSolver& runs, double start_time, Index segments)
      : solver(runs), n(runs.size), count(segments), floors(Vector::Zero(n)), t0_(start_time) {}

  /// The place in x of the span's end, and the number of rows.
  Index end_index() const { return n * count; }
  Vector node(const Vector& x, Index k) const { return x.segment(k * n, n); }
  Vector parameters(const Vector& x) const { return x.tail(x.size() - end_index() - 1); }

  double time(const Vector& x, Index k) const {
    return share(k) == 1 ? x[end_index()] : t0_ + (x[end_index()] - t0_) * share(k);
  }

  /// Without tangents.
  TangentSolver::Run run(Span span, const Vector& y0, const Vector& p, const Times& times = {},
                         std::int64_t most_steps = any_steps) {
    auto result = solver.run(span, y0, p, times, most_steps);
    stats += result.stats;
    return result;
  }

  TangentSolver::Run run_from_first_node(const Vector& x, double end, const Times& times = {}) {
    return run({time(x, 0), end}, node(x, 0), parameters(x), times);
  }

  /// Sets the other nodes to where the run from the first one passes.
  Outcome<double> follow_first_node(Vector& x) {
    const double t1 = x[end_index()];
    const auto run = run_from_first_node(x, t1, even_times(t0_, t1, count + 1));
    for (Index k = 1; run.ok() && k < count; ++k) x.segment(k * n, n) = run.samples[k].y;
    return static_cast<const Outcome<double>&>(run);
  }

  /// Each block of rows is a segment's end less the next node. The last is the end itself, for the
  /// caller to complete, as are the `more_rows`. The span's end and the parameter are held.
  Segments match(const Vector& x, Index more_rows) {
    const Index rows = end_index() + more_rows;
    const Vector p = parameters(x);
    Segments out{{{}, Vector::Zero(rows), Matrix::Zero(rows, x.size())}};
    out.extent = Extent(node(x, 0));
    Matrix start = Matrix::Zero(n, 1 + p.size() + n);
    for (Index i = 0; i < n; ++i) start(i, 1 + p.size() + i) = 1;
    std::int64_t steps = 0;
    for (Index k = 0; k < count; ++k) {
      start.col(0) = node(x, k);
      const double from = time(x, k);
      const double to = time(x, k + 1);
      const auto run =
          solver.run({from, to}, start, p, even_times(from, to, 2 + 16 / count), most_steps_);
      stats += run.stats;
      if (!run.ok()) return {{static_cast<const Outcome<double>&>(run)}};
      steps = max(steps, run.stats.steps + run.stats.rejected);
      for (const auto& sample : run.samples) out.extent.add(sample.y);
      add_segment(k, x, run, out);
    }
    last_steps_ = steps;
    if (most_steps_ == any_steps) allow_steps();
    out.state_units = units_for(out.extent.sizes().cwiseMax(floors));
    out.units = Vector::Zero(x.size());
    out.residual_units = Vector::Ones(rows);
    for (Index k = 0; k < end_index(); ++k) {
      out.units[k] = out.state_units[k % n];
      out.residual_units[k] = out.units[k];
    }
    return out;
  }

  /// The segments' ends, one after another, without tangents. Empty if a run fails.
  Vector ends(const Vector& x) {
    Vector all(end_index());
    for (Index k = 0; k < count; ++k) {
      const auto part =
          run({time(x, k), time(x, k + 1)}, node(x, k), parameters(x), {}, most_steps_);
      if (!part.ok()) return {};
      all.segment(k * n, n) = part.y;
    }
    return all;
  }

  /// Limits later trials by the work of the last evaluation.
  void allow_steps() { most_steps_ = steps_for_trial(last_steps_); }
  void forget_steps() { most_steps_ = any_steps; }

  Root<Segments> solve(const Equations& equations, const Vector& guess,
                       const NewtonLimits& limits = {}) const {
    return gauss_newton(equations, guess, solver.tolerance, limits);
  }

  /// A solution that is far smaller than its guess has yet to be found to its own digits.
  void refine(const Equations& equations, Root<Segments>& root) {
    const Vector sizes = root.at.extent.sizes();
    if (floors.cwiseQuotient(units_for(sizes)).maxCoeff() < 100) return;
    floors = sizes;
    Root<Segments> refined = solve(equations, root.x, {.iterations = 8});
    if (refined.has_converged && refined.has_full_rank == root.has_full_rank)
      root = std::move(refined);
  }

  /// The solution at times that are in the order of travel. It has fewer points if a run fails.
  std::vector<Samples<double>::Point> sample(const Vector& x, const Times& times) {
    std::vector<Samples<double>::Point> points;
    const double direction = x[end_index()] < t0_ ? -1 : 1;
    auto next = times.values.begin();
    for (Index k = 0; k < count; ++k) {
      const double to = time(x, k + 1);
      Times own;
      while (next != times.values.end() && (k + 1 == count || direction * (*next - to) < 0))
        own.values.push_back(*next++);
      if (own.values.empty()) continue;
      const auto part = run({time(x, k), to}, node(x, k), parameters(x), own);
      if (!part.ok()) break;
      points.insert(points.end(), part.samples.begin(), part.samples.end());
    }
    return points;
  }

  const TangentSolver& solver;
  Index n;
  Index count;
  Vector floors;     ///< No component's unit is smaller, so that a solution of zero can be reached.
  double phase = 0;  ///< All segments lie later by this share of the span.
  Stats stats;

 private:
  double share(Index k) const {
    return phase + static_cast<double>(k) / static_cast<double>(count);
  }

  void add_segment(Index k, const Vector& x, const TangentSolver::Run& run, Segments& out) const {
    const Vector p = parameters(x);
    const Matrix z = Matrix::Map(run.y.data(), n, 1 + p.size() + n);
    const Matrix& transition = out.transitions.emplace_back(z.rightCols(n));
    // The span's end moves both ends of the segment.
    Vector stretch = share(k + 1) * run.last_slope;
    if (share(k) > 0)
      stretch -= transition.lazyProduct(share(k) * solver.slope(time(x, k), node(x, k), p));
    for (Index i = 0; i < n; ++i) {
      const Index row = k * n + i;
      out.residual[row] = z(i, 0);
      for (Index j = 0; j < n; ++j) out.jacobian(row, k * n + j) = transition(i, j);
      out.jacobian(row, end_index()) = isfinite(stretch[i]) ? stretch[i] : 0;
      if (p.size() > 0) out.jacobian(row, end_index() + 1) = z(i, 1);
      if (k + 1 == count) continue;
      out.residual[row] -= x[row + n];
      out.jacobian(row, row + n) = -1;
    }
  }

  double t0_;
  std::int64_t last_steps_ = 0;
  std::int64_t most_steps_ = any_steps;
};

inline Failure check_shooting(const TangentSolver& solver, const Vec<double>& y0) {
  if (solver.refusal) return solver.refusal;
  if (solver.size > most_shooting_size)
    return {Status::too_large, "shooting takes a state of at most 250 components"};
  return all_finite(y0) ? Failure{} : state_not_finite;
}

}  // namespace odestep::detail
