// Finds out how a model's functions want to be called, and calls them.
#pragma once

#include <concepts>
#include <type_traits>

#include "../core/status.hpp"
#include "../simd/loops.hpp"

namespace odestep::detail {

struct NoWorkspace {};

/// The work space of a model of the library's own that can tell why it has failed.
struct FaultSlot {
  Failure fault;
};

template <class T, class Model>
ODESTEP_HOST_DEVICE auto make_workspace(const Model& model) {
  if constexpr (requires { model.template workspace<T>(); }) {
    return model.template workspace<T>();
  } else {
    return NoWorkspace{};
  }
}

/// How one of a model's functions hands over its value.
enum class Style { absent, returns, fills, fills_with_workspace };

template <class Value, class Out>
concept Fits = EigenDense<Value> && std::is_constructible_v<ScalarOf<Out>, ScalarOf<Value>> &&
    sizes_can_match(size_of<Value>, size_of<Out>);

template <class Value, class Out>
ODESTEP_INLINE bool store(const Value& value, Out& out) {
  constexpr bool vectors = EigenVector<Value> && EigenVector<Out>;
  if (value.size() != out.size() || (!vectors && value.rows() != out.rows())) return false;
  if constexpr (std::is_same_v<Value, Out> && is_short(size_of<Out>)) {
    copy(value, out);
  } else {
    out.noalias() = value.matrix().template cast<ScalarOf<Out>>();
  }
  return true;
}

ODESTEP_INLINE bool kept_size(auto& out, Index rows, Index columns) {
  if (out.rows() == rows && out.cols() == columns) return true;
  out.resize(rows, columns);
  return false;
}

/// How a model of the library's own passes on that a user's function gave the wrong size.
template <class Out>
ODESTEP_INLINE void report_wrong_size(Out& out) {
  if constexpr (size_of<Out> == Dynamic) {
    out.resize(0);
  } else {
    out.fill(not_a_number<ScalarOf<Out>>());
  }
}

// A tag for each function that a model can have. `call` is spelt out in each, and never forwards a
// returned value: that may be a lazy expression on a by-value argument, which a return would kill.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name
#define ODESTEP_MODEL_FUNCTION(Tag, function)                                                 \
  struct Tag {                                                                                \
    template <class Model, class Out, class Work, class... In>                                \
    static constexpr Style style() {                                                          \
      if constexpr (requires(Model & model, const In&... in) { function(in...); }) {          \
        constexpr bool fits = requires(Model & model, const In&... in) {                      \
          { function(in...) } -> Fits<Out>;                                                   \
        };                                                                                    \
        return fits ? Style::returns : Style::absent;                                         \
      } else if constexpr (requires(Model & model, Out & out, Work & work, const In&... in) { \
                             requires !std::is_same_v<Work, NoWorkspace>;                     \
                             { function(in..., out, work) } -> std::same_as<void>;            \
                           }) {                                                               \
        return Style::fills_with_workspace;                                                   \
      } else {                                                                                \
        constexpr bool fills = requires(Model & model, Out & out, const In&... in) {          \
          { function(in..., out) } -> std::same_as<void>;                                     \
        };                                                                                    \
        return fills ? Style::fills : Style::absent;                                          \
      }                                                                                       \
    }                                                                                         \
    /* Returns whether the value had the size of `out`. */                                    \
    template <class Model, class Out, class Work, class... In>                                \
    static ODESTEP_INLINE bool call(Model& model, Out& out, Work& work, const In&... in) {    \
      constexpr Style how = style<Model, Out, Work, In...>();                                 \
      if constexpr (how == Style::returns) {                                                  \
        return store(function(in...), out);                                                   \
      } else {                                                                                \
        const Index rows = out.rows();                                                        \
        const Index columns = out.cols();                                                     \
        if constexpr (how == Style::fills) {                                                  \
          function(in..., out);                                                               \
        } else {                                                                              \
          function(in..., out, work);                                                         \
        }                                                                                     \
        return kept_size(out, rows, columns);                                                 \
      }                                                                                       \
    }                                                                                         \
  }
// NOLINTEND(bugprone-macro-parentheses)

ODESTEP_MODEL_FUNCTION(Derivative, model);
ODESTEP_MODEL_FUNCTION(Rhs, model.rhs);
ODESTEP_MODEL_FUNCTION(Acceleration, model.acceleration);
ODESTEP_MODEL_FUNCTION(Mass, model.mass);
ODESTEP_MODEL_FUNCTION(Force, model.force);
#undef ODESTEP_MODEL_FUNCTION

}  // namespace odestep::detail
