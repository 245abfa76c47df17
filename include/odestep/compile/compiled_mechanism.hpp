// A compiled model that may have constraints or contacts. If it has none, it is as any other.
#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "../mechanisms/mechanism.hpp"
#include "compiled_model.hpp"
#include "recorded_mechanism.hpp"

namespace odestep::detail {

template <Shape S, class Run, class P = double>
class CompiledMechanism : public Compiled<S, P> {
  using Base = Compiled<S, P>;
  static constexpr bool is_first_order = S.form == Form::first_order;
  static constexpr bool has_contacts = Run::has_contacts;

 public:
  static constexpr bool may_lack_hooks = true;
  using Base::Base;

  /// The forces of the constraints and contacts in the state y, as a run from there would have
  /// them. With a run's changes of mode, they are those of that run.
  template <EigenVector State, class... Changes>
  auto reactions(Arithmetic auto t, const State& y, const Changes&... changes) const {
    static const RecordedMechanism none;
    const bool fits = has_hooks() && !this->check() && y.size() == graphs().sizes.state;
    return hooks_.template reactions<Dynamic>(
        RecordedParts<P>{has_hooks() ? graphs() : none, this->parameters()}, fits, t, y,
        std::span<const ModeChange>(changes)...);
  }

  // The rest is for the library, and as in Mechanism.

  template <class Q>
  CompiledMechanism<S, Run, Q> with_parameters(const Vec<Q>& p) const {
    return {this->compiled(), p};
  }

  /// @private
  bool has_hooks() const { return this->compiled()->mechanism != nullptr; }

  /// @private
  template <class T>
  FaultSlot workspace() const {
    return {};
  }

  template <class T, int N>
  void operator()(const RealOf<T>& t, const Vec<T, N>& y, Vec<T, N>& dydt,
                  FaultSlot& slot) const requires is_first_order {
    if (!has_hooks()) return Base::operator()(t, y, dydt);
    dydt.resize(y.size());
    const Pooled<std::vector<T>> all;
    slot.fault = extend(t, y.data(), y.size(), *all);
    if (slot.fault ||
        !this->run(graphs().rates, t, all->data(), all->data(), y.size(), dydt.data()))
      set_nan(dydt);
  }

  template <class T, int N>
  void operator()(const RealOf<T>& t, const Vec<T, N>& y,
                  Vec<T, N>& dydt) const requires is_first_order {
    FaultSlot slot;
    (*this)(t, y, dydt, slot);
  }

  template <class T, int N>
  void acceleration(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& a,
                    FaultSlot& slot) const requires(!is_first_order) {
    if (!has_hooks()) return Base::acceleration(t, q, v, a);
    const auto y = state(q, v);
    slot.fault = y.size() != graphs().sizes.state ? wrong_size
                                                  : hooks_.template accelerate<Dynamic>(
                                                        parts(), t, y.data(), y.size(), a.data());
  }

  template <class T, int N>
  void acceleration(const RealOf<T>& t, const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& a) const
      requires(!is_first_order) {
    FaultSlot slot;
    acceleration(t, q, v, a, slot);
    if (slot.fault) set_nan(a);
  }

  template <class T, int Size>
  Failure project(const RestartPoint<Vec<T, Size>>& restart, const T& t, Vec<T, Size>& y) {
    return has_hooks() ? hooks_.template project<Dynamic>(parts(), restart.t, t, y) : Failure{};
  }

  template <class T, int Size>
  Failure on_restart(const T& t, Vec<T, Size>& y) {
    return has_hooks() ? hooks_.template restart<Dynamic>(parts(), t, y) : Failure{};
  }

  template <class T, int Size>
  Failure on_accept(const T& t, const Vec<T, Size>& y, FloatOf<T>,
                    const auto&) requires has_contacts {
    return event_count() > 0 ? hooks_.template accept<Dynamic>(parts(), t, y) : Failure{};
  }

  template <class T, int N, class Impulses>
  Failure respond(const T& t, const Vec<T, N>& q, const Vec<T, N>& v, Impulses& impulses) const
      requires(!is_first_order) {
    if (!has_hooks()) return refuse("an impact needs a model with a mass matrix");
    return hooks_.template respond<Dynamic>(parts(), t, state(q, v), impulses);
  }

  std::size_t event_count() const requires has_contacts {
    return has_hooks() ? Run::guards_each * graphs().contacts.size() : 0;
  }
  static Crossing event_crossing(std::size_t) { return Crossing::falling; }

  template <class T, int Size>
  T event_value(std::size_t k, const RealOf<T>& t, const Vec<T, Size>& y) const {
    return hooks_.template guard<Dynamic>(parts(), k, t, y);
  }

  template <class T, int Size>
  Reply apply_event(std::size_t k, const RealOf<T>& t, Vec<T, Size>& y) {
    return hooks_.template change_modes<Dynamic>(parts(), k, t, y);
  }

  void list_rounding(const auto& y, const auto& use) const { hooks_.run.list_rounding(y, use); }
  auto& mode_changes() requires has_contacts { return hooks_.run.memory.log; }
  const auto& mode_changes() const requires has_contacts { return hooks_.run.memory.log; }

 protected:
  /// The state, and after it the accelerations.
  template <class T>
  Failure extend(const T& t, const T* y, Index size, std::vector<T>& all) const {
    if (size != graphs().sizes.state ||
        this->parameters().size() != this->compiled()->sizes.parameters)
      return wrong_size;
    all.assign(y, y + size);
    all.resize(size + graphs().sizes.velocities, not_a_number<T>());
    return hooks_.template accelerate<Dynamic>(parts(), t, y, size, all.data() + size);
  }

 private:
  const RecordedMechanism& graphs() const { return *this->compiled()->mechanism; }
  RecordedParts<P> parts() const { return {graphs(), this->parameters()}; }

  MechanismHooks<Run> hooks_;
};

/// Of a Multibody, whose q may be longer than its v.
template <Shape S, class Run, class P = double>
class CompiledTree : public CompiledMechanism<S, Run, P> {
 public:
  using CompiledMechanism<S, Run, P>::CompiledMechanism;

  template <class Q>
  CompiledTree<S, Run, Q> with_parameters(const Vec<Q>& p) const {
    return {this->compiled(), p};
  }

  Index position_count() const { return this->compiled()->tree_positions; }

  template <class Q, class V>
  auto energy(const ScalarOf<Q>& t, const Q& q, const V& v) const {
    using T = ScalarOf<Q>;
    const Vec<T> y = generate<T, Dynamic>(
        q.size() + v.size(), [&](Index i) { return i < q.size() ? q[i] : v[i - q.size()]; });
    T value = not_a_number<T>();
    this->run(this->compiled()->energy, t, y.data(), y.data(), y.size(), &value);
    return value;
  }
  auto energy(const auto& q, const auto& v) const { return energy(0, q, v); }
};

}  // namespace odestep::detail
