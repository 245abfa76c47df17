#include "problems/diffusion.hpp"

#include "harness/registry.hpp"
#include "ours/stiff.hpp"

namespace bench::diffusion {
namespace {

// The very formula that the peer calls, with no word of its Jacobian or its sparsity.
template <class Grid>
std::vector<Solver> our_grid_solvers(const Grid& grid) {
  const auto f = [&grid](double t, const Eigen::VectorXd& y, Eigen::VectorXd& dydt) {
    grid.derivative(t, y.data(), dydt.data());
  };
  const auto make = [](const char* name, const auto& model, auto method) {
    return our_stiff_solver<Eigen::VectorXd>(name, {Grid::name, Grid::end, 1, Grid::jumps()}, model,
                                             method);
  };
  std::vector<Solver> solvers;
  add_named(solvers, make, "Rock4", f, ode::Rock4{});
  add_named(solvers, make, "Bdf", f, ode::Bdf{});
  add_default(solvers, make, f);
  return solvers;
}

const Register<Solver> our_heat_solvers(our_grid_solvers(heat));
const Register<Solver> our_brusselator_solvers(our_grid_solvers(brusselator));

}  // namespace
}  // namespace bench::diffusion
