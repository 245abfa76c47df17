// Class types of high precision as the scalar.
#include <boost/multiprecision/cpp_bin_float.hpp>
#ifdef ODESTEP_TEST_FLOAT128
#include <boost/multiprecision/float128.hpp>
#endif

#include "support/common.hpp"

namespace test {
namespace {

using Digits50 = boost::multiprecision::cpp_bin_float_50;
#ifdef ODESTEP_TEST_FLOAT128
using Precise = boost::multiprecision::float128;
#else
using Precise = Digits50;
#endif
using PrecisePair = ode::Vec<Precise, 2>;

double precise_error(const auto& a, const auto& b) { return static_cast<double>(abs(a - b)); }

struct PreciseSpring {
  template <class T>
  ode::Vec<T, 1> acceleration(const T&, const ode::Vec<T, 1>& q, const ode::Vec<T, 1>&) const {
    return ode::vec(-q[0]);
  }
};

/// q = t^4, which a method of order 4 gets exactly if its coefficients are exact.
struct PreciseQuartic {
  ode::Vec<Precise, 1> acceleration(const Precise& t, const auto&, const auto&) const {
    return ode::vec(12 * t * t);
  }
};

struct ThreeEighthsRule {
  static constexpr ode::Tableau<4> tableau{.order = 4,
                                           .c = {0, 1.0 / 3, 2.0 / 3, 1},
                                           .a = {{}, {1.0 / 3}, {-1.0 / 3, 1}, {1, -1, 1}},
                                           .b = {0.125, 0.375, 0.375, 0.125}};
};

TEST_CASE("Gauss reaches the precision of the scalar") {
  const Digits50 end = Digits50(10) / 3;
  const auto run = ode::solve(PreciseSpring{}, {0, end}, ode::vec(Digits50(1), 0), ode::Gauss<12>{},
                              {.step = 0.1});
  REQUIRE(run.ok());
  CHECK(run.t == end);
  CHECK(precise_error(run.y[0], cos(end)) < 1e-47);
  CHECK(precise_error(run.y[1], -sin(end)) < 1e-47);
}

TEST_CASE("a tableau's fractions are exact in a multiprecision type") {
  const Precise end = Precise(7) / 3;
  const auto error = [&](const auto& method) {
    return precise_error(
        ode::solve(PreciseQuartic{}, {0, end}, PrecisePair(0, 0), method, {.step = 0.3}).y[0],
        pow(end, 4));
  };
  CHECK(error(ode::Nystrom4{}) < 1e-30);
  CHECK(error(ThreeEighthsRule{}) < 1e-30);

  const auto halved = ode::solve(PreciseQuartic{}, {0, end}, PrecisePair(0, 0), ode::Rk4m{},
                                 {.rtol = 1e-28, .atol = 1e-28});
  CHECK(precise_error(halved.y[0], pow(end, 4)) < 1e-28);
}

TEST_CASE("a tableau with rounded coefficients is told from one of fractions") {
  STATIC_REQUIRE(ode::detail::is_rational(ode::Rk4::tableau));
  STATIC_REQUIRE(!ode::detail::is_rational(ode::Tsit5::tableau));
  STATIC_REQUIRE(!ode::detail::is_rational(ode::Dopri5::tableau));
  STATIC_REQUIRE(!ode::detail::is_rational(ode::Rkn5::tableau));
  STATIC_REQUIRE(ode::detail::Fraction<Precise>(std::numbers::sqrt2).denominator == 0);
}

TEST_CASE("a Lagrangian's equations keep the digits") {
  const auto model =
      ode::lagrangian([](const auto& q, const auto& v) { return (v[0] * v[0] - q[0] * q[0]) / 3; });
  const auto run = ode::solve(model, {0, 1}, PrecisePair(1, 0), ode::Gauss<8>{}, {.step = 0.1});
  CHECK(precise_error(run.y[0], cos(Precise(1))) < 1e-30);
}

TEST_CASE("step doubling meets a tolerance that no built-in type could") {
  ode::Solution<Precise> path;
  const auto run = ode::solve(PreciseSpring{}, {0, 2}, PrecisePair(1, 0),
                              ode::StepDoubling{ode::Gauss<8>{}}, {.rtol = 1e-30}, path);
  REQUIRE(run.ok());
  CHECK(precise_error(run.y[0], cos(Precise(2))) < 1e-28);
  CHECK(precise_error((*path.at(Precise(1) / 3))[0], cos(Precise(1) / 3)) < 1e-12);
}

TEST_CASE("an Integrator and its events keep the digits of a time") {
  const auto centre = ode::event([](const Precise&, const PrecisePair& y) { return y[0]; },
                                 ode::Crossing::falling, ode::Action::stop);
  ode::Integrator sim(PreciseSpring{}, 0, PrecisePair(1, 0), ode::Gauss<12>{}, {.step = 0.02},
                      centre);
  CHECK(sim.advance_to(Precise(1) / 3).t == Precise(1) / 3);
  CHECK(sim.advance_to(2).status == ode::Status::stopped);
  CHECK(precise_error(sim.t(), acos(Precise(0))) < 1e-30);
}

TEST_CASE("a multiprecision run may be in a container, and estimate its error") {
  using State = std::array<Precise, 1>;
  const auto growth = [](const Precise&, const State& y) { return y; };
  const auto run =
      ode::solve_with_error_estimate(growth, {0, 1}, State{1}, ode::Gauss<8>{}, {.step = 0.25});
  const double error = precise_error(run.y[0], exp(Precise(1)));
  CHECK(error < 1e-25);
  CHECK(precise_error(run.error_estimate[0], error) < 0.1 * error);
}

TEST_CASE("a multiprecision run fails as any other") {
  const PrecisePair start(1, 0);
  CHECK(mentions(ode::solve(PreciseSpring{}, {0, 1}, start, ode::StepDoubling{ode::Gauss<8>{}},
                            {.rtol = 1e-60})
                     .message(),
                 "rtol is below"));
  CHECK(ode::solve(PreciseSpring{}, {0, 400}, start, ode::Nystrom4{}, {.step = 4}).status ==
        ode::Status::unstable);
}

}  // namespace
}  // namespace test
