// From a lowered program to a processor's instructions, before they have registers: products are
// fused into sums, and several registers' worth of lanes take turns, so that none waits alone.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>
#include <vector>

#include "graph.hpp"

namespace odestep::detail {

/// Each entry of an array has `lanes` numbers. One round of the code takes `packs` registers of
/// `width` numbers each.
struct LaneLayout {
  int lanes = 1;
  int width = 1;
  int packs = 1;
};

/// Its value is named by its place in the list. Op::variable stores its operand in an output.
struct Instruction {
  static constexpr int never = std::numeric_limits<int>::max();

  Op op;
  bool negates_product = false;
  bool negates_addend = false;
  std::array<int, 3> operands{-1, -1, -1};
  int array = 0;
  int offset = 0;  ///< In numbers. Also a lane, a count of bits, or a place among the constants.

  int first_use = never;
  std::array<int, 3> next_uses{never, never, never};  ///< Of the operands, after this one.

  bool is_needed() const { return op == Op::variable || first_use != never; }
};

class InstructionList {
 public:
  std::vector<Instruction> list;
  std::vector<double> constants;

  InstructionList(const Program& program, LaneLayout layout)
      : program_(program),
        layout_(layout),
        uses_(program.nodes.size()),
        first_(program.nodes.size()),
        varies_(program.nodes.size()) {
    for (const Node& node : program.nodes) {
      for (int k = 0; k < node.operands(); ++k) ++uses_[node.operand(k)];
    }
    std::vector<Output> outputs = program.outputs;
    for (const Output& output : outputs) ++uses_[output.node];
    std::sort(outputs.begin(), outputs.end(),
              [](const Output& a, const Output& b) { return a.node < b.node; });

    list.reserve((program.nodes.size() + outputs.size()) * layout.packs + 2);
    add_constant(-0.0);
    add_constant(bit_cast<double>(std::numeric_limits<std::int64_t>::max()));
    auto output = outputs.begin();
    for (int i = 0; i < program.size(); ++i) {
      add_node(i);
      for (; output != outputs.end() && output->node == i; ++output) add_store(*output);
    }
    find_uses();
  }

 private:
  static constexpr int sign_bit = 0;
  static constexpr int all_but_sign_bit = 1;

  int value(int node, int pack) const { return first_[node] + (varies_[node] ? pack : 0); }
  int offset(int index, int pack) const { return index * layout_.lanes + pack * layout_.width; }

  void add_constant(double constant) {
    list.push_back({.op = Op::constant, .offset = static_cast<int>(constants.size())});
    constants.push_back(constant);
  }

  void add_store(const Output& output) {
    for (int pack = 0; pack < layout_.packs; ++pack) {
      list.push_back({.op = Op::variable,
                      .operands = {value(output.node, pack), -1, -1},
                      .array = output.array,
                      .offset = offset(output.index, pack)});
    }
  }

  void add_node(int i) {
    const Node& node = program_.nodes[i];
    first_[i] = static_cast<int>(list.size());
    if (node.op == Op::constant) return add_constant(node.constant());
    if (node.op == Op::uniform)
      return list.push_back({.op = node.op, .array = node.a, .offset = node.b});
    if (node.op == Op::lane) {
      if (varies_[node.a]) {
        list.push_back({.op = node.op,
                        .operands = {value(node.a, node.b / layout_.width), -1, -1},
                        .offset = node.b % layout_.width});
      } else {
        first_[i] = first_[node.a];
      }
      return;
    }
    varies_[i] = node.op == Op::input;
    for (int k = 0; k < node.operands(); ++k) varies_[i] = varies_[i] || varies_[node.operand(k)];
    for (int pack = 0; pack < (varies_[i] ? layout_.packs : 1); ++pack)
      list.push_back(instruction_for(node, pack));
  }

  Instruction instruction_for(const Node& node, int pack) const {
    Instruction plain{.op = node.op};
    for (int k = 0; k < node.operands(); ++k) plain.operands[k] = value(node.operand(k), pack);
    const auto on_bits = [&](Op op, int mask) {
      return Instruction{.op = op, .operands = {plain.operands[0], mask, -1}};
    };
    switch (node.op) {
      case Op::input:
        return {.op = node.op, .array = node.a, .offset = offset(node.b, pack)};
      case Op::logical_not:
      case Op::negate:
        return on_bits(Op::bit_xor, sign_bit);
      case Op::abs:
        return on_bits(Op::bit_and, all_but_sign_bit);
      case Op::shift_left:
      case Op::shift_right:
        plain.operands[1] = -1;
        plain.offset = static_cast<int>(program_.nodes[node.b].constant());
        return plain;
      case Op::multiply_add:
        return fused(node.a, node.b, node.c, pack, false, false);
      case Op::add:
      case Op::subtract:
        break;
      default:
        return plain;
    }
    // The newer product is the one that the sum would have to wait for.
    const auto is_own_product = [&](int i) {
      return program_.nodes[i].op == Op::multiply && uses_[i] == 1;
    };
    const bool takes_b = is_own_product(node.b) && (node.b > node.a || !is_own_product(node.a));
    if (!takes_b && !is_own_product(node.a)) return plain;
    const Node& product = program_.nodes[takes_b ? node.b : node.a];
    const bool subtracts = node.op == Op::subtract;
    return fused(product.a, product.b, takes_b ? node.a : node.b, pack, subtracts && takes_b,
                 subtracts && !takes_b);
  }

  Instruction fused(int a, int b, int c, int pack, bool negates_product,
                    bool negates_addend) const {
    const auto without_sign = [&](int i, bool& is_negated) {
      const bool has_sign = program_.nodes[i].op == Op::negate;
      is_negated = is_negated != has_sign;
      return value(has_sign ? program_.nodes[i].a : i, pack);
    };
    const std::array operands{without_sign(a, negates_product), without_sign(b, negates_product),
                              without_sign(c, negates_addend)};
    return {Op::multiply_add, negates_product, negates_addend, operands};
  }

  void find_uses() {
    for (int i = static_cast<int>(list.size()) - 1; i >= 0; --i) {
      Instruction& each = list[i];
      if (!each.is_needed()) continue;
      for (int k = 0; k < 3; ++k) {
        if (each.operands[k] >= 0) each.next_uses[k] = list[each.operands[k]].first_use;
      }
      for (const int operand : each.operands) {
        if (operand >= 0) list[operand].first_use = i;
      }
    }
  }

  const Program& program_;
  LaneLayout layout_;
  std::vector<int> uses_;
  std::vector<int> first_;    // each node's first instruction
  std::vector<bool> varies_;  // from lane to lane
};

}  // namespace odestep::detail
