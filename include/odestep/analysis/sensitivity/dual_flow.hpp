// The Flow of a model and events that run on dual numbers.
//
// One pass carries as many directions as a dual has lanes. Each pass has its own copy of the model
// and of the events, since parameters and actions leave tangents in them.
#pragma once

#include <deque>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../solve/events/own_events.hpp"
#include "equations.hpp"
#include "flow.hpp"

namespace odestep::detail {

inline constexpr int most_lanes = 16;

/// The lanes that carry this many directions of a state of this size; either may be Dynamic.
template <class T>
constexpr int lanes_for(int size, int directions) {
  if (size == Dynamic) return 1;
  return directions == Dynamic ? most_lanes / 2 : whole_registers<T>(min(directions, most_lanes));
}

/// Reports an event, or a std::vector of them, that cannot run on these duals.
template <class Event, class Duals, class Model>
constexpr bool check_dual_event() {
  if constexpr (requires { typename Event::value_type; }) {
    return check_dual_event<typename Event::value_type, Duals, Model>();
  } else if constexpr (!is_generic_event<Event> ||
                       (Event::has_callable_action && !Generic<decltype(Event::reaction)>)) {
    static_assert(!is_event<Event>,
                  "odestep: events run on dual numbers here. Make the function and the action take "
                  "any scalar, and say so with generic(event(...))");
    return false;
  } else {
    using Number = ScalarOf<Duals>;
    using Reaction = decltype(Event::reaction);
    constexpr bool function = EventFunctionOn<decltype(Event::function), Number, Duals>;
    constexpr bool action = !Event::has_callable_action ||
                            std::is_invocable_v<Reaction&, Number, Duals&> ||
                            std::is_invocable_v<Reaction&, Number, Duals&, Model&>;
    static_assert(function && action,
                  "odestep: to be differentiated, an event's function and action must take all "
                  "their arguments, time included, as auto, and the function must return a number");
    return function && action;
  }
}

template <class Equations, class Duals, class... Events>
class DualFlow final : public Flow<FloatOf<ScalarOf<Duals>>> {
  using Number = ScalarOf<Duals>;
  using T = FloatOf<Number>;
  using Vector = Vec<T>;
  using Model = typename Equations::Model;
  using State = typename Equations::State;
  using Flow<T>::size;

 public:
  static constexpr int lanes = Number::directions;
  static constexpr bool has_events = sizeof...(Events) > 0 || HasOwnEvents<Model>;
  static constexpr bool is_dae = form_of<Model, State> == Form::dae && std::is_same_v<State, Duals>;

  DualFlow(Index components, Index columns)
      : Flow<T>(components, columns, Smooth<Model>),
        y_(unset_vector<Duals>(components)),
        out_(y_),
        restart_(size) {}

  /// Calls add(first), which calls add_pass for the directions from `first` on.
  void add_passes(const auto& add) {
    for (Index first = 0; first == 0 || first < this->directions; first += lanes) add(first);
    passes_.front().events.for_each([&](const auto& event, std::size_t) {
      this->triggers.push_back({event.crossing, event.acts, event.has_callable_action});
    });
  }

  void add_pass(Model model, const DifferenceUnits<T>* units, Events... events) {
    passes_.emplace_back(std::move(model), y_, units, std::move(events)...);
  }

  Failure prepare() override {
    for (Pass& pass : passes_) {
      if (const Failure failure = pass.f.system.prepare()) return failure;
    }
    if constexpr (HasModes<Model> && !std::is_same_v<State, Duals>) {
      if (has_own_events(passes_.front().f.system.model()))
        return refuse("tangents follow contacts only in a model that is generic");
    }
    if constexpr (is_dae) {
      const auto& matrix = passes_.front().f.system.model().mass;
      if (matrix.rows() != size || matrix.cols() != size) return mass_of_wrong_size;
    }
    if (!is_singular(passes_.front().f.system)) return {};
    return refuse("tangents cannot follow algebraic equations; the mass matrix is singular");
  }

  void rates(T t, const Vector& z, Vector& dzdt) override {
    this->branches = {};
    const BranchTracer tracer(this->branches);
    for_passes(dzdt.size() / size, [&](Pass& pass, Index first) {
      this->branches.all = 0;
      load(z, first, y_);
      pass.f(Number(t), y_, out_);
      keep_first(this->fault, pass.f.system.fault());
      pass.f.system.clear_fault();
      store(out_.data(), size, first, dzdt);
    });
  }

  void signal(std::size_t index, T t, const Vector& dt, const Vector& z, Vector& g) override {
    for_passes(g.size(), [&](Pass& pass, Index first) {
      load(z, first, y_);
      pass.events.visit(index, [&](auto& event) {
        const Number result = event.value(time(t, dt, first), y_);
        store(&result, 1, first, g);
      });
    });
  }

