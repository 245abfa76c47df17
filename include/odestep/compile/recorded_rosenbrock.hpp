// A whole attempt of a Rosenbrock method as one kernel: the Jacobian, its sparse factors, the
// stages, and the checks of residual_check.hpp. Where a check raises a doubt, or the factors
// without pivoting prove inaccurate, the stepper makes the attempt itself.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "../graph/recorded_lu.hpp"
#include "../methods/implicit/rosenbrock.hpp"
#include "recorded_step.hpp"

namespace odestep::detail {

/// A RosenbrockTableau of any size, with its matrices as rows.
struct RosenbrockCoefficients {
  int stages;
  int dense_terms;
  double gamma;
  const double* c;
  const double* d;
  std::vector<const double*> a, C, H;
};

class RosenbrockRecorder {
  using State = Vec<Expression>;

 public:
  enum { end_output, verdict_output, end_slope_output, stage_outputs };

  /// The verdict is the squared error, and a number that is at most zero if there is no doubt.
  static Kernel kernel(const CompiledEquations& equations, const RosenbrockCoefficients& method,
                       bool checks_dense_output) {
    constexpr int most_step_nodes = 24'000;
    if (equations.set == InstructionSet::none || equations.constant_mass.rows() > 0 ||
        !equations.has_slope ||
        equations.frozen.program().size() * method.stages > most_step_nodes) {
      return {Program{}, 1, InstructionSet::none};
    }
    Recording recording(most_step_nodes);
    RosenbrockRecorder recorder(equations, method);
    if (!recording.has_failed()) recorder.record(checks_dense_output);
    return {recording.finish(), 1, equations.set};
  }

 private:
  RosenbrockRecorder(const CompiledEquations& equations, const RosenbrockCoefficients& method)
      : method_(method), in_(equations, false), factors_(linearise()) {}

  RecordedLu::Rows linearise() {
    const State g = in_.equations.slope(in_.start);
    matrix_.resize(size_);
    ForwardSweeps sweeps(span_of(g));
    for (Index j = 0; j < size_; ++j) {
      matrix_[j].try_emplace(j, shift_);
      if (j >= size_ - in_.equations.held) continue;
      sweeps.sweep(y0_[j], [&](int i, const Expression& slope) {
        matrix_[i].try_emplace(j, 0).first->second -= slope;
      });
    }
    sweeps.sweep(in_.start.t, [&](int i, const Expression& rate) { time_slope_[i] = rate; });
    return matrix_;
  }

  void record(bool checks_dense_output) {
    State argument = y0_;
    State g = input_vector(slope_array, size_);
    State earlier = State::Zero(size_);
    State first_sides = earlier;
    for (int i = 0; i < method_.stages; ++i) {
      if (i > 0) {
        argument = method_.c[i - 1] == 1 ? State(argument + u_.back()) : add(y0_, method_.a[i], 1);
        g = in_.slope(method_.c[i] == 1 ? in_.step.last : in_.step.t + method_.c[i] * h_, argument);
        earlier = add(State::Zero(size_), method_.C[i], 1 / h_);
      }
      State u(size_);
      for (Index k = 0; k < size_; ++k)
        u[k] = (earlier[k] + slope_times(time_slope_[k], slope_times(h_, method_.d[i]))) + g[k];
      if (i < 2) first_sides += u;
      factors_.solve_in_place(u.data());
      output_vector(stage_outputs + i, u);
      u_.push_back(std::move(u));
    }
    y1_ = argument + u_.back();
    const State end_slope = in_.slope(in_.step.last, y1_);
    output_vector(end_output, y1_);
    output_vector(end_slope_output, end_slope);

    Expression error = squared_norm(u_.back());
    const Condition passes = error <= 1;
    Expression excess = -1;
    for (Index k = 0; k < size_; ++k) {
      const Expression slope = shift_ * u_.back()[k] - earlier[k];
      const Expression harmless =
          max(abs(g[k] - slope) / 2, abs(shift_) * in_(Component{k}, y0_, y1_));
      excess = max(excess, abs(end_slope[k] - slope) - harmless);
    }
    if (checks_dense_output) error = select(passes, max(dense_output_error(), error), error);
    const Expression solve_error = refinement(first_sides, u_[0] + u_[1]);
    Recording& recording = *Recording::current();
    recording.output(verdict_output, 0, error);
    recording.output(verdict_output, 1,
                     max(solve_error - 1e-4, select(passes, excess, -1)) +
                         (0 * error + zero_if_finite(end_slope) + zero_if_finite(y1_)));
  }

