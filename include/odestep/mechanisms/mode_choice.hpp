// Chooses the modes of all contacts at one instant: at a start, or where a guard has reached zero.
//
// The contacts that touch take their impacts. Those that then rest get the forces of Coulomb's law,
// and what they do under these is their mode. Ever smaller bounces end in the same way, since one
// too low for the gap's rounding counts as rest.
#pragma once

#include <algorithm>
#include <limits>
#include <vector>

#include "contact_guards.hpp"
#include "contact_impacts.hpp"

namespace odestep::detail {

inline constexpr Failure contact_jams{
    Status::jammed,
    "no contact forces obey the laws here: rigid friction has no solution, as in Painleve's "
    "paradox, or the body is being crushed; the last change of mode names the contact"};
inline constexpr Failure parts_overlap = refuse(
    "a contact's gap is negative, so its parts overlap or a joint is past its limit; a gap is "
    "positive while they are apart");

template <class T>
class ModeChoice {
  using Level = typename ContactSolver<T>::Level;
  using Mode = ContactMode;

 public:
  /// The solver stands at the point, and is left there with the new velocities and forces.
  ModeChoice(ContactSolver<T>& solver, ContactMemory& memory)
      : solver_(solver), point_(solver.constraints), memory_(memory), before_(memory.contacts) {}

  /// `is_undisturbed` says that only the run itself has changed the state.
  Failure choose(bool is_undisturbed) {
    if (value_of(point_.t) - memory_.t > memory_.longest_step / 64) memory_.faint_impacts = 0;
    if (const Failure failure = find_near_contacts()) return failure;
    if (const Failure failure = review_modes(is_undisturbed)) return failure;
    if (const Failure failure = project_velocities()) return failure;
    if (const Failure failure = take_impacts()) return failure;
    // Stopping one slip turns others, and can stop them.
    for (int pass = 0; pass < 16; ++pass) {
      if (const Failure failure = apply_coulomb()) return failure;
      const bool is_last = !holds_what_moves();
      if (const Failure failure = project_velocities()) return failure;
      if (is_last) break;
    }
    if (const Failure failure = check_guards()) return failure;
    memory_.loaded.clear();
    for (Index c = 0; c < solver_.count(); ++c) {
      if (held(c).mode != Mode::open) memory_.loaded.push_back(point_.wanted[c]);
    }
    return {};
  }

  /// Then: lists what has changed, and makes all guards positive. One may have fired.
  void conclude(int fired_contact, int fired_guard) {
    const double t = value_of(point_.t);
    for (Index c = 0; c < solver_.count(); ++c) {
      const int contact = point_.wanted[c];
      const bool has_changed = held(c).mode != before_[contact].mode;
      const Notes& notes = notes_[c];
      if (has_changed || notes.impulse > 0 || !notes.is_unique)
        memory_.log.push_back(
            {force_of(c), t, std::size_t(contact), notes.impulse, notes.is_unique});
      for (int k = 0; k < 2; ++k) {
        HeldGuard& guard = held(c).guards[k];
        const bool has_fired = contact == fired_contact && k == fired_guard;
        const double patience = memory_.longest_step * (has_changed ? 1e-6 : 1);
        const bool is_again = t - guard.fired_at <= patience && notes.impulse == 0;
        if (has_fired) guard.fired_at = t;
        if (has_fired && is_again && !has_only_turned(c, k)) {
          guard.widenings = min(guard.widenings + 1, most_widenings);
        } else if (has_fired || has_changed) {
          guard.widenings = 0;
        }
        set_offset(c, k);
      }
    }
  }

  ContactForce force_of(Index c) const {
    const T* const force = &solver_.forces[3 * c];
    return {solver_.held(c).mode,
            solver_.has_gap(c) ? value_of(force[0]) : 0,
            {value_of(force[1]), value_of(force[2])}};
  }

 private:
  static constexpr int most_widenings = 8;
  static constexpr double least_load = 0x1p-36;  // of the forces about it
  static constexpr int faint_range = 256;
  static constexpr double least_margin = 1e-280;

  struct Notes {
    bool touches = false;
    bool is_unique = true;
    double impulse = 0;
  };

  HeldContact& held(Index c) { return memory_.contacts[point_.wanted[c]]; }
  double gap(Index c) const { return value_of(solver_.row(3 * c).value); }
  bool has_friction(Index c) const { return value_of(solver_.law(c).static_friction) > 0; }

  Failure evaluate() {
    if (const Failure failure = point_.evaluate()) return failure;
    solver_.pose_accelerations();
    solver_.forces.resize(3 * solver_.count(), T(0));
    return {};
  }

