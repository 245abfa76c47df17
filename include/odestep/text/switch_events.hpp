// A mechanism's switches as events, so that no step passes over a short pulse. Each switch has two,
// one for each way across. They lie a few roundings past it, so that the next step's first stage
// is on the far side, and so that a run may rest on the switch itself.
#pragma once

#include <numbers>
#include <unordered_set>
#include <vector>

#include "../compile/arguments.hpp"
#include "../linalg/error_scale.hpp"

namespace odestep::detail {

/// The events' functions, for the switches behind those outputs for which is_wanted(array) holds.
Program switch_events(Program program, const auto& is_wanted) {
  std::erase_if(program.outputs, [&](const Output& output) { return !is_wanted(output.array); });
  program.prune();
  const auto moves = program.reached_from(
      [](const Node& node) { return node.is_input() && node.a <= rest_array; });

  Recording recording(most_nodes);
  std::unordered_set<int> known;  // the guards' nodes
  int count = 0;
  const auto add = [&](const Expression& guard, const Expression& size) {
    if (guard.is_constant() || !known.insert(guard.node()).second) return;
    const Expression past = 1024 * epsilon<double> * size + least_floor<double>;
    for (const Expression& g : {guard - past, -guard - past}) {
      // A branch that is not taken may hold a switch on NaN.
      recording.output(0, count++, select(isfinite(g), g, -1));
    }
  };
  recording.replay(program, [&](const Node& node, const auto& a, const auto& b, const auto& c) {
    if (is_switch(node.op) && moves[&node - program.nodes.data()]) {
      if (node.op == Op::floor) {
        add(sin(std::numbers::pi * a), 4 * abs(a));
      } else if (node.op == Op::abs || node.op == Op::copysign) {
        add(node.op == Op::abs ? a : b, 0);
      } else {
        add(a - b, abs(a) + abs(b));
      }
    }
    return recording.repeat(node, a, b, c);
  });
  return recording.finish();
}

}  // namespace odestep::detail
