// J times a vector by one finite difference, for a Jacobian that is never formed.
#pragma once

#include "differences.hpp"
#include "sources.hpp"

namespace odestep::detail {

template <class State, bool Mechanical>
class JacobianProduct {
  using T = ScalarOf<State>;

 public:
  explicit JacobianProduct(Index size) : layout_(size) {}

  void move_to(const JacobianPoint<State>& at) {
    for (State* vector : {&y_, &g_, &increments_, &moved_, &value_})
      make_room(*vector, layout_.size());
    t_ = at.t;
    copy(at.y, y_);
    copy(at.g, g_);
    for (Index i = 0; i < y_.size(); ++i)
      increments_[i] = abs(increment(y_[i], at.negligible[i], Stencil::outward));
  }

  /// out += (cv dF/dv + cq dF/dq) x, or cv J x.
  void add(auto& model, T cv, T cq, const T* x, T* out) {
    const Index n = layout_.positions();
    T largest = 0;
    for (Index i = 0; i < n; ++i) moved_[i] = cq * x[i];
    for (Index i = 0; i < layout_.rows(); ++i) moved_[n + i] = cv * x[i];
    for (Index i = 0; i < y_.size(); ++i) largest = max(largest, abs(moved_[i]));
    if (largest == 0) return;

    // The move that fits the increments best. One that kept within each would be lost in rounding
    // as soon as some component is near zero.
    Total<T> overlap;
    Total<T> square;
    for_each_wide<State>(y_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto share = at(moved_) * (1 / largest);
      overlap.add(abs(share) * at(increments_));
      square.add(share * share);
    });
    const T step = overlap.value() / square.value() / largest;
    for_each_wide<State>(y_.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(moved_, at(y_) + step * at(moved_));
    });
    model.right_side(t_, moved_, value_);
    const T inverse = 1 / step;
    for (Index i = 0; i < layout_.rows(); ++i) out[i] += (value_[n + i] - g_[n + i]) * inverse;
  }

 private:
  StateLayout<State, Mechanical> layout_;
  T t_ = 0;
  State y_ = unset_vector<State>(0);
  State g_ = y_;
  State increments_ = y_;
  State moved_ = y_;
  State value_ = y_;
};

}  // namespace odestep::detail
