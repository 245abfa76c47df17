// A condition as an event's function: one that is positive while the condition holds.
#pragma once

#include <optional>
#include <vector>

#include "../compile/arguments.hpp"
#include "../solve/events/event.hpp"

namespace odestep::detail {

class Conditions {
 public:
  struct Trigger {
    Expression function;
    Crossing crossing = Crossing::rising;
  };

  /// For those that have been recorded so far. The components from `first_held` on only jump.
  explicit Conditions(int first_held)
      : recording_(*Recording::current()), nodes_(recording_.size()) {
    for (int i = 0; i < std::ssize(nodes_) && !recording_.has_failed(); ++i) {
      const Node node = recording_.node(i);
      Facts& facts = nodes_[i];
      facts.varies = node.is_input() &&
                     (node.a == time_array || (node.a == rest_array && node.b < first_held));
      for (int k = 0; k < node.operands(); ++k) {
        facts.varies |= nodes_[node.operand(k)].varies;
        facts.may_rest |= nodes_[node.operand(k)].may_rest;
      }
      facts.may_rest |= facts.varies && is_switch(node.op) && node.op != Op::abs;
      facts.margin = margin_of(i);
      if (is_truth(node.op) || node.op == Op::floor) facts.varies = false;
    }
  }

  /// Whether the number is a condition's 1 or 0.
  bool is_condition(const Expression& x) const {
    return recording_.is(x, Op::select) && recording_.operand(x, 1).is(1) &&
           recording_.operand(x, 2).is(0);
  }

  /// Nothing if it joins an equality of values that vary to something else.
  std::optional<Trigger> trigger(const Expression& condition) const {
    const int place = recording_.operand(condition, 0).node();
    const Node node = recording_.node(place);
    const bool compares = node.op == Op::less || node.op == Op::less_equal || node.op == Op::equal;
    // Its exact zero tells the run that a body starts on its floor.
    if (compares && varies(node) && !nodes_[node.a].may_rest && !nodes_[node.b].may_rest)
      return Trigger{difference(node), node.op == Op::equal ? Crossing::either : Crossing::rising};
    if (!nodes_[place].margin) return {};
    return Trigger{*nodes_[place].margin};
  }

 private:
  struct Facts {
    bool varies = false;    ///< Other than by jumps.
    bool may_rest = false;  ///< It varies, yet may stay at one value for a while.
    std::optional<Expression> margin;
  };

  bool varies(const Node& node) const { return nodes_[node.a].varies || nodes_[node.b].varies; }

  Expression difference(const Node& node) const {
    return recording_.at(node.b) - recording_.at(node.a);
  }

  /// Never zero, since a run would take that for a crossing.
  std::optional<Expression> margin_of(int place) const {
    const Node node = recording_.node(place);
    if (!is_truth(node.op)) return {};
    const std::optional<Expression>& a = nodes_[node.a].margin;
    const std::optional<Expression>& b = nodes_[node.b].margin;
    if (node.op == Op::logical_not) return a ? std::optional(-*a) : std::nullopt;
    if (node.op == Op::logical_and || node.op == Op::logical_or) {
      if (!a || !b) return {};
      return node.op == Op::logical_and ? min(*a, *b) : max(*a, *b);
    }
    if (node.op == Op::is_finite || !varies(node))
      return select(Condition(recording_.at(place)), 1, -1);
    if (node.op == Op::equal) return {};
    return select(difference(node) == 0, node.op == Op::less ? -1 : 1, difference(node));
  }

  Recording& recording_;
  std::vector<Facts> nodes_;
};

}  // namespace odestep::detail
