// A model's right side and projection on dual numbers: exactly if the model takes them, and by
// central differences if it does not.
#pragma once

#include <type_traits>
#include <utility>

#include "../../autodiff/dual.hpp"
#include "../../equations/implicit_system.hpp"
#include "difference_units.hpp"

namespace odestep::detail {

template <class Model, class Duals>
class ExactEquations : public System<Model, Duals> {
  using Number = ScalarOf<Duals>;

 public:
  ExactEquations(Model equations, const Duals& like, const DifferenceUnits<FloatOf<Number>>*)
      : System<Model, Duals>(std::move(equations), like) {}

  static constexpr bool projects = Projects<Model, Duals>;
  static constexpr bool has_invariant = HasInvariant<Model>;

  Failure project(const RestartPoint<Duals>& anchor, const Number& t, Duals& y, Projection what) {
    return this->model().project(anchor, t, y, what);
  }

  Failure check_conservation(const Number& t, const Duals& y, FloatOf<Number> h) {
    return this->model().check_conservation(t, y, h, [&](Duals& dydt) { (*this)(t, y, dydt); });
  }
};

template <class Model, class Duals>
class DifferencedEquations {
  using Number = ScalarOf<Duals>;
  using T = FloatOf<Number>;
  using State = Vec<T, size_of<Duals>>;
  static constexpr bool is_dae = form_of<Model, State> == Form::dae;

 public:
  static constexpr bool projects = Projects<Model, State>;
  static constexpr bool has_invariant = HasInvariant<Model>;

  DifferencedEquations(Model equations, const Duals& like, const DifferenceUnits<T>* units)
      : point_(unset_vector<State>(like.size())),
        ahead_(point_),
        behind_(point_),
        units_(units),
        f_(std::move(equations), point_) {}

  Model& model() { return f_.model(); }
  const Model& model() const { return f_.model(); }
  Failure fault() const { return f_.fault(); }
  void clear_fault() { f_.clear_fault(); }

  Failure prepare() {
    const Failure failure = f_.prepare();
    if constexpr (is_dae) {
      if (!failure && f_.is_singular())
        return refuse("tangents cannot follow algebraic equations; the mass matrix is singular");
    }
    return failure;
  }

  void operator()(const Number& t, const Duals& y, Duals& dydt) {
    differentiate(y, y, dydt, [&](T, State& out) { f_(t.value, point_, out); });
  }

  Failure check_conservation(const Number& t, const Duals& y, T h) {
    for (Index i = 0; i < y.size(); ++i) point_[i] = y[i].value;
    const auto slope = [&](State& dydt) { f_(t.value, point_, dydt); };
    return model().check_conservation(t.value, point_, h, slope);
  }

  Failure project(const RestartPoint<Duals>& anchor, const Number& t, Duals& y, Projection what) {
    Failure failure;
    RestartPoint<State> moved(y.size());
    moved.t = anchor.t.value;
    differentiate(Duals(y), anchor.y, y, [&](T shift, State& out) {
      for (Index i = 0; i < out.size(); ++i)
        moved.y[i] = anchor.y[i].value + shift * tangent(anchor.y, i);
      out = point_;
      keep_first(failure, model().project(moved, t.value, out, what));
    });
    return failure;
  }

 private:
  /// The part of a tangent that is being differenced.
  T tangent(const Duals& x, Index i) const {
    return units_->of(i) == unit_ ? x[i].slopes[lane_] : 0;
  }

  /// evaluate(shift, out) is the function at `point_`, which is y moved by `shift` tangents. The
  /// tangents of `also` move with them.
  template <class Evaluate>
  void differentiate(const Duals& y, const Duals& also, Duals& result, const Evaluate& evaluate) {
    const auto sample = [&](T shift, State& out) {
      for (Index i = 0; i < y.size(); ++i) point_[i] = y[i].value + shift * tangent(y, i);
      evaluate(shift, out);
    };
    sample(0, ahead_);
    for (Index i = 0; i < y.size(); ++i) result[i] = Number(ahead_[i]);
    for (int lane = 0; lane < Number::directions; ++lane) {
      lane_ = lane;
      // An increment that suits one unit would be lost in the rounding of a larger one.
      for (const T unit : units_->distinct()) {
        unit_ = unit;
        T reach = 0;
        for (Index i = 0; i < y.size(); ++i) {
          const T length = max(abs(tangent(y, i)), abs(tangent(also, i)));
          if (length > 0) reach = max(reach, length / increment_for(unit, y[i].value));
        }
        if (reach == 0) continue;
        const T shift = 1 / reach;
        sample(shift, ahead_);
        sample(-shift, behind_);
        for (Index i = 0; i < y.size(); ++i)
          result[i] += Number::variable(0, lane) * ((ahead_[i] - behind_[i]) / (2 * shift));
      }
    }
  }

  State point_, ahead_, behind_;
  const DifferenceUnits<T>* units_;
  int lane_ = 0;
  T unit_ = 0;
  std::conditional_t<is_dae, ImplicitSystem<Model, State>, System<Model, State>> f_;
};

}  // namespace odestep::detail
