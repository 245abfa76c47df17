// The engine that runs every explicit tableau. The stages are unrolled at compile time, and a zero
// coefficient costs nothing.
#pragma once

#include <algorithm>
#include <array>
#include <utility>

#include "../compensated_sum.hpp"
#include "../interpolant.hpp"
#include "../motion_fit.hpp"
#include "../stepper.hpp"
#include "tableau.hpp"
#include "wall_check.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep::detail {

/// A function, because clang gives up on a class whose assertion fails and then reports every use.
template <class Method>
constexpr bool check_tableau() {
  constexpr const auto& tableau = Method::tableau;
  static_assert(is_explicit(tableau), "odestep: row i of a tableau may use only earlier stages");
  static_assert(rows_sum_to_c(tableau), "odestep: each row of a tableau's a must sum to its c");
  static_assert(integrates_powers(tableau),
                "odestep: the tableau's b and c do not have the order that it states");
  static_assert(nearly_equal(sum_of(tableau.e), 0), "odestep: a tableau's e must sum to zero");
  static_assert((tableau.embedded_order > 0) == (nonzero_terms(tableau.e).count > 0),
                "odestep: a tableau gives both e and embedded_order, or neither");
  static_assert(!is_given(tableau.dense) || dense_ends_at_b(tableau),
                "odestep: each row of a tableau's dense must sum to its b");
  constexpr bool nystrom = nonzero_terms(tableau.bq).count > 0;
  static_assert(nystrom ? integrates_powers(tableau, true) : !tableau.separable,
                "odestep: a Nystrom tableau needs a bq of the order that it states");
  static_assert((nystrom && tableau.embedded_order > 0) == (nonzero_terms(tableau.eq).count > 0),
                "odestep: a Nystrom pair gives eq beside e, and no other tableau does");
  static_assert(!nystrom || nonzero_terms(tableau.e_low).count == 0,
                "odestep: a Nystrom tableau takes no e_low");
  return true;
}

template <class Method>
struct Rows {
  static_assert(check_tableau<Method>());
  static constexpr const auto& tableau = Method::tableau;

  template <int I>
  static constexpr auto a = nonzero_terms(tableau.a[I]);
  template <int I>
  static constexpr auto aq = nonzero_terms(tableau.aq[I]);
  template <int M>
  static constexpr auto dense = dense_row(tableau, M);
  static constexpr auto b = nonzero_terms(tableau.b);
  static constexpr auto bq = nonzero_terms(tableau.bq);
  static constexpr auto e = nonzero_terms(tableau.e);
  static constexpr auto eq = nonzero_terms(tableau.eq);
  static constexpr auto e_low = nonzero_terms(tableau.e_low);
};

/// The system without its model's type, if it can do without. What takes that is compiled once.
ODESTEP_INLINE auto& least_typed(auto& f) {
  if constexpr (requires { f.equations(); }) {
    return f.equations();
  } else {
    return f;
  }
}

template <class Method>
class RecordedStep;

/// Time is a Pack where each lane has a clock of its own.
template <class Method, class State, class Time = FloatOf<ScalarOf<State>>>
class ExplicitStepper {
  using Row = Rows<Method>;
  using Float = FloatOf<ScalarOf<State>>;
  using Real = RealOf<ScalarOf<State>>;

  static constexpr const auto& tableau = Method::tableau;
  static constexpr int stages = tableau.stages;
  static constexpr int all_stages = tableau.all_stages;
  static constexpr int degree = tableau.degree;
  static constexpr int end_stage = find_end_stage(tableau);
  static constexpr bool step_gives_end_slope = end_stage < stages;
  static constexpr bool has_interpolant = is_given(tableau.dense) || is_given(tableau.bends);
  static constexpr bool nystrom = Row::bq.count > 0;
  static constexpr bool separable = tableau.separable;
  static constexpr bool fits_motion = !has_interpolant && (separable || Row::eq.count > 0);

