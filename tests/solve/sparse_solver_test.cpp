// Other libraries' sparse solvers, behind Eigen's interface.
#include <odestep/sparse_solver.hpp>
// After that, since these need Eigen's own headers first.
#include <Eigen/CholmodSupport>
#include <Eigen/KLUSupport>
#include <Eigen/UmfPackSupport>

#include "support/grids.hpp"
#include "support/steppers.hpp"

namespace test {
namespace {

using Columns = Eigen::SparseMatrix<double>;

TEST_CASE("SuiteSparse's solvers serve the implicit methods") {
  const HeatCube cube{4};
  for (const ode::LinearSolver& solver :
       {ode::sparse_solver<Eigen::UmfPackLU<Columns>>(), ode::sparse_solver<Eigen::KLU<Columns>>(),
        ode::sparse_solver<Eigen::CholmodSupernodalLLT<Columns>>()}) {
    for (const char* name : {"bdf", "radau5", "rodas4"}) {
      INFO(name);
      const auto run =
          stepper_named(name).solve(as_smooth({cube}), {0, 0.05}, cube.cooled(0),
                                    {.rtol = 1e-6, .atol = 1e-6, .linear_solver = solver});
      CHECK(distance(run.y, cube.cooled(0.05)) < 1e-5);
      CHECK(run.stats.factorisations > 0);
    }
  }
}

TEST_CASE("a solver that reads one triangle is still right without symmetry") {
  const Problem turning{
      [](double, const Vector& y, Vector& out) { out << 3 * y[1] - y[0], -3 * y[0] - y[1]; }};
  const auto run = stepper_named("rodas4").solve(
      as_smooth(turning), {0, 2}, ode::vec(1, 0),
      {.rtol = 1e-7, .linear_solver = ode::sparse_solver<Eigen::CholmodSupernodalLLT<Columns>>()});
  CHECK(distance(run.y, std::exp(-2) * ode::vec(std::cos(6), -std::sin(6))) < 1e-6);
}

TEST_CASE("a matrix that the solver refuses ends a fixed step with the cause") {
  const Problem growth = scalar_problem([](double, double y) { return y; });
  const auto run =
      stepper_named("trapezoid")
          .solve(growth, {0, 2}, ode::vec(1),
                 {.step = 2, .linear_solver = ode::sparse_solver<Eigen::KLU<Columns>>()});
  CHECK(run.status == ode::Status::singular);
  CHECK(mentions(run.message(), "sparse solver"));
  CHECK(run.y[0] == 1);
}

}  // namespace
}  // namespace test
