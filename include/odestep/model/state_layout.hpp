// Where the unknowns lie in a state y. Nothing else splits a state.
#pragma once

#include "../simd/loops.hpp"

ODESTEP_BEGIN_SHARED
namespace odestep {
namespace detail {

/// First come the positions q, whose rates follow from the state itself. The model's function gives
/// the rates of the rest, its `rows`: the velocities v, or all of y for a first-order model.
template <class State, bool Mechanical = true>
class StateLayout {
  static constexpr int whole = size_of<State>;

 public:
  static constexpr bool mechanical = Mechanical;
  static constexpr int position_size = !Mechanical ? 0 : whole == Dynamic ? Dynamic : whole / 2;
  static constexpr int row_size = whole == Dynamic ? Dynamic : whole - position_size;
  using Positions = Vec<ScalarOf<State>, position_size>;
  using Rows = Vec<ScalarOf<State>, row_size>;

  ODESTEP_INLINE explicit StateLayout(Index size)
      : positions_(Mechanical ? size / 2 : 0), rows_(size - positions_) {}

  ODESTEP_INLINE Index positions() const {
    return position_size == Dynamic ? positions_ : position_size;
  }
  ODESTEP_INLINE Index rows() const { return row_size == Dynamic ? rows_ : row_size; }
  ODESTEP_INLINE Index size() const { return positions() + rows(); }

 private:
  Index positions_;
  Index rows_;
};

template <class State>
using PositionsOf = typename StateLayout<State>::Positions;
template <class State>
using VelocitiesOf = typename StateLayout<State>::Rows;

/// The q of a mechanical state, as a view.
template <class State>
ODESTEP_INLINE auto positions_of(State& y) {
  using Layout = StateLayout<State>;
  return y.template segment<Layout::position_size>(0, Layout(y.size()).positions());
}

template <class State>
ODESTEP_INLINE auto velocities_of(State& y) {
  const StateLayout<State> layout(y.size());
  return y.template segment<StateLayout<State>::row_size>(layout.positions(), layout.rows());
}

/// For methods that rest on q' = v. Calls body(q, v) with the places of the same coordinates.
template <class State, class Body>
ODESTEP_INLINE void for_each_coordinate(const State& like, const Body& body) {
  const Index n = StateLayout<State>(like.size()).positions();
  for_each_place<PositionsOf<State>>(n, [&](auto q) ODESTEP_INLINE_LAMBDA { body(q, q + n); });
}

}  // namespace detail

/// The state of a mechanical model: q, then v. If their sizes differ at run time the state is
/// empty, which every solver refuses.
template <detail::EigenVector Q, detail::EigenVector V>
auto state(const Q& q, const V& v) {
  static_assert(detail::sizes_can_match(detail::size_of<Q>, detail::size_of<V>),
                "odestep: q and v must have the same size");
  using T = typename detail::CommonScalar<detail::ScalarOf<Q>, detail::ScalarOf<V>>::Type;
  constexpr bool fixed = detail::size_of<Q> != Dynamic && detail::size_of<V> != Dynamic;
  const Index n = q.size() == v.size() ? q.size() : 0;
  auto y = detail::unset_vector<Vec<T, fixed ? 2 * detail::size_of<Q> : Dynamic>>(2 * n);
  const auto& positions = q.eval();
  const auto& velocities = v.eval();
  for (Index i = 0; i < n; ++i) {
    y[i] = T(detail::as<T>(positions[i]));
    y[n + i] = T(detail::as<T>(velocities[i]));
  }
  return y;
}

}  // namespace odestep
ODESTEP_END_SHARED
