// What the methods see of any Model. For typed equations that is their kernels, switches, events
// and algebraic equations. A model of the catalogue has none of those, and is called through
// Equations, so each method is compiled once for both.
#pragma once

#include <algorithm>
#include <odestep/text/parsed_model.hpp>

#include "scenario/equations.hpp"

namespace scenario {

// q'' = a(t, q, v), from the second half of y'.
template <class T>
struct SecondOrder {
  static constexpr bool smooth = true;

  Equations* equations;
  odestep::Vec<T> y{};
  odestep::Vec<T> dydt{};

  void acceleration(T t, const odestep::Vec<T>& q, const odestep::Vec<T>& v, odestep::Vec<T>& a) {
    y.resize(2 * q.size());
    dydt.resize(y.size());
    std::copy_n(v.data(), v.size(), std::copy_n(q.data(), q.size(), y.data()));
    (*equations)(t, y, dydt);
    std::copy_n(dydt.data() + q.size(), q.size(), a.data());
  }
};

template <bool IsSecondOrder>
class SessionModel : public odestep::ParsedModel<double, IsSecondOrder> {
  using Base = odestep::ParsedModel<double, IsSecondOrder>;
  using Fault = odestep::detail::FaultSlot;

 public:
  static constexpr bool generic = false;

  explicit SessionModel(Equations* equations) : Base(form_of(*equations)), erased_{equations} {}

  // The scenario has been checked.
  void check() const = delete;
  void size() const = delete;

  // Constraints and contacts need what this run has learnt of them.
  template <class T>
  void operator()(const T& t, const odestep::Vec<T>& y, odestep::Vec<T>& dydt, Fault& fault) const
      requires(!IsSecondOrder) {
    if (this->has_hooks()) return Base::operator()(t, y, dydt, fault);
    (*erased_.equations)(t, y, dydt);
  }

  void acceleration(double t, const odestep::Vec<double>& q, const odestep::Vec<double>& v,
                    odestep::Vec<double>& a, Fault& fault) requires IsSecondOrder {
    if (this->has_hooks()) return Base::acceleration(t, q, v, a, fault);
    erased_.acceleration(t, q, v, a);
  }

 private:
  static auto form_of(const Equations& equations) {
    const Parsed& parsed = equations.parsed != nullptr ? *equations.parsed : no_equations();
    if constexpr (IsSecondOrder) {
      return parsed.second_order();
    } else {
      return parsed;
    }
  }

  SecondOrder<double> erased_;
};

}  // namespace scenario
