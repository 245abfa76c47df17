// A mechanism as a model. Its `Parts` give the equations, as in any_mechanism.hpp. Its `Run` is a
// ConstraintRun or a ContactRun, which solves them and holds what changes during a run.
#pragma once

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

#include "../core/mode_change.hpp"
#include "../model/energy.hpp"
#include "../solve/events/event.hpp"
#include "constraint_run.hpp"

namespace odestep::detail {

inline constexpr Failure mechanism_in_lanes =
    refuse("a model with constraints or contacts does not run on packs");
inline constexpr Failure contacts_need_doubles =
    refuse("a model with contacts, or a tree with loops, needs a state of doubles");

template <class T>
concept IsPack = requires {
  T::lanes;
};

/// Puts each of a Run's calls before the parts, where the scalar T allows it.
template <class Run>
class MechanismHooks {
 public:
  template <class T>
  static constexpr bool takes =
      !IsPack<T> && !Records<T> && (!Run::has_contacts || std::is_same_v<FloatOf<T>, double>);

  /// body(run, mechanism) returns a Failure.
  template <int N, class Self, class Parts, class T>
  static Failure call(Self& self, const Parts& parts, const T& t, Index size, const auto& body) {
    if constexpr (takes<T>) {
      ErasedMechanism<Parts, T, N> mechanism(parts, size);
      return body(self.run, static_cast<AnyMechanism<T>&>(mechanism));
    } else if constexpr (IsPack<T>) {
      // To ask about all lanes makes a method or an ensemble take them one at a time.
      static_cast<void>(any(t < 0));
      return mechanism_in_lanes;
    } else {
      return contacts_need_doubles;
    }
  }

  template <int N, class T>
  Failure accelerate(const auto& parts, const T& t, const T* y, Index size, T* a) const {
    return call<N>(*this, parts, t, size, [&](const auto& own, auto& mechanism) {
      return own.accelerate(mechanism, t, y, a);
    });
  }

  template <int N, class T, int Size>
  Failure project(const auto& parts, const T& from, const T& t, Vec<T, Size>& y) {
    return call<N>(*this, parts, t, y.size(), [&](auto& own, auto& mechanism) {
      return own.project(mechanism, from, t, y.data());
    });
  }

  template <int N, class T, int Size>
  Failure restart(const auto& parts, const T& t, Vec<T, Size>& y) {
    return call<N>(*this, parts, t, y.size(),
                   [&](auto& own, auto& mechanism) { return own.restart(mechanism, t, y.data()); });
  }

  template <int N, class T, int Size>
  Failure accept(const auto& parts, const T& t, const Vec<T, Size>& y) {
    return call<N>(*this, parts, t, y.size(),
                   [&](auto& own, auto& mechanism) { return own.accept(mechanism, t, y.data()); });
  }

  template <int N, class T, int Size>
  T guard(const auto& parts, std::size_t k, const T& t, const Vec<T, Size>& y) const {
    T value = not_a_number<T>();
    static_cast<void>(call<N>(*this, parts, t, y.size(), [&](const auto& own, auto& mechanism) {
      value = own.guard(mechanism, k, t, y.data());
      return Failure{};
    }));
    return value;
  }

  template <int N, class T, int Size>
  Reply change_modes(const auto& parts, std::size_t k, const T& t, Vec<T, Size>& y) {
    const auto change = [&](auto& own, auto& mechanism) {
      return own.change_modes(mechanism, k, t, y.data());
    };
    return {.failure = call<N>(*this, parts, t, y.size(), change), .is_mode_change = true};
  }

  template <int N, class T, int Size, class Impulses>
  Failure respond(const auto& parts, const T& t, const Vec<T, Size>& y, Impulses& impulses) const {
    Mat<T> columns = impulses;
    const Failure failure = call<N>(*this, parts, t, y.size(), [&](const auto& own, auto& any) {
      return own.respond(any, t, y.data(), columns.data(), columns.cols());
    });
    impulses = columns;
    return failure;
  }

  /// All is NaN after a failure, or if `fits` is false.
  template <int N, class Parts, EigenVector State>
  auto reactions(const Parts& parts, bool fits, ScalarOf<State> t, const State& y,
                 const auto&... changes) const {
    const VecOf<State>& state = y;
    ErasedMechanism<Parts, ScalarOf<State>, N> erased(parts, y.size());
    AnyMechanism<ScalarOf<State>>& mechanism = erased;
    using Found = decltype(run.template reactions<N>(mechanism, t, state.data(), changes...));
    if (fits) return run.template reactions<N>(mechanism, t, state.data(), changes...);
    Found none;
    none.forces = unset_vector<decltype(none.forces)>(mechanism.sizes.velocities);
    return none;
  }

  Run run;
};

template <class Parts>
class Mechanism {
  using Run = typename Parts::Run;
  static constexpr bool has_contacts = Run::has_contacts;
  static constexpr bool is_first_order = Parts::has_quaternions;
  /// The size of q and of v.
  template <int Size>
  static constexpr int half = is_first_order || Size == Dynamic ? Dynamic : Size / 2;