  static constexpr bool may_compensate = needs_compensation<State> || tableau.embedded_order > 0;
  /// Steps that are kept short to see features are many, and their rounding would add up.
  template <class F>
  static constexpr bool compensates = needs_compensation<State> || (may_compensate && !Smooth<F>);

  static constexpr int count_dense_terms() {
    if (has_interpolant) return nystrom ? tableau.degree : tableau.degree - 1;
    if (fits_motion) return separable ? motion_terms(tableau.order) : quintic_terms;
    return 2;
  }

 public:
  static constexpr int dense_terms = count_dense_terms();
  static constexpr int error_order = tableau.embedded_order + 1;
  static constexpr bool samples_end = *std::max_element(tableau.c, tableau.c + stages) >= 1;
  static constexpr double gap = widest_gap_between_stages(tableau);
  static constexpr bool has_unweighted_stages = unweighted_stages(tableau).count > 0;

  ODESTEP_HOST_DEVICE ExplicitStepper(const auto& /*method*/, Index size)
      : k_(unset_vectors<State, slopes>(size)), argument_(size), sum_(size), probed_(size) {}

  ODESTEP_INLINE const State& slope() const { return k_[0]; }
  ODESTEP_INLINE State& slope() { return k_[0]; }
  void forget(int lane) { sum_.forget(lane); }

  ODESTEP_INLINE void start(auto& f, Time t, const State& y) {
    // In float, a frame of an Integrator may be too short to change the state by itself.
    if constexpr (may_compensate && !needs_compensation<State>) sum_.forget();
    evaluate(f, t, y, k_[0]);
  }

  ODESTEP_INLINE void resume(auto& f, Time t, const State& y) {
    if (step_gives_end_slope || knows_end_slope_) {
      copy(k_[end_stage], k_[0]);
    } else {
      evaluate(f, t, y, k_[0]);
    }
  }

  ODESTEP_INLINE void attempt(auto& f, const StepTimes<Time>& step, const State& y0, State& y1) {
    if constexpr (RunsKernels<decltype(f)>) {
      Real error;
      if (RecordedStep<Method>::run(*this, f, {}, step, y0, y1, error)) return;
    }
    knows_end_slope_ = false;
    run_parts<1, false>(f, step, y0, y1, std::make_integer_sequence<int, stages>{});
  }

  ODESTEP_INLINE Real estimate(auto& f, const ErrorScale<State>& scale, const StepTimes<Time>& step,
                               const State& y0, State& y1) {
    if constexpr (RunsKernels<decltype(f)>) {
      Real error;
      if (RecordedStep<Method>::run(*this, f, &scale, step, y0, y1, error))
        return heed_walls(f, scale, step, y0, y1, error);
    }
    return run_and_estimate(f, scale, step.t, step.h, step.last, y0, y1,
                            std::make_integer_sequence<int, stages>{});
  }

  /// f at the end of the last attempt. Evaluating it here saves the next step from doing so.
  ODESTEP_INLINE const State& end_slope(auto& f, const StepTimes<Time>& step, const State& y1) {
    if (!step_gives_end_slope && !knows_end_slope_) evaluate(f, step.last, y1, k_[end_stage]);
    knows_end_slope_ = true;
    return k_[end_stage];
  }

  ODESTEP_INLINE auto mean_velocity_change(Time h, const State&, auto, auto v) const {
    return h * sum<Row::bq>(v);
  }

  ODESTEP_HOST_DEVICE void fit(auto& f, const StepTimes<Time>& step, const State& y0,
                               const State& y1, std::array<State, dense_terms>& out) {
    if constexpr (has_interpolant) {
      if constexpr (end_stage < all_stages) end_slope(f, step, y1);
      run_parts<stages, true>(f, step, y0, y0,
                              std::make_integer_sequence<int, all_stages - stages>{});
      sum_dense(step.h, out, std::make_integer_sequence<int, degree - 1>{});
      if constexpr (nystrom) {
        out.back().fill(ScalarOf<State>(0));
        integrate_velocity(step.h, y0, y1, out);
      }
    } else if constexpr (fits_motion) {
      fit_motion(f, step, y0, k_[0], y1, end_slope(f, step, y1), *this, out);
    } else {
      hermite_dense(step.h, y0, k_[0], y1, end_slope(f, step, y1), out);
    }
  }

