#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/registry.hpp"
#include "peers/non_stiff.hpp"
#include "peers/stiff.hpp"
#include "problems/first_order.hpp"

namespace bench {
namespace {

template <class Formula>
class GslDriver {
  static constexpr int size = FirstOrder<Formula>::size;
  static constexpr bool stiff = requires { Formula::smallest; };

 public:
  GslDriver(const Formula& formula, const gsl_odeiv2_step_type* method, double tolerance)
      : f_{formula} {
    gsl_set_error_handler_off();
    double atol = tolerance;
    if constexpr (stiff) {
      atol *= Formula::smallest;
      system_.jacobian = jacobian;
    }
    driver_ = gsl_odeiv2_driver_alloc_y_new(&system_, method, Formula::first_step, atol, tolerance);
    if constexpr (stiff) gsl_odeiv2_driver_set_nmax(driver_, most_stiff_steps);
  }
  GslDriver(const GslDriver&) = delete;
  GslDriver& operator=(const GslDriver&) = delete;
  ~GslDriver() { gsl_odeiv2_driver_free(driver_); }

  Work solve(std::span<double> y) {
    evaluations_ = 0;
    gsl_odeiv2_driver_reset_hstart(driver_, Formula::first_step);
    double t = 0;
    const int status = gsl_odeiv2_driver_apply(driver_, &t, Formula::end, y.data());
    return {status == GSL_SUCCESS, evaluations_, static_cast<std::int64_t>(driver_->n),
            static_cast<std::int64_t>(driver_->e->failed_steps)};
  }

 private:
  static int derivative([[maybe_unused]] double t, const double* y, double* dydt, void* data) {
    auto& self = *static_cast<GslDriver*>(data);
    ++self.evaluations_;
    if constexpr (stiff) {
      Formula::derivative(y, dydt);
    } else {
      self.f_(t, y, dydt);
    }
    return GSL_SUCCESS;
  }

  static int jacobian(double, const double* y, double* dfdy, double* dfdt, void*) {
    std::fill_n(dfdy, size * size, 0.0);
    std::fill_n(dfdt, size, 0.0);
    Formula::jacobian(y, [dfdy](int i, int j) -> double& { return dfdy[i * size + j]; });
    return GSL_SUCCESS;
  }

  FirstOrder<Formula> f_;
  std::int64_t evaluations_ = 0;
  gsl_odeiv2_system system_{derivative, nullptr, size, this};
  gsl_odeiv2_driver* driver_ = nullptr;
};

template <class Formula>
Solver gsl_solver(const Formula& formula, const gsl_odeiv2_step_type* method) {
  return {{}, "gsl", method->name, [formula, method](double tolerance) -> Solve {
            auto driver = std::make_shared<GslDriver<Formula>>(formula, method, tolerance);
            return [driver](std::span<double> y) { return driver->solve(y); };
          }};
}

const Register<Solver> gsl_non_stiff_solvers(on_non_stiff_problems([](const auto& formula) {
  return std::vector{gsl_solver(formula, gsl_odeiv2_step_rk8pd)};
}));

const Register<Solver> gsl_stiff_solvers(on_stiff_problems([](const auto& formula) {
  return std::vector{gsl_solver(formula, gsl_odeiv2_step_msbdf),
                     gsl_solver(formula, gsl_odeiv2_step_bsimp)};
}));

}  // namespace
}  // namespace bench
