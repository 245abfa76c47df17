// The operations that a graph is made of, and what each means on any scalar.
#pragma once

#include <cmath>
#include <cstdint>

#include "../simd/math.hpp"

namespace odestep::detail {

/// In order of their number of operands. A truth is 0 or 1.
enum class Op : std::uint8_t {
  constant,
  input,
  uniform,  ///< An input that is the same in all lanes.

  negate,
  abs,
  sqrt,
  floor,
  is_finite,
  logical_not,
  variable,  ///< A copy of its operand, in which a derivative is taken.
  lane,      ///< Spreads one lane over all. Its number is a node's b.
  sin,
  cos,
  tan,
  asin,
  acos,
  atan,
  sinh,
  cosh,
  tanh,
  exp,
  expm1,
  log,
  log1p,
  cbrt,

  add,
  subtract,
  multiply,
  divide,
  chain,  ///< a b, but zero if a is: a derivative that does not move meets one that is infinite.
  min,
  max,
  copysign,
  pow,
  atan2,
  hypot,
  less,
  less_equal,
  equal,
  logical_and,
  logical_or,
  // On a number's bits, for the elementary functions in machine code. A shift's b is a constant.
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,

  select,
  require,  ///< a if b > c, and otherwise NaN. Unlike a comparison, this is no switch.
  multiply_add,
};

constexpr int operands_of(Op op) {
  return op < Op::negate ? 0 : op < Op::add ? 1 : op < Op::select ? 2 : 3;
}

constexpr bool is_truth(Op op) {
  return op == Op::is_finite || op == Op::logical_not || (op >= Op::less && op <= Op::logical_or);
}

inline double apply_to_bits(Op op, double a, double b, double c) {
  const auto x = bit_cast<std::uint64_t>(a);
  const auto y = bit_cast<std::uint64_t>(b);
  switch (op) {
    case Op::bit_and:
      return bit_cast<double>(x & y);
    case Op::bit_or:
      return bit_cast<double>(x | y);
    case Op::bit_xor:
      return bit_cast<double>(x ^ y);
    case Op::shift_left:
      return bit_cast<double>(x << static_cast<int>(b));
    case Op::shift_right:
      return bit_cast<double>(x >> static_cast<int>(b));
    default:
      return std::fma(a, b, c);
  }
}

/// Operands that the operation does not have are not read.
template <class T>
ODESTEP_HOST_INLINE T apply(Op op, const T& a, const T& b, const T& c) {
  const auto truth = [](const auto& condition) { return T(select(condition, T(1), T(0))); };
  switch (op) {
    case Op::add:
      return a + b;
    case Op::subtract:
      return a - b;
    case Op::multiply:
      return a * b;
    case Op::divide:
      return a / b;
    case Op::negate:
      return -a;
    case Op::abs:
      return abs(a);
    case Op::sqrt:
      return sqrt(a);
    case Op::floor:
      return floor(a);
    case Op::variable:
    case Op::lane:
      return a;
    case Op::sin:
      return sin(a);
    case Op::cos:
      return cos(a);
    case Op::tan:
      return tan(a);
    case Op::asin:
      return asin(a);
    case Op::acos:
      return acos(a);
    case Op::atan:
      return atan(a);
    case Op::sinh:
      return sinh(a);
    case Op::cosh:
      return cosh(a);
    case Op::tanh:
      return tanh(a);
    case Op::exp:
      return exp(a);
    case Op::expm1:
      return expm1(a);
    case Op::log:
      return log(a);
    case Op::log1p:
      return log1p(a);
    case Op::cbrt:
      return cbrt(a);
    case Op::min:
      return min(a, b);
    case Op::max:
      return max(a, b);
    case Op::copysign:
      return copysign(a, b);
    case Op::pow:
      return pow(a, b);
    case Op::atan2:
      return atan2(a, b);
    case Op::hypot:
      return hypot(a, b);
    case Op::chain:
      return select(a == 0 && !isfinite(b), T(0), T(a * b));
    case Op::is_finite:
      return truth(isfinite(a));
    case Op::less:
      return truth(a < b);
    case Op::less_equal:
      return truth(a <= b);
    case Op::equal:
      return truth(a == b);
    case Op::logical_not:
      return truth(a == 0);
    case Op::logical_and:
      return truth(a != 0 && b != 0);
    case Op::logical_or:
      return truth(a != 0 || b != 0);
    case Op::select:
      return select(a != 0, b, c);
    case Op::require:
      return select(b > c, a, not_a_number<T>());
    default:
      if constexpr (std::is_same_v<T, double>) return apply_to_bits(op, a, b, c);
      return not_a_number<T>();
  }
}

}  // namespace odestep::detail
