// What the ensemble tests share.
#pragma once

#include <algorithm>
#include <cstring>
#include <odestep/ensemble.hpp>
#include <vector>

#include "support/common.hpp"

namespace test {

/// Whether two results agree in every bit that they hold.
template <class State>
bool are_identical(const ode::Result<State>& a, const ode::Result<State>& b) {
  const auto same_state = [](const State& x, const State& y) {
    const auto bytes = static_cast<std::size_t>(x.size()) * sizeof x[0];
    return x.size() == y.size() && std::memcmp(x.data(), y.data(), bytes) == 0;
  };
  const auto same_event = [&](const auto& x, const auto& y) {
    return x.t == y.t && x.index == y.index && x.crossing == y.crossing && same_state(x.y, y.y);
  };
  return a.message() == b.message() && a.status == b.status && a.t == b.t && same_state(a.y, b.y) &&
         a.stats.steps == b.stats.steps && a.stats.rejected == b.stats.rejected &&
         a.stats.evaluations == b.stats.evaluations &&
         std::equal(a.events.begin(), a.events.end(), b.events.begin(), b.events.end(), same_event);
}

/// q'' = -p[0] sin q + p[1] v^2 + 0.2 cos t. With p[1] > 0 a fast start blows up.
struct DrivenSwing {
  template <class P>
  struct Model {
    static constexpr bool generic = true;
    P stiffness;
    P runaway;

    const char* check() const {
      using ode::math::all;
      return all(stiffness > 0) ? nullptr : "it must swing";
    }

    auto acceleration(const auto& t, const auto& q, const auto& v) const {
      using ode::math::sincos;
      return ode::vec(runaway * v[0] * v[0] - stiffness * sincos(q[0]).sin + 0.2 * sincos(t).cos);
    }
  };

  template <class P>
  Model<P> operator()(const ode::Vec<P, 2>& p) const {
    return {p[0], p[1]};
  }
};

using SwingMember = ode::Member<Eigen::Vector2d, Eigen::Vector2d>;

/// Of every 13, one blows up, one starts as NaN, and one has parameters that are refused.
inline std::vector<SwingMember> swing_members(std::size_t count) {
  Random random(11);
  std::vector<SwingMember> members;
  for (std::size_t i = 0; i < count; ++i) {
    SwingMember member{random.vector(2, -0.5, 0.5), {random.between(1, 6), 0}};
    if (i % 13 == 2) member = {{0, 3}, {1, 1}};
    if (i % 13 == 5) member.start[1] = not_a_number;
    if (i % 13 == 6) member.parameters[0] = -1;
    members.push_back(member);
  }
  return members;
}

inline bool is_failing_swing(std::size_t i) { return i % 13 == 2 || i % 13 == 5 || i % 13 == 6; }

}  // namespace test
