// The elements of a URDF file, read with care: what is misspelt must not be passed over.
#pragma once

#include <tinyxml2.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <locale>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

#include "../core/vector.hpp"
#include "../files/printable.hpp"
#include "../files/words.hpp"

namespace odestep::detail::urdf {

using Element = tinyxml2::XMLElement;
using Words = std::initializer_list<std::string_view>;

using files::in_quotes;
using files::lower_case;

inline bool is_among(std::string_view word, Words words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

inline bool is_alike(std::string_view word, std::string_view known) {
  return word.substr(0, 2) == known.substr(0, 2) &&
         std::abs(std::ssize(word) - std::ssize(known)) <= 1;
}

inline std::string tag_of(const Element& element) { return lower_case(element.Name()); }

inline std::vector<const Element*> children_of(const Element& element) {
  std::vector<const Element*> all;
  for (const Element* child = element.FirstChildElement(); child != nullptr;
       child = child->NextSiblingElement()) {
    all.push_back(child);
  }
  return all;
}

/// Keeps the first mistake. After one, its answers are harmless.
class Elements {
 public:
  std::string mistake;

  void note(int line, Words parts) {
    if (!mistake.empty()) return;
    mistake = "line " + std::to_string(line) + ": ";
    for (const std::string_view part : parts) mistake += files::printable_message(part);
  }
  void note(const Element& element, Words parts) { note(element.GetLineNum(), parts); }

  /// Null if there is none.
  const Element* child(const Element* parent, std::string_view tag) {
    const Element* found = nullptr;
    for (const Element* each :
         parent != nullptr ? children_of(*parent) : std::vector<const Element*>{}) {
      if (tag_of(*each) != tag) continue;
      if (found != nullptr)
        note(*each, {"<", parent->Name(), "> has a second <", tag, ">; remove one"});
      found = each;
    }
    return found;
  }

  const Element* required_child(const Element& parent, std::string_view tag) {
    const Element* found = child(&parent, tag);
    if (found == nullptr) note(parent, {"this <", parent.Name(), "> has no <", tag, ">"});
    return found;
  }

  /// Null if the element or the attribute is missing.
  const char* attribute(const Element* element, std::string_view name) {
    const auto* each = element != nullptr ? element->FirstAttribute() : nullptr;
    while (each != nullptr && lower_case(each->Name()) != name) each = each->Next();
    if (each == nullptr) return nullptr;
    const std::string_view value = each->Value();
    if (value.find("${") != std::string_view::npos || value.find("$(") != std::string_view::npos)
      note(each->GetLineNum(), {in_quotes(value), needs_xacro});
    return each->Value();
  }

  std::string text(const Element* element, std::string_view name) {
    const char* value = attribute(element, name);
    if (element != nullptr && (value == nullptr || *value == '\0'))
      note(*element, {"this <", element->Name(), "> has no ", name, "=\"...\""});
    return value != nullptr ? value : "";
  }

  template <int N>
  Vec<double, N> numbers(const Element* element, std::string_view name, Vec<double, N> values) {
    const char* given = attribute(element, name);
    if (given == nullptr) return values;
    std::istringstream in(given);
    in.imbue(std::locale::classic());
    Vec<double, N> found;
    for (double& x : found) in >> x;
    if (in && (in.eof() || (in >> std::ws).eof())) return found;
    note(*element, {name, "=", in_quotes(given),
                    N == 1 ? " should be one finite number"
                           : " should be three finite numbers, with spaces between them",
                    std::string_view(given).find(',') != std::string_view::npos
                        ? "; the decimal mark is a point"
                        : ""});
    return values;
  }

  double number(const Element* element, std::string_view name, double otherwise) {
    return numbers<1>(element, name, vec(otherwise))[0];
  }

  double number(const Element* element, std::string_view name) {
    return text(element, name).empty() ? 0 : number(element, name, 0);
  }

  void allow_only(const Element* element, Words attributes) {
    const auto* each = element != nullptr ? element->FirstAttribute() : nullptr;
    for (; each != nullptr; each = each->Next()) {
      if (!is_among(lower_case(each->Name()), attributes))
        note(*element, {"the attribute ", in_quotes(each->Name()), " of <", element->Name(),
                        "> is not supported"});
    }
  }

  /// Other children are passed over, unless they look like one of these.
  void refuse_misspelt(const Element& parent, Words tags) {
    for (const Element* each : children_of(parent)) {
      const std::string tag = tag_of(*each);
      for (const std::string_view known : tags) {
        if (is_alike(tag, known) && !is_among(tag, tags))
          note(*each,
               {"<", parent.Name(), "> has no <", tag, ">; write <", known, "> if you mean that"});
      }
    }
  }

  /// The same for attributes.
  void refuse_misspelt_attributes(const Element* element, Words names) {
    const auto* each = element != nullptr ? element->FirstAttribute() : nullptr;
    for (; each != nullptr; each = each->Next()) {
      const std::string name = lower_case(each->Name());
      for (const std::string_view known : names) {
        if (is_alike(name, known) && !is_among(name, names))
          note(*element, {"<", element->Name(), "> has no attribute ", in_quotes(name), "; write ",
                          known, " if you mean that"});
      }
    }
  }

  void refuse_xacro(const Element& root) {
    std::vector<const Element*> waiting{&root};
    while (!waiting.empty()) {
      const Element& element = *waiting.back();
      waiting.pop_back();
      if (tag_of(element).starts_with("xacro:"))
        return note(element, {in_quotes(element.Name()), needs_xacro});
      const auto children = children_of(element);
      waiting.insert(waiting.end(), children.rbegin(), children.rend());
    }
  }

 private:
  static constexpr std::string_view needs_xacro =
      " is xacro that has not been expanded; run xacro on the file first";
};

}  // namespace odestep::detail::urdf
