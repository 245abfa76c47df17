// Takes a run through its contacts' modes. Within a mode the motion is smooth, so the method has
// its full order. Each contact's two guards are events of the model, whose action chooses the modes
// anew.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <span>
#include <vector>

#include "constraint_run.hpp"
#include "mode_choice.hpp"

namespace odestep {

/// What holds a model to its constraints and contacts, in one state. Its `forces` are those of
/// both.
template <class T, int Coordinates>
struct ContactReactions : Reactions<T, Coordinates> {
  std::vector<ContactForce> contacts{};  ///< One for each of the model's; none after a failure.
};

namespace detail {

inline constexpr Failure contacts_run_forward = refuse(
    "a model with contacts runs only forward in time, since impacts and friction cannot be undone");
inline constexpr Failure modes_chatter{
    Status::events_accumulate, "the contacts change their modes without end, and no time passes"};
inline constexpr Failure caught_in_corner{
    Status::events_accumulate,
    "a body is caught in a corner of one contact's gap, as abs or max makes; write a contact for "
    "each side"};
inline constexpr Failure guard_was_missed{
    Status::not_differentiable, "a contact has changed its mode too soon after the last change"};

class ContactRun {
 public:
  static constexpr bool has_contacts = true;
  static constexpr std::size_t guards_each = 2;
  ContactMemory memory;

  template <class T>
  Failure accelerate(AnyMechanism<T>& mechanism, const T& t, const T* y, T* a) const {
    if (memory.loaded.empty()) return constraints_.accelerate(mechanism, t, y, a);
    const Pooled<ContactSolver<T>> solver;
    if (const Failure failure = evaluate(*solver, mechanism, t, y)) return failure;
    std::copy_n(solver->constraints.accelerations.data(), mechanism.sizes.velocities, a);
    solver->hold(ContactSolver<T>::Level::accelerations);
    solver->apply(a);
    return {};
  }

  template <class T>
  Failure project(AnyMechanism<T>& mechanism, const T& from, const T& t, T* y) {
    if (value_of(t) < value_of(from) && mechanism.contacts > 0) return contacts_run_forward;
    if (value_of(t) == value_of(from)) {
      memory.contacts.clear();
      memory.loaded.clear();
    }
    law_fault_ = {};
    const Pooled<ContactSolver<T>> solver;
    if (!memory.loaded.empty()) {
      if (const Failure failure = evaluate(*solver, mechanism, t, y)) return failure;
      solver->forces.clear();
      for (Index c = 0; c < solver->count(); ++c) {
        if (const char* reason = fault_of_law(solver->law_values(c)))
          law_fault_ = {reason, memory.loaded[c]};
      }
    }
    // A step past an edge or a jerk is about to be cut there.
    bool holds = !memory.loaded.empty();
    for (Index c = 0; holds && c < solver->count(); ++c) holds = !has_slipped_away(*solver, c);
    if (!holds) return constraints_.project(mechanism, from, t, y);
    if (is_caught(*solver, value_of(t))) return caught_in_corner;
    return project_with_contacts(*solver, mechanism, t, y);
  }

  template <class T>
  Failure restart(AnyMechanism<T>& mechanism, const T& t, T* y) {
    cache_.clear();
    law_fault_ = {};
    memory.are_modes_new = false;
    const bool is_undisturbed = !memory.contacts.empty() && stands_at(value_of(t), y);
    if (!is_undisturbed) {
      if (const Failure failure = constraints_.restart(mechanism, t, y)) return failure;
    }
    if (mechanism.contacts == 0 || (is_undisturbed && guards_hold(mechanism, t, y))) return {};
    const bool is_start = memory.contacts.empty();
    if (const Failure failure = choose_modes(mechanism, t, y, is_undisturbed, -1)) return failure;
    if (!is_start || memory.loaded.empty()) return {};
    // A start may be a little inside a surface.
    const Pooled<ContactSolver<T>> solver;
    if (const Failure failure = project_with_contacts(*solver, mechanism, t, y)) return failure;
    return choose_modes(mechanism, t, y, true, -1);
  }

