// Response spectra against closed forms.
#include "structures.hpp"

namespace test::structures {
namespace {

double peak_at(const ode::Record& record, double zeta, double period, int subdivisions = 1) {
  const ode::Spectrum spectrum = ode::response_spectrum(record, zeta, {period}, subdivisions);
  REQUIRE(spectrum.ok());
  return spectrum.displacement[0];
}

TEST_CASE("a spectrum equals the textbook's solution on random records") {
  Random random(7);
  for (int trial = 0; trial < 60; ++trial) {
    const ode::Record record = random_record(random, 80, trial % 2 == 0);
    const double period = std::pow(10, random.between(-3, 1));
    const double zeta = trial % 5 == 0 ? 0 : random.between(0, 0.99);
    INFO("period " << period << ", zeta " << zeta);
    const double omega = 2 * pi / period;
    Index k = 0;
    const double peak = textbook_oscillator(omega, zeta, record).cwiseAbs().maxCoeff(&k);
    const ode::Spectrum spectrum = ode::response_spectrum(record, zeta, ode::vec(period));
    CHECK(std::abs(spectrum.displacement[0] / peak - 1) < 1e-10);
    CHECK(std::abs(spectrum.pseudo_velocity[0] / (omega * peak) - 1) < 1e-10);
    CHECK(std::abs(spectrum.pseudo_acceleration[0] / (omega * omega * peak) - 1) < 1e-10);
    CHECK(spectrum.peak_time[0] == record.times()[static_cast<std::size_t>(k)]);
  }
}

TEST_CASE("critical and heavy damping under a ramp, however it is sampled") {
  for (const long double zeta : {1.0L, 1.001L, 1.5L, 30.0L, 1000.0L}) {
    for (const long double w : {0.7L, 3.0L, 200.0L}) {
      // u'' + 2 zeta w u' + w^2 u = t, at t = 1.
      const long double fast = w * (zeta + std::sqrt(zeta * zeta - 1));
      const long double slow = w * w / fast;
      const auto lag = [](long double r) { return (std::expm1(-r) + r) / (r * r); };
      const auto exact =
          static_cast<double>(zeta == 1 ? (w - 2 + (w + 2) * std::exp(-w)) / (w * w * w)
                                        : (lag(slow) - lag(fast)) / (fast - slow));
      for (const int intervals : {1, 3, 1000}) {
        INFO("zeta " << zeta << ", omega " << w << ", intervals " << intervals);
        const ode::Record ramp(1.0 / intervals, Vector(Vector::LinSpaced(intervals + 1, 0, 1)));
        const double peak =
            peak_at(ramp, static_cast<double>(zeta), 2 * pi / static_cast<double>(w));
        CHECK(std::abs(peak / exact - 1) < 1e-12);
      }
    }
  }
}

TEST_CASE("a spectrum's ends are the ground's acceleration and displacement") {
  // A triangular pulse of area 3, centred on t = 1, carries the ground 3 (5 - 1) far.
  const ode::Record pulse(std::vector<double>{0, 1, 2, 5}, std::vector<double>{0, -3, 0, 0});
  for (const double zeta : {0.0, 0.05, 1.0, 4.0}) {
    const auto spectrum =
        ode::response_spectrum(pulse, zeta, {0, 1e-300, 1e-60, 1e-12, 1e14, 1e300, infinity});
    REQUIRE(spectrum.ok());
    CHECK(distance(spectrum.pseudo_acceleration.head(4), Vector::Constant(4, 3)) < 1e-10);
    CHECK(distance(spectrum.displacement.tail(3), Vector::Constant(3, 12)) < 1e-10);
    CHECK(spectrum.displacement[0] == 0);
    CHECK(spectrum.pseudo_velocity[0] == 0);
    CHECK(spectrum.peak_time[0] == 1);
  }
}

TEST_CASE("subdivisions find a peak between samples") {
  // A step load swings between 0 and twice the static deflection, and is at 0 on every sample.
  const ode::Record step(1.0, std::vector<double>{1, 1, 1});
  CHECK(peak_at(step, 0, 1) < 1e-16);
  CHECK(std::abs(peak_at(step, 0, 1, 10) - 2 / (4 * pi * pi)) < 1e-15);
}

TEST_CASE("a spectrum refuses bad input") {
  const ode::Record record(0.1, std::vector<double>{0, 1, 0});
  const auto bad = ode::Status::invalid_input;
  check_failure(ode::response_spectrum(record, -0.01, {1.0}), bad, "damping ratio");
  check_failure(ode::response_spectrum(record, infinity, {1.0}), bad, "damping ratio");
  check_failure(ode::response_spectrum(record, 0, {1.0, -1.0}), bad, "period");
  check_failure(ode::response_spectrum(record, 0, {not_a_number}), bad, "period");
  check_failure(ode::response_spectrum(record, 0, {1.0}, 0), bad, "subdivision");
  const ode::Record backwards(std::vector<double>{1, 0}, std::vector<double>{0, 0});
  check_failure(ode::response_spectrum(backwards, 0, {1.0}), bad, "time");
  const ode::Record huge(1e10, std::vector<double>{1e300, 1e300});
  check_failure(ode::response_spectrum(huge, 0, {1e20}), ode::Status::non_finite, "overflows");
}

}  // namespace
}  // namespace test::structures
