// S19: time and memory with no method named, where a factorisation would be a trap.
#include <fmt/core.h>

#include <odestep/odestep.hpp>
#include <stdexcept>

#include "harness/measurement.hpp"
#include "harness/memory.hpp"
#include "harness/registry.hpp"
#include "problems/diffusion.hpp"

namespace bench::diffusion {
namespace {

namespace ode = odestep;

struct Expense {
  double seconds = 0;
  double megabytes = 0;
  Numbers end;
};

Expense expense_of(const char* what, const auto& solve) {
  Expense expense;
  ode::Result<Eigen::VectorXd> run;
  expense.megabytes = 1e-6 * peak_memory([&] {
                        const double started = thread_cpu_clock();
                        run = solve();
                        expense.seconds = thread_cpu_clock() - started;
                      });
  if (!run.ok()) throw std::runtime_error(what + (": " + run.message()));
  fmt::print("  {:<36} {:>6.2f} s {:>6.0f} MB {:>8} evaluations\n", what, expense.seconds,
             expense.megabytes, run.stats.evaluations);
  expense.end.assign(run.y.begin(), run.y.end());
  return expense;
}

Figures measure_million(const Settings&) {
  fmt::print("S19: the heat equation on 100^3 points at rtol 1e-6, and a pendulum of 3000 links\n");
  const Heat cube{100};
  const auto f = [&](double t, const Eigen::VectorXd& u, Eigen::VectorXd& dudt) {
    cube.derivative(t, u.data(), dudt.data());
  };
  const auto cool = [&](const char* what, auto method) {
    Expense expense = expense_of(what, [&] {
      return ode::solve(f, {0, Heat::end}, Eigen::VectorXd::Ones(cube.size()), method,
                        {.rtol = 1e-6});
    });
    const double error = error_of(expense.end, end_of(cube), Errors::relative);
    fmt::print("    with a relative error of {:.1e}\n", error);
    if (error > 1e-4) throw std::runtime_error("the heat equation's answer is wrong");
    return expense;
  };
  const Expense by_default = cool("heat, no method named", ode::Automatic{});
  const Expense by_tsit5 = cool("heat, Tsit5", ode::Tsit5{});

  const Eigen::VectorXd ones = Eigen::VectorXd::Ones(3000);
  const ode::Pendulum pendulum(ones, ones);
  const auto swing = [&](const char* what, auto method) {
    return expense_of(what, [&] {
      return ode::solve(pendulum, {0, 30}, ode::state(ones, 0 * ones), method);
    });
  };
  const Expense swung = swing("pendulum, no method named", ode::Automatic{});
  const Expense by_dop853 = swing("pendulum, Dop853", ode::Dop853{});
  return {
      {"a million unknowns, no method named: our time over Tsit5's",
       by_default.seconds / by_tsit5.seconds, 0.25, 0.1, Better::lower},
      {"  its peak memory, GB", by_default.megabytes / 1000, 1, 0.5, Better::lower},
      {"3000 links, no method named: our time over Dop853's", swung.seconds / by_dop853.seconds},
      {"  its peak memory, MB", swung.megabytes}};
}

const Register<Measurement> million_row{{"S19", {"million"}, measure_million}};

}  // namespace
}  // namespace bench::diffusion
