// The values that a text speaks of, and which needs which. Statements come in any order, so this
// finds one in which to evaluate them, and refuses a circular definition.
//
// A term is a name with its primes, or a formula without a name. If x' is neither in the state nor
// has an equation, its formula is the derivative of that of x.
#pragma once

#include <array>
#include <deque>
#include <string>
#include <utility>
#include <vector>

#include "../graph/derivatives.hpp"
#include "symbols.hpp"

namespace odestep::detail {

struct Term {
  enum Kind {
    time,
    component,
    formula,
    dynamics,     ///< Lagrange's equations. It uses the Lagrangian, and then each force.
    acceleration  ///< Which they give.
  };
  struct Use {
    int term;
    TextPlace place;
    bool at_start = false;
  };

  Kind kind = formula;
  int symbol = -1;
  int primes = 0;
  TextPlace place{};
  const Program* program = nullptr;  ///< Its inputs are the uses.
  std::vector<Use> uses{};           ///< A component uses its start, if it has one.
  bool is_expanded = false;
  bool is_derivative = false;

  /// Records its formula. A derivative drops its products with the rate of a parameter.
  Expression evaluate(const std::vector<Expression>& inputs) const {
    Recording& recording = *Recording::current();
    const auto values = recording.replay(
        *program, [&](const Node& node, const auto& a, const auto& b, const auto& c) {
          if (node.is_input()) return inputs[node.b];
          return is_derivative && node.op == Op::multiply ? slope_times(a, b)
                                                          : recording.repeat(node, a, b, c);
        });
    return recording.has_failed() ? Expression() : values[program->outputs[0].node];
  }
};

class TermGraph {
 public:
  TermGraph(const Symbols& symbols, Mistake& mistake)
      : symbols_(symbols), mistake_(mistake), named_(symbols.all.size()) {
    for (auto& orders : named_) orders.fill(-1);
    all_.push_back({.kind = Term::dynamics, .is_expanded = true});
  }

  static constexpr int dynamics = 0;

  Term& operator[](int term) { return all_[term]; }
  int size() const { return count(all_); }

  /// `place` is of the first use.
  int named(int symbol, int primes, TextPlace place) {
    if (primes > most_primes) {
      mistake_.note(place, {"this needs a derivative of ", symbols_.all[symbol].shown(),
                            " past the fourth; write the equation for the highest one"});
      primes = 0;
    }
    int& term = named_[symbol][primes];
    if (term < 0) {
      term = size();
      all_.push_back({.symbol = symbol, .primes = primes, .place = place});
    }
    return term;
  }

  int unnamed(const Formula& formula) {
    const int term = size();
    take_formula(all_.emplace_back(), formula);
    return term;
  }

  /// Adds the root to `order(at_start)`, after all that it needs. During the run a component needs
  /// nothing, and neither does a value at the start.
  void sort(int root, bool at_start) {
    if (mistake_) return;
    Sorting& sorting = sortings_[at_start ? 1 : 0];
    std::vector<Visit> path;
    const auto enter = [&](int term, TextPlace place) {
      expand(term);
      sorting.marks.resize(all_.size(), Mark::unseen);
      if (sorting.marks[term] == Mark::open) refuse_circle(path, term, place, at_start);
      if (sorting.marks[term] != Mark::unseen) return;
      sorting.marks[term] = Mark::open;
      path.push_back({term});
    };
    enter(root, {});
    while (!path.empty() && !mistake_) {
      Visit& visit = path.back();
      const Term& term = all_[visit.term];
      if (visit.next_use == term.uses.size()) {
        sorting.marks[visit.term] = Mark::done;
        sorting.order.push_back(visit.term);
        path.pop_back();
        continue;
      }
      const Term::Use use = term.uses[visit.next_use++];
      if (at_start) check_at_start(use);
      if (at_start || !use.at_start) enter(use.term, use.place);
    }
  }

  /// Refuses a value that is not known before the run.
  void check_at_start(const Term::Use& use) {
    expand(use.term);
    const Term& term = all_[use.term];
    const bool is_guess =
        term.kind == Term::component && symbols_.all[term.symbol].role == Symbol::algebraic;
    if (is_guess || term.kind == Term::acceleration) {
      mistake_.note(use.place, {"a start or a parameter needs this, but ", shown(use.term),
                                " is only found by the run; write its value out"});
    }
  }

  const std::vector<int>& order(bool at_start) const { return sortings_[at_start ? 1 : 0].order; }

  /// For each term, whether one of these needs it during the run.
  std::vector<bool> needed_by(const std::vector<int>& roots) const {
    std::vector<bool> is_needed(all_.size());
    for (const int root : roots) is_needed[root] = true;
    for (int place = count(order(false)) - 1; place >= 0; --place) {
      const int term = order(false)[place];
      for (const Term::Use& use : all_[term].uses) {
        if (is_needed[term] && !use.at_start) is_needed[use.term] = true;
      }
    }
    return is_needed;
  }

