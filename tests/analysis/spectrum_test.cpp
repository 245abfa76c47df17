// Response spectra against closed forms.
#include "structures.hpp"

namespace test::structures {
namespace {

double peak_at(const ode::Record& record, double zeta, double period, int subdivisions = 1) {
  const ode::Spectrum spectrum = ode::response_spectrum(record, zeta, {period}, subdivisions);
  REQUIRE(spectrum.ok());
  return spectrum.displacement[0];
}

TEST_CASE("P34: a spectrum is the textbook solution's peak, between samples too") {
  Random random(7);
  for (int trial = 0; trial < 60; ++trial) {
    const ode::Record record = random_record(random, 80, trial % 2 == 0);
    const double period = std::pow(10, random.between(-3, 1));
    const double zeta = trial % 5 == 0 ? 0 : random.between(0, 0.99);
    INFO("period " << period << ", zeta " << zeta);
    const double omega = 2 * pi / period;
    const TextbookOscillator u(omega, zeta, record);
    const double peak = scanned_peak(u, record, std::min(period, 0.02) / 16);
    const ode::Spectrum spectrum = ode::response_spectrum(record, zeta, ode::vec(period));
    CHECK(std::abs(spectrum.displacement[0] / peak - 1) < 1e-10);
    CHECK(std::abs(spectrum.pseudo_velocity[0] / (omega * peak) - 1) < 1e-10);
    CHECK(std::abs(spectrum.pseudo_acceleration[0] / (omega * omega * peak) - 1) < 1e-10);
    CHECK(std::abs(std::abs(u(spectrum.peak_time[0])) / peak - 1) < 1e-10);
    CHECK(std::abs(peak_at(record, zeta, period, 1 + trial % 7) / peak - 1) < 1e-10);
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

TEST_CASE("a step load overshoots after half a period, however short that is") {
  // Without damping, and at the period 1, the oscillator is back at 0 on every sample.
  const ode::Record step(1.0, std::vector<double>{1, 1, 1});
  for (const double zeta : {0.0, 0.05, 0.7}) {
    const double root = std::sqrt(1 - zeta * zeta);
    for (const double period : {1.0, 0.25, 1e-3, 1e-9}) {
      const ode::Spectrum spectrum = ode::response_spectrum(step, zeta, {period});
      INFO("period " << period << ", zeta " << zeta);
      CHECK(std::abs(spectrum.pseudo_acceleration[0] - 1 - std::exp(-pi * zeta / root)) < 1e-14);
      CHECK(std::abs(spectrum.peak_time[0] - period / (2 * root)) < 1e-14);
    }
  }
}

TEST_CASE("critical and heavy damping peak between samples too") {
  // Under the load 1 - 1.5 t, which is one interval long, u turns back before the end.
  const ode::Record fall(1.0, std::vector<double>{1, -0.5});
  for (const double zeta : {1.0, 1.5, 4.0}) {
    for (const double w : {10.0, 300.0}) {
      const double root = std::sqrt(zeta * zeta - 1);
      const auto u = [&](double t) {
        const double slope = -1.5 / (w * w);
        const double offset = 1 / (w * w) - 2 * zeta * slope / w;
        const double slow = std::exp(-w * (zeta - root) * t);
        const double fast = std::exp(-w * (zeta + root) * t);
        const double impulse = zeta == 1 ? t * slow : (slow - fast) / (2 * w * root);
        return offset * (1 - (slow + fast) / 2) + slope * t - (slope + zeta * w * offset) * impulse;
      };
      INFO("zeta " << zeta << ", omega " << w);
      CHECK(std::abs(peak_at(fall, zeta, 2 * pi / w) / scanned_peak(u, fall, 1e-3) - 1) < 1e-12);
    }
  }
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
