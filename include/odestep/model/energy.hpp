// The energy of a mechanical model.
#pragma once

#include "state_layout.hpp"

namespace odestep {
namespace detail {

/// In place of a function (t, y): the model's `energy`.
struct OwnEnergy {};

template <class Model, class Half>
concept HasEnergy = requires(const Model& model, const Half& q) {
  model.energy(q, q);
}
|| requires(const Model& model, const RealOf<ScalarOf<Half>>& t, const Half& q) {
  model.energy(t, q, q);
};

template <class Model, class Q, class V>
auto energy_at(const Model& model, const RealOf<ScalarOf<Q>>& t, const Q& q, const V& v) {
  if constexpr (requires { model.energy(t, q, v); }) {
    return model.energy(t, q, v);
  } else {
    return model.energy(q, v);
  }
}

}  // namespace detail

/// The energy of a model that has `energy(q, v)` or `energy(t, q, v)`, in the state y = (q, v).
template <class Model, detail::EigenVector State>
auto energy(const Model& model, const detail::RealOf<detail::ScalarOf<State>>& t, const State& y) {
  if constexpr (requires { model.position_count(); }) {
    const Index n = std::min(model.position_count(), y.size());
    return detail::energy_at(model, t, y.head(n), y.tail(y.size() - n));
  } else {
    return detail::energy_at(model, t, detail::positions_of(y), detail::velocities_of(y));
  }
}

/// The same at t = 0.
template <class Model, detail::EigenVector State>
auto energy(const Model& model, const State& y) {
  return odestep::energy(model, 0, y);
}

}  // namespace odestep