  std::string shown(int term) const {
    return symbols_.all[all_[term].symbol].shown(all_[term].primes);
  }

 private:
  static constexpr int most_primes = 4;

  enum class Mark : char { unseen, open, done };
  struct Sorting {
    std::vector<Mark> marks;
    std::vector<int> order;
  };
  struct Visit {
    int term;
    std::size_t next_use = 0;
  };

  void take_formula(Term& term, const Formula& formula) {
    term.is_expanded = true;
    term.place = formula.place;
    term.program = &formula.program;
    for (const Mention& mention : formula.mentions) {
      const Token& name = mention.token;
      const int number = symbols_.find(mention);
      const Symbol& symbol = symbols_.all[number];
      if (mention.of_time && symbol.role == Symbol::formula && !symbol.definition->target.of_time &&
          symbol.definition->formula.mentions.empty()) {
        mistake_.note(name.place,
                      {name.shown(), " is a number; for a product write ", name.shown(), "*t"});
      }
      term.uses.push_back({named(number, name.primes, name.place), name.place, mention.at_start});
    }
  }

  // NOLINTBEGIN(misc-no-recursion): once for each prime

  void expand(int number) {
    Term& term = all_[number];
    if (std::exchange(term.is_expanded, true)) return;
    const Symbol& symbol = symbols_.all[term.symbol];
    if (symbol.role == Symbol::time && term.primes == 0) {
      term.kind = Term::time;
    } else if (term.primes < symbol.order()) {
      term.kind = Term::component;
      const Assignment* start = symbol.starts[term.primes == 0 ? 0 : 1];
      if (start == nullptr && symbol.role == Symbol::held) start = symbol.definition;
      if (start == nullptr) return;
      term.place = start->target.token.place;
      term.uses.push_back({unnamed(start->formula), term.place, true});
    } else if (symbol.role == Symbol::time || symbol.role == Symbol::held) {
      Recording recording;
      recording.output(0, 0, symbol.role == Symbol::time && term.primes == 1 ? 1 : 0);
      term.program = &derived_.emplace_back(recording.finish());
    } else if (symbol.role == Symbol::coordinate && term.primes == 2) {
      term.kind = Term::acceleration;
      term.uses.push_back({dynamics, term.place});
    } else if (symbol.definition == nullptr) {
      mistake_.note(term.place, {"this needs ", shown(number), ", which no equation gives; write ",
                                 shown(number), " = ..., or do without it"});
    } else if (term.primes == symbol.order()) {
      take_formula(term, symbol.definition->formula);
    } else {
      differentiate(term);
    }
  }

  /// By the chain rule, with the rates of the uses as further uses.
  void differentiate(Term& term) {
    const int lower = named(term.symbol, term.primes - 1, term.place);
    expand(lower);
    if (mistake_) return;
    const Term& base = all_[lower];
    Recording recording(most_nodes);
    term.uses = base.uses;
    std::vector<Expression> values;
    std::vector<ForwardSweeps::Seed> seeds;
    for (const Term::Use& use : base.uses) {
      values.push_back(recording.input(0, count(values)));
      if (use.at_start) continue;
      seeds.emplace_back(values.back(), recording.input(0, count(term.uses)));
      const Term& used = all_[use.term];
      term.uses.push_back({named(used.symbol, used.primes + 1, term.place), use.place});
    }
    const Expression value = base.evaluate(values);
    term.is_derivative = true;
    recording.output(0, 0, rates_along(std::span(&value, 1), seeds)[0]);
    term.program = &derived_.emplace_back(recording.finish());
    derived_nodes_ += term.program->size() + count(term.uses);
    if (derived_nodes_ > most_derived_nodes)
      mistake_.note(term.place, {"the derivatives have over four million operations"});
  }

  // NOLINTEND(misc-no-recursion)

  void refuse_circle(const std::vector<Visit>& path, int first, TextPlace place, bool at_start) {
    std::vector<std::string> names;
    auto visit = path.begin();
    while (visit->term != first) ++visit;
    for (; visit != path.end(); ++visit) {
      const Term& term = all_[visit->term];
      const bool is_start = at_start && term.kind == Term::component;
      if (term.kind == Term::dynamics) names.emplace_back("the Lagrangian with its forces");
      if (term.symbol >= 0) names.push_back(shown(visit->term) + (is_start ? "(0)" : ""));
    }
    std::string circle = names[0] + " needs ";
    for (int k = 1; k < count(names) && circle.size() < 200; ++k)
      circle += names[k] + ", which needs ";
    mistake_.note(place, {"the definition is circular: ", circle, names[0],
                          "; solve for one of them, or write an algebraic equation as 0 = ..."});
  }

  const Symbols& symbols_;
  Mistake& mistake_;
  std::deque<Term> all_;  // references outlast growth
  std::vector<std::array<int, most_primes + 1>> named_;
  std::deque<Program> derived_;
  int derived_nodes_ = 0;
  std::array<Sorting, 2> sortings_;
};

}  // namespace odestep::detail
