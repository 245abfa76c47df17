// Records the terms of a text in one graph, and takes a model's functions out of that.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "../compile/record_model.hpp"
#include "../graph/subprograms.hpp"
#include "conditions.hpp"
#include "parsed_equations.hpp"
#include "term_graph.hpp"

namespace odestep::detail {

class Assembly {
 public:
  static std::shared_ptr<const ParsedEquations> of(std::string_view text) {
    Mistake mistake;
    const Statements statements = StatementParser::read(text, mistake);
    const Symbols symbols(statements, mistake);
    Assembly assembly(statements, symbols, mistake);
    for (const auto stage :
         {&Assembly::find_terms, &Assembly::check_counts, &Assembly::sort_terms,
          &Assembly::find_constants, &Assembly::record_setup, &Assembly::record_run}) {
      if (!mistake) (assembly.*stage)();
    }
    return mistake ? ParsedEquations::failed(std::move(mistake)) : assembly.result_;
  }

 private:
  /// What a term depends on during the run.
  enum Reads { time = 1, coordinates = 2, other_unknowns = 4, held_values = 8 };
  enum OutputArray {
    row_outputs,
    quantity_outputs,
    energy_output,
    condition_outputs,
    first_action
  };

  struct EventTerms {
    int condition;
    std::vector<std::pair<int, int>> assignments{};  // a component, and its new value
    bool is_conjunction = false;
  };

  Assembly(const Statements& text, const Symbols& symbols, Mistake& mistake)
      : text_(text), symbols_(symbols), mistake_(mistake), terms_(symbols, mistake) {}

  int term_of(int symbol, int primes) {
    return terms_.named(symbol, primes, symbols_.all[symbol].name->place);
  }

  void find_terms() {
    // Unknown names are reported in the order of the text.
    for (const Assignment& definition : text_.definitions) {
      for (const Mention& mention : definition.formula.mentions) symbols_.find(mention);
    }
    for (const auto& [symbol, primes] : symbols_.state) {
      components_.push_back(term_of(symbol, primes));
      if (symbols_.all[symbol].role != Symbol::algebraic)
        rows_.push_back(term_of(symbol, primes + 1));
    }
    std::vector<int> residuals;
    residuals.reserve(text_.algebraic.size());
    for (const Formula& formula : text_.algebraic) residuals.push_back(terms_.unnamed(formula));
    rows_.insert(rows_.begin() + symbols_.first_algebraic, residuals.begin(), residuals.end());

    std::vector<Term::Use>& dynamics = terms_[TermGraph::dynamics].uses;
    if (text_.lagrangian)
      dynamics.push_back({terms_.unnamed(*text_.lagrangian), text_.lagrangian->place});
    for (const auto& [target, formula] : text_.forces) {
      if (symbols_.all[symbols_.find(target)].role != Symbol::coordinate) {
        mistake_.note(target.token.place,
                      {"a force acts on a Lagrangian's coordinate, and ", target.shown(),
                       " is none; put the force into its equation"});
      }
      dynamics.push_back({terms_.unnamed(formula), formula.place});
    }
    for (const WhenStatement& event : text_.events) find_event_terms(event);
  }

  void find_event_terms(const WhenStatement& event) {
    EventTerms& found = events_.emplace_back(EventTerms{terms_.unnamed(event.condition)});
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
      found.assignments.emplace_back(component, terms_.unnamed(formula));
    }
  }

