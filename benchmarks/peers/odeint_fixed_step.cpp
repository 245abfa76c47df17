#include "peers/odeint_rk4.hpp"
#include "problems/fixed_step.hpp"

namespace bench::fixed_step {

template <class System>
Workload odeint_side() {
  return odeint_rk4<System>({System::start}, step, steps);
}

template Workload odeint_side<Lorenz>();
template Workload odeint_side<Pendulum>();

}  // namespace bench::fixed_step
