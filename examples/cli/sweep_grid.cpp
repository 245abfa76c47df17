#include "cli/sweep_grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "cli/errors.hpp"
#include "cli/load.hpp"
#include "scenario/models.hpp"
#include "scenario/override.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

std::string_view without_index(std::string_view key) { return key.substr(0, key.find('[')); }

bool set_the_same_value(const std::string& a, const std::string& b) {
  if (without_index(a) != without_index(b)) return false;
  const std::size_t open = without_index(a).size();
  const auto index = [open](const std::string& key) {
    return std::strtod(&key[open + 1], nullptr);
  };
  return a.size() == open || b.size() == open || index(a) == index(b);
}

void assign(scenario::Scenario& target, const std::string& key, double value) {
  if (const auto fault = apply_override(target, fmt::format("{}={}", key, value)))
    throw BadInput("--vary: " + fault->message);
}

SweepAxis read_axis(std::string_view text, scenario::Scenario trial) {
  const std::size_t equals = text.find('=');
  const std::size_t first = text.find(':');
  const std::size_t second = text.rfind(':');
  if (std::count(text.begin(), text.end(), ':') != 2 || equals > first) {
    throw BadInput("--vary takes KEY=FROM:TO:COUNT, such as g=1:10:50, not " +
                   scenario::in_quotes(text));
  }
  const auto number = [&](const char* what, std::size_t after, std::size_t end) {
    return value_or_throw(scenario::read_number(what, text.substr(after + 1, end - after - 1)));
  };
  SweepAxis axis{
      .key = std::string(scenario::trimmed(text.substr(0, equals))),
      .from = number("--vary: FROM", equals, first),
      .to = number("--vary: TO", first, second),
      .count = read_count("--vary: COUNT", text.substr(second + 1), SweepGrid::most_members)};
  assign(trial, axis.key, axis.from);
  if (trial.typed) axis.key = trial.typed->as_written(axis.key);
  const auto* model = value_or_throw(entry_of(trial));
  for (const scenario::Field& field : model->fields()) {
    if (field.name == without_index(axis.key)) axis.unit = field.unit;
  }
  for (const scenario::Field& field : model->initial)
    axis.is_initial = axis.is_initial || field.name == without_index(axis.key);
  return axis;
}

}  // namespace

// From the ends as they were typed, and with digits to spare, so that 0.1:0.9:9 passes through 0.3
// rather than 0.30000000000000004.
double SweepAxis::at(std::size_t i) const {
  if (i == 0 || i + 1 == count) return i == 0 ? from : to;
  const auto as_typed = [](double end) {
    return std::strtold(fmt::format("{}", end).c_str(), nullptr);
  };
  const auto last = static_cast<long double>(count - 1);
  const long double low = as_typed(from) * (last - i);
  const long double sum = low + as_typed(to) * i;
  return std::abs(sum) < 1e-18L * std::abs(low) ? 0 : static_cast<double>(sum / last);
}

SweepGrid::SweepGrid(scenario::Scenario base, const std::vector<std::string>& ranges)
    : base_(std::move(base)) {
  if (ranges.size() > 2) throw BadInput("--vary can be given once or twice");
  for (const std::string& range : ranges) axes_.push_back(read_axis(range, base_));
  if (axes_.size() == 2) {
    const std::string& a = axes_[0].key;
    const std::string& b = axes_[1].key;
    if (set_the_same_value(a, b))
      throw BadInput(fmt::format("--vary: {} and {} set the same value", a, b));
  }
  if (size() > most_members) {
    throw BadInput(
        fmt::format("the sweep has {} members, and the limit is {}", size(), most_members));
  }
}

std::size_t SweepGrid::size() const {
  return axes_[0].count * (axes_.size() == 2 ? axes_[1].count : 1);
}

std::vector<std::size_t> SweepGrid::landmarks() const {
  std::vector<std::size_t> members{0};
  for (const SweepAxis& axis : axes_) {
    for (const std::size_t outer : std::exchange(members, {})) {
      for (const std::size_t i : {std::size_t{0}, axis.count / 2, axis.count - 1})
        members.push_back(outer * axis.count + i);
    }
  }
  return members;
}

std::vector<double> SweepGrid::place_of(std::size_t member) const {
  if (axes_.size() == 1) return {axes_[0].at(member)};
  return {axes_[0].at(member / axes_[1].count), axes_[1].at(member % axes_[1].count)};
}

std::string SweepGrid::describe(std::size_t member) const {
  const std::vector<double> place = place_of(member);
  std::string words;
  for (std::size_t k = 0; k < axes_.size(); ++k)
    words += fmt::format("{}{}={}", k == 0 ? "" : ", ", axes_[k].key, place[k]);
  return words;
}

scenario::Scenario SweepGrid::scenario_of(std::size_t member) const {
  const std::vector<double> place = place_of(member);
  scenario::Scenario own = base_;
  own.is_one_of_many = true;
  for (std::size_t k = 0; k < axes_.size(); ++k) assign(own, axes_[k].key, place[k]);
  return own;
}

}  // namespace cli
