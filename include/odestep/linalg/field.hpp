// Arithmetic for solvers that serve real and complex matrices.
#pragma once

#include <type_traits>

#include "../simd/loops.hpp"

namespace odestep::detail {

/// A complex number, pack or vector, with its two parts kept apart so that each fills registers.
/// std::complex mixes them, and its product looks after infinities at several times the cost.
template <class Part>
struct ComplexOf {
  using value_type = Part;
  Part re, im;

  ComplexOf() = default;
  ODESTEP_INLINE ComplexOf(const Part& x, const Part& y) : re(x), im(y) {}
  ODESTEP_HOST_INLINE explicit ComplexOf(Arithmetic auto x) : re(x), im(0) {}

  ODESTEP_INLINE const Part& real() const { return re; }
  ODESTEP_INLINE const Part& imag() const { return im; }

  ODESTEP_HOST_INLINE ComplexOf operator-() const { return {-re, -im}; }
  ODESTEP_HOST_INLINE ComplexOf operator+(const ComplexOf& b) const {
    return {re + b.re, im + b.im};
  }
  ODESTEP_HOST_INLINE void operator+=(const ComplexOf& b) { *this = *this + b; }
  ODESTEP_HOST_INLINE void operator-=(const ComplexOf& b) { *this = *this - b; }
  ODESTEP_HOST_INLINE bool operator==(const ComplexOf& b) const { return re == b.re && im == b.im; }
};

template <class Part>
inline constexpr bool is_complex<ComplexOf<Part>> = true;

template <class Part, class B>
ODESTEP_HOST_INLINE ComplexOf<Part> operator-(const ComplexOf<Part>& a, const B& b) {
  if constexpr (is_complex<B>) {
    return {a.re - b.re, a.im - b.im};
  } else {
    return {a.re - b, a.im};
  }
}

template <class Part, class B>
ODESTEP_HOST_INLINE auto operator*(const ComplexOf<Part>& a, const B& b) {
  if constexpr (is_complex<B>) {
    return ComplexOf(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re);
  } else {
    return ComplexOf(a.re * b, a.im * b);
  }
}

/// Within a factor of 1.5 of the absolute value.
template <class S>
ODESTEP_HOST_INLINE auto magnitude(const S& x) {
  if constexpr (is_complex<S>) {
    return abs(x.real()) + abs(x.imag());
  } else {
    return abs(x);
  }
}

template <class S>
ODESTEP_HOST_INLINE S reciprocal(const S& x) {
  if constexpr (is_complex<S>) {
    const auto square = squared_size(x);
    using Limits = std::numeric_limits<FloatOf<S>>;
    if (all_lanes(square > Limits::min() && square < 1 / Limits::min())) [[likely]]
      return S(x.real(), -x.imag()) * (1 / square);
    const auto shrink = 1 / magnitude(x);
    const S unit = x * shrink;
    return S(unit.real(), -unit.imag()) * (shrink / squared_size(unit));
  } else {
    return 1 / x;
  }
}

/// A vector's numbers, by their address. The compiler keeps that in a register through a loop,
/// whereas it would look up a vector's own after every store.
template <class T>
struct View {
  T* first;
  ODESTEP_INLINE T* data() const { return first; }
};

/// A Vector of real numbers, or two if S is complex.
template <class S, class Vector>
using PartsOf = std::conditional_t<is_complex<S>, ComplexOf<Vector>, Vector>;

template <class S>
using ViewOf = PartsOf<S, View<FloatOf<S>>>;

/// The numbers from `first` on.
template <class Vector>
ODESTEP_INLINE auto view(Vector& x, Index first = 0) {
  if constexpr (is_complex<std::remove_const_t<Vector>>) {
    return ComplexOf(view(x.re, first), view(x.im, first));
  } else {
    return View<std::remove_pointer_t<decltype(x.data())>>{x.data() + first};
  }
}

template <class Vector>
void fill_with_zeros(Vector& x, Index size) {
  if constexpr (is_complex<Vector>) {
    fill_with_zeros(x.re, size);
    fill_with_zeros(x.im, size);
  } else {
    make_room(x, size);
    set_all(x, ScalarOf<Vector>(0));
  }
}

// As at(x) and at.set(x, value), for a vector that may be complex.

template <class Place, class Vector>
ODESTEP_HOST_INLINE auto peek(Place at, const Vector& x) {
  if constexpr (is_complex<Vector>) {
    return ComplexOf(at(x.re), at(x.im));
  } else {
    return at(x);
  }
}

template <class Place, class Vector, class Value>
ODESTEP_HOST_INLINE void put(Place at, Vector& x, const Value& value) {
  if constexpr (is_complex<Value>) {
    at.set(x.re, value.re);
    at.set(x.im, value.im);
  } else {
    at.set(x, value);
  }
}

}  // namespace odestep::detail

template <class Part>
struct Eigen::NumTraits<odestep::detail::ComplexOf<Part>> {
  using Real = Part;
};
