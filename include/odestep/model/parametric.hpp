// A model, an event or a start that is given as a function of a vector of parameters.
#pragma once

#include <type_traits>
#include <utility>

#include "forms.hpp"

namespace odestep {
namespace detail {

template <class Make>
struct Parametric {
  Make make;

  auto with_generic_parts() const { return Parametric<MarkedGeneric<Make>>{{make}}; }
};

template <class X>
inline constexpr bool is_parametric = false;
template <class Make>
inline constexpr bool is_parametric<Parametric<Make>> = true;

/// Whether it can be made from parameters of any scalar: it is fixed, or its function is a generic
/// template.
template <class X>
inline constexpr bool takes_any_parameters = true;
template <class Make>
inline constexpr bool takes_any_parameters<Parametric<Make>> = Generic<Make> && !requires {
  &Make::operator();
};

/// What x is at the parameters p. Anything that is not parametric is itself.
template <class X, class Parameters>
decltype(auto) made(const X& x, const Parameters& p) {
  if constexpr (!is_parametric<X>) {
    return x;
  } else if constexpr (Generic<decltype(x.make)>) {
    return odestep::generic(x.make(p));
  } else {
    return x.make(p);
  }
}

template <class X, class Parameters>
using Made = std::remove_cvref_t<decltype(made(std::declval<const X&>(),
                                               std::declval<const Parameters&>()))>;

}  // namespace detail

/// Stands for the model or event that make(p) returns, where p is a vector of parameters. Within
/// `generic`, p may hold SIMD lanes or dual numbers.
template <class Make>
detail::Parametric<Make> parametric(Make make) {
  return {std::move(make)};
}

}  // namespace odestep
