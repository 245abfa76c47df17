// Parts of a program, each in time that grows with its own size alone.
#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "graph.hpp"

namespace odestep::detail {

class Subprograms {
 public:
  explicit Subprograms(const Program& whole) : whole_(whole), places_(whole.nodes.size(), unused) {}

  /// The outputs name nodes of the whole. `origins` gets the place there of each of the part's.
  Program giving(std::span<const Output> outputs, std::vector<int>* origins = nullptr) {
    std::vector<int> needed;
    const auto need = [&](int node) {
      if (places_[node] == unused) needed.push_back(node);
      places_[node] = 0;
    };
    for (const Output& output : outputs) need(output.node);
    for (std::size_t i = 0; i < needed.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      const Node& node = whole_.nodes[needed[i]];
      for (int k = 0; k < node.operands(); ++k) need(node.operand(k));
    }
    std::sort(needed.begin(), needed.end());

    Program part;
    for (const int place : needed) {
      Node node = whole_.nodes[place];
      for (int k = 0; k < node.operands(); ++k) node.operand(k) = places_[node.operand(k)];
      places_[place] = part.size();
      part.nodes.push_back(node);
    }
    for (const auto& [array, index, node] : outputs)
      part.outputs.push_back({array, index, places_[node]});
    for (const int place : needed) places_[place] = unused;
    if (origins != nullptr) *origins = needed;
    return part;
  }

 private:
  static constexpr int unused = -1;

  const Program& whole_;
  std::vector<int> places_;
};

}  // namespace odestep::detail
