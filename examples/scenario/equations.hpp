#pragma once

#include <odestep/autodiff/dual.hpp>
#include <odestep/equations/any_model.hpp>
#include <span>

namespace scenario {

using Dual = odestep::Dual<double, 1>;

template <class T>
using EquationsOn = odestep::detail::AnyModel<odestep::Vec<T>>;

// The side of a Model that the methods see: y' = f(t, y). The long double form serves to measure
// errors that rounding would hide in double, and the dual one carries a small change along.
class Equations : public EquationsOn<double>,
                  public EquationsOn<long double>,
                  public EquationsOn<Dual> {
 public:
  using EquationsOn<double>::operator();
  using EquationsOn<long double>::operator();
  using EquationsOn<Dual>::operator();

  // Why a derivative in double first came out as NaN, where the model knows.
  odestep::detail::Failure first_fault;

 protected:
  ~Equations() = default;
};

template <class T>
odestep::Vec<T> to_vector(std::span<const T> numbers) {
  return odestep::Vec<T>::Map(numbers.data(), std::ssize(numbers));
}

}  // namespace scenario