  /// The newest stage comes last, so that only one multiply-add waits for it.
  State add(State start, const double* weights, const Expression& scale) const {
    const int newest = count(u_) - 1;
    for (Index k = 0; k < size_; ++k) {
      Expression older = 0;
      for (int j = 0; j < newest; ++j) older += slope_times(weights[j], u_[j][k]);
      start[k] = (start[k] + slope_times(older, scale)) +
                 slope_times(scale * weights[newest], u_[newest][k]);
    }
    return start;
  }

  Expression squared_norm(const State& change) const {
    ErrorNorm<State> norm;
    for (Index k = 0; k < size_; ++k) norm.add(change[k] * (1 / in_(Component{k}, y0_, y1_)));
    return norm.squared(size_);
  }

  /// The squared size of the correction that iterative refinement would make to a solution.
  Expression refinement(State residual, const State& solution) const {
    for (Index i = 0; i < size_; ++i) {
      for (const auto& [j, entry] : matrix_[i]) residual[i] -= slope_times(entry, solution[j]);
    }
    factors_.solve_in_place(residual.data());
    return squared_norm(residual);
  }

  /// As ResidualCheck::within. It is NaN if either point's is.
  Expression dense_output_error() const {
    std::vector<State> terms;
    terms.reserve(method_.dense_terms);
    for (int m = 0; m < method_.dense_terms; ++m)
      terms.push_back(add(State::Zero(size_), method_.H[m], 1));
    Expression worst = 0;
    for (const double s : dense_output_checks) {
      State rise = y1_ - y0_;
      State point = y0_ + rise * Expression(s);
      for (int m = 0; m < method_.dense_terms; ++m) {
        point += terms[m] * Expression(std::pow(s, m + 1) * (1 - s));
        rise += terms[m] * Expression(std::pow(s, m) * (m + 1 - (m + 2) * s));
      }
      State residual = in_.slope(in_.step.t + s * h_, point) - rise * (1 / h_);
      factors_.solve_in_place(residual.data());
      const Expression error = squared_norm(residual) / 100;
      worst = max(worst, error) + 0 * error;
    }
    return worst;
  }

  const RosenbrockCoefficients& method_;
  StepInputs in_;
  const State& y0_ = in_.start.y;
  Index size_ = y0_.size();
  Expression h_ = in_.step.h;
  Expression shift_ = (1 / h_) * (1 / method_.gamma);
  State time_slope_ = State::Zero(size_);
  RecordedLu::Rows matrix_;
  RecordedLu factors_;
  std::vector<State> u_;
  State y1_;
};

template <class Method>
class RecordedRosenbrock {
  static constexpr const auto& tableau = Method::rosenbrock;
  using Recorder = RosenbrockRecorder;

 public:
  /// Makes the stepper's attempt. Returns false if it has not.
  template <class Stepper, class System, class State>
  static ODESTEP_HOST_INLINE bool run(Stepper& stepper, System& system,
                                      const StepTimes<double>& step, const State& y0, State& y1,
                                      double& error) {
    auto& evaluator = system.evaluator();
    auto& f = system.equations();
    CompiledCall<double>& call = evaluator.compiled;
    if (f.jacobian.source != Source::graph || !call.follow(evaluator.model) || !call.is_smooth())
      return false;
    const CompiledEquations& equations = call.equations();
    const Kernel& kernel = equations.kernels.get<Method>(
        [&] { return make(equations, f.needs_dense_output); }, f.needs_dense_output ? 1 : 0);
    if (!kernel.is_native()) return false;

    std::array<double, 2> verdict;
    std::array<double*, Recorder::stage_outputs + tableau.stages> out{
        y1.data(), verdict.data(), stepper.check_.room_for_end(step.last).data()};
    ODESTEP_UNROLL for (int i = 0; i < tableau.stages; ++i) {
      out[Recorder::stage_outputs + i] = stepper.u_[i].data();
    }
    kernel(step_arguments<State>(call, step, y0, stepper.start_.g, {}, &f.scale).data(),
           out.data());
    if (!(verdict[1] <= 0)) [[unlikely]] {
      stepper.check_.forget();
      return false;
    }
    evaluator.count += tableau.stages + (f.needs_dense_output ? 3 : 1);
    ++f.jacobian.count;
    ++f.matrix.count;
    f.recorded_shift = 1 / (tableau.gamma * step.h);
    error = verdict[0];
    return true;
  }

 private:
  static ODESTEP_COLD Kernel make(const CompiledEquations& equations, bool checks_dense_output) {
    const auto rows = [](const auto& matrix) {
      return std::vector<const double*>(std::begin(matrix), std::end(matrix));
    };
    return Recorder::kernel(equations,
                            {tableau.stages, tableau.dense_terms, tableau.gamma, tableau.c,
                             tableau.d, rows(tableau.a), rows(tableau.C), rows(tableau.H)},
                            checks_dense_output);
  }
};

}  // namespace odestep::detail
