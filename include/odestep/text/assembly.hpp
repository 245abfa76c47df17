// Records the terms of a text in one graph, and takes a model's functions out of that.
#pragma once

#include <algorithm>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "../compile/record_model.hpp"
#include "../graph/subprograms.hpp"
#include "conditions.hpp"
#include "mechanism_rows.hpp"
#include "switch_events.hpp"

namespace odestep::detail {

class Assembly {
 public:
  static std::shared_ptr<const ParsedEquations> of(std::string_view text) {
    Mistake mistake;
    const Statements statements = StatementParser::read(text, mistake);
    const Symbols symbols(statements, mistake);
    Assembly assembly(statements, symbols, mistake);
    if (!mistake) assembly.record_setup();
    if (!mistake) assembly.record_run();
    return mistake ? ParsedEquations::failed(std::move(mistake)) : assembly.result_;
  }

 private:
  static constexpr const char* jump_in_mechanism =
      "beside constraints or contacts this must not jump, as if, sign, floor and mod can; write it "
      "with min, max or abs";

  enum OutputArray {
    row_outputs,
    quantity_outputs,
    energy_output,
    condition_outputs,
    jumping_outputs,
    watched_outputs,
    first_action
  };

  Assembly(const Statements& text, const Symbols& symbols, Mistake& mistake)
      : text_(text), symbols_(symbols), mistake_(mistake) {}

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
      if (const int i = model_.constant_of[k]; i >= 0) {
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
    const Index size = count(model_.components);
    const Arguments x = Arguments::inputs({0, size, count(result_->constants)});
    for (int i = 0; i < size; ++i) values_[model_.components[i]] = x.y[i];
    for (const int k : terms_.order(false)) {
      const Term& term = terms_[k];
      if (term.kind == Term::time) values_[k] = x.t;
      if (term.kind == Term::dynamics && text_.lagrangian) solve_lagrange(x);
      if (term.kind == Term::dynamics && text_.is_mechanism()) record_mechanism(x);
      if (term.kind == Term::acceleration) values_[k] = accelerations_[term.symbol];
      if (term.kind == Term::formula) values_[k] = value_in_run(k, x, values_);
    }
    if (!recording.has_failed() && !mistake_) record_outputs(x);
    const Program whole = recording.finish();
    check_size(whole.failure);
    if (!mistake_) take_functions(whole, x.sizes);
  }

  Expression value_in_run(int k, const Arguments& x, const std::vector<Expression>& values) {
    if (model_.reads[k] == 0 && model_.constant_of[k] >= 0)
      return x.parameters[model_.constant_of[k]];
    return evaluate(terms_[k], [&](const Term::Use& use) {
      return use.at_start ? x.parameters[model_.constant_of[use.term]] : values[use.term];
    });
  }

  void record_outputs(const Arguments& x) {
    Recording& recording = *Recording::current();
    const Variations variations(symbols_.first_held, x.y.size());
    const std::vector<bool> is_needed = terms_.needed_by(model_.rows);
    for (const int k : terms_.order(false)) {
      if (is_needed[k] && variations.of(values_[k]).has_instant) {
        return mistake_.note(terms_[k].place,
                             {"values that vary are equal for an instant at most, which changes "
                              "nothing; write abs(a - b) < 1e-6, or an event (dry friction that is "
                              "written with sign sticks by itself)"});
      }
    }
    if (text_.is_mechanism()) {
      refuse_jumps(variations, is_needed);
    } else {
      watch_for_impulses(variations, is_needed);
    }
    const std::vector<Expression> mixed = mixed_values(x, variations, is_needed);
    for (int i = 0; i < count(model_.rows); ++i)
      recording.output(row_outputs, i, values_[model_.rows[i]]);
    for (int i = 0; i < count(model_.quantities); ++i)
      recording.output(quantity_outputs, i, mixed[model_.quantities[i]]);
    if (!model_.events.empty() && !recording.has_failed()) record_events(mixed);
  }

  void watch(const Expression& value) {
    Recording::current()->output(watched_outputs, watched_++, value);
  }

  void watch_for_impulses(const Variations& variations, const std::vector<bool>& is_needed) {
    for (const int k : terms_.order(false)) {
      const Term& term = terms_[k];
      if (!is_needed[k] || !term.is_derivative) continue;
      const Expression& value = values_[model_.term_of(term.symbol, term.primes - 1)];
      if (variations.of(value).has_switch) watch(value);
    }
    for (const Expression& momentum : momenta_) {
      if (variations.of(momentum).has_switch) watch(momentum);
    }
    result_->first_order->continuous = watched_;
    if (variations.of(energy_).has_switch) watch(energy_);
    result_->first_order->continuous_in_state = watched_;
  }

