// Every method, with its name in docs/combinations.md.
#pragma once

#include <odestep/odestep.hpp>

namespace combinations {

template <class Visit>
void for_each_method(const Visit& visit) {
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

}  // namespace combinations
