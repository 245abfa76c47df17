// Reads users' words and numbers, and quotes them in messages.
#pragma once

#include <cstddef>
#include <odestep/files/printable.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/expected.hpp"

namespace scenario {

using Names = std::vector<std::string_view>;

using odestep::detail::files::in_quotes;
using odestep::detail::files::printable;

std::string_view trimmed(std::string_view text);

// A finite number that takes up all of `text`. `what` names it in the error.
Expected<double> read_number(std::string_view what, std::string_view text);

// Says that `name` is no known `kind` of thing, with the nearest name if one is close.
Error unknown(std::string_view kind, std::string_view name, const Names& known);

template <class Entry>
Names names_of(const std::vector<Entry>& entries) {
  Names names;
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

template <class Entry>
Expected<const Entry*> find_named(std::string_view kind, std::string_view name,
                                  const std::vector<Entry>& entries) {
  for (const Entry& entry : entries) {
    if (entry.name == name) return &entry;
  }
  return unknown(kind, name, names_of(entries));
}

}  // namespace scenario
