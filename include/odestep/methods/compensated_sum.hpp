// Adds each step's change to the state. In `float`, a change below 6e-8 of the state would be lost
// whole, so what one sum rounds away joins the next change (Kahan's compensated summation).
#pragma once

#include <type_traits>

#include "../simd/loops.hpp"

namespace odestep::detail {

template <class State>
inline constexpr bool needs_compensation = std::is_same_v<FloatOf<ScalarOf<State>>, float>;

/// What a sum had lost, unless y has since been set to something far smaller.
template <class Value>
ODESTEP_INLINE Value still_lost(const Value& lost, const Value& y) {
  return select(abs(lost) <= epsilon<FloatOf<Value>> * abs(y), lost, Value(0));
}

template <class State, class Time = FloatOf<ScalarOf<State>>>
class CompensatedSum {
  using T = ScalarOf<State>;

 public:
  ODESTEP_HOST_DEVICE explicit CompensatedSum(Index size)
      : lost(unset_vector<State>(size)), end_lost(unset_vector<State>(size)) {
    forget();
  }

  /// Before an attempt from (t, y0). If the time has moved on, the last attempt was accepted.
  ODESTEP_INLINE void begin(const Time& t, const State& y0) {
    const auto has_moved = t != t_;
    t_ = t;
    for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      using Value = std::decay_t<decltype(at(y0))>;
      at.set(lost, still_lost<Value>(select(has_moved, at(end_lost), at(lost)), at(y0)));
    });
  }

  ODESTEP_INLINE void forget() {
    for (Index i = 0; i < lost.size(); ++i) lost[i] = end_lost[i] = T(0);
  }

  /// A lane takes another member.
  void forget(int lane) {
    for (Index i = 0; i < lost.size(); ++i) {
      lost[i].set(lane, 0);
      end_lost[i].set(lane, 0);
    }
  }

  template <class Place, class Value>
  ODESTEP_INLINE Value operator()(Place at, const State& y0, const Value& change) {
    const Value whole = change + at(lost);
    const Value sum = at(y0) + whole;
    at.set(end_lost, (at(y0) - sum) + whole);
    return sum;
  }

  State lost;
  State end_lost;

 private:
  Time t_ = 0;
};

}  // namespace odestep::detail
