// A model's right side and projection on dual numbers: exactly if the model takes them, and by
// central differences if it does not.
#pragma once

#include <utility>

#include "../../autodiff/dual.hpp"
#include "../../equations/implicit_system.hpp"
#include "../../model/hooks.hpp"
#include "difference_units.hpp"

namespace odestep::detail {

template <class ModelType, class Duals>
struct ExactEquations {
  using Model = ModelType;
  using State = Duals;
  using Number = ScalarOf<Duals>;

  ExactEquations(Model model, const Duals& like, const DifferenceUnits<FloatOf<Number>>*)
      : system(std::move(model), like) {}

  /// y', or for a dae M y'.
  void operator()(const Number& t, const Duals& y, Duals& dydt) {
    if constexpr (form_of<Model, Duals> == Form::dae) {
      system.right_side(t, y, dydt);
    } else {
      system(t, y, dydt);
    }
  }
  Failure on_restart(const Number& t, Duals& y) { return system.model().on_restart(t, y); }
  Failure project(const RestartPoint<Duals>& restart, const Number& t, Duals& y) {
    return system.model().project(restart, t, y);
  }
  Failure on_accept(const Number& t, const Duals& y, FloatOf<Number> h) {
    return system.model().on_accept(t, y, h, [&](Duals& dydt) { system(t, y, dydt); });
  }

  System<Model, Duals> system;
};

template <class ModelType, class Duals>
class DifferencedEquations {
  using Number = ScalarOf<Duals>;
  using T = FloatOf<Number>;

 public:
  using Model = ModelType;
  using State = Vec<T, size_of<Duals>>;

  DifferencedEquations(Model model, const Duals& like, const DifferenceUnits<T>* units)
      : system(std::move(model), unset_vector<State>(like.size())),
        point_(unset_vector<State>(like.size())),
        ahead_(point_),
        behind_(point_),
        units_(units) {}

  void operator()(const Number& t, const Duals& y, Duals& dydt) {
    differentiate(y, y, dydt, [&](T, State& out) { system(t.value, point_, out); });
  }

  Failure on_restart(const Number& t, Duals& y) {
    Failure failure;
    const Duals before = y;
    differentiate(before, before, y, [&](T, State& out) {
      out = point_;
      keep_first(failure, system.model().on_restart(t.value, out));
    });
    return failure;
  }

  Failure project(const RestartPoint<Duals>& restart, const Number& t, Duals& y) {
    Failure failure;
    RestartPoint<State> moved(y.size());
    moved.t = restart.t.value;
    differentiate(Duals(y), restart.y, y, [&](T shift, State& out) {
      for (Index i = 0; i < out.size(); ++i)
        moved.y[i] = restart.y[i].value + shift * tangent(restart.y, i);
      out = point_;
      keep_first(failure, system.model().project(moved, t.value, out));
    });
    return failure;
  }

  Failure on_accept(const Number& t, const Duals& y, T h) {
    for (Index i = 0; i < y.size(); ++i) point_[i] = y[i].value;
    const auto slope = [&](State& dydt) { system(t.value, point_, dydt); };
    return system.model().on_accept(t.value, point_, h, slope);
  }

  SystemFor<Model, State> system;

 private:
  /// The part of a tangent that is being differenced.
  T tangent(const Duals& x, Index i) const {
    return units_->of(i) == unit_ ? x[i].slopes[lane_] : 0;
  }

  /// evaluate(shift, out) is the function at `point_`, which is y moved by `shift` tangents. The
  /// tangents of `also` move with them.
  void differentiate(const Duals& y, const Duals& also, Duals& result, const auto& evaluate) {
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
};

}  // namespace odestep::detail
