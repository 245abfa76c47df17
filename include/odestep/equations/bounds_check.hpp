// Finds a model or an event that reaches past the end of a state of fixed size, which Eigen checks
// only without NDEBUG. The function is called once, on vectors that are followed by NaN.
#pragma once

#include <array>

#include "../model/forms.hpp"

namespace odestep::detail {

inline constexpr Failure state_too_short = refuse(
    "the model or an event reaches past the end of the state; a mechanical state is q, then v");

template <class Vector>
class Padded {
  using T = ScalarOf<Vector>;

 public:
  Padded(const auto& values, Index first, T padding) {
    for (Index i = 0; i < vector_.size(); ++i) vector_[i] = values[first + i];
    beyond_.fill(padding);
  }

  /// By a hidden pointer, lest the compiler reason about an index that is out of range.
  const Vector& read() const { return *from_memory(&vector_); }
  Vector& get() { return const_cast<Vector&>(read()); }

  bool was_overwritten(T padding) const {
    const Padded& stored = *from_memory(this);
    bool differs = false;
    for (const T value : stored.beyond_) differs |= value != padding;
    return differs;
  }

 private:
  Vector vector_;
  std::array<T, 8> beyond_;
};

template <class State>
inline constexpr bool has_checked_bounds =
#ifdef NDEBUG
    is_short(size_of<State>) && std::is_floating_point_v<ScalarOf<State>>;
#else
    false;
#endif

/// is_finite_with(padding) calls the function, and says whether its result is finite.
template <class T, class Call>
ODESTEP_OUTLINE bool depends_on_padding(const Call& is_finite_with) {
  for (const T padding : {not_a_number<T>(), T(0.5)}) {
    if (is_finite_with(padding)) return !std::isnan(padding);
  }
  return false;
}

template <class Function, class State>
bool event_overruns(Function& g, ScalarOf<State> t, const State& y) {
  return depends_on_padding<ScalarOf<State>>([&](auto padding) {
    return isfinite(static_cast<ScalarOf<State>>(g(t, Padded<State>(y, 0, padding).read())));
  });
}

/// call(padding, out) calls a model that fills in `out`.
template <class Vector, class Call>
bool overruns_in_place(const Call& call) {
  using T = ScalarOf<Vector>;
  constexpr T mark = 0.75;
  bool has_written = false;
  const bool has_read = depends_on_padding<T>([&](T padding) {
    Padded<Vector> out(std::array<T, size_of<Vector>>{}, 0, mark);
    call(padding, out.get());
    has_written |= out.was_overwritten(mark);
    return all_finite(out.get());
  });
  return has_read || has_written;
}

/// A model that returns a vector shows its size by that, and is not called.
template <class Model, class State>
ODESTEP_HOST_INLINE bool model_overruns(Model& model, const ScalarOf<State>& t, const State& y) {
  using T = ScalarOf<State>;
  using Half = VelocitiesOf<State>;
  using Work = decltype(make_workspace<T>(model));
  constexpr Form form = form_of<Model, State>;
  [[maybe_unused]] const auto half = [&](auto which, T padding) {
    return Padded<Half>(y, which * StateLayout<State>(y.size()).positions(), padding);
  };
  if constexpr (requires { model.energy_function(t, Half(), Half()); }) {
    return depends_on_padding<T>([&](T padding) {
      return isfinite(model.energy_function(t, half(0, padding).read(), half(1, padding).read()));
    });
  } else if constexpr (form == Form::first_order) {
    if constexpr (Derivative::style<Model, State, Work, T, State>() == Style::fills) {
      return overruns_in_place<State>(
          [&](T padding, State& out) { model(t, Padded<State>(y, 0, padding).read(), out); });
    }
  } else if constexpr (form == Form::second_order) {
    if constexpr (Acceleration::style<Model, Half, Work, T, Half, Half>() == Style::fills) {
      return overruns_in_place<Half>([&](T padding, Half& out) {
        model.acceleration(t, half(0, padding).read(), half(1, padding).read(), out);
      });
    }
  }
  return false;
}

}  // namespace odestep::detail
