// What every implicit stepper keeps of the start of a step.
#pragma once

#include <cstdint>

#include "../../equations/implicit_system.hpp"
#include "../compensated_sum.hpp"
#include "../interpolant.hpp"
#include "../stepper.hpp"

namespace odestep::detail {

inline constexpr Failure newton_failed{
    Status::not_converged,
    "Newton's iteration found no solution of the implicit step; try a shorter step"};

template <class Equations>
class StepStart {
  using State = typename Equations::State;
  using T = ScalarOf<State>;

 public:
  explicit StepStart(Index size) : g(unset_vector<State>(size)), slope(g), sum_(size) {}

  /// Where the run starts afresh.
  void restart(Equations& f, T time, const State& y) {
    move_to(time);
    f.model->right_side(t, y, g);
    copy(g, slope);
    f.divide_by_mass(t, y, slope);
  }

  /// The caller sets g.
  ODESTEP_HOST_INLINE void move_to(T time) {
    t = time;
    jacobian_ = -1;
  }

  /// Makes f hold the Jacobian here.
  ODESTEP_HOST_INLINE bool linearise(Equations& f, const State& y0) {
    if (jacobian_ != f.jacobian.version && !f.linearise(t, y0, g)) return false;
    jacobian_ = f.jacobian.version;
    return true;
  }

  /// Where small changes would be lost, sets y1 again, to y0 + change(i).
  ODESTEP_HOST_INLINE void compensate(T t0, const State& y0, State& y1, const auto& change) {
    if constexpr (needs_compensation<State>) {
      sum_.begin(t0, y0);
      for (Index i = 0; i < y0.size(); ++i) y1[i] = sum_(Component{i}, y0, change(i));
    }
  }

  T t = 0;
  State g;      ///< The right side.
  State slope;  ///< y', after `restart` only.

 private:
  MemberIf<needs_compensation<State>, CompensatedSum<State>> sum_;
  std::int64_t jacobian_ = -1;  // the number of the one that was found here
};

}  // namespace odestep::detail
