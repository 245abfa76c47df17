// A model's Jacobian as a plain matrix.
#pragma once

#include "../implicit_system.hpp"
#include "slope_search.hpp"

namespace odestep {
namespace detail {

// These fill the last rows of J, one for each value of the model's right side.

template <class Model, class State, class Matrix>
void fill_by_duals(Model& model, ScalarOf<State> t, const State& y, Index rows, Matrix& J) {
  constexpr int lanes = 8;
  using Number = Dual<ScalarOf<State>, lanes>;
  DualEvaluator<Model, State, Number> evaluate;
  for (Index first = 0; first < y.size(); first += lanes) {
    const auto seed = [&](Index k) { return Number::variable(y[k], static_cast<int>(k - first)); };
    evaluate(model, y.size(), Number(t), seed, [&](const Number* out) {
      for (Index j = first; j < min(first + lanes, y.size()); ++j) {
        for (Index i = 0; i < rows; ++i)
          J(y.size() - rows + i, j) = out[i].slopes[static_cast<int>(j - first)];
      }
    });
  }
}

/// Only the entries that are not finite yet.
template <class F, class State, class Matrix>
void fill_by_differences(F& f, ScalarOf<State> t, const State& y, Index rows, Matrix& J) {
  using T = ScalarOf<State>;
  const T widest_rounding = max(T(1), 4 * epsilon<T> * y.cwiseAbs().maxCoeff());
  for (Index j = 0; j < y.size(); ++j) {
    const auto along = [&](T x) {
      State moved = y;
      moved[j] = x;
      State g = y;
      return value_or_nan<T>(y.size(), [&] {
        f.right_side(t, moved, g);
        return g;
      });
    };
    // Away from zero first, since many models have no value beyond it.
    const T outward = y[j] < 0 ? -1 : 1;
    SlopeSearch<T> first(along, y[j], outward, widest_rounding);
    SlopeSearch<T> second(along, y[j], -outward, widest_rounding);
    for (Index i = y.size() - rows; i < y.size(); ++i) {
      if (!isfinite(J(i, j))) J(i, j) = first.slope(i);
      if (std::isnan(J(i, j))) J(i, j) = second.slope(i);
    }
  }
}

}  // namespace detail

/// The derivative of y' in y, for a model of any form. It is exact for a generic model. Any other
/// gets finite differences, which find each entry's own scale. If the model cannot be evaluated, or
/// its mass matrix is singular, the entries are NaN.
template <class Model, detail::EigenVector State>
auto jacobian(Model model, detail::Arithmetic auto time, const State& state) {
  using namespace detail;
  using T = ScalarOf<State>;
  using Vector = VecOf<State>;
  using Matrix = Mat<T, size_of<State>>;
  const auto t = static_cast<T>(time);
  const Vector y = state.matrix();
  const Index size = y.size();
  const auto unknown = [&] { return Matrix(Matrix::Constant(size, size, not_a_number<T>())); };

  SystemFor<Model, Vector> f(std::move(model), y);
  if (f.prepare() || is_singular(f)) return unknown();
  Vector column = y;
  f.right_side(t, y, column);
  if (!all_finite(column) || !all_finite(y)) return unknown();

  const Index rows = LayoutOf<Model, Vector>(size).rows();
  Matrix J = unknown();
  constexpr Source source = source_of<Model, Vector>;
  if constexpr (source == Source::own) {
    J.setZero();
    const Failure failure = read_own_jacobian(f.model(), t, y, [&](const auto& list) {
      list([&](Index i, Index j, auto slope) { J(size - rows + i, j) = static_cast<T>(slope); });
      return Failure{};
    });
    if (failure) return unknown();
  } else {
    if constexpr (source == Source::duals) fill_by_duals(f.model(), t, y, rows, J);
    fill_by_differences(f, t, y, rows, J);
  }
  for (Index i = 0; i < size - rows; ++i) {
    for (Index j = 0; j < size; ++j) J(i, j) = j == rows + i ? 1 : 0;
  }
  for (Index j = 0; ConstantMass<Model> && j < size; ++j) {
    column = J.col(j);
    f.divide_by_mass(column);
    J.col(j) = column;
  }
  return J;
}

}  // namespace odestep
