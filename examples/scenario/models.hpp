// The catalogue of models: their names, parameters and defaults, and how to build one.
#pragma once

#include <cstddef>
#include <memory>
#include <string_view>
#include <vector>

#include "scenario/model.hpp"
#include "scenario/scenario.hpp"
#include "scenario/words.hpp"

namespace scenario {

inline constexpr std::size_t most_coordinates = 100'000;
inline constexpr std::size_t most_matrix_rows = 1000;

enum class Shape {
  number,
  list,    // one number for each coordinate
  matrix,  // one row and one column for each coordinate
  count,   // the number of coordinates, and so the length of every list
  choice   // one of a few words
};

enum class Bound { none, not_negative, positive };

// A parameter or an initial value.
struct Field {
  std::string_view name;
  std::string_view unit;
  std::string_view about;
  Shape shape = Shape::number;
  double usual = 0;  // the default; of every entry of a list, or of a matrix's diagonal
  std::optional<double> first{};  // the default of a list's first entry, where it differs
  Bound bound = Bound::none;
  Names choices{};       // the first is the default
  bool derived = false;  // unless it is given, it has no value and follows from the others

  Numbers default_list(std::size_t length) const;
};

enum class Kind { ready, typed, typed_mechanical };

struct ModelEntry {
  std::string_view name;
  std::string_view about;
  std::vector<Field> parameters;
  std::vector<Field> initial;   // q and v, or y: the parts of the state, in order
  std::size_t coordinates = 0;  // 0 where the lists, or the parameter n, decide
  double t = 10;                // the default end time
  std::string_view energy_unit = "J";
  // Takes a valid value for every field. A shot has no Model, and so none of this.
  Expected<std::unique_ptr<Model>> (*build)(const Values&) = nullptr;
  Kind kind = Kind::ready;

  bool is_typed() const { return kind != Kind::ready; }
  bool is_shot() const { return !is_typed() && build == nullptr; }
  bool is_mechanical() const {
    return is_typed() ? kind == Kind::typed_mechanical : initial.size() == 2;
  }
  // Typed equations have the user's own units.
  std::string_view if_in_seconds(std::string_view unit = " s") const {
    return is_typed() ? "" : unit;
  }
  std::size_t default_coordinates() const;
  std::vector<Field> fields() const;  // the parameters, then the initial values
};

const std::vector<ModelEntry>& models();

}  // namespace scenario
