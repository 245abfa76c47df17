// Boundary value problems, periodic orbits and continuation. The figures that have no closed form
// come from SciPy's shooting, checked by Fourier collocation.
#include <complex>
#include <odestep/shooting.hpp>

#include "support/common.hpp"

namespace shooting_test {
namespace {

using namespace ode::math;
using test::distance;
using test::mentions;
using test::pi;

// u'' = k u - lambda exp(u), with u(0) = left and u(1) = 0.
ode::BvpSolution two_point(double k, double lambda, double left, const auto& guess) {
  const auto model = ode::generic(ode::smooth([=](auto, const auto& y) {
    return ode::vec(y[1], lambda == 0 ? k * y[0] : -lambda * exp(y[0]));
  }));
  const auto ends = [=](const auto& a, const auto& b) { return ode::vec(a[0] - left, b[0]); };
  return ode::solve_bvp(model, {0, 1}, guess, ends, {}, {}, ode::Times{0.5});
}

// q'' = (gain - loss q^2) q' - stiffness q - cubic q^3 + force cos(W t).
template <class P>
struct Swing {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  P gain = 0;
  double loss = 0;
  double cubic = 0;
  double force = 0;
  P W = 1;
  double stiffness = 1;

  auto operator()(auto t, const auto& y) const {
    const auto square = y[0] * y[0];
    return ode::vec(y[1], (gain - loss * square) * y[1] - (stiffness + cubic * square) * y[0] +
                              force * cos(W * t));
  }
};

ode::Orbit orbit_of(const Swing<double>& model, double period, double q, double v) {
  return ode::periodic_orbit(model, period, ode::vec(q, v));
}

// A forced model's p is W, and a free one's its gain.
ode::Branch branch_of(const Swing<double>& given, double q, ode::Span range) {
  const auto model = ode::generic(ode::parametric([given](const auto& p) {
    Swing<std::decay_t<decltype(p[0])>> swing{given.gain, given.loss, given.cubic, given.force};
    (given.force == 0 ? swing.gain : swing.W) = p[0];
    return swing;
  }));
  const auto period = ode::generic(ode::parametric(
      [given](const auto& p) { return 2 * pi / (given.force == 0 ? 0 * p[0] + 1 : p[0]); }));
  return ode::continue_orbit(model, period, ode::vec(q, 0), range, {}, {.rtol = 1e-7});
}

constexpr Swing<double> duffing{.gain = -0.1, .cubic = 0.5, .force = 0.3, .W = 1.4};

}  // namespace

TEST_CASE("Bratu's problem has two solutions below its fold") {
  const auto low = two_point(0, 1, 0, ode::vec(0, 0));
  REQUIRE(low.ok());
  CHECK(distance(low.y0, ode::vec(0, 0.5493527287753)) < 1e-9);
  CHECK(distance(low.y1, ode::vec(0, -0.5493527287753)) < 1e-9);
  CHECK(abs(low.samples.at(0).y[0] - 0.1405392144005) < 1e-9);

  const auto high = two_point(0, 1, 0, ode::vec(0, 10));
  REQUIRE(high.ok());
  CHECK(abs(high.y0[1] - 10.846899019389) < 1e-7);
  CHECK(abs(high.samples.at(0).y[0] - 4.091467246189) < 1e-8);
}

TEST_CASE("multiple shooting finds a boundary layer that one run would lose") {
  // u = sinh(60 (1 - x)) / sinh 60, where an error grows by 1e26.
  const auto layer = two_point(3600, 0, 1, ode::vec(1, 0));
  REQUIRE(layer.ok());
  CHECK(abs(layer.y0[1] + 60) < 1e-6);
  CHECK(abs(layer.samples.at(0).y[0] - exp(-30.0)) < 1e-12);

  // A nearly level line, u = 1 + 1e-9 x, is determined all the same.
  const auto level = ode::solve_bvp(
      Swing<double>{.stiffness = 0}, {0, 1}, ode::vec(0, 0),
      [](const auto& a, const auto& b) { return ode::vec(a[0] - 1, b[0] - 1 - 1e-9); });
  REQUIRE(level.ok());
  CHECK(abs(level.y0[1] - 1e-9) < 1e-14);

  // Any multiple of sin(pi x) will do, and none starts at 1.
  const auto arch = [](double x) { return ode::vec(x * (1 - x), 1 - 2 * x); };
  CHECK(two_point(-pi * pi, 0, 0, arch).status == ode::Status::singular);
  const auto none = two_point(-pi * pi, 0, 1, arch);
  CHECK(none.status == ode::Status::not_converged);
  REQUIRE((none.y0.size() == 2 && none.y1.size() == 2));
  CHECK((std::isnan(none.y0[1]) && std::isnan(none.y1[1])));
}

TEST_CASE("Van der Pol's cycle, from a poor period, and repelling") {
  for (const double guess : {6.0, 13.0}) {
    const auto orbit = orbit_of({.gain = 1, .loss = 1}, guess, 2, 0);
    REQUIRE(orbit.ok());
    CHECK(abs(orbit.period - 6.663286859323130) < 1e-8);
    CHECK(distance(orbit.y0, ode::vec(2.008619860874843, 0)) < 1e-8);
    CHECK(abs(orbit.least[0] + 2.008619860874843) < 1e-6);
    CHECK(std::abs(orbit.multipliers.at(0) - 1.0) < 1e-7);
    CHECK(std::abs(orbit.multipliers.at(1) - 8.5969506360e-4) < 1e-9);
    CHECK(abs(orbit.largest_multiplier - 8.5969506360e-4) < 1e-9);
    CHECK((orbit.is_stable && !orbit.is_forced));
  }
  const auto reversed = orbit_of({.gain = -1, .loss = -1}, 6, 2, 0);
  REQUIRE(reversed.ok());
  CHECK(std::abs(reversed.multipliers.at(0) * 8.5969506360e-4 - 1.0) < 1e-6);
  CHECK(!reversed.is_stable);
}

TEST_CASE("the forced Duffing oscillator's three responses") {
  struct Response {
    double q;
    double v;
    std::complex<double> multiplier;
  };
  for (const auto& [q, v, multiplier] :
       {Response{1.00220970479, 1.90080007293, {0.61218805, 0.51343961}},
        Response{-1.04870931331, 1.46831779103, 1.61544905},
        Response{-0.31857128337, 0.06822976291, {-0.04528967, 0.79771128}}}) {
    const auto orbit = orbit_of(duffing, 2 * pi / 1.4, q + 0.05, v - 0.05);
    REQUIRE(orbit.ok());
    CHECK(distance(orbit.y0, ode::vec(q, v)) < 1e-8);
    CHECK(std::abs(orbit.multipliers.at(0) - multiplier) < 1e-7);
    CHECK(orbit.is_stable == (std::abs(multiplier) < 1));
  }
}

TEST_CASE("a conservative system keeps the orbit that it starts on") {
  // With q'' = -q - q^3 from 1, the period is 4 K(m = 1/4) / sqrt 2.
  const auto orbit = orbit_of({.cubic = 1}, 6, 1, 0);
  REQUIRE(orbit.ok());
  CHECK(abs(orbit.period - 4 * 1.685750354812596 / sqrt(2.0)) < 1e-7);
  CHECK(distance(orbit.y0, ode::vec(1, 0)) < 1e-7);
  CHECK(orbit.is_stable);
  // They form a Jordan block, which the runs' error would split by its root.
  for (const auto multiplier : orbit.multipliers) CHECK(std::abs(multiplier - 1.0) < 1e-7);
}

TEST_CASE("an orbit is found within chaotic motion") {
  const Swing<double> two_wells{.gain = -0.3, .cubic = 1, .force = 0.5, .W = 1.2, .stiffness = -1};
  const auto orbit = orbit_of(two_wells, 2 * pi / 1.2, 1, 0);
  REQUIRE(orbit.ok());
  CHECK(!orbit.is_stable);
  CHECK(distance(orbit.samples.back().y, orbit.y0) < 1e-6);
  // By Liouville's formula.
  const auto product = orbit.multipliers.at(0) * orbit.multipliers.at(1);
  CHECK(std::abs(product - exp(-0.3 * orbit.period)) < 1e-6);
}

TEST_CASE("what is no periodic orbit is said") {
  CHECK(mentions(orbit_of({.gain = -0.01}, 6, 1, 0).message(), "equilibrium"));
  CHECK(mentions(orbit_of({.gain = 1, .loss = 1}, 6, 0, 0).message(), "equilibrium"));
  CHECK(mentions(orbit_of(duffing, 4.5, 1, 2).message(), "does not repeat"));
  CHECK(mentions(orbit_of(duffing, -1, 1, 2).message(), "must be positive"));
  CHECK(!orbit_of({.force = 1}, 2 * pi, 1, 0).ok());  // resonance without damping
}

TEST_CASE("continuation passes both folds of the resonance curve") {
  const auto branch = branch_of(duffing, 1, {1.2, 1.6});
  REQUIRE(branch.status == ode::Status::ok);
  REQUIRE(branch.folds.size() == 2);
  CHECK(abs(branch.orbits[branch.folds[0]].p - 1.55557861544) < 1e-6);
  CHECK(abs(branch.orbits[branch.folds[1]].p - 1.26161021827) < 1e-6);
  CHECK(branch.orbits.back().p == 1.6);
  for (std::size_t k = 0; k < branch.orbits.size(); ++k) {
    if (k == branch.folds[0] || k == branch.folds[1]) continue;
    CHECK(branch.orbits[k].is_stable == (k < branch.folds[0] || k > branch.folds[1]));
  }
}

TEST_CASE("a free orbit's branch ends at its Hopf bifurcation") {
  // For a small gain, the amplitude is 2 sqrt(gain).
  const auto branch = branch_of({.gain = 0.04, .loss = 1}, 0.4, {0.04, -0.04});
  CHECK(branch.status == ode::Status::stopped);
  CHECK(mentions(branch.message(), "Hopf"));
  CHECK(branch.folds.empty());
  REQUIRE(!branch.orbits.empty());
  CHECK(branch.orbits.back().p < 1e-5);
  for (const ode::Orbit& orbit : branch.orbits)
    CHECK(abs(orbit.greatest[0] - 2 * sqrt(orbit.p)) < 1e-4);
}

TEST_CASE("a resonance without damping ends its branch") {
  // The amplitude is 1 / (1 - W^2).
  const auto branch = branch_of({.force = 1}, 1, {0.9, 2});
  CHECK(branch.status == ode::Status::stopped);
  CHECK(mentions(branch.message(), "grows without bound"));
  CHECK(branch.folds.empty());
  REQUIRE(!branch.orbits.empty());
  CHECK(abs(branch.orbits.back().p - 1) < 1e-4);
}

TEST_CASE("a branch has an orbit where its stability changes") {
  // The force grows from zero, and the damping changes its sign at p = 0.7.
  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::smooth([p](auto t, const auto& y) {
      return ode::vec(y[1], (p[0] - 0.7) * y[1] - 2 * y[0] + p[0] * cos(t));
    });
  }));
  const auto branch =
      ode::continue_orbit(model, 2 * pi, ode::vec(1, 0), {0, 1}, {}, {.rtol = 1e-7});
  REQUIRE(branch.status == ode::Status::ok);
  double last_stable = 0;
  for (const ode::Orbit& orbit : branch.orbits) {
    if (orbit.is_stable) last_stable = orbit.p;
    CHECK(abs(orbit.greatest[0] - orbit.p / std::hypot(1, orbit.p - 0.7)) < 1e-5);
  }
  CHECK(abs(last_stable - 0.7) < 1e-4);
}

}  // namespace shooting_test
