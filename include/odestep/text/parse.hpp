// Equations as text, and back to C++.
#pragma once

#include <string>
#include <string_view>

#include "../compile/emit_cpp.hpp"
#include "assembly.hpp"
#include "parsed_model.hpp"

namespace odestep {

/// Compiles equations that are written as text, in UTF-8. If they have a mistake, the result is not
/// `ok()`, and its `message()` says where and what to write.
inline ParsedModel<> parse(std::string_view text) {
  auto equations = detail::Assembly::of(text);
  if (equations->mistake) return ParsedModel<>(std::move(equations));
  const Vec<double> none = Vec<double>::Zero(std::ssize(equations->constants));
  return ParsedModel<>::set_up(std::move(equations), none, none).specialised();
}

/// As for a compiled family, with the arrays `name_start` and `name_parameters`, and two functions
/// for each event. The text's names appear only in comments.
inline std::string emit_cpp(const ParsedModel<>& model, std::string_view name = "rhs") {
  using namespace detail;
  std::string source = emit_cpp(CompileOutcome(model.text()->first_order), name);
  if (source.starts_with("#error")) return source;
  const ParsedEquations& text = *model.text();
  const auto add_array = [&](const char* suffix, const char* letter, const Vec<double>& values,
                             const auto& name_of) {
    source += "\ninline constexpr double " + std::string(name) + suffix + "[] = {\n";
    for (Index i = 0; i < values.size(); ++i) {
      source += "    " + literal(values[i]) + ",  // " + letter + "[" + std::to_string(i) +
                "] is " + name_of(i) + "\n";
    }
    source += "};\n";
  };
  add_array("_start", "y", model.start(), [&](Index i) { return text.unknowns[i]; });
  add_array("_parameters", "p", model.parameters(),
            [&](Index i) { return text.constants[i].name; });

  const ArgumentSizes& sizes = text.first_order->sizes;
  for (int k = 0; k < count(text.events); ++k) {
    const ParsedEquations::When& event = text.events[k];
    const std::string prefix = std::string(name) + "_event" + std::to_string(k);
    source += "\n// The event of line " + std::to_string(event.line) + " fires as g[0] ";
    source += text.crossings[k] == Crossing::rising ? "rises through" : "crosses";
    source += event.stops ? " zero, and stops the run.\n" : " zero.\n";
    source += function_source(prefix, "g", text.unextended(event.condition), sizes);
    if (event.action.program().outputs.empty()) continue;
    source += "\n// Its action sets some entries of `after`, which may be y.\n";
    source += function_source(prefix + "_action", "after", text.unextended(event.action), sizes);
  }
  return source;
}

}  // namespace odestep
