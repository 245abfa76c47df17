#include <algorithm>
#include <memory>
#include <vector>

#include "harness/registry.hpp"
#include "peers/stiff.hpp"
#include "peers/sundials.hpp"

namespace bench {
namespace {

template <class Formula>
class DenseBdf {
 public:
  DenseBdf(const BdfTuning& tuning, double tolerance)
      : cvode_(Formula::size, CV_BDF, tolerance, derivative, this) {
    require(CVodeSStolerances(cvode_.memory(), tolerance, tolerance * Formula::smallest));
    require(CVodeSetMaxNumSteps(cvode_.memory(), most_stiff_steps));
    require(CVodeSetJacFn(cvode_.memory(), jacobian));
    cvode_.tune(tuning);
  }

  Work solve(std::span<double> y) {
    work_ = {};
    std::copy(y.begin(), y.end(), cvode_.state());
    double t = 0;
    work_.ok = cvode_.run(t, Formula::end, work_) >= 0;
    std::copy_n(cvode_.state(), y.size(), y.begin());
    return work_;
  }

 private:
  static int derivative(double, N_Vector y, N_Vector dydt, void* data) {
    ++static_cast<DenseBdf*>(data)->work_.evaluations;
    Formula::derivative(NV_DATA_S(y), NV_DATA_S(dydt));
    return 0;
  }

  static int jacobian(double, N_Vector y, N_Vector, SUNMatrix matrix, void*, N_Vector, N_Vector,
                      N_Vector) {
    Formula::jacobian(NV_DATA_S(y),
                      [matrix](int i, int j) -> double& { return SM_ELEMENT_D(matrix, i, j); });
    return 0;
  }

  Work work_;
  Cvode cvode_;
};

template <class Formula>
Solver dense_bdf(const BdfTuning& tuning) {
  return {{}, "sundials", tuning.name, [tuning](double tolerance) -> Solve {
            auto bdf = std::make_shared<DenseBdf<Formula>>(tuning, tolerance);
            return [bdf](std::span<double> y) { return bdf->solve(y); };
          }};
}

// Small Jacobians are cheap, and a fresh one for each factorisation saves up to a third of the
// time.
const Register<Solver> cvode_stiff_solvers(on_stiff_problems([]<class Formula>(const Formula&) {
  return std::vector{
      dense_bdf<Formula>({.name = "cvode_bdf"}),
      dense_bdf<Formula>(
          {.name = "cvode_bdf_fresh", .steps_per_jacobian = 1, .steps_per_factorisation = 5}),
      dense_bdf<Formula>(
          {.name = "cvode_bdf_eager", .steps_per_jacobian = 1, .least_step_growth = 1.2})};
}));

}  // namespace
}  // namespace bench
