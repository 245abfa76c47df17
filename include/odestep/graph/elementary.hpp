// The elementary functions in arithmetic, selections and operations on bits, for machine code. They
// have no branch, so they serve any number of lanes, and are within a few ulp.
//
// They rest on fused multiply-adds. A truth may be just a sign bit here.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <numbers>
#include <unordered_set>
#include <vector>

#include "recording.hpp"

namespace odestep::detail {

class ElementaryFunctions {
  using X = Expression;

 public:
  /// Where an argument is so rare that its function was left to the interpreter.
  Condition is_out_of_range() const { return out_of_range_ || largest_angle_ > 0x1p40; }

  X evaluate(Op op, const X& a, const X& b, const X& c) {
    if (a.is_constant() && b.is_constant() && c.is_constant()) return record(op, a, b, c);
    switch (op) {
      case Op::sin:
        return sine_and_cosine(a).sin;
      case Op::cos:
        return sine_and_cosine(a).cos;
      case Op::tan:
        return sine_and_cosine(a).sin / sine_and_cosine(a).cos;
      case Op::asin:
        return angle(a, sqrt((1 - a) * (1 + a)));
      case Op::acos:
        return angle(sqrt((1 - a) * (1 + a)), a);
      case Op::atan:
        return copy_sign(arc_tangent(abs(a), 1), a);
      case Op::atan2:
        return angle(a, b);
      case Op::exp:
        return exponential(a, 0);
      case Op::expm1:
        return exponential_minus_one(a);
      case Op::sinh:
      case Op::cosh:
        return hyperbolic(op, a);
      case Op::tanh:
        return hyperbolic_tangent(a);
      case Op::log:
        return logarithm(a);
      case Op::log1p:
        return logarithm_of_one_plus(a);
      case Op::cbrt:
        return cube_root(a);
      case Op::pow:
        return power(a, b);
      case Op::hypot:
        return length(a, b);
      case Op::copysign:
        return copy_sign(a, b);
      case Op::is_finite:
        return (abs(a) < infinity).truth;
      case Op::chain:
        return select(a == 0, 0, a * b);
      case Op::require:
        return select(b > c, a, no_number);
      default:
        return record(op, a, b, c);
    }
  }

 private:
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  static constexpr double no_number = std::numeric_limits<double>::quiet_NaN();
  static constexpr double pi = std::numbers::pi;
  /// Adding this rounds to a whole number, and leaves it in the lowest bits.
  static constexpr double shift = 0x1.8p52;
  /// The first has 32 bits, so its product with an exponent is exact.
  static constexpr double ln2_high = 0x1.62e42feep-1;
  static constexpr double ln2_low = 0x1.a39ef35793c76p-33;

  static X fused(const X& a, const X& b, const X& c) { return record(Op::multiply_add, a, b, c); }
  static X bits(Op op, const X& a, const X& b) { return record(op, a, b, {}); }
  static X sign_bit(const X& x) { return bits(Op::bit_and, x, -0.0); }
  static X copy_sign(const X& size, const X& sign) {
    return bits(Op::bit_or, abs(size), sign_bit(sign));
  }

  /// In Estrin's form, for a short chain of dependence.
  static X polynomial(X x, std::vector<X> coefficients) {
    while (coefficients.size() > 1) {
      std::vector<X> pairs;
      for (std::size_t i = 0; i < coefficients.size(); i += 2) {
        const bool is_last = i + 1 == coefficients.size();
        pairs.push_back(is_last ? coefficients[i] : coefficients[i] + x * coefficients[i + 1]);
      }
      coefficients = pairs;
      x = x * x;
    }
    return coefficients[0];
  }

  /// As simd/sincos_kernel.hpp. Every part of pi/2 is positive, which keeps the sign of a zero.
  math::SinCos<X> sine_and_cosine(const X& x) {
    note_angle(x);
    const X shifted = fused(x, 2 / pi, shift);
    const X k = shifted - shift;
    const X nearly_r = fused(k, -0x1.1a62633145c06p-54, fused(k, -0x1.921fb54442d18p0, x));
    const X r = fused(k, -0x1.c1cd129024e09p-107, nearly_r);
    const X z = nearly_r * nearly_r;
    const X sine_tail =
        polynomial(z, {0, -0.16666666666666666, 0.008333333333330948, -0.00019841269836756774,
                       2.7557316101617874e-06, -2.505113165023518e-08, 1.5918115263265974e-10});
    const X sine = fused(r, sine_tail, r);
    const X cosine =
        polynomial(z, {1, -0.5, 0.041666666666666664, -0.0013888888888887398, 2.480158729876456e-05,
                       -2.7557317271145144e-07, 2.087614614655861e-09, -1.1382623647474604e-11});
    const Condition is_odd(bits(Op::shift_left, shifted, 63));
    const X lower_half = sign_bit(bits(Op::shift_left, shifted, 62));
    const X left_half = bits(Op::bit_xor, lower_half, is_odd.truth);
    return {bits(Op::bit_xor, select(is_odd, cosine, sine), lower_half),
            bits(Op::bit_xor, select(is_odd, sine, cosine), left_half)};
  }

