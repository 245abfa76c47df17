// What all numbers with derivatives have in common. They compare by their `value` alone.
#pragma once

#include <cstdint>
#include <type_traits>

#include "../simd/math.hpp"
#include "branch_trace.hpp"

namespace odestep::detail {

template <class C, class T>
concept ConstantFor = std::is_convertible_v<C, T> && !EigenDense<C>;

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators

template <class Number, class T>
class Differentiable {
 public:
  using value_type = T;
  using OwnNumberTag = void;

#define ODESTEP_ASSIGNMENT(op)                           \
  ODESTEP_INLINE Number& operator op##=(const auto& b) { \
    auto& self = static_cast<Number&>(*this);            \
    return self = self op b;                             \
  }
  ODESTEP_FOR_ARITHMETIC(ODESTEP_ASSIGNMENT)
#undef ODESTEP_ASSIGNMENT

#define ODESTEP_COMPARISON(op)                                                    \
  friend ODESTEP_INLINE MaskOf<T> operator op(const Number& a, const Number& b) { \
    const MaskOf<T> outcome = a.value op b.value;                                 \
    trace_branch(outcome, a, b);                                                  \
    return outcome;                                                               \
  }
  ODESTEP_FOR_COMPARISONS(ODESTEP_COMPARISON)
#undef ODESTEP_COMPARISON

  friend ODESTEP_INLINE Number operator+(const Number& x) { return x; }
  friend ODESTEP_INLINE Number sin(const Number& x) { return sincos(x).sin; }
  friend ODESTEP_INLINE Number cos(const Number& x) { return sincos(x).cos; }
  // These two cannot jump, so they leave no trace.
  friend ODESTEP_INLINE Number min(const Number& a, const Number& b) {
    return select(b.value < a.value, b, a);
  }
  friend ODESTEP_INLINE Number max(const Number& a, const Number& b) {
    return select(a.value < b.value, b, a);
  }
  friend ODESTEP_INLINE MaskOf<T> isfinite(const Number& x) { return is_finite(x.value); }
  friend ODESTEP_INLINE Number copysign(const Number& size, const Number& sign) {
    const T unit = copysign(T(1), sign.value);
    trace_branch(unit, sign, sign);
    return abs(size) * unit;
  }

 protected:
  static ODESTEP_INLINE T lift(const auto& constant) { return T(as<T>(constant)); }

  /// The outcome is a truth or a whole number, and a and b decided it. Only a dual of plain numbers
  /// is traced; any number that is built on one branches through it.
  static ODESTEP_INLINE void trace_branch(const auto& outcome, const Number& a, const Number& b) {
    if constexpr (std::is_floating_point_v<T> && requires { Number::directions; }) {
      if (BranchTrace* const trace = BranchTracer::current()) [[unlikely]] {
        bool moves = false;
        for (int i = 0; i < Number::directions; ++i) moves |= a.slopes[i] != 0 || b.slopes[i] != 0;
        const auto number = static_cast<T>(outcome);
        trace->add(abs(number) < T(1e18) ? static_cast<std::int64_t>(number) : 0, moves);
      }
    }
  }
};

// NOLINTEND(bugprone-macro-parentheses)

/// A number without its derivatives.
ODESTEP_INLINE auto value_of(const auto& x) {
  if constexpr (requires { x.value; }) {
    return value_of(x.value);
  } else {
    return x;
  }
}

}  // namespace odestep::detail