  template <class T>
  Failure accept(AnyMechanism<T>& mechanism, const T& t, const T* y) {
    if (law_fault_.reason != nullptr) {
      memory.blame(value_of(t), law_fault_.contact);
      return refuse(law_fault_.reason);
    }
    if (!guards_hold(mechanism, t, y)) return guard_was_missed;
    for (std::size_t k = 0; k < guards_each * memory.contacts.size(); ++k) {
      HeldContact& contact = memory.contacts[k / guards_each];
      const bool is_gap = k % guards_each == 0 && contact.mode == ContactMode::open;
      const bool is_slip = k % guards_each == 1 && contact.mode == ContactMode::sliding;
      if (!is_gap && !is_slip) continue;
      const double value = value_of(guard(mechanism, k, t, y));
      contact.guards[k % guards_each].relax(value);
      if (is_slip && value > 1024 * contact.softening) contact.softening = 0;
      if (is_gap) contact.largest_gap = max(contact.largest_gap, value);
    }
    stand_at(mechanism, value_of(t), y);
    return {};
  }

  template <class T>
  T guard(AnyMechanism<T>& mechanism, std::size_t k, const T& t, const T* y) const {
    const int contact = static_cast<int>(k / guards_each);
    const std::size_t which = k % guards_each;
    if (memory.contacts.empty()) return T(1);
    const HeldContact& held = memory.contacts[contact];
    const bool is_open = held.mode == ContactMode::open;
    if (which == 1 && (is_open || held.mode == ContactMode::closed)) return T(1);
    const auto find = [&](std::vector<T>& values) {
      is_open ? find_gaps(mechanism, t, y, values) : find_loads(mechanism, t, y, values);
    };
    const std::size_t place = is_open ? contact : k;
    if constexpr (std::is_same_v<T, double>) {
      CachedPoint& point = cached(t, {y, static_cast<std::size_t>(mechanism.sizes.state)});
      std::vector<double>& values = is_open ? point.gaps : point.loads;
      if (values.empty()) find(values);
      return values[place] + held.guards[which].offset;
    } else {
      std::vector<T> values;
      find(values);
      return values[place] + held.guards[which].offset;
    }
  }

  template <class T>
  Failure change_modes(AnyMechanism<T>& mechanism, std::size_t k, const T& t, T* y) {
    // Another guard may have fired at the same instant.
    if (memory.are_modes_new && stands_at(value_of(t), y)) return {};
    const bool has_moved = abs(value_of(t) - memory.t) > 64 * epsilon<T> * abs(memory.t);
    memory.changes_at_once = has_moved ? 0 : memory.changes_at_once + 1;
    if (memory.changes_at_once > 1000) return modes_chatter;
    return choose_modes(mechanism, t, y, true, static_cast<int>(k));
  }

  template <class T>
  Failure respond(AnyMechanism<T>& mechanism, const T& t, const T* y, T* impulses,
                  Index count) const {
    return constraints_.respond(mechanism, t, y, impulses, count);
  }

  void list_rounding(const auto& y, const auto& use) const {
    const auto [positions, velocities, state] = memory.sizes;
    double speed = memory.acceleration * memory.longest_step;
    for (Index i = 0; i < velocities; ++i)
      speed = max(speed, abs(static_cast<double>(y[positions + i])));
    const double rounding = 256 * epsilon<double> * speed;
    for (Index i = 0; i < positions + velocities; ++i)
      use(i, i < positions ? rounding * memory.longest_step : rounding);
  }