  void note_angle(const X& x) {
    if (angles_.insert(x.node()).second) largest_angle_ = max(largest_angle_, abs(x));
  }

  static X two_to_the(const X& k) { return bits(Op::shift_left, k + (shift + 1023), 52); }

  /// x + low = k ln 2 + r.
  struct Reduced {
    X k;
    X exp_r_minus_one;
  };

  static Reduced reduce(const X& x, const X& low) {
    const X k = fused(x, std::numbers::log2e, shift) - shift;
    const X r = fused(k, -ln2_high, x) + fused(k, -ln2_low, low);
    std::vector<X> series;
    for (double n = 2, factorial = 2; n <= 13; factorial *= ++n) series.emplace_back(1 / factorial);
    return {k, fused(r * r, polynomial(r, series), r)};
  }

  /// Of x + low. Two factors of the scale let the result overflow or underflow as it should.
  static X exponential(const X& x, const X& low) {
    const auto [k, rest] = reduce(min(max(x, -746), 710), low);
    const X half = floor(0.5 * k);
    return fused(rest, two_to_the(half), two_to_the(half)) * two_to_the(k - half);
  }

  static X exponential_minus_one(const X& x) {
    const auto [k, rest] = reduce(min(max(x, -40), 710), 0);
    const X half_scale = two_to_the(k - 1);
    return select(abs(x) < 0x1p-54, x, 2 * fused(rest, half_scale, half_scale - 0.5));
  }

  X hyperbolic(Op op, const X& x) {
    out_of_range_ = out_of_range_ || abs(x) > 700;
    const X e = exponential_minus_one(abs(x));
    const X inverse = 1 / (e + 1);
    return op == Op::sinh ? copy_sign(0.5 * (e + e * inverse), x) : 0.5 * ((e + 1) + inverse);
  }

  static X hyperbolic_tangent(const X& x) {
    const X e = exponential_minus_one(2 * min(abs(x), 20));
    return copy_sign(e / (e + 2), x);
  }

  /// x = 2^exponent (1 + f), and log(1 + f) = 2 atanh(s) = 2 s + s tail.
  struct Split {
    X exponent;
    X f;
    X s;
    X tail;
  };

  static Split split(const X& x) {
    const Condition is_subnormal = x < std::numeric_limits<double>::min();
    const X normal = select(is_subnormal, x * 0x1p54, x);
    const X fraction = bits(Op::bit_and, normal, bit_cast<double>((std::uint64_t{1} << 52) - 1));
    const X mantissa = bits(Op::bit_or, fraction, 1);
    const Condition is_high = mantissa > std::numbers::sqrt2;
    const X biased = bits(Op::bit_or, bits(Op::shift_right, normal, 52), 0x1p52);
    const X exponent =
        (biased - select(is_subnormal, 0x1p52 + 1077, 0x1p52 + 1023)) + select(is_high, 1, 0);
    const X f = select(is_high, 0.5 * mantissa, mantissa) - 1;
    const X s = f / (2 + f);
    std::vector<X> series{0};
    for (int n = 3; n <= 23; n += 2) series.emplace_back(2.0 / n);
    return {exponent, f, s, polynomial(s * s, series)};
  }

  /// The logarithm of x, given what it is if x is positive and finite.
  static X with_limits(const X& x, const X& usual) {
    return select(x > 0 && x < infinity, usual,
                  select(x == 0, -infinity, select(x < 0, no_number, x)));
  }

  static X logarithm(const X& x) {
    const auto [exponent, f, s, tail] = split(x);
    return with_limits(x, exponent * ln2_high + (f - (s * (f - tail) - exponent * ln2_low)));
  }

  static X logarithm_of_one_plus(const X& x) {
    const X u = 1 + x;
    const X lost = select(u > 0 && u < infinity, (x - (u - 1)) / u, 0);
    return select(u == 1, x, logarithm(u) + lost);
  }

  static X cube_root(const X& x) {
    const X size = abs(x);
    const X rough = exponential(logarithm(size) * (1.0 / 3), 0);
    const X root = rough - (rough - size / (rough * rough)) * (1.0 / 3);
    return select(size > 0 && size < infinity, copy_sign(root, x), x);
  }

  /// exp(y log x), with the logarithm and the product in two parts each.
  static X power_of_size(const X& x, const X& y) {
    const auto [exponent, f, s, tail] = split(x);
    const X sum = 2 + f;
    const X s_low = (fused(-s, sum, f) - s * ((2 - sum) + f)) * (0.5 - 0.5 * s);
    const X whole = exponent * ln2_high;
    const X leading = whole + 2 * s;
    const X rest = ((whole - leading) + 2 * s) + (2 * s_low + (s * tail + exponent * ln2_low));
    const X high = leading + rest;
    const X product = y * with_limits(x, high);
    const X low = fused(y, high, -product) + y * ((leading - high) + rest);
    return exponential(product, select(abs(product) < 1000, low, 0));
  }

