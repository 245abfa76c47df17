#include "scenario/typed.hpp"

#include <algorithm>
#include <cmath>
#include <odestep/text/parse.hpp>
#include <utility>

#include "scenario/equations.hpp"

namespace scenario {
namespace {

using Key = odestep::detail::ParsedEquations::Key;

Error error_of(const Parsed& parsed) { return {parsed.message(), parsed.line(), parsed.column()}; }

std::vector<Field> fields_for(const std::vector<std::string>& names) {
  std::vector<Field> fields;
  fields.reserve(names.size());
  for (const std::string& name : names)
    fields.push_back({.name = name, .unit = "", .about = "", .derived = true});
  return fields;
}

class ParsedAsModel final : public Model, Equations {
  template <class T>
  using Vector = odestep::Vec<T>;

 public:
  explicit ParsedAsModel(Parsed given) : parsed_(std::move(given)) { parsed = &parsed_; }

  Equations& equations() override { return *this; }

  Energy energy_kind() const override {
    if (!parsed_.text()->has_energy) return Energy::undefined;
    return parsed_.text()->conserves_energy ? Energy::conserved : Energy::varying;
  }

  double energy(double t, State y) const override {
    double value = std::nan("");
    if (parsed_.text()->has_energy) evaluate(parsed_.text()->energy, t, y, &value);
    return value;
  }

  Numbers quantities(double t, State y) const override {
    Numbers values(parsed_.quantity_names().size());
    if (!values.empty()) evaluate(parsed_.text()->quantity_values, t, y, values.data());
    return values;
  }

  std::vector<odestep::ContactForce> contact_forces(
      double t, State y, std::span<const odestep::ModeChange> changes) const override {
    if (parsed_.text()->contacts.empty()) return {};
    return parsed_.reactions(t, to_vector<double>(y), changes).contacts;
  }

  std::vector<double> jacobian(State y) const override {
    return jacobian_by_duals(y, [&](const auto& x, auto& rates) { parsed_(Dual(0), x, rates); });
  }

  Pose pose(State) const override { return {}; }

  int relative_cost() const override {
    return 1 + parsed_.compiled()->rows.program().size() / static_cast<int>(16 * parsed_.size());
  }

 private:
  void evaluate(const odestep::detail::Function& function, double t, State y, double* out) const {
    parsed_.evaluate(function, t, y.data(), parsed_.size(), out);
  }

  // A run calls its kernels itself, and comes here only where they have no finite value.
  void operator()(double t, const Vector<double>& y, Vector<double>& dydt) override {
    parsed_(t, y, dydt);
    if (y.allFinite() && !dydt.allFinite()) name_fault(t, y, dydt);
  }

  void operator()(long double t, const Vector<long double>& y, Vector<long double>& dydt) override {
    if (parsed_.has_hooks()) {
      Vector<double> rates(y.size());
      parsed_(static_cast<double>(t), Vector<double>(y.cast<double>()), rates);
      dydt = rates.cast<long double>();
      return;
    }
    const Vector<long double> constants = parsed_.parameters().cast<long double>();
    parsed_.compiled()->rows({&std::as_const(t), y.data(), y.data(), constants.data()},
                             {dydt.data()});
  }

  void operator()(Dual t, const Vector<Dual>& y, Vector<Dual>& dydt) override {
    parsed_(t, y, dydt);
  }

  void name_fault(double t, const Vector<double>& y, const Vector<double>& dydt) {
    const odestep::detail::ParsedEquations& text = *parsed_.text();
    odestep::Index row = 0;
    while (std::isfinite(dydt[row])) ++row;
    fault_ = row < text.first_algebraic ? text.unknowns[row] + "'" : "an algebraic equation";
    fault_ += " has no finite value here, or just ahead";
    const Numbers values = quantities(t, {y.data(), text.unknowns.size()});
    const auto first =
        std::find_if(values.begin(), values.end(), [](double x) { return !std::isfinite(x); });
    if (first != values.end()) fault_ += ", and nor has " + text.quantities[first - values.begin()];
    fault_ +=
        "; look for a division by zero, an overflow, or a root or logarithm of a negative number";
    if (text.has_energy) fault_ += ", and check that every motion has a positive kinetic energy";
    first_fault = {odestep::Status::non_finite, fault_.c_str()};
  }

