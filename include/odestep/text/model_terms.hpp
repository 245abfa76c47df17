// Finds the terms that make a text's model: its state, rows, events, quantities and constants.
#pragma once

#include <array>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "parsed_equations.hpp"
#include "term_graph.hpp"

namespace odestep::detail {

class ModelTerms {
 public:
  /// What a term depends on during the run.
  enum Reads { time = 1, coordinates = 2, other_unknowns = 4, held_values = 8 };

  struct EventTerms {
    int condition;
    std::vector<std::pair<int, int>> assignments{};  // a component, and its new value
  };

  struct ContactTerms {
    std::array<int, 2> sides;
    std::array<int, 3> law{-1, -1, -1};
    std::vector<int> slips{};
  };

  TermGraph graph;

  // These list terms.
  std::vector<int> components;
  std::vector<int> rows;
  std::vector<int> quantities;
  std::vector<EventTerms> events;
  std::vector<std::array<int, 2>> constraints;
  std::vector<ContactTerms> contacts;

  // These have an entry for each term.
  std::vector<int> reads;
  std::vector<int> constant_of;

  /// Gives the result its names and constants.
  ModelTerms(const Statements& text, const Symbols& symbols, Mistake& mistake,
             ParsedEquations& result)
      : graph(symbols, mistake),
        text_(text),
        symbols_(symbols),
        mistake_(mistake),
        result_(result) {
    for (const auto stage : {&ModelTerms::find_terms, &ModelTerms::check_counts,
                             &ModelTerms::sort_terms, &ModelTerms::find_constants}) {
      if (!mistake) (this->*stage)();
    }
  }

  int term_of(int symbol, int primes) {
    return graph.named(symbol, primes, symbols_.all[symbol].name->place);
  }

 private:
  void find_terms() {
    // Unknown names are reported in the order of the text.
    for (const Assignment& definition : text_.definitions) {
      for (const Mention& mention : definition.formula.mentions) symbols_.find(mention);
    }
    for (const auto& [symbol, primes] : symbols_.state) {
      components.push_back(term_of(symbol, primes));
      if (symbols_.all[symbol].role != Symbol::algebraic)
        rows.push_back(term_of(symbol, primes + 1));
    }
    std::vector<int> residuals;
    residuals.reserve(text_.algebraic.size());
    for (const Formula& formula : text_.algebraic) residuals.push_back(graph.unnamed(formula));
    rows.insert(rows.begin() + symbols_.first_algebraic, residuals.begin(), residuals.end());

    std::vector<Term::Use>& dynamics = graph[TermGraph::dynamics].uses;
    if (text_.lagrangian)
      dynamics.push_back({graph.unnamed(*text_.lagrangian), text_.lagrangian->place});
    for (const auto& [target, formula] : text_.forces) {
      if (symbols_.all[symbols_.find(target)].role != Symbol::coordinate || !text_.lagrangian) {
        mistake_.note(target.token.place,
                      {"a force acts on a Lagrangian's coordinate, and ", target.shown(),
                       " is none; put the force into its equation"});
      }
      dynamics.push_back({graph.unnamed(formula), formula.place});
    }
    find_mechanism_terms();
    for (const WhenStatement& event : text_.events) find_event_terms(event);
  }

  /// The accelerations need them all. A point's own equations come first.
  void find_mechanism_terms() {
    const auto use = [&](const Formula& formula) {
      const int term = graph.unnamed(formula);
      graph[TermGraph::dynamics].uses.push_back({term, formula.place});
      return term;
    };
    for (const Symbol& symbol : symbols_.all) {
      if (symbol.role == Symbol::coordinate && !text_.lagrangian) use(symbol.definition->formula);
    }
    for (const auto& [left, right] : text_.constraints)
      constraints.push_back({use(left), use(right)});
    for (const auto& [sides, law, slips] : text_.contacts) {
      ContactTerms& found = contacts.emplace_back(ContactTerms{{use(sides[0]), use(sides[1])}});
      result_.contacts.push_back("line " + std::to_string(sides[0].place.line));
      for (int k = 0; k < 3; ++k) found.law[k] = law[k] ? use(*law[k]) : -1;
      for (const Formula& slip : slips) found.slips.push_back(use(slip));
    }
  }

