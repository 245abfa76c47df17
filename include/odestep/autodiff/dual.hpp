// Dual: a number with its derivatives in N directions. Running a model on duals applies the chain
// rule to every operation, which gives the model's derivatives to rounding.
#pragma once

#include <array>
#include <type_traits>

#include "differentiable.hpp"

namespace odestep {
namespace detail {

/// As much of a Pack as a dual needs, for scalars that fit no register.
template <class T, int N>
struct Tuple {
  std::array<T, N> items;

  static ODESTEP_INLINE Tuple generate(const auto& value) {
    Tuple result;
    ODESTEP_UNROLL for (int i = 0; i < N; ++i) result.items[i] = T(value(i));
    return result;
  }
  ODESTEP_INLINE const T& operator[](int i) const { return items[i]; }
  ODESTEP_INLINE Tuple operator-() const {
    return generate([&](int i) ODESTEP_INLINE_LAMBDA { return -items[i]; });
  }
  ODESTEP_INLINE Tuple operator+(const Tuple& b) const {
    return generate([&](int i) ODESTEP_INLINE_LAMBDA { return items[i] + b[i]; });
  }
  ODESTEP_INLINE Tuple operator-(const Tuple& b) const {
    return generate([&](int i) ODESTEP_INLINE_LAMBDA { return items[i] - b[i]; });
  }
  ODESTEP_INLINE Tuple operator*(const T& factor) const {
    if constexpr (Records<T>) {
      return generate([&](int i) { return slope_times(items[i], factor); });
    } else {
      return generate([&](int i) ODESTEP_INLINE_LAMBDA { return items[i] * factor; });
    }
  }
};

template <class T, int N>
inline constexpr bool fills_pack = N > 1 && (N % native_lanes<T> == 0 || (N & (N - 1)) == 0);

template <class T, int N>
using SlopesOf = std::conditional_t<Packable<T> && fills_pack<T, N>, PackOf<T, N>, Tuple<T, N>>;

/// The fewest directions, from `count` up, that fill whole registers.
template <class T>
constexpr int whole_registers(int count) {
  int lanes = 1;
  while (lanes < count) lanes += lanes < native_lanes<T> ? lanes : native_lanes<T>;
  return lanes;
}

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names

/// A number with its derivatives in N directions, which arithmetic and `math` carry along.
template <class T, int N>
class Dual : public detail::Differentiable<Dual<T, N>, T> {
  using detail::Differentiable<Dual, T>::lift;
  using detail::Differentiable<Dual, T>::trace_branch;
  using Float = detail::FloatOf<T>;
  using Truth = detail::MaskOf<T>;

 public:
  using Slopes = detail::SlopesOf<T, N>;
  static constexpr int directions = N;

  T value;
  Slopes slopes;  ///< slopes[i] is the derivative in direction i.

  Dual() = default;
  /// From a value and its derivatives.
  // NOLINTNEXTLINE(modernize-pass-by-value): a number has nothing to move
  ODESTEP_INLINE Dual(const T& x, const Slopes& dx) : value(x), slopes(dx) {}

  /// A constant.
  ODESTEP_INLINE Dual(const detail::ConstantFor<T> auto& x) : Dual(variable(lift(x), -1)) {}

  /// The variable that direction `direction` stands for.
  static ODESTEP_INLINE Dual variable(const T& x, int direction) {
    return {x,
            Slopes::generate([&](int i) ODESTEP_INLINE_LAMBDA { return i == direction ? 1 : 0; })};
  }

  /// Negates the value and the derivatives.
  ODESTEP_INLINE Dual operator-() const { return {-value, -slopes}; }

  friend ODESTEP_INLINE Dual operator+(const Dual& a, const Dual& b) {
    return {a.value + b.value, a.slopes + b.slopes};
  }
  friend ODESTEP_INLINE Dual operator-(const Dual& a, const Dual& b) {
    return {a.value - b.value, a.slopes - b.slopes};
  }
  friend ODESTEP_INLINE Dual operator*(const Dual& a, const Dual& b) {
    return {a.value * b.value, a.slopes * b.value + b.slopes * a.value};
  }
  friend ODESTEP_INLINE Dual operator/(const Dual& a, const Dual& b) {
    const T ratio = a.value / b.value;
    return {ratio, (a.slopes - b.slopes * ratio) * (Float(1) / b.value)};
  }

  // A constant's zero slopes would cost as much as any others.
#define ODESTEP_DUAL_ARITHMETIC(op, dual_first, constant_first)                                 \
  friend ODESTEP_INLINE Dual operator op(const Dual& a, const detail::ConstantFor<T> auto& b) { \
    const T c = lift(b);                                                                        \
    return {a.value op c, dual_first};                                                          \
  }                                                                                             \
  friend ODESTEP_INLINE Dual operator op(const detail::ConstantFor<T> auto& b, const Dual& a) { \
    const T c = lift(b);                                                                        \
    return {c op a.value, constant_first};                                                      \
  }
  ODESTEP_DUAL_ARITHMETIC(+, a.slopes, a.slopes)
  ODESTEP_DUAL_ARITHMETIC(-, a.slopes, -a.slopes)
  ODESTEP_DUAL_ARITHMETIC(*, a.slopes* c, a.slopes* c)
  ODESTEP_DUAL_ARITHMETIC(/, a.slopes*(Float(1) / c), a.slopes*(-(c / a.value) / a.value))
#undef ODESTEP_DUAL_ARITHMETIC

