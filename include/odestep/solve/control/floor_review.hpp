// Finds the components that a relative tolerance alone would hold up, and gives them the floors of
// floors.hpp. But for the tails of a chain, a component is compared only with its own values, so
// no unit enters.
#pragma once

#include "any_equations.hpp"
#include "floors.hpp"

namespace odestep::detail {

template <class State>
class FloorReview {
  using T = ScalarOf<State>;
  using Real = RealOf<T>;

 public:
  FloorReview(AnyEquations<State>& f, const Trial<State>& trial, const ErrorScale<State>& scale,
              Floors<State>& floors, Room<State>& room)
      : f_(f),
        trial_(trial),
        y_(trial.y),
        scale_(scale),
        floors_(floors),
        count_(floors.peak.size()),
        point_(room[1]),
        value_(room[2]),
        first_(room[3]),
        second_(room[4]) {}

  /// Whether a step to y1 takes some component from next to nothing.
  bool has_onset(const State& y1) const {
    if (y1 != y_ && all_finite(y1)) return shows_onset(y_, y1);
    for (Index i = 0; i < count_; ++i) {
      if (abs(y_[i]) <= least_floor<Real> + epsilon<Real> * floors_.peak[i]) return true;
    }
    return false;
  }

  /// Whether it has found an onset.
  bool has_raised() const { return has_raised_; }

  /// After a step to y1 has failed, by a method whose error estimate has this order.
  ODESTEP_COLD void find_onsets(const State& y1, int order) {
    // An explicit step that is too long overshoots without bound. An implicit one does so only
    // beside a singular point.
    for (Index i = 0; f_.steps_implicitly && i < count_; ++i) {
      const Real size = abs(y1[i]);
      if (!isfinite(size) || !(Real(onset_growth) * abs(y_[i]) < size)) continue;
      raise_onset(i, floors_.peak[i] > 0 ? min(size, floors_.peak[i]) : size);
    }
    if (f_.has_algebraic_equations) return;
    const Real end = trial_.after(1);
    f_.slope(trial_.after(0), y_, value_);
    for (Index i = 0; i < y_.size(); ++i) {
      point_[i] = y_[i] + trial_.h * value_[i];
      first_[i] = 0;
    }
    // Each round of Picard's iteration reaches the components that the last round's drive.
    for (int round = 0; round < order; ++round) {
      if (!spread_onsets(end)) break;
    }
    keep_onsets_if_reached(end);
  }

  /// Ahead of a wave or of heat, components stay tiny for a long time, and have no size of their
  /// own to go by. They move as the nearer ones do, so they get the floor of the largest. To count
  /// as such they must be driven through a chain of at least `links` other tiny ones.
  ODESTEP_COLD void find_tails(int links) {
    Real largest = 0;
    for (Index i = 0; i < count_; ++i)
      largest = max(largest, max(floors_.peak[i], floors_.onset[i] / floor_for(i, 1)));
    Index tiny = 0;
    for (Index i = 0; i < y_.size(); ++i) {
      const bool is_tiny = i < count_ && floors_.peak[i] < floor_for(i, largest);
      first_[i] = is_tiny ? 1 : 0;
      point_[i] = is_tiny ? T(0) : y_[i];
      tiny += is_tiny ? 1 : 0;
    }
    if (tiny <= links) return;
    for (int link = 0; link <= links; ++link) {
      if (!reach_next_link()) return;
    }
    // One that only feeds on itself is no part of the chain. Every other one is zeroed in turn.
    for (const Index parity : {0, 1}) {
      for (Index i = 0; i < y_.size(); ++i)
        point_[i] = first_[i] != T(0) && i % 2 == parity ? T(0) : y_[i];
      f_.right_side(trial_.after(0), point_, value_);
      for (Index i = parity; i < count_; i += 2) {
        if (first_[i] != T(0) && (value_[i] != T(0) || y_[i] == T(0))) raise_onset(i, largest);
      }
    }
  }

