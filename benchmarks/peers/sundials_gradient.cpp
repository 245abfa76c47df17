// CVODES' adjoint: Adams' methods with fixed-point iteration, the adjoint equations by hand, and
// room for every step, so that none is taken twice.
#include <cvodes/cvodes.h>
#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "harness/registry.hpp"
#include "peers/sundials.hpp"
#include "problems/gradient.hpp"

namespace bench::gradient {
namespace {

// CVODES has the same symbols as CVODE, which the other rows link. So it is loaded apart.
void* cvodes_symbol(const char* name) {
  static void* const library = dlopen(BENCH_CVODES_LIBRARY, RTLD_NOW | RTLD_LOCAL | RTLD_DEEPBIND);
  void* const symbol = library == nullptr ? nullptr : dlsym(library, name);
  if (symbol == nullptr) throw std::runtime_error(std::string("cannot load CVODES' ") + name);
  return symbol;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define CVODES(name)                                                                      \
  [] {                                                                                    \
    static const auto function = reinterpret_cast<decltype(&name)>(cvodes_symbol(#name)); \
    return function;                                                                      \
  }()
// NOLINTEND(bugprone-macro-parentheses)

void free_cvodes(void* memory) { CVODES(CVodeFree)(&memory); }

class AdamsAdjoint {
 public:
  AdamsAdjoint(int n, int interpolation, bool controls_quadrature, double tolerance)
      : n_(n),
        start_(initial_state(n)),
        state_(2 * n),
        lambda_(N_VClone(y())),
        slopes_(N_VNew_Serial(n, state_.context)),
        forward_iteration_(SUNNonlinSol_FixedPoint(y(), 0, state_.context)),
        backward_iteration_(SUNNonlinSol_FixedPoint(y(), 0, state_.context)),
        memory_(CVODES(CVodeCreate)(CV_ADAMS, state_.context)) {
    constexpr long steps_per_checkpoint = 5000;
    void* const cvodes = memory_.get();
    require(N_VEnableFusedOps_Serial(slopes_.get(), SUNTRUE));
    N_VConst(0, lambda_.get());
    N_VConst(0, slopes_.get());
    require(CVODES(CVodeInit)(cvodes, forward, 0, y()));
    require(CVODES(CVodeSetUserData)(cvodes, this));
    require(CVODES(CVodeSStolerances)(cvodes, tolerance, tolerance));
    require(CVODES(CVodeSetNonlinearSolver)(cvodes, forward_iteration_.get()));
    require(CVODES(CVodeSetMaxNumSteps)(cvodes, sundials_max_steps));
    require(CVODES(CVodeAdjInit)(cvodes, steps_per_checkpoint, interpolation));

    // The backward problem can be set up only after a forward run.
    const Numbers k = stiffnesses(n);
    k_ = k.data();
    run_forward();
    k_ = nullptr;
    require(CVODES(CVodeCreateB)(cvodes, CV_ADAMS, &which_));
    require(CVODES(CVodeInitB)(cvodes, which_, backward, end, lambda_.get()));
    require(CVODES(CVodeSetUserDataB)(cvodes, which_, this));
    require(CVODES(CVodeSStolerancesB)(cvodes, which_, tolerance, tolerance));
    require(CVODES(CVodeSetNonlinearSolverB)(cvodes, which_, backward_iteration_.get()));
    require(CVODES(CVodeSetMaxNumStepsB)(cvodes, which_, sundials_max_steps));
    require(CVODES(CVodeQuadInitB)(cvodes, which_, integrand, slopes_.get()));
    require(CVODES(CVodeQuadSStolerancesB)(cvodes, which_, tolerance, tolerance));
    require(CVODES(CVodeSetQuadErrConB)(cvodes, which_, controls_quadrature ? SUNTRUE : SUNFALSE));
  }

  Work solve(std::span<double> k) {
    void* const cvodes = memory_.get();
    work_ = {};
    k_ = k.data();
    if (!run_forward()) return work_;
    N_VConst(0, lambda_.get());
    N_VConst(0, slopes_.get());
    std::copy_n(state_.data(), n_, NV_DATA_S(lambda_));
    require(CVODES(CVodeReInitB)(cvodes, which_, end, lambda_.get()));
    require(CVODES(CVodeQuadReInitB)(cvodes, which_, slopes_.get()));
    double t = 0;
    work_.ok = CVODES(CVodeB)(cvodes, 0, CV_NORMAL) >= 0 &&
               CVODES(CVodeGetQuadB)(cvodes, which_, &t, slopes_.get()) >= 0;
    count_steps(CVODES(CVodeGetAdjCVodeBmem)(cvodes, which_));
    std::copy_n(NV_DATA_S(slopes_), n_, k.begin());
    return work_;
  }

 private:
  N_Vector y() const { return state_.vector.get(); }

  bool run_forward() {
    std::copy(start_.begin(), start_.end(), state_.data());
    require(CVODES(CVodeReInit)(memory_.get(), 0, y()));
    require(CVODES(CVodeAdjReInit)(memory_.get()));
    double t = 0;
    int checkpoints = 0;
    const int flag = CVODES(CVodeF)(memory_.get(), end, y(), &t, CV_NORMAL, &checkpoints);
    count_steps(memory_.get());
    return flag >= 0;
  }

  void count_steps(void* cvodes) {
    long steps = 0;
    CVODES(CVodeGetNumSteps)(cvodes, &steps);
    work_.steps += steps;
  }

  static int forward(double, N_Vector state, N_Vector rates, void* data) {
    auto& self = *static_cast<AdamsAdjoint*>(data);
    ++self.work_.evaluations;
    derivative(self.n_, self.k_, NV_DATA_S(state), NV_DATA_S(rates));
    return 0;
  }

  static int backward(double, N_Vector state, N_Vector lambda, N_Vector rates, void* data) {
    auto& self = *static_cast<AdamsAdjoint*>(data);
    ++self.work_.evaluations;
    adjoint(self.n_, self.k_, NV_DATA_S(state), NV_DATA_S(lambda), NV_DATA_S(rates));
    return 0;
  }

  static int integrand(double, N_Vector state, N_Vector lambda, N_Vector rates, void* data) {
    quadrature(static_cast<AdamsAdjoint*>(data)->n_, NV_DATA_S(state), NV_DATA_S(lambda),
               NV_DATA_S(rates));
    return 0;
  }

  int n_;
  Numbers start_;
  const double* k_ = nullptr;
  Work work_;
  int which_ = 0;
  SundialsState state_;
  Owned<N_Vector, N_VDestroy> lambda_;
  Owned<N_Vector, N_VDestroy> slopes_;
  Owned<SUNNonlinearSolver, SUNNonlinSolFree> forward_iteration_;
  Owned<SUNNonlinearSolver, SUNNonlinSolFree> backward_iteration_;
  Owned<void*, free_cvodes> memory_;
};

#undef CVODES

std::vector<Solver> adams_adjoints() {
  std::vector<Solver> solvers;
  for (const int n : sizes) {
    for (const int interpolation : {CV_HERMITE, CV_POLYNOMIAL}) {
      for (const bool controls : {false, true}) {
        const auto prepare = [=](double tolerance) -> Solve {
          auto adams = std::make_shared<AdamsAdjoint>(n, interpolation, controls, tolerance);
          return [adams](std::span<double> k) { return adams->solve(k); };
        };
        std::string method = interpolation == CV_HERMITE ? "cvodes_hermite" : "cvodes_polynomial";
        if (controls) method += "_errcon";
        solvers.push_back({name_of(n), "sundials", method, prepare});
      }
    }
  }
  return solvers;
}

const Register<Solver> adjoint_solvers(adams_adjoints());

}  // namespace
}  // namespace bench::gradient
