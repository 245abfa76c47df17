// The cases of reference/models.json.
#pragma once

#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "common.hpp"

namespace test {

using Json = nlohmann::json;

inline Vector vector_of(const Json& list) {
  const auto values = list.get<std::vector<double>>();
  return Vector::Map(values.data(), static_cast<ode::Index>(values.size()));
}

/// The state in an object that has y, or q and v.
inline Vector state_of(const Json& object) {
  if (object.contains("y")) return vector_of(object["y"]);
  return ode::state(vector_of(object["q"]), vector_of(object["v"]));
}

inline void check_value(const Json& reference, double got, double expected) {
  CHECK(std::abs(got - expected) <=
        reference["tolerance"].get<double>() * (1 + std::abs(expected)));
}

inline void check_values(const Json& reference, const Vector& got, const Vector& expected) {
  REQUIRE(got.size() == expected.size());
  for (ode::Index i = 0; i < got.size(); ++i) check_value(reference, got[i], expected[i]);
}

/// Offers `check` each case of this kind, and returns how many it took.
inline int for_each_case(const std::string& kind, const std::function<bool(const Json&)>& check) {
  static const Json file = Json::parse(std::ifstream(ODESTEP_REFERENCE_DIR "/models.json"));
  int taken = 0;
  for (const Json& reference : file["cases"]) {
    INFO("case: " << reference["id"].get<std::string>());
    if (reference["kind"] == kind && check(reference)) ++taken;
  }
  return taken;
}

}  // namespace test
