// Newmark's family. With a0 and a1 the accelerations that it carries, a step is
//
//   q1 = q0 + h v0 + h^2 ((1/2 - beta) a0 + beta a1),   v1 = v0 + h ((1 - gamma) a0 + gamma a1)
//
// where a1 solves  M a[am] = F(t[af], q[af], v[af]),  and x[w] means (1 - w) x1 + w x0.
#pragma once

#include <array>

#include "../../linalg/roots.hpp"
#include "step_start.hpp"

namespace odestep {
namespace detail {

struct NewmarkWeights {
  long double beta, gamma, am, af;
};

/// The weights of second order and of most damping at high frequencies.
constexpr NewmarkWeights shifted_weights(long double am, long double af) {
  return {(1 - am + af) * (1 - am + af) / 4, 0.5L - am + af, am, af};
}

}  // namespace detail

/// Newmark's method, at a fixed step, for mechanical models.
/// Order 2 if gamma is 1/2, and otherwise 1. Stable for every step if 2 beta >= gamma >= 1/2, and
/// explicit if beta is 0. The default keeps a free linear structure's energy. A step whose
/// iteration fails is taken in up to 1024 equal parts.
struct Newmark {
  double beta = 0.25;
  double gamma = 0.5;

  /// Why the parameters are refused, or null.
  const char* check() const {
    const bool valid = beta >= 0 && gamma >= 0 && std::isfinite(beta + gamma);
    return valid ? nullptr : "Newmark's beta and gamma must be finite and not negative";
  }
  /// @private
  detail::NewmarkWeights weights() const { return {beta, gamma, 0, 0}; }
};

/// Hilber, Hughes and Taylor's method: order 2, and damps the modes that the step cannot resolve.
struct Hht {
  double alpha = -0.05;  ///< From 0, for no damping, to -1/3.

  /// Why the parameters are refused, or null.
  const char* check() const {
    return alpha >= -1.0 / 3 && alpha <= 0 ? nullptr : "Hht's alpha must be from -1/3 to 0";
  }
  /// @private
  detail::NewmarkWeights weights() const { return detail::shifted_weights(0, -alpha); }
};

/// Chung and Hulbert's method: as Hht, with less damping of the modes that the step resolves.
struct GeneralisedAlpha {
  double rho_inf = 0.8;  ///< What a step leaves of an infinitely fast mode, from 0 to 1.

  /// Why the parameters are refused, or null.
  const char* check() const {
    return rho_inf >= 0 && rho_inf <= 1 ? nullptr
                                        : "GeneralisedAlpha's rho_inf must be from 0 to 1";
  }
  /// @private
  detail::NewmarkWeights weights() const {
    const long double rho = rho_inf;
    return detail::shifted_weights((2 * rho - 1) / (rho + 1), rho / (rho + 1));
  }
};

namespace detail {

inline constexpr Failure massless_and_conditional{
    Status::singular,
    "a coordinate without mass is infinitely fast, so Newmark needs 2 beta >= gamma >= 1/2"};

template <class Equations>
class NewmarkStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  using Half = VelocitiesOf<State>;

 public:
  static constexpr int dense_terms = 2;
  static constexpr int error_order = 0;
  static constexpr bool samples_end = true;

  NewmarkStepper(const auto& method, Index size)
      : start_(size),
        beta_(static_cast<T>(method.weights().beta)),
        gamma_(static_cast<T>(method.weights().gamma)),
        am_(static_cast<T>(method.weights().am)),
        af_(static_cast<T>(method.weights().af)),
        a0_(unset_vector<Half>(StateLayout<State>(size).rows())),
        a1_(a0_),
        first_(a0_),
        second_(a0_),
        before_(a0_),
        g_(unset_vector<State>(size)),
        end_(g_),
        end_force_(g_),
        end_memory_(a0_) {}

  /// Whether the method carries an acceleration that is not the model's. It belongs to a time a
  /// little off the step's end, and replacing it at every step would cost an order.
  bool has_memory() const { return am_ != 0 || af_ != 0; }

  /// On a linear model.
  bool is_stable_for_any_step() const { return 2 * beta_ >= gamma_ && gamma_ >= T(0.5); }

  /// The acceleration that the next attempt starts from.
  Half& memory() { return a0_; }

  const State& slope() const { return start_.slope; }

  void start(Equations& f, T t, const State& y) {
    start_.restart(f, t, y);
    if (f.mass.is_singular() && !is_stable_for_any_step()) {
      f.fail(massless_and_conditional);
      set_nan(start_.slope);
    }
    keeps_jacobian_ = false;
    if (has_memory() && is_unchanged(y, end_) && is_unchanged(start_.g, end_force_)) {
      copy(end_memory_, a0_);
    } else {
      for (Index i = 0; i < a0_.size(); ++i) a0_[i] = start_.slope[a0_.size() + i];
    }
  }

  ODESTEP_HOST_INLINE void resume(Equations&, T, const State&) { exchange(a0_, a1_); }

