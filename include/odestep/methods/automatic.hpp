// The default method: explicit while that is cheaper, and implicit while the problem is stiff.
#pragma once

#include <optional>
#include <type_traits>

#include "explicit/dop853.hpp"
#include "implicit/radau5.hpp"
#include "stiffness.hpp"

namespace odestep {

/// The default method.
/// Dop853, and Radau5 wherever the problem is stiff or its mass matrix singular. A state of complex
/// numbers, or a Jacobian too large to hold, stays with Dop853.
struct Automatic {};

namespace detail {

/// Only the explicit steps see the model with its type.
template <class Equations>
class SwitchingStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  using Explicit = ExplicitStepper<Dop853, State>;

 public:
  static constexpr int dense_terms = Explicit::dense_terms;
  static constexpr int error_order = Explicit::error_order;
  static constexpr int stiff_error_order = RadauStepper<Equations>::error_order;
  static constexpr bool samples_end = true;

  ODESTEP_OUTLINE SwitchingStepper(const Automatic& method, Index size)
      : explicit_(method, size), work_(unset_vectors<State, 3>(size)) {}

  const State& slope() const { return stiff_ ? implicit_->slope() : explicit_.slope(); }
  bool is_stiff() const { return stiff_; }
  double present_gap() const { return stiff_ ? 0.5 : Explicit::gap; }

  ODESTEP_OUTLINE void start(Equations& f, T t, const State& y) {
    if (f.must_be_implicit()) {
      stiff_ = true;
    } else if (attempts_ >= review_period) {
      switches(f, t, y);
    }
    if (!stiff_) return explicit_.start(f, t, y);
    if (!implicit_) implicit_.emplace(Radau5{}, y.size());
    implicit_->start(f, t, y);
  }

  ODESTEP_HOST_INLINE void resume(auto& f, T t, const State& y) {
    if (attempts_ >= review_period && switches(f, t, y)) [[unlikely]]
      return start(f, t, y);
    if (stiff_) return implicit_->resume(f, t, y);
    explicit_.resume(f, t, y);
  }

  void attempt(auto& f, const StepTimes<T>& step, const State& y0, State& y1) {
    count_attempt(step.h);
    if (stiff_) implicit_->attempt(f, step, y0, y1);
    if (!stiff_ || gives_up(f, step.t, y0)) explicit_.attempt(f, step, y0, y1);
  }

  ODESTEP_HOST_INLINE T estimate(auto& f, const ErrorScale<State>& scale, const StepTimes<T>& step,
                                 const State& y0, State& y1) {
    count_attempt(step.h);
    if (stiff_) {
      // Squared, an error of order 4 behaves as the controller expects of order 8.
      const T error = squared_size(implicit_->estimate(f, scale, step, y0, y1));
      if (!f.fault() || !gives_up(f, step.t, y0)) return error;
    }
    return explicit_.estimate(f, scale, step, y0, y1);
  }

  ODESTEP_HOST_INLINE T limit_step_growth(T growth) const {
    return stiff_ ? implicit_->limit_step_growth(growth) : growth;
  }

  void fit(auto& f, const StepTimes<T>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    if (stiff_) return implicit_->fit(f, step, y0, y1, out);
    explicit_.fit(f, step, y0, y1, out);
  }

 private:
  static constexpr int review_period = 32;  // in attempts
  /// Dop853's longest stable step, times the fastest rate.
  static constexpr T stability_limit = T(6.4L);

  ODESTEP_HOST_INLINE void count_attempt(T h) {
    ++attempts_;
    longest_ = max(longest_, abs(h));
  }

  /// Turns explicit for good if the Jacobian has proved too large. Returns whether it has.
  ODESTEP_OUTLINE bool gives_up(Equations& f, T t, const State& y) {
    if (f.model->first_fault().status != Status::too_large || f.must_be_implicit()) return false;
    f.model->first_fault() = {};
    stiff_ = false;
    too_large_ = true;
    start(f, t, y);
    return true;
  }

  /// Reviews the choice of method, and returns whether it has changed.
  ODESTEP_OUTLINE bool switches(Equations& f, T t, const State& y) {
    const T h = longest_;
    longest_ = 0;
    attempts_ = 0;
    if (too_large_ || f.must_be_implicit()) return false;
    const T product = h * fastest_rate(f, t, y.data(), y.size(), f.negligible.data(), work_);
    f.model->first_fault() = {};
    if (stiff_ ? keeps_implicit(product, f) : !tries_implicit(product, y.size())) return false;
    reviews_ = 0;
    stiff_ = !stiff_;
    return true;
  }

  /// `product` is the step times the fastest rate. Implicit steps stay while their length makes up
  /// for their cost. Each trial that ends at once doubles the wait for the next.
  bool keeps_implicit(T product, const Equations& f) {
    ++reviews_;
    if (product >= f.jacobian.entries().relative_cost() * explicit_product_) return true;
    reviews_before_trial_ = reviews_ == 1 ? 2 * reviews_before_trial_ : 1;
    return false;
  }

  /// A trial should cost no more than has been spent without it. The dearest is of a full matrix; a
  /// larger system is sparse, or is refused at once.
  bool tries_implicit(T product, Index size) {
    reviews_ = product > T(stiff_product(order_of<Dop853>)) ? reviews_ + 1 : 0;
    const std::int64_t cost_in_reviews = size <= most_colours ? size / 1024 : 0;
    explicit_product_ = min(product, stability_limit);
    return reviews_ >= max(reviews_before_trial_, cost_in_reviews);
  }

  Explicit explicit_;
  std::optional<RadauStepper<Equations>> implicit_;
  std::array<State, 3> work_;
  bool stiff_ = false;
  bool too_large_ = false;
  int attempts_ = 0;          // since the last review
  T longest_ = 0;             // of those attempts
  T explicit_product_ = 0;    // before the last switch
  std::int64_t reviews_ = 0;  // in a row that found the problem stiff
  std::int64_t reviews_before_trial_ = 1;
};

template <class F>
struct AutomaticStepper {
  using Type = ExplicitStepper<Dop853, typename F::State>;
};
template <class Model, class State>
struct AutomaticStepper<ImplicitSystem<Model, State>> {
  using Type = SwitchingStepper<ImplicitEquationsOf<Model, State>>;
};

template <>
struct MethodTraits<Automatic> : ImplicitTraits<order_of<Dop853>, true> {
  template <class Model, class State>
  using SystemFor = std::conditional_t<std::is_floating_point_v<ScalarOf<State>>,
                                       ImplicitSystem<Model, State>, System<Model, State>>;
  template <class F>
  using Stepper = typename AutomaticStepper<F>::Type;
};

}  // namespace detail
}  // namespace odestep
