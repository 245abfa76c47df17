// Radau5's attempt as three kernels: one factors and guesses, one is a round of Newton's iteration,
// and one finishes. A Jacobian costs so little here that each attempt has a new one. If the factors
// are poor for want of pivoting, the iteration does not converge, and the stepper takes over.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "../methods/implicit/radau5.hpp"
#include "recorded_attempt.hpp"

namespace odestep::detail {

class RadauRecorder {
  using State = Vec<Expression>;
  using Complex = ComplexOf<Expression>;
  using K = RadauConstants;

 public:
  enum Part { start, correction, finish, finish_for_dense_output };
  /// After those of every step. At the start the three vectors are the last step's chord and dense
  /// output, and the extra number is the ratio of the steps. Later they are the stages, and the
  /// uncorrected right side.
  enum { vector_inputs = atol_array + 1, factor_input = vector_inputs + 3, extra_input, inputs };
  /// Of the first two parts, after the three stages.
  enum { factor_output = 3, size_output = 3, uncorrected_output };

  static ODESTEP_COLD Kernel kernel(const CompiledEquations& equations, int part) {
    return RecordedAttempt::kernel(equations, [&](RecordedAttempt& attempt) {
      RadauRecorder recorder(attempt, part == start);
      if (part == start) return recorder.guess();
      if (part == correction) return recorder.correct();
      recorder.conclude(part == finish_for_dense_output);
    });
  }

 private:
  RadauRecorder(RecordedAttempt& attempt, bool gives_factors)
      : attempt_(attempt),
        real_(attempt.shifted(shift_)),
        complex_(attempt.shifted(Complex(K::mu[0] * inverse_h_, K::mu[1] * inverse_h_))) {
    Recording& recording = *Recording::current();
    int place = 0;
    const auto pass = [&](Expression& x) {
      if (gives_factors) recording.output(factor_output, place, x);
      x = recording.input(factor_input, place++);
    };
    real_.for_each_number(pass);
    complex_.for_each_number(pass);
    for (int i = 0; i < 3; ++i) z_[i] = input_vector(vector_inputs + i, size_);
    attempt.y1 = attempt.y0 + z_[2];
  }

  static Expression mix(const long double (&weights)[3], const std::array<State, 3>& x, Index k) {
    return slope_times(weights[0], x[0][k]) + slope_times(weights[1], x[1][k]) +
           slope_times(weights[2], x[2][k]);
  }

  void guess() const {
    const auto& [chord, first, second] = z_;
    for (int i = 0; i < 3; ++i) {
      const Expression beyond = K::c[i] * Recording::current()->input(extra_input, 0);
      const Expression s = 1 + beyond;
      for (int k = 0; k < size_; ++k)
        Recording::current()->output(i, k, beyond * (chord[k] - s * (first[k] + s * second[k])));
    }
  }

  void correct() const {
    const StepInputs& in = attempt_.in;
    std::array<State, 3> g;
    for (int i = 0; i < 3; ++i)
      g[i] = in.slope(i == 2 ? in.step.last : in.step.t + K::c[i] * in.step.h, attempt_.y0 + z_[i]);
    output_vector(uncorrected_output, g[2]);

    const auto residual = [&](int i, Index k) {
      return mix(K::to_w[i], g, k) - inverse_h_ * mix(K::rates[i], z_, k);
    };
    std::array<State, 3> w{State(size_), State(size_), State(size_)};
    std::vector<Complex> pair(size_);
    for (Index k = 0; k < size_; ++k) {
      w[0][k] = residual(0, k);
      pair[k] = {residual(1, k), residual(2, k)};
    }
    real_.solve_in_place(w[0].data());
    complex_.solve_in_place(pair.data());
    ErrorNorm<State> norm;
    for (int k = 0; k < size_; ++k) {
      w[1][k] = pair[k].re;
      w[2][k] = pair[k].im;
      Expression square = 0;
      for (int i = 0; i < 3; ++i) {
        Recording::current()->output(i, k, z_[i][k] + mix(K::to_z[i], w, k));
        square += squared_size(w[i][k] * attempt_.inverse_tolerance(k));
      }
      norm.add_square(square);
    }
    Recording::current()->output(size_output, 0, sqrt(norm.squared(size_) * (1 / 3.0)));
  }

