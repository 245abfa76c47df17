// Radau IIA with three stages, after Hairer and Wanner, Solving ODEs II, IV.8.
//
// The stages Z_i = Y_i - y0 solve  M Z = h A G(Z).  In the basis W = T^-1 Z of A's eigenvectors,
// Newton's system falls apart into a real and a complex one, each of the model's own size.
#pragma once

#include <array>
#include <vector>

#include "residual_check.hpp"

namespace odestep {

/// Radau IIA, adaptive and implicit.
/// Order 5 and L-stable, with an interpolant of order 3. Its result does not depend on how accurate
/// the Jacobian is, and it keeps one for as long as that serves.
struct Radau5 {};

namespace detail {

struct RadauConstants {
  static constexpr long double root6 = 2.449489742783178098197L;
  static constexpr long double c[3]{(4 - root6) / 10, (4 + root6) / 10, 1};
  static constexpr long double e[3]{(-13 - 7 * root6) / 3, (-13 + 7 * root6) / 3, -1.0L / 3};
  // The eigenvalues of A^-1.
  static constexpr long double gamma = 3.637834252744495732208L;
  static constexpr long double mu[2]{2.681082873627752133896L, -3.050430199247410569426L};
  static constexpr long double to_z[3][3]{
      {0.09443876248897524148749L, -0.1412552950209542084280L, 0.03002919410514742449186L},
      {0.2502131229653333113765L, 0.2041293522937999319960L, -0.3829421127572619377954L},
      {1, 1, 0}};
  static constexpr long double to_w[3][3]{
      {4.178718591551904727346L, 0.3276828207610623870825L, 0.5233764454994495480399L},
      {-4.178718591551904727346L, -0.3276828207610623870825L, 0.4766235545005504519601L},
      {0.5028726349457868759512L, -2.571926949855605429187L, 0.5960392048282249249688L}};
  /// T^-1 A^-1, which takes Z to the rates of W.
  static constexpr long double rates[3][3]{
      {to_w[0][0] * gamma, to_w[0][1] * gamma, to_w[0][2] * gamma},
      {mu[0] * to_w[1][0] - mu[1] * to_w[2][0], mu[0] * to_w[1][1] - mu[1] * to_w[2][1],
       mu[0] * to_w[1][2] - mu[1] * to_w[2][2]},
      {mu[0] * to_w[2][0] + mu[1] * to_w[1][0], mu[0] * to_w[2][1] + mu[1] * to_w[1][1],
       mu[0] * to_w[2][2] + mu[1] * to_w[1][2]}};
};

template <class Equations>
class RecordedRadau;

template <class Equations>
class RadauStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  using K = RadauConstants;
  using Stages = std::array<State, 3>;

 public:
  static constexpr int dense_terms = 2;
  static constexpr int error_order = 4;
  static constexpr bool samples_end = true;

  RadauStepper(const Radau5&, Index size)
      : start_(size),
        check_(size),
        g_(unset_vector<State>(size)),
        z_{g_, g_, g_},
        change_(z_),
        dense_{g_, g_},
        last_dense_(dense_),
        last_chord_(g_) {}

  const State& slope() const { return start_.slope; }

  ODESTEP_OUTLINE void start(Equations& f, T t, const State& y) {
    f.solves_roughly = true;
    start_.restart(f, t, y);
    check_.forget();
    last_h_ = 0;
    keeps_jacobian_ = false;
    attempts_ = 1;
  }

  ODESTEP_OUTLINE void resume(Equations& f, T t, const State& y) {
    check_.resume(f, t, y, start_);
    exchange(last_chord_, z_[2]);
    for (int m = 0; m < dense_terms; ++m) exchange(last_dense_[m], dense_[m]);
    last_h_ = h_;
    keeps_jacobian_ = serves_again() && !f.awaits_jacobian() && !check_.is_jacobian_stale;
    attempts_ = 0;
  }

