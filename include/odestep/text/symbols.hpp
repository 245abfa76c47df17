// What each name of a text is, and where the unknowns lie in the state.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "../linalg/sparse.hpp"
#include "statements.hpp"

namespace odestep::detail {

struct Symbol {
  enum Role {
    time,
    formula,       ///< A parameter or a named quantity.
    differential,  ///< It has an equation for its first or second derivative.
    coordinate,    ///< Of the Lagrangian, or of a point that has constraints or contacts.
    algebraic,
    held  ///< A parameter that an event sets. That makes it part of the state.
  };

  const Token* name = nullptr;  ///< Where it is first defined.
  Role role = formula;
  const Assignment* definition = nullptr;
  std::array<const Assignment*, 2> starts{};  ///< Of itself, and of its rate.
  bool is_assigned = false;
  std::array<int, 2> components{-1, -1};  ///< The same two, in the state.

  /// How many components it has.
  int order() const {
    if (role == differential) return definition->target.token.primes;
    return role == coordinate ? 2 : role == algebraic || role == held ? 1 : 0;
  }

  std::string shown(int primes = 0) const {
    return std::string(name != nullptr ? name->spelling : "t") + std::string(primes, '\'');
  }
};

/// The state is: the unknowns of second order, their rates, those of first order, the algebraic
/// ones, and the held parameters. Within each part the order is the text's.
class Symbols {
 public:
  struct Component {
    int symbol;
    int primes;
  };

  Symbols(const Statements& text, Mistake& mistake) : text_(text), mistake_(mistake) {
    all.push_back({.role = Symbol::time});
    numbers_[U"t"] = 0;
    for (const Assignment& definition : text.definitions) define(definition);
    for (const WhenStatement& event : text.events) {
      for (const Assignment& each : event.assignments) all[find(each.target)].is_assigned = true;
    }
    for (Symbol& symbol : all) {
      if (symbol.role != Symbol::time && !mistake) assign_role(symbol);
    }
    if (!mistake && text.is_mechanism()) find_point_mass();
    if (!mistake) lay_out();
  }

  std::vector<Symbol> all;  ///< The time comes first.
  std::vector<Component> state;
  int positions = 0;
  int first_algebraic = 0;
  int first_held = 0;

  /// An unknown name is a mistake, and counts as the time.
  int find(const Mention& mention) const {
    const auto found = numbers_.find(mention.token.text);
    if (found != numbers_.end()) return found->second;
    if (!mistake_) {
      mistake_.note(mention.token.place,
                    {mention.token.spelling, mention.of_time ? " is no known function, and" : "",
                     " is not defined; ", advice_on(mention.token)});
    }
    return 0;
  }

 private:
  void define(const Assignment& given) {
    const Token& name = given.target.token;
    if (name.text == U"t") {
      mistake_.note(name.place, {"t is the time, and runs by itself from the start of the span; "
                                 "take another name"});
    }
    if (name.primes > (given.target.at_start ? 1 : 2)) {
      mistake_.note(name.place, {"equations are of first or second order; name a rate, as in ",
                                 name.spelling, "' = v, and go on with v"});
    }
    if (mistake_) return;
    const auto [entry, is_new] = numbers_.try_emplace(name.text, count(all));
    if (is_new) all.push_back({.name = &name});
    Symbol& symbol = all[entry->second];
    const Assignment*& known =
        given.target.at_start ? symbol.starts[name.primes] : symbol.definition;
    if (known != nullptr) refuse_second(*known, given);
    known = &given;
  }

  void refuse_second(const Assignment& first, const Assignment& second) {
    const Token& a = first.target.token;
    const Token& b = second.target.token;
    const std::string line = std::to_string(a.place.line);
    const auto is_just_before = [&](const WhenStatement& event) {
      return event.condition.place.line == b.place.line - 1;
    };
    if (!mistake_ && b.place.column > 1 &&
        std::any_of(text_.events.begin(), text_.events.end(), is_just_before))
      mistake_.note(b.place, {"an event's actions all stand on its line; put ; between them"});
    if (a.primes != b.primes) {
      mistake_.note(b.place,
                    {b.spelling, " is defined twice, here and in line ", line,
                     "; for a start write ", (a.primes < b.primes ? a : b).shown(), "(0) = ..."});
    }
    mistake_.note(b.place, {second.target.shown(), " is defined twice, here and in line ", line,
                            "; remove one, or give it another name"});
  }

