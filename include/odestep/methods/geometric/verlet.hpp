// Velocity Verlet and its symmetric compositions, for q'' = a(t, q).
//
// A Verlet step kicks v for half the step, lets q drift for the whole, and kicks again. Each part
// is a shear, so the step is symplectic whatever its coefficients round to, and at a fixed step the
// energy error does not grow. A composition chains such steps, some of them backward, so that their
// errors cancel. All of these stay within the step's own time.
#pragma once

#include <array>
#include <cstddef>

#include "../compensated_sum.hpp"
#include "../motion_fit.hpp"

namespace odestep {
namespace detail {

/// Verlet steps of these shares of h: from the first to the middle one, and then back again.
template <int Order, std::size_t Count>
struct Composition {
  static constexpr int order = Order;
  static constexpr std::size_t stages = 2 * Count - 1;
  long double shares[Count];
};

/// Stage i drifts, evaluates the model at t + c h, and kicks for itself and the next stage.
template <class Float>
struct VerletStage {
  Float drift;
  Float c;
  Float kick;
};

template <class Float, int Order, std::size_t Count>
constexpr auto verlet_stages(const Composition<Order, Count>& composition) {
  constexpr std::size_t count = Composition<Order, Count>::stages;
  const auto share = [&](std::size_t i) {
    return i < count ? composition.shares[i < Count ? i : count - 1 - i] : 0;
  };
  std::array<VerletStage<Float>, count> stages{};
  long double c = 0;
  for (std::size_t i = 0; i < count; ++i) {
    c += share(i);
    stages[i] = {static_cast<Float>(share(i)), static_cast<Float>(c),
                 static_cast<Float>((share(i) + share(i + 1)) / 2)};
  }
  return stages;
}

/// The stages add up the step's change apart from the state. What is lost in adding the two starts
/// the next step's change (compensated summation).
template <class Method, class State>
class VerletStepper {
  using Float = FloatOf<ScalarOf<State>>;
  static constexpr int order = Method::composition.order;
  static constexpr auto schedule = verlet_stages<Float>(Method::composition);

 public:
  static constexpr int dense_terms = order == 2 ? 2 : motion_terms(order);
  static constexpr int error_order = order + 1;
  static constexpr bool samples_end = true;

  ODESTEP_HOST_DEVICE VerletStepper(const Method&, Index size)
      : slope_(unset_vector<State>(size)),
        end_slope_(slope_),
        lost_(slope_),
        end_lost_(slope_),
        change_(slope_),
        q_only_(size) {
    end_lost_.fill(ScalarOf<State>(0));
  }

  ODESTEP_INLINE const State& slope() const { return slope_; }

  ODESTEP_INLINE void start(auto& f, Float t, const State& y) {
    auto&& q_only = q_only_.get();
    separable_slope(f, t, y, q_only, slope_);
    lost_.fill(ScalarOf<State>(0));
    // A frame of an Integrator may be a single step.
    if constexpr (needs_compensation<State>) {
      for (Index i = 0; i < y.size(); ++i) lost_[i] = still_lost(end_lost_[i], y[i]);
    }
  }

  ODESTEP_INLINE void resume(const auto&, Float, const State&) { follow(*this); }

  ODESTEP_INLINE void follow(const VerletStepper& before) {
    copy(before.end_slope_, slope_);
    copy(before.end_lost_, lost_);
  }

  ODESTEP_INLINE void attempt(auto& f, const StepTimes<Float>& step, const State& y0, State& y1) {
    const Float h = step.h;
    const Float first_kick = h * (stages_[0].drift / 2);
    for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
      q.set(change_, q(lost_));
      v.set(change_, v(lost_) + first_kick * v(slope_));
    });
    auto&& q_only = q_only_.get();
    for (const VerletStage<Float>& stage : stages_) {
      const Float drift = h * stage.drift;
      const Float kick = h * stage.kick;
      for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        const auto moved = q(change_) + drift * (v(y0) + v(change_));
        q.set(change_, moved);
        q.set(q_only, q(y0) + moved);
      });
      f(&stage == &stages_.back() ? step.last : step.t + stage.c * h, q_only, end_slope_);
      for_each_coordinate(y0, [&](auto, auto v) ODESTEP_INLINE_LAMBDA {
        v.set(change_, v(change_) + kick * v(end_slope_));
      });
    }
    const auto add_change = [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto sum = at(y0) + at(change_);
      at.set(end_lost_, (at(y0) - sum) + at(change_));
      at.set(y1, sum);
    };
    for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
      add_change(q);
      add_change(v);
      q.set(end_slope_, v(y1));
    });
  }

  ODESTEP_INLINE const State& end_slope(const auto&, const StepTimes<Float>&, const State&) const {
    return end_slope_;
  }

  ODESTEP_INLINE auto mean_velocity_change(Float h, const State& y0, auto q, auto v) const {
    return (q(change_) - q(lost_)) / h - v(y0);
  }

  ODESTEP_HOST_DEVICE void fit(auto& f, const StepTimes<Float>& step, const State& y0,
                               const State& y1, std::array<State, dense_terms>& out) const {
    if constexpr (order == 2) {
      // The positions are too rough for v to be their derivative.
      hermite_dense(step.h, y0, slope_, y1, end_slope_, out);
    } else {
      fit_motion(f, step, y0, slope_, y1, end_slope_, *this, out);
    }
  }

 private:
  State slope_;
  State end_slope_;
  State lost_;
  State end_lost_;
  State change_;
  Scratch<State> q_only_;
  // A copy, since a GPU cannot index a constant of the host.
  std::array<VerletStage<Float>, schedule.size()> stages_ = schedule;
};

template <class Method>
requires requires { Method::composition.shares; }
struct MethodTraits<Method> {
  static constexpr int order = Method::composition.order;
  static constexpr bool adaptive = false;
  static constexpr bool second_order_only = true;
  static constexpr bool separable_only = true;
  template <class Model, class State>
  using SystemFor = System<Model, State>;
  template <class F>
  using Stepper = VerletStepper<Method, typename F::State>;
};

}  // namespace detail

/// Velocity Verlet: symplectic, at a fixed step, for separable models.
/// Order 2 in one evaluation a step.
struct Verlet {
  static constexpr detail::Composition<2, 1> composition{{1}};
};

/// Verlet composed to order 4. Suzuki's five steps: w, w, 1 - 4 w, w, w with w = 1 / (4 - 4^(1/3)).
struct Verlet4 {
  static constexpr detail::Composition<4, 3> composition{
      {0.4144907717943757371424L, 0.4144907717943757371424L, -0.6579630871775029485694L}};
};

/// Verlet composed to order 6.
/// Nine steps. Kahan and Li, Math. Comp. 66 (1997) 1089-1099; as in OrdinaryDiffEq.jl (MIT).
struct Verlet6 {
  static constexpr detail::Composition<6, 5> composition{
      {0.3921614440073141392793L, 0.3325991367893594385997L, -0.70624617255763935981L,
       0.08221359629355080023149L, 0.798543990934829963399L}};
};

/// Verlet composed to order 8. Seventeen steps, from the same source.
struct Verlet8 {
  static constexpr detail::Composition<8, 9> composition{
      {0.1302024830888900808788L, 0.561162981775108384562L, -0.3894749626448472864081L,
       0.1588419065551556008962L, -0.3959038941332375773362L, 0.1845396409783157070918L,
       0.258374387686322047294L, 0.295011723609310298871L, -0.6055085338300345116989L}};
};

}  // namespace odestep
