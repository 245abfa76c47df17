// A whole step of an explicit method as one kernel: ExplicitStepper itself runs on Expressions.
#pragma once

#include <array>
#include <type_traits>

#include "../methods/explicit/explicit_stepper.hpp"
#include "compiled_call.hpp"

namespace odestep::detail {

/// What every step's kernel reads. The parameters and modes are where a model's functions have
/// them.
enum StepArgument { times_array, start_array, slope_array, lost_array = 5, rtol_array, atol_array };

template <class State, class Time, class T>
ODESTEP_HOST_INLINE std::array<const double*, 8> step_arguments(const CompiledCall<T>& call,
                                                                const StepTimes<Time>& step,
                                                                const State& y0, const State& slope,
                                                                const T* lost,
                                                                const ErrorScale<State>* scale) {
  return {numbers_of(&step.t),
          numbers_of(y0.data()),
          numbers_of(slope.data()),
          call.parameters(),
          call.mode_values(),
          numbers_of(lost),
          scale != nullptr ? scale->rtol.data() : nullptr,
          scale != nullptr ? numbers_of(scale->atol.data()) : nullptr};
}

/// Those inputs while the step is recorded. It is also the System and the ErrorScale of that step.
struct StepInputs {
  using State = Vec<Expression>;

  const CompiledEquations& equations;
  StepTimes<Expression> step;
  Arguments start;
  State lost;
  State rtol;
  State atol;

  /// At a fixed step the lanes share a clock.
  StepInputs(const CompiledEquations& given, bool shares_clock)
      : equations(given),
        start{given.sizes,
              {},
              input_vector(start_array, given.sizes.state()),
              input_vector(parameter_array, given.sizes.parameters),
              input_vector(mode_array, given.sizes.modes)},
        lost(input_vector(lost_array, start.y.size())),
        rtol(input_vector(rtol_array, start.y.size(), true)),
        atol(input_vector(atol_array, start.y.size())) {
    const State times = input_vector(times_array, 3, shares_clock);
    step = {times[0], times[1], times[2]};
    start.t = step.t;
  }

  State slope(const Expression& t, const State& y) const {
    return equations.slope({start.sizes, t, y, start.parameters, start.modes});
  }

  Expression operator()(Component at, const State& y0, const State& y1) const {
    return at(atol) + at(rtol) * max(abs(at(y0)), abs(at(y1)));
  }
};

/// Zero if all are finite, and otherwise NaN.
inline Expression zero_if_finite(const Vec<Expression>& x) {
  Expression sum = 0;
  for (const Expression& each : x) sum += each * 0;
  return sum;
}

template <bool IsSmooth>
struct RecordingSystem {
  static constexpr bool smooth = IsSmooth;
  static constexpr bool separable = true;  // as far as it matters: the real model has been checked
  const StepInputs& inputs;

  const RecordingSystem& model() const { return *this; }
  void operator()(const Expression& t, const Vec<Expression>& y, Vec<Expression>& dydt) const {
    dydt = inputs.slope(t, y);
  }
};

template <class Method>
class RecordedStep {
  using Recorder = ExplicitStepper<Method, Vec<Expression>, Expression>;
  static constexpr int stages = Recorder::stages;
  static constexpr int end_stage = Recorder::end_stage;
  static constexpr int last_stage = std::max(stages - 1, end_stage);
  static constexpr int evaluations = Recorder::step_gives_end_slope ? stages - 1 : stages;
  /// Longer code no longer fits the processor's caches, and gains nothing over a call a stage.
  static constexpr int most_inlined_nodes = 12'000;

  enum { end_output, verdict_output, lost_output, slope_outputs };

