// Any text is refused with a message that points into it, or gives a model that can be evaluated.
#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <odestep/text/parse.hpp>
#include <string>

#include "fuzz/properties.hpp"

namespace fuzz {
namespace {

void try_model(odestep::ParsedModel<> model) {
  odestep::Vec<double> y = model.start();
  require(y.size() > 0 && y.size() == std::ssize(model.unknown_names()) && y.allFinite(),
          "a model has a finite start");
  odestep::Vec<double> rates = y;
  model(0.5, y, rates);
  require(model.values(0.5, y).head(y.size()) == y, "the values begin with the state");
  for (const std::string& name : model.unknown_names()) {
    require(name.find_first_of(",;\"<&\\\n") == std::string::npos, "a name needs no quoting", name);
    require(model.with(name, 0.0).ok() || model.with(name, 0.0).line() > 0,
            "each unknown can be set", name);
  }
  for (std::size_t k = 0; k < model.event_count(); ++k) {
    static_cast<void>(model.event_value(k, 0.5, y));
    static_cast<void>(model.apply_event(k, 0.5, y));
  }
  static_cast<void>(model.second_order());
  require(odestep::emit_cpp(model).starts_with("#error") == model.has_hooks(),
          "a model can be emitted, unless it is a mechanism");
}

void try_equations(std::string_view text) {
  const auto model = odestep::parse(text);
  if (model.ok()) {
    try_model(model);
  } else {
    check_message(model.message());
    const auto lines =
        1 + std::ranges::count_if(text, [](char c) { return c == '\n' || c == '\r'; });
    require(model.line() >= 1 && model.line() <= lines && model.column() >= 1 &&
                model.column() <= std::ssize(text) + 1,
            "a mistake has a place in the text", model.message());
  }
  std::string with_crlf;
  for (const char c : text) with_crlf += c == '\n' ? std::string("\r\n") : std::string(1, c);
  if (text.find('\r') == std::string_view::npos)
    require(odestep::parse("\ufeff" + with_crlf).message() == model.message(),
            "line ends do not matter");
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  fuzz::try_equations(fuzz::text_of(data, size));
  return 0;
}
