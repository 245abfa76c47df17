// Splits equations as text into names, numbers and symbols.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdlib>
#include <string>
#include <string_view>
#include <vector>

#include "characters.hpp"
#include "mistake.hpp"

namespace odestep::detail {

inline constexpr std::size_t longest_name = 100;

struct Token {
  enum Kind { name, number, superscript, symbol, end_of_line };

  Kind kind;
  TextPlace place;
  std::u32string text{};        ///< In plain characters. A name's is without its primes,
  std::string_view spelling{};  ///< and so is this, as it was typed.
  double value = 0;
  int primes = 0;
  bool follows_space = false;

  bool is(std::u32string_view sign) const { return kind == symbol && text == sign; }
  bool is_name(std::u32string_view word) const {
    return kind == name && primes == 0 && text == word;
  }
  /// In any case of letters.
  bool is_word(std::u32string_view word) const {
    return kind == name && primes == 0 && text.size() == word.size() && lower_case(text) == word;
  }
  bool is_number(double x) const { return kind == number && value == x; }

  /// For a message.
  std::string shown() const {
    if (kind == end_of_line) return "the end of the line";
    if (kind == number && spelling.size() > 40)
      return std::string(text.begin(), text.begin() + 9) + "...";
    return std::string(spelling) + std::string(std::min(primes, 9), '\'');
  }
};

/// Every line that is not empty ends with a token of its own. The tokens refer to the text.
class Tokeniser {
 public:
  Tokeniser(std::string_view text, Mistake& mistake) : mistake_(mistake) {
    for (int line = 1; !text.empty() && !mistake; ++line) {
      const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
      read_line(text.substr(0, end), line);
      text.remove_prefix(end);
      text.remove_prefix(text.starts_with("\r\n") ? 2 : text.empty() ? 0 : 1);
    }
  }

  std::vector<Token> tokens;

 private:
  struct Character {
    char32_t code;
    int column;
    std::string_view spelling;
  };

  void read_line(std::string_view line, int number) {
    characters_.clear();
    int column = 1;
    while (!line.empty() && line[0] != '#') {
      const std::string_view before = line;
      const char32_t code = take_character(line);
      for (const char32_t plain : plain_form(code))
        characters_.push_back({plain, column, before.substr(0, before.size() - line.size())});
      if (code != 0xFEFF) ++column;
    }
    const std::size_t first = tokens.size();
    for (at_ = 0; at_ < characters_.size() && !mistake_;) {
      if (peek() == ' ') {
        ++at_;
      } else {
        read_token({number, characters_[at_].column});
      }
    }
    if (tokens.size() == first) return;
    const auto last = std::find_if(characters_.rbegin(), characters_.rend(),
                                   [](const Character& c) { return c.code != ' '; });
    tokens.push_back({Token::end_of_line, {number, last->column + 1}});
  }

  char32_t peek(std::size_t ahead = 0) const {
    return at_ + ahead < characters_.size() ? characters_[at_ + ahead].code : U' ';
  }

  void read_token(TextPlace place) {
    const std::size_t first = at_;
    Token token{Token::symbol, place};
    token.follows_space = first > 0 && characters_[first - 1].code == ' ';
    if (is_letter(peek())) {
      token.kind = Token::name;
      while (is_letter(peek()) || is_digit(peek())) ++at_;
      if (at_ - first > longest_name)
        mistake_.note(place, {"a name may have at most 100 characters"});
    } else if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) {
      token.kind = Token::number;
      token.value = read_number();
    } else if (lowered(peek()) != 0) {
      token.kind = Token::superscript;
      token.value = read_superscript(place);
    } else {
      read_symbol(place);
    }
    for (std::size_t i = first; i < at_; ++i) token.text += characters_[i].code;
    const std::string_view last = characters_[at_ - 1].spelling;
    const char* const begin = characters_[first].spelling.data();
    token.spelling = {begin, static_cast<std::size_t>(last.data() - begin) + last.size()};
    for (; token.kind == Token::name && peek() == '\''; ++at_) ++token.primes;
    if (!std::isfinite(token.value))
      mistake_.note(place, {"this number is too large; the largest is about 1.8e308"});
    tokens.push_back(std::move(token));
  }