 public:
  static constexpr bool generic = Parts::generic;
  static constexpr bool may_lack_hooks = Parts::may_be_free;

  explicit Mechanism(Parts given) : parts_(std::move(given)) {}

  /// The forces of the constraints and contacts in the state y, as a run from there would have
  /// them.
  template <EigenVector State>
  auto reactions(Arithmetic auto t, const State& y) const {
    return hooks_.template reactions<half<size_of<State>>>(parts_, fits(y), t, y);
  }

  /// The same at a time of the run that made these changes of mode.
  template <EigenVector State>
  auto reactions(Arithmetic auto t, const State& y,
                 std::span<const ModeChange> changes) const requires has_contacts {
    return hooks_.template reactions<half<size_of<State>>>(parts_, fits(y), t, y, changes);
  }

  // The rest is for the library.

  const Parts& parts() const { return parts_; }
  const char* check() const { return parts_.check(); }
  Index size() const requires requires(const Parts& parts) { parts.size(); }
  { return parts_.size(); }
  const auto& knots() const requires HasKnots<Parts> { return parts_.knots(); }

  template <class Q, class V>
  auto energy(const ScalarOf<Q>& t, const Q& q, const V& v) const requires HasEnergy<Parts, Q> {
    return parts_.energy(t, q, v);
  }
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const requires HasEnergy<Parts, Q> {
    return energy(0, q, v);
  }
  Index position_count() const requires is_first_order { return parts_.sizes(0).positions; }

  template <class Forces>
  auto plus(Forces forces) const requires is_first_order {
    auto more = parts_.plus(std::move(forces));
    return Mechanism<decltype(more)>(std::move(more));
  }

  template <class T>
  FaultSlot workspace() const {
    return {};
  }

  template <class T, int N>
  void acceleration(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& a,
                    FaultSlot& slot) const requires(!is_first_order) {
    const auto y = state(q, v);
    slot.fault = hooks_.template accelerate<N>(parts_, t, y.data(), y.size(), a.data());
  }

  template <class T, int N>
  void operator()(const RealOf<T>& t, const Vec<T, N>& y, Vec<T, N>& dydt,
                  FaultSlot& slot) const requires is_first_order {
    const MechanismSizes sizes = parts_.sizes(y.size());
    if (y.size() != sizes.state) return report_wrong_size(dydt);
    T* const a = dydt.data() + sizes.positions;
    parts_.position_rates(y.data(), y.data() + sizes.positions, dydt.data());
    if (has_hooks()) {
      slot.fault = hooks_.template accelerate<Dynamic>(parts_, t, y.data(), y.size(), a);
    } else {
      auto work = parts_.template workspace<T>();
      Mat<T> unused;
      slot.fault = parts_.dynamics(MechanismPoint<T, Dynamic>{t, y.data(), sizes}, unused, a, work);
    }
  }

  bool has_hooks() const { return parts_.has_rows(); }

  template <class T, int Size>
  Failure project(const RestartPoint<Vec<T, Size>>& restart, const T& t, Vec<T, Size>& y) {
    return has_hooks() ? hooks_.template project<half<Size>>(parts_, restart.t, t, y) : Failure{};
  }

  template <class T, int Size>
  Failure on_restart(const T& t, Vec<T, Size>& y) {
    return has_hooks() ? hooks_.template restart<half<Size>>(parts_, t, y) : Failure{};
  }

  template <class T, int Size>
  Failure on_accept(const T& t, const Vec<T, Size>& y, FloatOf<T>,
                    const auto&) requires has_contacts {
    return event_count() > 0 ? hooks_.template accept<half<Size>>(parts_, t, y) : Failure{};
  }

  template <class T, int N, class Impulses>
  Failure respond(const T& t, const Vec<T, N>& q, const Vec<T, N>& v, Impulses& impulses) const
      requires(!is_first_order) {
    return hooks_.template respond<N>(parts_, t, state(q, v), impulses);
  }

  std::size_t event_count() const requires has_contacts {
    return Run::guards_each * parts_.contact_count();
  }
  static Crossing event_crossing(std::size_t) { return Crossing::falling; }

  template <class T, int Size>
  T event_value(std::size_t k, const RealOf<T>& t, const Vec<T, Size>& y) const {
    return hooks_.template guard<half<Size>>(parts_, k, t, y);
  }

  template <class T, int Size>
  Reply apply_event(std::size_t k, const RealOf<T>& t, Vec<T, Size>& y) {
    return hooks_.template change_modes<half<Size>>(parts_, k, t, y);
  }

  void list_rounding(const auto& y, const auto& use) const { hooks_.run.list_rounding(y, use); }
  auto& mode_changes() requires has_contacts { return hooks_.run.memory.log; }
  const auto& mode_changes() const requires has_contacts { return hooks_.run.memory.log; }

 protected:
  Parts parts_;

 private:
  template <class State>
  bool fits(const State& y) const {
    return !check_model(*this, StateLayout<VecOf<State>, !is_first_order>(y.size()));
  }

  MechanismHooks<Run> hooks_;
};

}  // namespace odestep::detail