  Failure find_near_contacts() {
    std::vector<T> gaps(memory_.contacts.size());
    point_.mechanism->gaps(point_.t, point_.y.data(), gaps.data());
    point_.wanted.clear();
    for (int k = 0; k < std::ssize(gaps); ++k) {
      const HeldContact& contact = memory_.contacts[k];
      const double reach = max(point_.extent(), contact.largest_gap) / 1024;
      if (contact.mode != Mode::open || !(value_of(gaps[k]) > reach)) point_.wanted.push_back(k);
    }
    notes_.resize(point_.wanted.size());
    solver_.forces.clear();
    return evaluate();
  }

  Failure review_modes(bool is_undisturbed) {
    const double share = is_undisturbed ? solver_.crude_error : 1e-6;
    for (Index c = 0; c < solver_.count(); ++c) {
      if (const char* reason = fault_of_law(solver_.law_values(c))) return blame(c, refuse(reason));
      Mode& mode = held(c).mode;
      // It may still touch, if only its rate has jumped.
      const bool was_near = mode != Mode::open && !solver_.has_parted(c, infinity);
      if (mode != Mode::open && solver_.has_parted(c, share)) mode = Mode::open;
      if (solver_.has_come_loose(c, share)) mode = Mode::sliding;
      const double size = solver_.size_of_gap(c);
      if (!was_near && gap(c) < -max(size, 1.0) / 1024) return blame(c, parts_overlap);
      notes_[c].touches = was_near || gap(c) <= 256 * epsilon<T> * size;
    }
    return {};
  }

  /// Onto the constraints and the held rows.
  Failure project_velocities() {
    if (const Failure failure = point_.project_velocities(solver_)) return failure;
    solver_.forces = lawful_;
    return evaluate();
  }

  /// A bounce this slow would be lost in the rounding of the gap, or of the clock.
  double resting_speed(Index c) {
    return faint_speed(c) * min(exp2(memory_.faint_impacts / 2.0), double{faint_range});
  }

  double faint_speed(Index c) {
    const double acceleration = solver_.size_of_acceleration(3 * c);
    const double height = epsilon<T> * solver_.size_of_gap(c) * widening(c, 0);
    return sqrt(32 * acceleration * height) + 0x1p-22 * acceleration * memory_.longest_step +
           4096 * epsilon<T> *
               (acceleration * abs(value_of(point_.t)) + solver_.size_of_rate(3 * c));
  }

  double widening(Index c, int guard) { return ldexp(1.0, 3 * held(c).guards[guard].widenings); }

  Failure take_impacts() {
    ContactImpacts<T> impacts(solver_);
    for (Index c = 0; c < solver_.count(); ++c) {
      speeds_before_.push_back(max(solver_.size_of_rate(3 * c), slip_rate_size(c)));
      if (notes_[c].touches && solver_.has_gap(c))
        impacts.touches.push_back({c, resting_speed(c), held(c).mode != Mode::open});
    }
    if (!impacts.resolve()) {
      const auto by_rate = [&](const auto& a, const auto& b) {
        return solver_.rate(3 * a.contact) < solver_.rate(3 * b.contact);
      };
      return blame(
          std::min_element(impacts.touches.begin(), impacts.touches.end(), by_rate)->contact,
          contact_jams);
    }
    double strongest = 0;
    for (const auto& touch : impacts.touches) {
      notes_[touch.contact].impulse = touch.impulse;
      if (touch.impulse > 0)
        strongest =
            max(strongest, abs(solver_.rate(3 * touch.contact)) / faint_speed(touch.contact));
    }
    if (strongest > 0) note_impact(strongest);
    solver_.forces.clear();
    return evaluate();
  }

  /// Rounding can keep faint bounces going. Those that no longer die away raise the resting speed.
  void note_impact(double strength) {
    if (strength >= faint_range) memory_.faint_impacts = 0;
    if (strength >= faint_range || strength < 0.99 * memory_.faintest_impact) {
      memory_.faintest_impact = strength;
    } else {
      ++memory_.faint_impacts;
    }
  }

  Failure blame(Index c, Failure failure) {
    memory_.blame(value_of(point_.t), point_.wanted[c]);
    return failure;
  }

  double slip_rate_size(Index c) {
    return max(solver_.size_of_rate(3 * c + 1), solver_.size_of_rate(3 * c + 2));
  }

  /// What friction could do to the slip in a step.
  double slip_per_step(Index c) {
    return solver_.size_of_slip_acceleration(c) * memory_.longest_step;
  }

  bool is_planar(Index c) const {
    return solver_.mobility(3 * c + 1) > 0 && solver_.mobility(3 * c + 2) > 0;
  }