  ODESTEP_OUTLINE void attempt(Equations& f, const StepTimes<T>& step, const State& y0, State& y1) {
    h_ = step.h;
    ++attempts_;
    // First with an earlier step's Jacobian, if that has served well, and then with a new one.
    Newton verdict = keeps_jacobian_ ? solve_stages(f, step, y0, y1) : Newton::too_slow;
    if (verdict != Newton::converged) {
      keeps_jacobian_ = false;
      verdict = start_.linearise(f, y0) ? solve_stages(f, step, y0, y1) : Newton::not_finite;
    }
    is_solved_ = verdict == Newton::converged || verdict == Newton::stalled;
    if (is_solved_) return finish(step, y0, y1);
    if (verdict == Newton::too_slow) {
      if (f.has_error_control) return copy(y0, y1);  // `estimate` then asks for a shorter step
      f.fail(newton_failed);
    }
    set_nan(y1);
  }

  ODESTEP_OUTLINE T estimate(Equations& f, const ErrorScale<State>&, const StepTimes<T>& step,
                             const State& y0, State& y1) {
    attempt(f, step, y0, y1);
    constexpr T halves_the_step = 256;
    if (!is_solved_) return all_finite(y1) ? halves_the_step : not_a_number<T>();
    T error = embedded_error(f, y0, y1);
    if (!(error <= 1)) return error;

    State& end_slope = change_[0];
    for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(end_slope, (at(z_[2]) - at(dense_[0]) - at(dense_[1])) * (1 / h_));
    });
    error = worse(error, check_.at_end(*f.model, f, step, T(K::gamma) / h_, y0, y1, end_slope,
                                       keeps_jacobian_));
    if (check_.is_jacobian_stale) keeps_jacobian_ = false;
    if (!(error <= 1) || !f.needs_dense_output) return error;
    return worse(error, check_.within(f, step, y0, y1, dense_, change_[0]));
  }

  /// For a compiled model.
  template <RunsKernels System>
  T estimate(System& system, const ErrorScale<State>& scale, const StepTimes<T>& step,
             const State& y0, State& y1) {
    Equations& f = system;
    T error = 0;
    is_recorded_ = RecordedRadau<Equations>::run(*this, system, step, y0, y1, error);
    if (!is_recorded_) {
      f.recorded_shift = 0;
      return estimate(f, scale, step, y0, y1);
    }
    h_ = step.h;
    ++attempts_;
    keeps_jacobian_ = false;
    return error;
  }

  /// A little growth is not worth two new factorisations.
  T limit_step_growth(T growth) const {
    return serves_again() && growth > T(0.9L) && growth < T(1.25L) ? 1 : growth;
  }

  template <std::size_t Count>
  void fit(Equations&, const StepTimes<T>&, const State&, const State&,
           std::array<State, Count>& out) const {
    for (std::size_t m = 0; m < dense_terms; ++m) copy(dense_[m], out[m]);
    for (std::size_t m = dense_terms; m < Count; ++m) set_all(out[m], T(0));
  }

 private:
  friend class RecordedRadau<Equations>;

  static ODESTEP_HOST_INLINE auto mix(const long double (&weights)[3], const auto& x, auto at) {
    return T(weights[0]) * at(x[0]) + T(weights[1]) * at(x[1]) + T(weights[2]) * at(x[2]);
  }

  static ODESTEP_HOST_INLINE auto views(Stages& x) {
    return std::array{view(x[0]), view(x[1]), view(x[2])};
  }

  /// Whether the last attempt's Jacobian is worth keeping.
  bool serves_again() const {
    return !is_recorded_ && (report_.iterations <= 2 || report_.rate <= T(1e-3L));
  }

  /// Hairer and Wanner's.
  static NewtonGoal<T> newton_goal(const Equations& f) {
    const T goal = max(10 * epsilon<T> / f.rtol, min(T(0.03L), sqrt(f.rtol)));
    return {goal, largest_last_correction(f.rtol), max(goal, T(0.01L)), 7};
  }

  Newton solve_stages(Equations& f, const StepTimes<T>& step, const State& y0, State& y1) {
    if (!factor(f)) return Newton::not_finite;
    guess_stages();
    const auto propose = [&] { return find_correction(f, step, y0, y1); };
    const auto apply = [&](T share) {
      if (share == 1) return apply_correction();
      draw_back(share);
    };
    if (f.jacobian.is_constant) {
      // A linear model needs one correction.
      if (!isfinite(propose())) return Newton::not_finite;
      apply_correction();
      return Newton::converged;
    }
    if (!f.has_error_control) {
      const auto renew = [&] { return linearise_at_middle(f, step, y0, y1); };
      return converge(exact_goal(f.rtol), propose, apply, renew);
    }
    report_ = iterate<T>(newton_goal(f), propose, apply);
    // Corrections that still shrink well are not rounding.
    const bool shrinks = report_.verdict == Newton::stalled && report_.rate < T(0.5);
    return shrinks ? Newton::too_slow : report_.verdict;
  }

  bool factor(Equations& f) const {
    return f.factor(T(K::gamma) / h_) && f.factor(ComplexOf<T>(T(K::mu[0]) / h_, T(K::mu[1]) / h_));
  }

  ODESTEP_COLD bool linearise_at_middle(Equations& f, const StepTimes<T>& step, const State& y0,
                                        State& y) {
    const T t = step.t + nodes[1] * h_;
    for (Index i = 0; i < y0.size(); ++i) y[i] = y0[i] + z_[1][i];
    f.model->right_side(t, y, g_);
    return f.linearise(t, y, g_) && factor(f);
  }

  /// Carries the last step's cubic on.
  void guess_stages() {
    for (int i = 0; i < 3; ++i) {
      if (last_h_ == 0) {
        set_all(z_[i], T(0));
        continue;
      }
      const T beyond = nodes[i] * h_ / last_h_;
      const T s = 1 + beyond;
      for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
        at.set(z_[i],
               beyond * (at(last_chord_) - s * (at(last_dense_[0]) + s * at(last_dense_[1]))));
      });
    }
  }

  /// Leaves Newton's correction of W in `change_`, and returns its size in tolerances.
  ODESTEP_OUTLINE T find_correction(Equations& f, const StepTimes<T>& step, const State& y0,
                                    State& y1) {
    const auto z = views(z_);
    const auto w = views(change_);
    const auto start = view(y0);
    const T times[3]{step.t + nodes[0] * h_, step.t + nodes[1] * h_, step.last};
    if constexpr (is_short(size_of<State>)) {
      f.model->right_sides(times, y0, z_.data(), change_.data());
    } else {
      for (int i = 0; i < 3; ++i) {
        f.evaluate_stage(
            *f.model, times[i],
            [start, stage = z[i]](auto at) ODESTEP_INLINE_LAMBDA { return at(start) + at(stage); },
            [to = w[i]](auto at, const auto& g) ODESTEP_INLINE_LAMBDA { at.set(to, g); }, y1,
            change_[i]);
      }
    }
    // The residual T^-1 G - M T^-1 A^-1 Z / h.
    const T inverse = 1 / h_;
    for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto residual = [&](int i) ODESTEP_INLINE_LAMBDA {
        const auto g = mix(K::to_w[i], w, at);
        return Equations::has_mass ? g : g - inverse * mix(K::rates[i], z, at);
      };
      const std::array rows{residual(0), residual(1), residual(2)};
      at.set(check_.uncorrected, at(w[2]));
      at.set(y1, at(start) + at(z[2]));
      ODESTEP_UNROLL for (int i = 0; i < 3; ++i) at.set(w[i], rows[i]);
    });
    if constexpr (Equations::has_mass) {
      ODESTEP_UNROLL for (int i = 0; i < 3; ++i) {
        for_each_wide<State>(
            g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(g_, mix(K::rates[i], z, at)); });
        const State& inertia = f.mass.times(g_);
        for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
          at.set(w[i], at(w[i]) - inverse * at(inertia));
        });
      }
    }
    f.aim_solves(y0, y1, min(T(0.03L), sqrt(f.rtol)));
    f.solve(change_[0]);
    f.solve(change_[1], change_[2]);
    ErrorNorm<State> norm;
    for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto unit = 1 / f.scale(at, y0, y1);
      norm.add_square(squared_size(unit * at(w[0])) + squared_size(unit * at(w[1])) +
                      squared_size(unit * at(w[2])));
    });
    return sqrt(norm.squared(y0.size()) * T(1 / 3.0L));
  }

  void apply_correction() {
    for_each_wide<State>(g_.size(), [z = views(z_),
                                     w = views(change_)](auto at) ODESTEP_INLINE_LAMBDA {
      const std::array rows{mix(K::to_z[0], w, at), mix(K::to_z[1], w, at), at(w[0]) + at(w[1])};
      ODESTEP_UNROLL for (int i = 0; i < 3; ++i) at.set(z[i], at(z[i]) + rows[i]);
    });
  }

  /// Stages that have gone wild are drawn back towards the step's start.
  ODESTEP_COLD void draw_back(T share) {
    for (State& z : z_) {
      for (Index i = 0; i < z.size(); ++i) z[i] *= share;
    }
  }

  /// The result, and the cubic through the stages.
  ODESTEP_HOST_INLINE void finish(const StepTimes<T>& step, const State& y0, State& y1) {
    // Outside the loop, where nvcc would warn of a long double.
    const T over_c[2]{T(1 / K::c[0]), T(1 / K::c[1])};
    const T over_rest[2]{T(1 / (1 - K::c[0])), T(1 / (1 - K::c[1]))};
    const T over_gap = T(1 / (K::c[1] - K::c[0]));
    const T first_node = nodes[0];
    for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto off_chord = [&](int i) ODESTEP_INLINE_LAMBDA {
        return (at(z_[i]) * over_c[i] - at(z_[2])) * over_rest[i];
      };
      at.set(y1, at(y0) + at(z_[2]));
      at.set(dense_[1], (off_chord(1) - off_chord(0)) * over_gap);
      at.set(dense_[0], off_chord(0) - first_node * at(dense_[1]));
    });
    start_.compensate(step.t, y0, y1, [&](Index i) { return z_[2][i]; });
  }

  /// The difference from a formula of order 3, filtered through the real matrix.
  ODESTEP_HOST_INLINE T embedded_error(Equations& f, const State& y0, const State& y1) {
    State& weighted = change_[0];
    State& estimate = change_[1];
    for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(weighted, mix(K::e, z_, at) * (1 / h_));
    });
    const State& inertia = f.mass.times(weighted);
    const auto filter = [&](const State& g) {
      for_each_wide<State>(
          g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(estimate, at(g) + at(inertia)); });
      f.solve(estimate);
      return f.squared_norm(y0, y1, estimate);
    };
    const T error = filter(start_.g);
    if (!(error > 1 && attempts_ > 1)) return error;
    // A very stiff component that starts off its rest point is overrated the first time.
    for_each_wide<State>(g_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(change_[2], at(y0) + at(estimate));
    });
    f.model->right_side(start_.t, change_[2], g_);
    return filter(g_);
  }

  static constexpr T nodes[3]{T(K::c[0]), T(K::c[1]), 1};

  StepStart<Equations> start_;
  ResidualCheck<Equations> check_;
  State g_;
  Stages z_;
  Stages change_;
  std::array<State, dense_terms> dense_;
  std::array<State, dense_terms> last_dense_;
  State last_chord_;
  T h_ = 0;
  T last_h_ = 0;
  NewtonReport<T> report_{};
  int attempts_ = 0;  // at this step; the first step counts one more
  bool keeps_jacobian_ = false;
  bool is_solved_ = false;
  bool is_recorded_ = false;  // whether kernels made the last attempt
  std::vector<T> recorded_factors_;
};

template <>
struct MethodTraits<Radau5> : ImplicitTraits<5, true> {
  template <class F>
  using Stepper = RadauStepper<typename F::Equations>;
};

}  // namespace detail
}  // namespace odestep
