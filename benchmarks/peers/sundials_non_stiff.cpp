#include <arkode/arkode_erkstep.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <vector>

#include "harness/registry.hpp"
#include "peers/non_stiff.hpp"
#include "peers/sundials.hpp"
#include "problems/first_order.hpp"

namespace bench {
namespace {

void free_arkode(void* memory) { ARKodeFree(&memory); }

template <class Formula>
struct Counted {
  static constexpr int size = FirstOrder<Formula>::size;

  FirstOrder<Formula> f;
  Work work{};

  static int derivative(double t, N_Vector y, N_Vector dydt, void* data) {
    auto& self = *static_cast<Counted*>(data);
    ++self.work.evaluations;
    self.f(t, NV_DATA_S(y), NV_DATA_S(dydt));
    return 0;
  }
};

template <class Formula>
class Multistep {
  using System = Counted<Formula>;

 public:
  Multistep(const Formula& formula, int family, double tolerance)
      : system_{{formula}}, cvode_(System::size, family, tolerance, System::derivative, &system_) {}

  Work solve(std::span<double> y) {
    system_.work = {};
    std::copy(y.begin(), y.end(), cvode_.state());
    double t = 0;
    system_.work.ok = cvode_.run(t, Formula::end, system_.work) >= 0;
    std::copy_n(cvode_.state(), y.size(), y.begin());
    return system_.work;
  }

 private:
  System system_;
  Cvode cvode_;
};

template <class Formula>
class ErkStep {
  using System = Counted<Formula>;

 public:
  ErkStep(const Formula& formula, ARKODE_ERKTableID tableau, double tolerance)
      : system_{{formula}},
        memory_(ERKStepCreate(System::derivative, 0, state_.vector.get(), state_.context)) {
    require(ERKStepSetTableNum(memory_.get(), tableau));
    require(ARKodeSetUserData(memory_.get(), &system_));
    require(ARKodeSStolerances(memory_.get(), tolerance, tolerance));
    require(ARKodeSetMaxNumSteps(memory_.get(), sundials_max_steps));
    // The last step lands on the end, so the interpolant would only cost time.
    require(ARKodeSetInterpolantType(memory_.get(), ARK_INTERP_NONE));
  }

  Work solve(std::span<double> y) {
    system_.work = {};
    std::copy(y.begin(), y.end(), state_.data());
    require(ERKStepReInit(memory_.get(), System::derivative, 0, state_.vector.get()));
    require(ARKodeSetStopTime(memory_.get(), Formula::end));
    double t = 0;
    const int flag = ARKodeEvolve(memory_.get(), Formula::end, state_.vector.get(), &t, ARK_NORMAL);
    std::copy_n(state_.data(), y.size(), y.begin());
    long steps = 0;
    long rejected = 0;
    ARKodeGetNumSteps(memory_.get(), &steps);
    ARKodeGetNumErrTestFails(memory_.get(), &rejected);
    return {flag >= 0, system_.work.evaluations, steps, rejected};
  }

 private:
  System system_;
  SundialsState state_{System::size};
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
  return std::vector{solver<Multistep>("cvode_adams", formula, CV_ADAMS),
                     solver<Multistep>("cvode_bdf", formula, CV_BDF),
                     solver<ErkStep>("erk_verner8", formula, ARKODE_VERNER_13_7_8),
                     solver<ErkStep>("erk_verner9", formula, ARKODE_VERNER_16_8_9)};
}));

}  // namespace
}  // namespace bench
