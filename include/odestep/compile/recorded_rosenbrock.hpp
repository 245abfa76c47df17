// A whole attempt of a Rosenbrock method as one kernel. Its result rests on the linear solves, so
// one round of iterative refinement tells whether those were accurate.
#pragma once

#include <array>
#include <iterator>
#include <vector>

#include "../methods/implicit/rosenbrock.hpp"
#include "recorded_attempt.hpp"

namespace odestep::detail {

/// A RosenbrockTableau of any size, with its matrices as rows.
struct RosenbrockCoefficients {
  double gamma;
  const double* c;
  const double* d;
  std::vector<const double*> a, C, H;
};

/// The stages follow the attempt's outputs. The dense output is checked if H has rows.
inline void record_rosenbrock(RecordedAttempt& attempt, const RosenbrockCoefficients& method) {
  using State = Vec<Expression>;
  const StepInputs& in = attempt.in;
  const Index size = attempt.size;
  const Expression& h = attempt.h;
  const Expression shift = (1 / h) * (1 / method.gamma);
  const auto matrix = attempt.shifted(shift);
  const RecordedLu<Expression> factors(matrix);
  const State zero = State::Zero(size);

  std::vector<State> u;
  // The newest stage comes last, so that only one multiply-add waits for it.
  const auto add = [&](State start, const double* weights, const Expression& scale) {
    const int newest = count(u) - 1;
    for (Index k = 0; k < size; ++k) {
      Expression older = 0;
      for (int j = 0; j < newest; ++j) older += slope_times(weights[j], u[j][k]);
      start[k] = (start[k] + slope_times(older, scale)) +
                 slope_times(slope_times(scale, weights[newest]), u[newest][k]);
    }
    return start;
  };

  State argument = attempt.y0;
  State g = input_vector(slope_array, size);
  State earlier = zero;
  State residual = zero;  // of the sum of the first two stages
  for (int i = 0; i < count(method.a); ++i) {
    if (i > 0) {
      argument =
          method.c[i - 1] == 1 ? State(argument + u.back()) : add(attempt.y0, method.a[i], 1);
      g = in.slope(method.c[i] == 1 ? in.step.last : in.step.t + method.c[i] * h, argument);
      earlier = add(zero, method.C[i], 1 / h);
    }
    State& stage = u.emplace_back(size);
    for (Index k = 0; k < size; ++k) {
      stage[k] =
          (earlier[k] + slope_times(attempt.time_slope[k], slope_times(h, method.d[i]))) + g[k];
      if (i < 2) residual[k] += stage[k];
    }
    factors.solve_in_place(stage.data());
    output_vector(RecordedAttempt::own_outputs + i, stage);
  }
  attempt.y1 = argument + u.back();

  for (Index i = 0; i < size; ++i) {
    for (const auto& [j, entry] : matrix[i]) residual[i] -= slope_times(entry, u[0][j] + u[1][j]);
    earlier[i] = shift * u.back()[i] - earlier[i];
  }
  factors.solve_in_place(residual.data());
  std::vector<State> dense;
  dense.reserve(method.H.size());
  for (const double* weights : method.H) dense.push_back(add(zero, weights, 1));
  attempt.conclude(attempt.squared_norm(u.back()), attempt.squared_norm(residual) - 1e-4, shift,
                   factors, {earlier, g}, dense);
}

template <class Method>
class RecordedRosenbrock {
  static constexpr const auto& tableau = Method::rosenbrock;

 public:
  /// Makes the stepper's attempt. Returns false if it has not.
  template <class Stepper, class System, class State>
  static ODESTEP_HOST_INLINE bool run(Stepper& stepper, System& system,
                                      const StepTimes<double>& step, const State& y0, State& y1,
                                      double& error) {
    const CompiledCall<double>* call = call_for_attempt(system);
    if (call == nullptr) return false;
    const auto& f = system.equations();
    const CompiledEquations& equations = call->equations();
    const Kernel& kernel = equations.kernels.get<Method>(
        [&] { return make(equations, f.needs_dense_output); }, f.needs_dense_output ? 1 : 0);
    if (!kernel.is_native()) return false;

    std::array<double, 2> verdict;
    std::array<double*, RecordedAttempt::own_outputs + tableau.stages> out{
        y1.data(), verdict.data(), stepper.check_.room_for_end(step.last).data()};
    ODESTEP_UNROLL for (int i = 0; i < tableau.stages; ++i) {
      out[RecordedAttempt::own_outputs + i] = stepper.u_[i].data();
    }
    kernel(step_arguments<State>(*call, step, y0, stepper.start_.g, {}, &f.scale).data(),
           out.data());
    if (!(verdict[1] <= 0)) [[unlikely]] {
      stepper.check_.forget();
      return false;
    }
    count_attempt(system, 1 / (tableau.gamma * step.h), tableau.stages - 1, 1);
    error = verdict[0];
    return true;
  }

 private:
  static ODESTEP_COLD Kernel make(const CompiledEquations& equations, bool checks_dense_output) {
    const auto rows = [](const auto& matrix) {
      return std::vector<const double*>(std::begin(matrix), std::end(matrix));
    };
    RosenbrockCoefficients method{tableau.gamma,   tableau.c,       tableau.d,
                                  rows(tableau.a), rows(tableau.C), rows(tableau.H)};
    if (!checks_dense_output) method.H.clear();
    return RecordedAttempt::kernel(
        equations, [&](RecordedAttempt& attempt) { record_rosenbrock(attempt, method); });
  }
};

}  // namespace odestep::detail