  ODESTEP_OUTLINE void attempt(Equations& f, const StepTimes<T>& step, const State& y0, State& y1) {
    const T t = balance_time(step);
    const bool solved = f.jacobian.is_constant ? solve_linear(f, t, step.h, y0)
                                               : solve_nonlinear(f, t, step.h, y0, y1);
    if (solved) {
      advance(1, step.h, y0, y1);
      start_.compensate(step.t, y0, y1, [&](Index i) { return step.h * mean_rate(i, step.h, y0); });
    } else if (!subdivide(f, step, y0, y1)) {
      return set_nan(y1);
    }
    if (has_memory()) {
      f.model->right_side(step.last, y1, end_force_);
      copy(y1, end_);
      copy(a1_, end_memory_);
    }
  }

  /// Parabolas. Their curvature passes through the step's matrix, which keeps a mode that the step
  /// does not resolve from throwing them wide.
  void fit(Equations& f, const StepTimes<T>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    const Index n = a0_.size();
    for (const Index begin : {Index{0}, n}) {
      for (Index i = 0; i < n; ++i) {
        const T fall = begin == 0 ? y0[n + i] - y1[n + i] : a0_[i] - a1_[i];
        first_[i] = (1 - am_) * step.h / 2 * fall;
      }
      std::copy_n(f.mass.times_rows(first_.data()), n, &out[0][begin]);
      f.solve_rows(&out[0][begin]);
    }
    set_all(out[1], T(0));
  }

 private:
  static constexpr int most_parts = 1024;
  static constexpr int plain_rounds = 3;  // of Newton's iteration, before lines are searched

  /// When the equation of motion holds.
  T balance_time(const StepTimes<T>& step) const {
    return af_ == 0 ? step.last : step.t + (1 - af_) * step.h;
  }

  /// Takes a step whose iteration has failed in 2, 4, 8 or more equal parts. The shorter they are,
  /// the more the mass outweighs a stiffness that jumps or is negative.
  ODESTEP_COLD bool subdivide(Equations& f, const StepTimes<T>& step, const State& y0, State& y1) {
    Failure& fault = f.model->first_fault();
    // Under error control the whole step is tried again, shorter.
    if (fault.status != Status::not_converged || f.has_error_control) return false;
    copy(a0_, end_memory_);
    for (int parts = 2; parts <= most_parts; parts *= 2) {
      fault = {};
      const bool solved = solve_in_parts(f, step, parts, y0, y1);
      copy(end_memory_, a0_);
      if (solved) return true;
    }
    fault = newton_failed;
    return false;
  }

  bool solve_in_parts(Equations& f, const StepTimes<T>& step, int parts, const State& y0,
                      State& y1) {
    const T h = step.h / static_cast<T>(parts);
    State& from = end_;
    copy(y0, from);
    for (int part = 0; part < parts; ++part) {
      const T t = step.t + static_cast<T>(part) * h;
      const T last = part + 1 == parts ? step.last : t + h;
      if (!solve_nonlinear(f, balance_time({t, h, last}), h, from, y1)) return false;
      advance(1, h, from, y1);
      copy(y1, from);
      copy(a1_, a0_);
    }
    return true;
  }

  /// The times differ in their last bit across a discontinuity, or a record's knot.
  static bool is_unchanged(const State& x, const State& old) {
    const Index n = StateLayout<State>(x.size()).positions();
    for (const Index begin : {Index{0}, n}) {
      T size = 0;
      for (Index i = begin; i < begin + n; ++i) size = max(size, abs(x[i]));
      for (Index i = begin; i < begin + n; ++i) {
        if (!(abs(x[i] - old[i]) <= sqrt(epsilon<T>) * size)) return false;
      }
    }
    return true;
  }

  /// Of component i, over the step that a1 makes.
  T mean_rate(Index i, T h, const State& y0) const {
    const Index n = a0_.size();
    if (i >= n) return (1 - gamma_) * a0_[i - n] + gamma_ * a1_[i - n];
    return y0[n + i] + h * ((T(0.5) - beta_) * a0_[i] + beta_ * a1_[i]);
  }

