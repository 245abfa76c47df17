#include <sunlinsol/sunlinsol_klu.h>
#include <sunlinsol/sunlinsol_spgmr.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "harness/registry.hpp"
#include "harness/timing.hpp"
#include "peers/sundials.hpp"
#include "problems/diffusion.hpp"

namespace bench::diffusion {
namespace {

// CVODE's BDF, by GMRES with exact products and a basis of so many vectors, or with none by KLU
// with the exact Jacobian.
template <class Grid>
class GridBdf {
 public:
  GridBdf(const Grid& grid, int basis, double tolerance)
      : grid_(grid), cvode_(grid.size(), tolerance, derivative, this) {
    const SundialsState& state = cvode_.parts();
    if (basis > 0) {
      cvode_.attach(SUNLinSol_SPGMR(state.vector.get(), SUN_PREC_NONE, basis, state.context),
                    nullptr);
      require(CVodeSetJacTimes(cvode_.memory(), nullptr, jacobian_times));
      return;
    }
    SUNMatrix matrix =
        SUNSparseMatrix(grid.size(), grid.size(), 7 * grid.size(), CSR_MAT, state.context);
    SUNLinearSolver klu = SUNLinSol_KLU(state.vector.get(), matrix, state.context);
    require(SUNLinSol_KLUSetOrdering(klu, 0));  // AMD, which suits a symmetric pattern
    cvode_.attach(klu, matrix);
    require(CVodeSetJacFn(cvode_.memory(), jacobian));
    cvode_.tune({.name = "", .steps_per_factorisation = 100});
  }

  Work solve(std::span<double> y) {
    work_ = {.ok = true};
    deadline_ = thread_cpu_clock() + most_seconds;
    std::copy(y.begin(), y.end(), cvode_.state());
    Numbers ends = Grid::jumps();
    ends.push_back(Grid::end);
    double t = 0;
    for (const double end : ends) {
      last_time_ = std::nextafter(end, t);
      work_.ok = work_.ok && cvode_.run(t, end, work_, true) >= 0;
    }
    std::copy_n(cvode_.state(), y.size(), y.begin());
    return work_;
  }

 private:
  static int derivative(double t, N_Vector y, N_Vector dydt, void* data) {
    auto& self = *static_cast<GridBdf*>(data);
    ++self.work_.evaluations;
    self.grid_.derivative(std::min(t, self.last_time_), NV_DATA_S(y), NV_DATA_S(dydt));
    return thread_cpu_clock() < self.deadline_ ? 0 : -1;
  }

  static int jacobian_times(N_Vector x, N_Vector out, double, N_Vector y, N_Vector, void* data,
                            N_Vector) {
    auto& self = *static_cast<GridBdf*>(data);
    ++self.work_.evaluations;
    self.grid_.jacobian_times(NV_DATA_S(y), NV_DATA_S(x), NV_DATA_S(out));
    return 0;
  }

  static int jacobian(double, N_Vector y, N_Vector, SUNMatrix matrix, void* data, N_Vector,
                      N_Vector, N_Vector) {
    sunindextype entries = 0;
    SM_INDEXPTRS_S(matrix)[0] = 0;
    static_cast<GridBdf*>(data)->grid_.jacobian(NV_DATA_S(y), [&](int i, int j, double slope) {
      SM_INDEXVALS_S(matrix)[entries] = j;
      SM_DATA_S(matrix)[entries] = slope;
      ++entries;
      SM_INDEXPTRS_S(matrix)[i + 1] = entries;
    });
    return 0;
  }

  const Grid& grid_;
  Work work_;
  double deadline_ = 0;
  double last_time_ = 0;  // on this side of a jump
  Cvode cvode_;
};

template <class Grid>
std::vector<Solver> grid_solvers(const Grid& grid) {
  std::vector<Solver> solvers;
  for (const int basis : {0, 5, 10, 30}) {
    solvers.push_back({Grid::name, "sundials",
                       basis > 0 ? "cvode_gmres_" + std::to_string(basis) : "cvode_klu",
                       [&grid, basis](double tolerance) -> Solve {
                         auto bdf = std::make_shared<GridBdf<Grid>>(grid, basis, tolerance);
                         return [bdf](std::span<double> y) { return bdf->solve(y); };
                       }});
  }
  return solvers;
}

const Register<Solver> heat_rivals(grid_solvers(heat));
const Register<Solver> brusselator_rivals(grid_solvers(brusselator));

}  // namespace
}  // namespace bench::diffusion
