// Compares every cell of docs/combinations.md with the function that decides what compiles.
#include <complex>
#include <cstddef>
#include <fstream>
#include <map>
#include <set>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "forms.hpp"
#include "methods.hpp"
#include "support/catch.hpp"

namespace combinations {
namespace {

using ode::detail::Misuse;
using Names = std::vector<std::string>;

/// What stands between one separator and the next, after the first.
Names fields_of(const std::string& text, char separator) {
  Names fields;
  std::istringstream stream(text.substr(text.find(separator) + 1));
  for (std::string field; std::getline(stream, field, separator);) fields.push_back(field);
  return fields;
}

Names quoted_in(const std::string& text) {
  const Names fields = fields_of(text, '`');
  Names names;
  for (std::size_t i = 0; i < fields.size(); i += 2) names.push_back(fields[i]);
  return names;
}

/// Each cell, by its method and form.
using Table = std::map<std::pair<std::string, std::string>, std::string>;

Table read_table() {
  std::ifstream page(ODESTEP_REFERENCE_DIR "/../../docs/combinations.md");
  std::string line;
  while (std::getline(page, line) && !line.starts_with("| Methods |")) continue;
  const Names columns = fields_of(line, '|');
  std::getline(page, line);  // the rule
  Table table;
  while (std::getline(page, line) && !line.empty()) {
    const Names cells = fields_of(line, '|');
    REQUIRE(cells.size() == columns.size());
    for (const std::string& method : quoted_in(cells[0])) {
      for (std::size_t i = 1; i < cells.size(); ++i) {
        for (const std::string& form : quoted_in(columns[i]))
          REQUIRE(table.emplace(std::pair(method, form), cells[i]).second);
      }
    }
  }
  return table;
}

std::string refusal_number(Misuse misuse) {
  const std::map<Misuse, std::string> numbers{{Misuse::not_separable, "(1)"},
                                              {Misuse::not_second_order, "(2)"},
                                              {Misuse::no_dae, "(3)"},
                                              {Misuse::complex_implicit, "(4)"},
                                              {Misuse::complex_model, "(5)"}};
  return numbers.contains(misuse) ? numbers.at(misuse) : "(not on the page)";
}

std::string cell_for(Misuse real, Misuse complex) {
  if (real == Misuse::none)
    return complex == real ? " yes " : " real " + refusal_number(complex) + " ";
  return complex == real ? " no " + refusal_number(real) + " " : "another refusal if complex";
}

struct MethodRow {
  std::string name;
  ode::detail::MethodNeeds needs;
};

struct FormColumn {
  std::string name;
  ode::detail::ModelFacts real;
  ode::detail::ModelFacts complex;
};

template <class Form, class State>
constexpr auto facts = ode::detail::facts_of<decltype(Form::template make<State>()), State>;

template <class Form, class T, int Size>
FormColumn column() {
  return {Form::name, facts<Form, ode::Vec<T, Size>>, facts<Form, ode::Vec<std::complex<T>, Size>>};
}

template <class... Form>
std::vector<FormColumn> columns_of(List<Form...>) {
  return {column<Form, float, 4>()...,       column<Form, float, Eigen::Dynamic>()...,
          column<Form, double, 4>()...,      column<Form, double, Eigen::Dynamic>()...,
          column<Form, long double, 4>()..., column<Form, long double, Eigen::Dynamic>()...};
}

std::vector<MethodRow> method_rows() {
  std::vector<MethodRow> rows;
  for_each_method([&]<class Method>(const char* name, Method) {
    rows.push_back({name, ode::detail::needs_of<Method>});
    if constexpr (ode::is_adaptive<Method>) {
      rows.push_back({name, ode::detail::needs_of<ode::FixedStep<Method>>});
    } else {
      rows.push_back({name, ode::detail::needs_of<ode::StepDoubling<Method>>});
    }
  });
  return rows;
}

TEST_CASE("The table of combinations says what compiles") {
  const Table table = read_table();
  std::set<Table::key_type> seen;
  const std::vector<FormColumn> columns = columns_of(Forms{});
  for (const MethodRow& method : method_rows()) {
    for (const FormColumn& form : columns) {
      INFO(method.name << " with " << form.name);
      const auto cell = table.find({method.name, form.name});
      REQUIRE(cell != table.end());
      CHECK(cell->second == cell_for(find_misuse(form.real, method.needs),
                                     find_misuse(form.complex, method.needs)));
      seen.insert(cell->first);
    }
  }
  CHECK(!table.empty());
  CHECK(seen.size() == table.size());
}

TEST_CASE("Contacts, and a tree with a loop, refuse other numbers than double at run time") {
  using State = ode::Vec<float, 4>;
  const auto check = [](const auto& model) {
    const auto run = ode::solve(model, {0, 1}, State(1, 2, 1, 2), ode::Heun{}, {.step = 0.5});
    CHECK(run.status == ode::Status::invalid_input);
    CHECK(run.message().find("needs a state of doubles") != std::string::npos);
  };
  check(form::Contacts::make<State>());
  ode::Multibody geared = form::Tree::rails();
  geared.couple(1, 0, 2);
  check(geared);
}

}  // namespace
}  // namespace combinations
