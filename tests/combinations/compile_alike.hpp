// For the programs that compile a model anyway, since to find its compiled type takes long.
#pragma once

#include <odestep/compile.hpp>

#include "methods.hpp"

namespace combinations {

/// `compile`, with a check of what docs/combinations.md says of its result.
template <class Model, class State>
auto compile_alike(const Model& model, const State& y0) {
  using namespace odestep::detail;
  auto fast = odestep::compile(model, y0);
  using Fast = decltype(fast);
  static_assert(goes_wherever<Fast, Model, State>());
  constexpr Misuse by_taylor = find_misuse(facts_of<Fast, State>, needs_of<odestep::Taylor>);
  static_assert(by_taylor == (form_of<Model, State> == Form::dae ? Misuse::no_dae : Misuse::none));
  return fast;
}

}  // namespace combinations
