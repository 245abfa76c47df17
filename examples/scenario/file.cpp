#include "scenario/file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "scenario/models.hpp"
#include "scenario/typed.hpp"
#include "scenario/values.hpp"
#include "scenario/words.hpp"

namespace scenario {
namespace {

using Json = nlohmann::json;

// A first pass over the text, for what the document parser would throw (a syntax error), hide (a
// key given twice) or spend much memory on (deep nesting).
class SyntaxCheck final : public nlohmann::json_sax<Json> {
 public:
  Fault fault;

  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    last_key_ = name;
    return keys_.back().insert(name).second ||
           refuse(fmt::format("the key {} is given twice", in_quotes(name)));
  }

  bool parse_error(std::size_t, const std::string&, const Json::exception& error) override {
    std::string_view cause = error.what();
    cause.remove_prefix(cause.find(' ') + 1);  // the name of the exception
    return refuse(fmt::format("not valid JSON in UTF-8{}: {}",
                              last_key_.empty() ? "" : " after the key " + in_quotes(last_key_),
                              printable(cause, 240)));
  }

 private:
  bool open() {
    keys_.emplace_back();
    return keys_.size() <= most_file_nesting ||
           refuse(fmt::format("nested more than {} levels deep", most_file_nesting));
  }
  bool close() {
    keys_.pop_back();
    return true;
  }
  bool refuse(std::string message) {
    fault = Error{std::move(message)};
    return false;
  }

