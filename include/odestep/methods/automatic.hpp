// The default method: explicit while that is cheaper, and implicit while the problem is stiff. A
// large system has stabilised steps between the two, and chooses as choice_by_work.hpp says.
#pragma once

#include <optional>
#include <type_traits>

#include "choice_by_work.hpp"
#include "explicit/dop853.hpp"
#include "explicit/rock4.hpp"
#include "implicit/radau5.hpp"
#include "stiffness.hpp"

namespace odestep {

/// The default method.
/// Dop853, and Radau5 wherever the problem is stiff or its mass matrix singular. On a large system
/// it takes whichever of those and Rock4 needs the least work. A state of complex numbers stays
/// with Dop853.
struct Automatic {};

namespace detail {

/// Only the plain explicit steps see the model with its type.
template <class Equations>
class SwitchingStepper {
  using State = typename Equations::State;
  using T = ScalarOf<State>;
  using Explicit = ExplicitStepper<Dop853, State>;
  /// A mechanical model's fast motions oscillate, which stabilised steps cannot take.
  static constexpr bool may_stabilise = may_be_large<State> && !Equations::mechanical;

 public:
  static constexpr int dense_terms = Explicit::dense_terms;
  static constexpr int error_order = Explicit::error_order;
  static constexpr int stiff_error_order = RadauStepper<Equations>::error_order;
  static constexpr bool samples_end = true;

  ODESTEP_OUTLINE SwitchingStepper(const Automatic& method, Index size)
      : explicit_(method, size), work_(unset_vectors<State, 3>(size)), by_work_(size) {
    // Most stiff problems show it within their first steps.
    if (!is_large()) attempts_ = review_period / 2;
  }

  const State& slope() const {
    if constexpr (may_stabilise) {
      if (kind_ == StepKind::stabilised) return stabilised_->slope();
    }
    return is_implicit() ? implicit_->slope() : explicit_.slope();
  }
  bool is_stiff() const { return kind_ != StepKind::plain; }
  bool is_implicit() const { return kind_ == StepKind::implicit; }

  double present_gap() const {
    if (may_stabilise && kind_ == StepKind::stabilised) return rock_gap;
    return is_implicit() ? 0.5 : Explicit::gap;
  }

  /// Where the run is to end, and the longest step that it would allow any kind.
  ODESTEP_HOST_INLINE void set_horizon(T end, T max_step) {
    end_ = end;
    max_step_ = max_step;
  }

  ODESTEP_OUTLINE void start(Equations& f, T t, const State& y) {
    if (f.must_be_implicit()) {
      kind_ = StepKind::implicit;
    } else if (is_due()) {
      switches(f, t, y);
    }
    if (kind_ == StepKind::plain) return explicit_.start(f, t, y);
    if constexpr (may_stabilise) {
      if (kind_ == StepKind::stabilised) {
        if (!stabilised_) stabilised_.emplace(Rock4{}, y.size());
        return stabilised_->start(f, t, y);
      }
    }
    if (!implicit_) implicit_.emplace(Radau5{}, y.size());
    implicit_->start(f, t, y);
  }

  ODESTEP_HOST_INLINE void resume(auto& f, T t, const State& y) {
    if constexpr (may_be_large<State>) by_work_.count_step();
    if (is_due() && switches(f, t, y)) [[unlikely]]
      return start(f, t, y);
    if (kind_ == StepKind::plain) return explicit_.resume(f, t, y);
    if constexpr (may_stabilise) {
      if (!is_implicit()) return stabilised_->resume(f, t, y);
    }
    implicit_->resume(f, t, y);
  }

  /// Without error control there is no work to weigh, and no stabilised step.
  void attempt(auto& f, const StepTimes<T>& step, const State& y0, State& y1) {
    count_attempt(step.h);
    if (is_implicit()) return implicit_->attempt(f, step, y0, y1);
    explicit_.attempt(f, step, y0, y1);
  }

  ODESTEP_HOST_INLINE T estimate(auto& f, const ErrorScale<State>& scale, const StepTimes<T>& step,
                                 const State& y0, State& y1) {
    count_attempt(step.h);
    if (kind_ == StepKind::plain) {
      if (is_large()) count_work(f, step.h);
      return explicit_.estimate(f, scale, step, y0, y1);
    }
    const T error = is_implicit() ? implicit_->estimate(f, scale, step, y0, y1)
                                  : estimate_stabilised(f, scale, step, y0, y1);
    if (is_large()) count_work(f, step.h);
    // Squared, an error of order 4 behaves as the controller expects of order 8.
    return squared_size(error);
  }

  ODESTEP_HOST_INLINE T limit_step_growth(T growth) const {
    if constexpr (may_stabilise) {
      if (kind_ == StepKind::stabilised) return stabilised_->limit_step_growth(growth);
    }
    return is_implicit() ? implicit_->limit_step_growth(growth) : growth;
  }

  void fit(auto& f, const StepTimes<T>& step, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) {
    if (is_implicit()) return implicit_->fit(f, step, y0, y1, out);
    if constexpr (may_stabilise) {
      if (kind_ == StepKind::stabilised) return stabilised_->fit(f, step, y0, y1, out);
    }
    explicit_.fit(f, step, y0, y1, out);
  }

