#include <array>
#include <boost/numeric/odeint.hpp>
#include <cmath>
#include <cstdio>

int main() {
  namespace odeint = boost::numeric::odeint;
  using State = std::array<double, 2>;
  const auto f = [](const State& y, State& dydt, double) { dydt = {y[1], -9.81 * std::sin(y[0])}; };
  State y{1, 0};
  odeint::integrate_adaptive(odeint::make_controlled<odeint::runge_kutta_dopri5<State>>(1e-9, 1e-9),
                             f, y, 0.0, 10.0, 0.01);
  std::printf("%.6f\n", y[0]);
}
