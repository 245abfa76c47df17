// A model with project(anchor, t, y, what) has each step's result put back on a manifold. After a
// failure, y is as it was.
#pragma once

#include "../core/status.hpp"
#include "../simd/loops.hpp"

namespace odestep::detail {

/// Where the run last started, or jumped.
template <class State>
struct RestartPoint {
  explicit RestartPoint(Index size) : y(unset_vector<State>(size)) {}
  ScalarOf<State> t{0};
  State y;
};

enum class Projection {
  whole,
  after_jump,  ///< Positions stay, since an event's function may be resting on its zero.
};

template <class Model, class State>
concept Projects = requires(const Model& model, const RestartPoint<State>& anchor, State& y) {
  model.project(anchor, anchor.t, y, Projection::whole);
};

/// It has check_conservation(t, y, h, slope), for the end of a step h. slope(dydt) gives y' there.
template <class Model>
concept HasInvariant = requires {
  requires Model::has_invariant;
};

inline constexpr int most_projection_rounds = 50;

/// Takes the change from x. Returns whether it was so small that its square, which is what Newton's
/// method leaves, is lost in rounding.
template <class T, int N>
bool take_newton_step(Vec<T, N>& x, const Vec<T, N>& change, int round) {
  T size(0);
  T largest(0);
  for (Index i = 0; i < x.size(); ++i) {
    x[i] -= change[i];
    size = max(size, abs(x[i]));
    largest = max(largest, abs(change[i]));
  }
  // An x near zero may be nothing but rounding. Only an iteration that stalls is taken for that,
  // since x may as well have a small unit.
  const auto noise = round < 8 ? 0 : 16 * epsilon<T>;
  return !any(largest > size * (sqrt(epsilon<T>) / 64) + noise);
}

}  // namespace odestep::detail
