// Spectra of oscillators that yield.
#include "yielding.hpp"

namespace test::structures {
namespace {

TEST_CASE("a sudden steady load needs the strength of its closed form") {
  // The load's work is that of the spring: strength / load = 2 mu / (2 mu - 1).
  const ode::Record record(40.0, std::vector<double>{3, 3});
  for (const double mu : {1.0, 1.5, 4.0}) {
    const auto spectrum = ode::constant_ductility_spectrum(record, 0, {1, 5}, mu);
    REQUIRE(spectrum.responses.size() == 2);
    for (const ode::InelasticResponse& got : spectrum.responses) {
      const double strength = 6 * mu / (2 * mu - 1);
      const double dy = strength * std::pow(got.period / (2 * pi), 2);
      CHECK(std::abs(got.yield_acceleration / strength - 1) < 1e-10);
      CHECK(std::abs(got.yield_displacement / dy - 1) < 1e-10);
      CHECK(std::abs(got.peak.value / dy + mu) < 1e-9);
      CHECK(std::abs(got.set / dy + mu - 1) < 1e-9);
    }
  }
}

TEST_CASE("an inelastic spectrum agrees with a run, and with the elastic one where it must") {
  Random random(3);
  for (int trial = 0; trial < 12; ++trial) {
    const ode::Record record = random_shaking(random);
    const double period = std::exp(random.between(-2, 2));
    const double zeta = trial % 4 == 3 ? 1.5 : 0.03 * (trial % 4);
    const double r = trial % 3 == 0 ? 0 : random.between(0, 0.5);
    const double elastic = ode::response_spectrum(record, zeta, {period}).displacement[0];
    const auto respond = [&](double dy, double hardening) {
      return ode::inelastic_spectrum(record, zeta, {period}, dy, hardening).responses.at(0);
    };
    const double dy = elastic * random.between(0.05, 0.9);
    CHECK(std::abs(std::abs(respond(2 * elastic, r).peak.value) / elastic - 1) < 1e-11);
    CHECK(std::abs(std::abs(respond(dy, 1).peak.value) / elastic - 1) < 1e-11);

    const double omega = 2 * pi / period;
    const Spring spring(ode::ground, 0, ode::Bilinear(omega * omega, dy, r));
    const auto run = ode::yielding_response(oscillator(spring, 2 * zeta * omega, record),
                                            {0, record.times().back()}, Vector::Zero(2));
    const ode::InelasticResponse got = respond(dy, r);
    const double tolerance = 1e-7 * std::abs(got.peak.value);
    CHECK(std::abs(got.peak.value - run.demands.at(0).peak.value) < tolerance);
    CHECK(std::abs(got.set - run.demands[0].set) < tolerance);
    CHECK(std::abs(got.end_displacement - run.y[0]) < tolerance);
    CHECK(got.yields == run.demands[0].yields);
  }
}

TEST_CASE("of the strengths that give a ductility, the largest is taken") {
  Random random(17);
  int with_several = 0;
  for (int trial = 0; trial < 12; ++trial) {
    const ode::Record record = random_shaking(random);
    const std::vector<double> period{random.between(0.5, 2)};
    const double elastic = ode::response_spectrum(record, 0.02, period).displacement[0];
    const auto strength = [&](int k) { return elastic * std::pow(0.98, k); };
    std::vector<double> scan(100);
    for (int k = 0; k < 100; ++k) {
      scan[k] =
          ode::inelastic_spectrum(record, 0.02, period, strength(k)).responses.at(0).ductility;
    }
    // Just under the first crest of the scan, if it has one.
    const auto crest = std::is_sorted_until(scan.begin(), scan.end()) - 1;
    const auto k = static_cast<int>(crest - scan.begin());
    if (k < 99) ++with_several;
    const double mu = std::max((crest[-1] + crest[0]) / 2, k < 99 ? (crest[0] + crest[1]) / 2 : 0);
    const auto got = ode::constant_ductility_spectrum(record, 0.02, period, mu).responses.at(0);
    CHECK(std::abs(got.ductility / mu - 1) < 1e-12);
    CHECK(got.yield_displacement >= strength(k));
    CHECK(got.yield_displacement <= strength(k - 1));
  }
  CHECK(with_several >= 3);
}

TEST_CASE("a rigid oscillator follows the ground") {
  const ode::Record record(0.5, std::vector<double>{0, -3, 2});
  const auto given = ode::inelastic_spectrum(record, 0.05, {0}, 1).responses.at(0);
  CHECK(given.peak.value == 0);
  CHECK(given.ductility == 0);
  const auto sought = ode::constant_ductility_spectrum(record, 0.05, {0, 1e-3}, 3, 0.25).responses;
  CHECK(sought.at(0).yield_acceleration == 2);
  CHECK(std::abs(sought.at(1).yield_acceleration - 2) < 0.01);
}

TEST_CASE("an inelastic spectrum refuses what makes no sense") {
  const ode::Record record(0.5, std::vector<double>{0, -3, 2});
  const auto refuses = [](const ode::InelasticSpectrum& spectrum, const char* words) {
    return !spectrum.ok() && spectrum.responses.empty() && mentions(spectrum.message(), words);
  };
  for (const double bad : {-1.0, not_a_number}) {
    CHECK(refuses(ode::inelastic_spectrum(record, bad, {1}, 1), "damping"));
    CHECK(refuses(ode::inelastic_spectrum(record, 0, {bad}, 1), "period"));
    CHECK(refuses(ode::inelastic_spectrum(record, 0, {1}, bad), "yield displacement"));
    CHECK(refuses(ode::inelastic_spectrum(record, 0, {1}, 1, bad), "hardening"));
    CHECK(refuses(ode::constant_ductility_spectrum(record, 0, {1}, bad), "ductility"));
  }
  CHECK(refuses(ode::inelastic_spectrum(record, 0, {1}, 0), "yield displacement"));
  CHECK(refuses(ode::inelastic_spectrum(record, 0, {1e-12}, 1), "too short"));
  CHECK(refuses(ode::constant_ductility_spectrum(record, 0, {1}, 0.99), "ductility"));
  CHECK(refuses(ode::constant_ductility_spectrum(steady(0), 0, {100}, 2), "does not move"));
  CHECK(refuses(ode::inelastic_spectrum({1.0, std::vector{1.0}}, 0, {1}, 1), "two samples"));
}

}  // namespace
}  // namespace test::structures
