// Gauss's iteration in two kernels, with a stage in each lane. One extrapolates the last step's
// rates, and the other is a whole sweep: the model at the stages, and the stages from its rates.
#pragma once

#include <algorithm>
#include <array>
#include <limits>
#include <utility>

#include "../methods/geometric/gauss.hpp"
#include "record_model.hpp"

namespace odestep::detail {

class SweepRecorder {
  using State = Vec<Expression>;

 public:
  // The parameters and the modes lie between these.
  enum {
    times_in,
    stages_in,
    rates_in,
    start_in = 5,
    lost_in,
    unit_in,
    m_in,
    onward_in,
    b_in,
    c_in
  };
  enum { stages_out, rates_out, terms_out, change_out };

  SweepRecorder(const CompiledEquations& equations, int stages, int lanes, bool is_canonical)
      : equations_(equations),
        stages_(stages),
        lanes_(lanes),
        is_canonical_(is_canonical),
        times_(input_vector(times_in, 2, true)) {}

  Kernel guess() {
    State rates(size());
    for (int k = 0; k < size(); ++k)
      rates[k] =
          mix(onward_in, [&](int j) { return recording_.uniform(rates_in, k * lanes_ + j); });
    if (is_canonical_) output_vector(rates_out, rates.data(), equations_.sizes.positions);
    return update(rates, false);
  }

  Kernel sweep() {
    const ArgumentSizes& sizes = equations_.sizes;
    Arguments x{sizes, times_[0] + times_[1] * recording_.input(c_in, 0),
                input_vector(stages_in, size()),
                input_vector(parameter_array, sizes.parameters, true),
                input_vector(mode_array, sizes.modes, true)};
    const bool has_momenta = is_canonical_ && equations_.switches.empty();
    const State rates = has_momenta ? canonical_rates(x) : equations_.slope(x);
    output_vector(rates_out, rates);
    return update(rates, true);
  }

 private:
  Index size() const { return equations_.sizes.state(); }

  /// As Momenta::improve and Momenta::rate.
  State canonical_rates(Arguments& x) const {
    const Index n = x.sizes.rows;
    const State p = x.y.tail(n);
    x.y.tail(n) = input_vector(rates_in, n);
    const auto found = RecordedDynamics::of(equations_.momentum, x);
    State change = p - found.vector;
    found.factors().solve_in_place(change.data());
    State rates(2 * n);
    for (Index i = 0; i < n; ++i) rates[i] = x.rest()[i] += change[i];
    x.call(equations_.momentum_rate, rates.data() + n);
    return rates;
  }

  // The rest is as in GaussStepper.

  Expression mix(int weights, const auto& value) {
    std::array<Expression, 2> sums{0, 0};
    for (int j = 0; j < stages_; ++j) sums[j % 2] += recording_.input(weights, j) * value(j);
    return sums[0] + sums[1];
  }

  Kernel update(State rates, bool is_sweep) {
    const Expression shares = times_[1] * recording_.input(b_in, 0);
    const auto n = static_cast<int>(is_canonical_ ? 0 : equations_.sizes.positions);
    Expression largest = 0;
    for (const auto& [begin, end] : {std::pair(n, static_cast<int>(size())), std::pair(0, n)}) {
      State terms(size());
      for (int k = begin; k < end; ++k) {
        terms[k] = shares * rates[k];
        recording_.output(terms_out, k, terms[k]);
      }
      for (int k = begin; k < end; ++k) {
        const Expression sum = mix(m_in, [&](int j) { return recording_.lane(terms[k], j); });
        const Expression next =
            recording_.uniform(start_in, k) + (recording_.uniform(lost_in, k) + sum);
        recording_.output(stages_out, k, next);
        if (k < n) continue;
        if (n > 0) rates[k - n] = next;
        const Expression change = abs(next - recording_.input(stages_in, k));
        largest = max(largest, change * recording_.uniform(unit_in, k));
      }
    }
    if (is_sweep) recording_.output(change_out, 0, largest);
    return {recording_.finish(), lanes_, equations_.set};
  }

