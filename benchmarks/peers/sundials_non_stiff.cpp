#include <arkode/arkode_erkstep.h>
#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunmatrix/sunmatrix_dense.h>
#include <sunnonlinsol/sunnonlinsol_fixedpoint.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <sundials/sundials_context.hpp>
#include <type_traits>
#include <vector>

#include "harness/registry.hpp"
#include "peers/non_stiff.hpp"
#include "problems/first_order.hpp"

namespace bench {
namespace {

constexpr long max_steps = 1'000'000;

void require(int flag) {
  if (flag != 0) throw std::runtime_error("SUNDIALS refused a setting: " + std::to_string(flag));
}

template <class Handle, auto destroy>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>,
                              std::integral_constant<decltype(destroy), destroy>>;

void free_cvode(void* memory) { CVodeFree(&memory); }
void free_arkode(void* memory) { ARKodeFree(&memory); }

// What CVODE and ARKODE both need: a context, the state and the right-hand side.
template <class Formula>
struct System {
  static constexpr int size = FirstOrder<Formula>::size;

  FirstOrder<Formula> f;
  std::int64_t evaluations = 0;
  sundials::Context context;
  Owned<N_Vector, N_VDestroy> state{N_VNew_Serial(size, context)};

  explicit System(const Formula& formula) : f{formula} {
    // The ends of the ladder make some runs fail. Their flag says so; nothing need be printed.
    require(SUNContext_ClearErrHandlers(context));
    SUNLogger logger = nullptr;
    require(SUNContext_GetLogger(context, &logger));
    require(SUNLogger_SetWarningFilename(logger, "/dev/null"));
    require(N_VEnableFusedOps_Serial(state.get(), SUNTRUE));
    N_VConst(0, state.get());
  }

  void start_from(std::span<double> y) {
    evaluations = 0;
    std::copy(y.begin(), y.end(), NV_DATA_S(state));
  }

  void copy_state_to(std::span<double> y) const { std::copy_n(NV_DATA_S(state), size, y.begin()); }

  static int derivative(double t, N_Vector y, N_Vector dydt, void* data) {
    auto& self = *static_cast<System*>(data);
    ++self.evaluations;
    self.f(t, NV_DATA_S(y), NV_DATA_S(dydt));
    return 0;
  }
};

// Adams with fixed-point iteration, or BDF with Newton's on a dense Jacobian from differences.
template <class Formula>
class Cvode {
 public:
  Cvode(const Formula& formula, int family, double tolerance)
      : system_(formula), memory_(CVodeCreate(family, system_.context)) {
    constexpr int size = System<Formula>::size;
    N_Vector state = system_.state.get();
    require(CVodeInit(memory_.get(), System<Formula>::derivative, 0, state));
    require(CVodeSetUserData(memory_.get(), &system_));
    require(CVodeSStolerances(memory_.get(), tolerance, tolerance));
    require(CVodeSetMaxNumSteps(memory_.get(), max_steps));
    if (family == CV_ADAMS) {
      iteration_.reset(SUNNonlinSol_FixedPoint(state, 0, system_.context));
      require(CVodeSetNonlinearSolver(memory_.get(), iteration_.get()));
    } else {
      jacobian_.reset(SUNDenseMatrix(size, size, system_.context));
      lu_.reset(SUNLinSol_Dense(state, jacobian_.get(), system_.context));
      require(CVodeSetLinearSolver(memory_.get(), lu_.get(), jacobian_.get()));
    }
  }

  Work solve(std::span<double> y) {
    system_.start_from(y);
    require(CVodeReInit(memory_.get(), 0, system_.state.get()));
    double t = 0;
    const int flag = CVode(memory_.get(), Formula::end, system_.state.get(), &t, CV_NORMAL);
    system_.copy_state_to(y);
    long steps = 0;
    long rejected = 0;
    CVodeGetNumSteps(memory_.get(), &steps);
    CVodeGetNumErrTestFails(memory_.get(), &rejected);
    return {flag >= 0, system_.evaluations, steps, rejected};
  }

 private:
  System<Formula> system_;
  Owned<SUNNonlinearSolver, SUNNonlinSolFree> iteration_;
  Owned<SUNMatrix, SUNMatDestroy> jacobian_;
  Owned<SUNLinearSolver, SUNLinSolFree> lu_;
  Owned<void*, free_cvode> memory_;
};

template <class Formula>
class ErkStep {
 public:
  ErkStep(const Formula& formula, ARKODE_ERKTableID tableau, double tolerance)
      : system_(formula),
        memory_(
            ERKStepCreate(System<Formula>::derivative, 0, system_.state.get(), system_.context)) {
    require(ERKStepSetTableNum(memory_.get(), tableau));
    require(ARKodeSetUserData(memory_.get(), &system_));
    require(ARKodeSStolerances(memory_.get(), tolerance, tolerance));
    require(ARKodeSetMaxNumSteps(memory_.get(), max_steps));
    // The last step lands on the end, so the interpolant would only cost time.
    require(ARKodeSetInterpolantType(memory_.get(), ARK_INTERP_NONE));
  }

  Work solve(std::span<double> y) {
    system_.start_from(y);
    require(ERKStepReInit(memory_.get(), System<Formula>::derivative, 0, system_.state.get()));
    require(ARKodeSetStopTime(memory_.get(), Formula::end));
    double t = 0;
    const int flag = ARKodeEvolve(memory_.get(), Formula::end, system_.state.get(), &t, ARK_NORMAL);
    system_.copy_state_to(y);
    long steps = 0;
    long rejected = 0;
    ARKodeGetNumSteps(memory_.get(), &steps);
    ARKodeGetNumErrTestFails(memory_.get(), &rejected);
    return {flag >= 0, system_.evaluations, steps, rejected};
  }

 private:
  System<Formula> system_;
  Owned<void*, free_arkode> memory_;
};

template <template <class> class Package, class Formula, class Choice>
Solver solver(const char* method, const Formula& formula, Choice choice) {
  return {{}, "sundials", method, [formula, choice](double tolerance) -> Solve {
            auto package = std::make_shared<Package<Formula>>(formula, choice, tolerance);
            return [package](std::span<double> y) { return package->solve(y); };
          }};
}

const Register<Solver> sundials_solvers(on_non_stiff_problems([](const auto& formula) {
  return std::vector{solver<Cvode>("cvode_adams", formula, CV_ADAMS),
                     solver<Cvode>("cvode_bdf", formula, CV_BDF),
                     solver<ErkStep>("erk_verner8", formula, ARKODE_VERNER_13_7_8),
                     solver<ErkStep>("erk_verner9", formula, ARKODE_VERNER_16_8_9)};
}));

}  // namespace
}  // namespace bench
