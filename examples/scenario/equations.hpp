#pragma once

#include <odestep/autodiff/dual.hpp>
#include <odestep/equations/any_model.hpp>
#include <span>
#include <vector>

#include "scenario/model.hpp"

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
  const Parsed* parsed = nullptr;  // if they were typed

 protected:
  ~Equations() = default;
};

// It has no unknown, no event and no kernel.
const Parsed& no_equations();

// Column by column. f(y, dydt) runs on duals.
std::vector<double> jacobian_by_duals(State y, const auto& f) {
  odestep::Vec<Dual> x(y.size());
  odestep::Vec<Dual> dxdt(y.size());
  std::vector<double> entries;
  for (odestep::Index j = 0; j < x.size(); ++j) {
    for (odestep::Index i = 0; i < x.size(); ++i) x[i] = Dual::variable(y[i], i == j ? 0 : -1);
    f(x, dxdt);
    for (const Dual& rate : dxdt) entries.push_back(rate.slopes[0]);
  }
  return entries;
}

template <class T>
odestep::Vec<T> to_vector(std::span<const T> numbers) {
  return odestep::Vec<T>::Map(numbers.data(), std::ssize(numbers));
}

}  // namespace scenario
