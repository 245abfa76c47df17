// Owners for SUNDIALS' handles, and CVODE with its best settings.
#pragma once

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_band.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_band.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <sundials/sundials_context.hpp>
#include <type_traits>

#include "harness/solver.hpp"

namespace bench {

inline constexpr long sundials_max_steps = 1'000'000;

inline void require(int flag) {
  if (flag != 0) throw std::runtime_error("SUNDIALS refused a setting: " + std::to_string(flag));
}

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>,
                              std::integral_constant<decltype(destroy), destroy>>;

// What CVODE and ARKODE both need.
struct SundialsState {
  sundials::Context context;
  Owned<N_Vector, N_VDestroy> vector;

  explicit SundialsState(int size) : vector(N_VNew_Serial(size, context)) {
    // The ends of the ladder make some runs fail. Their flag says so; nothing need be printed.
    require(SUNContext_ClearErrHandlers(context));
    SUNLogger logger = nullptr;
    require(SUNContext_GetLogger(context, &logger));
    require(SUNLogger_SetWarningFilename(logger, "/dev/null"));
    require(N_VEnableFusedOps_Serial(vector.get(), SUNTRUE));
    N_VConst(0, vector.get());
  }

  double* data() const { return NV_DATA_S(vector); }
};

inline void free_cvode(void* memory) { CVodeFree(&memory); }

// A Jacobian's diagonals below and above the main one.
struct Band {
  int lower;
  int upper;
};

// The settings of BDF that change its speed most, with CVODE's defaults.
struct BdfTuning {
  const char* name;
  long steps_per_jacobian = 51;
  long steps_per_factorisation = 20;
  double newton_tolerance = 0.1;
  double least_step_growth = 1.5;
};

// Adams with fixed-point iteration, or BDF with Newton's on a dense or banded Jacobian. That comes
// from differences unless the caller sets a function for it.
class Cvode {
 public:
  Cvode(int size, int family, double tolerance, CVRhsFn derivative, void* data,
        std::optional<Band> band = {})
      : Cvode(size, tolerance, derivative, data, family) {
    N_Vector vector = state_.vector.get();
    if (family == CV_ADAMS) {
      iteration_.reset(SUNNonlinSol_FixedPoint(vector, 0, state_.context));
      require(CVodeSetNonlinearSolver(memory(), iteration_.get()));
    } else if (band) {
      SUNMatrix matrix = SUNBandMatrix(size, band->upper, band->lower, state_.context);
      attach(SUNLinSol_Band(vector, matrix, state_.context), matrix);
    } else {
      SUNMatrix matrix = SUNDenseMatrix(size, size, state_.context);
      attach(SUNLinSol_Dense(vector, matrix, state_.context), matrix);
    }
  }

  // With no solver yet.
  Cvode(int size, double tolerance, CVRhsFn derivative, void* data, int family = CV_BDF)
      : state_(size), memory_(CVodeCreate(family, state_.context)) {
    require(CVodeInit(memory(), derivative, 0, state_.vector.get()));
    require(CVodeSetUserData(memory(), data));
    require(CVodeSStolerances(memory(), tolerance, tolerance));
    require(CVodeSetMaxNumSteps(memory(), sundials_max_steps));
  }

  // Takes over both.
  void attach(SUNLinearSolver solver, SUNMatrix matrix) {
    jacobian_.reset(matrix);
    lu_.reset(solver);
    require(CVodeSetLinearSolver(memory(), solver, matrix));
  }

  const SundialsState& parts() const { return state_; }
  void* memory() const { return memory_.get(); }
  double* state() const { return state_.data(); }

  void tune(const BdfTuning& tuning) const {
    require(CVodeSetJacEvalFrequency(memory(), tuning.steps_per_jacobian));
    require(CVodeSetLSetupFrequency(memory(), tuning.steps_per_factorisation));
    require(CVodeSetNonlinConvCoef(memory(), tuning.newton_tolerance));
    require(CVodeSetEtaFixedStepBounds(memory(), 0, tuning.least_step_growth));
  }

  // Takes the state from t towards `end`, adds its steps to `work`, and returns CVODE's flag.
  int run(double& t, double end, Work& work, bool lands = false) const {
    require(CVodeReInit(memory(), t, state_.vector.get()));
    if (lands) require(CVodeSetStopTime(memory(), end));
    const int flag = CVode(memory(), end, state_.vector.get(), &t, CV_NORMAL);
    long steps = 0;
    long rejected = 0;
    CVodeGetNumSteps(memory(), &steps);
    CVodeGetNumErrTestFails(memory(), &rejected);
    work.steps += steps;
    work.rejected = work.rejected.value_or(0) + rejected;
    return flag;
  }

 private:
  SundialsState state_;
  Owned<SUNNonlinearSolver, SUNNonlinSolFree> iteration_;
  Owned<SUNMatrix, SUNMatDestroy> jacobian_;
  Owned<SUNLinearSolver, SUNLinSolFree> lu_;
  Owned<void*, free_cvode> memory_;
};

}  // namespace bench
