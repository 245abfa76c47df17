// The size of a run at a fixed step, and whether its growth may be the method's doing.
//
// A step costs one sum of squares. Only when that reaches a new record are the next two steps
// compared: their difference is about (h omega)^2 of the size, and a method of order p cannot have
// added more than (h omega)^(p + 1) of it in each step.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "../../model/separable.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// Sums of squares: of q and of v, which have different units, or else of the whole state.
template <class State, bool Mechanical>
struct SquaredSizes : std::array<RealOf<ScalarOf<State>>, Mechanical ? 2 : 1> {
  using Real = RealOf<ScalarOf<State>>;
  static constexpr int count = Mechanical ? 2 : 1;

  /// Of value(at), for the places of a state like this one.
  static ODESTEP_INLINE SquaredSizes of(const State& like, const auto& value) {
    std::array<Total<Real>, count> totals;
    if constexpr (Mechanical) {
      for_each_coordinate(like, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        totals[0].add(squared_size(value(q)));
        totals[1].add(squared_size(value(v)));
      });
      return {{totals[0].value(), totals[1].value()}};
    } else {
      for_each_place<State>(like.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        totals[0].add(squared_size(value(at)));
      });
      return {{totals[0].value()}};
    }
  }

  static ODESTEP_INLINE SquaredSizes of(const State& y) {
    return of(y, [&](auto at) ODESTEP_INLINE_LAMBDA { return at(y); });
  }

  ODESTEP_INLINE Real total() const {
    return Mechanical ? this->front() + this->back() : this->front();
  }

  ODESTEP_INLINE void raise_to(const SquaredSizes& other) {
    for (int k = 0; k < count; ++k) (*this)[k] = max((*this)[k], other[k]);
  }
};

template <class State, bool Mechanical, int Order>
class Growth {
  using Real = RealOf<ScalarOf<State>>;
  using Float = FloatOf<Real>;
  using Truth = MaskOf<Real>;

 public:
  using Sizes = SquaredSizes<State, Mechanical>;

  /// A run from rest grows by large factors at first, whatever its step.
  static constexpr int first_steps = 8;

  ODESTEP_HOST_DEVICE explicit Growth(Index size) : rate_(unset_vector<State>(size)) {
    for (int k = 0; k < Sizes::count; ++k)
      peak[k] = limit_[k] = steps_to_record_[k] = recorded_at_[k] = 0;
  }

  /// The state has been set, so its size is no growth.
  ODESTEP_INLINE void restart(const State& y) {
    peak.raise_to(Sizes::of(y));
    start_ = peak;
    for (int k = 0; k < Sizes::count; ++k) steps_to_record_[k] = 0;
    awaits_step_ = false;
    set_limits();
  }

  /// Whether y is finite, and has nothing to report. Lanes that have failed are passed over.
  ODESTEP_INLINE bool is_ordinary(const State& y) const {
    const Sizes sizes = Sizes::of(y);
    Real excess = sizes[0] - limit_[0];
    if constexpr (Mechanical) excess = max(excess, sizes[1] - limit_[1]) + Float(0) * sizes[1];
    return any_lane(excess <= 0) && !any_lane(excess > 0);
  }

  /// After a step h from y0 to y1 that was not ordinary. Returns whether it has judged a record,
  /// and set `is_doubtful`.
  ODESTEP_HOST_DEVICE bool follow(const State& y0, const State& y1, Float h, std::int64_t steps) {
    const bool judges = awaits_step_;
    if (judges) judge(y0, y1, h);
    const Sizes sizes = Sizes::of(y1);
    awaits_step_ = false;
    for (int k = 0; k < Sizes::count; ++k) {
      const Truth is_record = sizes[k] > record_factor * peak[k];
      const Real now = static_cast<Float>(steps);
      steps_to_record_[k] = select(is_record, max(now - recorded_at_[k], Real(1)), Real(0));
      recorded_at_[k] = select(is_record, now, recorded_at_[k]);
      peak[k] = select(is_record, sizes[k], peak[k]);
      awaits_step_ |= any_lane(is_record);
    }
    if (awaits_step_) {
      for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(rate_, (at(y1) - at(y0)) * (1 / h));
      });
    }
    set_limits();
    return judges && steps >= first_steps;
  }

  /// Whether only a reference run can tell if the state y, at a record or at the end, is right.
  ODESTEP_INLINE Truth needs_check(const State& y, std::int64_t steps, bool at_record,
                                   bool is_final) const {
    Truth needs = is_doubtful && Truth(at_record || is_final);
    if (!is_final || steps > first_steps) return needs;
    // The run is too short to have had its records judged.
    const Sizes sizes = Sizes::of(y);
    for (int k = 0; k < Sizes::count; ++k)
      needs = needs || (start_[k] > 0 && sizes[k] > 16 * start_[k]);
    return needs;
  }

  /// Makes the next step count as not ordinary.
  ODESTEP_INLINE void ask_for_next_step() { limit_[0] = -1; }

  /// Whether a step h from y0, where the slope is given, may have blown up what little was left of
  /// a solution that has decayed.
  static ODESTEP_INLINE Truth overshoots(const State& y0, const State& slope, Float h,
                                         const State& y1) {
    const Real size = Sizes::of(y1).total();
    return h * h * Sizes::of(slope).total() > size && size > Sizes::of(y0).total();
  }

  Sizes peak;                 ///< At the last record.
  Truth is_doubtful = false;  ///< Of the last record that was judged.

 private:
  static constexpr ConstantOf<Float> record_factor = 4;

  ODESTEP_INLINE void judge(const State& y0, const State& y1, Float h) {
    const Sizes bend = Sizes::of(
        y0, [&](auto at) ODESTEP_INLINE_LAMBDA { return (at(y1) - at(y0)) - h * at(rate_); });
    Truth doubtful = false;
    Truth judged = false;
    for (int k = 0; k < Sizes::count; ++k) {
      Real angle = sqrt(sqrt(bend[k] / (peak[k] + std::numeric_limits<Float>::min())));
      // Gauss's many stages resolve several radians in one step.
      if constexpr (Order > 12) angle *= Float(4) / Order;
      Real bound = steps_to_record_[k];
      for (int power = 0; power <= (Order < 8 ? Order : 8); ++power) bound *= angle;
      // A step that resolves the motion has a small error constant too.
      if constexpr (Order >= 4) bound *= min(max(angle * angle, Real(1.0F / 32)), Real(1));
      // Velocities that move q by no more than its rounding are themselves rounding.
      const Truth counts = h * h * peak[k] > (k == 0 ? 0 : epsilon<Float>)*peak[0];
      doubtful = doubtful || (counts && bound > Float(0.0625));
      judged = judged || steps_to_record_[k] > 0;
    }
    is_doubtful = doubtful || (is_doubtful && !judged);
  }

  ODESTEP_INLINE void set_limits() {
    for (int k = 0; k < Sizes::count; ++k)
      limit_[k] = min(record_factor * peak[k], Real(std::numeric_limits<Float>::max()));
    if (awaits_step_) ask_for_next_step();
  }

  Sizes start_;
  Sizes limit_;
  Sizes recorded_at_;      // the step's number
  Sizes steps_to_record_;  // from the one before; zero where the last step set none
  State rate_;             // of the step that set it
  bool awaits_step_ = false;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
