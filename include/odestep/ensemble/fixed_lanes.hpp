// Members at a fixed step share one clock, so a batch of them is one ordinary run on packs.
#pragma once

#include <array>
#include <cstddef>

#include "../model/parametric.hpp"
#include "../solve/solve.hpp"
#include "lanes.hpp"
#include "threads.hpp"

namespace odestep::detail {

/// Runs the queue's front member, and as many like it as fill the lanes.
template <class Ensemble, class Value>
void run_fixed_batch(const Ensemble& ensemble, Queue<Ensemble, Worker<Value>>& queue,
                     Worker<Value>& worker) {
  using State = typename Ensemble::State;
  using Lanes = EnsemblePack<ScalarOf<State>>;
  const auto first = *queue.front();
  // Parameters that are refused would take the whole batch with them.
  const auto is_refused = [&](const auto& member) {
    if (!all_finite(member.start)) return true;
    if constexpr (Ensemble::has_parametric_model) {
      System system(made(ensemble.model, member.parameters), member.start);
      return static_cast<bool>(system.prepare());
    }
    return false;
  };
  if (is_refused(first)) return worker.deliver(queue.pop(), ensemble.run_alone(first, worker));

  // Spare lanes repeat the first member.
  auto starts = in_all_lanes<Lanes>(first.start);
  auto parameters = in_all_lanes<Lanes>(first.parameters);
  std::array<std::size_t, Lanes::lanes> indices{queue.pop()};
  int count = 1;
  for (; count < Lanes::lanes; ++count) {
    const auto* member = queue.front_like(first);
    if (member == nullptr || is_refused(*member)) break;
    write_lane(starts, count, member->start);
    write_lane(parameters, count, member->parameters);
    indices[count] = queue.pop();
  }

  const auto together = solve(made(ensemble.model, parameters), ensemble.span, starts,
                              ensemble.method, ensemble.options, ensemble.stopper(worker));
  const auto finite = all_finite(together.y);
  const bool same_for_all = together.ok() || together.status == Status::step_limit;
  for (int lane = 0; lane < count; ++lane) {
    const std::size_t i = indices[lane];
    if (same_for_all && finite[lane]) {
      Value result{together, first.start, together.stats};
      read_lane(together.y, lane, result.y);
      worker.deliver(i, std::move(result));
    } else {
      // These lanes keep no history, so a run of its own finds the cause and the last good state.
      worker.deliver(i, ensemble.run_alone(ensemble.member(i), worker));
    }
  }
}

}  // namespace odestep::detail
