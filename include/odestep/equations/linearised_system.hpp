// A model's right side g(t, y), with its Jacobian J and its derivative in time. For a mechanical
// model y is (q, v), and g is (v, a), or (v, F) under a constant mass.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include "../linalg/error_scale.hpp"
#include "jacobian/jacobian_check.hpp"
#include "jacobian/small_jacobian.hpp"
#include "jacobian/sparse_jacobian.hpp"
#include "system.hpp"

namespace odestep::detail {

template <class Model, class State>
class LinearisedSystem : public System<Model, State> {
  using Base = System<Model, State>;
  using T = ScalarOf<State>;

 protected:
  using Base::model_, Base::size_, Base::fault_;

 public:
  using Base::Base, Base::mechanical;
  static constexpr bool linear = LinearModel<Model>;

  std::int64_t jacobians = 0;

  void set_tolerances(const ErrorScale<State>& scale) {
    scale_ = scale;
    negligible_ = scale.atol;
    rtol_ = scale.rtol.size() > 0 ? scale.rtol.minCoeff() : 1;
  }

  /// As the floors change. A difference over less than a small share of a component's peak could
  /// be lost in the rounding of other terms.
  template <class Sizes>
  ODESTEP_HOST_INLINE void follow_tolerances(const ErrorScale<State>& scale, const Sizes& peak) {
    constexpr T share = 4096 * epsilon<T>;
    for_each_wide<State>(peak.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(scale_.atol, at(scale.atol));
      at.set(negligible_, max(at(scale.atol), share * at(peak)));
    });
  }

  const ErrorScale<State>& scale() const { return scale_; }
  const State& negligible() const { return negligible_; }
  T rtol() const { return rtol_; }
  const auto& jacobian() const { return jacobian_; }

  Failure prepare() {
    const Failure failure = Base::prepare();
    if constexpr (linear) {
      if (std::exchange(matrices_, model_.matrices()) != matrices_) linearised_ = false;
    }
    return failure;
  }

  ODESTEP_HOST_INLINE void right_side(T t, const State& y, State& g) {
    this->template call<false>(t, y, g);
  }
  ODESTEP_OUTLINE void right_side_apart(T t, const State& y, State& g) { right_side(t, y, g); }

  /// Evaluates g at the state whose value at each place is argument(at), and calls use(at, value)
  /// with it. A long mechanical state goes straight into the model's q and v, and is not copied.
  /// `y` and `g` are room for any other.
  template <class Argument, class Use>
  ODESTEP_HOST_INLINE void right_side_by_place(T t, const Argument& argument, const Use& use,
                                               [[maybe_unused]] State& y,
                                               [[maybe_unused]] State& g) {
    if constexpr (mechanical && !is_short(size_of<State>)) {
      auto&& q = this->parts_.q.get();
      auto&& v = this->parts_.v.get();
      auto&& a = this->parts_.a.get();
      const Index n = rows();
      for_each_chunk<typename Base::Half>(
          n, [&, to_q = view(q), to_v = view(v)](auto at) ODESTEP_INLINE_LAMBDA {
            const auto velocity = argument(at + n);
            at.set(to_v, velocity);
            at.set(to_q, argument(at));
            use(at, velocity);
          });
      force_apart(t, q, v, a);
      for_each_chunk<typename Base::Half>(
          n, [&, from = view(a)](auto at) ODESTEP_INLINE_LAMBDA { use(at + n, at(from)); });
    } else {
      for_each_wide<State>(
          y.size(), [&, to = view(y)](auto at) ODESTEP_INLINE_LAMBDA { at.set(to, argument(at)); });
      right_side(t, y, g);
      for_each_place<State>(
          y.size(), [&, from = view(g)](auto at) ODESTEP_INLINE_LAMBDA { use(at, at(from)); });
    }
  }