  /// y0 plus this share of the step that a1 makes.
  ODESTEP_HOST_INLINE void advance(T share, T h, const State& y0, State& y) const {
    const Index n = a0_.size();
    const T move = share * h;
    const T q0 = h * (T(0.5) - beta_);
    const T q1 = h * beta_;
    const T v1 = gamma_;
    for_each_place<Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto v = (at + n)(y0);
      at.set(y, at(y0) + move * (v + q0 * at(a0_) + q1 * at(a1_)));
      (at + n).set(y, v + move * ((1 - v1) * at(a0_) + v1 * at(a1_)));
    });
  }

  bool factor(Equations& f, T h) const {
    return f.factor(1 - am_, (1 - af_) * gamma_ * h, (1 - af_) * beta_ * h * h);
  }

  /// One Newton step from a1 = 0.
  ODESTEP_HOST_INLINE bool solve_linear(Equations& f, T t, T h, const State& y0) {
    if (!f.linearise(t, y0, start_.g) || !factor(f, h)) return false;
    const Index n = a0_.size();
    const T move = (1 - af_) * h;
    const T q0 = h * (T(0.5) - beta_);
    const T v0 = move * (1 - gamma_);
    for_each_place<Half>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto v = (at + n)(y0);
      at.set(first_, at(y0) + move * (v + q0 * at(a0_)));
      at.set(second_, v + v0 * at(a0_));
    });
    f.model->force(t, first_, second_, a1_);
    if (am_ != 0) {
      const View<const T> inertia{f.mass.times_rows(a0_.data())};
      for_each_place<Half>(n, [&](auto at) { at.set(a1_, at(a1_) - am_ * at(inertia)); });
    }
    f.solve_rows(a1_.data());
    return true;
  }

  /// The force in g, less the inertia.
  void find_residual(Equations& f, Half& out) {
    const Index n = a0_.size();
    for (Index i = 0; i < n; ++i) out[i] = (1 - am_) * a1_[i] + am_ * a0_[i];
    const T* const inertia = f.mass.times_rows(out.data());
    for (Index i = 0; i < n; ++i) out[i] = g_[n + i] - inertia[i];
  }

  /// Goes back along the last correction to where the residual does no work on it. Newton's
  /// iteration alone can leap to and fro over a steep stretch, such as a spring's elastic range.
  ODESTEP_COLD void search_line(Equations& f, T t, T h, const State& y0, State& y) {
    const Index n = a0_.size();
    Half& correction = second_;
    for (Index i = 0; i < n; ++i) correction[i] = a1_[i] - before_[i];
    const auto move_to = [&](T share) {
      for (Index i = 0; i < n; ++i) a1_[i] = before_[i] + share * correction[i];
    };
    const auto work = [&](T share) {
      move_to(share);
      advance(1 - af_, h, y0, y);
      f.model->right_side(t, y, g_);
      find_residual(f, first_);
      T sum = 0;
      for (Index i = 0; i < n; ++i) sum += correction[i] * first_[i];
      return sum;
    };
    const Sample<T> start{0, work(0)};
    const Sample<T> end{1, work(1)};
    if (start.value > 0 && end.value < 0) move_to(refine_root(work, T(1), start, end).at.s);
  }

  bool solve_nonlinear(Equations& f, T t, T h, const State& y0, State& y) {
    const Index n = a0_.size();
    Half& change = first_;
    bool evaluated = false;
    const auto evaluate = [&] {
      if (evaluated) return;
      evaluated = true;
      advance(1 - af_, h, y0, y);
      f.model->right_side(t, y, g_);
    };
    const auto renew = [&] {
      evaluate();
      return all_finite(g_) && f.linearise(t, y, g_) && factor(f, h);
    };
    const auto propose = [&] {
      evaluate();
      find_residual(f, change);
      f.solve_rows(change.data());
      T total = 0;
      for (Index i = 0; i < n; ++i) {
        total += squared_size(h * h * change[i] / f.scale(Component{i}, y0, y)) +
                 squared_size(h * change[i] / f.scale(Component{n + i}, y0, y));
      }
      return sqrt(total / static_cast<T>(2 * n));
    };
    const auto apply = [&](T share) {
      move_unknowns(a1_, before_, change, share);
      evaluated = false;
    };

    // A guess of constant velocity, since a stiff mode's acceleration would throw q far off.
    const T reversal = gamma_ >= T(0.5) ? (gamma_ - 1) / gamma_ : 1;
    for (Index i = 0; i < n; ++i) a1_[i] = reversal * a0_[i];
    // An explicit step needs only the damping, and an old value of that mostly serves.
    const bool is_factored = keeps_jacobian_ ? factor(f, h) : renew();
    keeps_jacobian_ = beta_ == 0;
    if (!is_factored) return false;
    int rounds = 0;
    const auto search_and_renew = [&] {
      ++rounds;
      if (rounds > plain_rounds) {
        search_line(f, t, h, y0, y);
        evaluated = false;
      }
      return renew();
    };
    const Newton verdict = converge(exact_goal(f.rtol), propose, apply, search_and_renew);
    if (verdict == Newton::too_slow) f.fail(newton_failed);
    return verdict == Newton::converged;
  }

  StepStart<Equations> start_;
  T beta_, gamma_, am_, af_;
  Half a0_, a1_;
  Half first_, second_, before_;
  State g_;
  State end_, end_force_;  // of the last attempt, by which `start` knows that the run only paused
  Half end_memory_;
  bool keeps_jacobian_ = false;
};

template <class Method>
requires requires(const Method& method) {
  { method.weights() } -> std::same_as<NewmarkWeights>;
}
struct MethodTraits<Method> : ImplicitTraits<2, false> {
  static constexpr bool second_order_only = true;
  template <class F>
  using Stepper = NewmarkStepper<typename F::Equations>;
};

}  // namespace detail
}  // namespace odestep
