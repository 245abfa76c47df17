// A program as the statements of a C++ function.
#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <string>
#include <string_view>

#include "graph.hpp"

namespace odestep::detail {

/// With the fewest digits that give the same double, and whatever the locale.
inline std::string literal(double x) {
  if (std::isnan(x)) return "double(NAN)";
  if (std::isinf(x)) return x > 0 ? "HUGE_VAL" : "(-HUGE_VAL)";
  std::array<char, 32> digits{};
#if defined(_LIBCPP_VERSION) && _LIBCPP_VERSION < 14000
  // It has no to_chars for doubles. This is as exact, but longer, and needs the "C" locale.
  std::string text(digits.data(), std::snprintf(digits.data(), digits.size(), "%.17g", x));
#else
  std::string text(digits.data(), std::to_chars(digits.data(), digits.data() + 32, x).ptr);
#endif
  if (text.find_first_of(".e") == std::string::npos) text += ".0";
  return std::signbit(x) ? "(" + text + ")" : text;
}

/// Which stand for the operands in a spelling.
inline constexpr std::string_view placeholders = "@#$";

constexpr std::string_view spelling(Op op) {
  switch (op) {
    case Op::negate:
      return "-@";
    case Op::abs:
      return "std::fabs(@)";
    case Op::sqrt:
      return "std::sqrt(@)";
    case Op::floor:
      return "std::floor(@)";
    case Op::is_finite:
      return "std::isfinite(@)";
    case Op::logical_not:
      return "!@";
    case Op::sin:
      return "std::sin(@)";
    case Op::cos:
      return "std::cos(@)";
    case Op::tan:
      return "std::tan(@)";
    case Op::asin:
      return "std::asin(@)";
    case Op::acos:
      return "std::acos(@)";
    case Op::atan:
      return "std::atan(@)";
    case Op::sinh:
      return "std::sinh(@)";
    case Op::cosh:
      return "std::cosh(@)";
    case Op::tanh:
      return "std::tanh(@)";
    case Op::exp:
      return "std::exp(@)";
    case Op::expm1:
      return "std::expm1(@)";
    case Op::log:
      return "std::log(@)";
    case Op::log1p:
      return "std::log1p(@)";
    case Op::cbrt:
      return "std::cbrt(@)";
    case Op::add:
      return "@ + #";
    case Op::subtract:
      return "@ - #";
    case Op::multiply:
      return "@ * #";
    case Op::divide:
      return "@ / #";
    case Op::chain:
      return "@ == 0 ? 0.0 : @ * #";
    case Op::min:
      return "# < @ ? # : @";
    case Op::max:
      return "@ < # ? # : @";
    case Op::copysign:
      return "std::copysign(@, #)";
    case Op::pow:
      return "std::pow(@, #)";
    case Op::atan2:
      return "std::atan2(@, #)";
    case Op::hypot:
      return "std::hypot(@, #)";
    case Op::less:
      return "@ < #";
    case Op::less_equal:
      return "@ <= #";
    case Op::equal:
      return "@ == #";
    case Op::logical_and:
      return "@ && #";
    case Op::logical_or:
      return "@ || #";
    case Op::select:
      return "@ ? # : $";
    case Op::require:
      return "# > $ ? @ : double(NAN)";
    default:
      return "@";
  }
}

/// input(array, index) and output(array, index) spell those. It needs <cmath> alone.
std::string statements(const Program& program, const auto& input, const auto& output) {
  const auto name = [&](int place) -> std::string {
    const Node& node = program.nodes[place];
    return node.op == Op::constant ? literal(node.constant()) : "x" + std::to_string(place);
  };
  std::string text;
  for (int place = 0; place < program.size(); ++place) {
    const Node& node = program.nodes[place];
    if (node.op == Op::constant) continue;
    text += (is_truth(node.op) ? "  const bool " : "  const double ") + name(place) + " = ";
    if (node.is_input()) text += input(node.a, node.b);
    for (const char letter : node.is_input() ? "" : spelling(node.op)) {
      const std::size_t k = placeholders.find(letter);
      text += k < 3 ? name(node.operand(static_cast<int>(k))) : std::string(1, letter);
    }
    text += ";\n";
  }
  for (const Output& each : program.outputs)
    text += "  " + output(each.array, each.index) + " = " + name(each.node) + ";\n";
  return text;
}

}  // namespace odestep::detail
