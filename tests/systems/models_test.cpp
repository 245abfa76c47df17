// Properties of the ready models at seeded random states, and their refusals.
#include "support/common.hpp"

namespace test {
namespace {

template <class Model, class State>
State derivative(const Model& model, const State& y) {
  ode::System f(model, y);
  State dydt = y;
  f(0, y, dydt);
  return dydt;
}

template <class Model>
std::string refusal(const Model& model, const Vector& y) {
  const auto run = ode::solve(model, {0, 1}, y, ode::Euler{}, {.step = 1});
  CHECK(run.status == ode::Status::invalid_input);
  return run.message();
}

/// The energy's rate of change along the motion, by central differences, is the power put in.
template <class Model>
void check_power(const Model& model, const Vector& y, double power = 0) {
  const Vector nudge = 1e-6 * derivative(model, y);
  const double rate =
      (ode::energy(model, Vector(y + nudge)) - ode::energy(model, Vector(y - nudge))) / 2e-6;
  CHECK(std::abs(rate - power) < 1e-6 * (1 + std::abs(ode::energy(model, y))));
}

template <int N>
void check_fixed_size(Random& random) {
  const ode::Pendulum<N> fixed(random.vector(N, 0.1, 5), random.vector(N, 0.1, 2));
  const ode::Vec<double, 2 * N> y = random.vector(2 * ode::Index{N}, -4, 4);
  const Vector expected =
      derivative(ode::Pendulum<>(fixed.m(), fixed.l()).mass_matrix_form(), Vector(y));
  CHECK(distance(derivative(fixed, y), expected) < 1e-10 * expected.norm());
  CHECK(distance(derivative(fixed.mass_matrix_form(), y), expected) < 1e-10 * expected.norm());
}

TEST_CASE("a pendulum's two routes agree for any links") {
  Random random(1);
  for (ode::Index n = 1; n <= 70; ++n) {
    const ode::Pendulum pendulum(random.vector(n, 0.1, 5), random.vector(n, 0.1, 2),
                                 random.between(0, 20));
    const Vector y = random.vector(2 * n, -4, 4);
    const Vector by_tensions = derivative(pendulum, y);
    CHECK(distance(by_tensions, derivative(pendulum.mass_matrix_form(), y)) <
          1e-9 * by_tensions.norm());
  }
  check_fixed_size<1>(random);
  check_fixed_size<3>(random);
  check_fixed_size<5>(random);
  check_fixed_size<17>(random);
}

TEST_CASE("a hanging chain's tensions are the weights below, however long or uneven") {
  const auto check_weights = [](const Vector& m) {
    const Vector rest = Vector::Zero(m.size());
    const Vector tensions = ode::Pendulum(m, Vector::Ones(m.size()), 1).tensions(rest, rest);
    Vector weights = m;
    for (ode::Index k = m.size() - 2; k >= 0; --k) weights[k] += weights[k + 1];
    CHECK(distance(tensions, weights) < 1e-6 * weights[0]);
  };
  check_weights(Vector::Ones(100000));
  check_weights(Vector::NullaryExpr(400, [](ode::Index k) { return k % 2 == 0 ? 1e-2 : 1e2; }));
}

TEST_CASE("a long bent pendulum does not overflow, even in float") {
  // Each rod is at right angles to the last, so it carries only its own mass's centripetal force.
  const ode::Index n = 3000;
  const ode::Pendulum pendulum(Vector::Ones(n), Vector::Ones(n), 0);
  const Vector q = Vector::NullaryExpr(n, [](ode::Index k) { return k % 2 == 0 ? 0 : pi / 2; });
  CHECK(distance(pendulum.tensions(q, Vector::Ones(n)).tail(n - 1), Vector::Constant(n - 1, 0.5)) <
        1e-14);
  const Eigen::VectorXf narrow =
      pendulum.tensions(Eigen::VectorXf(q.cast<float>()), Eigen::VectorXf::Ones(n));
  CHECK(distance(narrow.tail(n - 1), Eigen::VectorXf::Constant(n - 1, 0.5F)) < 1e-6);
}

TEST_CASE("a changed link is as good as a new pendulum") {
  ode::Pendulum<> changed(ode::vec(1, 2, 3), ode::vec(1, 1, 1));
  changed.set_link(1, 7, 0.5);
  const Vector y = ode::vec(1, 2, 3, 4, 5, 6);
  CHECK(derivative(changed, y) ==
        derivative(ode::Pendulum<>(ode::vec(1, 7, 3), ode::vec(1, 0.5, 1)), y));
}

TEST_CASE("each model's energy changes by the power put in") {
  Random random(2);
  for (ode::Index n = 1; n <= 12; ++n) {
    const Vector y = random.vector(2 * n, -2, 2);
    const Vector m = random.vector(n, 0.5, 2);
    const Vector l = random.vector(n, 0.5, 2);
    check_power(ode::Pendulum(m, l), y);
    check_power(ode::CoupledPendulums<>{.m = m, .l = l, .k = 7, .b = 0.4, .d = 1}, y);
    for (const auto ends :
         {ode::ChainEnds::fixed_fixed, ode::ChainEnds::fixed_free, ode::ChainEnds::free_free}) {
      check_power(ode::Chain<>{.m = 0.7, .k = 3, .ends = ends}, y);
    }
    const Vector one = y.head(2);
    const double v = one[1];
    check_power(ode::Duffing<>{.omega0 = 2, .a = -0.3}, one);
    check_power(ode::Oscillator<>{.omega0 = 2, .zeta = 0.1, .f = 3, .Omega = 1}, one,
                (3 - 0.4 * v) * v);
    check_power(ode::ForcedDuffing<>{.delta = 0.3, .f = 0.5, .Omega = 1}, one, (0.5 - 0.3 * v) * v);
  }
}

TEST_CASE("a small swing's energy keeps its digits") {
  const double energy =
      ode::Pendulum(ode::vec(1), ode::vec(1), 2).energy(ode::vec(1e-10), ode::vec(0));
  CHECK(std::abs(energy / 1e-20 - 1) < 1e-14);
}

TEST_CASE("models give their bodies' positions") {
  const auto q = ode::vec(pi / 2, 0);
  const auto l = ode::vec(2, 3);
  CHECK(distance(ode::Pendulum(l, l).positions(q), Eigen::Matrix2d{{2, 2}, {0, -3}}) < 1e-15);
  CHECK(distance(ode::CoupledPendulums<2>{.l = l, .d = 5}.positions(q),
                 Eigen::Matrix2d{{2, 5}, {0, -3}}) < 1e-15);
  CHECK(ode::Chain<>{}.positions(ode::vec(0.25, -0.5)) == Eigen::Matrix2d{{1.25, 1.5}, {0, 0}});
  CHECK(ode::Duffing<>{}.positions(ode::vec(0.25)) == ode::vec(0.25, 0));
  CHECK(ode::Pendulum(l, l).positions(Vector::Zero(3)).hasNaN());
}

TEST_CASE("bad parameters and sizes are refused by name") {
  const Vector y = Vector::Zero(4);
  const Vector ones = Vector::Ones(2);
  for (const double bad : {0.0, -1.0, not_a_number, infinity}) {
    CHECK(mentions(refusal(ode::Pendulum<>(ode::vec(1, bad), ones), y), "mass"));
    CHECK(mentions(refusal(ode::Pendulum<>(ones, ode::vec(bad, 1)), y), "length"));
    CHECK(mentions(refusal(ode::CoupledPendulums<>{.m = ones, .d = bad}, y), "length d"));
    CHECK(mentions(refusal(ode::Chain<>{.m = bad}, y), "mass"));
  }
  CHECK(mentions(refusal(ode::Pendulum<>(ones, ones, not_a_number), y), "g must"));
  CHECK(mentions(refusal(ode::Pendulum<>(ones, Vector::Ones(3)), y), "as many lengths"));
  CHECK(mentions(refusal(ode::Pendulum<>(Vector(), Vector()), y), "at least one"));
  CHECK(mentions(refusal(ode::Pendulum<>(ones, ones), Vector::Zero(6)), "size"));
  CHECK(mentions(refusal(ode::Chain<>{}, Vector::Zero(3)), "even"));
  CHECK(mentions(refusal(ode::Chain<>{}, ode::state(ones, Vector::Ones(4))), "differ in size"));
}

}  // namespace
}  // namespace test
