// The hooks by which a model takes part in a run. Each is optional, and returns a Failure, after
// which y is as it was.
//
//   on_restart(t, y)            before the run starts afresh, as after an event; it may change y
//   project(restart, t, y)      puts a start, or a step's result, back on a manifold
//   on_accept(t, y, h, slope)   a step h has ended here, and no event acts; slope(dydt) gives y'
//   list_rounding(y, use)       calls use(i, size) for components that have a rounding of their own
//
// A model may also bring events, which every run of it then has:
//
//   event_count()
//   event_crossing(k)           the Crossing of the k-th
//   event_value(k, t, y)        its function
//   apply_event(k, t, y)        its action, which returns a Reply
//   mode_changes()              what its actions have done to contacts
//
// A force with a memory gives trial values until it is told to commit:
//
//   join_run(locates)           a run is about to use this copy, and locates its events or not
//   check_memory(y)             refuses a state that the memory does not belong to
//   commit(y)                   the step to y can no longer be taken back; no event has acted yet
//
// With `may_lack_hooks`, the hooks do nothing unless `has_hooks()`.
#pragma once

#include <concepts>
#include <type_traits>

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

template <class Model, class State>
concept Projects = requires(Model& model, const RestartPoint<State>& restart, State& y) {
  { model.project(restart, restart.t, y) } -> std::same_as<Failure>;
};

template <class Model, class State>
concept HooksRestart = requires(Model& model, const ScalarOf<State>& t, State& y) {
  { model.on_restart(t, y) } -> std::same_as<Failure>;
};

template <class Model, class State>
concept HooksAccept = requires(Model& model, ScalarOf<State> t, State y, void (*slope)(State&)) {
  { model.on_accept(t, y, FloatOf<decltype(t)>(), slope) } -> std::same_as<Failure>;
};

template <class Model>
concept HasOwnEvents = requires(const Model& model) {
  model.event_count();
};

template <class Model>
concept HasModes = requires(const Model& model) {
  model.mode_changes();
};

template <class Model>
concept HasMemory = requires(Model& model) {
  model.join_run(true);
};

/// For whatever is about to run the model on the scalar T.
template <class Model, class T>
constexpr bool check_memory_scalar() {
  constexpr bool suits = !HasMemory<Model> || std::is_same_v<T, double>;
  static_assert(suits,
                "odestep: springs with a memory need a state of doubles. They are not generic, so "
                "they cannot be compiled or differentiated");
  return suits;
}

template <class Model>
concept MayLackHooks = Model::may_lack_hooks;

template <class Model, class State>
concept AlwaysProjects = Projects<Model, State> && !MayLackHooks<Model>;

template <class Model>
ODESTEP_HOST_INLINE bool has_hooks([[maybe_unused]] const Model& model) {
  if constexpr (MayLackHooks<Model>) return model.has_hooks();
  return true;
}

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
