#pragma once

#include "stepper.hpp"

namespace odestep {

/// Runs an adaptive pair at `Options::step`, without error control: `FixedStep{Dop853{}}`.
template <class Method>
struct FixedStep {
  Method method{};
};

template <class Method>
FixedStep(Method) -> FixedStep<Method>;

template <detail::IsMethod Method>
struct detail::MethodTraits<FixedStep<Method>> : MethodTraits<Method> {
  static constexpr bool adaptive = false;
};

}  // namespace odestep
