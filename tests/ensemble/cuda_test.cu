// Without a GPU this checks the refusal, and then ends with the status that CTest counts as a skip.
// It has no Catch2, which would double nvcc's time.
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <functional>
#include <limits>
#include <odestep/cuda.hpp>
#include <span>
#include <stdexcept>
#include <vector>

namespace ode = odestep;

namespace {

int failures = 0;

void expect(bool holds, const char* what) {
  if (holds) return;
  ++failures;
  std::printf("failed: %s\n", what);
}

// Not generic, so its steps get the checks for walls and jumps as well.
struct Spring {
  double frequency;

  ODESTEP_HOST_DEVICE Eigen::Vector2d operator()(double, const Eigen::Vector2d& y) const {
    return {y[1], -frequency * frequency * y[0]};
  }
};

struct Displacement {
  ODESTEP_HOST_DEVICE double operator()(double, const Eigen::Vector2d& y) const { return y[0]; }
};

constexpr std::size_t count = 1001;
constexpr std::size_t broken = 17;

double frequency(std::size_t i) { return 0.5 + 0.002 * static_cast<double>(i); }

// The default tolerance must follow each member's own size.
double amplitude(std::size_t i) { return i % 2 == 0 ? 1 : 1e-20; }

// q = a cos(w t) first falls through zero at pi / 2w, which for the slowest is after the end.
auto run_oscillators() {
  const auto model = ode::parametric([](const ode::Vec<double, 1>& p) { return Spring{p[0]}; });
  const auto members = ode::members(count, [](std::size_t i) {
    return ode::Member{ode::vec(amplitude(i), 0.0), ode::vec(i == broken ? NAN : frequency(i))};
  });
  // The default method, of whose implicit half nvcc must not warn.
  return ode::solve_ensemble(model, {0, 2}, members, {}, {}, ode::OnGpu{},
                             ode::event(Displacement{}, ode::Crossing::falling, ode::Action::stop));
}

void check_oscillators() {
  const auto runs = run_oscillators();
  for (std::size_t i = 0; i < count; ++i) {
    const double end = std::min(2.0, std::numbers::pi / 2 / frequency(i));
    expect(runs[i].ok() == (i != broken), "only the broken member fails");
    if (i == broken) continue;
    expect(std::abs(runs[i].t - end) < 1e-7, "an oscillator stops at its event");
    expect(std::abs(runs[i].y[0] / amplitude(i) - std::cos(frequency(i) * end)) < 1e-7,
           "it follows the cosine");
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

template <class Field>
struct Holding {
  double scale;
  Field field;
};

template <class T>
constexpr bool is_refused = ode::detail::contains<ode::detail::StaysOnHost, T>();

static_assert(is_refused<Holding<std::vector<double>>> && is_refused<Holding<Eigen::VectorXd>>);
static_assert(is_refused<Holding<Eigen::Map<const Eigen::Vector2d>>>);
static_assert(is_refused<Holding<Holding<std::span<double>>>>);
static_assert(is_refused<Holding<Holding<double (*)(double)>>>);
static_assert(!is_refused<Holding<Eigen::Matrix4d>> && !is_refused<Holding<ode::Pendulum<2>>>);
static_assert(!is_refused<Holding<const double*>>);

// y' = rates - decay y. With AVX, Eigen aligns this state and this model to more than 16 bytes.
struct Drift {
  char padded = 0;
  Eigen::Vector4d rates{1, 2, 3, 4};
  double decay = 0;

  ODESTEP_HOST_DEVICE Eigen::Vector4d operator()(double, const Eigen::Vector4d& y) const {
    return rates - decay * y;
  }
};

template <class Model, class Fold>
ode::EnsembleOutcome run_drifts(const Model& model, std::size_t members, const Fold& fold,
                                const ode::EnsembleOptions& options = {}) {
  const auto start = [](std::size_t i) { return ode::vec(static_cast<double>(i), 0, 0, 0); };
  return ode::reduce_ensemble(model, {0, 1}, ode::members(members, start), ode::Euler{},
                              {.step = 0.25}, ode::OnGpu{options}, fold);
}

using DriftResult = ode::Result<Eigen::Vector4d>;
using DriftFold = std::function<ode::Action(std::size_t, const DriftResult&)>;

bool drifts_are_right(std::size_t members) {
  std::size_t right = 0;
  const DriftFold check = [&](std::size_t i, const DriftResult& run) {
    const bool exact = run.y == ode::vec(static_cast<double>(i) + 1, 2, 3, 4);
    if (i == right && exact && run.t == 1 && run.stats.steps == 4) ++right;
    return ode::Action::resume;
  };
  return run_drifts(Drift{}, members, check).ok() && right == members;
}

void check_batches() {
  for (const std::size_t members : {0, 1, 1024, 1025, 1'200'003})
    expect(drifts_are_right(members), "any number of members is folded in order");

  constexpr auto endless = std::numeric_limits<std::size_t>::max();
  const DriftFold nested = [](std::size_t i, const DriftResult& run) {
    expect(run.y[0] == static_cast<double>(i) + 1, "an ensemble within a fold leaves it alone");
    if (i == 5) expect(drifts_are_right(3000), "an ensemble runs within a fold");
    return i == 99'999 ? ode::Action::stop : ode::Action::resume;
  };
  const auto stopped = run_drifts(Drift{}, endless, nested);
  expect(stopped.status == ode::Status::stopped && stopped.done == 100'000, "a fold can stop");

  std::atomic<bool> cancel = false;
  std::size_t reported = 0;
  const auto progress = [&](std::size_t done, std::size_t) {
    reported = done;
    cancel = true;
  };
  const DriftFold ignore = [](std::size_t, const DriftResult&) { return ode::Action::resume; };
  const auto cancelled = run_drifts(Drift{}, endless, ignore, {0, progress, &cancel});
  expect(cancelled.status == ode::Status::cancelled && cancelled.done == reported,
         "progress is reported, and can cancel");

  const DriftFold fragile = [](std::size_t, const DriftResult&) -> ode::Action {
    throw std::runtime_error("broken");
  };
  try {
    static_cast<void>(run_drifts(Drift{}, endless, fragile));
    expect(false, "a fold's exception reaches the caller");
  } catch (const std::runtime_error&) {
    expect(drifts_are_right(5000), "an exception leaves nothing under way");
  }
}

// Each of Euler's steps multiplies the distance from rest by 1 - h decay, which here is -249.
void check_instability() {
  const DriftFold check = [](std::size_t, const DriftResult& run) {
    expect(run.status == ode::Status::unstable, "a step that is too long is unstable");
    return ode::Action::resume;
  };
  expect(run_drifts(Drift{.decay = 1000}, 100, check).failed == 100, "and its member has failed");
}

void check_shared_context() {
  void* too_much = nullptr;
  const cudaError_t earlier = cudaMalloc(&too_much, std::size_t{1} << 60);
  expect(earlier != cudaSuccess && drifts_are_right(10), "the program's own error is not ours");
  expect(cudaGetLastError() == earlier, "and the program can still read it");
  expect(cudaDeviceReset() == cudaSuccess && drifts_are_right(5000), "a reset does no harm");
}

double rate_on_host(double y) { return -y; }

// The macros silence the warning that a user might overlook.
ODESTEP_BEGIN_SHARED
struct PartlyMarked {
  template <class State>
  ODESTEP_HOST_DEVICE State operator()(double, const State& y) const {
    return State(rate_on_host(y[0]), y[0], y[1], y[2]);
  }
};
ODESTEP_END_SHARED

struct LargerOnDevice : Drift {
#ifdef __CUDA_ARCH__
  Eigen::Vector4d more;
#endif
};

struct PointsToHost {
  const Eigen::Vector4d* rates;

  ODESTEP_HOST_DEVICE Eigen::Vector4d operator()(double, const Eigen::Vector4d&) const {
    return *rates;
  }
};

template <class Model>
void expect_fault(const Model& model, const char* words) {
  const auto end = run_drifts(model, 100, [](std::size_t, const DriftResult&) {});
  expect(end.status == ode::Status::device_error && end.done == 0, "a bad model gives no result");
  expect(std::strstr(end.reason, words) != nullptr, words);
}

void check_bad_models() {
  expect_fault(PartlyMarked{}, "ODESTEP_HOST_DEVICE");
  expect_fault(LargerOnDevice{}, "the same members");

  // Last, since CUDA does not recover from it.
  int sees_host = 0;
  cudaDeviceGetAttribute(&sees_host, cudaDevAttrPageableMemoryAccess, 0);
  const Eigen::Vector4d rates{1, 2, 3, 4};
  if (sees_host == 0) expect_fault(PointsToHost{&rates}, "the host's memory");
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
  check_batches();
  check_instability();
  check_shared_context();
  check_bad_models();
  return failures > 0 ? 1 : 0;
}
