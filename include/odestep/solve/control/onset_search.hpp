// Finds the components that a relative tolerance alone would hold up, and gives them the floors of
// floors.hpp. But for the tails of a chain, a component is compared only with its own values, so
// no unit enters.
#pragma once

#include "trial.hpp"

namespace odestep::detail {

template <class T>
class OnsetSearch {
  using Real = RealOf<T>;

 public:
  explicit OnsetSearch(const Trial<T>& trial) : trial_(trial) {}

  /// Whether a step to y1 takes some component from next to nothing.
  bool has_onset(const T* y1) const {
    const bool has_moved = trial_.has_moved_to(y1);
    for (Index i = 0; i < trial_.floored; ++i) {
      const Real next_to_nothing = least_floor<Real> + epsilon<Real> * floors_.peak[i];
      if (has_moved ? Real(onset_growth) * abs(y_[i]) < abs(y1[i]) : abs(y_[i]) <= next_to_nothing)
        return true;
    }
    return false;
  }

  /// Whether it has found an onset.
  bool has_raised() const { return has_raised_; }

  /// After a step to y1 has failed.
  ODESTEP_COLD void find_onsets(const T* y1) {
    // An explicit step that is too long overshoots without bound. An implicit one does so only
    // beside a singular point.
    for (Index i = 0; trial_.is_implicit && i < trial_.floored; ++i) {
      const Real size = abs(y1[i]);
      if (!isfinite(size) || !(Real(onset_growth) * abs(y_[i]) < size)) continue;
      raise_onset(i, floors_.peak[i] > 0 ? min(size, floors_.peak[i]) : size);
    }
    if (trial_.has_algebraic_equations) return;
    const Real end = trial_.after(1);
    f_(trial_.after(0), y_, second_);
    for (Index i = 0; i < trial_.size; ++i) {
      point_[i] = y_[i] + trial_.h * second_[i];
      first_[i] = 0;
    }
    // Each round of Picard's iteration reaches the components that the last round's drive. Between
    // them and the tails there must be no gap, even if the first is driven only by the step's end.
    for (int round = 0; round <= trial_.error_order; ++round) {
      if (!spread_onsets(end)) break;
    }
    if (are_onsets_reached(end) && outlast_feedback(end)) keep_onsets();
  }

  /// Ahead of a wave or of heat, components stay tiny for a long time, and have no size of their
  /// own to go by. They move as the nearer ones do, so they get the floor of the largest. To count
  /// as such they must be driven through a chain of more tiny ones than the order.
  ODESTEP_COLD void find_tails() {
    const int links = trial_.error_order;
    Real largest = 0;
    for (Index i = 0; i < trial_.floored; ++i) {
      largest = max(largest, floors_.peak[i]);
      if (floors_.onset[i] > floor_for(i, largest)) largest = floors_.onset[i] / floor_for(i, 1);
    }
    const auto is_tiny = [&](Index i) ODESTEP_INLINE_LAMBDA {
      return i < trial_.floored && floors_.peak[i] < floor_for(i, largest);
    };
    Index tiny = 0;
    for (Index i = 0; i < trial_.floored && tiny <= links; ++i) tiny += is_tiny(i) ? 1 : 0;
    if (tiny <= links) return;
    for (Index i = 0; i < trial_.size; ++i) {
      first_[i] = is_tiny(i) ? 1 : 0;
      point_[i] = first_[i] != T(0) ? T(0) : y_[i];
    }
    for (int link = 0; link <= links; ++link) {
      if (!reach_next_link()) return;
    }
    // One that only feeds on itself is no part of the chain. Every other one is zeroed in turn.
    for (const Index parity : {0, 1}) {
      for (Index i = 0; i < trial_.size; ++i)
        point_[i] = first_[i] != T(0) && i % 2 == parity ? T(0) : y_[i];
      f_.right_side(trial_.after(0), point_, value_);
      for (Index i = parity; i < trial_.floored; i += 2) {
        if (first_[i] != T(0) && (value_[i] != T(0) || y_[i] == T(0))) raise_onset(i, largest);
      }
    }
  }

