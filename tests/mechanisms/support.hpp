// What the tests of mechanisms share. Most are typed or built from bodies, so that they need only
// two types of model.
#pragma once

#include <odestep/mechanisms.hpp>
#include <odestep/text.hpp>
#include <string>
#include <vector>

#include "support/common.hpp"

namespace test {

using ode::ContactMode;
using ode::JointType;
using Body = ode::Body<>;
using Point = ode::Vec<double, 3>;
using Ending = ode::Result<Vector>;

inline constexpr double gravity = 9.81;

inline ode::ParsedModel<> typed(const std::string& text) {
  auto model = ode::parse(text);
  INFO(model.message());
  REQUIRE(model.ok());
  return model;
}

template <class Model>
Ending to_end(const Model& model, double end, const Vector& start,
              const ode::Options& options = {}) {
  Ending run = ode::solve(model, {0, end}, start, {}, options);
  INFO(run.message());
  REQUIRE(run.status == ode::Status::ok);
  return run;
}

template <class Model>
Ending to_end(const Model& model, double end) {
  return to_end(model, end, model.start());
}

inline std::vector<double> times_of(const Ending& run, ContactMode mode) {
  std::vector<double> times;
  for (const ode::ModeChange& change : run.mode_changes) {
    if (change.mode == mode) times.push_back(change.t);
  }
  return times;
}

inline std::vector<double> impact_times(const Ending& run) {
  std::vector<double> times;
  for (const ode::ModeChange& change : run.mode_changes) {
    if (change.impulse > 0 && (times.empty() || times.back() != change.t))
      times.push_back(change.t);
  }
  return times;
}

inline bool begins_with(const std::vector<double>& times, const Vector& expected, double within) {
  return std::ssize(times) >= expected.size() &&
         distance(Vector::Map(times.data(), expected.size()), expected) < within;
}

}  // namespace test
