// Jet: a number with just those derivatives that Lagrange's equations need, in N coordinates:
//
//   the first, in each q_i, in each v_i, and in w, the motion's own direction (dt = 1, dq = v)
//   the second, in v_i and v_j for j <= i, and in v_i and w
//
// Nested dual numbers would carry over twice as many. They lie in whole registers, row by row, with
// w ahead of the v_i.
#pragma once

#include <array>
#include <type_traits>

#include "dual.hpp"

namespace odestep::detail {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are operators and names

template <class T, int N>
class Jet : public Differentiable<Jet<T, N>, T> {
  using Differentiable<Jet, T>::lift;

  static constexpr int width = std::min({native_lanes<T>, 4, whole_registers<T>(N + 1)});
  using Part = PackOf<T, width>;

  static constexpr int parts_for(int lanes) { return (lanes + width - 1) / width; }
  static constexpr int position_begin = parts_for(N + 1);
  static constexpr int first_order = position_begin + parts_for(N);
  static constexpr auto row_table = [] {
    std::array<int, N + 1> begin{first_order};
    for (int i = 0; i < N; ++i) begin[i + 1] = begin[i] + parts_for(i + 2);
    return begin;
  }();
  static constexpr int parts = row_table[N];
  static ODESTEP_INLINE int row_begin(Index row) {
    constexpr auto table = row_table;  // a copy, which device code may read
    return table[row];
  }

 public:
  T value;

  Jet() = default;

  /// A constant.
  ODESTEP_INLINE Jet(const ConstantFor<T> auto& x) : value(lift(x)) {
    each(0, parts, [&](Index k) ODESTEP_INLINE_LAMBDA { parts_[k] = Part(0); });
  }

  /// Coordinate i, which moves at this rate. For time, or a coordinate left out, i is -1.
  static ODESTEP_INLINE Jet position(const T& x, int i, const T& rate) {
    Jet result(x);
    result.parts_[0] = unit(0) * rate;
    if (i >= 0) result.parts_[position_begin + i / width] = unit(i % width);
    return result;
  }

  static ODESTEP_INLINE Jet velocity(const T& x, int i) {
    Jet result(x);
    if (i >= 0) result.parts_[(i + 1) / width] = unit((i + 1) % width);
    return result;
  }

  ODESTEP_INLINE T by_position(Index i) const { return lane(position_begin, i); }
  ODESTEP_INLINE T by_velocity(Index i) const { return lane(0, i + 1); }
  ODESTEP_INLINE T by_velocity_and_motion(Index i) const { return lane(row_begin(i), 0); }
  /// For j <= i.
  ODESTEP_INLINE T by_velocities(Index i, Index j) const { return lane(row_begin(i), j + 1); }

  ODESTEP_INLINE Jet operator-() const {
    return make(-value, [&](Index k) ODESTEP_INLINE_LAMBDA { return -parts_[k]; });
  }

  // With `auto` in place of C, nvcc would not see the members below these.
#define ODESTEP_JET_SUM(op)                                                                      \
  friend ODESTEP_INLINE Jet operator op(const Jet& a, const Jet& b) {                            \
    return make(a.value op b.value,                                                              \
                [&](Index k) ODESTEP_INLINE_LAMBDA { return a.parts_[k] op b.parts_[k]; });      \
  }                                                                                              \
  template <ConstantFor<T> C>                                                                    \
  friend ODESTEP_INLINE Jet operator op(const Jet& a, const C& b) {                              \
    return make(a.value op lift(b), [&](Index k) ODESTEP_INLINE_LAMBDA { return a.parts_[k]; }); \
  }                                                                                              \
  template <ConstantFor<T> C>                                                                    \
  friend ODESTEP_INLINE Jet operator op(const C& a, const Jet& b) {                              \
    return make(lift(a) op b.value,                                                              \
                [&](Index k) ODESTEP_INLINE_LAMBDA { return op b.parts_[k]; });                  \
  }
  ODESTEP_JET_SUM(+)
  ODESTEP_JET_SUM(-)
#undef ODESTEP_JET_SUM

  friend ODESTEP_INLINE Jet operator*(const Jet& a, const Jet& b) {
    const Part x(a.value);
    const Part y(b.value);
    Jet product = make(a.value * b.value, [&](Index k) ODESTEP_INLINE_LAMBDA {
      return a.parts_[k] * y + b.parts_[k] * x;
    });
    product.add_outer(a, b);
    product.add_outer(b, a);
    return product;
  }
  template <ConstantFor<T> C>
  friend ODESTEP_INLINE Jet operator*(const Jet& a, const C& b) {
    return a.scaled(a.value * lift(b), lift(b));
  }
  template <ConstantFor<T> C>
  friend ODESTEP_INLINE Jet operator*(const C& a, const Jet& b) {
    return b * a;
  }
  friend ODESTEP_INLINE Jet operator/(const Jet& a, const Jet& b) { return a * (1 / b); }
  template <ConstantFor<T> C>
  friend ODESTEP_INLINE Jet operator/(const Jet& a, const C& b) {
    return a.scaled(a.value / lift(b), 1 / lift(b));
  }
  template <ConstantFor<T> C>
  friend ODESTEP_INLINE Jet operator/(const C& a, const Jet& b) {
    const T inverse = 1 / b.value;
    const T ratio = lift(a) * inverse;
    return b.chain(ratio, -ratio * inverse, 2 * ratio * inverse * inverse);
  }