  /// The second half of a mechanical model's g.
  template <class Half>
  ODESTEP_HOST_INLINE void force(T t, const Half& q, const Half& v, Half& out) {
    count_evaluation();
    this->side_(model_, fault_, out, t, q, v);
  }

  void count_evaluation() { ++this->evaluations_; }

  bool fail(Failure failure) {
    keep_first(fault_, failure);
    return false;
  }

  /// How much of component i of g may be rounding, to judge by J.
  T rounding_in(Index i, const State& y, const State& g) const {
    T terms = abs(g[i]);
    for (int block = 0; i >= offset() && block * rows() < size_; ++block) {
      jacobian_.for_each_in_row(block, i - offset(), [&](Index j, T slope) {
        terms += abs(slope * y[block * rows() + j]);
      });
    }
    return 8 * epsilon<T> * terms;
  }

  /// Finds J at (t, y), where the right side is g.
  ODESTEP_OUTLINE bool linearise(T t, const State& y, const State& g) {
    if (linear && linearised_) return timed_ = false, true;
    make_room(time_slope_, size_);
    ++jacobians;
    const Failure failure = jacobian_.update(*this, t, y, g, time_slope_, timed_);
    linearised_ = !failure;
    return !failure || fail(failure);
  }

  /// For a method whose order rests on J, which was found at (t, y), where the right side is g.
  ODESTEP_HOST_INLINE bool trusts_jacobian([[maybe_unused]] T t, [[maybe_unused]] const State& y,
                                           [[maybe_unused]] const State& g) {
    if constexpr (has_hand_written_jacobian) {
      if (check_.is_due() && !check_.passes(*this, jacobian_, offset(), t, y, g))
        return fail(jacobian_is_wrong);
    }
    return true;
  }

  /// dg/dt where J was last found. The model is evaluated no further away than h / 2.
  ODESTEP_HOST_INLINE const State& time_slope(T t, T h, const State& y, const State& g) {
    if (!timed_) [[unlikely]]
      difference_in_time(t, h, y, g);
    return time_slope_;
  }

 protected:
  using Jacobian = std::conditional_t<is_short(rows_of<Model, State>), SmallJacobian<Model, State>,
                                      SparseJacobian<Model, State>>;

  ODESTEP_HOST_INLINE Index rows() const {
    if constexpr (size_of<State> != Dynamic) return rows_of<Model, State>;
    return mechanical ? size_ / 2 : size_;
  }
  Index offset() const { return size_ - rows(); }

  ErrorScale<State> scale_{unset_vector<State>(0), unset_vector<State>(0)};
  State negligible_ = unset_vector<State>(0);
  T rtol_ = 1;

  Jacobian jacobian_;
  bool linearised_ = false;
  State time_slope_ = unset_vector<State>(0);
  bool timed_ = false;

 private:
  template <class Half>
  ODESTEP_OUTLINE void force_apart(T t, const Half& q, const Half& v, Half& out) {
    force(t, q, v, out);
  }

  ODESTEP_OUTLINE void difference_in_time(T t, T h, const State& y, const State& g) {
    // The model's own rounding of t sets a floor.
    const T size = max(16 * difference_share<T> * abs(h), sqrt(epsilon<T> * abs(t) * abs(h)));
    const T step = (t + copysign(min(size, abs(h) / 8), h)) - t;
    timed_ = true;
    if (step == 0) return time_slope_.fill(0);
    const State& change = differences_.change(
        g, false, false, [&](T k, State& out) { right_side_apart(t + k * step, y, out); });
    for (Index i = 0; i < size_; ++i) time_slope_[i] = change[i] / step;
  }

  struct NoMatrices {};
  std::conditional_t<linear, std::shared_ptr<const void>, NoMatrices> matrices_;
  Differences<State> differences_;
  static constexpr bool has_hand_written_jacobian =
      find_source<Model, State>() == Source::own && !linear;
  std::conditional_t<has_hand_written_jacobian, JacobianCheck<State>, Unused> check_{size_};
};

}  // namespace odestep::detail
