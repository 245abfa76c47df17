// Reads one expression, by recursive descent, straight into a graph. From loosest to tightest:
//
//   or,  and,  not,  comparisons,  + -,  * /,  a sign,  ^ (from the right),  superscripts
//
// A condition is the number 1 or 0.
#pragma once

#include <array>
#include <numbers>
#include <string>
#include <vector>

#include "functions.hpp"
#include "token_stream.hpp"

namespace odestep::detail {

inline constexpr int deepest_nesting = 100;

/// A name where it is used, or defined.
struct Mention {
  Token token;
  bool at_start = false;  ///< As in x(0).
  bool of_time = false;   ///< As in x(t).

  static Mention take(TokenStream& in) {
    Mention mention{in.take()};
    if (in.peek().is(U"(") && in.peek(2).is(U")")) {
      mention.at_start = in.peek(1).is_number(0);
      mention.of_time = in.peek(1).is_name(U"t");
    }
    for (int i = 0; i < 3 && (mention.at_start || mention.of_time); ++i) in.take();
    return mention;
  }

  std::string shown() const { return token.shown() + (at_start ? "(0)" : ""); }
};

/// The program has an input for each mention, and one output.
struct Formula {
  TextPlace place;
  Program program{};
  std::vector<Mention> mentions{};
};

/// For a comma that has just been passed: whether it stands between digits, as a decimal comma
/// does.
inline bool refuses_decimal_comma(const Token& before, const Token& comma, const Token& after,
                                  Mistake& mistake) {
  if (before.kind != Token::number || after.kind != Token::number || comma.follows_space ||
      after.follows_space) {
    return false;
  }
  const std::string as_thousands = " or " + before.shown() + after.shown();
  mistake.note(comma.place,
               {"the decimal mark is a point, and thousands have no mark; write ", before.shown(),
                ".", after.shown(), after.text.size() == 3 ? as_thousands : ""});
  return true;
}

// NOLINTBEGIN(misc-no-recursion): to a depth of deepest_nesting

class FormulaParser {
 public:
  /// In a condition, as within brackets, = means ==.
  static Formula read(TokenStream& in, bool is_condition = false) {
    Recording recording(most_nodes);
    FormulaParser parser(in, is_condition);
    recording.output(0, 0, parser.disjunction());
    parser.formula_.program = recording.finish();
    return std::move(parser.formula_);
  }

  /// Up to a comparison, or to one of the words of a contact.
  static Formula read_side(TokenStream& in) {
    Recording recording(most_nodes);
    FormulaParser parser(in, false);
    parser.is_side_ = true;
    recording.output(0, 0, parser.sum());
    parser.formula_.program = recording.finish();
    return std::move(parser.formula_);
  }

  static bool is_word_of_contact(const Token& token) {
    return token.is_word(U"restitution") || token.is_word(U"friction") ||
           token.is_word(U"static") || token.is_word(U"along");
  }

 private:
  FormulaParser(TokenStream& in, bool is_condition)
      : in_(in), formula_{in.peek().place}, brackets_(is_condition ? 1 : 0) {}

  static Expression number_of(const Condition& condition) { return select(condition, 1, 0); }

  bool take_word(std::u32string_view word) {
    const bool is_next = in_.peek().is_word(word) && !in_.is_defined(in_.peek().text);
    if (is_next) in_.take();
    return is_next;
  }

  Expression disjunction() {
    Expression x = conjunction();
    while (take_word(U"or") || in_.take(U"||")) x = number_of(x != 0 || conjunction() != 0);
    return x;
  }

  Expression conjunction() {
    Expression x = negation();
    while (take_word(U"and") || in_.take(U"&&")) x = number_of(x != 0 && negation() != 0);
    return x;
  }

  Expression negation() {
    int count = 0;
    while (take_word(U"not")) ++count;
    Expression x = comparison();
    for (; count > 0; --count) x = number_of(x == 0);
    return x;
  }

  /// As in mathematics, a < b < c is a < b and b < c.
  Expression comparison() {
    Expression left = sum();
    if (!is_relation(in_.peek())) return left;
    Condition all = true;
    while (is_relation(in_.peek())) {
      const Token& relation = in_.take();
      const Expression right = sum();
      all = all && compare(relation, left, right);
      left = right;
    }
    return number_of(all);
  }

