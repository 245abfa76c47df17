// An order of elimination that keeps a sparse matrix's factors sparse: approximate minimum degree,
// after Amestoy, Davis and Duff (1996).
//
// Eliminating a node joins all its neighbours to one another. Such a clique is kept as a list of
// its members under the eliminated node's number, so the graph never grows. Nodes with the same
// neighbours are merged, and count with their combined weight.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "sparse.hpp"

namespace odestep::detail {

struct FactorCost {
  double entries = 0;     ///< Of both factors.
  double operations = 0;  ///< Multiply-adds to find them.
};

/// A template, so that only a program that needs it compiles it.
template <class Pattern = detail::Pattern>
class MinimumDegree {
 public:
  static std::vector<int> order(const Pattern& pattern) {
    MinimumDegree graph(pattern);
    std::vector<int> sequence;
    for (int node = graph.next(); node >= 0; node = graph.next()) {
      for (int twin = node; twin >= 0; twin = graph.nodes_[twin].next_twin) {
        sequence.push_back(twin);
      }
      graph.eliminate(node);
    }
    sequence.insert(sequence.end(), graph.hubs_.begin(), graph.hubs_.end());
    return sequence;
  }

  /// Of the factors in that order, if the pivots stay on the diagonal.
  static FactorCost cost(const Pattern& pattern) {
    MinimumDegree graph(pattern);
    FactorCost total;
    const auto add_pivots = [&](int pivots, int neighbours) {
      for (int left = neighbours; left < neighbours + pivots; ++left) {
        total.entries += 2.0 * left + 1;
        total.operations += (left + 1.0) * (left + 1.0);
      }
    };
    const int hubs = count(graph.hubs_);
    for (int node = graph.next(); node >= 0; node = graph.next()) {
      const int pivots = graph.nodes_[node].weight;
      graph.eliminate(node);
      add_pivots(pivots, graph.nodes_[node].clique_weight + hubs);
    }
    add_pivots(hubs, 0);
    return total;
  }

 private:
  struct Node {
    std::vector<int> neighbours;  // once it is eliminated, its clique's members
    std::vector<int> cliques;
    int weight = 1;  // 0 once it is eliminated or merged
    int degree = 0;
    int next_twin = -1;
    int last_twin = 0;
    int seen_by = -1;
    int clique_weight = 0;  // 0 once a newer clique covers this one
    int outside = 0;        // the part of that weight outside the newest clique
  };

  explicit MinimumDegree(const Pattern& pattern)
      : nodes_(pattern.rows()), by_degree_(pattern.rows() + 1) {
    const int n = pattern.rows();
    const Pattern links = Pattern::of(n, [&](const auto& add) {
      pattern.for_each([&](int i, int j, int) {
        if (i == j) return;
        add(i, j);
        add(j, i);
      });
    });
    for (int i = n - 1; i >= 0; --i) {
      Node& node = nodes_[i];
      node.last_twin = i;
      node.degree = links.starts[i + 1] - links.starts[i];
      // A node joined to very many would be visited at every turn, and go last anyway.
      if (node.degree > 16 + 10 * std::sqrt(n)) {
        node.weight = 0;
        hubs_.push_back(i);
        continue;
      }
      node.neighbours.assign(links.columns.begin() + links.starts[i],
                             links.columns.begin() + links.starts[i + 1]);
      by_degree_[node.degree].push_back(i);
    }
  }

  /// A node of least degree, or -1. A node stays in the lists of its old degrees, and is skipped.
  int next() {
    for (; least_ < count(by_degree_); ++least_) {
      for (auto& list = by_degree_[least_]; !list.empty();) {
        const int i = list.back();
        list.pop_back();
        if (nodes_[i].weight > 0 && nodes_[i].degree == least_) return i;
      }
    }
    return -1;
  }

  void eliminate(int pivot) {
    form_clique(pivot);
    const Node& clique = nodes_[pivot];
    for (const int i : clique.neighbours) {
      for (const int c : nodes_[i].cliques) {
        Node& old = nodes_[c];
        if (old.seen_by != pivot) old.outside = old.clique_weight;
        old.seen_by = pivot;
        old.outside -= nodes_[i].weight;
      }
    }
    keys_.clear();
    for (const int i : clique.neighbours) keys_.emplace_back(prune(nodes_[i], pivot), i);
    merge_twins();
    for (const int i : clique.neighbours) {
      Node& node = nodes_[i];
      if (node.weight == 0) continue;
      node.degree = min(node.degree + clique.clique_weight - node.weight, count(nodes_));
      by_degree_[node.degree].push_back(i);
      least_ = min(least_, node.degree);
    }
  }

  void form_clique(int pivot) {
    Node& node = nodes_[pivot];
    node.weight = 0;
    std::vector<int> members;
    const auto gather = [&](std::vector<int>& list) {
      for (const int i : std::exchange(list, {})) {
        if (nodes_[i].weight == 0 || nodes_[i].seen_by == pivot) continue;
        nodes_[i].seen_by = pivot;
        members.push_back(i);
        node.clique_weight += nodes_[i].weight;
      }
    };
    gather(node.neighbours);
    for (const int c : std::exchange(node.cliques, {})) {
      gather(nodes_[c].neighbours);
      nodes_[c].clique_weight = 0;
    }
    node.neighbours = std::move(members);
  }

  /// Drops the links that the new clique covers, and counts the rest. Returns a hash of them.
  std::int64_t prune(Node& node, int pivot) {
    std::erase_if(node.cliques, [&](int c) {
      if (nodes_[c].outside <= 0) nodes_[c].clique_weight = 0;
      return nodes_[c].clique_weight == 0;
    });
    std::erase_if(node.neighbours,
                  [&](int i) { return nodes_[i].weight == 0 || nodes_[i].seen_by == pivot; });
    std::int64_t hash = 0;
    node.degree = 0;
    for (const int c : node.cliques) {
      node.degree += nodes_[c].outside;
      hash += c;
    }
    for (const int i : node.neighbours) {
      node.degree += nodes_[i].weight;
      hash += i;
    }
    node.cliques.push_back(pivot);
    return hash;
  }

  void merge_twins() {
    std::sort(keys_.begin(), keys_.end());
    for (auto first = keys_.begin(); first != keys_.end(); ++first) {
      Node& kept = nodes_[first->second];
      if (kept.weight == 0) continue;
      for (auto other = first + 1; other != keys_.end() && other->first == first->first; ++other) {
        Node& twin = nodes_[other->second];
        if (twin.weight == 0 || twin.cliques != kept.cliques || twin.neighbours != kept.neighbours)
          continue;
        kept.weight += std::exchange(twin.weight, 0);
        nodes_[kept.last_twin].next_twin = other->second;
        kept.last_twin = twin.last_twin;
      }
    }
  }

  std::vector<Node> nodes_;
  std::vector<std::vector<int>> by_degree_;
  std::vector<int> hubs_;
  std::vector<std::pair<std::int64_t, int>> keys_;
  int least_ = 0;
};

}  // namespace odestep::detail