  void find_event_terms(const WhenStatement& event) {
    EventTerms& found = events.emplace_back(EventTerms{graph.unnamed(event.condition)});
    std::unordered_set<int> assigned;
    for (const auto& [target, formula] : event.assignments) {
      const Symbol& symbol = symbols_.all[symbols_.find(target)];
      if (target.at_start || target.token.primes >= symbol.order()) {
        return mistake_.note(target.token.place,
                             {"an event cannot set ", target.shown(),
                              "; set an unknown, a parameter, or the rate of an unknown of second "
                              "order"});
      }
      const int component = symbol.components[target.token.primes];
      if (!assigned.insert(component).second) {
        mistake_.note(
            target.token.place,
            {target.shown(), " is set twice, and all assignments happen at once; join them"});
      }
      found.assignments.emplace_back(component, graph.unnamed(formula));
    }
  }

  void check_counts() {
    const int unknowns = symbols_.first_held - symbols_.first_algebraic;
    if (!text_.algebraic.empty() && (text_.lagrangian || text_.is_mechanism())) {
      mistake_.note(text_.algebraic[0].place,
                    {"a Lagrangian or a contact takes no algebraic equation; "
                     "for its coordinates write constraint: ... = ..."});
    }
    if (count(text_.algebraic) != unknowns) {
      mistake_.note(
          text_.algebraic.back().place,
          {"the algebraic equations number ", std::to_string(text_.algebraic.size()),
           ", and their unknowns ", std::to_string(unknowns),
           "; each needs one name that has a start, such as z(0) = 1, and no derivative"});
    }
    if (symbols_.first_held == 0)
      mistake_.note({1, 1}, {"there is no equation; write one such as x' = -x, with x(0) = 1"});
  }

  void sort_terms() {
    for (int k = 1; k < count(symbols_.all); ++k) graph.sort(term_of(k, 0), false);
    for (const int row : rows) graph.sort(row, false);
    // These are the formulas without a name, and whatever is named only at the start.
    for (int term = 0; term < graph.size() && !mistake_; ++term) graph.sort(term, false);
    if (mistake_) return;

    reads.resize(graph.size());
    for (const int k : graph.order(false)) {
      const Term& term = graph[k];
      if (term.kind == Term::time) reads[k] = time;
      if (term.kind == Term::component) {
        const Symbol::Role role = symbols_.all[term.symbol].role;
        reads[k] = role == Symbol::coordinate ? coordinates
                   : role == Symbol::held     ? held_values
                                              : other_unknowns;
      }
      for (const Term::Use& use : term.uses) reads[k] |= use.at_start ? 0 : reads[use.term];
    }
  }

  void add_constant(int term, std::string name) {
    if (constant_of[term] >= 0) return;
    constant_of[term] = count(result_.constants);
    result_.constants.push_back({std::move(name), graph[term].place});
    graph.sort(term, true);
  }

  void add_name(std::vector<std::string>& names, ParsedEquations::Key::Kind kind, int term) {
    result_.keys[key_of(graph.shown(term))] = {kind, count(names)};
    names.push_back(graph.shown(term));
  }

  void find_constants() {
    using Key = ParsedEquations::Key;
    constant_of.assign(graph.size(), -1);
    for (int k = 1; k < count(symbols_.all); ++k) {
      const Symbol& symbol = symbols_.all[k];
      const int term = term_of(k, 0);
      if (symbol.role == Symbol::held && symbol.definition != nullptr &&
          reads[graph[term].uses[0].term] != 0) {
        mistake_.note(symbol.name->place,
                      {symbol.shown(),
                       " follows from values that change, so no event can set it; "
                       "if this is its first value, write ",
                       symbol.shown(), "(0) = ..."});
      }
      if (symbol.role != Symbol::formula) continue;
      if (reads[term] != 0) {
        add_name(result_.quantities, Key::quantity, term);
        quantities.push_back(term);
      } else {
        add_name(result_.parameters, Key::parameter, term);
        add_constant(term, graph.shown(term));
      }
    }
    for (const int term : components) {
      add_name(result_.unknowns, Key::unknown, term);
      add_constant(term, graph.shown(term) + "(0)");
    }
    for (const int k : graph.order(false)) {
      for (const Term::Use& use : graph[k].uses) {
        if (!use.at_start || graph[k].kind == Term::component) continue;
        graph.check_at_start(use);
        add_constant(use.term, graph.shown(use.term) + "(0)");
      }
    }
  }

  const Statements& text_;
  const Symbols& symbols_;
  Mistake& mistake_;
  ParsedEquations& result_;
};

}  // namespace odestep::detail
