// What `parse` returns: a compiled model with names, a start and events of its own.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "../compile/compiled_mechanism.hpp"
#include "../mechanisms/contact_run.hpp"
#include "actions.hpp"
#include "parsed_equations.hpp"

namespace odestep {
namespace detail {

template <bool IsSecondOrder>
inline constexpr Shape parsed_shape{.form = IsSecondOrder ? Form::second_order : Form::first_order};

}  // namespace detail

/// Equations from a text, with values for their parameters and starts.
/// It is a model of the form y' = f(t, y), or with `IsSecondOrder` of the form q'' = a(t, q, v).
/// Every run of it has the text's events. It is cheap to copy.
template <class Scalar = double, bool IsSecondOrder = false>
class ParsedModel : public detail::CompiledMechanism<detail::parsed_shape<IsSecondOrder>,
                                                     detail::ContactRun, Scalar> {
  using Base =
      detail::CompiledMechanism<detail::parsed_shape<IsSecondOrder>, detail::ContactRun, Scalar>;
  using Text = detail::ParsedEquations;
  using Key = Text::Key;

 public:
  /// What is wrong, with its line and column, or that nothing is.
  std::string message() const { return this->ok() ? Base::message() : text_->mistake.message(); }
  /// Of the mistake, from 1; 0 if there is none, or it has no place.
  int line() const { return text_->mistake.place.line; }
  /// The same, in characters.
  int column() const { return text_->mistake.place.column; }

  /// The names of the state's components, such as x and x'.
  const std::vector<std::string>& unknown_names() const { return text_->unknowns; }
  /// The names of what depends on the unknowns, or on t.
  const std::vector<std::string>& quantity_names() const { return text_->quantities; }
  /// The names of what depends on neither.
  const std::vector<std::string>& parameter_names() const { return text_->parameters; }

  /// The state at t = 0.
  Vec<Scalar> start() const {
    return this->parameters().segment(text_->first_start(), std::ssize(text_->unknowns));
  }

  /// The same equations with a parameter, or an unknown's start, set to a number of any scalar.
  /// Those that have not been set follow it. After an unknown name the result is not `ok()`.
  template <class Number>
  auto with(std::string_view name, const Number& value) const {
    using T = std::conditional_t<detail::Arithmetic<Number>, Scalar, Number>;
    using Changed = ParsedModel<T, IsSecondOrder>;
    if (!this->ok()) return Changed(text_);
    const auto place = text_->place_of(name);
    if (!place)
      return Changed(Text::failed({{}, "there is no parameter or unknown " + std::string(name)}));
    Vec<T> constants = this->parameters().unaryExpr([](const Scalar& x) { return T(x); });
    Vec<double> is_set = is_set_;
    constants[*place] = T(value);
    is_set[*place] = 1;
    return Changed::set_up(text_, constants, std::move(is_set));
  }

  /// Of an unknown, a quantity or a parameter at (t, y), or a Lagrangian's `energy`. NaN for any
  /// other name.
  template <class T, int N>
  T value(std::string_view name, const detail::RealOf<T>& t, const Vec<T, N>& y) const {
    const Key* key = text_->find(name);
    if (key == nullptr) return name == "energy" ? evaluate(text_->energy, t, y) : nan<T>();
    if (key->kind == Key::parameter) return T(this->parameters()[key->index]);
    return values(t, y)[key->index + (key->kind == Key::quantity ? size_of_state() : 0)];
  }

  /// Those of the unknowns, and then of the quantities.
  template <class T, int N>
  Vec<T> values(const detail::RealOf<T>& t, const Vec<T, N>& y) const {
    Vec<T> all = Vec<T>::Constant(size_of_state() + std::ssize(text_->quantities), nan<T>());
    if (evaluate(text_->quantity_values, t, y.data(), y.size(), all.data() + size_of_state()))
      std::copy_n(y.data(), y.size(), all.data());
    return all;
  }

  /// For the methods that need a mechanical model. It is not `ok()` unless all unknowns are of
  /// second order.
  ParsedModel<Scalar, true> second_order() const {
    using Mechanical = ParsedModel<Scalar, true>;
    if (text_->is_mechanical()) return Mechanical(text_, this->parameters(), is_set_);
    if (!this->ok()) return Mechanical(text_);
    return Mechanical(Text::failed({{}, "not all unknowns are of second order"}));
  }

  /// @private
  explicit ParsedModel(std::shared_ptr<const Text> text, Vec<Scalar> constants = {},
                       Vec<double> is_set = {})
      : Base(IsSecondOrder && !text->mistake ? text->second_order() : text->first_order,
             std::move(constants)),
        text_(std::move(text)),
        is_set_(std::move(is_set)) {}

  /// With equations that `specialised` has given for such constants.
  /// @private
  ParsedModel(std::shared_ptr<const detail::CompiledEquations> equations,
              std::shared_ptr<const Text> text, Vec<Scalar> constants, Vec<double> is_set = {})
      : Base(std::move(equations), std::move(constants)),
        text_(std::move(text)),
        is_set_(std::move(is_set)) {}

  /// The same model with its parameters built in, which costs compiling it again.
  /// @private
  ParsedModel specialised() const requires(!IsSecondOrder && std::is_same_v<Scalar, double>) {
    if (!this->ok()) return *this;
    return {text_->specialised(this->parameters(), {}), text_, this->parameters(), is_set_};
  }

  /// Finds the constants that are not set.
  /// @private
  static ParsedModel set_up(std::shared_ptr<const Text> text, const Vec<Scalar>& given,
                            Vec<double> is_set) {
    Vec<Scalar> constants = text->complete(given, is_set);
    if constexpr (std::is_same_v<Scalar, double>) {
      if (auto mistake = text->check(constants))
        return ParsedModel(Text::failed(std::move(mistake)));
    }
    return ParsedModel(std::move(text), std::move(constants), std::move(is_set));
  }

  /// @private
  const std::shared_ptr<const Text>& text() const { return text_; }
  /// @private
  const Vec<double>& is_set() const { return is_set_; }

  /// @private
  const detail::SparseMatrix<double>& optional_mass() const requires(!IsSecondOrder) {
    return this->compiled()->constant_mass;
  }

  /// A step past a switch is about to be cut there. A constraint may have a kink on it, so that a
  /// projection would bend the whole step.
  /// @private
  template <class T, int N>
  detail::Failure project(const detail::RestartPoint<Vec<T, N>>& restart, const T& t,
                          Vec<T, N>& y) {
    using detail::all;
    const std::vector<detail::Function>& switches = text_->switches;
    for (std::size_t k = 0; k < switches.size(); ++k) {
      if (!all(evaluate(switches[k], t, y) > 0)) continue;
      const T back = evaluate(switches[k ^ 1U], restart.t, restart.y);
      if (all(evaluate(switches[k], restart.t, restart.y) < back)) return {};
    }
    return Base::project(restart, t, y);
  }

  /// The text's events come first, then any switches of a mechanism, and then the contacts' guards.
  /// @private
  std::size_t event_count() const { return first_guard() + Base::event_count(); }

  /// @private
  Crossing event_crossing(std::size_t k) const {
    if (k >= first_guard()) return Base::event_crossing(k);
    return k < text_->events.size() ? text_->crossings[k] : Crossing::rising;
  }

  /// @private
  template <class T, int N>
  T event_value(std::size_t k, const detail::RealOf<T>& t, const Vec<T, N>& y) const {
    if (k < text_->events.size()) return evaluate(text_->events[k].condition, t, y);
    if (k < first_guard()) return evaluate(text_->switches[k - text_->events.size()], t, y);
    return k < event_count() ? Base::event_value(k - first_guard(), t, y) : nan<T>();
  }

  /// @private
  template <class T, int N>
  detail::Reply apply_event(std::size_t k, const detail::RealOf<T>& t, Vec<T, N>& y) {
    if (k >= event_count()) return {};
    if (k >= text_->events.size() && k < first_guard()) return {.is_unlisted = true};
    const auto evaluate_into = [&](const detail::Function& function, const Vec<T>& at,
                                   Vec<T>& out) {
      evaluate(function, t, at.data(), at.size(), out.data());
    };
    Vec<T> state = y;
    detail::Reply reply;
    if (k < text_->events.size()) {
      reply = detail::act_on_event(*text_, k, state, evaluate_into);
    } else {
      const Vec<T> before = detail::conditions_at(*text_, state, evaluate_into);
      reply = Base::apply_event(k - first_guard(), t, y);
      state = y;
      if (!reply.failure)
        reply.failure = detail::follow_jump(*text_, before, k, state, evaluate_into);
    }
    y = state;
    return reply;
  }

  /// Runs one of the text's functions. Returns false if the state has the wrong size.
  /// @private
  template <class T>
  bool evaluate(const detail::Function& function, const T& t, const T* y, Index size,
                T* out) const {
    if (this->has_hooks() && function.reads_past(detail::rest_array, size)) {
      std::vector<T> all;
      return !this->extend(t, y, size, all) &&
             this->run(function, t, all.data(), all.data(), size, out);
    }
    if (!text_->jumping || size != size_of_state()) return this->run(function, t, y, y, size, out);
    const Vec<T> constants = this->parameters().unaryExpr([](const Scalar& x) { return T(x); });
    const Vec<T> all = text_->extended(t, y, constants);
    return this->run(function, t, all.data(), all.data(), size, out);
  }

 private:
  template <class T>
  static T nan() {
    return detail::not_a_number<T>();
  }

  std::size_t first_guard() const { return text_->events.size() + text_->switches.size(); }
  Index size_of_state() const { return std::ssize(text_->unknowns); }

  template <class T, int N>
  T evaluate(const detail::Function& function, const T& t, const Vec<T, N>& y) const {
    T result = nan<T>();
    evaluate(function, t, y.data(), y.size(), &result);
    return result;
  }

  std::shared_ptr<const Text> text_;
  Vec<double> is_set_;
};

}  // namespace odestep