  /// The speed below which a slip counts as none. In a plane, that is also where it is softened.
  double slip_margin(Index c) {
    const double step = memory_.longest_step > 0 ? memory_.longest_step : 1e-6;
    const double clock = 4096 * epsilon<T> * abs(value_of(point_.t));
    const double time = is_planar(c) ? 1e-6 * step + clock : 1e-14 * step;
    const double margin =
        256 * epsilon<T> * slip_rate_size(c) + solver_.size_of_slip_acceleration(c) * time;
    return margin * min(widening(c, 1), is_planar(c) ? 8 : infinity);
  }

  /// To stop so slow a slip at once errs by only its square.
  bool slips(Index c) {
    // A slip that has been softened once would otherwise circle about zero.
    const HeldContact& before = before_[point_.wanted[c]];
    const bool is_soft = before.mode == Mode::sliding && before.softening > 0;
    const double share = !is_planar(c) ? 2 : is_soft ? 4 : 0.25;
    const double least = share * slip_margin(c) + 1e-12 * speeds_before_[c];
    return solver_.slip_speed(c) > max(least, 1e-7 * slip_per_step(c));
  }

  bool has_only_turned(Index c, int guard) {
    return guard == 1 && held(c).mode == Mode::sliding && slips(c);
  }

  Failure apply_coulomb() {
    std::vector<Index> members;
    for (Index c = 0; c < solver_.count(); ++c) {
      const double speed = resting_speed(c) + 1e-12 * speeds_before_[c];
      held(c).mode = Mode::open;
      if (notes_[c].touches && solver_.rate(3 * c) <= speed) members.push_back(c);
    }
    CoulombProblem<T> problem = solver_.problem.part(members);
    for (const Index c : members) {
      const bool slides = has_friction(c) && slips(c);
      const double slip = slides ? solver_.slip_speed(c) : 1;
      problem.contacts.push_back(
          {slides ? solver_.law(c).friction : solver_.law(c).static_friction,
           solver_.has_gap(c),
           slides,
           {T(solver_.rate(3 * c + 1) / slip), T(solver_.rate(3 * c + 2) / slip)}});
    }

    // A contact that static friction cannot hold has only the sliding friction.
    for (bool has_weakened = true; has_weakened;) {
      std::vector<T> forces;
      if (!coulomb_.solve(problem, forces)) return blame(members[worst_of(problem)], contact_jams);
      problem.find_rates(forces, rates_);
      solver_.forces = lawful_ = solver_.problem.whole(members, forces);
      has_weakened = false;
      for (Index m = 0; m < std::ssize(members); ++m) {
        classify(members[m], m, problem);
        T& friction = problem.contacts[m].friction;
        const T& sliding = solver_.law(members[m]).friction;
        if (held(members[m]).mode != Mode::sliding || !(value_of(friction) > value_of(sliding)))
          continue;
        friction = sliding;
        has_weakened = true;
      }
    }
    return {};
  }

  bool holds_what_moves() {
    for (Index i = 0; i < 3 * solver_.count(); ++i) {
      const Mode mode = held(i / 3).mode;
      const bool is_held = i % 3 == 0 ? mode != Mode::open : mode == Mode::sticking;
      if (is_held && abs(solver_.rate(i)) > 4096 * epsilon<T> * speeds_before_[i / 3]) return true;
    }
    return false;
  }

  /// What a unit of normal force does to the gap of a contact that slides.
  static double gap_response(const CoulombProblem<T>& problem, Index m) {
    const CoulombContact<T>& contact = problem.contacts[m];
    const T* const w = &problem.coupling[3 * m * problem.size() + 3 * m];
    if (!contact.slides) return value_of(w[0]);
    return value_of(w[0] - contact.friction * dot(w + 1, contact.direction.data(), 2));
  }

  /// The member whose own force helps it least.
  static Index worst_of(const CoulombProblem<T>& problem) {
    Index worst = 0;
    double least = infinity;
    for (Index m = 0; m < std::ssize(problem.contacts); ++m) {
      const double mobility = value_of(problem.coupling[3 * m * problem.size() + 3 * m]);
      const double share = mobility > 0 ? gap_response(problem, m) / mobility : 0;
      if (!problem.contacts[m].has_gap || share >= least) continue;
      least = share;
      worst = m;
    }
    return worst;
  }

