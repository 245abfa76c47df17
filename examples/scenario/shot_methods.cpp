// A shot instantiates its method for three models with events, which is slow to compile. So only a
// few methods are offered, each with one observer.
#include "scenario/shot_methods.hpp"

#include <odestep/odestep.hpp>
#include <odestep/trebuchet.hpp>

#include "scenario/options.hpp"
#include "scenario/trebuchet.hpp"

namespace scenario {
namespace {

Position position_of(const auto& xy) { return {xy[0], xy[1]}; }

std::array<double, 3> triple_of(const odestep::Vec<double, 3>& x) { return {x[0], x[1], x[2]}; }

// The state is (alpha, beta, gamma) or (alpha, gamma), and their rates.
template <class Linkage, class Y>
Moment machine_moment(const Linkage& linkage, const Y& y) {
  constexpr int n = Y::SizeAtCompileTime / 2;
  const odestep::Vec<double, n> q = y.template head<n>();
  const odestep::Vec<double, n> v = y.template tail<n>();
  const auto points = linkage.positions(q);
  Moment moment{.q = {q[0], n == 3 ? q[1] : Moment::absent, q[n - 1]},
                .v = {v[0], n == 3 ? v[1] : Moment::absent, v[n - 1]},
                .tip = {points(0, 0), points(1, 0)},
                .hinge = {points(0, 1), points(1, 1)},
                .counterweight = {points(0, 2), points(1, 2)},
                .energy = linkage.energy(q, v)};
  if constexpr (n == 3) {
    const auto ball = linkage.projectile(q, v);
    moment.projectile = {ball[0], ball[1]};
    moment.velocity = {ball[2], ball[3]};
  }
  return moment;
}

template <class Body, class Y>
Moment moment_of(const Body& model, const Y& y) {
  if constexpr (requires { model.loads(y); }) {
    Moment moment = machine_moment(model.linkage, y);
    const auto loads = model.loads(y);
    if constexpr (Y::SizeAtCompileTime == 6) moment.sling_tension = loads.sling_tension;
    moment.axle_load = loads.axle.norm();
    return moment;
  } else {
    return {.projectile = {y[0], y[1]},
            .velocity = {y[2], y[3]},
            .energy = model.energy(y.template head<2>(), y.template tail<2>())};
  }
}

template <class LibraryStep>
class ErasedShotStep final : public ShotStep {
 public:
  ErasedShotStep(odestep::ShotPhase now, const LibraryStep& step) : step_(step) {
    if (now == odestep::ShotPhase::flying) phase = Phase::flying;
    if (now == odestep::ShotPhase::swinging_on) phase = Phase::swinging_on;
    t0 = step.t0;
    t1 = step.t1;
  }

  Moment at(double t) const override {
    Moment moment = moment_of(step_.model(), step_.at(t));
    moment.phase = phase;
    moment.t = t;
    return moment;
  }

 private:
  const LibraryStep& step_;
};

std::vector<Shot::Warning> warnings_of(const odestep::Shot& fired) {
  const odestep::Shot::Warnings& raised = fired.warnings;
  std::vector<Shot::Warning> warnings;
  const auto add = [&](bool applies, std::string_view name, std::string_view words) {
    if (applies) warnings.push_back({name, words});
  };
  add(raised.slack_sling, "slack_sling", "a real sling would go slack; this one is a rigid rod");
  add(raised.projectile_below_ground, "projectile_below_ground",
      "the projectile goes below the ground before its release");
  add(raised.counterweight_below_ground, "counterweight_below_ground",
      "the counterweight goes below the ground");
  add(raised.beam_below_ground, "beam_below_ground", "the beam goes below the ground");
  add(raised.backward_throw, "backward_throw", "the projectile flies backwards");
  add(raised.swing_cut_short, "swing_cut_short",
      "the empty machine could not be followed until the landing");
  add(raised.inaccurate, "inaccurate",
      "the energy error is over 0.1%; take a shorter step or a tighter tolerance");
  return warnings;
}

Shot plain_shot(const odestep::Trebuchet<>& machine, const odestep::Shot& fired) {
  Shot shot{.ending = fired.ok() ? Ending::reached_end : Ending::failed,
            .status = odestep::name(fired.status),
            .cause = fired.reason,
            .t = fired.t,
            .start = machine_moment(machine.loaded(), machine.start()),
            .range_bound = machine.range_bound(),
            .liftoff_time = fired.liftoff_time,
            .strikes = fired.strikes.size(),
            .warnings = warnings_of(fired),
            .peak_sling_tension = fired.peak_sling_tension,
            .peak_axle_load = fired.peak_axle_load,
            .energy_error = fired.energy_error,
            .steps = fired.stats.steps,
            .rejected = fired.stats.rejected,
            .evaluations = fired.stats.evaluations};
  if (fired.status == odestep::ShotStatus::invalid_input) shot.ending = Ending::refused;
  if (const auto& release = fired.release) {
    shot.release = Shot::Release{release->t,
                                 triple_of(release->q),
                                 triple_of(release->v),
                                 position_of(release->position),
                                 release->speed,
                                 release->angle,
                                 release->efficiency};
  }
  if (const auto& landing = fired.landing) {
    shot.landing = Shot::Landing{landing->range, landing->apex_height, landing->flight_time,
                                 position_of(landing->velocity), landing->efficiency};
  }
  return shot;
}

template <class Stepper>
Shot fire_by(const Values& values, const Settings& settings, ShotObserver* observer) {
  const odestep::Trebuchet<> machine = machine_of(values);
  const auto show = [observer](odestep::ShotPhase phase, const auto& step) {
    if (observer != nullptr) observer->see(ErasedShotStep(phase, step));
  };
  return plain_shot(machine, odestep::shoot(machine, Stepper{}, options_of(settings), {}, show));
}

}  // namespace

const std::vector<ShotMethod>& shot_methods() {
  static const std::vector<ShotMethod> catalogue{{"dop853", fire_by<odestep::Dop853>},
                                                 {"tsit5", fire_by<odestep::Tsit5>},
                                                 {"rk4", fire_by<odestep::Rk4>}};
  return catalogue;
}

}  // namespace scenario
