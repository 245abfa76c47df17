// What an observer sees of one accepted step.
#pragma once

#include "../../methods/interpolant.hpp"
#include "../run.hpp"

namespace odestep::detail {

/// Valid only during the observer's call.
template <class Run>
class Step {
  Run& run_;

 public:
  using State = typename Run::State;
  using Time = typename Run::Time;

  ODESTEP_HOST_INLINE Step(Run& run, bool after_pause, bool fitted = false, Failure of_fit = {})
      : run_(run), after_pause_(after_pause), fitted_(fitted), failure_(of_fit) {}

  const Time t0 = run_.step.t;
  const Time t1 = run_.t;
  const State& y0 = run_.other;
  const State& y1 = run_.y;

  /// The solution at a time within the step. Asking for any other fails the run.
  State at(Time t) const {
    State y = y0;
    at(t, y);
    return y;
  }

  /// The same, into an existing vector.
  void at(Time t, State& y) const {
    if (y.size() != y0.size()) y = State(y0);
    if (t == t0 || t == t1) return copy(t == t1 ? y1 : y0, y);
    const Time slack = time_slack(t0, t1);
    if (!(t >= min(t0, t1) - slack && t <= max(t0, t1) + slack)) {
      failure_ = refuse("an observer asked for a time outside the step");
      y.fill(not_a_number<ScalarOf<State>>());
      return;
    }
    state_at((t - t0) / run_.step.h, y);
  }

  // The rest is for the library's own observers and events.

  /// The time at the share s of the step.
  ODESTEP_HOST_INLINE Time time_at(Time s) const { return s >= 1 ? t1 : t0 + s * run_.step.h; }

  ODESTEP_HOST_INLINE void state_at(Time s, State& y) const {
    const auto& terms = dense();
    if (s == 1) return copy(y1, y);
    for_each_chunk<State>(y.size(), [&](auto place) ODESTEP_INLINE_LAMBDA {
      const auto coefficient = [&](int m) ODESTEP_INLINE_LAMBDA { return place(terms[m]); };
      place.set(y,
                interpolate(s, place(y0), place(y1), static_cast<int>(terms.size()), coefficient));
    });
  }

  /// The states at several shares of the step, one in each lane.
  template <class Lanes>
  ODESTEP_HOST_INLINE Vec<Lanes, size_of<State>> states_at(const Lanes& s) const {
    const auto& terms = dense();
    Vec<Lanes, size_of<State>> y;
    for_each_index<size_of<State>>(0, y0.size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      const auto coefficient = [&](int m) ODESTEP_INLINE_LAMBDA { return Lanes(terms[m][i]); };
      y[i] = interpolate(s, Lanes(y0[i]), Lanes(y1[i]), Run::Stepper::dense_terms, coefficient);
    });
    return y;
  }

  const auto& model() const { return run_.f.model(); }

  /// Whether the state or the model may have been changed since the step before.
  bool after_pause() const { return after_pause_; }

  /// The interpolant. Any extra stages are evaluated on the first call.
  ODESTEP_HOST_INLINE const auto& dense() const {
    if constexpr (requires { run_.stepper; }) {
      if (!fitted_) fit();
    }
    return run_.dense;
  }

  /// Why the step must be taken back, if it must.
  ODESTEP_HOST_INLINE Failure failure() const { return failure_; }

 private:
  ODESTEP_OUTLINE void fit() const {
    fitted_ = true;
    run_.stepper.fit(run_.f, run_.step, y0, y1, run_.dense);
    // Anything that is not finite in a coefficient makes their sum so too.
    Total<ScalarOf<State>> total;
    for_each_place<State>(y0.size(), [&](auto place) ODESTEP_INLINE_LAMBDA {
      auto sum = place(run_.dense[0]);
      ODESTEP_UNROLL for (int m = 1; m < Run::Stepper::dense_terms; ++m) sum +=
          place(run_.dense[m]);
      total.add(Time(0) * sum);
    });
    if (!is_finite(total.value()))
      failure_ = run_.non_finite("the model gave NaN or infinity for the dense output");
  }

  bool after_pause_;
  mutable bool fitted_;
  mutable Failure failure_;
};

}  // namespace odestep::detail