  bool is_relation(const Token& token) const {
    return token.is(U"<") || token.is(U"<=") || token.is(U">") || token.is(U">=") ||
           token.is(U"==") || token.is(U"!=") || (token.is(U"=") && brackets_ > 0);
  }

  static Condition compare(const Token& relation, const Expression& a, const Expression& b) {
    if (relation.is(U"<")) return a < b;
    if (relation.is(U"<=")) return a <= b;
    if (relation.is(U">")) return a > b;
    if (relation.is(U">=")) return a >= b;
    return relation.is(U"!=") ? a != b : a == b;
  }

  Expression sum() {
    Expression x = product();
    while (in_.peek().is(U"+") || in_.peek().is(U"-")) {
      const bool adds = in_.take().is(U"+");
      const Expression term = product();
      x = adds ? x + term : x - term;
    }
    return x;
  }

  Expression product() {
    Expression x = signed_power();
    while (in_.peek().is(U"*") || in_.peek().is(U"/")) {
      refuse_lost_superscript();
      const bool multiplies = in_.take().is(U"*");
      const Expression factor = signed_power();
      x = multiplies ? x * factor : x / factor;
    }
    return x;
  }

  /// A page's 1.5 times ten to the -3 is pasted with its exponent on the line.
  void refuse_lost_superscript() {
    if (in_.previous().kind == Token::number && in_.peek().spelling == "\xc3\x97" &&
        in_.peek(1).is_number(10) && in_.peek(2).is(U"-") && !in_.peek(2).follows_space &&
        in_.peek(3).kind == Token::number) {
      in_.mistake.note(in_.peek(2).place, {"for a power of ten write 10^-", in_.peek(3).shown(),
                                           ", and for a difference put a space before the minus"});
    }
  }

  Expression signed_power() {
    if (depth_ > deepest_nesting) {
      in_.mistake.note(in_.peek().place,
                       {"brackets and powers may be nested 100 deep; give the parts names"});
    }
    bool is_negative = false;
    while (in_.peek().is(U"-") || in_.peek().is(U"+"))
      is_negative = is_negative != in_.take().is(U"-");
    ++depth_;
    Expression x = operand();
    if (in_.peek().kind == Token::superscript) x = power(x, in_.take().value);
    if (!is_side_ || !is_word_of_contact(in_.peek())) refuse_missing_operator();
    if (in_.take(U"^") || in_.take(U"**")) x = power(x, signed_power());
    --depth_;
    return is_negative ? -x : x;
  }

  Expression operand() {
    const Token& token = in_.peek();
    if (token.kind == Token::number) return in_.take().value;
    if (token.kind == Token::name) return named();
    if (token.is(U"(")) {
      std::array<Expression, 3> inside;
      arguments("a pair of brackets", 1, inside);
      return inside[0];
    }
    in_.mistake.note(token.place, {"a number, a name or ( is missing before ", token.shown()});
    return 0;
  }

  Expression named() {
    const Token& token = in_.peek();
    const bool is_users = in_.is_defined(token.text);
    const TextFunction* function =
        token.primes == 0 ? find_function(lower_case(token.text)) : nullptr;
    const bool is_called = in_.peek(1).is(U"(");
    // A name of the user's is still called as the function that it hides, but for x(0) and x(t).
    const bool may_be_mention =
        in_.peek(3).is(U")") && (in_.peek(2).is_number(0) || in_.peek(2).is_name(U"t"));
    if (function != nullptr && is_called && !(is_users && may_be_mention)) {
      std::array<Expression, 3> x;
      arguments(in_.take().spelling, function->arguments, x);
      return function->apply(x.data());
    }
    if (function != nullptr && !is_users) refuse_missing_brackets();
    if (!is_users && (token.is_word(U"pi") || token.is_name(U"\u03c0"))) {
      in_.take();
      return std::numbers::pi;
    }
    formula_.mentions.push_back(Mention::take(in_));
    return Recording::current()->input(0, static_cast<int>(formula_.mentions.size()) - 1);
  }