  Reply act(std::size_t index, T t, const Vector& dt, Vector& z) override {
    const Vector before = z;
    Reply reply;
    Vector motion(size);
    for_passes(z.size() / size, [&](Pass& pass, Index first) {
      if (reply.failure.is_error()) return;
      load(before, first, y_);
      Reply own;
      pass.events.visit(index, [&](auto& event) {
        own = event.act(time(t, dt, first), y_, pass.f.system.model());
      });
      if (y_.size() != size) {
        y_ = out_;
        own.failure = refuse("an event's action changed the state's size");
      }
      if (!own.failure.is_error()) {
        if (const Failure failure = pass.f.system.prepare()) own.failure = failure;
      }
      if (!own.failure.is_error() && passes_.size() > 1) {
        // An action that keeps its state outside itself has now been through it more than once.
        pass.f(Number(t), y_, out_);
        bool agrees = own.failure.status == reply.failure.status;
        for (Index i = 0; i < size; ++i) {
          agrees = agrees && y_[i].value == z[i] && !(abs(out_[i].value - motion[i]) > 0);
          motion[i] = out_[i].value;
        }
        if (first > 0 && !agrees) own.failure = action_not_repeatable;
      }
      reply = own;
      store(y_.data(), size, first, z);
    });
    return reply;
  }

  Failure on_restart(T t, Vector& z) override {
    if constexpr (HooksRestart<Model, State>) {
      if (!uses_hooks()) return {};
      return transform(z, [&](Pass& pass, Index) { return pass.f.on_restart(Number(t), y_); });
    }
    return {};
  }

  Failure project(const RestartPoint<Vector>& restart, T t, Vector& z) override {
    if constexpr (Projects<Model, State>) {
      if (!uses_hooks()) return {};
      restart_.t = restart.t;
      return transform(z, [&](Pass& pass, Index first) {
        load(restart.y, first, restart_.y);
        return pass.f.project(restart_, Number(t), y_);
      });
    }
    return {};
  }

  Failure on_accept(T t, const Vector& z, T h) override {
    if constexpr (HooksAccept<Model, State>) {
      if (!uses_hooks()) return {};
      Failure failure;
      for_passes(z.size() / size, [&](Pass& pass, Index first) {
        load(z, first, y_);
        keep_first(failure, pass.f.on_accept(Number(t), y_, h));
      });
      return failure;
    }
    return {};
  }

  const std::vector<double>& knots() const override {
    if constexpr (HasKnots<Model>) return passes_.front().f.system.model().knots();
    return no_knots_;
  }

  SparseMatrix<T> mass() const override {
    if constexpr (is_dae) return to_sparse<T>(passes_.front().f.system.model().mass);
    return {};
  }

  // Between z and the duals of the pass that starts at direction `first`.

  void load(const Vector& z, Index first, Duals& y) const {
    const Index given = z.size() / size - 1 - first;
    const T* const values = z.data();
    for (Index i = 0; i < size; ++i) {
      y.data()[i] = {values[i], Number::Slopes::generate([&](int lane) {
                       return lane < given ? values[(1 + first + lane) * size + i] : T(0);
                     })};
    }
  }

  static void store(const Number* y, Index rows, Index first, Vector& z) {
    const auto wanted = static_cast<int>(min<Index>(lanes, z.size() / rows - 1 - first));
    T* const values = z.data();
    for (Index i = 0; i < rows; ++i) {
      values[i] = y[i].value;
      for (int lane = 0; lane < wanted; ++lane)
        values[(1 + first + lane) * rows + i] = y[i].slopes[lane];
    }
  }

 private:
  static constexpr Failure action_not_repeatable = refuse(
      "with a dynamic size or over 16 directions an event's action is called several times, so it "
      "must change nothing but y, the model and what it holds by value");

  struct Pass {
    using List = WithOwnEvents<Model, EventList, Events...>;

    Pass(Model model, const Duals& like, const DifferenceUnits<T>* units, Events... triggers)
        : f(std::move(model), like, units),
          events(with_own_events<List>(f.system.model(), std::move(triggers)...)) {}
    Equations f;
    List events;
  };

  bool uses_hooks() const { return has_hooks(passes_.front().f.system.model()); }

  /// Calls body(pass, first) for those that fill this many columns, of which one is the value's.
  void for_passes(Index columns, const auto& body) {
    Index first = 0;
    for (auto pass = passes_.begin(); first == 0 || first + 1 < columns; ++pass, first += lanes)
      body(*pass, first);
  }

  /// change(pass, first) works on `y_`. After a failure z is as it was.
  Failure transform(Vector& z, const auto& change) {
    Failure failure;
    Vector changed = z;
    for_passes(z.size() / size, [&](Pass& pass, Index first) {
      load(z, first, y_);
      keep_first(failure, change(pass, first));
      store(y_.data(), size, first, changed);
    });
    if (!failure) z = changed;
    return failure;
  }

  static Number time(T t, const Vector& dt, Index first) {
    return {t, Number::Slopes::generate(
                   [&](int lane) { return first + lane < dt.size() ? dt[first + lane] : T(0); })};
  }

  std::deque<Pass> passes_;  // lambdas cannot be assigned, and a System need not be movable
  Duals y_, out_;
  RestartPoint<Duals> restart_;
  std::vector<double> no_knots_;
};

}  // namespace odestep::detail