 private:
  static constexpr int review_period = 32;  // in attempts

  ODESTEP_HOST_INLINE bool is_large() const {
    return may_be_large<State> && work_[0].size() > largest_small_state;
  }

  ODESTEP_HOST_INLINE bool is_due() const {
    if constexpr (may_be_large<State>) {
      if (counts_work_ && by_work_.is_due(kind_)) return true;
    }
    return attempts_ >= review_period;
  }

  ODESTEP_HOST_INLINE void count_attempt(T h) {
    ++attempts_;
    // Explicit steps from before a close encounter or a contact would make its rate look stiff.
    if (!is_stiff()) longest_ = min(T(0.75) * longest_, 8 * abs(h));
    longest_ = max(longest_, abs(h));
  }

  ODESTEP_OUTLINE T estimate_stabilised(Equations& f, const ErrorScale<State>& scale,
                                        const StepTimes<T>& step, const State& y0, State& y1) {
    if constexpr (may_stabilise) return stabilised_->estimate(f, scale, step, y0, y1);
    return not_a_number<T>();
  }

  ODESTEP_OUTLINE void count_work(Equations& f, T h) {
    if constexpr (may_be_large<State>) {
      counts_work_ = true;
      auto& solver = f.large.krylov.choice;
      const auto size = static_cast<double>(f.layout.size());
      const double solving = std::exchange(solver.solve_work, 0) / size;
      double work = is_implicit() ? implicit_step_work + solving : plain_step_work;
      if constexpr (may_stabilise) {
        if (kind_ == StepKind::stabilised) work = stabilised_step_work(stabilised_->evaluations());
      }
      by_work_.count_attempt(static_cast<double>(abs(h)), work,
                             std::exchange(solver.set_up_work, 0) / size);
    }
  }

  /// Reviews the choice of method, and returns whether it has changed.
  ODESTEP_OUTLINE bool switches(Equations& f, T t, const State& y) {
    const T h = longest_;
    longest_ = 0;
    attempts_ = 0;
    if (f.must_be_implicit()) return false;
    const T rate = find_rate(f, t, y);
    const StepKind before = kind_;
    if (counts_work_) {
      choose_by_work(f, t, rate);
    } else if (is_implicit() ? !keeps_implicit(h * rate, f) : tries_implicit(h * rate, y.size())) {
      reviews_ = 0;
      kind_ = is_implicit() ? StepKind::plain : StepKind::implicit;
    }
    return kind_ != before;
  }

  T find_rate(Equations& f, T t, const State& y) {
    if constexpr (may_stabilise) {
      if (kind_ == StepKind::stabilised) return stabilised_->radius();
    }
    const T rate = fastest_rate(f, t, y.data(), y.size(), f.negligible.data(), work_);
    f.clear_fault();
    return rate;
  }

  void choose_by_work(Equations& f, T t, T rate) {
    if constexpr (may_be_large<State>) {
      kind_ = by_work_.review(kind_, {.fastest_rate = static_cast<double>(rate),
                                      .time_left = static_cast<double>(abs(end_ - t)),
                                      .max_step = static_cast<double>(max_step_),
                                      .may_stabilise = may_stabilise});
      f.large.krylov.choice.allowance = by_work_.allowance() * static_cast<double>(f.layout.size());
    }
  }

  /// `product` is the step times the fastest rate. Implicit steps stay while their length makes up
  /// for their cost. Each trial that ends at once doubles the wait for the next.
  bool keeps_implicit(T product, const Equations& f) {
    ++reviews_;
    if (product >= f.jacobian.entries().relative_cost() * explicit_product_) return true;
    reviews_before_trial_ = reviews_ == 1 ? 2 * reviews_before_trial_ : 1;
    return false;
  }

  bool tries_implicit(T product, Index size) {
    reviews_ = product > T(stiff_product(order_of<Dop853>)) ? reviews_ + 1 : 0;
    explicit_product_ = min(product, T(plain_reach));
    return reviews_ >= max<std::int64_t>(reviews_before_trial_, size / 1024);
  }

  Explicit explicit_;
  MemberIf<may_stabilise, std::optional<RockStepper<State>>> stabilised_{};
  std::optional<RadauStepper<Equations>> implicit_;
  std::array<State, 3> work_;
  StepKind kind_ = StepKind::plain;
  int attempts_ = 0;  // since the last review
  T longest_ = 0;     // of those attempts, or if they are explicit of the last few

  // For a small system.
  T explicit_product_ = 0;    // before the last switch
  std::int64_t reviews_ = 0;  // in a row that found the problem stiff
  std::int64_t reviews_before_trial_ = 1;

  // For a large one, under error control.
  bool counts_work_ = false;
  MemberIf<may_be_large<State>, ChoiceByWork<>> by_work_;
  T end_ = std::numeric_limits<T>::infinity();
  T max_step_ = std::numeric_limits<T>::infinity();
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
