// A model's right side and projection on dual numbers: exactly if the model takes them, and by
// central differences if it does not.
#pragma once

#include <type_traits>
#include <utility>

#include "../../core/dual.hpp"
#include "../../model/implicit_system.hpp"

namespace odestep::detail {

template <class Model, class Duals>
class ExactEquations : public System<Model, Duals> {
  using Number = ScalarOf<Duals>;

 public:
  ExactEquations(Model equations, const Duals& like, const Vec<FloatOf<Number>>&)
      : System<Model, Duals>(std::move(equations), like) {}

  static constexpr bool projects = Projects<Model, Duals>;

  Halt project(const Anchor<Duals>& anchor, const Number& t, Duals& y, Projection what) {
    return this->model().project(anchor, t, y, what);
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

  /// The model is smooth over `units` in each component, or over that component's size if more.
  DifferencedEquations(Model equations, const Duals& like, const Vec<T>& units)
      : point_(unset_vector<State>(like.size())),
        ahead_(point_),
        behind_(point_),
        units_(units),
        f_(std::move(equations), point_) {}

  Model& model() { return f_.model(); }
  const Model& model() const { return f_.model(); }
  Halt fault() const { return f_.fault(); }
  void clear_fault() { f_.clear_fault(); }

  Halt prepare() {
    const Halt halt = f_.prepare();
    if constexpr (is_dae) {
      if (!halt && f_.is_singular())
        return refuse("tangents cannot follow algebraic equations; the mass matrix is singular");
    }
    return halt;
  }

  void operator()(const Number& t, const Duals& y, Duals& dydt) {
    const auto rates = [&](Duals& result) {
      differentiate(y, y, result, [&](T, State& out) { f_(t.value, point_, out); });
    };
    if (!calibrated_ && largest_slope(y) > 0) calibrate(rates, dydt);
    rates(dydt);
  }

  Halt project(const Anchor<Duals>& anchor, const Number& t, Duals& y, Projection what) {
    Halt halt;
    Anchor<State> moved(y.size());
    moved.t = anchor.t.value;
    differentiate(Duals(y), anchor.y, y, [&](T shift, State& out) {
      for (Index i = 0; i < out.size(); ++i)
        moved.y[i] = anchor.y[i].value + shift * anchor.y[i].slopes[lane_];
      out = point_;
      note(halt, model().project(moved, t.value, out, what));
    });
    return halt;
  }

 private:
  static T largest_slope(const Duals& x) {
    T largest = 0;
    for (const Number& each : x) {
      for (int lane = 0; lane < Number::directions; ++lane)
        largest = max(largest, abs(each.slopes[lane]));
    }
    return largest;
  }

  /// A model may live on a far smaller scale than `units_`. They shrink until finer ones agree.
  template <class Rates>
  void calibrate(const Rates& rates, Duals coarse) {
    calibrated_ = true;
    const Vec<T> given = units_;
    Duals fine = coarse;
    rates(coarse);
    for (int round = 0; round < 12; ++round) {
      units_ /= 16;
      rates(fine);
      if (all_finite(fine) &&
          largest_slope(fine - coarse) <= sqrt(sqrt(epsilon<T>)) * largest_slope(fine)) {
        // At the first scale where they agree the model is barely resolved, so go well below it.
        units_ = round == 0 ? given : Vec<T>(units_ / 64);
        return;
      }
      coarse = fine;
    }
    units_ = given;
  }

  /// evaluate(shift, out) is the function at `point_`, which is y moved by `shift` tangents. The
  /// tangents of `also` move with them.
  template <class Evaluate>
  void differentiate(const Duals& y, const Duals& also, Duals& result, const Evaluate& evaluate) {
    const auto sample = [&](T shift, State& out) {
      for (Index i = 0; i < y.size(); ++i) point_[i] = y[i].value + shift * y[i].slopes[lane_];
      evaluate(shift, out);
    };
    lane_ = 0;
    sample(0, ahead_);
    for (Index i = 0; i < y.size(); ++i) result[i] = Number(ahead_[i]);
    for (int lane = 0; lane < Number::directions; ++lane) {
      lane_ = lane;
      T reach = 0;
      for (Index i = 0; i < y.size(); ++i) {
        // A large angle still turns once in 2 pi, so the increment grows slower than the size.
        const T root = cbrt(max(T(1), abs(y[i].value) / units_[i]));
        const T length = max(abs(y[i].slopes[lane]), abs(also[i].slopes[lane]));
        reach = max(reach, length / (units_[i] * root * root));
      }
      if (reach == 0) continue;
      const T shift = cbrt(epsilon<T>) / reach;
      sample(shift, ahead_);
      sample(-shift, behind_);
      for (Index i = 0; i < y.size(); ++i)
        result[i] += Number::variable(0, lane) * ((ahead_[i] - behind_[i]) / (2 * shift));
    }
  }

  State point_, ahead_, behind_;
  Vec<T> units_;
  bool calibrated_ = false;
  int lane_ = 0;
  std::conditional_t<is_dae, ImplicitSystem<Model, State>, System<Model, State>> f_;
};

}  // namespace odestep::detail
