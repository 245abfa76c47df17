// Finds a graph's switches, and freezes them. A comparison, abs, min, max or copysign turns on the
// sign of some guard g, and a floor on its whole part. That sign or number becomes an input, the
// switch's mode, so that the function is smooth while the modes are held.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "arguments.hpp"

namespace odestep::detail {

struct Switch {
  bool is_floor;
  bool is_of_time = false;  ///< Whether g depends on nothing else that moves.
  int component = -1;       ///< Of the state, if g is that less a constant.

  /// A sign may be 0 or -0. NaN stays NaN, which makes every comparison false, as it should.
  double mode_at(double g) const { return is_floor ? std::floor(g) : g > 0 ? 1 : g < 0 ? -1 : g; }
  /// The nearest value of the guard at which the mode changes.
  double level_near(double g) const { return is_floor ? std::round(g) : 0; }
};

class SwitchFinder {
 public:
  std::vector<Switch> switches;  ///< A guard depends only on the modes before it.
  Program frozen;
  Program guards;
  Program watched;

  static constexpr int watched_array = 2;

  /// The program has the rows, and any watched values in `watched_array`. A switch stays as it is
  /// if its guard reads a component for which may_jump(index) holds. The last `held` do not move.
  SwitchFinder(const Program& live, ArgumentSizes sizes, Index held, const auto& may_jump)
      : sizes_(sizes) {
    const auto moves = live.reached_from([](const Node& node) { return is_moving(node); });
    const auto jumps = live.reached_from(
        [&](const Node& node) { return component_of(node) >= 0 && may_jump(component_of(node)); });
    recording_.rewrite(live, [&](const Node& node, const auto& a, const auto& b, const auto& c) {
      const auto place = &node - live.nodes.data();
      if (is_switch(node.op) && moves[place] && !jumps[place]) return freeze(node.op, a, b);
      if (node.op == Op::divide) {
        if (const auto sign = quotient_of_size(a, b)) return *sign;
      }
      return recording_.repeat(node, a, b, c);
    });
    const Program both = recording_.finish();
    frozen = part(both, 0);
    guards = part(both, 1);
    watched = part(both, watched_array);
    const auto reads_state = guards.reached_from([&](const Node& node) {
      return component_of(node) >= 0 && component_of(node) < sizes.state() - held;
    });
    for (const Output& guard : guards.outputs)
      switches[guard.index].is_of_time = !reads_state[guard.node];
  }

 private:
  static bool is_moving(const Node& node) { return node.is_input() && node.a <= rest_array; }

  int component_of(const Node& node) const {
    if (!is_moving(node) || node.a == time_array) return -1;
    return node.b + static_cast<int>(node.a == rest_array ? sizes_.positions : 0);
  }

  static Program part(Program program, int array) {
    std::erase_if(program.outputs, [&](const Output& output) { return output.array != array; });
    for (Output& output : program.outputs) output.array = 0;
    program.prune();
    return program;
  }

  bool is_fixed(const Expression& x) const {
    return x.is_constant() ||
           (recording_.is(x, Op::input) && recording_.node(x.node()).a == parameter_array);
  }

  Expression mode_of(const Expression& g, bool is_floor) {
    const auto [known, is_new] =
        numbers_.try_emplace(2 * g.node() + (is_floor ? 1 : 0), static_cast<int>(switches.size()));
    if (is_new) {
      const bool is_shifted = recording_.is(g, Op::subtract) && is_fixed(recording_.operand(g, 1));
      const Expression x = is_shifted ? recording_.operand(g, 0) : g;
      switches.push_back(
          {.is_floor = is_floor, .component = component_of(recording_.node(x.node()))});
      recording_.output(1, known->second, g);
    }
    return recording_.input(mode_array, known->second);
  }

  // NOLINTBEGIN(misc-no-recursion): through a guard's signs and factors

  /// All ways to write one guard share its mode, so that a run can slide along it.
  Expression sign_of(const Expression& g, int depth = 6) {
    if (g.is_constant()) return Switch{false}.mode_at(g.sample());
    const Node node = recording_.node(g.node());
    if (node.op == Op::negate) return -sign_of(recording_.operand(g, 0), depth);
    if (node.operands() == 2) {
      const Expression a = recording_.operand(g, 0);
      const Expression b = recording_.operand(g, 1);
      if (node.op == Op::multiply && a.is_constant() && std::isnormal(a.sample()) && depth > 0)
        return sign_of(a) * sign_of(b, depth - 1);
      if (node.op == Op::add && a.is_constant()) return mode_of(b - -a, false);
      if (node.op == Op::subtract && !is_fixed(b) && (is_fixed(a) || a.node() > b.node())) {
        const Expression other = mode_of(b - a, false);
        return select(other == 0, 0, -other);  // a - a is +0
      }
    }
    return mode_of(g, false);
  }

  Expression freeze(Op op, const Expression& a, const Expression& b) {
    switch (op) {
      case Op::floor:
        return a.is_constant() ? floor(a) : mode_of(a, true);
      case Op::abs:
        return size_of_number(a);
      case Op::less:
        return (sign_of(a - b) < 0).truth;
      case Op::less_equal:
        return (sign_of(a - b) <= 0).truth;
      case Op::equal:
        return (sign_of(a - b) == 0).truth;
      case Op::min:
        return select(sign_of(a - b) > 0, b, a);
      case Op::max:
        return select(sign_of(a - b) < 0, b, a);
      default:
        return size_of_number(a) * copysign(1, sign_of(b));
    }
  }

  Expression size_of_number(const Expression& x) {
    if (recording_.is(x, Op::negate)) return size_of_number(recording_.operand(x, 0));
    const Expression size = sign_of(x) * x;
    if (!x.is_constant()) {
      sizes_of_[x.node()] = size;
      numbers_of_[size.node()] = x;
    }
    return size;
  }

  /// x / abs(x) is a common way to write a sign, but has no value on the switch itself.
  std::optional<Expression> quotient_of_size(const Expression& a, const Expression& b) {
    if (const auto x = numbers_of_.find(b.node()); x != numbers_of_.end()) {
      if (const auto rest = without_factor(a, x->second)) return *rest * sign_of(x->second);
    }
    if (const auto size = sizes_of_.find(b.node()); size != sizes_of_.end()) {
      if (const auto rest = without_factor(a, size->second)) return *rest * sign_of(b);
    }
    return std::nullopt;
  }

  std::optional<Expression> without_factor(const Expression& product, const Expression& factor,
                                           int depth = 6) const {
    if (recording_.is(factor, Op::negate))
      return without_factor(-product, recording_.operand(factor, 0));
    if (product.node() == factor.node()) return 1;
    const bool is_negated = recording_.is(product, Op::negate);
    if (depth == 0 || !(is_negated || recording_.is(product, Op::multiply))) return std::nullopt;
    for (int k = 0; k < (is_negated ? 1 : 2); ++k) {
      if (const auto rest = without_factor(recording_.operand(product, k), factor, depth - 1))
        return is_negated ? -*rest : *rest * recording_.operand(product, 1 - k);
    }
    return std::nullopt;
  }

  // NOLINTEND(misc-no-recursion)

  ArgumentSizes sizes_;
  Recording recording_;
  // All by node.
  std::unordered_map<int, int> numbers_;  // of the switches
  std::unordered_map<int, Expression> sizes_of_;
  std::unordered_map<int, Expression> numbers_of_;
};

}  // namespace odestep::detail
