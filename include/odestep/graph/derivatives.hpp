// Derivatives of what is being recorded, as more nodes. A sweep visits only the nodes that its
// result depends on, so a sparse Jacobian costs time in proportion to its entries.
#pragma once

#include <algorithm>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "recording.hpp"

namespace odestep::detail {

/// The derivative of y = op(a, b) in its operand k, for an operation that picks no operand.
inline Expression partial(Op op, int k, const Expression& a, const Expression& b,
                          const Expression& y) {
  switch (op) {
    case Op::variable:
    case Op::add:
      return 1;
    case Op::negate:
      return -1;
    case Op::subtract:
      return k == 0 ? 1 : -1;
    case Op::chain:
    case Op::multiply:
      return k == 0 ? b : a;
    case Op::divide:
      return k == 0 ? 1 / b : -(y * (1 / b));
    case Op::require:
      return k == 0 ? 1 : 0;
    case Op::abs:
      return copysign(1, a);
    case Op::copysign:
      return k == 0 ? copysign(1, a) * copysign(1, b) : 0;
    case Op::sqrt:
      return 0.5 * (1 / y);
    case Op::cbrt:
      return 1 / (3 * (y * y));
    case Op::sin:
      return cos(a);
    case Op::cos:
      return -sin(a);
    case Op::tan:
      return 1 + y * y;
    case Op::asin:
      return 1 / sqrt((1 - a) * (1 + a));
    case Op::acos:
      return -(1 / sqrt((1 - a) * (1 + a)));
    case Op::atan:
      return 1 / (1 + a * a);
    case Op::atan2:
      return (k == 0 ? b : -a) * (1 / (a * a + b * b));
    case Op::hypot:
      return slope_times_singular(k == 0 ? a : b, 1 / y);
    case Op::sinh:
      return cosh(a);
    case Op::cosh:
      return sinh(a);
    case Op::tanh:
      return (1 - y) * (1 + y);
    case Op::exp:
      return y;
    case Op::expm1:
      return exp(a);
    case Op::log:
      return 1 / a;
    case Op::log1p:
      return 1 / (1 + a);
    case Op::pow:
      // Where the base is not positive, only a constant exponent has a meaning.
      return k == 0 ? slope_times_singular(b, pow(a, b - 1)) : select(a > 0, y * log(a), 0);
    default:
      return 0;
  }
}

/// One node of a recording, as the chain rule sees it.
class ChainRule {
 public:
  ChainRule(const Recording& recording, int place)
      : node(recording.node(place)), y_(recording.at(place)) {
    if (node.operands() > 0) a_ = recording.at(node.a);
    if (node.operands() > 1) b_ = recording.at(node.b);
  }

  /// Whether the result is one of the operands, and which.
  bool picks() const { return node.op == Op::select || node.op == Op::min || node.op == Op::max; }
  static constexpr int picked_if_true = 1;
  int picked_if_false() const { return node.op == Op::select ? 2 : 0; }
  Condition condition() const {
    return node.op == Op::select ? Condition(a_) : node.op == Op::min ? b_ < a_ : a_ < b_;
  }

  /// `slope` times the partial derivative. With `may_be_idle`, a zero slope beats even NaN.
  Expression times_partial(int k, const Expression& slope, bool may_be_idle = false) const {
    if (slope.is(0)) return 0;
    if (node.op == Op::chain && k == 1) return slope_times_singular(a_, slope);
    const Expression factor = partial(node.op, k, a_, b_, y_);
    const bool is_singular =
        node.op == Op::chain || node.op == Op::sqrt || node.op == Op::cbrt || node.op == Op::pow;
    return is_singular || may_be_idle ? slope_times_singular(slope, factor)
                                      : slope_times(slope, factor);
  }

  /// The node's slope, from slope_of(operand's place).
  Expression forward(const auto& slope_of) const {
    if (picks()) {
      return select(condition(), slope_of(node.operand(picked_if_true)),
                    slope_of(node.operand(picked_if_false())));
    }
    Expression sum = 0;
    for (int k = 0; k < node.operands(); ++k) sum += times_partial(k, slope_of(node.operand(k)));
    return sum;
  }

  Node node;

