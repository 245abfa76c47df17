// A run without the types of its model, method and state. What is seldom needed sees a run this
// way, so it is compiled once for each scalar, and stays out of the loop over steps.
#pragma once

#include <algorithm>
#include <utility>

#include "../run.hpp"

namespace odestep::detail {

template <class T>
class AnyIntegrator {
 public:
  using Time = FloatOf<T>;

  /// y'. Where some equations have no mass, this costs a Jacobian.
  virtual void operator()(Time t, const T* y, T* dydt) = 0;
  /// The right side of M y' = g, if the last step was implicit, and otherwise y'.
  virtual void right_side(Time t, const T* y, T* g) = 0;
  /// If the last step was implicit, solves with its real matrix.
  virtual void solve(T* x) = 0;

  /// Starts the stepper afresh at `first`, and tries the step to `to`.
  virtual void attempt(Time first, Time to) = 0;
  virtual void accept(Time to) = 0;
  /// Solves the equations without mass for `other`, on its own branch. Returns whether it could.
  virtual bool solve_algebraic(Time t) = 0;
  /// Goes on from `other` at the time t, with no step between.
  virtual void restart(Time t, Time first) = 0;

 protected:
  ~AnyIntegrator() = default;
};

template <class Run>
class ErasedIntegrator final : public AnyIntegrator<ScalarOf<typename Run::State>> {
  using State = typename Run::State;
  using Time = typename Run::Time;
  using T = ScalarOf<State>;

 public:
  /// The model needs whole vectors, so `in` and `out` stand in for the pointers.
  ErasedIntegrator(Run& run, const ErrorScale<State>& scale, State& in, State& out)
      : run_(run), scale_(scale), in_(in), out_(out) {
    if constexpr (Run::implicit && RunsKernels<typename Run::F>) factor_after_kernel();
    if constexpr (Run::implicit)
      is_implicit = run.f.equations().is_factored() && takes_implicit_steps(run);
  }

  ODESTEP_COLD void operator()(Time t, const T* y, T* dydt) override {
    load(y);
    run_.slope(t, in_, out_);
    store(out_, dydt);
  }

  ODESTEP_COLD void right_side(Time t, const T* y, T* g) override {
    if constexpr (Run::implicit) {
      if (is_implicit) {
        load(y);
        run_.f.equations().model->right_side(t, in_, out_);
        return store(out_, g);
      }
    }
    (*this)(t, y, g);
  }

  ODESTEP_COLD void solve(T* x) override {
    if constexpr (Run::implicit) run_.f.equations().solve_out_of_line(x);
  }

  ODESTEP_COLD void attempt(Time first, Time to) override {
    run_.start(first);
    if constexpr (Run::Stepper::error_order > 1) {
      run_.estimate(to, scale_);
    } else {
      run_.attempt(to);
    }
  }

  ODESTEP_COLD void accept(Time to) override { run_.accept(to); }

  ODESTEP_COLD bool solve_algebraic(Time t) override {
    if constexpr (MayBeSingular<typename Run::F>) {
      ConsistentState state(run_.f.equations(), t, run_.other);
      const bool has_root = state.follow_branch();
      run_.other = state.z;
      return has_root;
    }
    return false;
  }

  ODESTEP_COLD void restart(Time t, Time first) override {
    exchange(run_.y, run_.other);
    run_.t = t;
    run_.start(first);
  }

  bool is_implicit = false;  ///< Whether the last step was.

 private:
  void factor_after_kernel() {
    auto& f = run_.f.equations();
    const T shift = std::exchange(f.recorded_shift, 0);
    if (shift == 0) return;
    f.model->right_side(run_.t, run_.y, out_);
    if (f.linearise(run_.t, run_.y, out_)) f.factor(shift);
  }

  void load(const T* y) { std::copy_n(y, in_.size(), in_.data()); }
  static void store(const State& from, T* to) { std::copy_n(from.data(), from.size(), to); }

  Run& run_;
  const ErrorScale<State>& scale_;
  State& in_;
  State& out_;
};

}  // namespace odestep::detail
