// Always built with NDEBUG, since otherwise Eigen's own assertion finds these mistakes.
#include "support/common.hpp"

namespace test {
namespace {

TEST_CASE("P30: a state that is shorter than the model reads is refused") {
  const auto check = [](const auto& model, const auto&... events) {
    const auto run = ode::solve(model, {0, 1}, ode::Vec<double, 2>(1, 0.5), ode::Euler{},
                                {.step = 0.1}, events...);
    CHECK(run.status == ode::Status::invalid_input);
    CHECK(mentions(run.message(), "past the end"));
  };
  static const volatile ode::Index one = 1;
  check([](auto, const auto& y, auto& dydt) { dydt << y[one + 1], y[0]; });
  check([](auto, const auto& y, auto& dydt) {
    for (ode::Index i = 0; i <= one + 1; ++i) dydt[i] = y[0];
  });
  check(ode::second_order([](auto, const auto& q, const auto&, auto& a) { a[0] = q[one]; }));
  check(ode::lagrangian(
      [](const auto& q, const auto& v) { return v[0] * v[0] + v[one] * v[one] - q[0] * q[0]; }));
  check(ode::Oscillator<>{}, ode::event([](auto, const auto& y) { return y[one + 1]; }));
}

}  // namespace
}  // namespace test
