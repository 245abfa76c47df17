#include <memory>

#include "harness/registry.hpp"
#include "peers/sundials.hpp"
#include "problems/stiff_chain.hpp"

namespace bench::stiff_chain {
namespace {

class BandBdf {
 public:
  BandBdf(const BdfTuning& tuning, double tolerance)
      : cvode_(Interleaved::size, CV_BDF, tolerance, derivative, this,
               Band{Interleaved::lower, Interleaved::upper}) {
    require(CVodeSetJacFn(cvode_.memory(), jacobian));
    cvode_.tune(tuning);
  }

  Work solve(std::span<double> y) {
    work_ = {};
    for (int i = 0; i < Interleaved::size; ++i) cvode_.state()[Interleaved::place(i)] = y[i];
    double t = 0;
    work_.ok = cvode_.run(t, end, work_) >= 0;
    for (int i = 0; i < Interleaved::size; ++i) y[i] = cvode_.state()[Interleaved::place(i)];
    return work_;
  }

 private:
  static int derivative(double, N_Vector y, N_Vector dydt, void* data) {
    ++static_cast<BandBdf*>(data)->work_.evaluations;
    Interleaved::derivative(NV_DATA_S(y), NV_DATA_S(dydt));
    return 0;
  }

  static int jacobian(double, N_Vector y, N_Vector, SUNMatrix matrix, void*, N_Vector, N_Vector,
                      N_Vector) {
    Interleaved::jacobian(NV_DATA_S(y),
                          [matrix](int i, int j) -> double& { return SM_ELEMENT_B(matrix, i, j); });
    return 0;
  }

  Work work_;
  Cvode cvode_;
};

Solver band_bdf(const BdfTuning& tuning) {
  return {name, "sundials", tuning.name, [tuning](double tolerance) -> Solve {
            auto bdf = std::make_shared<BandBdf>(tuning, tolerance);
            return [bdf](std::span<double> y) { return bdf->solve(y); };
          }};
}

// The first is best at the loose target. The second does less work than the defaults at both.
const Register<Solver> band_solvers{
    band_bdf({.name = "cvode_band_eager", .least_step_growth = 1.2}),
    band_bdf(
        {.name = "cvode_band_frugal", .steps_per_factorisation = 100, .newton_tolerance = 0.5})};

}  // namespace
}  // namespace bench::stiff_chain