  /// A load such as exp(-t^2) rises smoothly through hundreds of digits before it matters.
  ODESTEP_COLD void look_ahead(Real since_start) {
    const auto is_at_peak = [&](Index i) {
      return i < count_ && y_[i] != T(0) && abs(y_[i]) >= floors_.peak[i];
    };
    const auto is_steep = [&](Index i) {
      return is_at_peak(i) && abs(second_[i]) * since_start > 16 * abs(y_[i]);
    };
    bool found = false;
    for (Index i = 0; i < count_; ++i) found |= is_at_peak(i);
    if (!found || f_.has_algebraic_equations) return;
    f_.slope(trial_.after(0), y_, second_);
    found = false;
    for (Index i = 0; i < y_.size(); ++i) {
      found |= is_steep(i);
      point_[i] = is_steep(i) ? 0 : y_[i];
    }
    if (!found) return;
    // What feeds on itself, as a population does, carries its errors along.
    f_.slope(trial_.after(0), point_, first_);
    const Real later = trial_.after(since_start / 16 / abs(trial_.h));
    f_.slope(later, point_, value_);
    for (Index i = 0; i < y_.size(); ++i) {
      const bool is_driven = is_steep(i) && 2 * abs(first_[i]) > abs(second_[i]);
      first_[i] = is_driven ? trial_.h * value_[i] : T(0);
      point_[i] = y_[i];
    }
    keep_onsets_if_reached(later);
  }

 private:
  Real floor_for(Index i, Real size) const { return scale_.rtol[i] * size / 1000; }

  void raise_onset(Index i, Real size) {
    floors_.onset[i] = max(floors_.onset[i], floor_for(i, size));
    has_raised_ |= size > 0;
  }

  /// Puts into `first_` how far the step takes those components that it now takes from nothing.
  /// Each is set once, so none grows by feeding on itself. Returns whether there were any.
  bool spread_onsets(Real end) {
    f_.slope(end, point_, value_);
    bool spread = false;
    for (Index i = 0; i < count_; ++i) {
      const T change = trial_.h * value_[i];
      if (first_[i] != T(0) || !(abs(change) > Real(onset_growth) * abs(y_[i]))) continue;
      first_[i] = change;
      point_[i] = y_[i] + change;
      spread = true;
    }
    return spread;
  }

  /// Gives a value in `point_` to those components marked in `first_` that the others drive, and
  /// takes their mark away. Returns whether there were any.
  bool reach_next_link() {
    f_.right_side(trial_.after(1), point_, value_);
    bool reached = false;
    for (Index i = 0; i < count_; ++i) {
      if (first_[i] == T(0) || value_[i] == T(0)) continue;
      first_[i] = 0;
      point_[i] = y_[i] != T(0) ? y_[i] : trial_.h * value_[i];
      reached = true;
    }
    return reached;
  }

  /// Keeps the sizes in `first_` if the model still drives each component on at a good part of its
  /// size. Otherwise the step is too long for them to mean anything.
  void keep_onsets_if_reached(Real time) {
    bool found = false;
    for (Index i = 0; i < count_; ++i) {
      if (first_[i] == T(0)) continue;
      found = true;
      point_[i] = y_[i] + first_[i] / Real(4);
    }
    if (!found) return;
    f_.slope(time, point_, value_);
    for (Index i = 0; i < count_; ++i) {
      if (!isfinite(abs(first_[i])) || !(alignment(first_[i], trial_.h * value_[i]) >= 0)) return;
    }
    for (Index i = 0; i < count_; ++i) raise_onset(i, abs(first_[i]));
  }

  AnyEquations<State>& f_;
  const Trial<State>& trial_;
  const State& y_;
  const ErrorScale<State>& scale_;
  Floors<State>& floors_;
  Index count_;
  State& point_;
  State& value_;
  State& first_;
  State& second_;
  bool has_raised_ = false;
};

}  // namespace odestep::detail