  /// The modes are those of the changes up to t, or else the present ones, as far as y fits them.
  template <int N, class T>
  ContactReactions<T, N> reactions(AnyMechanism<T>& mechanism, const T& t, const T* y,
                                   std::span<const ModeChange> changes = {}) const {
    ContactMemory own = memory;
    own.contacts.resize(mechanism.contacts);
    own.extents.resize(mechanism.sizes.positions);
    own.t = value_of(t);
    if (!changes.empty()) own.contacts.assign(mechanism.contacts, {});
    for (const ModeChange& change : changes) {
      if (change.t > own.t || change.contact >= own.contacts.size()) continue;
      if (change.mode != ContactMode::jammed) own.contacts[change.contact].mode = change.mode;
      own.longest_step = own.t - changes.front().t;
    }
    own.longest_step = changes.empty() ? own.longest_step : own.longest_step / 256;
    const Pooled<ContactSolver<T>> solver;
    solver->memory = &own;
    solver->constraints.move_to(mechanism, constraints_.memory, t, y);
    ModeChoice<T> choice(*solver, own);
    Failure failure = solver->constraints.project(NoContacts{});
    if (!failure) failure = choice.choose(!changes.empty());
    const std::vector<T> none(mechanism.sizes.velocities, T(0));
    ContactReactions<T, N> found{ConstraintRun::reactions_beside<N>(
        solver->constraints, failure, failure ? none : solver->generalised_force())};
    if (!failure) found.contacts.resize(mechanism.contacts);
    for (Index c = 0; !failure && c < solver->count(); ++c)
      found.contacts[solver->constraints.wanted[c]] = choice.force_of(c);
    return found;
  }

 private:
  /// Each event is sampled at the same few points of a step.
  struct CachedPoint {
    double t;
    std::vector<double> y, gaps, loads;
  };

  /// Of a law that varies, at the end of a step. It counts only if no event cuts that step.
  struct LawFault {
    const char* reason = nullptr;
    int contact = 0;
  };

  struct GuardCache {
    std::array<CachedPoint, 12> points{};
    std::size_t count = 0;  ///< Since it was cleared.
    void clear() { count = 0; }
  };

  CachedPoint& cached(double t, std::span<const double> y) const {
    for (std::size_t i = 0; i < min(cache_.count, cache_.points.size()); ++i) {
      CachedPoint& point = cache_.points[i];
      if (point.t == t && std::equal(y.begin(), y.end(), point.y.begin())) return point;
    }
    CachedPoint& point = cache_.points[cache_.count++ % cache_.points.size()];
    point.t = t;
    point.y.assign(y.begin(), y.end());
    point.gaps.clear();
    point.loads.clear();
    return point;
  }

  template <class T>
  Failure evaluate(ContactSolver<T>& solver, AnyMechanism<T>& mechanism, const T& t,
                   const T* y) const {
    solver.memory = &memory;
    const Failure failure =
        constraints_.evaluate(solver.constraints, mechanism, t, y, memory.loaded);
    if (!failure) solver.pose_accelerations();
    return failure;
  }

  template <class T>
  static bool has_slipped_away(ContactSolver<T>& solver, Index c) {
    return solver.has_parted(c, solver.crude_error) || solver.has_come_loose(c, solver.crude_error);
  }

  /// Where a gap's gradient jumps, the steps shrink to nothing, and yet end with a motion across
  /// the surface like that along it.
  template <class T>
  bool is_caught(ContactSolver<T>& solver, double t) {
    if (t - memory.t > 0x1p-24 * memory.longest_step) steps_in_corner_ = 0;
    ConstraintSolver<T>& point = solver.constraints;
    const double speed = point.largest(point.velocities(), point.width());
    for (Index c = 0; c < solver.count(); ++c) {
      const double slope = point.largest(point.rows.contacts.gradient(3 * c), point.width());
      if (16 * abs(solver.rate(3 * c)) > slope * speed) {
        ++steps_in_corner_;
        break;
      }
    }
    return steps_in_corner_ > 256;
  }

