// A model for an implicit method: its System, and the ImplicitEquations that see it without its
// type. Only this is compiled anew for each model.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "consistent_state.hpp"
#include "system.hpp"

namespace odestep::detail {

template <class Model, class State>
using ImplicitEquationsOf =
    ImplicitEquations<State, is_mechanical(form_of<Model, State>),
                      form_of<Model, State> == Form::dae || HasOptionalMass<Model> ||
                          (form_of<Model, State> == Form::mass_matrix && ConstantMass<Model>)>;

template <class Model, class StateType>
class ImplicitSystem final : public ImplicitEquationsOf<Model, StateType>::Model {
 public:
  using State = StateType;
  using Equations = ImplicitEquationsOf<Model, State>;
  static constexpr bool mechanical = Equations::mechanical;
  static constexpr bool smooth = Smooth<Model>;

 private:
  using T = ScalarOf<State>;
  using Jacobian = typename JacobianProvider<State, mechanical>::Jacobian;
  using DualPass = typename Jacobian::DualPass;
  using Rows = typename Equations::Layout::Rows;
  static constexpr Source source = HasKernels<Model, T> && source_of<Model, State> != Source::own
                                       ? Source::graph
                                       : source_of<Model, State>;

 public:
  ImplicitSystem(Model given, const State& like)
      : system_(std::move(given), like), equations_(like.size(), source, LinearModel<Model>) {
    if constexpr (Equations::has_mass) static_cast<void>(prepare());
  }

  /// They are pointed at the model each time, so that a copy of the system has its own.
  ODESTEP_HOST_INLINE Equations& equations() {
    equations_.model = this;
    return equations_;
  }
  const Equations& equations() const { return equations_; }
  ODESTEP_HOST_INLINE operator Equations&() { return equations(); }

  // As in System.

  ODESTEP_HOST_INLINE void operator()(T t, const State& y, State& dydt) {
    if constexpr (HasOptionalMass<Model>) {
      evaluator().right_side(t, y, dydt);
      if (equations_.mass.is_singular()) equations().divide_by_mass(t, y, dydt);
    } else if constexpr (Equations::has_mass) {
      equations()(t, y, dydt);
    } else {
      system_(t, y, dydt);
    }
  }

  Failure prepare() requires HasOptionalMass<Model> {
    clear_fault();
    if (const Failure failure = check_model(model(), equations_.layout)) return failure;
    const SparseMatrix<T>& mass = model().optional_mass();
    if (mass.rows() == 0) return equations_.mass.is_identity() ? Failure{} : mass_of_wrong_size;
    if (refresh(equations_.mass.matrix, mass)) mass_verdict_ = equations_.adopt_mass(true);
    return mass_verdict_;
  }

  Failure prepare() {
    const Failure failure = system_.prepare();
    if constexpr (LinearModel<Model>) {
      if (matrices_ != model().matrices()) equations_.jacobian.is_current = false;
      matrices_ = model().matrices();
    }
    if constexpr (Equations::has_mass) {
      if (failure && failure.status != Status::not_positive_definite) return failure;
      const Index n = equations_.layout.rows();
      if (model().mass.rows() != n || model().mass.cols() != n) return mass_of_wrong_size;
      if (refresh(equations_.mass.matrix, model().mass))
        mass_verdict_ = equations_.adopt_mass(!failure);
      return mass_verdict_;
    }
    return failure;
  }

  ODESTEP_HOST_INLINE Evaluator<Model, State>& evaluator() { return system_.evaluator(); }
  Model& model() { return system_.model(); }
  const Model& model() const { return system_.model(); }
  std::int64_t evaluations() const { return system_.evaluations(); }
  Failure fault() const { return system_.fault(); }
  void clear_fault() { system_.clear_fault(); }

  /// The run is about to go from `first` to `last`. Moves the unknowns without mass until the
  /// equations without mass hold. After a failure y is as it was.
  Failure make_consistent(T first, T last, State& y) {
    equations_.first_time = first;
    equations_.last_time = last;
    if constexpr (Equations::has_mass) {
      if (!equations_.mass.is_singular()) return {};
      ConsistentState state(equations(), first, y);
      if (const Failure failure = state.solve()) return failure;
      y = state.z;
    }
    return {};
  }

  // As AnyDifferentiableModel.

  ODESTEP_HOST_INLINE void right_side(T t, const State& y, State& g) override {
    evaluator().right_side(t, y, g);
  }

  void right_sides(const T* t, const State& y, const State* z, State* g) override {
    if constexpr (is_short(size_of<State>)) {
      for (int i = 0; i < 3; ++i) {
        State point;
        for_each_place<State>(y.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
          at.set(point, kept_apart(at(y) + at(z[i])));
        });
        right_side(t[i], point, g[i]);
      }
    }
  }

  void force(T t, const Rows& q, const Rows& v, Rows& out) override {
    if constexpr (mechanical) evaluator().rows(out, t, q, v);
  }

  void divide_by_mass(State& g) override {
    if constexpr (form_of<Model, State> == Form::dae) {
      equations_.mass.algebraic.divide(equations_.jacobian.entries(), nullptr, nullptr, g.data());
    } else if constexpr (Equations::has_mass) {
      system_.divide_by_mass(g);
    }
  }

  Failure read_jacobian(T t, const State& y, typename Jacobian::Entries& entries,
                        State& time_slope) override {
    if constexpr (source == Source::graph) {
      auto& call = evaluator().compiled;
      if (!call.follow(model())) return jacobian_not_finite;
      ++evaluator().count;
      if (!call.read_jacobian(t, y.data(), entries, time_slope.data())) return jacobian_not_finite;
    }
    if constexpr (source == Source::own) {
      return read_own_jacobian(model(), t, y, [&](const auto& list) {
        entries.read(list);
        return entries.is_finite() ? Failure{} : jacobian_not_finite;
      });
    }
    return {};
  }

  void differentiate(DualPass& pass) override {
    if constexpr (source == Source::duals) {
      ++evaluator().count;
      duals_(
          model(), equations_.layout.size(), pass.time(),
          [&](Index k) ODESTEP_INLINE_LAMBDA { return pass.seed(k); },
          [&](const auto* rows) ODESTEP_INLINE_LAMBDA { pass.read(rows); });
    }
  }

  Failure& first_fault() override { return evaluator().fault; }

 private:
  System<Model, State> system_;
  Equations equations_;
  MemberIf<source == Source::duals, DualEvaluator<Model, State, typename DualPass::Number>> duals_;
  MemberIf<LinearModel<Model>, std::shared_ptr<const void>> matrices_;  // at the last `prepare`
  Failure mass_verdict_;
};

template <class F>
concept MayBeSingular = F::Equations::has_mass;

/// Whether some of a system's equations have no mass.
template <class F>
ODESTEP_HOST_INLINE bool is_singular(const F& f) {
  if constexpr (MayBeSingular<F>) return f.equations().mass.is_singular();
  return false;
}

/// The least that gives a model's y'.
template <class Model, class State>
using SystemFor = std::conditional_t<form_of<Model, State> == Form::dae,
                                     ImplicitSystem<Model, State>, System<Model, State>>;

}  // namespace odestep::detail
