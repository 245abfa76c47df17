// Runs a program node by node, on any scalar. On Expressions that copies it into a recording.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "recording.hpp"

namespace odestep::detail {

/// Entry i of an array has its lanes from i * lanes on. Only lanes that are `wanted` are written.
template <class T>
void interpret(const Program& program, const T* const* inputs, T* const* outputs, auto lanes,
               const auto& wanted) {
  static thread_local std::vector<T> memory;
  const std::size_t width = lanes;
  if (memory.size() < program.nodes.size() * width) memory.resize(program.nodes.size() * width);
  T* const values = memory.data();
  T* result = values;
  for (const Node& node : program.nodes) {
    const auto each = [&](const auto& value) ODESTEP_INLINE_LAMBDA {
      for (std::size_t i = 0; i < width; ++i) result[i] = value(i);
    };
    if (node.op == Op::constant) {
      each([&](std::size_t) { return T(node.constant()); });
    } else if (node.op == Op::input) {
      each([&](std::size_t i) { return inputs[node.a][node.b * width + i]; });
    } else if (node.op == Op::uniform) {
      each([&](std::size_t) { return inputs[node.a][node.b]; });
    } else if (node.op == Op::lane) {
      each([&](std::size_t) { return values[node.a * width + node.b]; });
    } else {
      const T* const a = values + node.a * width;
      const T* const b = values + node.b * width;
      const T* const c = values + node.c * width;
      each([&](std::size_t i) ODESTEP_INLINE_LAMBDA { return apply(node.op, a[i], b[i], c[i]); });
    }
    result += width;
  }
  for (const Output& output : program.outputs) {
    for (std::size_t i = 0; i < width; ++i) {
      if (wanted(i))
        outputs[output.array][output.index * width + i] = values[output.node * width + i];
    }
  }
}

/// Copies a program into the present recording, and gives what has become of each node.
inline std::vector<Expression> inline_program(const Program& program,
                                              const Expression* const* inputs) {
  Recording& recording = *Recording::current();
  return recording.replay(program, [&](const Node& node, const auto&... operands) {
    return node.is_input() ? inputs[node.a][node.b] : recording.repeat(node, operands...);
  });
}

template <class T>
void interpret(const Program& program, const T* const* inputs, T* const* outputs) {
  if constexpr (std::is_same_v<T, Expression>) {
    if (Recording::current() != nullptr) {
      const std::vector<Expression> values = inline_program(program, inputs);
      for (const Output& output : program.outputs)
        outputs[output.array][output.index] = values[output.node];
      return;
    }
  }
  interpret(program, inputs, outputs, std::integral_constant<int, 1>{},
            [](std::size_t) { return true; });
}

}  // namespace odestep::detail
