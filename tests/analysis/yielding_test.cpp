// Springs with a memory: their laws, and runs of structures that have them.
#include "yielding.hpp"

#include <odestep/analysis/stability/stability.hpp>
#include <odestep/ensemble.hpp>
#include <odestep/mechanisms/contacts.hpp>

#include "combinations/methods.hpp"

namespace test::structures {
namespace {

// A mass of 1 is thrown at the speed 2 on a spring with k = dy = 1. It yields at pi / 6, at the
// speed sqrt 3, stops at 2.5, and then swings about 1.5, just touching both edges of its range.
const double stop_time = pi / 6 + std::sqrt(3.0);
double thrown_position(double t) { return 1.5 + std::cos(t - stop_time); }
Yielding thrown() { return oscillator({ode::ground, 0, ode::ElasticPlastic(1, 1)}); }
Vector throw_start() { return ode::vec(0, 2); }

// Follows the deformation on the way out, and goes back along the line to the origin.
struct OriginOriented {
  double yield_displacement = 1;
  double furthest = 1;

  ode::SpringForce trial(double d) const {
    if (std::abs(d) > furthest) return {std::copysign(1.0, d), 0};
    return {d / furthest, 1 / furthest};
  }
  void commit(double d) { furthest = std::max(furthest, std::abs(d)); }
  ode::ElasticRange elastic_range() const { return {-furthest, furthest}; }
};

TEST_CASE("a bilinear spring goes round its loop, and a trial leaves no trace") {
  Spring spring(ode::ground, 0, ode::Bilinear(10, 2, 0.25));
  CHECK(spring.trial(6).force == 30);
  CHECK(spring.trial(6).tangent == 2.5);
  CHECK(spring.trial(1).force == 10);
  const Spring copy = spring;
  spring.commit(6);
  CHECK(spring.set() == 3);
  CHECK(spring.trial(2).force == -10);
  CHECK(spring.trial(-2).force == -20);
  CHECK(copy.trial(2).force == 20);
}

TEST_CASE("Bouc and Wen's law has its closed forms") {
  ode::BoucWen squared(3, 2, 0);
  ode::BoucWen plain(3, 2, 0, 1, 0.75);
  for (const double x : {1e-9, 0.3, 1.0, 7.0, 1e12}) {
    CHECK(std::abs(squared.trial(2 * x).force - 6 * std::tanh(x)) < 1e-11);
    CHECK(std::abs(squared.trial(-2 * x).tangent - 3 / std::pow(std::cosh(x), 2)) < 1e-11);
    CHECK(std::abs(plain.trial(-2 * x).force - 6 * std::expm1(-x)) < 1e-11);
  }
  // Back to no force, and then a further dy.
  squared.commit(2);
  CHECK(std::abs(squared.trial(-2 * std::tanh(1.0)).force + 6 * std::tanh(1.0)) < 1e-11);
  plain.commit(2);
  const double unloading = 2 * std::log1p(-std::expm1(-1.0) / 2);
  CHECK(std::abs(plain.trial(-2 * unloading).force - 6 * std::expm1(-1.0)) < 1e-11);
}

TEST_CASE("a move in one direction gives the same force however it is cut up") {
  Random random(11);
  for (int trial = 0; trial < 20; ++trial) {
    const double r = random.between(0, 1);
    const ode::BoucWen smooth(2, 0.5, r, random.between(1, 12), random.between(0.05, 1));
    Spring whole = trial % 2 == 0 ? Spring(-1, 0, smooth) : Spring(-1, 0, ode::Bilinear(2, 0.5, r));
    Spring cut = whole;
    for (int move = 0; move < 6; ++move) {
      const double d = random.between(-2, 2);
      cut.commit(cut.deformation() + random.between(0, 1) * (d - cut.deformation()));
      cut.commit(d);
      whole.commit(d);
      CHECK(std::abs(cut.force() - whole.force()) < 1e-10);
      CHECK(std::abs(whole.force() - 2 * r * d) <= (1 - r) * (1 + 1e-12));
    }
  }
}

TEST_CASE("the default method locates yielding and unloading") {
  const auto run = ode::yielding_response(thrown(), {0, 4}, throw_start());
  REQUIRE(run.ok());
  CHECK(std::abs(run.y[0] - thrown_position(4)) < 1e-9);
  const ode::SpringDemand& demand = run.demands.at(0);
  CHECK(std::abs(demand.peak.value - 2.5) < 1e-9);
  CHECK(std::abs(demand.peak.time - stop_time) < 1e-9);
  CHECK(std::abs(run.peaks.at(0).value - 2.5) < 1e-9);
  CHECK(std::abs(demand.ductility - 2.5) < 1e-9);
  CHECK(std::abs(demand.set - 1.5) < 1e-9);
  CHECK(demand.yields == 1);
  CHECK(run.energy.initial == 2);
  CHECK(std::abs(run.energy.hysteretic - 1.5) < 1e-9);
  CHECK(std::abs(run.energy.kinetic - std::pow(std::sin(4 - stop_time), 2) / 2) < 1e-9);
  CHECK(std::abs(run.energy.error()) < 1e-9);
  // A corner within a step would be found by rejecting it some ten times.
  CHECK(run.stats.rejected < 6);
  CHECK(run.events.empty());

  const auto grazing = ode::yielding_response(thrown(), {0, 100}, throw_start());
  CHECK(grazing.ok());
  CHECK(std::abs(grazing.y[0] - thrown_position(100)) < 1e-7);
}

TEST_CASE("a load of three quarters of the strength gives a ductility of 2") {
  const Spring spring(ode::ground, 0, ode::ElasticPlastic(4, 1));
  const auto run =
      ode::yielding_response(oscillator(spring, 0, steady(3)), {0, 3}, Vector::Zero(2));
  CHECK(std::abs(run.demands.at(0).peak.value + 2) < 1e-9);
  CHECK(std::abs(run.energy.input + 3 * run.y[0]) < 1e-9);
}

TEST_CASE("Newmark's family converges to a yielding run") {
  const auto check = [](const auto& method) {
    const auto error = [&](double h) {
      const auto run = ode::yielding_response(thrown(), {0, 4}, throw_start(), method, {.step = h});
      REQUIRE(run.ok());
      CHECK(run.stats.steps == std::lround(4 / h));
      CHECK(run.demands.at(0).yields == 1);
      return std::abs(run.y[0] - thrown_position(4));
    };
    CHECK(error(0.04) < 1e-3);
    CHECK(error(0.004) < 1e-5);
  };
  check(ode::Newmark{});
  check(ode::Newmark{.beta = 0});
  check(ode::Hht{});
  check(ode::GeneralisedAlpha{});
}

static_assert(
    combinations::goes_wherever<Yielding, std::decay_t<decltype(thrown().structure())>>());

TEST_CASE("other methods locate yielding if they adapt, and else have order 2") {
  const auto error = [](const auto& method, const ode::Options& options) {
    const auto run = ode::solve(thrown(), {0, 4}, throw_start(), method, options);
    REQUIRE(run.ok());
    return std::abs(run.y[0] - thrown_position(4));
  };
  CHECK(error(ode::Rock4{}, {}) < 1e-7);
  CHECK(error(ode::Bdf{}, {}) < 1e-7);
  for (const double h : {0.1, 0.01}) CHECK(error(ode::Rk4{}, {.step = h}) < h * h);
}

TEST_CASE("each member of an ensemble has springs of its own") {
  // Thrown at the speed v, the mass yields at the speed w, and so stops w^2 / 2 further on.
  const std::vector<Vector> starts{ode::vec(0, 2), ode::vec(0, 1.5), ode::vec(0, 3),
                                   ode::vec(0, 2)};
  const auto runs = ode::solve_ensemble(thrown(), {0, 4}, starts, {}, {}, {.threads = 2});
  REQUIRE(runs.size() == starts.size());
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const double v = starts[i][1];
    const double w = std::sqrt(v * v - 1);
    CHECK(std::abs(runs[i].y[0] - w * w / 2 - std::cos(4 - std::asin(1 / v) - w)) < 1e-8);
  }
}

TEST_CASE("what would not commit the springs refuses them") {
  const char* const words = "only in solve";
  CHECK(mentions(ode::System(thrown(), throw_start()).prepare().reason, words));
  CHECK(mentions(ode::modes(thrown(), Vector(Vector::Zero(1))).message(), words));
  CHECK(mentions(ode::stability(thrown(), 0, throw_start(), ode::Rk4{}).message(), words));
  CHECK(ode::jacobian(thrown(), 0, throw_start()).array().isNaN().all());
  // A run begins by asking for this.
  const auto height = [](const auto& q) { return q[0]; };
  CHECK(mentions(ode::with_constraints(thrown(), height).check(), words));
  CHECK(mentions(ode::with_contacts(thrown(), ode::contact(height)).check(), words));
}

TEST_CASE("a law of one's own runs") {
  // It stops as the thrown mass does, and swings back with the stiffness 1 / 2.5.
  const Yielding model = oscillator({ode::ground, 0, OriginOriented{}});
  const double expected = 2.5 * std::cos((6 - stop_time) / std::sqrt(2.5));
  CHECK(std::abs(ode::yielding_response(model, {0, 6}, throw_start()).y[0] - expected) < 1e-8);
  const auto stepped =
      ode::yielding_response(model, {0, 6}, throw_start(), ode::Newmark{}, {.step = 0.01});
  CHECK(std::abs(stepped.y[0] - expected) < 1e-3);
}

TEST_CASE("a law whose elastic range is wrong fails by its energy") {
  struct Overstated {
    double yield_displacement = 1;
    double set = 0;
    ode::SpringForce trial(double d) const {
      const double e = std::clamp(d - set, -1.0, 1.0);
      return {e, e == d - set ? 1.0 : 0.0};
    }
    void commit(double d) { set = d - trial(d).force; }
    static ode::ElasticRange elastic_range() { return {-1, 1}; }  // it should move with the set
  };
  const auto run =
      ode::yielding_response(oscillator({ode::ground, 0, Overstated{}}), {0, 6}, throw_start());
  CHECK(run.status == ode::Status::energy_drift);
  CHECK(mentions(run.message(), "elastic_range"));
}

TEST_CASE("a law may have corners within an elastic range that is open at one end") {
  struct SlackTie {
    double yield_displacement = 1;
    double stretch = 0;
    ode::SpringForce trial(double d) const {
      const double e = std::clamp(d - stretch, 0.0, 1.0);
      return {e, e == d - stretch ? 1.0 : 0.0};
    }
    void commit(double d) { stretch = std::max(stretch, d - 1); }
    ode::ElasticRange elastic_range() const { return {-infinity, stretch + 1}; }
  };
  // It stops as the thrown mass does, and flies back at the speed 1 once the tie is slack.
  const auto run =
      ode::yielding_response(oscillator({ode::ground, 0, SlackTie{}}), {0, 6}, throw_start());
  CHECK(std::abs(run.y[0] - (1.5 - (6 - stop_time - pi / 2))) < 1e-7);
  CHECK(std::abs(run.energy.hysteretic - 1.5) < 1e-6);
}

TEST_CASE("a spring yields behind a joint without mass") {
  // In series with a linear spring, it is one spring of half the stiffness and twice the dy.
  Random random(5);
  const ode::Record record = random_shaking(random);
  const Matrix M = ode::vec(0, 1).asDiagonal();
  const Yielding model = shaken(M, 0.4 * M, 200 * Matrix{{1, -1}, {-1, 1}}, record,
                                {{ode::ground, 0, ode::ElasticPlastic(200, 0.001)}});
  const auto whole = ode::inelastic_spectrum(record, 0.02, {pi / 5}, 0.002).responses.at(0);
  REQUIRE(whole.yields > 1);
  const ode::Span span{0, record.times().back()};
  const auto located = ode::yielding_response(model, span, Vector::Zero(4));
  CHECK(std::abs(located.y[1] - whole.end_displacement) < 1e-9);
  const auto stepped =
      ode::yielding_response(model, span, Vector::Zero(4), ode::Newmark{}, {.step = 0.002});
  CHECK(stepped.ok());
  CHECK(std::abs(stepped.y[1] - whole.end_displacement) < 1e-3 * std::abs(whole.peak.value));
}

TEST_CASE("random structures balance their energy, and both kinds of method agree") {
  Random random(7);
  for (int trial = 0; trial < 6; ++trial) {
    const Index n = 1 + trial % 3;
    std::vector<Spring> springs;
    for (Index i = 0; i < n; ++i) {
      const double k = random.between(10, 60);
      springs.emplace_back(i - 1, i, ode::Bilinear(k, 0.1 / k, random.between(0, 0.2)));
    }
    springs.emplace_back(n - 1, ode::ground, ode::BoucWen(5, 0.01, 0.1, 1 + trial, 0.7));
    const Matrix M = random.vector(n, 0.5, 2).asDiagonal();
    const Matrix K = chain_matrix(random.vector(n + 1, 0, 3));
    const Yielding model = shaken(M, 0.1 * M + 0.01 * K, K, random_shaking(random), springs);
    const auto located = ode::yielding_response(model, {0, 4}, Vector::Zero(2 * n));
    const auto stepped =
        ode::yielding_response(model, {0, 4}, Vector::Zero(2 * n), ode::Newmark{}, {.step = 0.004});
    REQUIRE((located.ok() && stepped.ok()));
    CHECK(located.demands[0].yields > 0);
    CHECK(std::abs(located.energy.error()) < 1e-6 * located.energy.input);
    CHECK(std::abs(stepped.energy.error()) < 1e-3 * stepped.energy.input);
    CHECK(std::abs(stepped.energy.damped / located.energy.damped - 1) < 5e-3);
    for (Index i = 0; i < n; ++i)
      CHECK(std::abs(stepped.peaks[i].value / located.peaks[i].value - 1) < 5e-3);
  }
}

TEST_CASE("a tall building stays sparse") {
  // Until a wave from the ground arrives, the roof only lags behind it.
  constexpr Index n = 20'000;
  const Sparse M = diagonal_matrix(Vector::Ones(n));
  std::vector<Spring> storeys;
  storeys.reserve(n);
  for (Index i = 0; i < n; ++i) storeys.emplace_back(i - 1, i, ode::ElasticPlastic(1, 1e-3));
  const auto structure =
      ode::linear(M, Sparse(n, n), Sparse(n, n), ode::ground_motion(M, steady(1)));
  const auto run = ode::yielding_response(ode::with_springs(structure, storeys), {0, 0.2},
                                          Vector::Zero(2 * n), ode::Newmark{}, {.step = 0.1});
  REQUIRE(run.ok());
  CHECK(std::abs(run.y[n - 1] + 0.02) < 1e-14);
  CHECK(run.demands[0].yields == 1);
}

TEST_CASE("a run goes on only with its own memory") {
  const auto first = ode::yielding_response(thrown(), {0, 1}, throw_start());
  const auto second = ode::yielding_response(oscillator(first.springs.at(0)), {1, 4}, first.y);
  CHECK(std::abs(second.y[0] - thrown_position(4)) < 1e-9);
  CHECK(std::abs(first.energy.hysteretic + second.energy.hysteretic - 1.5) < 1e-9);

  const auto forgetful = ode::yielding_response(thrown(), {1, 4}, first.y);
  CHECK(forgetful.status == ode::Status::invalid_input);
  CHECK(mentions(forgetful.message(), "where the springs were left"));
  CHECK(mentions(ode::yielding_response(thrown(), {1, 0}, throw_start()).message(), "forward"));
}

TEST_CASE("an Integrator can pause, be copied, and take a step back") {
  ode::Integrator<Yielding, Vector> run(thrown(), 0, throw_start());
  for (int frame = 1; frame <= 10; ++frame) REQUIRE(run.advance_to(0.1 * frame).ok());
  auto copy = run;
  // Asking for a time outside a step fails the run, which undoes that step.
  const auto spoiler = [](const auto& step) -> decltype(void(step.t1)) {
    if (step.t1 > 1.5) step.at(100.0);
  };
  REQUIRE(run.advance_to(4, spoiler).status == ode::Status::invalid_input);
  CHECK(run.model().springs()[0].deformation() == run.y()[0]);
  for (auto* each : {&run, &copy}) {
    REQUIRE(each->advance_to(4).ok());
    CHECK(std::abs(each->y()[0] - thrown_position(4)) < 1e-9);
  }
  run.set_state(Vector::Zero(2));
  CHECK(mentions(run.advance_to(5).message(), "where the springs were left"));
}

TEST_CASE("a spring remembers the part of a step before an event") {
  // At 2.25, where the set is 1.25, the mass is put back to 0.75 and let go.
  double reset_time = 0;
  const auto reset =
      ode::event([](double, const Vector& y) { return y[0] - 2.25; }, ode::Crossing::rising,
                 [&](double t, Vector& y) {
                   reset_time = t;
                   y = ode::vec(0.75, 0);
                 });
  const auto run = ode::yielding_response(thrown(), {0, 4}, throw_start(), ode::Newmark{},
                                          {.step = 0.01}, reset);
  REQUIRE(run.ok());
  CHECK(std::abs(run.demands[0].set - 1.25) < 1e-9);
  CHECK(std::abs(run.y[0] - (1.25 - 0.5 * std::cos(4 - reset_time))) < 1e-4);
}

TEST_CASE("Newmark subdivides a step whose equation has no solution") {
  // With the force -d^2, a step h from rest at d0 = 1 solves d = 1 + h^2 (1 + d^2) / 4. That has no
  // root for h = 1, but has for two steps of a half.
  struct Softening {
    double yield_displacement = 1;
    static ode::SpringForce trial(double d) {
      return d < 0.5 ? ode::SpringForce{d, 1} : ode::SpringForce{-d * d, -2 * d};
    }
    static void commit(double /*d*/) {}
  };
  const auto root = [](double known) { return 8 - std::sqrt(64 - 16 * known); };
  const double halfway = root(1 + 1.0 / 16);
  const double speed = (1 + halfway * halfway) / 4;
  Spring spring(ode::ground, 0, Softening{});
  spring.commit(1);
  const auto run = ode::yielding_response(oscillator(spring), {0, 1}, ode::vec(1, 0),
                                          ode::Newmark{}, {.step = 1});
  REQUIRE(run.ok());
  CHECK(run.stats.steps == 1);
  CHECK(std::abs(run.y[0] - root(halfway + speed / 2 + halfway * halfway / 16)) < 1e-12);
}

TEST_CASE("an unstable step that yielding keeps bounded is reported") {
  const Yielding stiff = oscillator({ode::ground, 0, ode::ElasticPlastic(1e4, 1e-4)});
  const auto run = ode::yielding_response(stiff, {0, 10}, ode::vec(0, 0.05),
                                          ode::Newmark{.beta = 0}, {.step = 0.025});
  CHECK(run.status == ode::Status::unstable);
}

TEST_CASE("springs that make no sense are refused") {
  const auto refusal = [](const Spring& spring, Index size = 2) {
    const auto run = ode::yielding_response(oscillator(spring), {0, 1}, Vector::Zero(size));
    CHECK(run.status == ode::Status::invalid_input);
    return run.message();
  };
  for (const double bad : {0.0, -1.0, not_a_number, infinity}) {
    CHECK(mentions(refusal({-1, 0, ode::ElasticPlastic(1, bad)}), "yield displacement"));
    CHECK(mentions(refusal({-1, 0, ode::BoucWen(1, bad, 0)}), "yield displacement"));
    CHECK(mentions(refusal({-1, 0, ode::ElasticPlastic(bad, 1)}), "stiffness"));
    CHECK(mentions(refusal({-1, 0, ode::BoucWen(1, 1, 0, bad)}), "exponent"));
    CHECK(mentions(refusal({-1, 0, ode::BoucWen(1, 1, 0, 2, bad)}), "beta"));
  }
  for (const double bad : {-0.1, 1.1, not_a_number}) {
    CHECK(mentions(refusal({-1, 0, ode::Bilinear(1, 1, bad)}), "hardening"));
    CHECK(mentions(refusal({-1, 0, ode::BoucWen(1, 1, bad)}), "hardening"));
  }
  const ode::ElasticPlastic law(1, 1);
  for (const Spring& spring : {Spring(0, 0, law), Spring(0, 1, law), Spring(-2, 0, law)})
    CHECK(mentions(refusal(spring), "must join"));
  CHECK(mentions(refusal({-1, 0, law}, 4), "size"));
}

TEST_CASE("a refusal says which spring it is about") {
  const Spring good(ode::ground, 0, ode::ElasticPlastic(1, 1));
  Spring moved = good;
  moved.commit(0.5);
  const Matrix one = Matrix::Ones(1, 1);
  for (const Spring& bad : {Spring(ode::ground, 0, ode::Bilinear(1, 1, 2)),
                            Spring(0, 7, ode::ElasticPlastic(1, 1)), moved}) {
    // The result outlives the model.
    const auto run = ode::yielding_response(shaken(one, one, one, steady(0), {good, good, bad}),
                                            {0, 1}, throw_start());
    CHECK(run.status == ode::Status::invalid_input);
    CHECK(run.message().starts_with("springs[2]: "));
  }
}

}  // namespace
}  // namespace test::structures
