// The functions that equations as text can call.
#pragma once

#include <cmath>
#include <numbers>
#include <string_view>

#include "../graph/recording.hpp"

namespace odestep::detail {

/// A sum to a half power is mostly a distance, and a root is several times quicker than `pow`.
inline Expression power(const Expression& base, const Expression& exponent) {
  const double whole = std::floor(exponent.sample());
  const bool is_half = exponent.is(whole + 0.5) && std::abs(whole) < 16;
  if (!is_half || !Recording::current()->is(base, Op::add)) return pow(base, exponent);
  if (whole < 0) return 1 / (pow(base, -whole - 1) * sqrt(base));
  return pow(base, whole) * sqrt(base);
}

inline Expression remainder_of(const Expression& a, const Expression& b) {
  return a - b * floor(a / b);
}

struct TextFunction {
  std::u32string_view name;
  int arguments;
  Expression (*apply)(const Expression* x);
};

template <Op Operation>
constexpr TextFunction text_function(std::u32string_view name) {
  return {name, operands_of(Operation),
          [](const Expression* x) { return record(Operation, x[0], x[1], {}); }};
}

inline Expression choose(const Expression* x) { return select(x[0] != 0, x[1], x[2]); }

inline constexpr TextFunction text_functions[] = {
    text_function<Op::sin>(U"sin"),
    text_function<Op::cos>(U"cos"),
    text_function<Op::tan>(U"tan"),
    text_function<Op::asin>(U"asin"),
    text_function<Op::acos>(U"acos"),
    text_function<Op::atan>(U"atan"),
    text_function<Op::atan2>(U"atan2"),
    text_function<Op::sinh>(U"sinh"),
    text_function<Op::cosh>(U"cosh"),
    text_function<Op::tanh>(U"tanh"),
    text_function<Op::exp>(U"exp"),
    text_function<Op::expm1>(U"expm1"),
    text_function<Op::log>(U"log"),
    text_function<Op::log>(U"ln"),
    text_function<Op::log1p>(U"log1p"),
    text_function<Op::sqrt>(U"sqrt"),
    text_function<Op::cbrt>(U"cbrt"),
    text_function<Op::hypot>(U"hypot"),
    text_function<Op::abs>(U"abs"),
    text_function<Op::min>(U"min"),
    text_function<Op::max>(U"max"),
    text_function<Op::copysign>(U"copysign"),
    text_function<Op::floor>(U"floor"),
    {U"ceil", 1, [](const Expression* x) { return ceil(x[0]); }},
    {U"pow", 2, [](const Expression* x) { return power(x[0], x[1]); }},
    {U"log10", 1, [](const Expression* x) { return log(x[0]) / std::numbers::ln10; }},
    {U"mod", 2, [](const Expression* x) { return remainder_of(x[0], x[1]); }},
    {U"isfinite", 1, [](const Expression* x) { return select(isfinite(x[0]), 1, 0); }},
    // The product keeps a NaN.
    {U"sign", 1,
     [](const Expression* x) { return select(x[0] > 0, 1, select(x[0] < 0, -1, 0 * x[0])); }},
    {U"if", 3, choose},
    {U"select", 3, choose}};

/// Null if there is none.
inline const TextFunction* find_function(std::u32string_view name) {
  for (const TextFunction& function : text_functions) {
    if (function.name == name) return &function;
  }
  return nullptr;
}

}  // namespace odestep::detail