 public:
  /// Makes the stepper's attempt, with its error if there is a scale. Returns false if it has not.
  template <class State, class Time, class F, class T>
  static ODESTEP_HOST_INLINE bool run(ExplicitStepper<Method, State, Time>& stepper, F& f,
                                      const ErrorScale<std::type_identity_t<State>>* scale,
                                      const StepTimes<Time>& step, const State& y0, State& y1,
                                      T& error) {
    constexpr bool compensates = Recorder::template compensates<F>;
    constexpr bool shares_clock = !std::is_same_v<Time, T>;
    auto& evaluator = f.evaluator();
    CompiledCall<T>& call = evaluator.compiled;
    if (!call.follow(evaluator.model) || !call.is_smooth()) return false;
    const CompiledEquations& equations = call.equations();
    const auto record = [&] {
      if constexpr (can_write_machine_code) {
        return make<!compensates>(equations, call.lanes, shares_clock, scale != nullptr);
      } else {
        return Kernel(Program{}, call.lanes, InstructionSet::none);
      }
    };
    const Kernel& kernel = equations.kernels.get<Method, T, Time, std::bool_constant<compensates>>(
        record, scale != nullptr ? 1 : 0);
    if (!kernel.is_native()) return false;

    std::array<T, 2> verdict;
    std::array<double*, slope_outputs + Recorder::slopes> out{numbers_of(y1.data()),
                                                              numbers_of(verdict.data())};
    const T* lost = nullptr;
    if constexpr (compensates) {
      stepper.sum_.begin(step.t, y0);
      lost = stepper.sum_.lost.data();
      out[lost_output] = numbers_of(stepper.sum_.end_lost.data());
    }
    ODESTEP_UNROLL_24 for (int i = 1; i <= last_stage; ++i) {
      out[slope_outputs + i] = numbers_of(stepper.k_[i].data());
    }
    kernel(step_arguments(call, step, y0, stepper.k_[0], lost, scale).data(), out.data());
    if constexpr (std::is_same_v<T, double>) {
      if (verdict[1] != 0) [[unlikely]]
        return false;
    }
    evaluator.count += evaluations;
    stepper.knows_end_slope_ = true;
    error = verdict[0];
    return true;
  }

 private:
  template <bool IsSmooth>
  static ODESTEP_COLD Kernel make(const CompiledEquations& equations, int lanes, bool shares_clock,
                                  bool estimates) {
    if (equations.set == InstructionSet::none || !equations.has_slope ||
        (equations.frozen.program().size() + equations.constant_mass.pattern.entries()) * stages >
            most_inlined_nodes) {
      return {Program{}, lanes, InstructionSet::none};
    }
    Recording recording;
    const StepInputs in(equations, shares_clock);
    const Vec<Expression>& y0 = in.start.y;
    RecordingSystem<IsSmooth> f{in};
    Recorder stepper(Method{}, y0.size());
    stepper.k_[0] = input_vector(slope_array, y0.size());
    if constexpr (Recorder::template compensates<decltype(f)>)
      stepper.sum_.lost = stepper.sum_.end_lost = in.lost;

    Vec<Expression> y1 = y0;
    stepper.attempt(f, in.step, y0, y1);
    const Expression error = estimates ? stepper.embedded_error(in, in.step, y0, y1) : 0;
    const Vec<Expression>& end_slope = stepper.end_slope(f, in.step, y1);

    output_vector(end_output, y1);
    recording.output(verdict_output, 0, error);
    if (lanes == 1)
      recording.output(verdict_output, 1,
                       error * 0 + zero_if_finite(y1) + zero_if_finite(end_slope));
    if constexpr (Recorder::template compensates<decltype(f)>)
      output_vector(lost_output, stepper.sum_.end_lost);
    for (int i = 1; i < Recorder::slopes; ++i) {
      const bool is_extra = i >= stages;
      if (is_extra && i != end_stage) continue;
      // A Nystrom method never reads its stages' velocities.
      const bool skips = Recorder::nystrom && i != end_stage;
      for (auto k = static_cast<int>(skips ? equations.sizes.positions : 0); k < y0.size(); ++k)
        recording.output(slope_outputs + i, k, stepper.k_[i][k]);
    }
    return {recording.finish(), lanes, equations.set};
  }
};

}  // namespace odestep::detail