  /// A mechanism's run does not look at what jumps on a switch, so it could not notice these.
  void refuse_jumps(const Variations& variations, const std::vector<bool>& is_needed) {
    std::vector<int> continuous;
    if (text_.lagrangian) continuous.push_back(terms_[TermGraph::dynamics].uses[0].term);
    for (const auto& sides : model_.constraints)
      continuous.insert(continuous.end(), sides.begin(), sides.end());
    for (const int k : terms_.order(false)) {
      if (is_needed[k] && terms_[k].is_derivative)
        continuous.push_back(model_.term_of(terms_[k].symbol, terms_[k].primes - 1));
    }
    for (const int k : continuous) {
      if (variations.of(values_[k]).may_jump) mistake_.note(terms_[k].place, {jump_in_mechanism});
    }
    const std::vector<bool> is_shown = terms_.needed_by(model_.quantities);
    for (const int k : terms_.order(false)) {
      if (text_.contacts.empty() || !is_shown[k] || terms_[k].kind != Term::acceleration) continue;
      mistake_.note(text_.mechanism_place(),
                    {"with contacts, no named quantity may use ", terms_.shown(k),
                     ", which depends on their modes; the run lists their forces"});
    }
  }

  /// The terms' values for output and events. Where a run slides, a force such as dry friction has
  /// the mixture of its two sides. So it is found apart, and becomes an input past the state.
  std::vector<Expression> mixed_values(const Arguments& x, const Variations& variations,
                                       const std::vector<bool>& is_needed) {
    Recording& recording = *Recording::current();
    std::vector<bool> is_read(terms_.size());
    for (const int k : model_.quantities) is_read[k] = true;
    for (const int k : terms_.order(false)) {
      if (is_needed[k]) continue;
      for (const Term::Use& use : terms_[k].uses) is_read[use.term] = true;
    }
    std::vector<Expression> mixed = values_;
    int jumping = 0;
    for (const int k : terms_.order(false)) {
      const bool may_slide =
          text_.algebraic.empty() && !text_.is_mechanism() && variations.of(values_[k]).may_slide;
      if (is_needed[k] && is_read[k] && may_slide) {
        recording.output(jumping_outputs, count(model_.rows) + jumping, values_[k]);
        mixed[k] = recording.input(rest_array, count(model_.rows) + jumping++);
      } else if (!is_needed[k] && jumping > 0 && terms_[k].kind == Term::formula) {
        mixed[k] = value_in_run(k, x, mixed);
      }
    }
    return mixed;
  }

