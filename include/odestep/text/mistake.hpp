// What is wrong with a text, and where.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace odestep::detail {

/// Both count from 1, the column in characters. Line 0 is the text as a whole.
struct TextPlace {
  int line = 0;
  int column = 0;
};

/// Only the first counts, since the later ones mostly follow from it.
struct Mistake {
  TextPlace place;
  std::string words;

  explicit operator bool() const { return !words.empty(); }

  void note(TextPlace at, std::initializer_list<std::string_view> parts) {
    if (*this) return;
    place = at;
    for (const std::string_view part : parts) words += part;
  }

  std::string message() const {
    if (place.line == 0) return words;
    return "line " + std::to_string(place.line) + ", column " + std::to_string(place.column) +
           ": " + words;
  }
};

}  // namespace odestep::detail
