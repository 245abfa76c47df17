// A compiled model as C++ source.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "../graph/source.hpp"
#include "compiled_model.hpp"

namespace odestep {
namespace detail {

inline bool is_identifier(std::string_view name) {
  const auto is_letter = [](char c) {
    return c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
  };
  return !name.empty() && is_letter(name[0]) && std::all_of(name.begin(), name.end(), [&](char c) {
    return is_letter(c) || (c >= '0' && c <= '9');
  });
}

/// y', or the right side if the mass has no inverse.
inline Program whole_right_side(const CompiledEquations& equations) {
  Recording recording;
  recording.fail(equations.failure);
  if (equations.mechanism)
    recording.fail(
        refuse("constraints and contacts need a solver, so no plain function gives them"));
  const Arguments x = Arguments::inputs(equations.sizes);
  Vec<Expression> g(x.y.size());
  std::copy_n(x.rest(), x.sizes.positions, g.data());
  x.call(equations.rows, g.data() + x.sizes.positions);
  if (equations.has_slope) equations.complete_slope(x, g);
  output_vector(0, g);
  return recording.finish();
}

/// `void name(t, y, p, result)`, without p if there are no parameters.
inline std::string function_source(std::string_view name, const std::string& result,
                                   const Program& program, const ArgumentSizes& sizes) {
  const auto entry = [](const std::string& array, Index i) {
    return array + "[" + std::to_string(i) + "]";
  };
  const auto input = [&](int array, int i) -> std::string {
    if (array == time_array) return "t";
    if (array == parameter_array) return entry("p", i);
    return entry("y", array == rest_array ? sizes.positions + i : i);
  };
  const bool has_parameters = sizes.parameters > 0;
  std::string text = "#ifdef __CUDACC__\n__host__ __device__\n#endif\n";
  text += "inline void " + std::string(name) + "(double t, const double* y, ";
  text += (has_parameters ? "const double* p, double* " : "double* ") + result + ") {\n";
  text += has_parameters ? "  (void)t;\n  (void)y;\n  (void)p;\n" : "  (void)t;\n  (void)y;\n";
  return text + statements(program, input, [&](int, int i) { return entry(result, i); }) + "}\n";
}

}  // namespace detail

/// The source of `void name(double t, const double* y, double* dydt)`, which needs only `<cmath>`.
/// A family's has `const double* p` after y. If there is none, the source is an `#error` that says
/// why.
inline std::string emit_cpp(const detail::CompileOutcome& compiled, std::string_view name = "rhs") {
  using namespace detail;
  if (!is_identifier(name)) return "#error \"odestep: the function's name is no C++ name\"\n";
  const CompiledEquations& equations = *compiled.compiled();
  const Program program = whole_right_side(equations);
  if (program.failure) return "#error \"odestep: " + std::string(program.failure.reason) + "\"\n";

  std::string text = "#include <cmath>\n\n// ";
  text += equations.has_slope ? "y' = f(t, y)" : "The right side of M y' = f(t, y)";
  text += ", for " + std::to_string(equations.sizes.state()) + " unknowns.\n";
  return text + function_source(name, "dydt", program, equations.sizes);
}

}  // namespace odestep
