// A program of its own, since it replaces operator new and Eigen's assertion.
#include <cstdlib>
#include <new>

namespace {
long allocations = 0;
}

// With this, Eigen asserts before each allocation that is made while they are forbidden.
#define EIGEN_RUNTIME_NO_MALLOC
#define eigen_assert(condition) (allocations += (condition) ? 0 : 1)

#include "support/common.hpp"

[[gnu::noinline]] void* operator new(std::size_t size) {
  ++allocations;
  return std::malloc(size);
}
[[gnu::noinline]] void* operator new(std::size_t size, const std::nothrow_t&) noexcept {
  return operator new(size);
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }

namespace test {
namespace {

long allocations_in(const auto& work) {
  const long before = allocations;
  Eigen::internal::set_is_malloc_allowed(false);
  work();
  Eigen::internal::set_is_malloc_allowed(true);
  return allocations - before;
}

template <class Model, class Method>
void check_real_time_loop(const Model& model, const Method& method) {
  const Vector start = Vector::Constant(10, 0.3);
  ode::Integrator sim(model, 0, start, method, {.step = 1e-3, .discontinuities = {0.02}});
  Vector between(10);
  const auto look = [&](const auto& step) { step.at((step.t0 + step.t1) / 2, between); };
  ode::EnergyMonitor monitor(1e-3);
  bool ok = false;
  CHECK(allocations_in([&] {
          ok = sim.advance_to(0.1, look, monitor).ok();
          sim.set_state(2 * start);
          sim.model().set_link(2, 3.0, 0.5);
          ok = sim.advance_to(0.2, look, monitor).ok() && ok;
        }) == 0);
  CHECK(ok);
}

TEST_CASE("an integrator allocates nothing after construction") {
  const ode::Pendulum pendulum(Vector::Ones(5), Vector::Ones(5));
  check_real_time_loop(pendulum, ode::Automatic{});
  check_real_time_loop(pendulum, ode::Rk4m{});
  check_real_time_loop(pendulum.mass_matrix_form(), ode::StepDoubling{ode::Nystrom4{}});
}

TEST_CASE("an implicit integrator of fixed size allocates nothing after construction") {
  const auto stiff =
      ode::generic([](auto, const auto& y) { return ode::vec(-1e6 * (y[0] - y[1]), -y[1]); });
  ode::Integrator sim(stiff, 0, ode::vec(0, 1));
  CHECK(allocations_in([&] { static_cast<void>(sim.advance_to(1)); }) == 0);
  CHECK(sim.t() == 1);
  CHECK(sim.stats().factorisations > 0);
}

TEST_CASE("events allocate nothing after construction") {
  const auto fall = [](double, const Vector& y, Vector& dydt) { dydt << y[1], -9.81; };
  const auto floor = ode::event([](double, const Vector& y) { return y[0]; },
                                ode::Crossing::falling, [](double, Vector& y) { y[1] = -y[1]; });
  ode::Integrator sim(fall, 0, Vector(ode::vec(1, 0)), ode::Tsit5{}, {}, floor);
  std::size_t bounces = 0;
  CHECK(allocations_in([&] {
          for (int t = 1; t <= 30 && sim.advance_to(t).ok(); ++t) bounces += sim.events().size();
        }) == 0);
  CHECK(bounces == 33);
}

TEST_CASE("a state in a std::vector allocates nothing after construction") {
  using State = std::vector<double>;
  const auto fall = [](double, const State& y, State& dydt) { dydt = {y[1], -9.81}; };
  const auto floor = ode::event([](double, const State& y) { return y[0]; }, ode::Crossing::falling,
                                [](double, State& y) { y[1] = -y[1]; });
  State between{1, 0};
  ode::Integrator sim(fall, 0, between, ode::Rk4{}, {.step = 0.01}, floor);
  const auto look = [&](const auto& step) { step.at((step.t0 + step.t1) / 2, between); };
  CHECK(allocations_in([&] {
          sim.set_state(between);
          static_cast<void>(sim.advance_to(2, look));
        }) == 0);
  CHECK(sim.events().size() == 2);
}

TEST_CASE("the count notices both kinds of allocation") {
  Vector vector;
  std::string text;
  CHECK(allocations_in([&] { vector.resize(100); }) == 1);
  CHECK(allocations_in([&] { text.resize(100); }) == 1);
}

}  // namespace
}  // namespace test
