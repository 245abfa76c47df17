// Ends a run in which a component has underflowed, and then grows out of what rounding left of it.
#pragma once

#include "any_equations.hpp"
#include "floors.hpp"

namespace odestep::detail {

inline constexpr Failure regrows_from_underflow{
    Status::non_finite,
    "a component has fallen below the range of its number type, and now grows again; use a wider "
    "type, or solve for its logarithm"};

template <class State>
class UnderflowCheck {
  using T = ScalarOf<State>;
  using Real = RealOf<T>;

 public:
  explicit UnderflowCheck(Index size) : lost_(Marks::Constant(size, false)) {}

  /// Whether some component has no digits left.
  bool is_active() const { return is_active_; }

  /// The state has been set.
  void forget() {
    lost_.setConstant(false);
    is_active_ = false;
  }

  /// After a step to y.
  ODESTEP_COLD Failure check(AnyEquations<State>& f, Real t, const State& y,
                             const Floors<State>& floors, Room<State>& room) {
    const auto is_back = [&](Index i) { return lost_[i] && abs(y[i]) > Floors<State>::clear; };
    bool has_returned = false;
    for (Index i = 0; i < floors.peak.size(); ++i) {
      lost_[i] = y[i] != T(0) && (lost_[i] || floors.is_lost(i, y));
      has_returned |= is_back(i);
    }
    is_active_ = lost_.any();
    if (!has_returned) return {};

    // What the others drive owes nothing to its past, and may drive the next in turn.
    State& point = room[0];
    State& slope = room[1];
    State& driven = room[2];
    f.right_side(t, y, slope);
    for (bool found = true; found;) {
      for (Index i = 0; i < y.size(); ++i) point[i] = lost_[i] ? T(0) : y[i];
      f.right_side(t, point, driven);
      found = false;
      for (Index i = 0; i < lost_.size(); ++i) {
        if (!lost_[i] || 1024 * abs(driven[i]) <= abs(slope[i])) continue;
        lost_[i] = false;
        found = true;
      }
    }
    for (Index i = 0; i < lost_.size(); ++i) {
      if (is_back(i) && slope[i] != T(0)) return regrows_from_underflow;
    }
    return {};
  }

 private:
  using Marks = Eigen::Array<bool, size_of<State>, 1>;

  Marks lost_;
  bool is_active_ = false;
};

}  // namespace odestep::detail