  std::vector<std::set<std::string>> keys_;  // of each open object or list
  std::string last_key_;
};

Error wrong_type(std::string_view requirement, const Json& found) {
  std::string description = "an object";
  if (found.is_array()) description = "a list";
  if (found.is_string()) description = "the text " + in_quotes(found.get<std::string>());
  if (found.is_number()) description = fmt::format("the number {}", found.get<double>());
  if (found.is_boolean()) description = found.get<bool>() ? "true" : "false";
  if (found.is_null()) description = "null";
  return {fmt::format("{}, not {}", requirement, description)};
}

Fault check_format(const Json& root) {
  const auto format = root.find("format");
  if (format == root.end()) return {};
  if (format->is_number() && format->get<double>() == file_format) return {};
  if (format->is_number() && format->get<double>() > file_format) {
    return Error{fmt::format("format {} is newer than this program, which reads format {}",
                             format->get<double>(), file_format)};
  }
  return wrong_type(fmt::format("format must be {}", file_format), *format);
}

Expected<Numbers> read_numbers(std::string_view name, const Json& json) {
  Numbers list;
  for (const Json& entry : json) {
    if (!entry.is_number())
      return wrong_type(fmt::format("{}[{}] must be a number", name, list.size()), entry);
    list.push_back(entry.get<double>());
  }
  return list;
}

Expected<Value> read_rows(const Field& field, const Json& json) {
  Rows rows;
  for (const Json& row : json) {
    const std::string name = fmt::format("{}[{}]", field.name, rows.size());
    if (!row.is_array()) return wrong_type(name + " must be a row, a list of numbers", row);
    auto numbers = read_numbers(name, row);
    if (!numbers) return numbers.error();
    rows.push_back(std::move(*numbers));
  }
  return Value(std::move(rows));
}

// A lone number may fill a list only where the length is plain: "m": 1 could also mean one link.
Expected<Value> read_value(const Field& field, const Json& json, bool length_is_known) {
  if (field.shape == Shape::choice) {
    if (json.is_string()) return Value(json.get<std::string>());
  } else if (json.is_number()) {
    const bool has_length = field.shape == Shape::list || field.shape == Shape::matrix;
    if (!has_length || length_is_known) return Value(json.get<double>());
  } else if (json.is_array() && field.shape == Shape::list) {
    auto list = read_numbers(field.name, json);
    if (!list) return list.error();
    return Value(std::move(*list));
  } else if (json.is_array() && field.shape == Shape::matrix) {
    return read_rows(field, json);
  }
  return wrong_type(requirement(field), json);
}

// Points to the right section if `key` is only in the wrong one.
Error stray_key(const ModelEntry& model, std::string_view key, Error otherwise) {
  const auto belongs_in = [&](std::string_view section) {
    return Error{fmt::format(R"(the key {} belongs in "{}")", in_quotes(key), section)};
  };
  if (find_named("", key, model.parameters)) return belongs_in("parameters");
  if (find_named("", key, model.initial)) return belongs_in("initial");
  return otherwise;
}

// Either section takes any name, since a parameter that an event sets is an initial value too.
Fault read_typed_section(const Json& section, Scenario& scenario) {
  for (auto item = section.begin(); item != section.end(); ++item) {
    const auto field = scenario.typed->field(item.key());
    if (!field) return field.error();
    if (!item->is_number()) return wrong_type(requirement(**field), *item);
    if (!scenario.values.emplace((*field)->name, item->get<double>()).second)
      return Error{fmt::format("{} is given twice", (*field)->name)};
  }
  return {};
}

Fault read_section(const Json& root, const std::string& key, const ModelEntry& model,
                   Scenario& scenario) {
  const Json& section = *root.find(key);
  if (!section.is_object()) return wrong_type(key + " must be an object", section);
  if (scenario.typed) return read_typed_section(section, scenario);
  const bool is_initial = key == "initial";
  const auto parameters = root.find("parameters");
  const bool length_is_known =
      model.coordinates == 1 || (parameters != root.end() && parameters->contains("n"));
  const std::string kind =
      fmt::format("{} {}", model.name, is_initial ? "initial value" : "parameter");
  for (auto item = section.begin(); item != section.end(); ++item) {
    const auto field = find_named(kind, item.key(), is_initial ? model.initial : model.parameters);
    if (!field) return stray_key(model, item.key(), field.error());
    auto value = read_value(**field, *item, length_is_known);
    if (!value) return value.error();
    scenario.values[item.key()] = std::move(*value);
  }
  return {};
}

Fault check_top_keys(const Json& root, const ModelEntry& model) {
  Names known{"format",  "model",  "equations",         "parameters",
              "initial", "method", "allow_instability", "lab"};
  for (const Setting& setting : setting_table) known.push_back(setting.key);
  for (auto item = root.begin(); item != root.end(); ++item) {
    if (std::count(known.begin(), known.end(), item.key()) > 0) continue;
    return stray_key(model, item.key(), unknown("key", item.key(), known));
  }
  return {};
}

// JSON has no text of several lines that is easy to write, so it may be a list of them.
Expected<Scenario> read_typed(const Json& root) {
  if (root.contains("model") && root["model"] != typed_model)
    return Error{R"(with "equations", the key "model" must be "equations", or be left out)"};
  const Json& given = root["equations"];
  std::string text;
  for (const Json& line : given.is_array() ? given : Json::array({given})) {
    if (!line.is_string()) return wrong_type("equations must be a text, or a list of lines", line);
    text += line.get<std::string>() + (given.is_array() ? "\n" : "");
  }
  return read_equations(text);
}

Expected<Scenario> read_model(const Json& root) {
  if (root.contains("equations")) return read_typed(root);
  const auto name = root.find("model");
  if (name == root.end()) {
    const Fault misspelt = check_top_keys(root, {});
    return Error{R"(the key "model" is missing)" + (misspelt ? "; " + misspelt->message : "")};
  }
  if (!name->is_string()) return wrong_type("model must be a name", *name);
  if (*name == typed_model) return Error{R"(the key "equations" is missing)"};
  return Scenario{.model = name->get<std::string>()};
}

Expected<Scenario> read_root(const Json& root) {
  if (!root.is_object()) return wrong_type("a scenario must be an object", root);
  // First, because a newer format may have keys and models that this one lacks.
  if (auto fault = check_format(root)) return *fault;
  const auto chosen = read_model(root);
  if (!chosen) return chosen.error();
  Scenario scenario = *chosen;
  const auto model = entry_of(scenario);
  if (!model) return model.error();
  if (auto fault = check_top_keys(root, **model)) return *fault;

  for (const std::string section : {"parameters", "initial"}) {
    if (!root.contains(section)) continue;
    if (auto fault = read_section(root, section, **model, scenario)) return *fault;
  }
  if (const auto method = root.find("method"); method != root.end()) {
    if (!method->is_string()) return wrong_type("method must be a name", *method);
    scenario.method = method->get<std::string>();
  }
  if (const auto allowed = root.find("allow_instability"); allowed != root.end()) {
    if (!allowed->is_boolean())
      return wrong_type("allow_instability must be true or false", *allowed);
    scenario.settings.allow_instability = allowed->get<bool>();
  }
  // What the browser lab shows beside the run is its own affair.
  if (const auto lab = root.find("lab"); lab != root.end() && !lab->is_object())
    return wrong_type("lab must be an object", *lab);
  for (const Setting& setting : setting_table) {
    const auto value = root.find(std::string(setting.key));
    if (value == root.end()) continue;
    if (!value->is_number())
      return wrong_type(fmt::format("{} must be a number", setting.key), *value);
    scenario.settings.*setting.member = value->get<double>();
  }
  return scenario;
}

}  // namespace

Expected<Scenario> read_scenario(std::string_view text) {
  if (text.size() > most_file_bytes) {
    return Error{fmt::format("larger than the limit of {} MiB", most_file_bytes >> 20U)};
  }
  if (text.empty()) return Error{"the file is empty"};
  // The parser would take a zero byte for the end, and drop the rest without a word.
  if (const std::size_t zero = text.find('\0'); zero != std::string_view::npos)
    return Error{fmt::format("not valid JSON in UTF-8: byte {} is zero", zero + 1)};
  if (SyntaxCheck check; !Json::sax_parse(text, &check)) return *check.fault;
  return read_root(Json::parse(text, nullptr, /*allow_exceptions=*/false));
}

}  // namespace scenario