  friend ODESTEP_INLINE Jet select(const MaskOf<T>& condition, const Jet& a, const Jet& b) {
    if constexpr (std::is_same_v<MaskOf<T>, bool>) {
      return condition ? a : b;
    } else {
      return make(select(condition, a.value, b.value), [&](Index k) ODESTEP_INLINE_LAMBDA {
        return select(condition, a.parts_[k], b.parts_[k]);
      });
    }
  }

  friend ODESTEP_INLINE SinCos<Jet> sincos(const Jet& x) {
    const auto both = sincos(x.value);
    return {x.chain(both.sin, both.cos, -both.sin), x.chain(both.cos, -both.sin, -both.cos)};
  }

  // Dual numbers know the derivatives of the rest.
#define ODESTEP_JET_UNARY(name) \
  friend ODESTEP_INLINE Jet name(const Jet& x) { return x.chain(name(x.twice_dual())); }
  ODESTEP_JET_UNARY(abs)
  ODESTEP_FOR_ELEMENTARY_FUNCTIONS(ODESTEP_JET_UNARY)
#undef ODESTEP_JET_UNARY

  friend ODESTEP_INLINE Jet sqrt(const Jet& x) { return x.chain_singular(sqrt(x.twice_dual())); }
  friend ODESTEP_INLINE Jet cbrt(const Jet& x) { return x.chain_singular(cbrt(x.twice_dual())); }
  template <ConstantFor<T> C>
  friend ODESTEP_INLINE Jet pow(const Jet& x, const C& exponent) {
    return x.chain_singular(pow(x.twice_dual(), lift(exponent)));
  }
  friend Jet pow(const Jet& x, const Jet& exponent) { return exp(exponent * log(x)); }
  friend Jet hypot(const Jet& a, const Jet& b) { return sqrt(a * a + b * b); }
  /// The angle from the point's present direction is small, wherever that is.
  friend Jet atan2(const Jet& y, const Jet& x) {
    return atan2(y.value, x.value) +
           atan((y * x.value - x * y.value) / (x * x.value + y * y.value));
  }

 private:
  /// A dual's own operations are long enough that unrolling would only cost compile time.
  static ODESTEP_INLINE void each(Index begin, Index end, const auto& body) {
    if constexpr (parts <= 24 && !requires(T x) { x.slopes; }) {
      ODESTEP_UNROLL_24 for (Index k = begin; k < end; ++k) body(k);
    } else {
      for (Index k = begin; k < end; ++k) body(k);
    }
  }

  static ODESTEP_INLINE Jet make(const T& x, const auto& part) {
    Jet result;
    result.value = x;
    each(0, parts, [&](Index k) ODESTEP_INLINE_LAMBDA { result.parts_[k] = part(k); });
    return result;
  }

  static ODESTEP_INLINE Part unit(int place) {
    if constexpr (width == 1) {
      return Part(1);
    } else {
      return Part::generate([&](int i) ODESTEP_INLINE_LAMBDA { return i == place ? 1 : 0; });
    }
  }

  ODESTEP_INLINE T lane(Index begin, Index i) const {
    if constexpr (width == 1) {
      return parts_[begin + i];
    } else {
      return parts_[begin + i / width][static_cast<int>(i % width)];
    }
  }

  ODESTEP_INLINE Jet scaled(const T& x, const T& factor) const {
    const Part spread(factor);
    return make(x, [&](Index k) ODESTEP_INLINE_LAMBDA { return parts_[k] * spread; });
  }

  /// Adds the product of a's and b's first derivatives to the second.
  ODESTEP_INLINE void add_outer(const Jet& a, const Jet& b) {
    each(0, N, [&](Index i) ODESTEP_INLINE_LAMBDA {
      const Part slope(a.by_velocity(i));
      each(0, parts_for(static_cast<int>(i) + 2),
           [&](Index k) ODESTEP_INLINE_LAMBDA { parts_[row_begin(i) + k] += slope * b.parts_[k]; });
    });
  }

  /// A function of this number, given its value and two derivatives there.
  ODESTEP_INLINE Jet chain(const T& x, const T& slope, const T& curvature) const {
    Jet result = scaled(x, slope);
    result.add_outer(*this, scaled(x, curvature));
    return result;
  }

  using TwiceDual = Dual<Dual<T, 1>, 1>;
  ODESTEP_INLINE TwiceDual twice_dual() const {
    return TwiceDual::variable(Dual<T, 1>::variable(value, 0), 0);
  }
  ODESTEP_INLINE Jet chain(const TwiceDual& y) const {
    return chain(y.value.value, y.value.slopes[0], y.slopes[0].slopes[0]);
  }

  /// A root of zero has infinite derivatives, which do not matter if that zero is a constant here.
  ODESTEP_INLINE Jet chain_singular(TwiceDual y) const {
    if (detail::any_lane(value == 0)) [[unlikely]] {
      MaskOf<T> still = value == 0;
      for (Index k = 0; k < Index{parts} * width; ++k) still = still && lane(0, k) == 0;
      y = select(still, TwiceDual(y.value.value), y);
    }
    return chain(y);
  }

  std::array<Part, parts> parts_;
};

// NOLINTEND(bugprone-macro-parentheses)

}  // namespace odestep::detail
