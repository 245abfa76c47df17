// What all numbers with derivatives have in common. They compare by their `value` alone.
#pragma once

#include <type_traits>

#include "math.hpp"

namespace odestep::detail {

template <class C, class T>
concept ConstantFor = std::is_convertible_v<C, T> && !EigenDense<C>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators

template <class Number, class T>
class Differentiable {
 public:
  using value_type = T;

#define ODESTEP_ASSIGNMENT(op)                           \
  ODESTEP_INLINE Number& operator op##=(const auto& b) { \
    auto& self = static_cast<Number&>(*this);            \
    return self = self op b;                             \
  }
  ODESTEP_ASSIGNMENT(+)
  ODESTEP_ASSIGNMENT(-)
  ODESTEP_ASSIGNMENT(*)
  ODESTEP_ASSIGNMENT(/)
#undef ODESTEP_ASSIGNMENT

#define ODESTEP_COMPARISON(op)                                                    \
  friend ODESTEP_INLINE MaskOf<T> operator op(const Number& a, const Number& b) { \
    return a.value op b.value;                                                    \
  }
  ODESTEP_COMPARISON(<)
  ODESTEP_COMPARISON(<=)
  ODESTEP_COMPARISON(>)
  ODESTEP_COMPARISON(>=)
  ODESTEP_COMPARISON(==)
  ODESTEP_COMPARISON(!=)
#undef ODESTEP_COMPARISON

  friend ODESTEP_INLINE Number operator+(const Number& x) { return x; }
  friend ODESTEP_INLINE Number min(const Number& a, const Number& b) { return select(b < a, b, a); }
  friend ODESTEP_INLINE Number max(const Number& a, const Number& b) { return select(a < b, b, a); }
  friend ODESTEP_INLINE MaskOf<T> isfinite(const Number& x) { return is_finite(x.value); }
  friend ODESTEP_INLINE Number copysign(const Number& size, const Number& sign) {
    return abs(size) * copysign(T(1), sign.value);
  }

 protected:
  static ODESTEP_INLINE T lift(const auto& constant) { return T(as<T>(constant)); }
};

// NOLINTEND(bugprone-macro-parentheses)

/// A number without its derivatives.
template <class T>
ODESTEP_INLINE auto value_of(const T& x) {
  if constexpr (requires { x.value; }) {
    return value_of(x.value);
  } else {
    return x;
  }
}

/// Eigen's hooks for such a scalar, and for mixing it with plain numbers as in `A * y`.
template <class Number>
struct DifferentiableTraits : Eigen::NumTraits<FloatOf<Number>> {
  using Real = Number;
  using NonInteger = Number;
  using Nested = Number;
  using Literal = FloatOf<Number>;
};

template <class Number>
struct Yields {
  using ReturnType = Number;
};

}  // namespace odestep::detail
