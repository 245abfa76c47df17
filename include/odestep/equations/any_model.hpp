// A model without its type. What sees a model through these interfaces is compiled once for all
// models with the same type of state.
#pragma once

#include "../core/status.hpp"
#include "../model/state_layout.hpp"

namespace odestep::detail {

/// y' = f(t, y).
template <class State>
class AnyModel {
 public:
  virtual void operator()(RealOf<ScalarOf<State>> t, const State& y, State& dydt) = 0;

 protected:
  ~AnyModel() = default;
};

/// Refers to a System or the like. What goes wrong on a look beside the solution is no fault of the
/// run's, so only a stepper keeps that.
template <class F, bool KeepsFault = false>
class ErasedModel final : public AnyModel<typename F::State> {
  using State = typename F::State;

 public:
  explicit ErasedModel(F& f) : f_(f) {}
  ErasedModel(const ErasedModel&) = delete;
  ErasedModel& operator=(const ErasedModel&) = delete;
  ~ErasedModel() {
    if (!KeepsFault) f_.clear_fault();
  }

  void operator()(RealOf<ScalarOf<State>> t, const State& y, State& dydt) override {
    f_(t, y, dydt);
  }

 private:
  F& f_;
};

ODESTEP_BEGIN_SHARED
/// The way back: an AnyModel as a first-order model that any method takes.
template <class State, bool IsSmooth = false>
struct ModelReference {
  static constexpr bool smooth = IsSmooth;
  AnyModel<State>* model = nullptr;

  // Marked only so that nvcc does not take it for a user's model that lacks the mark.
  ODESTEP_HOST_DEVICE void operator()(RealOf<ScalarOf<State>> t, const State& y,
                                      State& dydt) const {
    (*model)(t, y, dydt);
  }
};
ODESTEP_END_SHARED

/// M y' = g(t, y), with the sources of its Jacobian. `Jacobian` is DenseJacobian or SparseJacobian.
template <class State, class Jacobian>
class AnyDifferentiableModel {
  using T = ScalarOf<State>;
  using Rows = typename Jacobian::Layout::Rows;

 public:
  virtual void right_side(T t, const State& y, State& g) = 0;
  /// g[i] at t[i] and y + z[i], for three stages of a short state, where calls would add up.
  virtual void right_sides(const T* t, const State& y, const State* z, State* g) = 0;
  /// The second half of a mechanical model's g.
  virtual void force(T t, const Rows& q, const Rows& v, Rows& out) = 0;
  /// Replaces g by M^-1 g, unless M is singular.
  virtual void divide_by_mass(State& g) = 0;
  /// For a model that gives its own Jacobian. A compiled one gives dg/dt too.
  virtual Failure read_jacobian(T t, const State& y, typename Jacobian::Entries& entries,
                                State& time_slope) = 0;
  /// For a generic model: evaluates it once on dual numbers.
  virtual void differentiate(typename Jacobian::DualPass& pass) = 0;
  /// Why the last evaluation or step has failed, if it has.
  virtual Failure& first_fault() = 0;

 protected:
  ~AnyDifferentiableModel() = default;
};

}  // namespace odestep::detail
