// What may follow the options of a run with derivatives, beside its events.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../core/options.hpp"

namespace odestep {
namespace detail {

/// Places in a vector: a list, which may be empty, or all.
class Indices {
 public:
  Indices() = default;
  Indices(std::initializer_list<Index> places) : places_(places) {}
  Indices(std::vector<Index> places) : places_(std::move(places)) {}

  static Indices all() {
    Indices every;
    every.is_all_ = true;
    return every;
  }

  /// The list for a vector of this size, unless a place is outside it or is named twice.
  std::optional<std::vector<Index>> within(Index size) const {
    std::vector<Index> places = places_;
    if (is_all_) {
      places.resize(size);
      std::iota(places.begin(), places.end(), 0);
    }
    std::vector<char> is_named(size, 0);
    for (const Index i : places) {
      if (i < 0 || i >= size || is_named[i] != 0) return std::nullopt;
      is_named[i] = 1;
    }
    return places;
  }

 private:
  std::vector<Index> places_;
  bool is_all_ = false;
};

}  // namespace detail

/// The components of y0 and of p in which `sensitivities` differentiates, in the order of their
/// columns. Each is a list in braces or a `std::vector<Index>`, and by default has them all.
struct Columns {
  detail::Indices y0 = detail::Indices::all();
  detail::Indices p = detail::Indices::all();
};

namespace detail {

/// The last Columns among the arguments, or else all.
Columns columns_among(const auto&... extras) {
  Columns columns;
  [[maybe_unused]] const auto keep = [&]<class Extra>(const Extra& extra) {
    if constexpr (std::is_same_v<Extra, Columns>) columns = extra;
  };
  (keep(extras), ...);
  return columns;
}

/// A tuple of references to the arguments that are neither Columns nor output times. Those are
/// added to `times`.
auto set_times_apart(Times& times, const auto&... extras) {
  [[maybe_unused]] const auto keep = [&]<class Extra>(const Extra& extra) {
    if constexpr (std::is_same_v<Extra, Times>) {
      times.values.insert(times.values.end(), extra.values.begin(), extra.values.end());
      return std::tuple<>{};
    } else if constexpr (std::is_same_v<Extra, Columns>) {
      return std::tuple<>{};
    } else {
      return std::tie(extra);
    }
  };
  return std::apply([](auto... parts) { return std::tuple_cat(parts...); },
                    std::tuple<decltype(keep(extras))...>{keep(extras)...});
}

}  // namespace detail
}  // namespace odestep
