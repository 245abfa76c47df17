// An ensemble of any work, such as a trebuchet's shots.
#pragma once

#include <cstddef>
#include <type_traits>

#include "threads.hpp"

namespace odestep {
namespace detail {

template <class Map>
struct MapJob {
  using Value = std::remove_cvref_t<std::invoke_result_t<const Map&, std::size_t>>;

  std::size_t members;
  const Map& map;

  std::size_t count() const { return members; }

  void work(Worker<Value>& worker) const {
    while (const auto i = worker.next()) worker.deliver(*i, Value(map(*i)));
  }
};

}  // namespace detail

/// Calls map(i) for each i below `count`, on all cores, and fold(i, value) with what it returned.
/// The fold is called in the order of i, never twice at once, and may return `Action::stop`.
template <class Map, class Fold, class Where = EnsembleOptions>
EnsembleOutcome map_reduce(std::size_t count, const Map& map, Fold&& fold,
                           const Where& where = {}) {
  constexpr bool valid = requires { requires !std::is_void_v<decltype(map(count))>; };
  static_assert(valid, "odestep: map(i) returns a value for the fold, and cannot be mutable");
  if constexpr (valid) return run_job(where, detail::MapJob<Map>{count, map}, fold);
  return {};
}

}  // namespace odestep
