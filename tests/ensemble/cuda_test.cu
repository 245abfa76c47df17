// Without a GPU this checks the refusal, and then ends with the status that CTest counts as a skip.
// It has no Catch2, which would double nvcc's time.
#include <cmath>
#include <cstdio>
#include <odestep/cuda.hpp>

namespace ode = odestep;

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  ++failures;
  std::printf("failed: %s\n", what);
}

struct Displacement {
  ODESTEP_HOST_DEVICE double operator()(double, const Eigen::Vector2d& y) const { return y[0]; }
};

constexpr std::size_t count = 1001;
constexpr std::size_t broken = 17;

double frequency(std::size_t i) { return 0.5 + 0.002 * static_cast<double>(i); }

// q = cos(w t) first falls through zero at pi / 2w, which for the slowest is after the end.
auto run_oscillators() {
  const auto model =
      ode::parametric([](const ode::Vec<double, 1>& p) { return ode::Oscillator<>{p[0]}; });
  const auto members = ode::members(count, [](std::size_t i) {
    return ode::Member{ode::vec(1.0, 0.0), ode::vec(i == broken ? NAN : frequency(i))};
  });
  return ode::solve_ensemble(model, {0, 2}, members, ode::Dop853{}, {}, ode::OnGpu{},
                             ode::event(Displacement{}, ode::Crossing::falling, ode::Action::stop));
}

void check_oscillators() {
  const auto runs = run_oscillators();
  for (std::size_t i = 0; i < count; ++i) {
    const double end = std::min(2.0, std::numbers::pi / 2 / frequency(i));
    expect(runs[i].ok() == (i != broken), "only the broken member fails");
    if (i == broken) continue;
    expect(std::abs(runs[i].t - end) < 1e-7, "an oscillator stops at its event");
    expect(std::abs(runs[i].y[0] - std::cos(frequency(i) * end)) < 1e-7, "it follows the cosine");
  }
}

// In a lambda, which is constexpr under Eigen 5, nvcc would take this call for device code.
Eigen::Vector4d end_alone(const ode::Pendulum<2>& pendulum, const Eigen::Vector4d& start) {
  return ode::solve(pendulum, {0, 1}, start, ode::Rk4{}, {.step = 0.01}).y;
}

void check_pendulums() {
  const ode::Pendulum pendulum(ode::vec(1, 2), ode::vec(1, 0.5));
  const auto starts = ode::members(
      count, [](std::size_t i) { return ode::vec(0.1 * frequency(i), 0.2, 0.0, 0.0); });
  const auto compare = [&](std::size_t i, const auto& run) {
    expect(run.ok() && (run.y - end_alone(pendulum, starts[i])).norm() < 1e-12,
           "a pendulum agrees with its own run");
  };
  const auto end = ode::reduce_ensemble(pendulum, {0, 1}, starts, ode::Rk4{}, {.step = 0.01},
                                        ode::OnGpu{}, compare);
  expect(end.ok() && end.done == count, "every pendulum is folded");
}

}  // namespace

int main() {
  if (!ode::has_gpu()) {
    expect(run_oscillators().back().status == ode::Status::device_error, "no GPU is an error");
    std::puts("There is no GPU.");
    return failures > 0 ? 1 : 77;
  }
  check_oscillators();
  check_pendulums();
  return failures > 0 ? 1 : 0;
}
