// A whole shot: the throw, the flight, and the empty machine swinging on.
#pragma once

#include <cmath>
#include <numbers>
#include <type_traits>
#include <utility>

#include "../../autodiff/differentiable.hpp"
#include "../../solve/phases.hpp"
#include "gauges.hpp"
#include "machine.hpp"
#include "rig.hpp"
#include "shot.hpp"

namespace odestep {

/// The part of a shot that an observer's step belongs to.
/// The state is (alpha, beta, gamma), then (x, y), then (alpha, gamma), each followed by its rates.
enum class ShotPhase { throwing, flying, swinging_on };

/// How much of a shot `shoot` follows.
struct ShotOptions {
  /// Whether to follow the empty machine until the projectile lands. That is most of the work.
  bool swing_on = true;
};

namespace detail {

/// Rises through zero at the release.
template <class P>
struct ReleaseSignal {
  const Trebuchet<P>& machine;
  const Linkage<3, P>& linkage;
  SinCos<P> aim = sincos(machine.release_angle);
  P time_scale = sqrt(machine.l2 / machine.g);  ///< Turns a speed into a length.

  template <class T>
  ODESTEP_OUTLINE T operator()(const Vec<T, 6>& y) const {
    if (machine.release_rule == ReleaseRule::sling)
      return y[1] - y[0] - (std::numbers::pi / 2 + machine.release_angle);
    const auto ball = linkage.projectile(y.template head<3>(), y.template tail<3>());
    const T flat_enough = time_scale * (ball[2] * aim.sin - ball[3] * aim.cos);
    const T high_enough = ball[1] - machine.l3;
    // The sign of the smaller of the two, without a kink that would slow the root search.
    return flat_enough + high_enough - sqrt(flat_enough * flat_enough + high_enough * high_enough);
  }
};

/// Follows a rig from one change of its contacts to the next, until `signal(y)` rises through zero
/// (true), or time runs out or the run fails (false). Strikes and the lift-off go into the shot.
template <int N, class P, class Runs, class Signal, class Meters, class Observer>
bool swing(Runs& phases, Rig<N, P>& rig, Vec<P, 2 * N>& y,
           const std::type_identity_t<P>& restitution, const Signal& signal, Meters& gauges,
           Shot& shot, const Observer& observer) {
  const auto change_of = [&](int k) {
    const auto margin = [&rig, k, offset = rig.margin_offset(k, y)](const auto&, const auto& now) {
      return rig.margin(k, now) + offset;
    };
    return event(generic(margin), Crossing::falling, Action::stop);
  };
  const auto finish = event(generic([&](const auto&, const auto& now) { return signal(now); }),
                            Crossing::rising, Action::stop);
  gauges.expected_energy = value_of(energy(rig, y));
  while (true) {
    const auto run = phases.run(rig, y, change_of(on_ground), change_of(sling_on_beam),
                                change_of(link_on_beam), finish, gauges, observer);
    y = run.y;
    if (run.status != Status::stopped) return false;
    if (run.stopped_by(contact_count)) return true;

    const bool was_on_ground = rig.held[on_ground];
    bool struck = false;
    for (int k = 0; k < contact_count; ++k) {
      if (!run.stopped_by(static_cast<std::size_t>(k))) continue;
      if (!rig.held[k]) struck = true;
      rig.held[k] = false;
    }
    const auto signal_before = signal(y);
    if (struck) {
      const auto blow = rig.collide(y, restitution);
      if (!blow.ok()) {
        phases.fail(blow.status, blow.reason);
        return false;
      }
      shot.strikes.push_back({run.t, value_of(blow.energy_change)});
      gauges.expected_energy += value_of(blow.energy_change);
    }
    if (was_on_ground && !rig.held[on_ground]) shot.liftoff_time = run.t;
    // A strike can carry the signal across zero in no time.
    if (signal_before < 0 && signal(y) >= 0) return true;
  }
}

/// Stands in for the gauges of a shot on dual numbers.
struct NoGauges {
  NoGauges(const auto&, Shot&) {}
  double expected_energy = 0;
};

/// With dual numbers for P, and phases that can run on them, it finds the range's derivatives.
template <class Method, class Observer, class P = double, class Runs = Phases<Method>>
class Shooter {
  static constexpr bool plain = std::is_same_v<P, double>;

 public:
  Shooter(const Trebuchet<P>& machine, const Method& method, Options options, Observer& observer)
      : machine_(machine), method_(method), options_(std::move(options)), observer_(observer) {
    // Enough for thousands of strikes, and spent in well under a second.
    if (is_adaptive<Method> && !options_.max_steps) options_.max_steps = 1e5;
  }

  Shot shoot(bool swing_on) {
    if (const char* fault = rig_.linkage.check()) {
      fail(ShotStatus::invalid_input, fault);
    } else if (launch() && fly() && swing_on) {
      if constexpr (plain) swing_empty();
    }
    return std::move(shot_);
  }

  const P& range() const { return range_; }

