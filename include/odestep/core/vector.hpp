// Short names for Eigen's vectors and matrices, and ways to build them.
#pragma once

#include <Eigen/Core>
#include <cstdint>
#include <type_traits>

#include "scalar.hpp"

namespace odestep {

using Eigen::Dynamic;
using Eigen::Index;

/// A column vector, by default of a size that is set at run time.
template <class T, int Size = Dynamic>
using Vec = Eigen::Matrix<T, Size, 1>;

/// A dense matrix, by default square.
template <class T, int Rows = Dynamic, int Columns = Rows>
using Mat = Eigen::Matrix<T, Rows, Columns>;

namespace detail {

template <class X>
concept EigenDense = requires(const std::remove_cvref_t<X>& x) {
  typename std::remove_cvref_t<X>::PlainObject;
  x.matrix();
};

template <class X>
concept EigenVector = EigenDense<X> && bool(std::remove_cvref_t<X>::IsVectorAtCompileTime);

template <class X>
using ScalarOf = typename std::remove_cvref_t<X>::Scalar;

template <class X>
inline constexpr int size_of = std::remove_cvref_t<X>::SizeAtCompileTime;

/// The column vector that holds the value of a vector expression.
template <class X>
using VecOf = Vec<ScalarOf<X>, size_of<X>>;

constexpr bool sizes_can_match(int a, int b) { return a == Dynamic || b == Dynamic || a == b; }

/// The scalar of a vector with elements of these types: plain numbers give way to richer scalars.
template <class... Elements>
struct CommonScalar;
template <class A>
struct CommonScalar<A> {
  using Type = std::conditional_t<std::is_integral_v<A>, double, A>;
};
template <class A, class B, class... Rest>
struct CommonScalar<A, B, Rest...>
    : CommonScalar<
          typename std::conditional_t<Arithmetic<A> == Arithmetic<B>, std::common_type<A, B>,
                                      std::conditional<Arithmetic<A>, B, A>>::type,
          Rest...> {};

/// Stands in for a member that this kind of model or method does not need.
struct Unused {
  ODESTEP_INLINE explicit Unused(const auto&...) {}
};

template <bool Needed, class Member>
using MemberIf = std::conditional_t<Needed, Member, Unused>;

/// From 1 to 2, with no pattern in k that a model could share.
template <class T>
ODESTEP_INLINE T pseudo_random(Index k) {
  auto bits = (static_cast<std::uint32_t>(k) + 1) * 0x9E3779B1U;
  bits = (bits ^ (bits >> 15)) * 0x85EBCA6BU;
  return 1 + static_cast<T>(static_cast<int>(bits >> 8)) * T(0x1p-24);
}

/// A work vector. It starts as NaN, so that a component that a model forgets to set is noticed.
template <class Vector>
ODESTEP_INLINE Vector unset_vector(Index size) {
  Vector result;
  const auto unset = not_a_number<ScalarOf<Vector>>();
  if constexpr (size_of<Vector> == Dynamic) {
    result.setConstant(size, unset);
  } else {
    ODESTEP_UNROLL for (Index i = 0; i < size_of<Vector>; ++i) result.data()[i] = unset;
  }
  return result;
}

}  // namespace detail

/// A fixed-size vector of these elements. Whole numbers alone give a vector of `double`.
template <class... Elements>
ODESTEP_INLINE auto vec(const Elements&... elements) {
  using T = typename detail::CommonScalar<Elements...>::Type;
  Vec<T, sizeof...(Elements)> result;
  Index i = 0;
  ((result[i++] = T(detail::as<T>(elements))), ...);
  return result;
}

}  // namespace odestep