  X power(const X& x, const X& y) {
    const double twice = 2 * y.sample();
    if (y.is_constant() && std::abs(twice) < 16 && twice == std::floor(twice)) {
      out_of_range_ = out_of_range_ || x == -infinity;
      const X rising = abs(pow(x, std::floor(std::abs(y.sample()))) * sqrt(x));
      return twice > 0 ? rising : 1 / rising;
    }
    const X size = select(abs(x) == 1 && abs(y) >= 0, 1, power_of_size(abs(x), y));
    const Condition is_whole = floor(y) == y;
    const Condition is_odd = is_whole && floor(0.5 * y) != 0.5 * y;
    const X real = select(x < 0 && x > -infinity && !is_whole, no_number, size);
    return select(y == 0 || x == 1, 1, select(is_odd, copy_sign(size, x), real));
  }

  /// Of y / x, where neither is negative. The series is a Chebyshev fit up to tan(pi/8).
  static X arc_tangent(const X& y, const X& x) {
    constexpr double first_bound = std::numbers::sqrt2 - 1;
    const Condition is_low = y <= first_bound * x;
    const Condition is_high = x <= first_bound * y;
    const X u = select(is_low, y, select(is_high, -x, 0.5 * y - 0.5 * x)) /
                select(is_low, x, select(is_high, y, 0.5 * y + 0.5 * x));
    const X tail =
        polynomial(u * u, {0, -0.3333333333333333, 0.19999999999995513, -0.1428571428466518,
                           0.11111111015146714, -0.0909090457366906, 0.07692183087342026,
                           -0.06664509989818045, 0.058581362519061465, -0.05085383488842831,
                           0.03922974453661223, -0.019174543572021332});
    return select(is_low, 0, select(is_high, pi / 2, pi / 4)) + fused(u, tail, u);
  }

  X angle(const X& y, const X& x) {
    const X larger = max(abs(x), abs(y));
    out_of_range_ = out_of_range_ || larger == infinity || (larger > 0 && larger < 0x1p-1000);
    const X acute = arc_tangent(abs(y), select(y == 0 && x == 0, 1, abs(x)));
    const Condition is_left = copy_sign(1, x) < 0;
    return copy_sign(select(is_left, pi - acute, acute), y);
  }

  static X length(const X& a, const X& b) {
    const X larger = max(abs(a), abs(b));
    const auto by_size = [&](double large, double tiny) {
      return select(larger > 0x1p500, large, select(larger < 0x1p-500, tiny, 1));
    };
    const X x = a * by_size(0x1p-600, 0x1p600);
    const X y = b * by_size(0x1p-600, 0x1p600);
    const X usual = sqrt(x * x + y * y) * by_size(0x1p600, 0x1p-600);
    return select(abs(a) == infinity || abs(b) == infinity, infinity, usual);
  }

  Condition out_of_range_ = false;
  X largest_angle_ = 0;
  std::unordered_set<int> angles_;  // their nodes
};

/// The array of a lowered program's one more output, which is not zero where it is out of range.
inline constexpr int range_flags = -1;

/// The program without the operations that a processor lacks.
inline Program lower(const Program& program) {
  std::vector<bool> is_angle(program.nodes.size());
  for (const Node& node : program.nodes) {
    if (node.op == Op::sin || node.op == Op::cos) is_angle[node.a] = true;
  }
  Recording recording;
  ElementaryFunctions functions;
  std::vector<Expression> values(program.nodes.size());
  // The sine of a sum of two angles that have theirs anyway takes only two products.
  const auto of_sum = [&](Op op, const Node& sum) {
    const auto of = [&](Op f, int place) { return functions.evaluate(f, values[place], {}, {}); };
    const Expression sine = sum.op == Op::add ? of(Op::sin, sum.b) : -of(Op::sin, sum.b);
    return op == Op::sin ? of(Op::sin, sum.a) * of(Op::cos, sum.b) + of(Op::cos, sum.a) * sine
                         : of(Op::cos, sum.a) * of(Op::cos, sum.b) - of(Op::sin, sum.a) * sine;
  };
  const auto is_sum_of_angles = [&](const Node& node) {
    return (node.op == Op::add || node.op == Op::subtract) && is_angle[node.a] && is_angle[node.b];
  };
  recording.rewrite(program, [&](const Node& node, const auto&... operands) {
    Expression& value = values[&node - program.nodes.data()];
    if (node.operands() == 0 || node.op == Op::lane) {
      value = recording.repeat(node, operands...);
    } else if ((node.op == Op::sin || node.op == Op::cos) &&
               is_sum_of_angles(program.nodes[node.a])) {
      value = of_sum(node.op, program.nodes[node.a]);
    } else {
      value = functions.evaluate(node.op, operands...);
    }
    return value;
  });
  const Expression flag = functions.is_out_of_range().truth;
  if (!flag.is_constant()) recording.output(range_flags, 0, flag);
  return recording.finish();
}

}  // namespace odestep::detail
