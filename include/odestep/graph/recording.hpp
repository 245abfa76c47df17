// Builds a graph from the operations on Expressions. It simplifies only where no bit of a result
// changes, but for the sign of x + 0, small powers, and products that overflow.
#pragma once

#include <atomic>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "expression.hpp"

namespace odestep::detail {

/// Of a model. What is derived from one, such as its Jacobian, may have four times as many.
inline constexpr int most_nodes = 1'000'000;
inline constexpr int most_derived_nodes = 4 * most_nodes;

inline constexpr Failure too_many_nodes{
    Status::too_large,
    "the model has over a million operations, which is too many to compile; run it as it is"};
inline constexpr Failure branches_on_value = refuse(
    "the model branches on a value, by if, ?:, any or all, and only one way could be compiled; "
    "write select(condition, a, b), or min, max or abs");
inline constexpr Failure keeps_numbers = refuse(
    "the model uses a number that it has kept from an earlier call, or reads past the end of a "
    "vector");

// NOLINTBEGIN(misc-no-recursion): a simplified operation is recorded in turn, a few deep at most

/// While it lives, this thread's Expressions add to its graph.
class Recording {
 public:
  explicit Recording(int limit = most_derived_nodes) : limit_(limit) { current_ = this; }
  Recording(const Recording&) = delete;
  Recording& operator=(const Recording&) = delete;
  ~Recording() { current_ = outer_; }

  static Recording* current() { return current_; }

  /// While it lives, this thread's Expressions are plain numbers.
  class Pause {
   public:
    Pause() { current_ = nullptr; }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() { current_ = paused_; }

   private:
    Recording* paused_ = current_;
  };

  /// Whether the graph need hold only near its samples, where each comparison is a constant.
  bool is_local = false;

  Failure failure() const { return program_.failure; }
  void fail(Failure failure) { keep_first(program_.failure, failure); }
  bool has_failed() const { return static_cast<bool>(program_.failure); }

  Expression input(int array, int index, double sample = not_a_number<double>()) {
    return add({Op::input, array, index}, sample);
  }
  Expression uniform(int array, int index) {
    return add({Op::uniform, array, index}, not_a_number<double>());
  }
  Expression lane(const Expression& x, int lane) {
    return x.is_constant() ? x : add({Op::lane, x.node_, lane}, x.value_);
  }
  /// A node of its own with the value of x, on which no earlier node depends.
  Expression variable(const Expression& x) {
    has_variables_ = true;
    const int operand = place_of(x);
    return add({Op::variable, operand, size()}, x.value_);
  }

  void output(int array, int index, const Expression& x) {
    program_.outputs.push_back({array, index, place_of(x)});
  }

  int size() const { return program_.size(); }
  Node node(int place) const { return program_.nodes[place]; }
  Expression at(int place) const {
    Expression x(samples_[place]);
    if (node(place).op != Op::constant) x.node_ = place;
    x.recording_ = serial_;
    return x;
  }

  bool is(const Expression& x, Op op) const { return !x.is_constant() && node(x.node_).op == op; }
  Expression operand(const Expression& x, int k) const { return at(node(x.node_).operand(k)); }

  Expression record(Op op, Expression a, Expression b, const Expression& c, double sample) {
    for (const Expression& x : {a, b, c}) {
      if (!x.is_constant() && x.recording_ != serial_) fail(keeps_numbers);
    }
    if (has_failed() || (is_local && is_truth(op))) return sample;
    // Constants come first, and then older nodes.
    if ((op == Op::add || op == Op::multiply) && a.node_ > b.node_) std::swap(a, b);
    if (const auto simpler = simplify(op, a, b, c)) return *simpler;
    const int count = operands_of(op);
    return add({op, place_of(a), count > 1 ? place_of(b) : 0, count > 2 ? place_of(c) : 0}, sample);
  }

  /// Gives what rule(node, a, b, c) makes of each node of a program, from what it made of the
  /// operands.
  std::vector<Expression> replay(const Program& program, const auto& rule) {
    fail(program.failure);
    std::vector<Expression> values(program.nodes.size());
    for (int i = 0; i < program.size() && !has_failed(); ++i) {
      const Node& node = program.nodes[i];
      const auto value = [&](int k) {
        return k < node.operands() ? values[node.operand(k)] : Expression();
      };
      values[i] = rule(node, value(0), value(1), value(2));
    }
    return values;
  }

  /// The rule that changes nothing.
  Expression repeat(const Node& node, const Expression& a, const Expression& b,
                    const Expression& c) {
    if (node.op == Op::constant) return node.constant();
    if (node.is_input()) return add(node, not_a_number<double>());
    if (node.op == Op::variable) return a;
    return node.op == Op::lane ? lane(a, node.b) : detail::record(node.op, a, b, c);
  }

  /// Replays a program as it is.
  std::vector<Expression> replay(const Program& program) {
    return replay(program, [&](const auto&... parts) { return repeat(parts...); });
  }

  /// Replays a program, with its outputs.
  void rewrite(const Program& program, const auto& rule) {
    const std::vector<Expression> values = replay(program, rule);
    for (const Output& each : program.outputs) output(each.array, each.index, values[each.node]);
  }

  Program finish() {
    if (has_failed()) return {{}, {}, program_.failure};
    program_.prune();
    if (!has_variables_) return std::move(program_);
    Recording plain(limit_);
    plain.rewrite(program_, [&](const auto&... parts) { return plain.repeat(parts...); });
    return plain.finish();
  }

