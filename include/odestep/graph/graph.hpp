// A function as a list of operations, each after its operands, with no operation twice.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "../core/status.hpp"
#include "operation.hpp"

namespace odestep::detail {

/// a, b and c are earlier nodes. An input is entry b of array a, and a constant has its bits there.
struct Node {
  Op op;
  int a = 0;
  int b = 0;
  int c = 0;

  static Node of(double constant) {
    const auto bits = bit_cast<std::uint64_t>(constant);
    return {Op::constant, static_cast<int>(bits >> 32), static_cast<int>(bits & 0xffffffff)};
  }

  double constant() const {
    return bit_cast<double>(std::uint64_t{static_cast<std::uint32_t>(a)} << 32 |
                            static_cast<std::uint32_t>(b));
  }

  bool is_input() const { return op == Op::input || op == Op::uniform; }
  int operands() const { return operands_of(op); }
  int& operand(int k) { return k == 0 ? a : k == 1 ? b : c; }
  int operand(int k) const { return k == 0 ? a : k == 1 ? b : c; }
  bool operator==(const Node&) const = default;
};

struct Output {
  int array;
  int index;
  int node;

  bool operator==(const Output&) const = default;
};

/// A finished graph, in which every node is needed by some output.
struct Program {
  std::vector<Node> nodes;
  std::vector<Output> outputs;
  Failure failure;

  int size() const { return static_cast<int>(nodes.size()); }

  /// For each node, whether it depends on one for which is_source(node) holds.
  std::vector<char> reached_from(const auto& is_source) const {
    std::vector<char> reached(nodes.size());
    for (int i = 0; i < size(); ++i) {
      bool is_reached = is_source(nodes[i]);
      for (int k = 0; k < nodes[i].operands(); ++k) is_reached |= reached[nodes[i].operand(k)] != 0;
      reached[i] = static_cast<char>(is_reached);
    }
    return reached;
  }

  /// Drops the nodes that no output needs.
  void prune() {
    constexpr int unused = -1;
    std::vector<int> places(nodes.size(), unused);
    for (const Output& output : outputs) places[output.node] = 0;
    for (int i = size() - 1; i >= 0; --i) {
      for (int k = 0; places[i] != unused && k < nodes[i].operands(); ++k)
        places[nodes[i].operand(k)] = 0;
    }
    int kept = 0;
    for (int i = 0; i < size(); ++i) {
      if (places[i] == unused) continue;
      Node node = nodes[i];
      for (int k = 0; k < node.operands(); ++k) node.operand(k) = places[node.operand(k)];
      places[i] = kept;
      nodes[kept++] = node;
    }
    nodes.resize(kept);
    nodes.shrink_to_fit();
    for (Output& output : outputs) output.node = places[output.node];
  }
};

/// Hash-consing: finds a node among those of a list, by open addressing.
class NodeTable {
  static constexpr int absent = -1;

 public:
  /// Appends the node unless the list has it, and returns its place.
  int insert(std::vector<Node>& nodes, const Node& node) {
    int& slot = slots_[slot_of(nodes, node)];
    if (slot != absent) return slot;
    const int place = slot = static_cast<int>(nodes.size());
    nodes.push_back(node);
    if (2 * nodes.size() > slots_.size()) {
      slots_.assign(4 * slots_.size(), absent);
      for (int i = 0; i <= place; ++i) slots_[slot_of(nodes, nodes[i])] = i;
    }
    return place;
  }

 private:
  std::size_t slot_of(const std::vector<Node>& nodes, const Node& node) const {
    auto hash = static_cast<std::uint64_t>(node.op);
    for (const int part : {node.a, node.b, node.c}) {
      hash = (hash ^ static_cast<std::uint32_t>(part)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    }
    const std::size_t mask = slots_.size() - 1;
    auto slot = static_cast<std::size_t>(hash) & mask;
    while (slots_[slot] != absent && nodes[slots_[slot]] != node) slot = (slot + 1) & mask;
    return slot;
  }

  std::vector<int> slots_ = std::vector<int>(512, absent);
};

}  // namespace odestep::detail
