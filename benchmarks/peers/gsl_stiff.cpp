#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/registry.hpp"
#include "peers/stiff.hpp"

namespace bench {
namespace {

template <class Formula>
class StiffDriver {
  static constexpr int size = Formula::size;

 public:
  StiffDriver(const gsl_odeiv2_step_type* method, double tolerance)
      : driver_(gsl_odeiv2_driver_alloc_y_new(&system_, method, Formula::first_step,
                                              tolerance * Formula::smallest, tolerance)) {
    gsl_set_error_handler_off();
    gsl_odeiv2_driver_set_nmax(driver_, most_stiff_steps);
  }
  StiffDriver(const StiffDriver&) = delete;
  StiffDriver& operator=(const StiffDriver&) = delete;
  ~StiffDriver() { gsl_odeiv2_driver_free(driver_); }

  Work solve(std::span<double> y) {
    evaluations_ = 0;
    gsl_odeiv2_driver_reset_hstart(driver_, Formula::first_step);
    double t = 0;
    const int status = gsl_odeiv2_driver_apply(driver_, &t, Formula::end, y.data());
    return {status == GSL_SUCCESS, evaluations_, static_cast<std::int64_t>(driver_->n),
            static_cast<std::int64_t>(driver_->e->failed_steps)};
  }

 private:
  static int derivative(double, const double* y, double* dydt, void* data) {
    ++static_cast<StiffDriver*>(data)->evaluations_;
    Formula::derivative(y, dydt);
    return GSL_SUCCESS;
  }

  static int jacobian(double, const double* y, double* dfdy, double* dfdt, void*) {
    std::fill_n(dfdy, size * size, 0.0);
    std::fill_n(dfdt, size, 0.0);
    Formula::jacobian(y, [dfdy](int i, int j) -> double& { return dfdy[i * size + j]; });
    return GSL_SUCCESS;
  }

  std::int64_t evaluations_ = 0;
  gsl_odeiv2_system system_{derivative, jacobian, size, this};
  gsl_odeiv2_driver* driver_;
};

const Register<Solver> gsl_stiff_solvers(on_stiff_problems([]<class Formula>(const Formula&) {
  const auto by = [](const gsl_odeiv2_step_type* method) -> Solver {
    return {{}, "gsl", method->name, [method](double tolerance) -> Solve {
              auto driver = std::make_shared<StiffDriver<Formula>>(method, tolerance);
              return [driver](std::span<double> y) { return driver->solve(y); };
            }};
  };
  return std::vector{by(gsl_odeiv2_step_msbdf), by(gsl_odeiv2_step_bsimp)};
}));

}  // namespace
}  // namespace bench
