// What a value is made of, for those that go to a GPU or to another process.
//
// C++20 has no reflection, but an aggregate shows its fields by the initialisers that it accepts:
// S{x, x} compiles if S has two fields and x converts to both. A class with constructors or private
// members shows nothing.
#pragma once

#include <array>
#include <cstddef>
#include <cstdlib>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>

#include "../core/vector.hpp"

namespace odestep::detail {

/// Converts to any type but those that pass the test.
template <template <class> class Test>
struct AnyBut {
  // The qualifiers let a constructor that takes anything win, where the two would be ambiguous.
  template <class T>
  operator T() const&& {
    std::abort();
  }

 private:
  // Were it deleted, clang would go on to initialise T's own first field.
  template <class T>
  requires Test<std::remove_cv_t<T>>::value operator T() const&&;
};

/// Converts to any type, and may throw only if that type passes the test.
template <template <class> class Test>
struct AnyThrowingFor {
  template <class T>
  operator T() const&& noexcept(!Test<std::remove_cv_t<T>>::value) {
    std::abort();
  }
};

template <class>
struct Never : std::false_type {};

template <class T, template <class> class Test, std::size_t... I>
constexpr bool accepts(std::index_sequence<I...>) {
  return requires { T{std::conditional_t<I == 0, AnyBut<Test>, AnyBut<Test>>{}...}; };
}

template <class T, template <class> class Test, std::size_t... I>
constexpr bool may_throw(std::index_sequence<I...>) {
  using Any = AnyThrowingFor<Test>;
  return !requires {
    {
      T { std::conditional_t<I == 0, Any, Any>{}... }
    }
    noexcept;
  };
}

/// The most initialisers that T accepts, which is one for each base, field or element of an array.
template <class T, std::size_t Known = 0, std::size_t Stride = 1>
constexpr std::size_t count_initialisers() {
  if constexpr (accepts<T, Never>(std::make_index_sequence<Known + Stride>{})) {
    return count_initialisers<T, Known + Stride, 2 * Stride>();
  } else if constexpr (Stride > 1) {
    return count_initialisers<T, Known>();
  } else if constexpr (Known < 64 && !accepts<T, Never>(std::make_index_sequence<Known>{})) {
    return count_initialisers<T, Known + 1>();  // a later field has no default
  } else {
    return Known;
  }
}

/// Whether T is an aggregate with a base or a field that passes the test.
template <template <class> class Test, class T>
constexpr bool has_field() {
  if constexpr (std::is_aggregate_v<T>) {
    constexpr std::make_index_sequence<count_initialisers<T>()> all;
    // Where a conversion is refused, nvcc goes on to the field's own fields, and so needs the
    // second sign. That one alone would be hidden by a field whose constructor may throw.
    const bool is_refused = !accepts<T, Test>(all);
    const bool throws = !may_throw<T, Never>(all) && may_throw<T, Test>(all);
    return accepts<T, Never>(all) && (is_refused || throws);
  }
  return false;
}

template <class T>
concept TupleLike = requires {
  std::tuple_size<T>::value;
};

template <template <class> class Test>
struct Within {
  template <class T>
  struct Anywhere : std::bool_constant<Test<T>::value || has_field<Anywhere, T>()> {};

  template <class Item>
  struct Anywhere<std::optional<Item>> : Anywhere<Item> {};
  template <class Item, std::size_t Count>
  struct Anywhere<std::array<Item, Count>> : Anywhere<Item> {};
  template <class First, class Second>
  struct Anywhere<std::pair<First, Second>> : Anywhere<std::tuple<First, Second>> {};
  template <class... Items>
  struct Anywhere<std::tuple<Items...>> : std::disjunction<Anywhere<Items>...> {};
  template <class... Items>
  struct Anywhere<std::variant<Items...>> : Anywhere<std::tuple<Items...>> {};
};

/// Whether T, or any part of it that shows, passes the test.
template <template <class> class Test, class T>
constexpr bool contains() {
  return Within<Test>::template Anywhere<T>::value;
}

template <class T>
concept EigenView = EigenDense<T> && !std::is_base_of_v<typename T::PlainObject, T>;

/// Whether T owns or views memory outside itself, or has virtual functions. This does not ask for
/// "trivially copyable", which would refuse a pair, or a fixed-size vector.
template <class T>
inline constexpr bool refers_elsewhere =
    !std::is_trivially_destructible_v<T> || std::is_polymorphic_v<T> || EigenView<T> ||
    std::ranges::enable_borrowed_range<T>;

template <class Derived>
struct IsBaseOf {
  template <class T>
  struct Test : std::is_base_of<T, Derived> {};
};

/// References to the fields of an aggregate without a base, or nothing if it has more than 16.
/// Empty braces count an array as one field, as a structured binding does.
template <class T>
auto tie_fields(T& value) {
  // NOLINTBEGIN(bugprone-macro-parentheses): the arguments are lists
#define ODESTEP_LIST(...) __VA_ARGS__
#define ODESTEP_TIE(braces, ...)                             \
  else if constexpr (requires { T{ODESTEP_LIST braces}; }) { \
    auto& [__VA_ARGS__] = value;                             \
    return std::tie(__VA_ARGS__);                            \
  }
  // NOLINTEND(bugprone-macro-parentheses)
  // clang-format off
  if constexpr (requires { T{{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}}; }) { return; }
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m,n,o,p)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m,n,o)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m,n)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l,m)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k,l)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j,k)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i,j)
  ODESTEP_TIE(({},{},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h,i)
  ODESTEP_TIE(({},{},{},{},{},{},{},{}), a,b,c,d,e,f,g,h)
  ODESTEP_TIE(({},{},{},{},{},{},{}), a,b,c,d,e,f,g)
  ODESTEP_TIE(({},{},{},{},{},{}), a,b,c,d,e,f)
  ODESTEP_TIE(({},{},{},{},{}), a,b,c,d,e)
  ODESTEP_TIE(({},{},{},{}), a,b,c,d)
  ODESTEP_TIE(({},{},{}), a,b,c)
  ODESTEP_TIE(({},{}), a,b)
  ODESTEP_TIE(({}), a)
  // clang-format on
#undef ODESTEP_TIE
#undef ODESTEP_LIST
}

/// Whether `tie_fields` serves it.
template <class T>
concept Decomposable =
    std::is_class_v<T> && std::is_aggregate_v<T> && !has_field<IsBaseOf<T>::template Test, T>() &&
    !std::is_void_v<decltype(tie_fields(std::declval<T&>()))>;

}  // namespace odestep::detail
