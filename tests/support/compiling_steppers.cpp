#include <algorithm>

#include "back_ends.hpp"
#include "describe_stepper.hpp"

namespace test {
namespace {

template <class Method>
auto compiled_for(const Problem& problem, const Vector& like, InstructionSet set) {
  const BackEnd chosen(set);
  auto model = [&] {
    if constexpr (ode::needs_second_order<Method>) {
      return problem.compile_acceleration(like);
    } else {
      return problem.compile_derivative(like);
    }
  }();
  // A state that is refused is also among the tests.
  if (like.size() > 0 && !model.ok()) FAIL(model.message());
  return model;
}

template <class Method>
void add_compiling(std::vector<Stepper>& list, const std::string& name, const Stepper& plain) {
  for (const InstructionSet set : {InstructionSet::avx512, InstructionSet::none}) {
    Stepper& stepper = list.emplace_back(plain);
    stepper.compiling_name = (set == InstructionSet::none ? "interpreted_" : "compiled_") + name;
    stepper.run = [set, other = plain.run](const Problem& problem, ode::Span span, const Vector& y0,
                                           const auto& options, const auto&... rest) {
      if (!problem.compile_derivative) return other(problem, span, y0, options, rest...);
      return solve_by<Method>(compiled_for<Method>(problem, y0, set), problem.smooth, span, y0,
                              options, rest...);
    };
    stepper.create = [set, other = plain.create](const Problem& problem, double t0,
                                                 const Vector& y0, const auto&... rest) {
      if (!problem.compile_derivative) return other(problem, t0, y0, rest...);
      return integrator_of<Method>(compiled_for<Method>(problem, y0, set), t0, y0, rest...);
    };
  }
}

}  // namespace

// One of each kind that has kernels of its own.
std::vector<Stepper> compiling_steppers(const std::vector<Stepper>& plain) {
  const auto named = [&](const char* name) {
    return *std::ranges::find(plain, name, &Stepper::name);
  };
  std::vector<Stepper> list;
  add_compiling<ode::Automatic>(list, "automatic", named("automatic"));
  add_compiling<ode::Rk4>(list, "rk4", named("rk4"));
  add_compiling<ode::Rkn5>(list, "rkn5", named("rkn5"));
  add_compiling<ode::Gauss<3>>(list, "gauss3", named("gauss3"));
  add_compiling<ode::Radau5>(list, "radau5", named("radau5"));
  add_compiling<ode::Rodas4>(list, "rodas4", named("rodas4"));
  add_compiling<ode::Taylor>(list, "taylor", named("dop853"));
  return list;
}

}  // namespace test
