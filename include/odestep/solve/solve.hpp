// One run in one call.
#pragma once

#include <utility>

#include "integrator.hpp"

namespace odestep {

/// How a run ended, with its last good state.
template <class State>
struct [[nodiscard]] Result : Outcome<detail::FloatOf<detail::ScalarOf<State>>> {
  State y;
  Stats stats;
};

/// Integrates a copy of the model over the span, from the state y0.
template <class Model, detail::EigenVector Start, class Method = detail::DefaultMethod,
          class... Observers>
Result<detail::VecOf<Start>> solve(Model model, Span span, const Start& y0,
                                   const Method& method = {}, const Options& options = {},
                                   Observers&&... observers) {
  using State = detail::VecOf<Start>;
  if constexpr (detail::check_usage<Model, State, Method>()) {
    Integrator<Model, State, Method> integrator(std::move(model), span.t0, y0, method, options);
    using Time = decltype(integrator.t());
    const Time t0 = integrator.t();
    const auto t1 = static_cast<Time>(span.t1);
    detail::Halt halt;
    static_cast<void>(((halt = detail::prepare(observers, t0, t1)) || ...));
    const auto outcome = halt ? Outcome<Time>{halt.status, halt.reason, t0}
                              : integrator.advance_to(t1, observers...);
    return {outcome, integrator.y(), integrator.stats()};
  } else {
    return {};
  }
}

}  // namespace odestep