  void classify(Index c, Index m, const CoulombProblem<T>& problem) {
    const auto is_zero = [&](double rate, double size, Index row) {
      return rate <= 0x1p-42 * size + 4 * coulomb_.uncertainty(row);
    };
    HeldContact& contact = held(c);
    const CoulombContact<T>& posed = problem.contacts[m];
    const std::array slip{value_of(rates_[3 * m + 1]), value_of(rates_[3 * m + 2])};
    const double speed = hypot(slip[0], slip[1]);
    contact.softening = 0;
    contact.residual_slip = {};
    contact.preload = {};
    if (!is_zero(value_of(rates_[3 * m]), solver_.size_of_acceleration(3 * c), 3 * m)) {
      contact.mode = Mode::open;
      notes_[c].is_unique = gap_response(problem, m) >= 0;
    } else if (!has_friction(c)) {
      contact.mode = solver_.has_gap(c) ? Mode::closed : Mode::open;
    } else if (posed.slides) {
      contact.mode = Mode::sliding;
      contact.direction = {value_of(posed.direction[0]), value_of(posed.direction[1])};
      if (is_planar(c) && solver_.slip_speed(c) < 16 * slip_margin(c))
        contact.softening = 4 * slip_margin(c);
    } else if (is_zero(speed, solver_.size_of_slip_acceleration(c), 3 * m + 1)) {
      contact.mode = Mode::sticking;
    } else {
      contact.mode = Mode::sliding;
      contact.direction = {slip[0] / speed, slip[1] / speed};
      contact.softening = 4 * max(slip_margin(c), solver_.slip_speed(c)) + least_margin;
      contact.residual_slip = {solver_.rate(3 * c + 1), solver_.rate(3 * c + 2)};
    }
  }

  /// Where least squares cannot share the load lawfully, the run keeps the shares of Coulomb's law.
  Failure check_guards() {
    const std::vector<HeldContact> chosen = memory_.contacts;
    if (open_idle_contacts() < 0) return {};
    memory_.contacts = chosen;
    for (Index i = 0; i < 3 * solver_.count(); ++i)
      held(i / 3).preload[i % 3] = value_of(lawful_[i]);
    const Index overloaded = open_idle_contacts();
    return overloaded < 0 ? Failure{} : blame(overloaded, contact_jams);
  }

  /// Those that would carry no load, or pull. Returns a contact that is then overloaded, or -1.
  Index open_idle_contacts() {
    while (true) {
      guards_.find(solver_);
      Index weakest = -1;
      double least = least_load;
      for (Index c = 0; c < solver_.count(); ++c) {
        if (held(c).mode == Mode::open || !solver_.has_gap(c)) continue;
        const double size = guards_.force_size(solver_, c, 0);
        const double share = size > 0 ? value_of(guards_.values[c][0]) / size : 0;
        const bool is_needed = solver_.is_redundant && share > -0x1p-30 && carries_load(c, size);
        if (share >= least || is_needed) continue;
        least = share;
        weakest = c;
      }
      if (weakest < 0) break;
      held(weakest).mode = Mode::open;
    }
    solver_.problem.find_rates(solver_.forces, rates_);
    for (Index c = 0; c < solver_.count(); ++c) {
      const double slack = 1e-6 * widening(c, 1) * guards_.force_size(solver_, c, 1);
      if (held(c).mode == Mode::sticking && value_of(guards_.values[c][1]) < -slack) return c;
      const bool sinks = value_of(rates_[3 * c]) < -1e-6 * solver_.size_of_acceleration(3 * c);
      if (sinks && value_of(lawful_[3 * c]) > 0) return c;
    }
    return -1;
  }

  bool carries_load(Index c, double size) const {
    return max(value_of(lawful_[3 * c]), value_of(solver_.forces[3 * c])) > least_load * size;
  }

  void set_offset(Index c, int k) {
    HeldGuard& guard = held(c).guards[k];
    const Mode mode = held(c).mode;
    double value = value_of(guards_.values[c][k]);
    guard.clearance = 0;
    if (k == 0 && mode == Mode::open) {
      value = solver_.has_gap(c) ? gap(c) : 1;
      guard.margin = 32 * epsilon<T> * solver_.size_of_gap(c) * widening(c, k);
    } else if (k == 1 && mode == Mode::sliding) {
      guard.margin = max(slip_margin(c), held(c).softening) / 32;
      guard.clearance = is_planar(c) ? slip_margin(c) : 0;
    } else {
      const double share = solver_.is_redundant ? 0x1p-30 : 0x1p-40;
      guard.margin = share * guards_.force_size(solver_, c, k) * widening(c, k);
    }
    guard.margin += least_margin;
    guard.offset = max(guard.margin - value, 0.0);
    // The sum must not round to zero.
    guard.offset += 4 * epsilon<T> * guard.offset;
    guard.relax(value);
  }

  static constexpr double infinity = std::numeric_limits<double>::infinity();

  ContactSolver<T>& solver_;
  ConstraintSolver<T>& point_;
  ContactMemory& memory_;
  std::vector<HeldContact> before_;
  std::vector<Notes> notes_;
  std::vector<double> speeds_before_;  // the impacts, whose rounding stays
  CoulombSolver coulomb_;
  ContactGuards<T> guards_;
  std::vector<T> lawful_;  // the forces of Coulomb's law
  std::vector<T> rates_;
};

}  // namespace odestep::detail