  /// The dense output follows the attempt's outputs.
  void conclude(bool checks_dense_output) const {
    std::vector<State> dense(2, State(size_));
    State estimate = input_vector(slope_array, size_);
    State end_slope(size_);
    for (Index k = 0; k < size_; ++k) {
      const auto off_chord = [&](int i) {
        return (z_[i][k] * (1 / K::c[i]) - z_[2][k]) * (1 / (1 - K::c[i]));
      };
      dense[1][k] = (off_chord(1) - off_chord(0)) * (1 / (K::c[1] - K::c[0]));
      dense[0][k] = off_chord(0) - K::c[0] * dense[1][k];
      estimate[k] += mix(K::e, z_, k) * inverse_h_;
      end_slope[k] = (z_[2][k] - dense[0][k] - dense[1][k]) * inverse_h_;
    }
    real_.solve_in_place(estimate.data());
    for (int m = 0; m < 2; ++m) output_vector(RecordedAttempt::own_outputs + m, dense[m]);
    if (!checks_dense_output) dense.clear();
    attempt_.conclude(attempt_.squared_norm(estimate), -1, shift_, real_,
                      {end_slope, input_vector(extra_input, size_)}, dense);
  }

  RecordedAttempt& attempt_;
  Index size_ = attempt_.size;
  Expression inverse_h_ = 1 / attempt_.h;
  Expression shift_ = RadauConstants::gamma * inverse_h_;
  RecordedLu<Expression> real_;
  RecordedLu<Complex> complex_;
  std::array<State, 3> z_;
};

template <class Equations>
class RecordedRadau {
  using State = typename Equations::State;
  using Recorder = RadauRecorder;

 public:
  /// Makes the stepper's attempt. Returns false if it has not.
  static bool run(RadauStepper<Equations>& stepper, auto& system, const StepTimes<double>& step,
                  const State& y0, State& y1, double& error) {
    const CompiledCall<double>* call = call_for_attempt(system);
    if (call == nullptr) return false;
    Equations& f = system.equations();
    const CompiledEquations& equations = call->equations();
    const auto kernel_of = [&](int part) -> const Kernel& {
      return equations.kernels.get<Radau5>([&] { return Recorder::kernel(equations, part); }, part);
    };
    const Kernel& start = kernel_of(Recorder::start);
    if (!start.is_native()) return false;
    const Kernel& correction = kernel_of(Recorder::correction);
    const Kernel& finish =
        kernel_of(f.needs_dense_output ? Recorder::finish_for_dense_output : Recorder::finish);
    if (!correction.is_native() || !finish.is_native()) return false;

    std::array<const double*, Recorder::inputs> in{};
    const auto usual = step_arguments<State>(*call, step, y0, stepper.start_.g, {}, &f.scale);
    std::copy(usual.begin(), usual.end(), in.begin());
    const auto give = [&](const State& first, const State& second, const State& third) {
      in[Recorder::vector_inputs] = first.data();
      in[Recorder::vector_inputs + 1] = second.data();
      in[Recorder::vector_inputs + 2] = third.data();
    };
    auto& z = stepper.z_;
    auto& next = stepper.change_;
    std::vector<double>& factors = stepper.recorded_factors_;
    factors.resize(start.outputs());

    const double ratio = stepper.last_h_ != 0 ? step.h / stepper.last_h_ : 0;
    in[Recorder::extra_input] = &ratio;
    if (ratio != 0) {
      give(stepper.last_chord_, stepper.last_dense_[0], stepper.last_dense_[1]);
    } else {
      give(y0, y0, y0);
    }
    start(in.data(), std::array{z[0].data(), z[1].data(), z[2].data(), factors.data()}.data());

    in[Recorder::factor_input] = factors.data();
    in[Recorder::extra_input] = stepper.check_.uncorrected.data();
    const auto propose = [&] {
      double size = 0;
      give(z[0], z[1], z[2]);
      correction(in.data(), std::array{next[0].data(), next[1].data(), next[2].data(), &size,
                                       stepper.check_.uncorrected.data()}
                                .data());
      return size;
    };
    const auto apply = [&](double) {
      for (int i = 0; i < 3; ++i) exchange(z[i], next[i]);
    };
    const NewtonReport<double> report = iterate(stepper.newton_goal(f), propose, apply);
    if (report.verdict != Newton::converged) return false;

    std::array<double, 2> verdict;
    give(z[0], z[1], z[2]);
    finish(in.data(),
           std::array{y1.data(), verdict.data(), stepper.check_.room_for_end(step.last).data(),
                      stepper.dense_[0].data(), stepper.dense_[1].data()}
               .data());
    // The stepper has a second estimate for an attempt that fails again.
    if (!(verdict[1] <= 0) || (verdict[0] > 1 && stepper.attempts_ > 0)) [[unlikely]] {
      stepper.check_.forget();
      return false;
    }
    count_attempt(system, double(RadauConstants::gamma) / step.h, 3 * report.iterations, 2);
    error = verdict[0];
    return true;
  }
};

}  // namespace odestep::detail
