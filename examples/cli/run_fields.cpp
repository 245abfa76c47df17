#include "cli/run_fields.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstdlib>
#include <limits>
#include <nlohmann/json.hpp>

#include "cli/reports.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

using Fields = nlohmann::ordered_json;

double number_in(const Fields& fields, const std::string& field) {
  constexpr double absent = std::numeric_limits<double>::quiet_NaN();
  const std::string name = field.substr(0, field.find('['));
  const auto found = fields.find(name);
  if (found == fields.end()) return absent;
  if (name == field) return found->is_number() ? found->get<double>() : absent;
  const std::size_t index = std::strtoul(&field[name.size() + 1], nullptr, 10);
  const bool is_entry =
      found->is_array() && index < found->size() && field == fmt::format("{}[{}]", name, index);
  return is_entry ? (*found)[index].get<double>() : absent;
}

// An energy that a model does not define is NaN in `fields`.
scenario::Fault check_among(const Fields& fields, const std::string& field) {
  if (!std::isnan(number_in(fields, field))) return {};
  const std::string name = field.substr(0, field.find('['));
  std::vector<std::string> known;
  for (const auto& item : fields.items()) {
    if (item.value().is_array() && !item.value().empty()) {
      if (item.key() == name) {
        return scenario::Error{fmt::format("{0} is a list, so take one of {0}[0] to {0}[{1}]", name,
                                           item.value().size() - 1)};
      }
      known.push_back(item.key() + "[0]");
    } else if (!std::isnan(number_in(fields, item.key()))) {
      known.push_back(item.key());
    }
  }
  return scenario::unknown("number", field, {known.begin(), known.end()});
}

scenario::Outcome start_of(const scenario::Problem& problem) {
  scenario::Outcome start;
  start.y = problem.y0;
  return start;
}

}  // namespace

scenario::Fault check_field(const scenario::Problem& problem, const std::string& field) {
  if (problem.typed) {
    const auto column = problem.column_of(field);
    if (column) return {};
    if (!json_report::fields(problem, start_of(problem)).contains(field)) return column.error();
  }
  return check_among(json_report::fields(problem, start_of(problem)), field);
}

scenario::Fault check_field(const scenario::ShotProblem& problem, const std::string& field) {
  const scenario::Shot whole{.start = {.q = {}, .energy = 0},
                             .liftoff_time = 0,
                             .release = scenario::Shot::Release{},
                             .landing = scenario::Shot::Landing{},
                             .steps = 1};
  return check_among(json_report::fields(problem, whole), field);
}

double field_value(const scenario::Problem& problem, const scenario::Outcome& outcome,
                   const std::string& field) {
  if (problem.typed) {
    if (const auto column = problem.column_of(field))
      return problem.row(outcome.t, outcome.y)[*column];
  }
  return number_in(json_report::fields(problem, outcome), field);
}

double field_value(const scenario::ShotProblem& problem, const scenario::Shot& shot,
                   const std::string& field) {
  return number_in(json_report::fields(problem, shot), field);
}

}  // namespace cli
