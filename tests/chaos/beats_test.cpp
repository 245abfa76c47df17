#include <cmath>

#include "motions.hpp"

namespace chaos_test {
namespace {

ode::Period beats_of(const std::function<double(double)>& x, ode::Span span) {
  return ode::beats(clock_run(), span, of_time(x));
}

}  // namespace

TEST_CASE("two tones beat at the difference of their frequencies") {
  const auto check = [](const char* name, const std::function<double(double)>& x, double within) {
    INFO(name);
    const ode::Period found = beats_of(x, {0, 130});
    check_period(found, 8 * pi, within);
    CHECK(std::abs(found.period - 8 * pi) <= found.spread + 1e-9);
  };
  using std::cos, std::exp, std::sin;
  check(
      "equal", [](double t) { return sin(2 * t) + cos(2.25 * t); }, 1e-9);
  check(
      "a faint one", [](double t) { return 7 + 0.02 * sin(2 * t) + cos(2.25 * t); }, 1e-9);
  check(
      "damped unequally",
      [](double t) { return exp(-0.01 * t) * sin(2 * t) + exp(-0.03 * t) * cos(2.25 * t); }, 1e-9);
  check(
      "under a harmonic",
      [](double t) { return sin(2 * t) + 0.3 * cos(2.25 * t) + 0.6 * sin(6 * t); }, 1e-4);
  check(
      "a modulated carrier", [](double t) { return (2 + cos(t / 4)) * sin(3 * t); }, 0.02);
}

TEST_CASE("a motion without beats says why") {
  const auto check = [](const char* name, const std::function<double(double)>& x, Status status) {
    INFO(name);
    check_no_period(beats_of(x, {0, 250}), status);
  };
  using std::cos, std::exp, std::sin;
  check(
      "one tone", [](double t) { return sin(2 * t); }, Status::no_beats);
  check(
      "damping", [](double t) { return exp(-t / 50) * sin(2 * t); }, Status::no_beats);
  check(
      "a harmonic", [](double t) { return sin(t) + 0.8 * sin(2 * t); }, Status::no_beats);
  check(
      "a doubled period", [](double t) { return sin(2 * t) + 0.5 * (sin(t) + sin(3 * t)); },
      Status::no_beats);
  check(
      "a vibrato", [](double t) { return sin(3 * t + 0.5 * sin(t / 4)); }, Status::no_beats);
  check(
      "three tones", [](double t) { return sin(2 * t) + 0.8 * sin(2.2 * t) + 0.7 * sin(2.5 * t); },
      Status::irregular);
  check(
      "two beats", [](double t) { return sin(2 * t) + sin(2.05 * t); }, Status::too_short);
  check(
      "few swings", [](double t) { return sin(t / 10); }, Status::too_short);
  check(
      "a chirp", [](double t) { return sin(2 * t + 1e-4 * t * t); }, Status::too_short);
  check(
      "drifting beats", [](double t) { return sin(2 * t) + 0.5 * sin(2.3 * t + 5e-5 * t * t); },
      Status::unsteady);
}

TEST_CASE("chaos has no beats") {
  const auto solution = kept(double_well(0.5), {0, 400}, ode::vec(1, 0), 1e-6);
  for (const int component : {0, 1}) CHECK(!ode::beats(solution, {0, 400}, component).ok());
}

}  // namespace chaos_test