  Parsed parsed_;
  std::string fault_;
};

}  // namespace

const Parsed& no_equations() {
  static const Parsed none = odestep::parse("");
  return none;
}

std::string_view TypedEquations::as_written(std::string_view name) const {
  const Key* key = parsed->text()->find(name);
  if (key == nullptr) return name;
  if (key->kind == Key::quantity) return quantities[key->index];
  return (key->kind == Key::parameter ? entry.parameters : entry.initial)[key->index].name;
}

Expected<const Field*> TypedEquations::field(std::string_view key) const {
  const Key* found = parsed->text()->find(key);
  if (found == nullptr) return unknown("parameter or initial value", key, names_of(entry.fields()));
  const auto [kind, index] = *found;
  if (kind == Key::quantity) {
    return Error{std::string(quantities[index]) +
                 " follows from the unknowns or the time, so it cannot be set"};
  }
  return &(kind == Key::parameter ? entry.parameters : entry.initial)[index];
}

Expected<Scenario> read_equations(std::string_view text) {
  const Parsed parsed = odestep::parse(text);
  if (!parsed.ok()) return error_of(parsed);
  return typed_scenario(parsed, text);
}

Scenario typed_scenario(const Parsed& equations, std::string_view source, Linkage linkage) {
  const auto parsed = std::make_shared<const Parsed>(equations);
  auto typed = std::make_shared<TypedEquations>(TypedEquations{
      .source = std::string(source),
      .entry = {.name = linkage ? "robot" : typed_model,
                .about = "your own equations",
                .parameters = fields_for(parsed->parameter_names()),
                .initial = fields_for(parsed->unknown_names()),
                .coordinates = 1,
                .energy_unit = "",
                .kind = parsed->text()->is_mechanical() ? Kind::typed_mechanical : Kind::typed},
      .quantities = {parsed->quantity_names().begin(), parsed->quantity_names().end()},
      .names_energy = parsed->text()->find("energy") != nullptr,
      .has_events = parsed->event_count() > 0,
      .has_stop = std::any_of(parsed->text()->events.begin(), parsed->text()->events.end(),
                              [](const auto& event) { return event.stops; }),
      .has_switches = !parsed->text()->first_order->switches.empty(),
      .has_algebraic_equations = parsed->optional_mass().rows() > 0,
      .is_mechanism = parsed->has_hooks(),
      .contacts = {parsed->text()->contacts.begin(), parsed->text()->contacts.end()},
      .linkage = std::move(linkage),
      .parsed = parsed});
  return Scenario{.model = std::string(typed_model), .typed = std::move(typed)};
}

Expected<const ModelEntry*> entry_of(const Scenario& scenario) {
  if (scenario.typed) return &scenario.typed->entry;
  return find_named("model", scenario.model, models());
}

Expected<TypedModel> build_typed(const Scenario& scenario) {
  const Parsed& as_written = *scenario.typed->parsed;
  const auto& text = as_written.text();
  odestep::Vec<double> constants = as_written.parameters();
  odestep::Vec<double> is_set = odestep::Vec<double>::Zero(constants.size());
  for (const auto& [name, value] : scenario.values) {
    const auto place = text->place_of(name);
    const auto* number = std::get_if<double>(&value);
    if (!place || number == nullptr) return Error{in_quotes(name) + " cannot be set to that"};
    constants[*place] = *number;
    is_set[*place] = 1;
  }
  Parsed parsed = Parsed::set_up(text, constants, is_set);
  if (!parsed.ok()) return error_of(parsed);
  if (!scenario.is_one_of_many)
    parsed = scenario.values.empty() ? as_written : parsed.specialised();
  const odestep::Vec<double> y0 = parsed.start();
  return TypedModel{std::make_unique<ParsedAsModel>(std::move(parsed)), {y0.begin(), y0.end()}};
}

Values typed_values(Model& model) {
  const Parsed& parsed = *model.equations().parsed;
  Values values;
  odestep::Index place = 0;
  for (const auto* names : {&parsed.parameter_names(), &parsed.unknown_names()}) {
    for (const std::string& name : *names) values[name] = parsed.parameters()[place++];
  }
  return values;
}

std::string typed_as_cpp(Model& model) { return odestep::emit_cpp(*model.equations().parsed); }

}  // namespace scenario
