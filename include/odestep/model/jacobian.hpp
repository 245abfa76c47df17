// A model's Jacobian as a plain matrix.
#pragma once

#include "implicit_system.hpp"

namespace odestep {

/// The derivative of y' in y, for a model of any form. It is exact for a generic model; finite
/// differences start as if each component were of size 1 at least, and go finer where they must. If
/// the model cannot be evaluated, or its mass matrix is singular, the entries are NaN.
template <class Model, detail::EigenVector State>
auto jacobian(Model model, detail::Arithmetic auto t, const State& state) {
  using namespace detail;
  using T = ScalarOf<State>;
  using Vector = VecOf<State>;
  const Vector y = state.matrix();
  const Index size = y.size();
  Mat<T, size_of<State>> result(size, size);
  result.fill(not_a_number<T>());

  ImplicitSystem<Model, Vector> f(std::move(model), y);
  Vector column = Vector::Constant(size, difference_share<T>);
  f.set_tolerances({column, column});
  if (f.prepare() || f.is_singular()) return result;
  f.right_side(static_cast<T>(t), y, column);
  if (!all_finite(column) || !f.linearise(static_cast<T>(t), y, column)) return result;

  const Index n = f.mechanical ? size / 2 : size;
  result.setZero();
  for (Index i = 0; i < n; ++i) {
    if (f.mechanical) result(i, n + i) = 1;
    for (int block = 0; block * n < size; ++block) {
      f.jacobian().for_each_in_row(
          block, i, [&](Index j, T slope) { result(size - n + i, block * n + j) = slope; });
    }
  }
  for (Index j = 0; f.has_mass && j < size; ++j) {
    column = result.col(j);
    f.divide_by_mass(static_cast<T>(t), y, column);
    result.col(j) = column;
  }
  return result;
}

}  // namespace odestep