 private:
  bool launch() {
    const Trebuchet<P>& m = machine_;
    Vec<P, 6> y = m.start();
    if (!rig_.choose_held(y, {m.ground == TrebuchetGround::slide, false, false})) {
      return fail(ShotStatus::invalid_input,
                  "the machine's masses and lengths are too far apart to compute");
    }
    if (m.ground == TrebuchetGround::slide && !rig_.held[on_ground]) shot_.liftoff_time = 0;
    const double lift =
        -value_of(rig_.acceleration(0, y.template head<3>(), y.template tail<3>())[0]);
    if (lift <= 0)
      return fail(ShotStatus::too_light, "the counterweight is too light to lift the beam");

    // Several swings of the whole machine, and more for one that starts slowly.
    const double time_scale = sqrt(value_of((m.l1 + m.l2 + m.l4 + m.l5) / m.g));
    Runs phases({0, 20 * time_scale + min(200 * time_scale, 5 / sqrt(lift))}, method_, options_);
    const ReleaseSignal<P> signal{m, rig_.linkage};
    const bool released =
        swing(phases, rig_, y, m.e, signal, gauges_, shot_, observer_of(ShotPhase::throwing));
    if (!account_for(phases)) return false;
    if (!released)
      return fail(ShotStatus::no_release, "the machine swings, but never meets its release rule");

    ball_ = rig_.linkage.projectile(y.template head<3>(), y.template tail<3>());
    const Vec<double, 6> state = values_of(y);
    const Vec<double, 4> ball = values_of(ball_);
    const double speed = ball.tail<2>().norm();
    shot_.release = {shot_.t,
                     state.head<3>(),
                     state.tail<3>(),
                     ball.head<2>(),
                     speed,
                     atan2(ball[3], ball[2]),
                     value_of(m.m2 * speed * speed / (2 * m.m1 * m.g * m.drop()))};
    // Nearer than this, the landing could not be told from the start.
    if (ball_[1] > 1e-9 * m.l2) return true;
    return fail(ShotStatus::released_underground,
                "the projectile is released at or below the ground");
  }

  bool fly() {
    const Shot::Release& release = *shot_.release;
    const double in_vacuum =
        value_of(2 * release.speed / machine_.g + sqrt(2 * ball_[1] / machine_.g));
    Runs phases({release.t, release.t + 100 * in_vacuum}, method_, options_);
    const auto run = phases.run(
        machine_.flight(), ball_,
        event(generic([](const auto&, const auto& y) { return y[1]; }), Crossing::falling,
              Action::stop),
        event(generic([](const auto&, const auto& y) { return y[3]; }), Crossing::falling),
        observer_of(ShotPhase::flying));
    if (!account_for(phases)) return false;
    if (!run.stopped_by(0))
      return fail(ShotStatus::no_landing, "wind, spin or drag keeps the projectile in the air");

    double apex = release.position[1];
    for (const auto& record : run.events) apex = max(apex, value_of(record.y[1]));
    range_ = run.y[0];
    const Vec<double, 4> landed = values_of(run.y);
    shot_.landing = {landed[0], apex, run.t - release.t, landed.tail<2>(),
                     landed[0] / value_of(machine_.range_bound())};
    shot_.warnings.backward_throw = ball_[2] < 0 || run.y[0] < 0;
    return true;
  }

  void swing_empty() {
    const Shot::Release& release = *shot_.release;
    Vec<double, 4> y = vec(release.q[0], release.q[2], release.v[0], release.v[2]);
    Rig<2> empty(machine_.unloaded());
    Runs phases({release.t, shot_.t}, method_, options_);
    const auto never = [](const auto&) { return -1.0; };
    const auto observer = observer_of(ShotPhase::swinging_on);
    const bool settled = empty.choose_held(y, {false, false, rig_.held[link_on_beam]});
    if (settled) swing(phases, empty, y, machine_.e, never, gauges_, shot_, observer);
    shot_.stats += phases.stats();
    shot_.warnings.swing_cut_short = !settled || !phases.ok();
  }

  template <int Size>
  static Vec<double, Size> values_of(const Vec<P, Size>& x) {
    return x.unaryExpr([](const P& number) { return value_of(number); });
  }

  auto observer_of(ShotPhase phase) {
    return [this, phase](const auto& step) { observer_(phase, step); };
  }

  bool account_for(const Runs& phases) {
    shot_.stats += phases.stats();
    shot_.t = static_cast<double>(phases.t());
    const bool refused = phases.status() == Status::invalid_input;
    return phases.ok() ||
           fail(refused ? ShotStatus::invalid_input : ShotStatus::run_failed, phases.reason());
  }

  bool fail(ShotStatus status, const char* reason) {
    shot_.status = status;
    shot_.reason = reason;
    return false;
  }

  const Trebuchet<P>& machine_;
  const Method& method_;
  Options options_;
  Observer& observer_;
  Shot shot_;
  std::conditional_t<plain, Gauges, NoGauges> gauges_{machine_, shot_};
  Rig<3, P> rig_{machine_.loaded()};
  Vec<P, 4> ball_ = Vec<P, 4>::Zero();
  P range_ = 0;
};

struct NoShotObserver {
  void operator()(ShotPhase, const auto&) const {}
};

}  // namespace detail

/// Fires the machine. The observer is called as (phase, step) for each step: first those of the
/// throw, then of the flight, then of the empty machine.
template <class Method = Dop853, class Observer = detail::NoShotObserver>
Shot shoot(const Trebuchet<>& machine, const Method& method = {}, const Options& options = {},
           const ShotOptions& shot_options = {}, Observer&& observer = {}) {
  return detail::Shooter(machine, method, options, observer).shoot(shot_options.swing_on);
}

}  // namespace odestep
