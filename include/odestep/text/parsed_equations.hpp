// All that `parse` has made of a text. It does not change once it is shared.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "../compile/filippov_rows.hpp"
#include "../compile/recorded_mechanism.hpp"
#include "../solve/events/event.hpp"
#include "characters.hpp"
#include "mistake.hpp"

namespace odestep::detail {

/// Each function takes the time, the whole state as `rest_array`, and the constants.
struct ParsedEquations {
  /// A number that is fixed for a run: first the parameters, then the starts, and then any other
  /// values at the start that the text names.
  struct Constant {
    std::string name;
    TextPlace place;
    bool steers_run = false;
  };

  struct Key {
    enum Kind { parameter, unknown, quantity } kind;
    int index;
  };

  struct When {
    Function condition;
    Function action;  ///< Its outputs are the components that it sets.
    bool stops;
    bool is_conjunction;
    int line;
  };

  static std::shared_ptr<const ParsedEquations> failed(Mistake found) {
    auto text = std::make_shared<ParsedEquations>();
    text->mistake = std::move(found);
    text->first_order->failure =
        refuse("the equations have a mistake, which their message() names");
    return text;
  }

  Mistake mistake;
  std::vector<std::string> parameters;
  std::vector<std::string> unknowns;
  std::vector<std::string> quantities;
  std::vector<std::string> contacts;
  std::unordered_map<std::u32string, Key> keys;

  std::vector<Constant> constants;
  /// From the constants, and whether each has been set, it gives the constants.
  Program setup;

  std::shared_ptr<CompiledEquations> first_order = std::make_shared<CompiledEquations>();
  Index positions = 0;  ///< The unknowns of second order.
  Index first_algebraic = 0;
  Function quantity_values;
  /// If the quantities or events read values that jump at a switch, its rows are the model's and
  /// then those values. Their functions then take a state that is `extended` by them.
  std::shared_ptr<CompiledEquations> jumping;

  bool has_energy = false;
  bool conserves_energy = false;
  Function energy;

  std::vector<When> events;
  std::vector<Crossing> crossings;
  Function all_conditions;
  /// For a mechanism: each rises through zero just past a switch. They come in pairs, for its two
  /// ways.
  std::vector<Function> switches;

  const Function& rates() const {
    return first_order->mechanism ? first_order->mechanism->rates : first_order->rows;
  }

  Index first_start() const { return std::ssize(parameters); }
  bool is_mechanical() const { return positions > 0 && 2 * positions == std::ssize(unknowns); }

  /// Null if there is no such name.
  const Key* find(std::string_view name) const {
    const auto found = keys.find(key_of(name));
    return found != keys.end() ? &found->second : nullptr;
  }

  /// Among the constants, that of a parameter or of an unknown's start.
  std::optional<Index> place_of(std::string_view name) const {
    const Key* key = find(name);
    if (key == nullptr || key->kind == Key::quantity) return {};
    return key->index + (key->kind == Key::unknown ? first_start() : 0);
  }

  /// The constants, of which those that are set are given.
  template <class T>
  Vec<T> complete(const Vec<T>& given, const Vec<double>& is_set) const {
    const Vec<T> flags = is_set.unaryExpr([](double flag) { return T(flag); });
    Vec<T> all(given.size());
    const std::array from{given.data(), flags.data()};
    T* const to = all.data();
    interpret<T>(setup, from.data(), &to);
    return all;
  }

  template <class T>
  Vec<T> extended(const T& t, const T* y, const Vec<T>& values) const {
    const Index size = first_order->sizes.rows;
    Vec<T> all(jumping->sizes.rows);
    jumping->rows({&t, y, y, values.data()}, {all.data()});
    std::copy_n(y, size, all.data());
    // Runs with other scalars do not slide.
    if constexpr (constexpr int lanes = lanes_in<T>; lanes > 0) {
      using Lanes = Eigen::Matrix<double, lanes, Dynamic>;
      Eigen::Map<Lanes> states(numbers_of(all.data()), lanes, all.size());
      const Eigen::Map<const Lanes> numbers(numbers_of(values.data()), lanes, values.size());
      Vec<double> rows(all.size());
      for (int lane = 0; lane < lanes; ++lane) {
        const Vec<double> state = states.row(lane);
        const Vec<double> own = numbers.row(lane);
        FilippovRows::at(*jumping, {numbers_of(&t)[lane], state.data(), state.data(), own.data()},
                         rows.data());
        for (Index i = size; i < all.size(); ++i) states(lane, i) = rows[i];
      }
    }
    return all;
  }