 private:
  friend class RecordedStep<Method>;

  static constexpr int slopes = std::max(all_stages, end_stage + 1);
  using Walls = WallCheck<Method, State, Time, std::array<State, slopes>>;

  ODESTEP_INLINE Real embedded_error(const auto& scale, const StepTimes<Time>& step,
                                     const State& y0, const State& y1) const {
    ErrorNorm<State> high;
    ErrorNorm<State> low;
    // The step multiplies first, since its ratio to the least floor could overflow.
    if constexpr (nystrom) {
      for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        high.add(step.h * (step.h * sum<Row::eq>(v)) * (1 / scale(q, y0, y1)));
        high.add(step.h * sum<Row::e>(v) * (1 / scale(v, y0, y1)));
      });
    } else {
      for_each_wide<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        const auto unit = 1 / scale(at, y0, y1);
        high.add(step.h * sum<Row::e>(at) * unit);
        if constexpr (Row::e_low.count > 0) low.add(step.h * sum<Row::e_low>(at) * unit);
      });
    }
    const Real error = high.squared(y0.size());
    if constexpr (Row::e_low.count > 0) {
      // The smallest number keeps 0 / 0 away, and the largest an overflow from hiding the error.
      const Real tempering =
          min(low.squared(y0.size()), Real(std::numeric_limits<Float>::max() / 4));
      return error *
             (error / (error + (Float(0.01L) * tempering + std::numeric_limits<Float>::min())));
    } else {
      return error;
    }
  }

  ODESTEP_COLD ODESTEP_HOST_DEVICE MaskOf<Real> hides_wall(auto& f, const ErrorScale<State>& scale,
                                                           const StepTimes<Time>& step,
                                                           const State& y0, const State& y1) {
    auto&& point = argument_.get();
    auto&& probed = probed_.get();
    const Walls walls{k_, scale, step, y0, y1};
    return walls.finds_wall(least_typed(f), end_slope(f, step, y1), point, probed);
  }

  ODESTEP_INLINE void evaluate(auto& f, Time t, const State& y, State& slope) {
    if constexpr (separable) {
      auto&& q_only = argument_.get();
      separable_slope(f, t, y, q_only, slope);
    } else {
      f(t, y, slope);
    }
  }

  /// The compiler optimises the stages anew in each function that they are inlined into, so this
  /// holds them directly and stays out of line. The times come in registers.
  template <class F, int... I>
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE Real run_and_estimate(F& f, const ErrorScale<State>& scale,
                                                            Time t, Time h, Time last,
                                                            const State& y0, State& y1,
                                                            std::integer_sequence<int, I...>) {
    const StepTimes<Time> step{t, h, last};
    knows_end_slope_ = false;
    (run_part<I + 1>(f, step, y0, y1), ...);
    return heed_walls(f, scale, step, y0, y1, embedded_error(scale, step, y0, y1));
  }

  template <class F>
  ODESTEP_INLINE Real heed_walls(F& f, const ErrorScale<State>& scale, const StepTimes<Time>& step,
                                 const State& y0, const State& y1, const Real& error) {
    if constexpr (!Smooth<F> && has_unweighted_stages) {
      if constexpr (requires { f.model().stands_for_smooth(); }) {
        if (f.model().stands_for_smooth()) return error;
      }
      const auto is_suspect = error <= 1 && Walls{k_, scale, step, y0, y1}.is_suspect();
      if (any_lane(is_suspect)) [[unlikely]]
        return select(is_suspect && hides_wall(f, scale, {step.t, step.h, step.last}, y0, y1),
                      Real(1e6), error);
    }
    return error;
  }

  template <int First, bool IsExtra, class F, int... I>
  ODESTEP_INLINE void run_parts([[maybe_unused]] F& f, [[maybe_unused]] const StepTimes<Time>& step,
                                [[maybe_unused]] const State& y0, [[maybe_unused]] auto& y1,
                                std::integer_sequence<int, I...>) {
    (run_part<First + I, IsExtra>(f, step, y0, y1), ...);
  }

  /// Stage I, and the step's result y1 as soon as that is known.
  template <int I, bool IsExtra = false, class F>
  ODESTEP_INLINE void run_part(F& f, const StepTimes<Time>& step, const State& y0, auto& y1) {
    // The end stage of a separable method needs no velocities, so they may need it.
    constexpr bool velocities_last = separable && step_gives_end_slope;
    if constexpr (!IsExtra && I == (step_gives_end_slope ? end_stage : stages)) {
      if constexpr (compensates<F>) {
        advance_compensated<!velocities_last>(step, y0, y1);
      } else {
        advance<Row::b, Row::bq, !velocities_last>(Coefficient<Float>(1), step.h, y0, y1,
                                                   y0.size());
      }
      if constexpr (step_gives_end_slope) evaluate(f, step.last, y1, k_[end_stage]);
    } else if constexpr (I != end_stage && (IsExtra || I < stages)) {
      constexpr auto c = node<I>;
      auto&& y = argument_.get();
      Index count = y0.size();
      if constexpr (requires { f.model().components_read(); }) count = f.model().components_read();
      advance<Row::template a<I>, Row::template aq<I>, !separable>(c, step.h, y0, y, count);
      f(is_at_end<I> ? step.last : step.t + c * step.h, y, k_[I]);
    } else if constexpr (!IsExtra && velocities_last) {
      advance_velocities<compensates<F>>(step.h, y0, y1);
    }
  }

  template <bool Compensates>
  ODESTEP_INLINE void advance_velocities(Time h, const State& y0, State& y1) {
    for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
      if constexpr (Compensates) {
        v.set(y1, sum_(v, y0, h * sum<Row::b>(v)));
      } else {
        v.set(y1, add<Row::b>(v(y0), h, v));
      }
      q.set(k_[end_stage], v(y1));
    });
  }

  /// y = y0 + h sum_j weight_j k_j, except for a Nystrom method's positions. A long state
  /// may need only its first `count` components.
  template <const auto& terms, const auto& position_terms, bool WithVelocities>
  ODESTEP_INLINE void advance(Coefficient<Float> c, Time h, const State& y0, State& y,
                              [[maybe_unused]] Index count) const {
    if constexpr (nystrom) {
      for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        q.set(y, add<position_terms>(q(y0) + (c * h) * v(y0), h * h, v));
        if constexpr (WithVelocities) v.set(y, add<terms>(v(y0), h, v));
      });
    } else if constexpr (is_short(size_of<State>) && native_lanes<ScalarOf<State>> > 1 &&
                         terms.count >= 4) {
      // A short state's older stages have reached memory, so they are summed in packs. The two
      // newest go component by component, so that none waits for another.
      constexpr int older = terms.count - 2;
      for_each_chunk<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(y, at(y0) + h * sum<terms>(at, std::make_integer_sequence<int, older>{}));
      });
      for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(y, kept_apart((at(y) + term<terms, older>(h, at)) + term<terms, older + 1>(h, at)));
      });
    } else {
      for_each_place<State>(
          count, [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(y, add<terms>(at(y0), h, at)); });
    }
  }

  template <bool WithVelocities>
  ODESTEP_INLINE void advance_compensated(const StepTimes<Time>& step, const State& y0, State& y1) {
    const Time h = step.h;
    sum_.begin(step.t, y0);
    if constexpr (nystrom) {
      for_each_coordinate(y0, [&](auto q, auto v) ODESTEP_INLINE_LAMBDA {
        q.set(y1, sum_(q, y0, h * (v(y0) + h * sum<Row::bq>(v))));
        if constexpr (WithVelocities) v.set(y1, sum_(v, y0, h * sum<Row::b>(v)));
      });
    } else {
      for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(y1, sum_(at, y0, h * sum<Row::b>(at)));
      });
    }
  }

  template <const auto& terms, int J, class Place>
  ODESTEP_INLINE auto term(Time h, Place at) const {
    return (h * weight<terms, J>)*at(k_[stage<terms, J>]);
  }

  /// The newest stage comes last, so that only one multiply-add has to wait for the model.
  template <const auto& terms, class Value, class Place>
  ODESTEP_INLINE Value add(Value start, Time h, Place at) const {
    if constexpr (terms.count > 2) {
      start += h * sum<terms>(at, std::make_integer_sequence<int, terms.count - 1>{});
    } else if constexpr (terms.count == 2) {
      start += term<terms, 0>(h, at);
    }
    if constexpr (terms.count > 0) start += term<terms, terms.count - 1>(h, at);
    if constexpr (is_short(size_of<State>)) return kept_apart(start);
    return start;
  }

  template <int I>
  static constexpr auto node = static_cast<Coefficient<Float>>(tableau.c[I]);
  template <int I>
  static constexpr bool is_at_end = static_cast<ConstantOf<Float>>(tableau.c[I]) == 1;
  template <const auto& terms, int J>
  static constexpr auto weight = static_cast<Coefficient<Float>>(terms.weight[J]);
  template <const auto& terms, int J>
  static constexpr int stage = terms.stage[J];

  template <const auto& terms, class Place, int... J>
  ODESTEP_INLINE auto sum(Place at, std::integer_sequence<int, J...>) const {
    return (... + (weight<terms, J> * at(k_[stage<terms, J>])));
  }

  template <const auto& terms, class Place>
  ODESTEP_INLINE auto sum(Place at) const {
    if constexpr (terms.count == 0) {
      return Float(0) * at(k_[0]);
    } else {
      return sum<terms>(at, std::make_integer_sequence<int, terms.count>{});
    }
  }

  template <int... M>
  ODESTEP_INLINE void sum_dense(Time h, std::array<State, dense_terms>& out,
                                std::integer_sequence<int, M...>) const {
    const auto set = [&](auto at) ODESTEP_INLINE_LAMBDA {
      (at.set(out[M], h * sum<Row::template dense<M>>(at)), ...);
    };
    if constexpr (nystrom) {
      for_each_coordinate(k_[0], [&](auto, auto v) ODESTEP_INLINE_LAMBDA { set(v); });
    } else {
      for_each_chunk<State>(k_[0].size(), set);
    }
  }

  std::array<State, slopes> k_;
  Scratch<State> argument_;
  MemberIf<may_compensate, CompensatedSum<State, Time>> sum_;
  MemberIf<has_unweighted_stages, Scratch<State>> probed_;
  bool knows_end_slope_ = false;
};

template <HasTableau Method>
struct MethodTraits<Method> {
  static constexpr int order = Method::tableau.order;
  static constexpr bool adaptive = Method::tableau.embedded_order > 0;
  static constexpr bool second_order_only = Rows<Method>::bq.count > 0;
  static constexpr bool separable_only = Method::tableau.separable;
  static constexpr bool has_exact_coefficients() { return is_rational(Method::tableau); }
  template <class Model, class State>
  using SystemFor = System<Model, State>;
  template <class F>
  using Stepper = ExplicitStepper<Method, typename F::State>;
  template <class Packed>
  using StepperInLanes = ExplicitStepper<Method, Packed, ScalarOf<Packed>>;
};

}  // namespace odestep::detail
ODESTEP_END_SHARED
