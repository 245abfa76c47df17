// The right side g(t, y) of a model's equations M y' = g, where M is constant or the identity.
// For a mechanical model g is (v, a), or (v, F) if its mass matrix is constant.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../linalg/field.hpp"
#include "../model/mass.hpp"

namespace odestep::detail {

/// Calls the model's own function, whatever its form, on the scalar T.
template <class Model, class State, class T>
class ModelCall {
  static constexpr Form form = form_of<Model, State>;
  static constexpr bool mass_varies = form == Form::mass_matrix && !ConstantMass<Model>;
  using Layout = LayoutOf<Model, State>;

 public:
  using Rows = Vec<T, Layout::row_size>;

  ODESTEP_HOST_DEVICE ModelCall(const Model& model, Index size)
      : work_(make_workspace<T>(model)), mass_(Layout(size).rows()) {}

  /// The arguments are (t, y) or (t, q, v). After a fault `out` holds NaN.
  ODESTEP_INLINE void operator()(Model& model, Failure& fault, Rows& out, const RealOf<T>& t,
                                 const auto&... arguments) {
    bool fits = false;
    if constexpr (form == Form::first_order) {
      fits = Derivative::call(model, out, work_, t, arguments...);
    } else if constexpr (form == Form::dae) {
      fits = Rhs::call(model, out, work_, t, arguments...);
    } else if constexpr (form == Form::second_order) {
      fits = Acceleration::call(model, out, work_, t, arguments...);
    } else if constexpr (!mass_varies) {
      fits = Force::call(model, out, work_, t, arguments...);
    } else {
      const Failure failure = mass_and_force(model, work_, t, arguments..., mass_.mass(), out);
      keep_first(fault, failure);
      fits = !failure;
      if (fits) {
        if (const Failure verdict = mass_.factor()) keep_first(fault, mass_fault<Model>(verdict));
        mass_.solve_in_place(out);
      }
    }
    if constexpr (std::is_same_v<decltype(work_), FaultSlot>) {
      keep_first(fault, work_.fault);
      fits = !std::exchange(work_.fault, {}) && fits;
    }
    if (!fits) [[unlikely]] {
      keep_first(fault, wrong_size);
      set_nan(out);
    }
  }

 private:
  decltype(make_workspace<T>(std::declval<Model>())) work_;
  MemberIf<mass_varies, MassSolver<T, Layout::row_size>> mass_;
};

/// Room for a state in its parts, and for the rows that the model gives, on the scalar T.
template <class Layout, class T>
class SplitState {
  using Positions = Vec<T, Layout::position_size>;
  using Rows = Vec<T, Layout::row_size>;
  static constexpr bool mechanical = Layout::mechanical;

 public:
  ODESTEP_HOST_DEVICE explicit SplitState(Index size)
      : layout_(size), q_(layout_.positions()), rest_(layout_.rows()), out_(layout_.rows()) {}

  /// Fills the parts from value(at), for the places of the state, and calls function(out, y) or
  /// function(out, q, v). Then calls use(at, value) for the places of g.
  ODESTEP_INLINE void evaluate(const auto& value, const auto& function, const auto& use) {
    auto&& rest = rest_.get();
    auto&& out = out_.get();
    const Index n = layout_.positions();
    if constexpr (mechanical) {
      auto&& q = q_.get();
      for_each_place<Positions>(
          n, [&, to_q = view(q), to_v = view(rest)](auto at) ODESTEP_INLINE_LAMBDA {
            const auto velocity = value(at + n);
            at.set(to_v, velocity);
            at.set(to_q, value(at));
            use(at, velocity);
          });
      function(out, q, rest);
    } else {
      for_each_place<Rows>(layout_.rows(),
                           [&](auto at) ODESTEP_INLINE_LAMBDA { at.set(rest, value(at)); });
      function(out, rest);
    }
    for_each_place<Rows>(layout_.rows(), [&, from = view(out)](auto at)
                                             ODESTEP_INLINE_LAMBDA { use(at + n, at(from)); });
  }

 private:
  Layout layout_;
  MemberIf<mechanical, Scratch<Positions>> q_;
  Scratch<Rows> rest_;
  Scratch<Rows> out_;
};

template <class T>
class CompiledCall;

/// A model, with the count of its evaluations and the cause of the first that failed.
template <class Model, class State>
class Evaluator {
  using T = ScalarOf<State>;
  using Layout = LayoutOf<Model, State>;
  static constexpr Form form = form_of<Model, State>;

 public:
  static constexpr bool has_kernels = HasKernels<Model, T>;

  ODESTEP_HOST_DEVICE Evaluator(Model equations, Index size)
      : model(std::move(equations)),
        layout(size),
        compiled(model, size),
        call_(model, size),
        parts_(size) {}

  ODESTEP_INLINE void right_side(const RealOf<T>& t, const State& y, State& g) {
    if constexpr (is_short(size_of<State>) && form != Form::mass_matrix && !has_kernels) {
      evaluate(t, y, g);
    } else {
      evaluate_out_of_line(t, y, g);
    }
  }

  /// The model's own rows of g, from y or from (q, v).
  ODESTEP_INLINE void rows(auto& out, const RealOf<T>& t, const auto&... arguments) {
    ++count;
    if constexpr (has_kernels) {
      const std::array parts{arguments.data()...};
      if (run_kernel(t, parts.front(), parts.back(), out.data())) return;
    }
    call_(model, fault, out, t, arguments...);
  }

  Model model;
  Layout layout;
  std::int64_t count = 0;
  Failure fault;
  MemberIf<has_kernels, CompiledCall<T>> compiled;

 private:
  /// Where a call is much work, a copy in every stage would cost compile time and gain nothing.
  ODESTEP_OUTLINE ODESTEP_HOST_DEVICE void evaluate_out_of_line(const RealOf<T>& t, const State& y,
                                                                State& g) {
    if constexpr (has_kernels) {
      const Index n = layout.positions();
      if (run_kernel(t, y.data(), y.data() + n, g.data() + n)) [[likely]] {
        ++count;
        for_each_index<size_of<State>>(0, n,
                                       [&](Index i) ODESTEP_INLINE_LAMBDA { g[i] = y[n + i]; });
        return;
      }
    }
    evaluate(t, y, g);
  }

  /// Returns false if the model must be called after all. That finds the cause of a fault, and has
  /// a value past a switch where the frozen side has none.
  ODESTEP_HOST_INLINE bool run_kernel(const T& t, const T* positions, const T* rest, T* out) {
    if (!compiled.follow(model)) return false;
    compiled.rows(t, positions, rest, out);
    if constexpr (std::is_same_v<T, double>) {
      double zero = 0;
      for_each_index<Layout::row_size>(0, layout.rows(),
                                       [&](Index i) ODESTEP_INLINE_LAMBDA { zero += 0 * out[i]; });
      return zero == 0;
    }
    return true;
  }

  ODESTEP_INLINE void evaluate(const RealOf<T>& t, const State& y, State& g) {
    if constexpr (is_mechanical(form)) {
      parts_.evaluate([&](auto at) ODESTEP_INLINE_LAMBDA { return at(y); },
                      [&](auto& a, const auto& q, const auto& v)
                          ODESTEP_INLINE_LAMBDA { rows(a, t, q, v); },
                      [&](auto at, const auto& rate) ODESTEP_INLINE_LAMBDA { at.set(g, rate); });
    } else {
      rows(g, t, y);
    }
  }

  ModelCall<Model, State, T> call_;
  MemberIf<is_mechanical(form), SplitState<Layout, T>> parts_;
};

}  // namespace odestep::detail