  void solve_lagrange(const Arguments& x) {
    const std::vector<Term::Use>& uses = terms_[TermGraph::dynamics].uses;
    const Expression lagrangian = values_[uses[0].term];
    accelerations_.assign(symbols_.all.size(), 0);
    if ((model_.reads[uses[0].term] & ModelTerms::other_unknowns) != 0) {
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
    if (text_.constraints.empty()) check_masses(equations, found);
    if (text_.is_mechanism()) {
      equations.output(MechanismOutputs::force_array(), MechanismOutputs::mass_array());
    } else {
      equations.factors().solve_in_place(equations.vector.data());
    }

    energy_ = -lagrangian;
    for (int i = 0; i < count(found); ++i) {
      accelerations_[found[i]] = equations.vector[i];
      momenta_.push_back(slopes.by_velocity[i]);
      energy_ += v[i] * slopes.by_velocity[i];
    }
    Recording::current()->output(energy_output, 0, energy_);
    result_->has_energy = true;
    const auto is_steady = [&](const std::array<int, 2>& sides) {
      return ((model_.reads[sides[0]] | model_.reads[sides[1]]) & ModelTerms::time) == 0;
    };
    result_->conserves_energy =
        text_.forces.empty() && text_.contacts.empty() &&
        std::all_of(model_.constraints.begin(), model_.constraints.end(), is_steady) &&
        (model_.reads[uses[0].term] & ModelTerms::time) == 0 &&
        std::all_of(model_.events.begin(), model_.events.end(),
                    [](const auto& e) { return e.assignments.empty(); });
  }

  /// The accelerations come from its solver, as inputs past the state.
  void record_mechanism(const Arguments& x) {
    if (mistake_) return;
    const int n = symbols_.positions;
    *mechanism_ = {.sizes = {n, n, x.y.size()}, .is_from_lagrangian = text_.lagrangian.has_value()};
    accelerations_.assign(symbols_.all.size(), 0);
    RecordedDynamics point{Vec<Expression>(n)};
    for (int i = 0; i < n; ++i) {
      accelerations_[symbols_.state[i].symbol] =
          Recording::current()->input(rest_array, count(model_.rows) + i);
      if (text_.lagrangian) continue;
      point.vector[i] = values_[terms_[TermGraph::dynamics].uses[i].term];
      point.entries.push_back({i, i, 1});
    }
    if (!text_.lagrangian)
      point.output(MechanismOutputs::force_array(), MechanismOutputs::mass_array());
    const TextRows found(model_, values_, x, n, mistake_);
    if (mistake_ || Recording::current()->has_failed()) return;
    MechanismOutputs(*mechanism_).record_rows(found.rows);
    // One on velocities may drive the motion, though it has no t.
    for (Index k = 0; k < found.rows.constraints.size(); ++k)
      result_->conserves_energy &= found.rows.constraints[k].on_positions;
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

  void record_events(const std::vector<Expression>& mixed) {
    Recording& recording = *Recording::current();
    const Variations variations(symbols_.first_held, count(model_.rows));
    const Conditions conditions(variations);
    std::vector<std::pair<Expression, TextPlace>> continuous;
    for (int k = 0; k < count(model_.events) && !recording.has_failed(); ++k) {
      const int term = model_.events[k].condition;
      const TextPlace place = terms_[term].place;
      if (model_.reads[term] == 0 || values_[term].is_constant())
        return mistake_.note(place, {"this condition never changes; compare an unknown, or t"});
      if (!conditions.is_condition(values_[term]))
        return mistake_.note(place, {"this is a number; write a condition, such as x < 0"});
      const auto unmixed = conditions.trigger(values_[term]);
      if (!unmixed) {
        return mistake_.note(place, {"values that vary are equal for an instant at most, and that "
                                     "cannot be found here; write < or >"});
      }
      if (text_.is_mechanism() && !unmixed->is_smooth)
        continuous.emplace_back(unmixed->function, place);
      // However briefly a condition holds, it does so on one of its switches, or beside one.
      if (!unmixed->is_smooth && model_.reads[term] != ModelTerms::held_values)
        watch(unmixed->function);
      auto trigger = conditions.trigger(mixed[term]);
      if (!trigger) trigger = unmixed;
      result_->crossings.push_back(trigger->crossing);
      is_conjunction_.push_back(trigger->is_conjunction);
      recording.output(condition_outputs, k, trigger->function);
      for (const auto& [component, value] : model_.events[k].assignments)
        recording.output(first_action + k, component, mixed[value]);
    }
    if (continuous.empty() || recording.has_failed()) return;
    // The triggers' nodes are newer than `variations`.
    const Variations with_triggers(symbols_.first_held, count(model_.rows));
    for (const auto& [function, place] : continuous) {
      if (with_triggers.of(function).may_jump) mistake_.note(place, {jump_in_mechanism});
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
    std::vector<std::vector<Output>> arrays(first_action + model_.events.size());
    for (const auto& [array, index, node] : whole.outputs) {
      if (array < MechanismOutputs::first_array) arrays[array].push_back({0, index, node});
    }

    equations.sizes = sizes;
    equations.held = sizes.rows - symbols_.first_held;
    equations.rows = function_of(arrays[row_outputs], true);
    if (text_.is_mechanism()) {
      mechanism_->rates = std::exchange(equations.rows, {});
      MechanismOutputs(*mechanism_).take_functions(whole, equations);
      equations.mechanism = mechanism_;
    }
    equations.watched = function_of(arrays[watched_outputs], true);
    if (std::vector<Output>& jumping = arrays[jumping_outputs]; !jumping.empty()) {
      jumping.insert(jumping.begin(), arrays[row_outputs].begin(), arrays[row_outputs].end());
      result.jumping = std::make_shared<CompiledEquations>();
      result.jumping->sizes = {0, count(jumping), sizes.parameters};
      result.jumping->rows = function_of(jumping, false);
      result.jumping->find_switches();
      check_size(result.jumping->failure);
    }
    result.quantity_values = function_of(arrays[quantity_outputs], false);
    result.energy = function_of(arrays[energy_output], false);
    result.all_conditions = function_of(arrays[condition_outputs], true);
    for (int k = 0; k < count(model_.events) && nodes <= most_derived_nodes; ++k) {
      const Output condition{0, 0, arrays[condition_outputs][k].node};
      result.events.push_back({function_of({&condition, 1}, true),
                               function_of(arrays[first_action + k], true), text_.events[k].stops,
                               is_conjunction_[k], text_.events[k].condition.place.line});
    }
    if (text_.is_mechanism()) {
      const Program guards = switch_events(whole, [](int array) {
        return array == row_outputs || array == condition_outputs ||
               array >= MechanismOutputs::first_array;
      });
      check_size(guards.failure);
      Subprograms each(guards);
      for (const Output& guard : guards.outputs) {
        if (nodes > most_derived_nodes) break;
        const Output only{0, 0, guard.node};
        result.switches.push_back(equations.adopt(each.giving({&only, 1})));
        nodes += result.switches.back().program().size();
      }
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
  std::shared_ptr<ParsedEquations> result_ = std::make_shared<ParsedEquations>();
  ModelTerms model_{text_, symbols_, mistake_, *result_};
  TermGraph& terms_ = model_.graph;

  std::shared_ptr<RecordedMechanism> mechanism_ = std::make_shared<RecordedMechanism>();

  std::vector<Expression> values_;         // by term
  std::vector<bool> is_conjunction_;       // by event
  std::vector<Expression> accelerations_;  // by symbol
  std::vector<Expression> momenta_;
  Expression energy_ = 0;
  int watched_ = 0;
};

}  // namespace odestep::detail