  template <class T>
  Failure project_with_contacts(ContactSolver<T>& solver, AnyMechanism<T>& mechanism, const T& t,
                                T* y) {
    solver.memory = &memory;
    solver.constraints.move_to(mechanism, constraints_.memory, t, y);
    solver.constraints.wanted = memory.loaded;
    return constraints_.finish_projection(solver.constraints, solver.constraints.project(solver),
                                          y);
  }

  template <class T>
  void find_gaps(AnyMechanism<T>& mechanism, const T& t, const T* y, std::vector<T>& values) const {
    values.resize(mechanism.contacts);
    mechanism.gaps(t, y, values.data());
  }

  template <class T>
  void find_loads(AnyMechanism<T>& mechanism, const T& t, const T* y,
                  std::vector<T>& values) const {
    values.assign(guards_each * mechanism.contacts, not_a_number<T>());
    const Pooled<ContactSolver<T>> solver;
    const Pooled<ContactGuards<T>> guards;
    if (evaluate(*solver, mechanism, t, y)) return;
    guards->find(*solver);
    for (Index c = 0; c < solver->count(); ++c) {
      T* const own = &values[guards_each * memory.loaded[c]];
      std::copy_n(guards->values[c].data(), guards_each, own);
      if (has_slipped_away(*solver, c))
        own[0] = T(-abs(value_of(own[0])) - 2 * solver->held(c).guards[0].offset);
    }
  }

  template <class T>
  bool guards_hold(AnyMechanism<T>& mechanism, const T& t, const T* y) const {
    for (std::size_t k = 0; k < guards_each * memory.contacts.size(); ++k) {
      if (value_of(guard(mechanism, k, t, y)) < 0) return false;
    }
    return true;
  }

  template <class T>
  bool stands_at(double t, const T* y) const {
    const auto is_same = [](double a, const T& b) { return a == value_of(b); };
    return t == memory.t && std::equal(memory.y.begin(), memory.y.end(), y, is_same);
  }

  template <class T>
  void stand_at(const AnyMechanism<T>& mechanism, double t, const T* y) {
    memory.longest_step = max(memory.longest_step, t - memory.t);
    memory.t = t;
    memory.y.resize(mechanism.sizes.state);
    for (Index i = 0; i < mechanism.sizes.state; ++i) memory.y[i] = value_of(y[i]);
    for (std::size_t i = 0; i < memory.extents.size(); ++i)
      memory.extents[i] = max(memory.extents[i], abs(memory.y[i]));
  }

  /// After a failure, y and the modes are as they were.
  template <class T>
  Failure choose_modes(AnyMechanism<T>& mechanism, const T& t, T* y, bool is_undisturbed,
                       int fired) {
    if (memory.contacts.empty()) {
      memory = {.t = value_of(t), .log = std::move(memory.log)};
      memory.contacts.resize(mechanism.contacts);
      memory.extents.resize(mechanism.sizes.positions);
    }
    const std::vector<HeldContact> before = memory.contacts;
    memory.longest_step = max(memory.longest_step, value_of(t) - memory.t);
    const Pooled<ContactSolver<T>> solver;
    solver->memory = &memory;
    solver->constraints.move_to(mechanism, constraints_.memory, t, y);
    ModeChoice<T> choice(*solver, memory);
    if (const Failure failure = choice.choose(is_undisturbed)) {
      memory.contacts = before;
      return failure;
    }
    memory.sizes = mechanism.sizes;
    memory.acceleration = solver->constraints.largest(solver->constraints.accelerations.data(),
                                                      mechanism.sizes.velocities);
    choice.conclude(fired < 0 ? -1 : fired / 2, fired % 2);
    std::copy(solver->constraints.y.begin(), solver->constraints.y.end(), y);
    stand_at(mechanism, value_of(t), y);
    memory.are_modes_new = fired >= 0;
    cache_.clear();
    return {};
  }

  ConstraintRun constraints_;
  mutable GuardCache cache_;
  LawFault law_fault_;
  int steps_in_corner_ = 0;
};

}  // namespace detail
}  // namespace odestep
