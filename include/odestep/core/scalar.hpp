// What generic code may ask of a scalar: a plain or complex number, or a pack of numbers.
#pragma once

#include <Eigen/Core>
#include <complex>
#include <cstring>
#include <limits>
#include <type_traits>

#include "compiler.hpp"

// What each of the library's own numbers overloads.
// clang-format off
#define ODESTEP_FOR_ARITHMETIC(X) X(+) X(-) X(*) X(/)
#define ODESTEP_FOR_COMPARISONS(X) X(<) X(<=) X(>) X(>=) X(==) X(!=)
#define ODESTEP_FOR_ELEMENTARY_FUNCTIONS(X) X(acos) X(asin) X(atan) X(ceil) X(cosh) X(exp) \
  X(expm1) X(floor) X(log) X(log1p) X(sinh) X(tan) X(tanh)
// clang-format on

namespace odestep {
namespace detail {

template <class T>
concept Arithmetic = std::is_arithmetic_v<T>;

/// A class for real numbers of high precision, such as Boost's float128.
template <class T>
concept Multiprecision = std::is_class_v<T> && std::numeric_limits<T>::has_quiet_NaN;

template <class T>
concept RealNumber = Arithmetic<T> || Multiprecision<T>;

/// The kinds are integers, built-in floating point, and multiprecision.
template <class B, class A>
concept OfOtherKind = RealNumber<B> &&
    (Multiprecision<A> != Multiprecision<B> || std::is_integral_v<A> != std::is_integral_v<B>);

template <class T>
inline constexpr bool is_complex = false;
template <class T>
inline constexpr bool is_complex<std::complex<T>> = true;

template <class T>
struct Underlying {
  using Type = typename Underlying<typename T::value_type>::Type;
};
template <RealNumber T>
struct Underlying<T> {
  using Type = T;
};

/// The floating-point type that T is made of.
template <class T>
using FloatOf = typename Underlying<T>::Type;

/// The type of constants for code on T. A multiprecision number need not be constexpr.
template <class T>
using ConstantOf = std::conditional_t<Arithmetic<FloatOf<T>>, FloatOf<T>, long double>;

/// T without its imaginary part. This is the type of a model's time.
template <class T>
using RealOf = typename Eigen::NumTraits<T>::Real;

/// What comparing two T gives: `bool`, or one truth value per lane.
template <class T>
using MaskOf = decltype(std::declval<RealOf<T>>() < std::declval<RealOf<T>>());

template <class T>
inline constexpr ConstantOf<T> epsilon = std::numeric_limits<FloatOf<T>>::epsilon();
template <class T>
requires Multiprecision<FloatOf<T>>
inline constexpr ConstantOf<T> epsilon<T> = [] {
  using Limits = std::numeric_limits<FloatOf<T>>;
  long double unit = 1;
  for (int digit = 1; digit < Limits::digits; ++digit) unit /= Limits::radix;
  return unit;
}();

template <class T>
ODESTEP_INLINE T not_a_number() {
  return T(std::numeric_limits<FloatOf<T>>::quiet_NaN());
}

/// A model's parameter, in the precision of the state's scalar T.
template <class T, class Parameter>
ODESTEP_INLINE auto as(const Parameter& p) {
  if constexpr (RealNumber<Parameter>) {
    return static_cast<FloatOf<T>>(p);
  } else {
    return p;
  }
}

template <class T>
ODESTEP_INLINE RealOf<T> real_part(const T& x) {
  if constexpr (is_complex<T>) {
    return x.real();
  } else {
    return x;
  }
}

template <class T>
ODESTEP_INLINE T conjugate(const T& x) {
  if constexpr (is_complex<T>) {
    return std::conj(x);
  } else {
    return x;
  }
}

template <class T>
ODESTEP_INLINE RealOf<T> squared_size(const T& x) {
  if constexpr (is_complex<T>) {
    return x.real() * x.real() + x.imag() * x.imag();
  } else {
    return x * x;
  }
}

template <class To, class From>
ODESTEP_INLINE To bit_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  std::memcpy(&to, &from, sizeof to);
  return to;
}

}  // namespace detail

namespace math {

// Packs bring their own versions of these, which argument lookup finds.
using std::abs, std::acos, std::asin, std::atan, std::atan2, std::cbrt, std::ceil, std::copysign;
using std::cos, std::cosh, std::exp, std::expm1, std::floor, std::hypot, std::isfinite, std::log;
using std::log1p, std::max, std::min, std::pow, std::sin, std::sinh, std::sqrt, std::tan, std::tanh;

/// Of a number and a constant of a simpler type, as in `max(x, 0)`.
template <detail::RealNumber A, detail::OfOtherKind<A> B>
ODESTEP_INLINE std::common_type_t<A, B> max(const A& a, const B& b) {
  return std::max<std::common_type_t<A, B>>(a, b);
}

/// Of a number and a constant of a simpler type, as in `min(x, 0)`.
template <detail::RealNumber A, detail::OfOtherKind<A> B>
ODESTEP_INLINE std::common_type_t<A, B> min(const A& a, const B& b) {
  return std::min<std::common_type_t<A, B>>(a, b);
}

/// `condition ? a : b`, in a form that also works lane by lane.
template <class A, class B>
ODESTEP_INLINE std::common_type_t<A, B> select(bool condition, const A& a, const B& b) {
  using Common = std::common_type_t<A, B>;
  return condition ? Common(a) : Common(b);
}

/// Whether a comparison holds in some lane, or in all. A plain number has one lane.
ODESTEP_INLINE bool any(bool condition) { return condition; }
/// Whether a comparison holds in every lane.
ODESTEP_INLINE bool all(bool condition) { return condition; }

}  // namespace math

namespace detail {
using namespace math;
using std::isnan, std::ldexp, std::nextafter;

/// A pack, or a number with derivatives.
template <class T>
concept OwnNumber = requires {
  typename T::OwnNumberTag;
};

/// A number, or a truth, that adds to a graph. Its value is not known yet.
template <class T>
concept Records = requires {
  typename T::RecordsTag;
};

/// To such a number a plain one is a constant, and so is a parameter with derivatives of its own.
template <class Number, class Constant>
concept TakesConstant = OwnNumber<Number> &&(std::is_same_v<Constant, FloatOf<Number>> ||
                                             std::is_same_v<Constant, typename Number::value_type>);

template <class T>
ODESTEP_INLINE MaskOf<T> is_finite(const T& x) {
  if constexpr (is_complex<T>) {
    return isfinite(x.real()) && isfinite(x.imag());
  } else {
    return isfinite(x);
  }
}

}  // namespace detail
}  // namespace odestep

// Eigen's hooks for the library's own numbers, and for mixing them with constants as in `A * y`.

template <odestep::detail::OwnNumber Number>
struct Eigen::NumTraits<Number> : Eigen::NumTraits<odestep::detail::FloatOf<Number>> {
  using Real = Number;
  using NonInteger = Number;
  using Nested = Number;
  using Literal = odestep::detail::FloatOf<Number>;
};

template <class A, class B, class Operation>
requires odestep::detail::TakesConstant<A, B> || odestep::detail::TakesConstant<B, A>
struct Eigen::ScalarBinaryOpTraits<A, B, Operation> {
  using ReturnType = std::conditional_t<odestep::detail::TakesConstant<A, B>, A, B>;
};
