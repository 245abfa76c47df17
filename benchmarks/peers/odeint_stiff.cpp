#include "peers/ublas_storage.hpp"
// Only after that:
#include <algorithm>
#include <boost/numeric/odeint/integrate/integrate_adaptive.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4.hpp>
#include <boost/numeric/odeint/stepper/rosenbrock4_controller.hpp>
#include <cstdint>
#include <exception>
#include <functional>
#include <stdexcept>
#include <utility>
#include <vector>

#include "harness/registry.hpp"
#include "peers/stiff.hpp"

namespace bench {
namespace {

template <class Formula>
Work rosenbrock4(double tolerance, std::span<double> y) {
  namespace odeint = boost::numeric::odeint;
  using Stepper = odeint::rosenbrock4<double>;
  using Vector = Stepper::state_type;
  constexpr int stages = 6;

  Work work;
  const auto derivative = [&work](const Vector& x, Vector& dxdt, double) {
    ++work.evaluations;
    Formula::derivative(x.data().begin(), dxdt.data().begin());
  };
  const auto jacobian = [&work](const Vector& x, Stepper::matrix_type& dfdx, double, Vector& dfdt) {
    if (work.evaluations > stages * most_stiff_steps) throw std::runtime_error("too many steps");
    std::fill_n(dfdx.data().begin(), Formula::size * Formula::size, 0.0);
    std::fill_n(dfdt.data().begin(), Formula::size, 0.0);
    Formula::jacobian(x.data().begin(), dfdx);
  };
  // The controller remembers its last step and has no reset, so each solve needs a new one.
  odeint::rosenbrock4_controller<Stepper> controller(tolerance * Formula::smallest, tolerance);
  Vector state(Formula::size);
  std::copy(y.begin(), y.end(), state.begin());
  try {
    work.steps = static_cast<std::int64_t>(
        odeint::integrate_adaptive(std::ref(controller), std::pair(derivative, jacobian), state,
                                   0.0, Formula::end, Formula::first_step));
    work.rejected = work.evaluations / stages - work.steps;
    work.ok = true;
  } catch (const std::exception&) {
    work.ok = false;
  }
  std::copy(state.begin(), state.end(), y.begin());
  return work;
}

const Register<Solver> odeint_stiff_solvers(on_stiff_problems([]<class Formula>(const Formula&) {
  const auto prepare = [](double tolerance) -> Solve {
    return [tolerance](std::span<double> y) { return rosenbrock4<Formula>(tolerance, y); };
  };
  return std::vector<Solver>{{{}, "odeint", "rosenbrock4", prepare}};
}));

}  // namespace
}  // namespace bench
