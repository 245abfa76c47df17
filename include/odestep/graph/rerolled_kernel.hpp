// Loop rerolling. Recording unrolls a model's loops into scalar code. Where neighbouring outputs
// are one short formula of neighbouring inputs, as on a chain or a grid, this makes them a loop
// again, which runs in SIMD lanes.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "kernel.hpp"
#include "subprograms.hpp"

namespace odestep::detail {

class LoopFinder {
 public:
  /// Of a formula, written out as a tree. What outputs share is computed again in each lane.
  static constexpr int most_formula_nodes = 255;

  explicit LoopFinder(const Program& program)
      : program_(program), tree_sizes_(program.nodes.size()), strides_(program.nodes.size()) {
    for (int i = 0; i < program.size(); ++i) {
      const Node& node = program.nodes[i];
      int size = 1;
      for (int k = 0; k < node.operands(); ++k) size += tree_sizes_[node.operand(k)];
      tree_sizes_[i] = min(size, most_formula_nodes + 1);
    }
  }

  /// How many outputs, from this one on, repeat its formula.
  int length_from(std::size_t first) {
    const std::vector<Output>& outputs = program_.outputs;
    const Output& head = outputs[first];
    if (tree_sizes_[head.node] > most_formula_nodes) return 1;
    ++search_;
    int shift = 1;
    for (; first + shift < outputs.size(); ++shift) {
      const Output& next = outputs[first + shift];
      if (next.array != head.array || next.index != head.index + shift) break;
      if (!is_shifted(head.node, next.node, shift)) break;
    }
    return shift;
  }

  /// Whether, in the last loop found, this input of its first formula moves on with the output.
  bool moves(int input) const { return strides_[input].stride == 1; }

 private:
  struct Stride {
    int search = 0;  ///< That has set it.
    int stride = 0;
  };

  // NOLINTNEXTLINE(misc-no-recursion): no deeper than a formula has nodes
  bool is_shifted(int place, int other, int shift) {
    const Node& a = program_.nodes[place];
    const Node& b = program_.nodes[other];
    if (a.op != b.op) return false;
    if (a.is_input()) {
      Stride& known = strides_[place];
      if (known.search != search_) known = {search_, a.b == b.b ? 0 : 1};
      return a.a == b.a && b.b == a.b + shift * known.stride;
    }
    if (a.op == Op::constant) return place == other;
    for (int k = 0; k < a.operands(); ++k) {
      if (!is_shifted(a.operand(k), b.operand(k), shift)) return false;
    }
    return true;
  }

  const Program& program_;
  std::vector<int> tree_sizes_;
  std::vector<Stride> strides_;
  int search_ = 0;
};

/// As a Kernel of one lane.
class RerolledKernel {
 public:
  RerolledKernel(Program program, InstructionSet set)
      : rest_(take_loops(std::move(program), set), 1, set) {}

  Failure failure() const { return rest_.failure(); }

  void operator()(const double* const* inputs, double* const* outputs) const {
    std::array<const double*, LoopFinder::most_formula_nodes> from;
    for (const Loop& loop : loops_) {
      for (std::size_t k = 0; k < loop.inputs.size(); ++k)
        from[k] = inputs[loop.inputs[k].a] + loop.inputs[k].b;
      double* const to = outputs[loop.head.array] + loop.head.index;
      loop.kernel(from.data(), &to);
    }
    rest_(inputs, outputs);
  }

 private:
  static constexpr int shortest_loop = 16;
  static constexpr int widest_register = 8;

  /// Each input of the first formula is an array of the kernel.
  struct Loop {
    Output head;
    std::vector<Node> inputs;
    Kernel kernel;
  };

  /// Returns the program of the outputs that are left.
  Program take_loops(Program program, InstructionSet set) {
    LoopFinder finder(program);
    Subprograms parts(program);
    std::vector<Output> rest;
    for (std::size_t first = 0; first < program.outputs.size();) {
      const Output head = program.outputs[first];
      const int lanes = finder.length_from(first) / widest_register * widest_register;
      if (lanes < shortest_loop) {
        rest.push_back(head);
        ++first;
        continue;
      }
      const Output only{0, 0, head.node};
      std::vector<int> places;
      Program body = parts.giving(std::span(&only, 1), &places);
      std::vector<Node> inputs;
      for (int i = 0; i < body.size(); ++i) {
        if (!body.nodes[i].is_input()) continue;
        const Node array{finder.moves(places[i]) ? Op::input : Op::uniform,
                         static_cast<int>(inputs.size())};
        inputs.push_back(std::exchange(body.nodes[i], array));
      }
      loops_.push_back({head, std::move(inputs), Kernel(std::move(body), lanes, set)});
      first += lanes;
    }
    program.outputs = std::move(rest);
    program.prune();
    return program;
  }

  std::vector<Loop> loops_;
  Kernel rest_;
};

}  // namespace odestep::detail
