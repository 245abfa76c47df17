#include <gsl/gsl_errno.h>
#include <gsl/gsl_odeiv2.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "harness/registry.hpp"
#include "peers/non_stiff.hpp"
#include "problems/first_order.hpp"

namespace bench {
namespace {

template <class Formula>
class Driver {
 public:
  Driver(const Formula& formula, const gsl_odeiv2_step_type* method, double tolerance)
      : f_{formula},
        driver_(gsl_odeiv2_driver_alloc_y_new(&system_, method, Formula::first_step, tolerance,
                                              tolerance)) {
    gsl_set_error_handler_off();
  }
  Driver(const Driver&) = delete;
  Driver& operator=(const Driver&) = delete;
  ~Driver() { gsl_odeiv2_driver_free(driver_); }

  Work solve(std::span<double> y) {
    evaluations_ = 0;
    gsl_odeiv2_driver_reset_hstart(driver_, Formula::first_step);
    double t = 0;
    const int status = gsl_odeiv2_driver_apply(driver_, &t, Formula::end, y.data());
    return {status == GSL_SUCCESS, evaluations_, static_cast<std::int64_t>(driver_->n),
            static_cast<std::int64_t>(driver_->e->failed_steps)};
  }

 private:
  static int derivative(double t, const double* y, double* dydt, void* data) {
    auto& self = *static_cast<Driver*>(data);
    ++self.evaluations_;
    self.f_(t, y, dydt);
    return GSL_SUCCESS;
  }

  FirstOrder<Formula> f_;
  std::int64_t evaluations_ = 0;
  gsl_odeiv2_system system_{derivative, nullptr, FirstOrder<Formula>::size, this};
  gsl_odeiv2_driver* driver_;
};

const Register<Solver> gsl_solvers(on_non_stiff_problems([]<class Formula>(const Formula& formula) {
  const auto prepare = [formula](double tolerance) -> Solve {
    auto driver = std::make_shared<Driver<Formula>>(formula, gsl_odeiv2_step_rk8pd, tolerance);
    return [driver](std::span<double> y) { return driver->solve(y); };
  };
  return std::vector<Solver>{{{}, "gsl", "rk8pd", prepare}};
}));

}  // namespace
}  // namespace bench
