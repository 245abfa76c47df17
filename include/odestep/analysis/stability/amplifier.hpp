// Runs a stepper on a linear model. This is all of the analysis that depends on the method's type.
// It works in long double, so that a radius can be told from 1 more finely than a run would feel.
#pragma once

#include <functional>
#include <utility>

#include "../../solve/run.hpp"

namespace odestep {
namespace detail::spectral {

using Real = long double;
using Matrix = Mat<Real>;

/// The matrix by which a step h multiplies the state of a linear model without a load. If the
/// method carries an acceleration, that follows the state. A step that fails leaves NaN.
template <class Model, IsMethod Method>
Matrix step_matrix(Model model, const Method& method, Index size, Real h) {
  using State = Vec<Real>;
  using Run = detail::Run<Model, State, Method>;
  State y0 = State::Ones(size);
  State y1 = y0;
  typename Run::F f(std::move(model), y0);
  // With increments of 1, a linear model's finite differences are exact.
  if constexpr (Run::implicit) f.equations().set_tolerances({y0, y0});

  constexpr bool may_remember = requires(typename Run::Stepper stepper) { stepper.memory(); };
  Index carried = 0;
  if constexpr (may_remember) {
    if (typename Run::Stepper(innermost(method), size).has_memory())
      carried = StateLayout<State>(size).rows();
  }
  Matrix matrix(size + carried, size + carried);
  for (Index j = 0; j < size + carried; ++j) {
    typename Run::Stepper stepper(innermost(method), size);
    for (Index i = 0; i < size; ++i) y0[i] = i == j ? 1 : 0;
    stepper.start(f, 0, y0);
    if constexpr (may_remember) {
      for (Index i = 0; i < carried; ++i) stepper.memory()[i] = size + i == j ? 1 : 0;
    }
    stepper.attempt(f, {0, h, h}, y0, y1);
    for (Index i = 0; i < size; ++i) matrix(i, j) = y1[i];
    if constexpr (may_remember) {
      stepper.resume(f, h, y1);
      for (Index i = 0; i < carried; ++i) matrix(size + i, j) = stepper.memory()[i];
    }
  }
  return matrix;
}

/// y' = J y, or its last rows as accelerations. If separable, they leave the velocities out.
template <bool Mechanical, bool Separable>
struct Linearised {
  static constexpr bool separable = Separable;
  const Matrix* J;

  void operator()(Real, const Vec<Real>& y, Vec<Real>& dydt) const requires(!Mechanical) {
    for (Index i = 0; i < y.size(); ++i) dydt[i] = row_times(i, 0, y);
  }

  void acceleration(Real, const Vec<Real>& q, const Vec<Real>& v,
                    Vec<Real>& a) const requires Mechanical {
    const Index n = q.size();
    for (Index i = 0; i < n; ++i) {
      a[i] = row_times(n + i, 0, q) + (Separable ? 0 : row_times(n + i, n, v));
    }
  }

  Real row_times(Index row, Index first, const Vec<Real>& x) const {
    Real sum = 0;
    for (Index j = 0; j < x.size(); ++j) sum += (*J)(row, first + j) * x[j];
    return sum;
  }
};

inline constexpr const char* needs_no_damping =
    "this method is for separable models, so it takes no damping or other force that depends on "
    "the velocity";

/// What the analysis needs to know of a method.
struct ErasedMethod {
  std::function<Matrix(const Matrix& J, Real h)> step{};  ///< `step_matrix` for y' = J y.
  bool mechanical_only = false;
  bool separable_only = false;    ///< If so, `step` ignores the damping in J.
  const char* refusal = nullptr;  ///< Why the method's parameters are refused, if they are.
};

}  // namespace detail::spectral

/// A method without its type. Every method converts to one.
class Amplifier {
 public:
  /// From a function that gives a step's matrix.
  template <detail::IsMethod Method>
  Amplifier(const Method& method)
      : erased_{[method](const Mat<long double>& J, long double h) {
                  using namespace detail::spectral;
                  using Model = Linearised<needs_second_order<Method>, needs_separable<Method>>;
                  return step_matrix(Model{&J}, method, J.rows(), h);
                },
                needs_second_order<Method>, needs_separable<Method>,
                detail::fault_of(detail::innermost(method))} {}

 private:
  friend const detail::spectral::ErasedMethod& erase_type(const Amplifier& method) {
    return method.erased_;
  }

  detail::spectral::ErasedMethod erased_;
};

}  // namespace odestep