  void check_counts() {
    const int unknowns = symbols_.first_held - symbols_.first_algebraic;
    if (!text_.algebraic.empty() && text_.lagrangian) {
      mistake_.note(text_.algebraic[0].place, {"a Lagrangian takes no algebraic equation; choose "
                                               "coordinates that need none"});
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
    for (int k = 1; k < count(symbols_.all); ++k) terms_.sort(term_of(k, 0), false);
    for (const int row : rows_) terms_.sort(row, false);
    // These are the formulas without a name, and whatever is named only at the start.
    for (int term = 0; term < terms_.size() && !mistake_; ++term) terms_.sort(term, false);
    if (mistake_) return;

    reads_.resize(terms_.size());
    for (const int k : terms_.order(false)) {
      const Term& term = terms_[k];
      if (term.kind == Term::time) reads_[k] = time;
      if (term.kind == Term::component) {
        const Symbol::Role role = symbols_.all[term.symbol].role;
        reads_[k] = role == Symbol::coordinate ? coordinates
                    : role == Symbol::held     ? held_values
                                               : other_unknowns;
      }
      for (const Term::Use& use : term.uses) reads_[k] |= use.at_start ? 0 : reads_[use.term];
    }
  }

  void add_constant(int term, std::string name) {
    if (constant_of_[term] >= 0) return;
    constant_of_[term] = count(result_->constants);
    result_->constants.push_back({std::move(name), terms_[term].place});
    terms_.sort(term, true);
  }

  void add_name(std::vector<std::string>& names, ParsedEquations::Key::Kind kind, int term) {
    result_->keys[key_of(terms_.shown(term))] = {kind, count(names)};
    names.push_back(terms_.shown(term));
  }

  void find_constants() {
    using Key = ParsedEquations::Key;
    constant_of_.assign(terms_.size(), -1);
    for (int k = 1; k < count(symbols_.all); ++k) {
      const Symbol& symbol = symbols_.all[k];
      const int term = term_of(k, 0);
      if (symbol.role == Symbol::held && symbol.definition != nullptr &&
          reads_[terms_[term].uses[0].term] != 0) {
        mistake_.note(symbol.name->place,
                      {symbol.shown(),
                       " follows from values that change, so no event can set it; "
                       "if this is its first value, write ",
                       symbol.shown(), "(0) = ..."});
      }
      if (symbol.role != Symbol::formula) continue;
      if (reads_[term] != 0) {
        add_name(result_->quantities, Key::quantity, term);
        quantities_.push_back(term);
      } else {
        add_name(result_->parameters, Key::parameter, term);
        add_constant(term, terms_.shown(term));
      }
    }
    for (const int term : components_) {
      add_name(result_->unknowns, Key::unknown, term);
      add_constant(term, terms_.shown(term) + "(0)");
    }
    for (const int k : terms_.order(false)) {
      for (const Term::Use& use : terms_[k].uses) {
        if (!use.at_start || terms_[k].kind == Term::component) continue;
        terms_.check_at_start(use);
        add_constant(use.term, terms_.shown(use.term) + "(0)");
      }
    }
  }

  /// `operand(use)` gives its inputs.
  static Expression evaluate(const Term& term, const auto& operand) {
    std::vector<Expression> inputs;
    inputs.reserve(term.uses.size());
    for (const Term::Use& use : term.uses) inputs.push_back(operand(use));
    return term.evaluate(inputs);
  }

  void record_setup() {
    Recording recording;
    values_.assign(terms_.size(), 0);
    for (const int k : terms_.order(true)) {
      const Term& term = terms_[k];
      Expression& value = values_[k];
      if (term.kind == Term::formula)
        value = evaluate(term, [&](const Term::Use& use) { return values_[use.term]; });
      if (term.kind == Term::component && !term.uses.empty()) value = values_[term.uses[0].term];
      if (const int i = constant_of_[k]; i >= 0) {
        value = select(recording.input(1, i) == 0, value, recording.input(0, i));
        recording.output(0, i, value);
      }
    }
    result_->setup = recording.finish();
    check_size(result_->setup.failure);
  }

  void check_size(Failure failure) {
    if (failure)
      mistake_.note({}, {"the equations have more than the limit of a million operations"});
  }

  void record_run() {
    Recording recording(most_nodes);
    const Index size = count(components_);
    const Arguments x = Arguments::inputs({0, size, count(result_->constants)});
    for (int i = 0; i < size; ++i) values_[components_[i]] = x.y[i];
    for (const int k : terms_.order(false)) {
      const Term& term = terms_[k];
      if (term.kind == Term::time) values_[k] = x.t;
      if (term.kind == Term::dynamics && text_.lagrangian) solve_lagrange(x);
      if (term.kind == Term::acceleration) values_[k] = accelerations_[term.symbol];
      if (term.kind != Term::formula) continue;
      if (reads_[k] == 0 && constant_of_[k] >= 0) {
        values_[k] = x.parameters[constant_of_[k]];
      } else {
        values_[k] = evaluate(term, [&](const Term::Use& use) {
          return use.at_start ? x.parameters[constant_of_[use.term]] : values_[use.term];
        });
      }
    }
    for (int i = 0; i < size; ++i) recording.output(row_outputs, i, values_[rows_[i]]);
    for (int i = 0; i < count(quantities_); ++i)
      recording.output(quantity_outputs, i, values_[quantities_[i]]);
    if (!events_.empty() && !recording.has_failed()) record_events();
    const Program whole = recording.finish();
    check_size(whole.failure);
    if (!mistake_) take_functions(whole, x.sizes);
  }

  void solve_lagrange(const Arguments& x) {
    const std::vector<Term::Use>& uses = terms_[TermGraph::dynamics].uses;
    const Expression lagrangian = values_[uses[0].term];
    accelerations_.assign(symbols_.all.size(), 0);
    if ((reads_[uses[0].term] & other_unknowns) != 0) {
      return mistake_.note(uses[0].place,
                           {"the Lagrangian depends on an unknown that has an equation of its own; "
                            "make that a function of t, or let it act through a force"});
    }
    std::vector<int> found;  // the coordinates' symbols
    std::vector<int> place_of(symbols_.all.size());
    for (int k = 0; k < count(symbols_.all); ++k) {
      place_of[k] = count(found);
      if (symbols_.all[k].role == Symbol::coordinate) found.push_back(k);
    }
    if (found.empty())
      return mistake_.note(uses[0].place, {"the Lagrangian has no coordinate; write q(0) = ..."});
    std::vector<Expression> variables{x.t};
    for (const int primes : {0, 1}) {
      for (const int k : found) variables.push_back(x.y[symbols_.all[k].components[primes]]);
    }
    const Expression* const v = &variables[1 + found.size()];
    const EnergyDerivatives slopes(lagrangian, variables, v);
    RecordedDynamics equations{slopes.by_position - slopes.by_velocity_and_motion,
                               slopes.by_velocities};
    for (int k = 0; k < count(text_.forces); ++k)
      equations.vector[place_of[symbols_.find(text_.forces[k].target)]] +=
          values_[uses[1 + k].term];
    if (Recording::current()->has_failed()) return;
    check_masses(equations, found);
    equations.factors().solve_in_place(equations.vector.data());

    Expression energy = -lagrangian;
    for (int i = 0; i < count(found); ++i) {
      accelerations_[found[i]] = equations.vector[i];
      energy += v[i] * slopes.by_velocity[i];
    }
    Recording::current()->output(energy_output, 0, energy);
    result_->has_energy = true;
    result_->conserves_energy =
        text_.forces.empty() && (reads_[uses[0].term] & time) == 0 &&
        std::all_of(events_.begin(), events_.end(),
                    [](const EventTerms& e) { return e.assignments.empty(); });
  }

  void check_masses(const RecordedDynamics& equations, const std::vector<int>& coordinate_symbols) {
    std::vector<bool> has_mass(coordinate_symbols.size());
    for (const auto& [i, j, mass] : equations.entries) {
      if (i == j && !mass.is(0)) has_mass[i] = true;
    }
    for (std::size_t i = 0; i < has_mass.size(); ++i) {
      if (has_mass[i]) continue;
      const Symbol& symbol = symbols_.all[coordinate_symbols[i]];
      mistake_.note(
          symbol.name->place,
          {symbol.shown(), " has a start, but the Lagrangian has no term in ", symbol.shown(1),
           "^2; add one, or for a parameter write ", symbol.shown(), " = ..."});
    }
  }

  void record_events() {
    Recording& recording = *Recording::current();
    const Conditions conditions(symbols_.first_held);
    for (int k = 0; k < count(events_) && !recording.has_failed(); ++k) {
      const int term = events_[k].condition;
      const TextPlace place = terms_[term].place;
      if (reads_[term] == 0 || values_[term].is_constant())
        return mistake_.note(place, {"this condition never changes; compare an unknown, or t"});
      if (!conditions.is_condition(values_[term]))
        return mistake_.note(place, {"this is a number; write a condition, such as x < 0"});
      const auto trigger = conditions.trigger(values_[term]);
      if (!trigger) {
        return mistake_.note(place, {"values that vary are equal for an instant at most, and that "
                                     "cannot be found here; write < or >"});
      }
      result_->crossings.push_back(trigger->crossing);
      events_[k].is_conjunction = trigger->is_conjunction;
      recording.output(condition_outputs, k, trigger->function);
      for (const auto& [component, value] : events_[k].assignments)
        recording.output(first_action + k, component, values_[value]);
    }
  }

  void take_functions(const Program& whole, ArgumentSizes sizes) {
    ParsedEquations& result = *result_;
    CompiledEquations& equations = *result.first_order;
    Subprograms parts(whole);
    int nodes = 0;
    const auto function_of = [&](std::span<const Output> outputs, bool steers_run) {
      Program program = parts.giving(outputs);
      nodes += program.size();
      for (const Node& node : program.nodes) {
        if (steers_run && node.is_input() && node.a == parameter_array)
          result.constants[node.b].steers_run = true;
      }
      return equations.adopt(std::move(program));
    };
    std::vector<std::vector<Output>> arrays(first_action + events_.size());
    for (const auto& [array, index, node] : whole.outputs)
      arrays[array].push_back({0, index, node});

    equations.sizes = sizes;
    equations.held = sizes.rows - symbols_.first_held;
    equations.rows = function_of(arrays[row_outputs], true);
    result.quantity_values = function_of(arrays[quantity_outputs], false);
    result.energy = function_of(arrays[energy_output], false);
    result.all_conditions = function_of(arrays[condition_outputs], true);
    for (int k = 0; k < count(events_) && nodes <= most_derived_nodes; ++k) {
      const Output condition{0, 0, arrays[condition_outputs][k].node};
      result.events.push_back({function_of({&condition, 1}, true),
                               function_of(arrays[first_action + k], true), text_.events[k].stops,
                               events_[k].is_conjunction, text_.events[k].condition.place.line});
    }
    result.positions = symbols_.positions;
    result.first_algebraic = symbols_.first_algebraic;
    if (!text_.algebraic.empty()) {
      Vec<double> diagonal = Vec<double>::Ones(sizes.rows);
      diagonal.segment(symbols_.first_algebraic, count(text_.algebraic)).setZero();
      equations.constant_mass = to_sparse<double>(diagonal.asDiagonal());
      equations.has_slope = false;
    }
    equations.find_switches();
    check_size(nodes > most_derived_nodes ? too_many_nodes : equations.failure);
  }

  const Statements& text_;
  const Symbols& symbols_;
  Mistake& mistake_;
  TermGraph terms_;
  std::shared_ptr<ParsedEquations> result_ = std::make_shared<ParsedEquations>();

  // These list terms.
  std::vector<int> components_;
  std::vector<int> rows_;
  std::vector<int> quantities_;
  std::vector<EventTerms> events_;

  // These have an entry for each term.
  std::vector<int> reads_;
  std::vector<int> constant_of_;
  std::vector<Expression> values_;

  std::vector<Expression> accelerations_;  // by symbol
};

}  // namespace odestep::detail
