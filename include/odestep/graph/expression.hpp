// Expression: the scalar that records. Arithmetic on it adds nodes to this thread's Recording.
#pragma once

#include <concepts>
#include <type_traits>

#include "graph.hpp"

namespace odestep::detail {

class Expression;
class Condition;

inline Expression record(Op op, const Expression& a, const Expression& b, const Expression& c);
inline void record_branch();

// NOLINTBEGIN(misc-no-recursion): as in recording.hpp
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names

/// A constant, or a node. It also has the value at the state that is being recorded, so that a
/// model which branches still comes to its end, and can be told why it is refused.
class Expression {
 public:
  using value_type = double;
  using OwnNumberTag = void;
  using RecordsTag = void;

  Expression() = default;
  Expression(Arithmetic auto constant) : value_(static_cast<double>(constant)) {}

  bool is_constant() const { return node_ < 0; }
  bool is(double constant) const { return is_constant() && value_ == constant; }
  double sample() const { return value_; }
  int node() const { return node_; }

#define ODESTEP_RECORD_BINARY(function, op)                              \
  friend Expression function(const Expression& a, const Expression& b) { \
    return record(Op::op, a, b, {});                                     \
  }
  ODESTEP_RECORD_BINARY(operator+, add)
  ODESTEP_RECORD_BINARY(operator-, subtract)
  ODESTEP_RECORD_BINARY(operator*, multiply)
  ODESTEP_RECORD_BINARY(operator/, divide)
  ODESTEP_RECORD_BINARY(min, min)
  ODESTEP_RECORD_BINARY(max, max)
  ODESTEP_RECORD_BINARY(copysign, copysign)
  ODESTEP_RECORD_BINARY(pow, pow)
  ODESTEP_RECORD_BINARY(atan2, atan2)
  ODESTEP_RECORD_BINARY(hypot, hypot)
#undef ODESTEP_RECORD_BINARY

#define ODESTEP_RECORD_UNARY(name) \
  friend Expression name(const Expression& x) { return record(Op::name, x, {}, {}); }
  ODESTEP_RECORD_UNARY(abs)
  ODESTEP_RECORD_UNARY(sqrt)
  ODESTEP_RECORD_UNARY(floor)
  ODESTEP_RECORD_UNARY(sin)
  ODESTEP_RECORD_UNARY(cos)
  ODESTEP_RECORD_UNARY(tan)
  ODESTEP_RECORD_UNARY(asin)
  ODESTEP_RECORD_UNARY(acos)
  ODESTEP_RECORD_UNARY(atan)
  ODESTEP_RECORD_UNARY(sinh)
  ODESTEP_RECORD_UNARY(cosh)
  ODESTEP_RECORD_UNARY(tanh)
  ODESTEP_RECORD_UNARY(exp)
  ODESTEP_RECORD_UNARY(expm1)
  ODESTEP_RECORD_UNARY(log)
  ODESTEP_RECORD_UNARY(log1p)
  ODESTEP_RECORD_UNARY(cbrt)
#undef ODESTEP_RECORD_UNARY

#define ODESTEP_ASSIGNMENT(op) \
  Expression& operator op##=(const Expression& b) { return *this = *this op b; }
  ODESTEP_FOR_ARITHMETIC(ODESTEP_ASSIGNMENT)
#undef ODESTEP_ASSIGNMENT

  Expression operator+() const { return *this; }
  Expression operator-() const { return record(Op::negate, *this, {}, {}); }
  friend Expression ceil(const Expression& x) { return -floor(-x); }
  friend math::SinCos<Expression> sincos(const Expression& x) { return {sin(x), cos(x)}; }

  // Templates, since Condition is not complete yet.
#define ODESTEP_COMPARISON(op, truth)                                  \
  template <class Truth = Condition>                                   \
  friend Truth operator op(const Expression& a, const Expression& b) { \
    return Truth(truth);                                               \
  }
  ODESTEP_COMPARISON(<, record(Op::less, a, b, {}))
  ODESTEP_COMPARISON(<=, record(Op::less_equal, a, b, {}))
  ODESTEP_COMPARISON(>, record(Op::less, b, a, {}))
  ODESTEP_COMPARISON(>=, record(Op::less_equal, b, a, {}))
  ODESTEP_COMPARISON(==, record(Op::equal, a, b, {}))
  ODESTEP_COMPARISON(!=, record(Op::logical_not, record(Op::equal, a, b, {}), {}, {}))
#undef ODESTEP_COMPARISON

  template <class Truth = Condition>
  friend Truth isfinite(const Expression& x) {
    return Truth(record(Op::is_finite, x, {}, {}));
  }

  /// A product within a derivative, where a zero is structural. A user's 0 x may yet be NaN.
  friend Expression slope_times(const Expression& slope, const Expression& factor) {
    return slope.is(0) || factor.is(0) ? Expression(0) : slope * factor;
  }
  /// The same, where the factor may be infinite.
  friend Expression slope_times_singular(const Expression& slope, const Expression& factor) {
    return record(Op::chain, slope, factor, {});
  }

 private:
  friend class Recording;

  double value_ = 0;
  int node_ = -1;
  unsigned recording_ = 0;
};

/// What comparing Expressions gives.
class Condition {
 public:
  using RecordsTag = void;

  Condition(std::same_as<bool> auto holds) : truth(holds ? 1 : 0) {}
  explicit Condition(const Expression& zero_or_one) : truth(zero_or_one) {}

  /// Only one way could be recorded, so this spoils the recording.
  operator bool() const {
    if (!truth.is_constant()) record_branch();
    return truth.sample() != 0;
  }

  Condition operator!() const { return Condition(record(Op::logical_not, truth, {}, {})); }

#define ODESTEP_LOGICAL(op, name)                                                        \
  friend Condition operator op(const Condition& a, const Condition& b) {                 \
    return Condition(record(Op::name, a.truth, b.truth, {}));                            \
  }                                                                                      \
  friend Condition operator op(bool a, const Condition& b) { return Condition(a) op b; } \
  friend Condition operator op(const Condition& a, bool b) { return a op Condition(b); }
  ODESTEP_LOGICAL(&&, logical_and)
  ODESTEP_LOGICAL(||, logical_or)
#undef ODESTEP_LOGICAL

  template <class A, class B>
  requires(!EigenDense<A>) friend auto select(const Condition& condition, const A& a, const B& b) {
    using Common = typename CommonScalar<A, B>::Type;
    if constexpr (std::is_convertible_v<Common, Expression>) {
      return record(Op::select, condition.truth, a, b);
    } else {
      return select(condition, Common(a), Common(b));
    }
  }

  Expression truth;
};

// NOLINTEND(bugprone-macro-parentheses)
// NOLINTEND(misc-no-recursion)

/// x if a > b, and otherwise NaN.
inline Expression require_above(const Expression& x, const Expression& a, const Expression& b) {
  return record(Op::require, x, a, b);
}

}  // namespace odestep::detail

namespace odestep::math {

/// For a qualified call, which would not find the recorded condition's own.
/// @private
template <std::same_as<detail::Condition> Truth, class A, class B>
requires(!detail::EigenDense<A>) auto select(const Truth& condition, const A& a, const B& b) {
  return select(condition, a, b);
}

}  // namespace odestep::math

template <>
struct Eigen::NumTraits<odestep::detail::Expression> : Eigen::NumTraits<double> {
  using Real = odestep::detail::Expression;
  using NonInteger = Real;
  using Nested = Real;
  using Literal = double;
  static constexpr int RequireInitialization = 1;  // NOLINT(readability-identifier-naming)
};
