// Compares a hand-written Jacobian with differences of the model, along one direction.
#pragma once

#include "derivatives.hpp"
#include "differences.hpp"

namespace odestep::detail {

inline constexpr Failure jacobian_is_wrong{
    Status::invalid_input,
    "the model's jacobian does not match the model, and this method's accuracy rests on it; "
    "compare it with ode::jacobian of the model without it"};

template <class State>
class JacobianCheck {
  using T = ScalarOf<State>;

 public:
  explicit JacobianCheck(Index size) : vectors_(unset_vectors<State, 4>(size)) {}

  /// A component that starts at zero hides its terms, so the first few steps are all checked.
  bool is_due() {
    ++requests_;
    return requests_ <= 4 || requests_ % 8 == 0;
  }

  /// Rounding inside the model can look like a slope, but hardly along three directions.
  template <class... Arguments>
  bool passes(Arguments&&... arguments) {
    for (Index direction = 0; direction < 3; ++direction) {
      if (agrees_along(direction + requests_, arguments...)) return true;
    }
    return false;
  }

 private:
  /// J is given for the rows of g from `first_row` on, in blocks of columns as wide as it is high.
  template <class F, class Jacobian>
  ODESTEP_OUTLINE bool agrees_along(Index direction, F& f, const Jacobian& jacobian,
                                    Index first_row, T t, const State& y, const State& g) {
    State& move = vectors_[0];  // a lambda cannot capture a structured binding under clang 14
    State& point = vectors_[1];
    State& ahead = vectors_[2];
    State& behind = vectors_[3];
    const Index size = y.size();
    for (Index j = 0; j < size; ++j) {
      const T length =
          pseudo_random<T>(j * j + 7 * j * direction + direction) * difference_share<T> * 16;
      move[j] = (y[j] + length * y[j]) - y[j];
    }
    for (Index j = 0; j < size; ++j) point[j] = y[j] + move[j];
    f.right_side_apart(t, point, ahead);
    for (Index j = 0; j < size; ++j) point[j] = y[j] - move[j];
    f.right_side_apart(t, point, behind);
    f.clear_fault();

    const Index rows = size - first_row;
    bool agrees = true;
    for (Index i = first_row; i < size; ++i) {
      T predicted = 0;
      T terms = 0;
      for (int block = 0; block * rows < size; ++block) {
        jacobian.for_each_in_row(block, i - first_row, [&](Index j, T slope) {
          predicted += slope * move[block * rows + j];
          terms += abs(slope * move[block * rows + j]);
        });
      }
      // The two sides differ by the model's curvature, its kinks and its rounding.
      const T forward = ahead[i] - g[i];
      const T backward = g[i] - behind[i];
      const T allowed = terms / 256 + 4 * abs(forward - backward) + 8 * f.rounding_in(i, y, g);
      if (forward != 0 && abs(predicted - (forward + backward) / 2) > allowed) agrees = false;
    }
    return agrees;
  }

  std::array<State, 4> vectors_;
  Index requests_ = 0;
};

}  // namespace odestep::detail
