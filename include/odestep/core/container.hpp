// States that are not Eigen vectors: std::array, std::vector, and Eigen's matrices and
// two-dimensional arrays. A run works on their entries as one vector, in the order of storage.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>
#include <vector>

#include "vector.hpp"

namespace odestep {
namespace detail {

/// `Like<U, Halves>` is the same kind of container with the scalar U, and with so many halves of
/// this one's entries: 1 for the q or v of a state, 2 for the same size, 4 for the state of a q.
template <class X>
struct ContainerTraits {};

template <class T, std::size_t N>
struct ContainerTraits<std::array<T, N>> {
  static constexpr int size = static_cast<int>(N);
  static constexpr int length = size;
  template <class U, int Halves>
  using Like = std::array<U, N * Halves / 2>;
};

template <class T, class Allocator>
struct ContainerTraits<std::vector<T, Allocator>> {
  static constexpr int size = Dynamic;
  static constexpr int length = size;
  template <class U, int Halves>
  using Like = std::vector<U, typename std::allocator_traits<Allocator>::template rebind_alloc<U>>;
};

/// A matrix is halved into its left and right columns, or if row-major into its top and bottom
/// rows.
template <template <class, int, int, int, int, int> class Dense, class T, int Rows, int Columns,
          int Layout, int MaxRows, int MaxColumns>
struct ContainerTraits<Dense<T, Rows, Columns, Layout, MaxRows, MaxColumns>> {
  static constexpr bool by_rows = (Layout & Eigen::RowMajor) != 0;
  static constexpr int size = Rows == Dynamic || Columns == Dynamic ? Dynamic : Rows * Columns;
  static constexpr int length = by_rows ? Rows : Columns;  ///< What is halved.

  static constexpr int scaled(int count, bool applies, int halves) {
    return applies && count != Dynamic ? count * halves / 2 : count;
  }

  template <class U, int Halves>
  using Like = Dense<U, scaled(Rows, by_rows, Halves), scaled(Columns, !by_rows, Halves), Layout,
                     scaled(MaxRows, by_rows, Halves), scaled(MaxColumns, !by_rows, Halves)>;
};

template <class X>
concept StandardContainer = !EigenDense<X> && requires {
  ContainerTraits<X>::size;
};

template <class X>
concept Container = StandardContainer<X> ||(EigenDense<X> && !EigenVector<X>);

/// The type that holds the value of X, which may be an expression.
template <class X>
struct Plain {
  using Type = X;
};
template <EigenDense X>
struct Plain<X> {
  using Type = typename X::PlainObject;
};
template <class X>
using PlainOf = typename Plain<X>::Type;

template <class X, class U = typename X::value_type, int Halves = 2>
using Like = typename ContainerTraits<X>::template Like<U, Halves>;

/// The Eigen vector that holds a container's entries.
template <class X>
using FlatOf = Vec<typename X::value_type, ContainerTraits<X>::size>;

/// What `Samples<T>` and `Solution<T>` give: T names the state's scalar, or the state's type.
template <class T>
using KeptState = std::conditional_t<StandardContainer<T> || EigenDense<T>, T, Vec<T>>;

/// A container in the shape of x, or of so many halves of it, full of NaN.
template <class U, int Halves = 2, class X>
Like<X, U, Halves> unset_like(const X& x) {
  Like<X, U, Halves> result;
  if constexpr (EigenDense<X>) {
    result.resize(X::IsRowMajor ? x.rows() * Halves / 2 : x.rows(),
                  X::IsRowMajor ? x.cols() : x.cols() * Halves / 2);
  } else if constexpr (ContainerTraits<X>::size == Dynamic) {
    result.resize(x.size() * Halves / 2);
  }
  for (Index i = 0; i < std::ssize(result); ++i) result.data()[i] = not_a_number<U>();
  return result;
}

template <class A, class B>
bool have_one_shape(const A& a, const B& b) {
  if constexpr (EigenDense<A> && EigenDense<B>) return a.rows() == b.rows() && a.cols() == b.cols();
  return std::ssize(a) == std::ssize(b);
}

/// Between a container and an Eigen vector of its size, in either direction.
ODESTEP_HOST_INLINE void copy_entries(const auto& from, auto& to) {
  for (Index i = 0; i < std::ssize(from); ++i) to.data()[i] = from.data()[i];
}

template <class X>
FlatOf<X> flattened(const X& x) {
  auto y = unset_vector<FlatOf<X>>(std::ssize(x));
  copy_entries(x, y);
  return y;
}

/// The entries of y, in the shape of `like`.
template <class Flat, class X>
auto reshaped(const Flat& y, const X& like) {
  auto x = unset_like<ScalarOf<Flat>>(like);
  copy_entries(y, x);
  return x;
}

/// For the functions that take only Eigen vectors.
template <class X>
void refuse_container() {
  constexpr bool is_vector = !Container<X>;
  static_assert(is_vector,
                "odestep: this needs an Eigen vector as its state; only solve, "
                "solve_with_error_estimate and Integrator take other containers");
}

}  // namespace detail

/// The state of a mechanical model, in the same kind of container as q and v. Matrices stand side
/// by side, or if row-major q above v. If their shapes differ the state is empty, which is refused.
template <detail::Container Q, detail::Container V>
auto state(const Q& q, const V& v) {
  using Half = detail::PlainOf<Q>;
  const Half& positions = q;
  const Half& velocities = v;
  const bool fits = detail::have_one_shape(q, v);
  auto y = detail::unset_like<typename Half::value_type, 4>(fits ? positions : Half());
  for (Index i = 0; fits && i < std::ssize(q); ++i) {
    y.data()[i] = positions.data()[i];
    y.data()[std::ssize(q) + i] = velocities.data()[i];
  }
  return y;
}

}  // namespace odestep
