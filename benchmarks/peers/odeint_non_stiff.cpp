// odeint copies its steppers with their scratch space unset, and g++ notices after inlining.
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif

#include <algorithm>
#include <array>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/bulirsch_stoer.hpp>
#include <boost/numeric/odeint/stepper/generation.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <boost/numeric/odeint/stepper/runge_kutta_fehlberg78.hpp>
#include <cstdint>
#include <functional>
#include <vector>

#include "harness/registry.hpp"
#include "peers/non_stiff.hpp"
#include "problems/first_order.hpp"

namespace bench {
namespace {

namespace odeint = boost::numeric::odeint;

template <class Formula>
using State = std::array<double, FirstOrder<Formula>::size>;

template <class Formula, class Stepper>
Work integrate(const FirstOrder<Formula>& f, Stepper stepper, std::span<double> y) {
  Work work;
  State<Formula> state;
  std::copy_n(y.begin(), state.size(), state.begin());
  const auto system = [f, &work](const State<Formula>& x, State<Formula>& dxdt, double t) {
    ++work.evaluations;
    f(t, x.data(), dxdt.data());
  };
  try {
    work.steps = static_cast<std::int64_t>(
        odeint::integrate_adaptive(stepper, system, state, 0.0, Formula::end, Formula::first_step));
    work.ok = true;
  } catch (const odeint::odeint_error&) {
    work.ok = false;
  }
  std::copy(state.begin(), state.end(), y.begin());
  return work;
}

template <class Stepper, class Formula>
Solver runge_kutta(const char* method, const Formula& formula) {
  return {{}, "odeint", method, [f = FirstOrder<Formula>{formula}](double tolerance) -> Solve {
            return [f, tolerance](std::span<double> y) {
              return integrate(f, odeint::make_controlled<Stepper>(tolerance, tolerance), y);
            };
          }};
}

// This stepper builds tables on the heap, so one is kept and reset.
template <class Formula>
Solver bulirsch_stoer(const Formula& formula) {
  return {{},
          "odeint",
          "bulirsch_stoer",
          [f = FirstOrder<Formula>{formula}](double tolerance) -> Solve {
            using Stepper = odeint::bulirsch_stoer<State<Formula>>;
            return [f, stepper = Stepper(tolerance, tolerance)](std::span<double> y) mutable {
              stepper.reset();
              return integrate(f, std::ref(stepper), y);
            };
          }};
}

const Register<Solver> odeint_solvers(
    on_non_stiff_problems([]<class Formula>(const Formula& formula) {
      return std::vector{
          runge_kutta<odeint::runge_kutta_fehlberg78<State<Formula>>>("fehlberg78", formula),
          runge_kutta<odeint::runge_kutta_dopri5<State<Formula>>>("dopri5", formula),
          bulirsch_stoer(formula)};
    }));

}  // namespace
}  // namespace bench
