// Text as people type and paste it, in plain characters.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace odestep::detail {

inline constexpr char32_t not_utf8 = 0x110000;

/// Takes the first character off a text that is not empty.
inline char32_t take_character(std::string_view& text) {
  const auto first = static_cast<unsigned char>(text[0]);
  text.remove_prefix(1);
  if (first < 0x80) return first;
  if (first < 0xC2 || first > 0xF4) return not_utf8;
  const int more = first < 0xE0 ? 1 : first < 0xF0 ? 2 : 3;
  char32_t code = first & (0x3FU >> more);
  for (int i = 0; i < more; ++i) {
    if (text.empty() || (text[0] & 0xC0) != 0x80) return not_utf8;
    code = code << 6 | (text[0] & 0x3FU);
    text.remove_prefix(1);
  }
  const char32_t least = more == 1 ? 0x80 : more == 2 ? 0x800 : 0x10000;
  return code < least || code > not_utf8 ? not_utf8 : code;
}

/// What a character stands for: itself, others, or nothing.
inline std::u32string plain_form(char32_t c) {
  // Each of the first stands for the second.
  constexpr std::pair<std::u32string_view, std::u32string_view> lookalikes[] = {
      {U"\t\f\v\x1a\u00a0\u2002\u2003\u2005\u2007\u2009\u200a\u202f\u205f\u3000", U" "},
      {U"\ufeff\u00ad\u200b\u2060\u2061", U""},
      {U"[{", U"("},
      {U"]}", U")"},
      {U"\u2212\u2010\u2011\u2013", U"-"},
      {U"\u00d7\u00b7\u22c5\u2219\u2217\u2022\u2062", U"*"},
      {U"\u00f7\u2215\u2044", U"/"},
      {U"\u2032\u2019\u2018\u02b9\u02bc\u00b4\u0307", U"'"},
      {U"\"\u2033\u201d\u201c\u0308", U"''"},
      {U"\u2264", U"<="},
      {U"\u2265", U">="},
      {U"\u2260", U"!="},
      {U"\u00b5", U"\u03bc"},  // micro and mu
      {U"\u2126", U"\u03a9"},  // ohm and Omega
      {U"\u2206", U"\u0394"},  // increment and Delta
      {U"\u1e8b", U"x'"},
      {U"\u1e8f", U"y'"},
      {U"\u1e8d", U"x''"},
      {U"\u210e", U"h"}};
  for (const auto& [forms, plain] : lookalikes) {
    if (forms.find(c) != std::u32string_view::npos) return std::u32string(plain);
  }
  // The italic letters of word processors' formulas.
  if (c >= 0x1D434 && c <= 0x1D44D) return {U'A' + (c - 0x1D434)};
  if (c >= 0x1D44E && c <= 0x1D467) return {U'a' + (c - 0x1D44E)};
  if (c >= 0x1D6FC && c <= 0x1D714) return {U'\u03b1' + (c - 0x1D6FC)};
  return {c};
}

inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }

inline bool is_letter(char32_t c) {
  constexpr std::pair<char32_t, char32_t> alphabets[] = {
      {'a', 'z'},       {'A', 'Z'},       {'_', '_'},       {0xC0, 0x24F},     // Latin
      {0x386, 0x3F5},   {0x400, 0x481},   {0x48A, 0x52F},                      // Greek, Cyrillic
      {0x1D62, 0x1D6A}, {0x1E00, 0x1EFF}, {0x2080, 0x2089}, {0x2090, 0x209C},  // with subscripts
      {0x210F, 0x2113}, {0x3041, 0x30FA}, {0x4E00, 0x9FFF}, {0xAC00, 0xD7A3}};
  return std::any_of(std::begin(alphabets), std::end(alphabets),
                     [&](const auto& range) { return c >= range.first && c <= range.second; });
}

/// The digit or sign that a superscript is, or 0.
inline char32_t lowered(char32_t c) {
  constexpr std::u32string_view raised =
      U"\u2070\u00b9\u00b2\u00b3\u2074\u2075\u2076\u2077\u2078\u2079\u207b";
  const std::size_t k = raised.find(c);
  return k == std::u32string_view::npos ? 0 : U"0123456789-"[k];
}

inline std::u32string lower_case(std::u32string word) {
  for (char32_t& c : word) c = c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
  return word;
}

/// One form for all spellings of a name with its primes. A start's "(0)" is left out.
inline std::u32string key_of(std::string_view name) {
  std::u32string key;
  while (!name.empty()) key += plain_form(take_character(name));
  std::erase(key, U' ');
  if (key.ends_with(U"(0)")) key.resize(key.size() - 3);
  return key;
}

}  // namespace odestep::detail
