// ode::separable as a model like any other, and the built-in models that declare themselves so.
#include <odestep/ensemble.hpp>

#include "support/common.hpp"

namespace test::velocity_free {
namespace {

static_assert(ode::needs_separable<ode::Verlet> && ode::needs_second_order<ode::Verlet>);
static_assert(ode::needs_separable<ode::StepDoubling<ode::Verlet4>>);
static_assert(ode::needs_separable<ode::FixedStep<ode::Rkn12>>);
static_assert(!ode::needs_separable<ode::Rkn5> && !ode::needs_separable<ode::Tsit5>);

Vector swapped(double, const Vector& q) { return q.reverse(); }

TEST_CASE("P20: a separable model returns an expression, or fills, for any size") {
  const auto check = [](const auto& model) {
    const auto slope_at = [&](auto y) {
      auto dydt = y;
      ode::System(model, y)(0, y, dydt);
      return dydt;
    };
    CHECK(slope_at(ode::vec(1, 2, 3, 4)) == ode::vec(3, 4, 2, 1));
    CHECK(slope_at(Vector(ode::vec(1, 2, 3, 4))) == ode::vec(3, 4, 2, 1));
  };
  check(ode::separable([](auto, const auto& q) { return q.reverse(); }));
  check(ode::separable([](auto, const auto& q, auto& a) { a = q.reverse(); }));
  check(ode::separable(
      [calls = 0](double, const auto& q) mutable { return ode::vec(q[1], q[0] * ++calls); }));
  check(ode::separable(&swapped));
}

TEST_CASE("a separable model's result of the wrong size is named") {
  const auto check = [](const auto& model, const auto& y) {
    ode::System f(model, y);
    auto dydt = y;
    f(0, y, dydt);
    CHECK(f.fault().status == ode::Status::invalid_input);
  };
  const auto returning = ode::separable([](double, const auto&) { return Vector(3); });
  check(returning, ode::vec(1, 0));
  check(returning, Vector(ode::vec(1, 0)));
  check(ode::separable([](double, const Vector&, Vector& a) { a.setZero(3); }),
        Vector(ode::vec(1, 0)));
}

const auto cubic_springs = [](auto t, const auto& q) {
  return ode::vec(-q[0] * q[0] * q[0], t * q[0] - q[1]);
};

TEST_CASE("a separable model is generic either way round, and gets exact Jacobians") {
  const auto check = [](const auto& model) {
    const ode::Mat<double> J = ode::jacobian(model, 3, ode::vec(2, 5, 7, 11));
    CHECK(J.bottomRows(2) == ode::Mat<double>{{-12, 0, 0, 0}, {3, -1, 0, 0}});
  };
  check(ode::generic(ode::separable(cubic_springs)));
  check(ode::separable(ode::generic(cubic_springs)));
}

TEST_CASE("Verlet's methods and the Nystrom pairs run an ensemble in lanes") {
  bool packed = false;
  const auto springs = ode::separable(ode::generic([&]<class Q>(auto, const Q& q) {
    packed = packed || !std::is_same_v<typename Q::Scalar, double>;
    return ode::vec(-q[0]);
  }));
  std::vector<ode::Vec<double, 2>> starts(11);
  for (int i = 0; i < 11; ++i) starts[i] = ode::vec(i, 0);
  const auto check = [&](const auto& method) {
    packed = false;
    const auto runs =
        ode::solve_ensemble(springs, {0, 1}, starts, method, {.step = 0.01}, {.threads = 1});
    CHECK(packed);
    for (int i = 0; i < 11; ++i)
      CHECK(distance(runs[i].y, ode::vec(i * std::cos(1.0), -i * std::sin(1.0))) < 1e-13);
  };
  check(ode::Verlet6{});
  check(ode::FixedStep{ode::Rkn6{}});
}

struct BrakesOnce {
  static constexpr bool generic = true;
  static constexpr bool separable = true;

  template <class T>
  ode::Vec<T, 1> acceleration(const T&, const ode::Vec<T, 1>& q, const ode::Vec<T, 1>& v) const {
    using namespace ode::math;
    return ode::vec(select(q[0] < -1.5 && v[0] < 0, T(0.1), T(0)) - q[0]);
  }
};

TEST_CASE("P30: in lanes too, a member that comes to branch on v is named") {
  const std::vector<ode::Vec<double, 2>> starts{{1, 0}, {2, 0}};
  const auto runs =
      ode::solve_ensemble(BrakesOnce{}, {0, 4}, starts, ode::Verlet{}, {.step = 1e-3});
  CHECK(runs[0].ok());
  CHECK(std::abs(runs[0].y[0] - std::cos(4.0)) < 1e-6);
  CHECK(mentions(runs[1].message(), "declared separable"));
}

TEST_CASE("the built-in separable models keep their energy without seeing v") {
  const auto check = [](const auto& model, ode::Index n) {
    const Vector start = Random(2).vector(2 * n, -1, 1);
    const auto run = ode::solve(model, {0, 3}, start, ode::Verlet8{}, {.step = 0.02});
    CHECK(run.ok());
    CHECK(std::abs(ode::energy(model, run.y) / ode::energy(model, start) - 1) < 1e-12);
  };
  check(ode::Chain<>{}, 15);
  check(ode::Duffing<>{.a = 0.5}, 1);
  check(ode::CoupledPendulums<>{.m = Vector::Ones(3)}, 3);
}

}  // namespace
}  // namespace test::velocity_free
