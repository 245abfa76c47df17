// The motion of forms.hpp, compiled or typed. Its states are of double.
#pragma once

#include <odestep/text.hpp>

#include "forms.hpp"

namespace combinations::form {

template <class Form>
struct Compiled {
  template <class State>
  static auto make() {
    return ode::compile(Form::template make<State>(), State::Zero(4));
  }
};

struct Parsed {
  template <class State>
  static auto make() {
    return ode::parse("x'' = t - x\n y'' = 2*t - y\n x(0) = 1\n y(0) = 2");
  }
};

struct ParsedSecondOrder {
  template <class State>
  static auto make() {
    return Parsed::make<State>().second_order();
  }
};

}  // namespace combinations::form
