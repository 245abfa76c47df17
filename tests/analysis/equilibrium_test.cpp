// The modes of models about an equilibrium.
#include "structures.hpp"
#include "support/reference.hpp"

namespace test::structures {
namespace {

ode::Modes modes_of_case(const Json& reference) {
  const Json& p = reference["parameters"];
  const Vector rest = Vector::Zero(reference["n"].get<Index>());
  if (reference["model"] == "chain") {
    const auto ends = p["ends"] == "fixed_fixed"  ? ode::ChainEnds::fixed_fixed
                      : p["ends"] == "fixed_free" ? ode::ChainEnds::fixed_free
                                                  : ode::ChainEnds::free_free;
    return ode::modes(ode::Chain<>{p["m"], p["k"], ends}, rest);
  }
  if (reference["model"] == "coupled_pendulums") {
    return ode::modes(ode::CoupledPendulums<>{vector_of(p["m"]), vector_of(p["l"]), p["g"], p["k"],
                                              p["b"], p["d"]},
                      rest);
  }
  return ode::modes(ode::LinearDoublePendulum<>{p["m"], p["l"], p["g"], p["F0"], p["Omega"]},
                    ode::vec(0, 0));
}

TEST_CASE("reference modes") {
  CHECK(for_each_case("modes", [](const Json& reference) {
          check_values(reference, modes_of_case(reference).omega_squared,
                       vector_of(reference["expected"]["omega_squared"]));
          return true;
        }) == 6);
}

TEST_CASE("a pendulum has modes only where it can hang still") {
  const ode::Pendulum<> pendulum(Vector::Constant(2, 2), Vector::Constant(2, 0.5), 9.81);
  const auto about = [&](const Vector& q) { return ode::modes(pendulum, q); };
  const double root = std::sqrt(2.0);
  const Matrix M{{1, 0.5}, {0.5, 0.5}};
  for (const double turns : {0.0, 2 * pi}) {
    const ode::Modes modes = about(ode::vec(turns, 0));
    REQUIRE(modes.ok());
    CHECK(distance(modes.omega_squared, 19.62 * ode::vec(2 - root, 2 + root)) < 1e-12);
    CHECK(distance(Matrix(modes.shapes.transpose() * Matrix(M * modes.shapes)),
                   Matrix::Identity(2, 2)) < 1e-13);
  }
  check_failure(about(ode::vec(1e-5, 0)), ode::Status::invalid_input, "not an equilibrium");
  check_failure(about(ode::vec(0, pi)), ode::Status::not_positive_definite, "unstable");
  check_failure(about(ode::vec(0, 0, 0)), ode::Status::invalid_input, "size");
  check_failure(about(ode::vec(0, not_a_number)), ode::Status::non_finite, "finite");
}

TEST_CASE("modes at a time have the mass of that time") {
  struct Filling {
    static auto acceleration(double t, const Vector& q, const Vector&) {
      return Vector(-8 * q / t);
    }
    static double energy(double t, const Vector& q, const Vector& v) {
      return t * v[0] * v[0] / 2 + 4 * q[0] * q[0];
    }
  };
  const ode::Modes modes = ode::modes(Filling{}, 4, Vector::Zero(1));
  REQUIRE(modes.ok());
  CHECK(std::abs(modes.omega_squared[0] - 2) < 1e-6);
  CHECK(std::abs(modes.shapes(0, 0) - 0.5) < 1e-12);
}

TEST_CASE("the modes of plain functions, with and without a mass") {
  // Masses of 1 and 3 on a spring of stiffness 6 and rest length 2.
  const auto force = [](double, const Vector& q, const Vector&) {
    const double pull = 6 * std::sinh(q[1] - q[0] - 2);
    return ode::vec(pull, -pull);
  };
  const Vector rest = ode::vec(1, 3);
  const ode::Modes with_mass = ode::modes(ode::mass_matrix(Matrix{{1, 0}, {0, 3}}, force), rest);
  REQUIRE(with_mass.ok());
  CHECK(distance(with_mass.omega_squared, ode::vec(0, 8)) < 1e-6);
  CHECK(distance(with_mass.shapes.col(1), ode::vec(3, -1) / std::sqrt(12.0)) < 1e-6);

  double sign = 1;
  const auto model = ode::second_order([&](double t, const Vector& q, const Vector& v) {
    return ode::vec(sign * force(t, q, v)[0], sign * force(t, q, v)[1] / 3);
  });
  const ode::Modes without = ode::modes(model, rest);
  REQUIRE(without.ok());
  CHECK(distance(without.omega_squared, ode::vec(0, 8)) < 1e-6);
  CHECK(distance(without.shapes.col(1), ode::vec(3, -1) / std::sqrt(10.0)) < 1e-6);
  sign = -1;
  check_failure(ode::modes(model, rest), ode::Status::not_positive_definite, "unstable");
}

}  // namespace
}  // namespace test::structures