  /// strtod gets no decimal point, since the locale would decide what that looks like.
  double read_number() {
    std::string digits;
    long exponent = 0;
    for (; is_digit(peek()); ++at_) digits += static_cast<char>(peek());
    if (peek() == '.') {
      for (++at_; is_digit(peek()); ++at_) {
        digits += static_cast<char>(peek());
        --exponent;
      }
    }
    const std::size_t signs = peek(1) == '-' || peek(1) == '+' ? 1 : 0;
    if ((peek() == 'e' || peek() == 'E') && is_digit(peek(1 + signs))) {
      const long sign = peek(1) == '-' ? -1 : 1;
      long power = 0;
      for (at_ += 1 + signs; is_digit(peek()); ++at_)
        power = std::min(10 * power + static_cast<long>(peek() - '0'), 100'000'000L);
      exponent += sign * power;
    }
    return std::strtod((digits + "e" + std::to_string(exponent)).c_str(), nullptr);
  }

  double read_superscript(TextPlace place) {
    const bool is_negative = lowered(peek()) == '-';
    if (is_negative) ++at_;
    if (!is_digit(lowered(peek())))
      mistake_.note(place, {"this exponent has no digits; write it after ^"});
    double value = 0;
    for (; is_digit(lowered(peek())); ++at_) value = 10 * value + (lowered(peek()) - '0');
    return is_negative ? -value : value;
  }

  void read_symbol(TextPlace place) {
    const std::u32string pair{peek(), peek(1)};
    for (const std::u32string_view known : {U"**", U"<=", U">=", U"==", U"!=", U"&&", U"||"}) {
      if (pair != known) continue;
      at_ += 2;
      return;
    }
    if (pair == U"//") mistake_.note(place, {"a comment starts with #, and a division is one /"});
    if (std::u32string_view(U"+-*/^()<>=,;:").find(peek()) == std::u32string_view::npos)
      refuse_character(peek(), place);
    ++at_;
  }

  void refuse_character(char32_t c, TextPlace place) {
    constexpr std::pair<char32_t, std::string_view> advice[] = {
        {not_utf8, "this is not UTF-8; save the file in that encoding"},
        {0, "this is not UTF-8; save the file in that encoding"},
        {'\'', "a prime follows a name directly, as in x'; give anything else a name first"},
        {'%', "for a remainder write mod(a, b), and start a comment with #"},
        {'|', "for a magnitude write abs(x), and between conditions write or"},
        {'&', "between conditions write and"},
        {'!', "before a condition write not"},
        {'?', "for a choice write if(condition, a, b)"},
        {'.',
         "a point belongs only in a number; write sin(x), a*b and x^2, with a statement on one "
         "line"},
        {'\\', "this is no LaTeX; write x', a/b and theta, with a statement on one line"},
        {0x221A, "for a root write sqrt(x)"},
        {0xB0, "angles are in radians; for degrees write 30*pi/180"}};
    for (const auto& [code, words] : advice) {
      if (code == c) mistake_.note(place, {words});
    }
    // Any other could steer a terminal.
    std::string shown(1, static_cast<char>(c));
    if (c <= ' ' || c > '~') {
      shown = "U+";
      for (int shift = c > 0xFFFF ? 20 : 12; shift >= 0; shift -= 4)
        shown += "0123456789ABCDEF"[c >> shift & 15];
    }
    mistake_.note(place, {"the character ", shown,
                          " has no meaning here; remove it, or put # before a comment"});
  }

  Mistake& mistake_;
  std::vector<Character> characters_;  // of the line
  std::size_t at_ = 0;
};

}  // namespace odestep::detail
