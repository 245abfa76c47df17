// Solutions for the tests of periods and beats. All go through one instantiation of `solve`.
#pragma once

#include <cmath>
#include <functional>
#include <odestep/chaos.hpp>

#include "support/common.hpp"

namespace chaos_test {

using test::pi;
using test::Vector;
using Flow = std::function<void(double, const Vector&, Vector&)>;
using Reading = std::function<double(double, const Vector&)>;
using Status = ode::PeriodStatus;

template <class Model>
Flow flow_of(const Model& model, ode::Index size) {
  return ode::System<Model, Vector>(model, Vector::Zero(size));
}

/// y' = f(t, y) for two unknowns.
inline Flow plane(const std::function<Eigen::Vector2d(double, double, double)>& f) {
  return [f](double t, const Vector& y, Vector& dydt) {
    const Eigen::Vector2d rates = f(t, y[0], y[1]);
    dydt[0] = rates[0];
    dydt[1] = rates[1];
  };
}

inline ode::Solution<> kept(const Flow& flow, ode::Span span, const Vector& start,
                            double rtol = 1e-9) {
  ode::Solution<> solution;
  REQUIRE(ode::solve(flow, span, start, ode::Dop853{}, {.rtol = rtol}, solution).ok());
  return solution;
}

/// A solution that only passes the time, so that a signal can be any closed form.
inline const ode::Solution<>& clock_run() {
  static const ode::Solution<> solution =
      kept([](double, const Vector&, Vector& dydt) { dydt[0] = 1; }, {0, 1000}, ode::vec(0));
  return solution;
}

inline Reading of_time(const std::function<double(double)>& x) {
  return [x](double t, const Vector&) { return x(t); };
}

inline void check_period(const ode::Period& found, double expected, double within) {
  INFO(found.message() << ": " << found.period << " with a spread of " << found.spread);
  CHECK(found.ok());
  CHECK(std::abs(found.period - expected) <= within);
}

inline void check_no_period(const ode::Period& found, Status expected) {
  INFO(found.message() << ": " << found.period);
  CHECK(found.status == expected);
  CHECK(std::isnan(found.period));
}

/// Duffing's double well. Forces of 0.2, 0.28 and 0.29 repeat after one, two and four of their own
/// periods, and 0.5 gives chaos.
inline Flow double_well(double force) {
  return plane([force](double t, double q, double v) {
    return ode::vec(v, force * std::cos(1.2 * t) - 0.3 * v + q - q * q * q);
  });
}
inline constexpr double forcing_period = 2 * pi / 1.2;

}  // namespace chaos_test
