// What the page gets back from a request: JSON, with its long lists of numbers kept beside it.
#pragma once

#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "scenario/expected.hpp"
#include "scenario/scenario.hpp"

namespace lab {

using Json = nlohmann::json;
using Reply = scenario::Expected<Json>;

// Holds the lists of one reply, which the page reads straight from memory. Unlike JSON, they can
// hold NaN and infinity.
class Lists {
 public:
  // Returns what stands for the list in the JSON. No name of a user's has a blank, as these do.
  Json add(std::span<const double> list) {
    const std::size_t first = numbers_.size();
    numbers_.insert(numbers_.end(), list.begin(), list.end());
    return {{"list from", first}, {"list to", numbers_.size()}};
  }

  void clear() { numbers_.clear(); }
  const double* data() const { return numbers_.data(); }

 private:
  scenario::Numbers numbers_;
};

}  // namespace lab
