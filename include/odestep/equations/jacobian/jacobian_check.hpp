// Compares a hand-written Jacobian with differences of the model, along one direction.
#pragma once

#include "jacobian_provider.hpp"

namespace odestep::detail {

inline constexpr Failure jacobian_is_wrong{
    Status::invalid_input,
    "the model's jacobian does not match the model, and this method's accuracy rests on it; "
    "compare it with ode::jacobian of the model without it"};

template <class State>
class JacobianCheck {
  using T = ScalarOf<State>;

 public:
  /// For a method whose order rests on the Jacobian that f has just found.
  ODESTEP_HOST_INLINE bool passes(auto& f, T t, const State& y, const State& g) {
    if (f.jacobian.source != Source::own || f.jacobian.is_constant) return true;
    // A component that starts at zero hides its terms, so the first few steps are all checked.
    ++requests_;
    if (requests_ > 4 && requests_ % 8 != 0) return true;
    // Rounding inside the model can look like a slope, but hardly along three directions.
    for (Index direction = requests_; direction < requests_ + 3; ++direction) {
      if (agrees_along(direction, f, t, y, g)) return true;
    }
    f.fail(jacobian_is_wrong);
    return false;
  }

 private:
  ODESTEP_OUTLINE bool agrees_along(Index direction, auto& f, T t, const State& y, const State& g) {
    const Index size = y.size();
    for (State* vector : {&move_, &point_, &ahead_, &behind_}) make_room(*vector, size);
    for (Index j = 0; j < size; ++j) {
      const T length =
          pseudo_random<T>(j * j + 7 * j * direction + direction) * difference_share<T> * 16;
      move_[j] = (y[j] + length * y[j]) - y[j];
    }
    for (Index j = 0; j < size; ++j) point_[j] = y[j] + move_[j];
    f.model->right_side(t, point_, ahead_);
    for (Index j = 0; j < size; ++j) point_[j] = y[j] - move_[j];
    f.model->right_side(t, point_, behind_);
    f.model->first_fault() = {};

    for (Index i = f.layout.positions(); i < size; ++i) {
      T predicted = 0;
      T terms = 0;
      f.jacobian.for_each_in_row(i, [&](Index j, T slope) {
        predicted += slope * move_[j];
        terms += abs(slope * move_[j]);
      });
      // The two sides differ by the model's curvature, its kinks and its rounding.
      const T forward = ahead_[i] - g[i];
      const T backward = g[i] - behind_[i];
      const T allowed =
          terms / 256 + 4 * abs(forward - backward) + 8 * f.jacobian.rounding_in(i, y, g);
      if (forward != 0 && abs(predicted - (forward + backward) / 2) > allowed) return false;
    }
    return true;
  }

  State move_ = unset_vector<State>(0);
  State point_ = move_;
  State ahead_ = move_;
  State behind_ = move_;
  Index requests_ = 0;
};

}  // namespace odestep::detail
