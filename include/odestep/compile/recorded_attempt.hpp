// What the kernels of implicit methods share: the Jacobian, and the checks of residual_check.hpp.
// Where a check raises a doubt, the stepper makes the attempt itself, with pivoting.
#pragma once

#include <cmath>
#include <vector>

#include "../graph/recorded_lu.hpp"
#include "../methods/implicit/residual_check.hpp"
#include "recorded_step.hpp"

namespace odestep::detail {

class RecordedAttempt {
 public:
  using State = Vec<Expression>;

  /// The verdict is the squared error, and a number that is at most zero if there is no doubt.
  enum { end_output, verdict_output, end_slope_output, own_outputs };

  /// record(attempt) adds the outputs. There is no machine code if the model has a mass, or is
  /// large.
  static Kernel kernel(const CompiledEquations& equations, const auto& record) {
    constexpr int most_step_nodes = 24'000;
    if (equations.set == InstructionSet::none || equations.constant_mass.rows() > 0 ||
        !equations.has_slope || 8 * equations.frozen.program().size() > most_step_nodes) {
      return {Program{}, 1, InstructionSet::none};
    }
    Recording recording(most_step_nodes);
    RecordedAttempt attempt(equations);
    record(attempt);
    return {recording.finish(), 1, equations.set};
  }

  StepInputs in;
  const State& y0 = in.start.y;
  Index size = y0.size();
  Expression h = in.step.h;
  State time_slope = State::Zero(size);
  State y1;  ///< For the tolerances, and the checks.

  /// shift - J.
  template <class S>
  typename RecordedLu<S>::Rows shifted(const S& shift) const {
    typename RecordedLu<S>::Rows rows(size);
    for (Index i = 0; i < size; ++i) rows[i].emplace(i, shift);
    for (const auto& [i, j, slope] : jacobian_) {
      S& entry = rows[i].try_emplace(j, 0).first->second;
      entry = entry - slope;
    }
    return rows;
  }

  Expression inverse_tolerance(Index k) const { return 1 / in(Component{k}, y0, y1); }

  Expression squared_norm(const State& change) const {
    ErrorNorm<State> norm;
    for (Index k = 0; k < size; ++k) norm.add(change[k] * inverse_tolerance(k));
    return norm.squared(size);
  }

  /// The step's own y' at its end, and the right side there before its last correction.
  struct End {
    State slope;
    State uncorrected;
  };

  /// The interpolant departs from the chord by s (1 - s) times a polynomial with the coefficients
  /// `dense`. Without any, it is not checked.
  void conclude(Expression error, const Expression& doubt, const Expression& shift,
                const RecordedLu<Expression>& factors, const End& end,
                const std::vector<State>& dense) const {
    const State g = in.slope(in.step.last, y1);
    output_vector(end_output, y1);
    output_vector(end_slope_output, g);
    Expression excess = -1;
    for (Index k = 0; k < size; ++k) {
      const Expression harmless =
          max(abs(end.uncorrected[k] - end.slope[k]) / 2, abs(shift) * in(Component{k}, y0, y1));
      excess = max(excess, abs(g[k] - end.slope[k]) - harmless);
    }
    const Condition passes = error <= 1;
    if (!dense.empty())
      error = select(passes, max(dense_output_error(factors, dense), error), error);
    Recording& recording = *Recording::current();
    recording.output(verdict_output, 0, error);
    recording.output(verdict_output, 1,
                     max(doubt, select(passes, excess, -1)) +
                         (0 * error + zero_if_finite(g) + zero_if_finite(y1)));
  }

 private:
  struct Entry {
    Index row;
    Index column;
    Expression slope;
  };

  explicit RecordedAttempt(const CompiledEquations& equations) : in(equations, false) {
    const State g = equations.slope(in.start);
    ForwardSweeps sweeps(span_of(g));
    for (Index j = 0; j < size - equations.held; ++j)
      sweeps.sweep(y0[j], [&](int i, const Expression& slope) {
        jacobian_.push_back({i, j, slope});
      });
    sweeps.sweep(in.start.t, [&](int i, const Expression& rate) { time_slope[i] = rate; });
  }

  /// As ResidualCheck::within. It is NaN if either point's is.
  Expression dense_output_error(const RecordedLu<Expression>& factors,
                                const std::vector<State>& dense) const {
    Expression worst = 0;
    for (const double s : dense_output_checks) {
      State point(size);
      State rise(size);
      for (Index k = 0; k < size; ++k) {
        rise[k] = y1[k] - y0[k];
        point[k] = y0[k] + s * rise[k];
        for (int m = 0; m < count(dense); ++m) {
          point[k] += std::pow(s, m + 1) * (1 - s) * dense[m][k];
          rise[k] += std::pow(s, m) * (m + 1 - (m + 2) * s) * dense[m][k];
        }
      }
      State residual = in.slope(in.step.t + s * h, point);
      for (Index k = 0; k < size; ++k) residual[k] -= rise[k] * (1 / h);
      factors.solve_in_place(residual.data());
      const Expression error = squared_norm(residual) * 0.01;
      worst = max(worst, error) + 0 * error;
    }
    return worst;
  }

  std::vector<Entry> jacobian_;
};

/// Null unless the system's attempts can be made by kernels.
ODESTEP_HOST_INLINE CompiledCall<double>* call_for_attempt(auto& system) {
  auto& evaluator = system.evaluator();
  const bool can = system.equations().jacobian.source == Source::graph &&
                   evaluator.compiled.follow(evaluator.model) && evaluator.compiled.is_smooth();
  return can ? &evaluator.compiled : nullptr;
}

/// For an attempt that kernels have made, with this real shift and so many stages.
ODESTEP_HOST_INLINE void count_attempt(auto& system, double shift, int evaluations,
                                       int factorisations) {
  auto& f = system.equations();
  system.evaluator().count += evaluations + (f.needs_dense_output ? 4 : 2);
  ++f.jacobian.count;
  ++f.jacobian.version;
  f.matrix.count += factorisations;
  f.recorded_shift = shift;
}

}  // namespace odestep::detail
