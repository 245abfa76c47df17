// The statements of a text, before anything is known of their names.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "formula.hpp"

namespace odestep::detail {

inline constexpr std::size_t most_text_bytes = std::size_t{1} << 20;
inline constexpr std::size_t most_text_events = 1000;
inline constexpr std::size_t most_text_constraints = 500;  ///< With the contacts.

struct Assignment {
  Mention target;
  Formula formula;
};

struct WhenStatement {
  Formula condition;
  std::vector<Assignment> assignments{};
  bool stops = false;
};

struct ContactStatement {
  std::array<Formula, 2> sides;                 ///< Its gap is the first less the second.
  std::array<std::optional<Formula>, 3> law{};  ///< Restitution, friction and static friction.
  std::vector<Formula> slips{};
};

/// They refer to the text.
struct Statements {
  std::vector<Assignment> definitions;  ///< Of parameters, quantities, rates and starts.
  std::vector<Formula> algebraic;
  std::optional<Formula> lagrangian;
  std::vector<Assignment> forces;
  std::vector<WhenStatement> events;
  std::vector<std::array<Formula, 2>> constraints;  ///< Their two sides.
  std::vector<ContactStatement> contacts;

  bool is_mechanism() const { return !constraints.empty() || !contacts.empty(); }
  TextPlace mechanism_place() const {
    return (constraints.empty() ? contacts[0].sides : constraints[0])[0].place;
  }
};

class StatementParser {
 public:
  static Statements read(std::string_view text, Mistake& mistake) {
    if (text.size() > most_text_bytes) {
      mistake.note({}, {"the text is longer than the limit of 1 MiB"});
      return {};
    }
    StatementParser parser(text, mistake);
    while (!parser.in_.is_over()) {
      if (!parser.is_at_end()) parser.statement();
      parser.finish_statement();
    }
    return std::move(parser.found_);
  }

 private:
  StatementParser(std::string_view text, Mistake& mistake) : in_(text, mistake) {}

  bool is_at_end(std::size_t ahead = 0) const {
    return in_.peek(ahead).kind == Token::end_of_line || in_.peek(ahead).is(U";");
  }

  /// The first of these in the statement, or else its end.
  const Token& find(std::u32string_view symbol) const {
    std::size_t ahead = 0;
    while (!is_at_end(ahead) && !in_.peek(ahead).is(symbol)) ++ahead;
    return in_.peek(ahead);
  }

  void statement() {
    const Token& first = in_.peek();
    const bool has_colon = find(U":").is(U":");
    if (first.is_word(U"when") && (has_colon || !in_.is_defined(first.text))) {
      when();
    } else if (first.is_word(U"lagrangian") && in_.peek(1).is(U":")) {
      lagrangian();
    } else if (first.is_word(U"force") && (has_colon || in_.peek(1).kind == Token::name)) {
      force();
    } else if (first.is_word(U"constraint") && in_.peek(1).is(U":")) {
      constraint();
    } else if (first.is_word(U"contact") && in_.peek(1).is(U":")) {
      contact();
    } else if (has_colon) {
      in_.mistake.note(first.place,
                       {"a statement with a colon starts with when, lagrangian, force, "
                        "constraint or contact; a title or a comment starts with #"});
    } else if (first.is_number(0) && in_.peek(1).is(U"=")) {
      in_.take();
      in_.take();
      found_.algebraic.push_back(FormulaParser::read(in_));
    } else {
      found_.definitions.push_back(assignment());
    }
  }

  void finish_statement() {
    const Token& next = in_.peek();
    if (next.is(U",") && !refuses_decimal_comma(in_.previous(), next, in_.peek(1), in_.mistake))
      in_.mistake.note(next.place, {"a comma parts only a function's arguments; write ; here"});
    if (next.is(U")"))
      in_.mistake.note(next.place,
                       {"this bracket was never opened; write ( where it should start"});
    if (next.is(U"="))
      in_.mistake.note(next.place,
                       {"a statement has one =; start a new line, or write == to compare"});
    if (!is_at_end())
      in_.mistake.note(next.place, {"the statement should end before ", next.shown()});
    in_.take();
  }

  Assignment assignment() {
    const Token& first = in_.peek();
    if (!find(U"=").is(U"=")) {
      in_.mistake.note(first.place, {"this statement has no =; write NAME = VALUE on one line, or "
                                     "put # before a title or a comment"});
    }
    const bool is_name = first.kind == Token::name;
    Mention target = Mention::take(in_);
    if (is_name && in_.peek().is(U"(") && !target.at_start && !target.of_time) {
      in_.mistake.note(in_.peek().place,
                       {"only a start has brackets on the left, and is at t = 0; write ",
                        first.shown(), "(0) = ..., or ", first.shown(), " = ..."});
    }
    if (is_name && first.text[0] == 'd' && in_.peek().is(U"/") &&
        in_.peek(1).text.starts_with(U"d"))
      in_.mistake.note(in_.peek(1).place,
                       {"derivatives are by t; write t for your variable, as in dy/dt"});
    if (!is_name || !in_.take(U"=")) {
      in_.mistake.note(first.place,
                       {"the left side is one name, as in x'' = -k*x/m; solve for it, or write an "
                        "algebraic equation as 0 = ..."});
    }
    return {std::move(target), FormulaParser::read(in_)};
  }

