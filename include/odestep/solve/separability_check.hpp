// Finds a model that is declared separable, and yet heeds its velocities.
//
// The methods for separable models hand them NaN for v, which shows any arithmetic on it at once.
// A comparison, `max` or `copysign` swallows a NaN. So from time to time the model is also given
// real velocities, and must come to the same accelerations.
#pragma once

#include <cstdint>
#include <limits>

#include "../equations/any_model.hpp"
#include "../methods/stepper.hpp"
#include "../model/separable.hpp"

namespace odestep::detail {

inline constexpr Failure heeds_velocity{
    Status::invalid_input,
    "the model is declared separable, but its acceleration depends on the velocity; take that "
    "declaration away, and use a method such as Rkn5"};

/// A function in `separable(a)` never gets v, and a smooth model does not branch.
template <class Model>
inline constexpr bool may_read_velocity = !Smooth<Model> && !requires {
  requires Model::hides_velocity;
};

template <class Model, class Method>
inline constexpr bool needs_separability_check = needs_separable<Method>&& may_read_velocity<Model>;

template <class State>
class SeparabilityCheck {
  using T = ScalarOf<State>;
  using Time = FloatOf<T>;

 public:
  explicit SeparabilityCheck(Index size)
      : point_(unset_vector<State>(size)), without_v_(point_), with_v_(point_) {}

  /// Before the first step. Great speeds both ways pass any threshold that the run may come to.
  Failure at_start(auto& run, Time t) {
    if (!isnan(checked_at_)) return {};
    ErasedModel f(run.f);
    const Time great = sqrt(sqrt(std::numeric_limits<Time>::max()));
    for (const Time speed : {great, -great}) {
      if (differs(f, t, run.y, [&](Index i) { return T(speed * pseudo_random<Time>(i)); }))
        return heeds_velocity;
    }
    checked_at_ = t;
    return {};
  }

  /// Looks at least once in each `window` of time.
  ODESTEP_HOST_INLINE Failure after_step(auto& run, Time window) {
    const bool is_due = run.f.evaluations() >= evaluations_ + period ||
                        abs(run.t - checked_at_) + abs(run.step.h) > window;
    return is_due ? check(run) : Failure{};
  }

 private:
  /// In evaluations, of which a check takes two.
  static constexpr int period = 61;

  ODESTEP_COLD Failure check(auto& run) {
    ErasedModel f(run.f);
    if (differs(f, run.step.last, run.y, [&](Index i) { return run.y[i]; })) return heeds_velocity;
    checked_at_ = run.t;
    evaluations_ = run.f.evaluations();
    return {};
  }

  bool differs(AnyModel<State>& f, Time t, const State& y, const auto& velocity) {
    const auto unknown = [](Index) { return T(not_a_number<Time>()); };
    evaluate(f, t, y, unknown, without_v_);
    evaluate(f, t, y, velocity, with_v_);
    if (agree()) return false;
    // A model that draws random numbers differs from itself.
    evaluate(f, t, y, unknown, with_v_);
    return agree();
  }

  void evaluate(AnyModel<State>& f, Time t, const State& y, const auto& velocity, State& slope) {
    const Index n = StateLayout<State>(y.size()).positions();
    for (Index i = 0; i < y.size(); ++i) point_[i] = i < n ? y[i] : velocity(i);
    f(t, point_, slope);
  }

  bool agree() const {
    for (Index i = StateLayout<State>(without_v_.size()).positions(); i < without_v_.size(); ++i) {
      if (any_lane(without_v_[i] != with_v_[i] && abs(without_v_[i]) >= 0)) return false;
    }
    return true;
  }

  State point_;
  State without_v_;
  State with_v_;
  Time checked_at_ = not_a_number<Time>();
  std::int64_t evaluations_ = 0;  ///< At the last check.
};

}  // namespace odestep::detail
