// A condition as an event's function: one that is positive while the condition holds.
//
// Each comparison is a difference, `and` the least of two, and `or` the greatest. A run takes an
// exact zero for a crossing, and needs it to see that a body starts on its floor. So only a
// difference that could stay at zero is moved off it, by next to nothing.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "../compile/arguments.hpp"
#include "../linalg/error_scale.hpp"
#include "../solve/events/event.hpp"

namespace odestep::detail {

class Conditions {
 public:
  struct Trigger {
    Expression function;
    Crossing crossing = Crossing::rising;
    bool is_conjunction = false;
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
      if (is_truth(node.op)) facts.margins = {margin_of(i, false), margin_of(i, true)};
      facts.may_rest |= facts.varies && is_switch(node.op) && node.op != Op::abs;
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
    if (const auto& margin = nodes_[place].margins[1])
      return Trigger{margin->alone, Crossing::rising, margin->has_and};
    const Node node = recording_.node(place);
    if (node.op != Op::equal || may_rest(node)) return {};
    return Trigger{difference(node), Crossing::either};
  }

 private:
  struct Margin {
    Expression alone;
    /// An unknown may stay at its bound while the other side of an `and` comes true.
    Expression joined = alone;
    bool has_and = false;
  };

  struct Facts {
    bool varies = false;    ///< Other than by jumps.
    bool may_rest = false;  ///< It varies, yet may stay at one value for a while.
    std::array<std::optional<Margin>, 2> margins;  ///< Of a truth's being false, and true.
  };

  bool varies(const Node& node) const { return nodes_[node.a].varies || nodes_[node.b].varies; }
  bool may_rest(const Node& node) const {
    return nodes_[node.a].may_rest || nodes_[node.b].may_rest;
  }

  Expression difference(const Node& node) const {
    return recording_.at(node.b) - recording_.at(node.a);
  }

  std::optional<Margin> margin_of(int place, bool truth) const {
    const Node node = recording_.node(place);
    if (node.op == Op::logical_not) return nodes_[node.a].margins[truth ? 0 : 1];
    if (node.op == Op::logical_and || node.op == Op::logical_or) {
      const auto& a = nodes_[node.a].margins[truth ? 1 : 0];
      const auto& b = nodes_[node.b].margins[truth ? 1 : 0];
      if (!a || !b) return {};
      if ((node.op == Op::logical_and) == truth)
        return Margin{.alone = min(a->joined, b->joined), .has_and = true};
      return Margin{max(a->alone, b->alone), max(a->joined, b->joined), a->has_and || b->has_and};
    }
    const double sign = truth ? 1 : -1;
    if (node.op == Op::is_finite || !varies(node))
      return Margin{select(Condition(recording_.at(place)), sign, -sign)};
    if (node.op == Op::equal) return {};

    constexpr double tiny = least_floor<double>;
    const Expression excess = sign * difference(node);
    const bool is_strict = (node.op == Op::less) == truth;
    if (may_rest(node)) return Margin{is_strict ? excess - tiny : excess + tiny};
    return Margin{excess, is_strict ? excess - tiny : excess};
  }

  Recording& recording_;
  std::vector<Facts> nodes_;
};

}  // namespace odestep::detail
