// The tokens as a parser reads them: one at a time, with dx/dt as the name x'.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <unordered_set>
#include <utility>
#include <vector>

#include "tokens.hpp"

namespace odestep::detail {

class TokenStream {
 public:
  TokenStream(std::string_view text, Mistake& found)
      : mistake(found), tokens_(Tokeniser(text, found).tokens) {
    if (mistake) tokens_.clear();
    tokens_.push_back({Token::end_of_line, {}});
    join_derivatives([&](std::size_t i) { return starts_statement(i); });
    for (std::size_t i = 0; i < tokens_.size(); ++i) {
      if (starts_statement(i) && (at(i + 1).is(U"=") || at(i + 1).is(U"(")))
        defined_.insert(tokens_[i].text);
    }
    // With names dx and dt of the user's own, it is a quotient.
    join_derivatives([&](std::size_t i) { return !is_defined(U"dt") || !is_defined(at(i).text); });
  }

  Mistake& mistake;

  bool is_over() const { return mistake || next_ + 1 >= tokens_.size(); }
  /// After a mistake the line seems to end, so that every loop does.
  const Token& peek(std::size_t ahead = 0) const {
    return mistake ? tokens_.back() : at(next_ + ahead);
  }
  const Token& previous() const { return at(next_ - 1); }

  const Token& take() {
    const Token& token = peek();
    ++next_;
    return token;
  }

  bool take(std::u32string_view symbol) {
    const bool is_next = peek().is(symbol);
    if (is_next) ++next_;
    return is_next;
  }

  /// Whether some statement is about this name. It then is the user's, whatever else it could mean.
  bool is_defined(const std::u32string& name) const { return defined_.contains(name); }

 private:
  const Token& at(std::size_t i) const { return tokens_[std::min(i, tokens_.size() - 1)]; }

  bool starts_statement(std::size_t i) const {
    return tokens_[i].kind == Token::name &&
           (i == 0 || at(i - 1).kind == Token::end_of_line || at(i - 1).is(U";"));
  }

  void join_derivatives(const auto& may_join) {
    std::vector<Token> joined;
    joined.reserve(tokens_.size());
    for (std::size_t i = 0; i < tokens_.size();) {
      std::size_t end = i;
      if (auto rate = derivative_at(end); rate && may_join(i)) {
        joined.push_back(std::move(*rate));
        i = end;
      } else {
        joined.push_back(tokens_[i++]);
      }
    }
    tokens_ = std::move(joined);
  }

  /// Passes over ^2, or its superscript.
  bool pass_square(std::size_t& i) const {
    const bool is_raised = at(i).kind == Token::superscript && at(i).value == 2;
    const bool is_written = (at(i).is(U"^") || at(i).is(U"**")) && at(i + 1).is_number(2);
    i += is_raised ? 1 : is_written ? 2 : 0;
    return is_raised || is_written;
  }

  /// Passes over dx/dt, d(x)/dt, dx(t)/dt, d^2x/dt^2 or d2x/dt2.
  std::optional<Token> derivative_at(std::size_t& i) const {
    if (at(i).kind != Token::name || at(i).text[0] != 'd') return {};
    const TextPlace place = at(i).place;
    Token name = at(i++);
    bool is_second = false;
    if (name.is_name(U"d")) {
      is_second = pass_square(i);
      const bool is_enclosed = at(i).is(U"(") && at(i + 2).is(U")");
      name = at(is_enclosed ? i + 1 : i);
      i += is_enclosed ? 3 : 1;
    } else {
      is_second = name.text.starts_with(U"d2");
      for (int k = 0; k < (is_second ? 2 : 1); ++k) {
        name.text.erase(0, 1);
        take_character(name.spelling);
      }
    }
    if (name.kind != Token::name || name.text.empty() || !is_letter(name.text[0])) return {};
    if (at(i).is(U"(") && at(i + 1).is_name(U"t") && at(i + 2).is(U")")) i += 3;
    if (!at(i++).is(U"/")) return {};
    const Token& below = at(i++);
    const bool fits =
        below.is_name(U"dt") ? !is_second || pass_square(i) : is_second && below.is_name(U"dt2");
    if (!fits) return {};
    name.primes += is_second ? 2 : 1;
    name.place = place;
    return name;
  }

  std::vector<Token> tokens_;
  std::unordered_set<std::u32string> defined_;
  std::size_t next_ = 0;
};

}  // namespace odestep::detail
