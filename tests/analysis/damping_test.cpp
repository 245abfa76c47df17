// Rayleigh and modal damping.
#include "structures.hpp"

namespace test::structures {
namespace {

TEST_CASE("Rayleigh damping has the ratios asked for") {
  const auto equal = ode::rayleigh_damping(2, 0.05, 8, 0.05);
  CHECK(std::abs(equal.alpha - 0.16) < 1e-16);
  CHECK(std::abs(equal.beta - 0.01) < 1e-17);
  CHECK(std::abs(ode::rayleigh_damping(3, 0.05, 3, 0.05).ratio(3) - 0.05) < 1e-16);
  CHECK(ode::rayleigh_damping(1, 0.01, 3, 0.03).alpha < 1e-17);

  const Sparse M = diagonal_matrix(ode::vec(1, 2, 3, 4));
  const Sparse K = chain_matrix(4, 50, ode::ChainEnds::fixed_free);
  const ode::Modes modes = ode::modes(M, K);
  const Vector omega = modes.omega();
  const auto damping = ode::rayleigh_damping(omega[2], 0.05, omega[0], 0.02);
  const Sparse C = damping.matrix(M, K);
  const Matrix modal = modes.shapes.transpose() * Matrix(C * modes.shapes);
  CHECK(std::abs(modal(0, 0) / (2 * omega[0]) - 0.02) < 1e-14);
  CHECK(std::abs(modal(2, 2) / (2 * omega[2]) - 0.05) < 1e-14);
  CHECK(std::abs(modal(3, 3) / (2 * omega[3]) - damping.ratio(omega[3])) < 1e-14);
  CHECK(damping.matrix(M, Matrix(K)) == Matrix(C));
  CHECK(damping.matrix(M, Matrix(3, 3)).size() == 0);
}

TEST_CASE("modal damping gives each mode its ratio, also where M is singular") {
  const Sparse M = diagonal_matrix(ode::vec(1, 0, 3, 4));
  const ode::Modes modes = ode::modes(M, chain_matrix(4, 50, ode::ChainEnds::fixed_free));
  const Vector zeta = ode::vec(0.02, 0, 1.5);
  const Matrix C = ode::modal_damping(M, modes, zeta).matrix;
  const Matrix expected = (2 * zeta.cwiseProduct(modes.omega())).asDiagonal();
  CHECK(distance(Matrix(modes.shapes.transpose() * Matrix(C * modes.shapes)), expected) < 1e-13);
  CHECK(largest(C.col(1)) == 0);
}

TEST_CASE("damping refuses ratios that it cannot give") {
  const auto bad = ode::Status::invalid_input;
  check_failure(ode::rayleigh_damping(0, 0.05, 2, 0.05), bad, "positive");
  check_failure(ode::rayleigh_damping(1, -0.05, 2, 0.05), bad, "not negative");
  check_failure(ode::rayleigh_damping(1, not_a_number, 2, 0.05), bad, "finite");
  check_failure(ode::rayleigh_damping(2, 0.02, 2, 0.05), bad, "two damping ratios");
  check_failure(ode::rayleigh_damping(1, 0.05, 2, 0.01), bad, "negative coefficient");
  check_failure(ode::rayleigh_damping(1, 0.01, 2, 0.05), bad, "negative coefficient");

  const Matrix I = Matrix::Identity(2, 2);
  CHECK(std::isnan(ode::rayleigh_damping(0, 0, 0, 0).matrix(I, I)(0, 0)));
  const ode::Modes modes = ode::modes(I, I);
  check_failure(ode::modal_damping(I, modes, -0.1), bad, "not negative");
  check_failure(ode::modal_damping(I, modes, Vector(Vector::Zero(3))), bad, "one damping ratio");
  check_failure(ode::modal_damping(Matrix(3, 3), modes, 0.1), bad, "size");
  check_failure(ode::modal_damping(I, ode::modes(I, Matrix(-I)), 0.1),
                ode::Status::not_positive_definite, "unstable");
}

}  // namespace
}  // namespace test::structures
