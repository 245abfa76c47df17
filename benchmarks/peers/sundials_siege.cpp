#include <algorithm>
#include <memory>

#include "harness/registry.hpp"
#include "harness/solver.hpp"
#include "peers/sundials.hpp"
#include "problems/siege.hpp"

namespace bench {
namespace {

// CVODE with root finding, set up once for each size of state.
class CvodeShot {
  using Machine = Siege<double>;

 public:
  CvodeShot(int family, double tolerance)
      : throw_(6, family, tolerance, derivative, this),
        flight_(4, family, tolerance, derivative, this) {
    int falling = -1;
    for (Cvode* cvode : {&throw_, &flight_}) {
      require(CVodeRootInit(cvode->memory(), 1, remaining));
      require(CVodeSetRootDirection(cvode->memory(), &falling));
    }
  }

  Work solve(std::span<double> y) {
    machine_.m1 = y[0];
    work_ = {.ok = true, .rejected = 0};
    t_ = 0;
    const auto start = Machine::start();
    std::copy(start.begin(), start.end(), throw_.state());
    run(throw_, Machine::sliding);
    run(throw_, Machine::slinging);
    const auto ball = Machine::projectile(throw_.state());
    std::copy(ball.begin(), ball.end(), flight_.state());
    run(flight_, Machine::flying);
    y[0] = flight_.state()[0];
    return work_;
  }

 private:
  void run(Cvode& cvode, Machine::Phase phase) {
    machine_.phase = phase;
    work_.ok = cvode.run(t_, t_ + 20, work_) == CV_ROOT_RETURN && work_.ok;
  }

  static int derivative(double, N_Vector y, N_Vector dydt, void* data) {
    auto& self = *static_cast<CvodeShot*>(data);
    ++self.work_.evaluations;
    self.machine_.derivative(NV_DATA_S(y), NV_DATA_S(dydt));
    return 0;
  }

  static int remaining(double, N_Vector y, double* value, void* data) {
    *value = static_cast<CvodeShot*>(data)->machine_.remaining(NV_DATA_S(y));
    return 0;
  }

  Machine machine_{0};
  Work work_;
  double t_ = 0;
  Cvode throw_;
  Cvode flight_;
};

Solver cvode_shot(const char* method, int family) {
  return {Siege<double>::name, "sundials", method, [family](double tolerance) -> Solve {
            auto shot = std::make_shared<CvodeShot>(family, tolerance);
            return [shot](std::span<double> y) { return shot->solve(y); };
          }};
}

const Register<Solver> cvode_shots{cvode_shot("cvode_adams", CV_ADAMS),
                                   cvode_shot("cvode_bdf", CV_BDF)};

}  // namespace
}  // namespace bench