  /// A function of the state itself, which is the same unless the run slides.
  Program unextended(const Function& function) const {
    if (!jumping) return function.program();
    Recording recording;
    const Arguments x = Arguments::inputs(first_order->sizes);
    const Vec<Expression> all = extended(x.t, x.y.data(), x.parameters);
    recording.rewrite(function.program(), [&](const Node& node, const auto&... operands) {
      const bool is_state = node.is_input() && node.a == rest_array;
      return is_state ? all[node.b] : recording.repeat(node, operands...);
    });
    return recording.finish();
  }

  /// A start that is not finite, or a constant that is NaN and would steer the run.
  Mistake check(const Vec<double>& values) const {
    Mistake found;
    for (Index i = 0; i < values.size(); ++i) {
      if (isfinite(values[i])) continue;
      const bool is_start = i >= first_start() && i < first_start() + std::ssize(unknowns);
      if (is_start || (isnan(values[i]) && constants[i].steers_run)) {
        found.note(constants[i].place,
                   {constants[i].name,
                    " is not a finite number; look for a division by zero, or a "
                    "root or logarithm of a negative number"});
      }
    }
    return found;
  }

  /// The equations with these constants built in, which is quicker. Those that follow from any at
  /// the places `varied` stay open.
  std::shared_ptr<const CompiledEquations> specialised(const Vec<double>& values,
                                                       const std::vector<Index>& varied) const {
    if (first_order->mechanism) return first_order;
    const auto follows = setup.reached_from([&](const Node& node) {
      return node.is_input() && std::count(varied.begin(), varied.end(), node.b) > 0;
    });
    std::vector<char> is_open(constants.size());
    for (const Output& output : setup.outputs) is_open[output.index] = follows[output.node];

    auto equations = std::make_shared<CompiledEquations>();
    equations->sizes = {0, first_order->sizes.rows, first_order->sizes.parameters};
    equations->held = first_order->held;
    equations->constant_mass = first_order->constant_mass;
    equations->has_slope = first_order->has_slope;
    take_functions(*equations, [&](const Node& input) {
      if (input.a == parameter_array && is_open[input.b] == 0) return Expression(values[input.b]);
      return Recording::current()->input(input.a, input.b);
    });
    return equations->failure ? first_order : equations;
  }

  /// As q'' = a(t, q, v), if it is mechanical.
  const std::shared_ptr<const CompiledEquations>& second_order() const {
    return forms_.get<>([&]() -> std::shared_ptr<const CompiledEquations> {
      auto equations = std::make_shared<CompiledEquations>();
      equations->sizes = {positions, positions, first_order->sizes.parameters};
      equations->mechanism = first_order->mechanism;
      const auto half = static_cast<int>(positions);
      take_functions(*equations, [&](const Node& input) {
        Recording& recording = *Recording::current();
        if (input.a != rest_array) return recording.input(input.a, input.b);
        return recording.input(input.b < half ? position_array : rest_array, input.b % half);
      });
      return equations;
    });
  }

 private:
  /// Gives other equations their rows, which are the last of ours, and what we watch. Each input
  /// becomes replace(input).
  void take_functions(CompiledEquations& equations, const auto& replace) const {
    const auto rewritten = [&](const Function& function, Index first) {
      Recording recording;
      const auto values =
          recording.replay(function.program(), [&](const Node& node, const auto&... operands) {
            return node.is_input() ? replace(node) : recording.repeat(node, operands...);
          });
      for (const auto& [array, index, node] : function.program().outputs) {
        if (index >= first) recording.output(array, index - static_cast<int>(first), values[node]);
      }
      return equations.adopt(recording);
    };
    equations.rows = rewritten(first_order->rows, equations.sizes.positions);
    equations.watched = rewritten(first_order->watched, 0);
    equations.continuous = first_order->continuous;
    equations.continuous_in_state = first_order->continuous_in_state;
    equations.find_switches();
  }

  LazyCache<std::shared_ptr<const CompiledEquations>> forms_;
};

}  // namespace odestep::detail