  friend ODESTEP_INLINE Dual select(const Truth& condition, const Dual& a, const Dual& b) {
    if constexpr (std::is_same_v<Truth, bool>) {
      return condition ? a : b;
    } else {
      return {select(condition, a.value, b.value),
              Slopes::generate([&](int i) ODESTEP_INLINE_LAMBDA {
                return select(condition, a.slopes[i], b.slopes[i]);
              })};
    }
  }
  friend ODESTEP_INLINE math::SinCos<Dual> sincos(const Dual& x) {
    using math::sincos;
    const auto both = sincos(x.value);
    return {{both.sin, x.slopes * both.cos}, {both.cos, x.slopes * -both.sin}};
  }

  // Each gives the derivative in terms of the argument x and the result y.
#define ODESTEP_DUAL_UNARY(name, chain_rule, derivative) \
  friend ODESTEP_INLINE Dual name(const Dual& a) {       \
    using namespace math;                                \
    const T& x = a.value;                                \
    const T y = name(x);                                 \
    return {y, a.chain_rule(T(derivative))};             \
  }
  ODESTEP_DUAL_UNARY(acos, chain, -1 / sqrt((1 - x) * (1 + x)))
  ODESTEP_DUAL_UNARY(asin, chain, 1 / sqrt((1 - x) * (1 + x)))
  ODESTEP_DUAL_UNARY(atan, chain, 1 / (1 + x * x))
  ODESTEP_DUAL_UNARY(cbrt, chain_singular, 1 / (3 * y * y))
  ODESTEP_DUAL_UNARY(cosh, chain, sinh(x))
  ODESTEP_DUAL_UNARY(exp, chain, y)
  ODESTEP_DUAL_UNARY(expm1, chain, exp(x))
  ODESTEP_DUAL_UNARY(log, chain, 1 / x)
  ODESTEP_DUAL_UNARY(log1p, chain, 1 / (1 + x))
  ODESTEP_DUAL_UNARY(sinh, chain, cosh(x))
  ODESTEP_DUAL_UNARY(sqrt, chain_singular, Float(0.5) / y)
  ODESTEP_DUAL_UNARY(tan, chain, 1 + y * y)
  ODESTEP_DUAL_UNARY(tanh, chain, (1 - y) * (1 + y))
#undef ODESTEP_DUAL_UNARY

  // Its branch is traced, since x / abs(x) is a common way to write a sign.
  friend ODESTEP_INLINE Dual abs(const Dual& x) {
    using namespace math;
    const T sign = copysign(T(1), x.value);
    trace_branch(sign, x, x);
    return {abs(x.value), x.slopes * sign};
  }
  friend ODESTEP_INLINE Dual floor(const Dual& x) {
    using math::floor;
    const T whole = floor(x.value);
    trace_branch(whole, x, x);
    return variable(whole, -1);
  }
  friend ODESTEP_INLINE Dual ceil(const Dual& x) { return -floor(-x); }
  friend ODESTEP_INLINE Dual atan2(const Dual& y, const Dual& x) {
    using math::atan2;
    trace_branch(x.value < 0 && y.value < 0, x, y);
    const T inverse = 1 / (x.value * x.value + y.value * y.value);
    return {atan2(y.value, x.value),
            y.slopes * (x.value * inverse) - x.slopes * (y.value * inverse)};
  }
  friend ODESTEP_INLINE Dual hypot(const Dual& a, const Dual& b) {
    using math::hypot;
    const T length = hypot(a.value, b.value);
    return {length,
            Dual(length, a.slopes * a.value + b.slopes * b.value).chain_singular(1 / length)};
  }
  friend ODESTEP_INLINE Dual pow(const Dual& x, const detail::ConstantFor<T> auto& exponent) {
    using namespace math;
    const T p = lift(exponent);
    return {pow(x.value, p), x.chain_singular(select(p == 0, T(0), T(p * pow(x.value, p - 1))))};
  }
  friend ODESTEP_INLINE Dual pow(const Dual& x, const Dual& p) {
    using namespace math;
    const Dual power = pow(x, p.value);
    // Where the base is not positive, only a constant exponent has a meaning.
    const T growth = select(x.value > 0, T(power.value * log(x.value)), T(0));
    return {power.value, power.slopes + p.slopes * growth};
  }

 private:
  ODESTEP_INLINE Slopes chain(const T& factor) const { return slopes * factor; }

  /// The same for a factor that may be infinite, as a root's is at zero. What does not move
  /// stays still, so that |v| v and max(0, x)^(1/2) have their derivatives there.
  ODESTEP_INLINE Slopes chain_singular(const T& factor) const {
    using namespace math;
    if constexpr (detail::Records<T>)
      return Slopes::generate([&](int i) { return slope_times_singular(slopes[i], factor); });
    if (detail::all_lanes(isfinite(factor))) [[likely]]
      return slopes * factor;
    // A slope that is zero may yet have derivatives of its own.
    return Slopes::generate([&](int i) {
      const T product = slopes[i] * factor;
      return select(isfinite(factor), product, T(select(slopes[i] == 0, T(0), product)));
    });
  }
};

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace odestep
