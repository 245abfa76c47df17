// Every method but Taylor, with its name in docs/combinations.md.
#pragma once

#include <odestep/odestep.hpp>
#include <type_traits>

namespace combinations {

template <class Visit>
constexpr void for_each_method(const Visit& visit) {
  using namespace odestep;
  visit("Automatic", Automatic{});
  visit("Tsit5", Tsit5{});
  visit("Dopri5", Dopri5{});
  visit("Dop853", Dop853{});
  visit("Vern9", Vern9{});
  visit("Rk4m", Rk4m{});
  visit("Rock4", Rock4{});
  visit("Euler", Euler{});
  visit("Heun", Heun{});
  visit("Midpoint", Midpoint{});
  visit("Rk4", Rk4{});
  visit("Rkn5", Rkn5{});
  visit("SemiImplicitEuler", SemiImplicitEuler{});
  visit("NystromEuler", NystromEuler{});
  visit("NystromHeun", NystromHeun{});
  visit("Nystrom4", Nystrom4{});
  visit("Rkn6", Rkn6{});
  visit("Rkn12", Rkn12{});
  visit("Verlet", Verlet{});
  visit("Verlet4", Verlet4{});
  visit("Verlet6", Verlet6{});
  visit("Verlet8", Verlet8{});
  visit("Rodas4", Rodas4{});
  visit("Rodas5P", Rodas5P{});
  visit("Radau5", Radau5{});
  visit("Bdf", Bdf{});
  visit("ImplicitEuler", ImplicitEuler{});
  visit("LinearisedImplicitEuler", LinearisedImplicitEuler{});
  visit("ImplicitMidpoint", ImplicitMidpoint{});
  visit("Trapezoid", Trapezoid{});
  visit("Gauss", Gauss<2>{});
  visit("Newmark", Newmark{});
  visit("Hht", Hht{});
  visit("GeneralisedAlpha", GeneralisedAlpha{});
}

/// Whether the two models meet the same refusals from all of those methods.
template <class Model, class Other, class State = odestep::Vec<double>>
constexpr bool goes_wherever() {
  using namespace odestep::detail;
  bool agree = true;
  for_each_method([&]<class Method>(const char*, Method) {
    agree = agree && find_misuse(facts_of<std::remove_const_t<Model>, State>, needs_of<Method>) ==
                         find_misuse(facts_of<std::remove_const_t<Other>, State>, needs_of<Method>);
  });
  return agree;
}

}  // namespace combinations
