// A condition as an event's function: one that is positive while the condition holds.
//
// Each comparison is a difference, `and` the least of two, and `or` the greatest. A run takes an
// exact zero for a crossing, and needs it to see that a body starts on its floor. So only a
// difference that could stay at zero is moved off it, by next to nothing.
#pragma once

#include <array>
#include <numbers>
#include <optional>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../linalg/error_scale.hpp"
#include "../solve/events/event.hpp"
#include "functions.hpp"
#include "variation.hpp"

namespace odestep::detail {

class Conditions {
 public:
  struct Trigger {
    Expression function;
    Crossing crossing = Crossing::rising;
    bool is_conjunction = false;
    bool is_smooth = false;  ///< Although it is made of switches.
  };

  /// For the nodes whose variations these are.
  explicit Conditions(const Variations& variations)
      : recording_(*Recording::current()), nodes_(variations), margins_(variations.size()) {
    for (int i = 0; i < variations.size() && !recording_.has_failed(); ++i) {
      const Node node = recording_.node(i);
      if (is_truth(node.op)) margins_[i] = {margin_of(i, false), margin_of(i, true)};
      if (node.op == Op::floor && nodes_[node.a].varies && !nodes_[node.a].may_rest)
        find_remainders(recording_.at(node.a));
    }
  }

  /// Whether the number is a condition's 1 or 0.
  bool is_condition(const Expression& x) const {
    return recording_.is(x, Op::select) && recording_.operand(x, 1).is(1) &&
           recording_.operand(x, 2).is(0);
  }

  /// Nothing if it is no condition, or joins an equality of values that vary to something else.
  std::optional<Trigger> trigger(const Expression& condition) const {
    if (!is_condition(condition)) return {};
    const int place = recording_.operand(condition, 0).node();
    const Node node = recording_.node(place);
    const bool is_at_most_zero = node.op == Op::less_equal && recording_.at(node.b).is(0);
    if (node.op == Op::equal || is_at_most_zero) {
      if (auto wave = periodic(node.a, node.b)) return wave;
      if (auto wave = periodic(node.b, node.a)) return wave;
    }
    if (const auto& margin = margins_[place][1])
      return Trigger{margin->alone, Crossing::rising, margin->has_and};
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

  /// Notes each mod(a, b) that could have given the floor of this quotient. Recording one again
  /// finds its node.
  void find_remainders(const Expression& quotient) {
    const auto note = [&](const Expression& a, const Expression& b) {
      if (!nodes_.of(b).varies) remainders_.try_emplace(remainder_of(a, b).node(), a, b);
    };
    note(quotient, 1);
    if (recording_.is(quotient, Op::divide))
      note(recording_.operand(quotient, 0), recording_.operand(quotient, 1));
    if (recording_.is(quotient, Op::multiply) && recording_.operand(quotient, 0).is_constant())
      note(recording_.operand(quotient, 1), 1 / recording_.operand(quotient, 0));
  }

  /// For mod(a, b) == c, a sine that is exactly zero there.
  std::optional<Trigger> periodic(int remainder, int value) const {
    const auto found = remainders_.find(remainder);
    if (found == remainders_.end() || nodes_[value].varies) return {};
    const auto& [a, b] = found->second;
    const Expression c = recording_.at(value);
    const Expression periods = (a - c) / b;
    const Expression nearest = floor(periods + 0.5);
    const Expression wave =
        sin(std::numbers::pi * (periods - nearest)) * (1 - 2 * remainder_of(nearest, 2));
    return Trigger{select(c / b >= 0 && c / b < 1, wave, 1), Crossing::either, false, true};
  }

  bool varies(const Node& node) const { return nodes_[node.a].varies || nodes_[node.b].varies; }
  bool may_rest(const Node& node) const {
    return nodes_[node.a].may_rest || nodes_[node.b].may_rest;
  }

  Expression difference(const Node& node) const {
    return recording_.at(node.b) - recording_.at(node.a);
  }

  std::optional<Margin> margin_of(int place, bool truth) const {
    const Node node = recording_.node(place);
    if (node.op == Op::logical_not) return margins_[node.a][truth ? 0 : 1];
    if (node.op == Op::logical_and || node.op == Op::logical_or) {
      const auto& a = margins_[node.a][truth ? 1 : 0];
      const auto& b = margins_[node.b][truth ? 1 : 0];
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
  const Variations& nodes_;
  std::vector<std::array<std::optional<Margin>, 2>> margins_;  // of a truth's being false, and true
  std::unordered_map<int, std::pair<Expression, Expression>> remainders_;  // by node
};

}  // namespace odestep::detail