 private:
  Expression y_;
  Expression a_;
  Expression b_;
};

/// The derivatives of y in these variables, by one sweep in reverse.
inline std::vector<Expression> gradient(const Expression& y,
                                        std::span<const Expression> variables) {
  const Recording& recording = *Recording::current();
  std::vector<Expression> slopes(variables.size(), 0);
  if (recording.has_failed() || y.is_constant() || variables.empty()) return slopes;
  struct Adjoint {
    Expression slope = 0;
    bool may_be_idle = false;  ///< A branch that is not picked may well be NaN.
  };
  const int first = variables.front().node();
  std::vector<Adjoint> adjoints(std::max(y.node(), variables.back().node()) + 1 - first);
  if (y.node() >= first) adjoints[y.node() - first].slope = 1;
  for (int place = y.node(); place > variables.back().node(); --place) {
    const Adjoint own = adjoints[place - first];
    if (own.slope.is(0)) continue;
    const ChainRule rule(recording, place);
    const auto pass = [&](int k, bool may_be_idle, const auto& share) {
      const int operand = rule.node.operand(k);
      if (operand < first || recording.node(operand).op == Op::constant) return;
      adjoints[operand - first].slope += share();
      adjoints[operand - first].may_be_idle |= may_be_idle;
    };
    if (rule.picks()) {
      pass(ChainRule::picked_if_true, true, [&] { return select(rule.condition(), own.slope, 0); });
      pass(rule.picked_if_false(), true, [&] { return select(rule.condition(), 0, own.slope); });
      continue;
    }
    for (int k = 0; k < rule.node.operands(); ++k)
      pass(k, own.may_be_idle, [&] { return rule.times_partial(k, own.slope, own.may_be_idle); });
  }
  for (std::size_t i = 0; i < slopes.size(); ++i)
    slopes[i] = adjoints[variables[i].node() - first].slope;
  return slopes;
}

/// Derivatives of several values, one direction at a time.
class ForwardSweeps {
 public:
  /// A node, and its rate along a direction.
  using Seed = std::pair<Expression, Expression>;

  /// The seeds must have been recorded by now.
  explicit ForwardSweeps(std::span<const Expression> values)
      : recording_(*Recording::current()), links_(recording_.size()) {
    if (recording_.has_failed()) return;
    for (int row = static_cast<int>(values.size()) - 1; row >= 0; --row) {
      if (!values[row].is_constant()) add_link(values[row].node(), -1 - row, 1);
    }
    for (int place = recording_.size() - 1; place >= 0; --place) {
      if (at(place).first_user < 0) continue;
      const Node node = recording_.node(place);
      // A long sum is one node, or each of its terms would have to pass through all the rest.
      const User only = users_[at(place).first_user];
      const bool is_part = is_sum(place) && only.next < 0 && only.place >= 0 && is_sum(only.place);
      for (int k = 0; k < node.operands(); ++k) {
        const int sign = node.op == Op::subtract && k == 1 ? -1 : 1;
        add_link(node.operand(k), is_part ? only.place : place, is_part ? only.sign * sign : sign);
      }
    }
  }

  /// Calls use(row, slope) for each value that moves.
  void sweep(std::span<const Seed> seeds, const auto& use) {
    ++sweep_;
    std::priority_queue<int, std::vector<int>, std::greater<>> waiting;
    const auto move = [&](int place, const Expression slope) {
      at(place).sweep = sweep_;
      at(place).slope = slope;
      for (int k = at(place).first_user; k >= 0 && !slope.is(0); k = users_[k].next) {
        const int user = users_[k].place;
        if (user < 0) {
          use(-1 - user, slope);
          continue;
        }
        if (std::exchange(at(user).sweep, sweep_) != sweep_) {
          waiting.push(user);
          at(user).slope = 0;
        }
        if (is_sum(user)) at(user).slope += users_[k].sign * slope;
      }
    };
    if (recording_.has_failed()) return;
    for (const auto& [x, rate] : seeds) move(x.node(), rate);
    const auto slope_of = [&](int place) {
      return at(place).sweep == sweep_ ? at(place).slope : Expression(0);
    };
    while (!waiting.empty() && !recording_.has_failed()) {
      const int place = waiting.top();
      waiting.pop();
      move(place, is_sum(place) ? at(place).slope : ChainRule(recording_, place).forward(slope_of));
    }
  }

  /// Along one node.
  void sweep(const Expression& x, const auto& use) {
    const Seed seed{x, 1};
    sweep(std::span(&seed, 1), use);
  }

 private:
  struct Links {
    int first_user = -1;
    int sweep = 0;  ///< The last that reached it.
    Expression slope;
  };
  /// A later node, or the row -1 - place.
  struct User {
    int place;
    int sign;  ///< With which a sum has it.
    int next;
  };

  Links& at(int place) { return links_[place]; }

  bool is_sum(int place) const {
    const Op op = recording_.node(place).op;
    return op == Op::add || op == Op::subtract;
  }

  void add_link(int place, int user, int sign) {
    users_.push_back({user, sign, at(place).first_user});
    at(place).first_user = static_cast<int>(users_.size()) - 1;
  }

  const Recording& recording_;
  std::vector<Links> links_;
  std::vector<User> users_;
  int sweep_ = 0;
};

/// The rates of the values along one direction.
inline std::vector<Expression> rates_along(std::span<const Expression> values,
                                           std::span<const ForwardSweeps::Seed> seeds) {
  std::vector<Expression> rates(values.size(), 0);
  ForwardSweeps(values).sweep(seeds, [&](int row, const Expression& rate) { rates[row] = rate; });
  return rates;
}

}  // namespace odestep::detail