  /// From the opening bracket to the closing one.
  void arguments(std::string_view owner, int wanted, std::array<Expression, 3>& x) {
    const TextPlace opening = in_.take().place;
    ++brackets_;
    Mistake decimal_comma;
    int given = 0;
    while (true) {
      x[std::min(given++, 2)] = disjunction();
      if (!in_.peek().is(U",")) break;
      refuses_decimal_comma(in_.previous(), in_.peek(), in_.peek(1), decimal_comma);
      in_.take();
    }
    --brackets_;
    if (given == 2 && owner == "log")
      in_.mistake.note(
          opening,
          {"log takes 1 value; for a base b write log(x)/log(b), and for a decimal mark a point"});
    if (given > wanted && decimal_comma)
      in_.mistake.note(decimal_comma.place, {decimal_comma.words});
    if (!in_.take(U")"))
      in_.mistake.note(opening, {"this bracket is never closed; write ) where it should end"});
    if (given != wanted) {
      in_.mistake.note(
          opening, {owner, " takes ", std::to_string(wanted), wanted == 1 ? " value" : " values",
                    ", not ", std::to_string(given)});
    }
  }

  void refuse_missing_brackets() {
    const Token& name = in_.peek();
    const Token& next = in_.peek(1);
    if ((next.kind == Token::superscript && next.value == -1) ||
        (next.is(U"^") && in_.peek(2).is(U"-")))
      in_.mistake.note(name.place,
                       {"the inverses are asin, acos and atan; for a reciprocal write 1/",
                        name.spelling, "(x)"});
    const bool is_squared = next.kind == Token::superscript || next.is(U"^") || next.is(U"**");
    in_.mistake.note(name.place,
                     {"a function takes its argument in brackets; write ", name.spelling, "(",
                      next.kind == Token::name || next.kind == Token::number ? next.shown() : "x",
                      is_squared ? ")^2" : ")"});
  }

  /// What looks like a product, but is seldom meant as one.
  void refuse_other_notation(const Token& last, const Token& next) {
    if (last.kind == Token::number && next.kind == Token::number && next.text.size() >= 3)
      in_.mistake.note(next.place,
                       {"thousands have no mark; remove the space, or for a product write *"});
    if (last.kind == Token::number && next.is_word(U"x10"))
      in_.mistake.note(next.place, {"for a power of ten write 1.5e-3, or 1.5*10^-3"});
    if (next.is_word(U"if") && !in_.peek(1).is(U"("))
      in_.mistake.note(next.place, {"for a choice write if(condition, a, b)"});
    if (last.kind == Token::name && in_.is_defined(last.text) && next.is(U"(") &&
        in_.peek(1).is_name(U"t") && in_.peek(2).is(U"-")) {
      in_.mistake.note(
          next.place,
          {"there are no delays, so a name has only its present value; for a product write ",
           last.shown(), "*("});
    }
  }

  void refuse_missing_operator() {
    const Token& last = in_.previous();
    const Token& next = in_.peek();
    const bool is_operator =
        (next.is_word(U"and") || next.is_word(U"or")) && !in_.is_defined(next.text);
    if (next.kind == Token::end_of_line || is_operator) return;
    if (next.kind == Token::symbol && !next.is(U"(")) return;
    refuse_other_notation(last, next);
    if (last.kind == Token::name && next.is(U"(") && !in_.is_defined(last.text) &&
        !last.is_name(U"t") && !last.is_word(U"pi") && !last.is_name(U"\u03c0")) {
      in_.mistake.note(last.place, {"there is no function ", last.shown(),
                                    "; those known include sin, asin, exp, log, sqrt and abs"});
    }
    if (next.kind == Token::name && last.kind != Token::name && !in_.is_defined(next.text) &&
        next.follows_space && find_function(next.text) == nullptr && !next.is_name(U"t") &&
        !next.is_word(U"pi") && !next.is_name(U"\u03c0")) {
      in_.mistake.note(next.place, {"an operator is missing before ", next.shown(),
                                    "; if that is a unit or a comment, put # before it"});
    }
    in_.mistake.note(next.place, {"an operator is missing; for a product write ", last.shown(), "*",
                                  next.shown()});
  }

  TokenStream& in_;
  Formula formula_;
  int brackets_;
  int depth_ = 0;
  bool is_side_ = false;
};

// NOLINTEND(misc-no-recursion)

}  // namespace odestep::detail