  Recording recording_;
  const CompiledEquations& equations_;
  int stages_;
  int lanes_;
  bool is_canonical_;
  State times_;
};

template <class State, int Stages, int Lanes>
class RecordedSweeps {
  using Stepper = GaussStepper<State, Stages, Lanes, true>;
  using Table = Eigen::Matrix<double, Lanes, size_of<State>>;
  static constexpr int most_inlined_nodes = 100'000;

 public:
  explicit RecordedSweeps(Index size) {
    spare_stages_.setZero(Lanes, size);
    spare_rates_.setZero(Lanes, size);
  }

  /// As GaussStepper's `guess` and `iterate`. It gives NaN where it does not apply.
  template <class F>
  ODESTEP_HOST_INLINE double iterate(Stepper& own, F& f, const StepTimes<double>& step,
                                     bool extrapolates, const State& y0) {
    auto& evaluator = f.evaluator();
    CompiledCall<double>& call = evaluator.compiled;
    if (!call.follow(evaluator.model) || !call.is_smooth()) return not_a_number<double>();
    const Kernel& guess = kernel<F::canonical>(call.equations(), false);
    const Kernel& sweep = kernel<F::canonical>(call.equations(), true);
    if (!guess.is_native() || !sweep.is_native()) return not_a_number<double>();

    Vec<double, Lanes> changes;
    std::array<const double*, 12> in{&step.t,
                                     nullptr,
                                     own.last_rates_.data(),
                                     call.parameters(),
                                     call.mode_values(),
                                     own.z0_.data(),
                                     own.e0_.data(),
                                     own.unit_.data(),
                                     own.m_[0].data(),
                                     own.onward_[0].data(),
                                     own.b_.data(),
                                     own.c_.data()};
    std::array out{own.stages_.data(), own.rates_.data(), own.terms_.data(), changes.data()};
    if (extrapolates) {
      guess(in.data(), out.data());
    } else {
      own.template guess<F>(false, y0);
      own.template update<F>(step.h * own.b_);
    }

    // No output may lie on an input, so two pairs of tables take turns.
    std::array spare{spare_stages_.data(), spare_rates_.data()};
    const double change = Stepper::converge([&](bool is_first) ODESTEP_INLINE_LAMBDA {
      for (const int k : {0, 1}) {
        in[SweepRecorder::stages_in + k] = out[k];
        std::swap(out[k], spare[k]);
      }
      sweep(in.data(), out.data());
      evaluator.count += Stages;
      if (!is_first) return Stepper::largest_of(changes);
      own.find_units(spare_rates_);
      return std::numeric_limits<double>::max();
    });
    if (out[0] != own.stages_.data()) {
      own.stages_ = spare_stages_;
      own.rates_ = spare_rates_;
    }
    // Every term is part of the first stage.
    double zero = 0;
    Stepper::each(0, own.size(), [&](Index k) ODESTEP_INLINE_LAMBDA {
      zero += 0 * own.stages_.data()[k * Lanes];
    });
    return zero == 0 ? change : not_a_number<double>();
  }

 private:
  template <bool IsCanonical>
  static ODESTEP_HOST_INLINE const Kernel& kernel(const CompiledEquations& equations,
                                                  bool is_sweep) {
    const auto make = [&] {
      if (equations.set == InstructionSet::none || !equations.has_slope ||
          equations.frozen.program().size() + equations.sizes.state() * Stages >
              most_inlined_nodes) {
        return Kernel({}, Lanes, InstructionSet::none);
      }
      SweepRecorder recorder(equations, Stages, Lanes, IsCanonical);
      return is_sweep ? recorder.sweep() : recorder.guess();
    };
    return equations.kernels.get<Gauss<Stages>, std::bool_constant<IsCanonical>>(make,
                                                                                 is_sweep ? 1 : 0);
  }

  Table spare_stages_;
  Table spare_rates_;
};

}  // namespace odestep::detail
