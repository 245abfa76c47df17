// Equations that the user has typed, in place of a model of the catalogue.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "scenario/models.hpp"

namespace scenario {

inline constexpr std::string_view typed_model = "equations";  // its name as a model

using SpacePoint = std::array<double, 3>;
using Linkage = std::function<std::vector<std::vector<SpacePoint>>(State y)>;  // as lines

// Its entry has a number for each parameter, and an initial value for each component of the state.
// They are all derived: unless one is given, it is what the text says.
struct TypedEquations {
  std::string source;
  ModelEntry entry;
  Names quantities;
  bool names_energy = false;  // which then hides a Lagrangian's
  bool has_events = false;
  bool has_stop = false;
  bool has_switches = false;
  bool has_algebraic_equations = false;
  bool is_mechanism = false;  // with constraints or contacts
  Names contacts;
  Linkage linkage;  // if it is a robot, which has no source
  // Holds the names that the rest refers to.
  std::shared_ptr<const Parsed> parsed;

  // The text's own spelling of a name, so x' for x′(0); the name itself if the text has none.
  std::string_view as_written(std::string_view name) const;
  // The parameter or initial value that a key means.
  Expected<const Field*> field(std::string_view key) const;
};

// An error has its line and column.
Expected<Scenario> read_equations(std::string_view text);

// Of equations that have no mistake.
Scenario typed_scenario(const Parsed& equations, std::string_view source, Linkage linkage = {});

// Of a typed scenario, or of one that names a model.
Expected<const ModelEntry*> entry_of(const Scenario& scenario);

struct TypedModel {
  std::unique_ptr<Model> model;
  Numbers y0;  // an algebraic unknown's is a guess
};

Expected<TypedModel> build_typed(const Scenario& scenario);

// These take a model that build_typed() has made. The values are those of the entry's fields.
Values typed_values(Model& model);
std::string typed_as_cpp(Model& model);

}  // namespace scenario
