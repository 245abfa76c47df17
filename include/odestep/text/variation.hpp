// How each value that has been recorded of a text changes during a run.
#pragma once

#include <vector>

#include "../compile/arguments.hpp"

namespace odestep::detail {

struct Variation {
  bool varies = false;       ///< Other than by jumps.
  bool may_rest = false;     ///< It varies, yet may stay at one value for a while.
  bool has_switch = false;   ///< On something that varies.
  bool reads_state = false;  ///< A part of it that varies.
  bool may_slide = false;    ///< It jumps as the state passes a switch.
  bool may_jump = false;     ///< The same, or as the time does.
  bool may_be_singular = false;
  /// It turns on an equality that holds only for an instant, other than to pass a singularity.
  bool has_instant = false;
};

class Variations {
 public:
  /// For the nodes so far. The components from `first_held` on only jump. The inputs past the
  /// state's `size` are values that may slide.
  Variations(Index first_held, Index size) : nodes_(Recording::current()->size()) {
    const Recording& recording = *Recording::current();
    for (int i = 0; i < std::ssize(nodes_) && !recording.has_failed(); ++i) {
      const Node node = recording.node(i);
      Variation& own = nodes_[i];
      if (node.is_input()) {
        own.may_rest = node.a == rest_array && node.b >= size;
        own.reads_state = own.may_rest || (node.a == rest_array && node.b < first_held);
        own.varies = own.reads_state || node.a == time_array;
      } else {
        own = of_operation(node);
      }
    }
  }

  int size() const { return static_cast<int>(nodes_.size()); }
  const Variation& operator[](int node) const { return nodes_[node]; }
  Variation of(const Expression& x) const {
    return x.is_constant() ? Variation{} : nodes_[x.node()];
  }

 private:
  Variation of_operation(const Node& node) const {
    Variation own;
    for (int k = 0; k < node.operands(); ++k) {
      const Variation& operand = nodes_[node.operand(k)];
      own.varies |= operand.varies;
      own.may_rest |= operand.may_rest;
      own.has_switch |= operand.has_switch;
      own.reads_state |= operand.reads_state;
      own.may_slide |= operand.may_slide;
      own.may_jump |= operand.may_jump;
      own.may_be_singular |= operand.may_be_singular;
      own.has_instant |= operand.has_instant;
    }
    const Op op = node.op;
    own.may_be_singular |= op == Op::divide ? nodes_[node.b].varies
                                            : own.varies && (op == Op::log || op == Op::log1p ||
                                                             op == Op::pow || op == Op::atan2);
    own.has_instant |= op == Op::equal && own.varies && !own.may_rest;
    if (op == Op::select && (nodes_[node.b].may_be_singular || nodes_[node.c].may_be_singular))
      own.has_instant = nodes_[node.b].has_instant || nodes_[node.c].has_instant;
    if (is_switch(op) && own.varies) {
      own.has_switch = true;
      own.may_rest |= op != Op::abs;
      const bool jumps = op != Op::abs && op != Op::min && op != Op::max;
      own.may_jump |= jumps;
      own.may_slide |= own.reads_state && jumps;
    }
    if (is_truth(op) || op == Op::floor) own.varies = false;
    return own;
  }

  std::vector<Variation> nodes_;
};

}  // namespace odestep::detail
