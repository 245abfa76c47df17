// A run's equations behind virtual calls. What is rarely needed then compiles once for all models
// with the same type of state, and stays out of the loop over steps.
#pragma once

#include "../run.hpp"

namespace odestep::detail {

template <class State>
class AnyEquations {
 public:
  using Time = FloatOf<ScalarOf<State>>;

  /// y'. Where some equations have no mass, this costs a Jacobian.
  virtual void slope(Time t, const State& y, State& dydt) = 0;
  /// The right side of M y' = g, if the last step was implicit, and otherwise y'.
  virtual void right_side(Time t, const State& y, State& g) = 0;
  /// Replaces a change of the right side by what it does to the result of a step h.
  virtual void respond(Time h, State& change) = 0;

  bool steps_implicitly = false;
  bool has_algebraic_equations = false;

 protected:
  ~AnyEquations() = default;
};

template <class Run>
class EquationsOf final : public AnyEquations<typename Run::State> {
  using State = typename Run::State;
  using Time = typename Run::Time;

 public:
  explicit EquationsOf(Run& run) : run_(run) {
    if constexpr (Run::implicit) {
      this->has_algebraic_equations = run.f.is_singular();
      this->steps_implicitly = run.f.is_factored() && takes_implicit_steps(run);
    }
  }
  EquationsOf(const EquationsOf&) = delete;
  EquationsOf& operator=(const EquationsOf&) = delete;
  /// What went wrong off the solution is no fault of the run's.
  ~EquationsOf() { run_.f.clear_fault(); }

  void slope(Time t, const State& y, State& dydt) override {
    if constexpr (Run::implicit) {
      run_.f.right_side_apart(t, y, dydt);
      run_.f.divide_by_mass(t, y, dydt);
    } else {
      run_.f(t, y, dydt);
    }
  }

  void right_side(Time t, const State& y, State& g) override {
    if constexpr (Run::implicit) {
      if (this->steps_implicitly) return run_.f.right_side_apart(t, y, g);
    }
    slope(t, y, g);
  }

  void respond(Time h, State& change) override {
    if constexpr (Run::implicit) {
      if (this->steps_implicitly) return run_.f.solve(change);
    }
    for (Index i = 0; i < change.size(); ++i) change[i] *= h;
  }

 private:
  Run& run_;
};

/// Where a run stands, and the step that it has just tried or is about to try.
template <class State>
struct Trial {
  using Time = FloatOf<ScalarOf<State>>;

  Time t;
  Time h;  ///< With its sign.
  const State& y;
  const Interval<Time>& interval;

  /// The time after this many steps, but within the interval.
  Time after(Time steps) const {
    const Time time = t + steps * h;
    return interval.direction > 0 ? min(max(time, interval.first), interval.last)
                                  : max(min(time, interval.first), interval.last);
  }
};

/// Work vectors for what looks at a trial.
template <class State>
using Room = std::array<State, 6>;

/// Positive where two numbers point the same way. It cannot underflow as their product could.
template <class T>
RealOf<T> alignment(const T& a, const T& b) {
  return a == T(0) ? 0 : real_part(conjugate(a / abs(a)) * b);
}

}  // namespace odestep::detail