 private:
  Expression add(const Node& node, double sample) {
    if (size() >= limit_) fail(too_many_nodes);
    if (has_failed()) return sample;
    // A local graph is swept once, so a search for its equal nodes would not pay.
    if (is_local) return at(append(node, sample));
    const int place = table_.insert(program_.nodes, node);
    samples_.resize(program_.nodes.size(), sample);
    return at(place);
  }

  int append(const Node& node, double sample) {
    program_.nodes.push_back(node);
    samples_.push_back(sample);
    return size() - 1;
  }

  int place_of(const Expression& x) {
    if (!x.is_constant()) {
      if (x.recording_ != serial_) fail(keeps_numbers);
      return x.node_;
    }
    if (is_local) return append(Node::of(x.value_), x.value_);
    const int place = table_.insert(program_.nodes, Node::of(x.value_));
    samples_.resize(program_.nodes.size(), x.value_);
    return place;
  }

  static bool is_power_of_two(const Expression& x) {
    int exponent = 0;
    return x.is_constant() && std::abs(std::frexp(x.value_, &exponent)) == 0.5 &&
           std::abs(exponent) < 64;
  }

  std::optional<Expression> simplify(Op op, const Expression& a, const Expression& b,
                                     const Expression& c) const {
    const bool is_same = !a.is_constant() && a.node_ == b.node_;
    switch (op) {
      case Op::negate:
        if (is(a, Op::negate)) return operand(a, 0);
        break;
      case Op::add:
        if (a.is(0)) return b;
        if (is_same) return 2 * a;
        if (is(b, Op::negate)) return a - operand(b, 0);
        if (is(a, Op::negate)) return b - operand(a, 0);
        break;
      case Op::subtract:
        if (b.is(0)) return a;
        if (a.is(0)) return -b;
        if (is(b, Op::negate)) return a + operand(b, 0);
        break;
      case Op::multiply:
        return simplify_product(a, b);
      case Op::divide:
        if (is_power_of_two(b)) return a * (1 / b);
        if (is(a, Op::negate)) return -(operand(a, 0) / b);
        break;
      case Op::chain:
        if (a.is_constant() || (b.is_constant() && std::isfinite(b.value_)))
          return slope_times(a, b);
        break;
      case Op::pow:
        if (b.is_constant() && std::abs(b.value_) <= 16 && b.value_ == std::floor(b.value_))
          return whole_power(a, static_cast<int>(b.value_));
        break;
      case Op::equal:
        // A truth that was made a number, and is a truth again.
        if (b.is(0) && is(a, Op::select) && operand(a, 1).is(1) && operand(a, 2).is(0))
          return (!Condition(operand(a, 0))).truth;
        break;
      case Op::logical_and:
      case Op::logical_or:
        if (a.is_constant()) return a.is(op == Op::logical_and ? 1 : 0) ? b : a;
        if (b.is_constant()) return b.is(op == Op::logical_and ? 1 : 0) ? a : b;
        break;
      case Op::select:
        if (a.is_constant()) return a.is(0) ? c : b;
        if (b.node_ == c.node_ && Node::of(b.value_) == Node::of(c.value_)) return b;
        break;
      case Op::require:
        if (b.is_constant() && c.is_constant())
          return b.value_ > c.value_ ? a : not_a_number<Expression>();
        break;
      default:
        break;
    }
    return std::nullopt;
  }

  /// Signs and powers of two move outward, where they meet and cancel.
  std::optional<Expression> simplify_product(const Expression& a, const Expression& b) const {
    if (a.is(1)) return b;
    if (a.is(-1)) return -b;
    if (is(a, Op::negate)) return -(operand(a, 0) * b);
    if (is(b, Op::negate)) return -(a * operand(b, 0));
    if (a.is_constant() && is(b, Op::multiply)) {
      const Expression inner = operand(b, 0);
      if (inner.is_constant() && (is_power_of_two(a) || is_power_of_two(inner)) &&
          std::isnormal(a.value_ * inner.value_)) {
        return (a * inner) * operand(b, 1);
      }
    }
    return std::nullopt;
  }

  /// By products, whose Taylor series need no base other than zero.
  static Expression whole_power(const Expression& x, int exponent) {
    if (exponent < 0) return 1 / whole_power(x, -exponent);
    if (exponent == 0) return 1;
    const Expression root = whole_power(x, exponent / 2);
    return exponent % 2 == 0 ? root * root : root * root * x;
  }

  static inline thread_local Recording* current_ = nullptr;
  static inline std::atomic<unsigned> last_serial_ = 0;

  Recording* outer_ = current_;
  unsigned serial_ = ++last_serial_;
  int limit_;
  Program program_;
  NodeTable table_;
  std::vector<double> samples_;
  bool has_variables_ = false;
};

inline Expression record(Op op, const Expression& a, const Expression& b, const Expression& c) {
  const double sample = apply(op, a.sample(), b.sample(), c.sample());
  Recording* const recording = Recording::current();
  if (recording == nullptr || (a.is_constant() && b.is_constant() && c.is_constant()))
    return sample;
  return recording->record(op, a, b, c, sample);
}

// NOLINTEND(misc-no-recursion)

inline void record_branch() {
  if (Recording* const recording = Recording::current()) recording->fail(branches_on_value);
}

}  // namespace odestep::detail