  void lagrangian() {
    if (found_.lagrangian) {
      in_.mistake.note(in_.peek().place, {"line ", std::to_string(found_.lagrangian->place.line),
                                          " has the Lagrangian already; add the terms up in one"});
    }
    in_.take();
    in_.take();
    found_.lagrangian = FormulaParser::read(in_);
  }

  void force() {
    const TextPlace place = in_.take().place;
    const Token& name = in_.take();
    if (name.kind != Token::name || name.primes > 0 || !in_.take(U":"))
      in_.mistake.note(place, {"a force names its coordinate; write force x: ..."});
    Formula formula = FormulaParser::read(in_);
    found_.forces.push_back({{name}, std::move(formula)});
  }

  /// After its word and colon.
  Formula first_side() {
    if (found_.constraints.size() + found_.contacts.size() == most_text_constraints)
      in_.mistake.note(in_.peek().place, {"a text may have at most 500 constraints and contacts"});
    in_.take();
    in_.take();
    return FormulaParser::read_side(in_);
  }

  void constraint() {
    Formula left = first_side();
    if (!in_.take(U"=") && !in_.take(U"==")) {
      in_.mistake.note(in_.peek().place,
                       {"a constraint is an equation, as in constraint: x^2 + y^2 = 1; "
                        "for a bound write contact: y >= 0"});
    }
    found_.constraints.push_back({std::move(left), FormulaParser::read_side(in_)});
  }

  void contact() {
    Formula left = first_side();
    const bool is_above = in_.take(U">=") || in_.take(U">");
    if (!is_above && !in_.take(U"<=") && !in_.take(U"<"))
      in_.mistake.note(in_.peek().place, {"a contact is a bound, as in contact: y >= 0"});
    ContactStatement found{{std::move(left), FormulaParser::read_side(in_)}};
    if (!is_above) std::swap(found.sides[0], found.sides[1]);
    if (const Token& next = in_.peek();
        next.is(U"<=") || next.is(U">=") || next.is(U"<") || next.is(U">"))
      in_.mistake.note(next.place, {"a contact has one bound; write a contact for each"});
    while (in_.peek().is(U",") || FormulaParser::is_word_of_contact(in_.peek())) {
      if (in_.peek().is(U","))
        refuses_decimal_comma(in_.previous(), in_.peek(), in_.peek(1), in_.mistake);
      in_.take(U",");
      part_of_contact(found);
    }
    const TextPlace end = in_.peek().place;
    if (found.law[1].has_value() == found.slips.empty() || (found.law[2] && !found.law[1]))
      in_.mistake.note(end, {"friction has a coefficient and a slip; write friction 0.3 along x', "
                             "or friction 0.3 static 0.5 along x', z'"});
    found_.contacts.push_back(std::move(found));
  }

  void part_of_contact(ContactStatement& found) {
    const Token& word = in_.take();
    if (!FormulaParser::is_word_of_contact(word)) {
      return in_.mistake.note(word.place,
                              {"after its bound a contact may have restitution 0.5, and "
                               "friction 0.3 along x'; it has one bound"});
    }
    if (word.is_word(U"along")) {
      found.slips.push_back(FormulaParser::read_side(in_));
      const bool has_second =
          in_.peek().is_word(U"and") ||
          (in_.peek().is(U",") && !FormulaParser::is_word_of_contact(in_.peek(1)));
      if (has_second) {
        refuses_decimal_comma(in_.previous(), in_.peek(), in_.peek(1), in_.mistake);
        in_.take();
        found.slips.push_back(FormulaParser::read_side(in_));
      }
      if (found.slips.size() > 2)
        in_.mistake.note(word.place, {"a slip has at most two components"});
      return;
    }
    auto& coefficient = found.law[word.is_word(U"restitution") ? 0
                                  : word.is_word(U"friction")  ? 1
                                                               : 2];
    if (coefficient) in_.mistake.note(word.place, {word.spelling, " is given twice; remove one"});
    in_.take(U"=");
    coefficient = FormulaParser::read_side(in_);
  }

  /// Its actions are the rest of the line.
  void when() {
    const TextPlace place = in_.take().place;
    if (found_.events.size() == most_text_events)
      in_.mistake.note(place, {"a text may have at most 1000 events"});
    if (!find(U":").is(U":"))
      in_.mistake.note(place, {"a colon is missing; write when CONDITION: x = ..., or : stop"});
    WhenStatement event{FormulaParser::read(in_, true)};
    if (!in_.take(U":")) finish_statement();
    do {
      if (in_.peek().is_word(U"stop") && is_at_end(1)) {
        in_.take();
        event.stops = true;
      } else if (!is_at_end()) {
        event.assignments.push_back(assignment());
      }
    } while (in_.take(U";"));
    if (!event.stops && event.assignments.empty())
      in_.mistake.note(in_.peek().place, {"the event does nothing; write x = ... or stop here"});
    found_.events.push_back(std::move(event));
  }

  TokenStream in_;
  Statements found_;
};

}  // namespace odestep::detail
