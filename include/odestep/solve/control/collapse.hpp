// What may lie behind steps that shrink without end, other than a blow-up: a jump of the model, a
// model that chatters across a jump, or a quantity that runs out.
#pragma once

#include "trial.hpp"

namespace odestep::detail {

inline constexpr Failure model_chatters{
    Status::events_accumulate,
    "the model chatters: it jumps, and drives the state back at the jump from both sides, as when "
    "dry friction sticks; smooth the jump, as with tanh, switch it in an event's action, or in C++ "
    "write it with select and compile the model"};
inline constexpr Failure blows_up{
    Status::step_too_small,
    "no step that moves the clock meets the tolerance; the solution may blow up here"};

template <class T>
class Collapse {
  using Real = RealOf<T>;

 public:
  explicit Collapse(const Trial<T>& trial) : trial_(trial) { f_(trial_.after(0), y_, slope_); }

  /// y' where the run stands.
  const T* slope() const { return slope_; }

  /// Whether the model jumps just ahead of the state, and from there leads back across the jump.
  ODESTEP_COLD bool chatters() {
    if (trial_.has_algebraic_equations) return false;
    const Real reach = 64 * trial_.h;
    slope_along(y_, reach / 2, slope_, value_);
    slope_along(y_, reach, slope_, next_);
    Index i = 0;
    const auto change = [&](Index k) {
      return abs((next_[k] - value_[k]) - (value_[k] - slope_[k])) / trial_.tolerance(k, point_);
    };
    for (Index k = 1; k < trial_.size; ++k) i = change(k) > change(i) ? k : i;
    const Real whole = abs(next_[i] - slope_[i]);
    if (!(whole > (abs(next_[i]) + abs(slope_[i])) / 1024)) return false;

    // Halving tells a jump from what is merely steep.
    std::array<Real, 2> ends{0, reach};
    std::array<T, 2> values{slope_[i], next_[i]};
    for (int round = 0; round < 24; ++round) {
      const Real middle = (ends[0] + ends[1]) / 2;
      slope_along(y_, middle, slope_, value_);
      const int side = abs(value_[i] - values[0]) < abs(value_[i] - values[1]) ? 0 : 1;
      ends[side] = middle;
      values[side] = value_[i];
      if (!(abs(values[1] - values[0]) > whole / 4)) return false;
    }
    const Real beyond = ends[1] + reach / 1024;
    // A sawtooth comes back by itself, whichever way the state goes.
    slope_along(y_, beyond + reach, slope_, value_);
    const T onward = value_[i];
    slope_along(y_, beyond, slope_, next_);
    slope_along(point_, reach, next_, value_);
    return alignment(slope_[i] - next_[i], value_[i] - onward) > whole / 4;
  }

  /// Whether the step to y1 crosses a jump of the model, beyond which it is smooth again. No step
  /// could place that jump better than the clock does.
  ODESTEP_COLD bool crosses_jump(const T* y1) {
    if (trial_.has_algebraic_equations || !trial_.has_moved_to(y1)) return false;
    f_(trial_.after(1), y1, value_);
    for (Index i = 0; i < trial_.size; ++i) point_[i] = y1[i] + trial_.h * value_[i];
    f_(trial_.after(2), point_, next_);
    for (Index i = 0; i < trial_.size; ++i) {
      next_[i] = abs(next_[i] - value_[i]);
      point_[i] = y_[i] - trial_.h * slope_[i];
    }
    f_(trial_.after(-1), point_, before_);
    for (Index i = 0; i < trial_.size; ++i) {
      const Real jump = abs(value_[i] - slope_[i]);
      const bool matters = 16 * jump * abs(trial_.h) > trial_.tolerance(i, y1);
      // Beside a pole, the model changes as much on one side or the other.
      if (matters && 32 * (abs(next_[i]) + abs(slope_[i] - before_[i])) < jump) return true;
    }
    return false;
  }

  /// Whether some components, each within its tolerance of zero, are about to reach it, and the
  /// model then leaves them there. If so, `settled` is the state with those zeros.
  ODESTEP_COLD bool runs_out(T* settled) {
    for (Index i = 0; i < trial_.size; ++i) {
      const Real negligible =
          i < trial_.floored ? trial_.rtol[i] * trial_.floors.peak[i] : trial_.atol[i];
      const bool is_last = abs(y_[i]) <= negligible && moves_fast(i) && growth(i) < 0;
      settled[i] = is_last ? T(0) : y_[i];
    }
    if (!trial_.has_moved_to(settled)) return false;
    f_(trial_.after(0), settled, value_);
    for (Index i = 0; i < trial_.size; ++i) {
      if (settled[i] != y_[i] && alignment(y_[i], trial_.h * value_[i]) < 0) return false;
    }
    return trial_.is_finite(value_);
  }

  /// Whether a component grows on a time scale that the clock barely resolves.
  bool grows() const {
    for (Index i = 0; i < trial_.size; ++i) {
      if (moves_fast(i) && growth(i) > 0 && abs(y_[i]) > 1024 * trial_.atol[i]) return true;
    }
    return false;
  }

 private:
  Real growth(Index i) const { return alignment(y_[i], trial_.h * slope_[i]); }
  bool moves_fast(Index i) const { return abs(y_[i]) <= Real(1e6) * abs(trial_.h * slope_[i]); }

  /// The slope at from + time * direction, which is left in `point_`.
  void slope_along(const T* from, Real time, const T* direction, T* slope) {
    for (Index i = 0; i < trial_.size; ++i) point_[i] = from[i] + time * direction[i];
    f_(trial_.after(0), point_, slope);
  }

  const Trial<T>& trial_;
  AnyIntegrator<T>& f_ = trial_.run;
  const T* y_ = trial_.y;
  T* slope_ = trial_.work[0];
  T* point_ = trial_.work[1];
  T* value_ = trial_.work[2];
  T* next_ = trial_.work[3];
  T* before_ = trial_.work[4];
};

}  // namespace odestep::detail
