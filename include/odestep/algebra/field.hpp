// Arithmetic for solvers that serve real and complex matrices. std::complex's own product and
// quotient go through library calls that look after infinities, at several times the cost.
#pragma once

#include <complex>

#include "../core/scalar.hpp"

namespace odestep::detail {

template <class A, class B>
ODESTEP_HOST_INLINE auto times(const A& a, const B& b) {
  if constexpr (is_complex<A> && is_complex<B>) {
    return A(a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real());
  } else {
    return a * b;
  }
}

/// Within a factor of 1.5 of the absolute value.
template <class S>
ODESTEP_HOST_INLINE RealOf<S> magnitude(const S& x) {
  if constexpr (is_complex<S>) {
    return abs(x.real()) + abs(x.imag());
  } else {
    return abs(x);
  }
}

template <class S>
ODESTEP_HOST_INLINE S reciprocal(const S& x) {
  if constexpr (is_complex<S>) {
    const RealOf<S> shrink = 1 / magnitude(x);  // keeps the square from overflowing
    const S unit = x * shrink;
    return conjugate(unit) * (shrink / squared_size(unit));
  } else {
    return 1 / x;
  }
}

}  // namespace odestep::detail
