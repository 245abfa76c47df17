#include <array>
#include <vector>

#include "peers/odeint_rk4.hpp"
#include "peers/our_sines.hpp"
#include "problems/ensemble.hpp"
#include "problems/first_order.hpp"
#include "problems/pendulum.hpp"

namespace bench::ensemble {

Workload odeint_side(const Table& angles, Sines sines) {
  std::vector<std::array<double, 4>> starts;
  for (const Numbers& q : angles) starts.push_back({q[0], q[1], 0, 0});
  return sines == Sines::ours
             ? odeint_rk4<FirstOrder<PendulumFormula<2, OurSines>>>(starts, step, steps)
             : odeint_rk4<FirstOrder<PendulumFormula<2>>>(starts, step, steps);
}

}  // namespace bench::ensemble