  /// A load such as exp(-t^2) rises smoothly through hundreds of digits before it matters.
  ODESTEP_COLD void look_ahead(Real since_start) {
    const auto is_at_peak = [&](Index i) {
      return i < trial_.floored && y_[i] != T(0) && abs(y_[i]) >= floors_.peak[i];
    };
    const auto is_steep = [&](Index i) {
      return is_at_peak(i) && abs(second_[i]) * since_start > 16 * abs(y_[i]);
    };
    bool found = false;
    for (Index i = 0; i < trial_.floored; ++i) found |= is_at_peak(i);
    if (!found || trial_.has_algebraic_equations) return;
    f_(trial_.after(0), y_, second_);
    found = false;
    for (Index i = 0; i < trial_.size; ++i) {
      found |= is_steep(i);
      point_[i] = is_steep(i) ? 0 : y_[i];
    }
    if (!found) return;
    // What feeds on itself, as a population does, carries its errors along.
    f_(trial_.after(0), point_, first_);
    const Real later = trial_.after(since_start / 16 / abs(trial_.h));
    f_(later, point_, value_);
    for (Index i = 0; i < trial_.size; ++i) {
      const bool is_driven = is_steep(i) && 2 * abs(first_[i]) > abs(second_[i]);
      first_[i] = is_driven ? trial_.h * value_[i] : T(0);
      point_[i] = y_[i];
    }
    if (are_onsets_reached(later)) keep_onsets();
  }

  /// Late in a run, the clock may be too coarse for the kink at which a component rises from
  /// nothing. Lets such components be as far off as they were at their peak, for a moment, and
  /// returns whether there are any.
  ODESTEP_COLD bool find_revivals() {
    f_(trial_.after(1024), y_, value_);
    for (Index i = 0; i < trial_.floored; ++i) {
      const Real floor = max(trial_.rtol[i] * floors_.peak[i], 1000 * floors_.onset[i]);
      if (floor <= clear_of_underflow<Real> || 1000 * abs(y_[i]) > floor) continue;
      // One that merely lies low keeps its digits.
      if (abs(y_[i]) > Real(1e9) * abs(trial_.h * value_[i])) continue;
      floors_.onset[i] = floor;
      has_raised_ = true;
    }
    return has_raised_;
  }

 private:
  ODESTEP_HOST_INLINE Real floor_for(Index i, Real size) const {
    return trial_.rtol[i] * Real(0.001L) * size;
  }

  void raise_onset(Index i, Real size) {
    floors_.onset[i] = max(floors_.onset[i], floor_for(i, size));
    has_raised_ |= size > 0;
  }

  /// Puts into `first_` how far the step takes those components that it now takes from nothing.
  /// Each is set once, so none grows by feeding on itself. Returns whether there were any.
  bool spread_onsets(Real end) {
    f_(end, point_, value_);
    bool spread = false;
    for (Index i = 0; i < trial_.floored; ++i) {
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
    for (Index i = 0; i < trial_.floored; ++i) {
      if (first_[i] == T(0) || value_[i] == T(0)) continue;
      first_[i] = 0;
      point_[i] = y_[i] != T(0) ? y_[i] : trial_.h * value_[i];
      reached = true;
    }
    return reached;
  }

  /// Whether there are sizes in `first_`, and the model still drives each component on at a good
  /// part of its size. Otherwise the step is too long for them to mean anything.
  bool are_onsets_reached(Real time) {
    bool found = false;
    for (Index i = 0; i < trial_.floored; ++i) {
      if (first_[i] == T(0)) continue;
      found = true;
      point_[i] = y_[i] + first_[i] / Real(4);
    }
    return found && drives_on(time, 0);
  }

  /// Whether it still does once the other components have answered. A step deep into a stiff wall
  /// foretells a speed that the body never gets, since the first of it takes the body out again.
  bool outlast_feedback(Real time) {
    for (Index i = 0; i < trial_.size; ++i) {
      if (first_[i] == T(0)) point_[i] += trial_.h * (value_[i] - second_[i]) / Real(4);
    }
    return drives_on(time, Real(0x1p-16L));
  }

  /// At `point_`, with at least this share of the rates that gave the sizes in `first_`.
  bool drives_on(Real time, Real share) {
    f_(time, point_, value_);
    for (Index i = 0; i < trial_.floored; ++i) {
      const T change = trial_.h * value_[i];
      if (!isfinite(abs(first_[i])) || !(alignment(first_[i], change) >= 0)) return false;
      if (abs(change) < share * abs(first_[i]) - least_floor<Real>) return false;
    }
    return true;
  }

  void keep_onsets() {
    for (Index i = 0; i < trial_.floored; ++i) raise_onset(i, abs(first_[i]));
  }

  const Trial<T>& trial_;
  AnyIntegrator<T>& f_ = trial_.run;
  const T* y_ = trial_.y;
  const decltype(trial_.floors)& floors_ = trial_.floors;
  T* point_ = trial_.work[1];
  T* value_ = trial_.work[2];
  T* first_ = trial_.work[3];
  T* second_ = trial_.work[4];
  bool has_raised_ = false;
};

}  // namespace odestep::detail
