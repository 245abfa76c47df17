// Where only Dop853 runs in the default method's place, says when a member needs the whole of it.
#pragma once

#include <cstdint>

#include "../methods/automatic.hpp"

namespace odestep::detail {

/// What takes a method's ordinary steps.
template <class Method>
using ExplicitPart = std::conditional_t<std::is_same_v<Method, Automatic>, Dop853, Method>;

class StiffnessWatch {
 public:
  template <class Run, class State, class Time>
  ODESTEP_HOST_DEVICE bool finds_stiff(Run& run, const ErrorScale<State>& scale, Time step_size) {
    if (run.steps < probed_at_ + 128) return false;
    probed_at_ = run.steps;
    auto work = unset_vectors<State, 3>(run.y.size());
    // Loose tolerances alone can pass the usual mark, so a short run needs twice that.
    const double mark = stiff_product(Run::order) * (run.steps < 10'000 ? 2 : 1);
    return step_size *
               fastest_rate(run.f, run.t, run.y.data(), run.y.size(), scale.atol.data(), work) >
           mark;
  }

 private:
  std::int64_t probed_at_ = 0;
};

}  // namespace odestep::detail