  void assign_role(Symbol& symbol) {
    const std::string name = symbol.shown();
    const auto& [start, rate_start] = symbol.starts;
    if (symbol.definition != nullptr && symbol.definition->target.token.primes > 0) {
      symbol.role = Symbol::differential;
    } else if (symbol.definition != nullptr) {
      symbol.role = symbol.is_assigned ? Symbol::held : Symbol::formula;
      if (const Assignment* either = start != nullptr ? start : rate_start) {
        mistake_.note(
            either->target.token.place,
            {name, " is given by line ", std::to_string(symbol.definition->target.token.place.line),
             ", so it has no start; remove this, or write ", name, "' = ... there"});
      }
      return;
    } else if (text_.lagrangian) {
      symbol.role = Symbol::coordinate;
    } else if (!text_.algebraic.empty()) {
      symbol.role = Symbol::algebraic;
    } else if (symbol.is_assigned) {
      symbol.role = Symbol::held;
    } else {
      mistake_.note(symbol.name->place, {name, " has a start but no equation; write ", name,
                                         "' = ..., or for a parameter ", name, " = ..."});
    }
    if (start == nullptr)
      mistake_.note(symbol.name->place, {name, " has no start; write ", name, "(0) = ..."});
    if (rate_start != nullptr && symbol.order() < 2) {
      mistake_.note(rate_start->target.token.place,
                    {name,
                     " is not of second order, so its rate has no start; remove this, or "
                     "write ",
                     name, "'' = ..."});
    }
  }

  /// Equations give no masses, so they serve only where there is a single one.
  void find_point_mass() {
    int found = 0;
    bool are_cartesian = true;
    for (Symbol& symbol : all) {
      if (symbol.role != Symbol::differential || symbol.order() != 2) continue;
      ++found;
      const std::u32string& name = symbol.name->text;
      are_cartesian = are_cartesian && (name == U"x" || name == U"y" || name == U"z");
      symbol.role = Symbol::coordinate;
    }
    const bool is_point = !text_.lagrangian && (found == 1 || (found > 1 && are_cartesian));
    if (!is_point && (!text_.lagrangian || found > 0)) {
      mistake_.note(text_.mechanism_place(),
                    {"the forces of constraints and contacts depend on the masses, so write the "
                     "whole motion as lagrangian: ...; equations serve only for one unknown of "
                     "second order, or for a point with x'', y'' and z''"});
    }
  }

  void lay_out() {
    const auto add = [&](int primes, const auto& belongs) {
      for (int k = 0; k < count(all); ++k) {
        if (!belongs(all[k])) continue;
        all[k].components[primes] = count(state);
        state.push_back({k, primes});
      }
      return count(state);
    };
    const auto is_second_order = [](const Symbol& x) { return x.order() == 2; };
    positions = add(0, is_second_order);
    add(1, is_second_order);
    first_algebraic =
        add(0, [](const Symbol& x) { return x.role == Symbol::differential && x.order() == 1; });
    first_held = add(0, [](const Symbol& x) { return x.role == Symbol::algebraic; });
    add(0, [](const Symbol& x) { return x.role == Symbol::held; });
  }

  std::string advice_on(const Token& unknown) const {
    const std::string name(unknown.spelling);
    if (unknown.text == U"e") return "for a power of e write exp(x)";
    for (const Symbol& symbol : all) {
      const std::u32string text = symbol.name != nullptr ? symbol.name->text : U"t";
      if (lower_case(text) == lower_case(unknown.text))
        return "write " + symbol.shown() + " if you mean that, or define it as " + name + " = ...";
      if (!unknown.text.starts_with(text)) continue;
      const auto rest = numbers_.find(unknown.text.substr(text.size()));
      if (rest != numbers_.end())
        return "for a product write " + symbol.shown() + "*" + all[rest->second].shown();
    }
    const bool needs_no_equation = text_.lagrangian || !text_.algebraic.empty();
    return "write " + name + " = ... for a parameter, or " +
           (needs_no_equation ? "" : name + "' = ... and ") + name + "(0) = ... for an unknown";
  }

  const Statements& text_;
  Mistake& mistake_;
  std::unordered_map<std::u32string, int> numbers_;
};

}  // namespace odestep::detail
