#include "steppers.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include "describe_stepper.hpp"

namespace test {

Problem scalar_problem(const std::function<double(double, double)>& f) {
  return {.derivative = [f](double t, const Vector& y, Vector& dydt) { dydt[0] = f(t, y[0]); }};
}

Problem scalar_motion(const std::function<double(double, double, double)>& a) {
  return {.acceleration = [a](double t, const Vector& q, const Vector& v, Vector& out) {
    out[0] = a(t, q[0], v[0]);
  }};
}

Problem scalar_problem(const std::function<double(double, double)>& f,
                       const std::function<Recorded(Recorded, Recorded)>& generic) {
  return generic_problem([=]<class T>(const T& t, const ode::Vec<T>& y, ode::Vec<T>& dydt) {
    if constexpr (std::is_same_v<T, double>) dydt[0] = f(t, y[0]);
    if constexpr (std::is_same_v<T, Recorded>) dydt[0] = generic(t, y[0]);
  });
}

Problem scalar_motion(const std::function<double(double, double, double)>& a,
                      const std::function<Recorded(Recorded, Recorded, Recorded)>& generic) {
  return generic_motion(
      [=]<class T>(const T& t, const ode::Vec<T>& q, const ode::Vec<T>& v, ode::Vec<T>& out) {
        if constexpr (std::is_same_v<T, double>) out[0] = a(t, q[0], v[0]);
        if constexpr (std::is_same_v<T, Recorded>) out[0] = generic(t, q[0], v[0]);
      });
}

Vector Stepper::state_for(const Problem& problem, const Vector& y) const {
  return second_order_only && problem.derivative ? ode::state(Vector::Zero(y.size()), y) : y;
}

ode::Options Stepper::accurate() const {
  if (!adaptive) return {.step = theory.order == 1 ? 1e-4 : theory.order == 2 ? 1e-3 : 2e-3};
  return {.rtol = theory.order == 1 ? 1e-8 : 1e-10, .atol = theory.order == 1 ? 1e-10 : 1e-12};
}

double Stepper::accuracy() const {
  return theory.order == 1 ? 2e-3 : theory.order < 4 ? 2e-5 : 1e-7;
}

const std::vector<Stepper>& steppers() {
  static const std::vector<Stepper> all = [] {
    auto list = fixed_steppers();
    for (auto& stepper : adaptive_steppers()) list.push_back(std::move(stepper));
    for (auto& stepper : implicit_steppers()) list.push_back(std::move(stepper));
#ifndef ODESTEP_TEST_SANITIZED  // tests/compile has the sanitizers for these
    for (auto& stepper : compiling_steppers(list)) list.push_back(std::move(stepper));
#endif
    return list;
  }();
  return all;
}

const Stepper& stepper_named(const std::string& name) {
  const auto found = std::find_if(steppers().begin(), steppers().end(),
                                  [&](const Stepper& stepper) { return stepper.name == name; });
  if (found == steppers().end()) throw std::out_of_range("no stepper named " + name);
  return *found;
}

void for_each_stepper(const std::function<void(const Stepper&)>& check) {
  // The others differ from these only in their coefficients, and the low orders take so many steps
  // that they would keep the sanitizers for minutes.
  static const std::set<std::string> one_of_each_kind{
      "rk4",    "nystrom4", "rk4_doubling", "rk4m",   "tsit5", "rkn5", "trapezoid",
      "rodas4", "radau5",   "automatic",    "gauss3", "hht",   "bdf",  "rock4"};
  for (const std::string& name : one_of_each_kind) static_cast<void>(stepper_named(name));
  for (const Stepper& stepper : steppers()) {
    if (is_sanitized && !one_of_each_kind.contains(stepper.name)) continue;
    INFO("stepper: " << (stepper.compiling_name.empty() ? stepper.name : stepper.compiling_name));
    check(stepper);
  }
}

}  // namespace test
