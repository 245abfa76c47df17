// The trebuchet against its reference cases, against mechanics, and at seeded random sizes.
#include <algorithm>
#include <map>
#include <odestep/trebuchet.hpp>

#include "support/reference.hpp"

namespace test {
namespace {

using Machine = ode::Trebuchet<>;

const ode::Options exacting{.rtol = 1e-12, .atol = 1e-13};

/// One observer type for all tests, so that the shot is compiled once.
struct Film {
  struct Frame {
    ode::ShotPhase phase;
    double t;
    Vector y;
    ode::TrebuchetLoads<> loads{0, {0, 0}, 0};
  };
  double every = 0;  ///< Seconds between frames; 0 for the ends of steps.
  std::vector<Frame> frames{};

  void operator()(ode::ShotPhase phase, const auto& step) {
    const auto keep = [&](double t) {
      frames.push_back({phase, t, step.at(t)});
      if constexpr (requires { step.model().loads(step.y1); })
        frames.back().loads = step.model().loads(step.at(t));
    };
    if (every == 0) return keep(step.t1);
    for (auto k = static_cast<long>(step.t0 / every); static_cast<double>(k) * every <= step.t1;
         ++k) {
      if (static_cast<double>(k) * every > step.t0) keep(static_cast<double>(k) * every);
    }
  }
};

ode::Shot fire(const Machine& machine, const ode::Options& options = {}, Film* film = nullptr) {
  Film unused;
  return ode::shoot(machine, ode::Dop853{}, options, {}, film != nullptr ? *film : unused);
}

Machine machine_of(const Json& reference) {
  const Json& p = reference["parameters"];
  return {p["m1"],
          p["m2"],
          p["mb"],
          p["ms"],
          p["l1"],
          p["l2"],
          p["l3"],
          p["l4"],
          p["l5"],
          p["lb"].get<double>(),
          p["Ib"].get<double>(),
          p["g"],
          p["e"],
          p["ground"] == "slide" ? ode::TrebuchetGround::slide : ode::TrebuchetGround::none,
          p["release_rule"] == "velocity" ? ode::ReleaseRule::velocity : ode::ReleaseRule::sling,
          p["release_angle"],
          p["rho"],
          p["Cd"],
          p["r"].get<double>(),
          p["wind_speed"],
          p["wind_angle"],
          p["spin"]};
}

/// Calls check(linkage, state) if the case is one of the machine's, loaded or not.
bool with_linkage(const Json& reference, const auto& check) {
  const Json& name = reference["model"];
  if (name == "trebuchet")
    check(machine_of(reference).loaded(), ode::Vec<double, 6>(state_of(reference["initial"])));
  if (name == "trebuchet_unloaded")
    check(machine_of(reference).unloaded(), Eigen::Vector4d(state_of(reference["initial"])));
  return name == "trebuchet" || name == "trebuchet_unloaded";
}

TEST_CASE("reference accelerations of the trebuchet and the flight") {
  CHECK(for_each_case("acceleration", [](const Json& reference) {
          const Json& expected = reference["expected"];
          const auto check_acceleration = [&](const auto& model, const auto& y) {
            auto dydt = y;
            ode::System(model, y)(0, y, dydt);
            check_values(reference, dydt.tail(y.size() / 2), vector_of(expected["a"]));
            if (expected.contains("energy"))
              check_value(reference, ode::energy(model, y), expected["energy"]);
          };
          if (reference["model"] == "flight") {
            check_acceleration(machine_of(reference).flight(),
                               Eigen::Vector4d(state_of(reference["initial"])));
            return true;
          }
          if (reference["model"] == "trebuchet") {
            const auto linkage = machine_of(reference).loaded();
            const ode::Vec<double, 6> y = state_of(reference["initial"]);
            for (int i = 0; i < 3; ++i)
              check_values(reference, linkage.mass(y.head<3>()).col(i),
                           vector_of(expected["mass_matrix"][i]));
            check_values(reference, linkage.force(0, y.head<3>(), y.tail<3>()),
                         vector_of(expected["rhs"]));
            check_values(reference, linkage.projectile(y.head<3>(), y.tail<3>()),
                         vector_of(expected["projectile"]));
            check_value(reference, ode::detail::Rig(linkage).loads(y).sling_tension,
                        expected["sling_tension"]);
          }
          return with_linkage(reference, check_acceleration);
        }) == 4);
}

TEST_CASE("reference impacts on the beam") {
  CHECK(for_each_case("impact", [](const Json& reference) {
          const Machine machine = machine_of(reference);
          ode::Vec<double, 6> y = state_of(reference["initial"]);
          const int j = reference["index"];
          const Eigen::Vector3d normal = Eigen::Vector3d::Unit(j) * (y[j] < pi ? 1 : -1);
          check_value(reference, ode::impact(machine.loaded(), y, normal, machine.e).energy_change,
                      reference["expected"]["energy_change"]);
          check_values(reference, y.tail<3>(), vector_of(reference["expected"]["v"]));
          return true;
        }) == 2);
}

TEST_CASE("reference motions of the machine, with and without impacts") {
  const auto check_motion = [](const Json& reference) {
    return with_linkage(reference, [&](const auto& linkage, auto y) {
      const Json& expected = reference["expected"];
      const Machine machine = machine_of(reference);
      ode::Shot shot;
      ode::detail::Gauges gauges(machine, shot);
      ode::detail::Rig rig(linkage);
      ode::Phases phases({0, reference["t"].get<double>()}, ode::Tsit5{}, exacting);
      ode::detail::swing(
          phases, rig, y, machine.e, [](const auto&) { return -1.0; }, gauges, shot,
          [](const auto&) {});
      check_values(reference, y, state_of(expected));
      if (expected.contains("energy"))
        check_value(reference, ode::energy(linkage, y), expected["energy"]);
      const Json times = expected.value("impact_times", Json::array());
      REQUIRE(shot.strikes.size() == times.size());
      for (std::size_t i = 0; i < times.size(); ++i)
        check_value(reference, shot.strikes[i].t, times[i]);
    });
  };
  CHECK(for_each_case("trajectory", check_motion) == 1);
  CHECK(for_each_case("trajectory_with_impacts", check_motion) == 2);
}

TEST_CASE("reference shots") {
  CHECK(for_each_case("shot", [](const Json& reference) {
          const Machine machine = machine_of(reference);
          const ode::Shot shot = fire(machine, exacting);
          REQUIRE(shot.ok());
          const auto& release = *shot.release;
          const auto& landing = *shot.landing;
          std::map<std::string, Vector> got{
              {"initial_q", machine.start().head<3>()},
              {"initial_energy", ode::vec(ode::energy(machine.loaded(), machine.start()))},
              {"release_time", ode::vec(release.t)},
              {"release_q", release.q},
              {"release_v", release.v},
              {"release_position", release.position},
              {"release_speed", ode::vec(release.speed)},
              {"launch_angle", ode::vec(release.angle)},
              {"energy_efficiency", ode::vec(release.efficiency)},
              {"apex_height", ode::vec(landing.apex_height)},
              {"flight_time", ode::vec(landing.flight_time)},
              {"range", ode::vec(landing.range)},
              {"impact_velocity", landing.velocity},
              {"range_bound", ode::vec(machine.range_bound())}};
          if (shot.liftoff_time) got["liftoff_time"] = ode::vec(*shot.liftoff_time);
          CHECK(got.size() == reference["expected"].size());
          for (const auto& field : reference["expected"].items()) {
            INFO(field.key());
            check_values(
                reference, got.at(field.key()),
                vector_of(field.value().is_array() ? field.value() : Json::array({field.value()})));
          }
          CHECK(shot.energy_error < 1e-10);
          return true;
        }) == 12);
}

TEST_CASE("the presets give the reference ranges") {
  CHECK(std::abs(fire({}).landing.value().range - 318.0553183) < 1e-5);
  CHECK(std::abs(fire(Machine::scale_model()).landing.value().range - 19.04) < 0.005);
  const ode::Shot report = fire(Machine::scale_model().with_report_conventions());
  CHECK(std::abs(report.landing.value().range - 26.1186142) < 1e-6);
  CHECK(report.warnings.projectile_below_ground);
}

TEST_CASE("with a very short sling and link, the beam is a physical pendulum") {
  const Machine machine{.l4 = 1e-3, .l5 = 1e-3};
  const double inertia = machine.beam_inertia() + 2000 * 1.2 * 1.2 + 15 * 5.7 * 5.7;
  const double torque = 9.81 * (2000 * 1.2 - 15 * 5.7 - 100 * machine.beam_centre());
  // The complete elliptic integral, by the arithmetic-geometric mean.
  const double amplitude = 0.4;
  double mean = 1;
  double other = std::cos(amplitude / 2);
  for (int i = 0; i < 6; ++i) other = std::sqrt(std::exchange(mean, (mean + other) / 2) * other);
  const double period = 2 * pi * std::sqrt(inertia / torque) / mean;

  const auto upright =
      ode::event([](double, const auto& y) { return y[0]; }, ode::Crossing::falling);
  double last_swing = 0;
  const auto measure = [&](double t, const auto& y) {
    if (t > 1.5 * period) last_swing = std::max(last_swing, y[0]);
  };
  const auto run = ode::solve(machine.loaded(), {0, 2.3 * period},
                              ode::vec(amplitude, amplitude, pi - amplitude, 0, 0, 0), ode::Tsit5{},
                              {.rtol = 1e-6}, upright, measure);
  REQUIRE(run.events.size() == 3);
  CHECK(std::abs((run.events[2].t - run.events[0].t) / (2 * period) - 1) < 1e-3);
  CHECK(std::abs(last_swing / amplitude - 1) < 2e-3);
}

TEST_CASE(
    "the axle load is the rate of the machine's momentum, and the peaks are the loads' maxima") {
  const Machine machine;
  Film film{.every = 1e-3};
  const ode::Shot shot = fire(machine, exacting, &film);
  std::erase_if(film.frames,
                [](const Film::Frame& frame) { return frame.phase == ode::ShotPhase::flying; });
  const auto moment = [&](const Film::Frame& frame) -> Eigen::Vector2d {
    const bool loaded = frame.y.size() == 6;
    const auto points =
        loaded ? machine.loaded().positions(frame.y) : machine.unloaded().positions(frame.y);
    return machine.m1 * points.col(2) + (loaded ? machine.m2 : 0) * points.col(3) +
           machine.mb * machine.beam_centre() / machine.l2 * points.col(0);
  };
  double worst = 0;
  double tension = 0;
  double axle = 0;
  for (std::size_t i = 2; i + 2 < film.frames.size(); ++i) {
    const Film::Frame* frame = &film.frames[i];
    tension = std::max(tension, frame->loads.sling_tension);
    axle = std::max(axle, frame->loads.axle.norm());
    if (frame[-2].phase != frame[2].phase || std::abs(frame->t - *shot.liftoff_time) < 3e-3)
      continue;
    const Eigen::Vector2d gain = (16 * (moment(frame[-1]) + moment(frame[1])) - moment(frame[-2]) -
                                  moment(frame[2]) - 30 * moment(*frame)) /
                                 12e-6;
    const double mass = machine.m1 + machine.mb + (frame->y.size() == 6 ? machine.m2 : 0);
    worst = worse(worst, distance(frame->loads.axle,
                                  gain + ode::vec(0, mass * machine.g - frame->loads.ground)));
  }
  CHECK(worst < 1e-5 * axle);

  // A load can peak at the very end of a phase, between two frames.
  Film ends;
  REQUIRE(fire(machine, exacting, &ends).ok());
  for (const Film::Frame& frame : ends.frames) {
    tension = std::max(tension, frame.loads.sling_tension);
    axle = std::max(axle, frame.loads.axle.norm());
  }
  for (const double ratio : {shot.peak_sling_tension / tension, shot.peak_axle_load / axle}) {
    CHECK(ratio >= 1 - 1e-9);
    CHECK(ratio < 1 + 1e-3);
  }
}

TEST_CASE("a link that strikes the beam comes to rest on it, keeps its energy there, and leaves") {
  // The beam swings up under a link that has fallen onto it, and tips it off again.
  const Machine machine{.mb = 3000, .l4 = 0.5};
  ode::Shot shot;
  ode::detail::Gauges gauges(machine, shot);
  ode::detail::Rig rig(machine.unloaded());
  Eigen::Vector4d y(-1.6, 0.01, 0, -0.1);
  int resting_steps = 0;
  const auto count = [&](const auto& step) {
    if (!rig.held[ode::detail::link_on_beam]) return;
    ++resting_steps;
    CHECK(std::abs(step.y1[1]) < 1e-8);
    CHECK(std::abs(ode::energy(rig, step.y1) / ode::energy(rig, step.y0) - 1) < 1e-11);
  };
  ode::Phases phases({0, 10}, ode::Tsit5{}, exacting);
  CHECK(ode::detail::swing(
      phases, rig, y, machine.e, [](const auto& now) { return now[1] - 0.5; }, gauges, shot,
      count));
  CHECK(shot.strikes.size() > 8);
  CHECK(resting_steps > 10);
}

TEST_CASE("a machine that cannot throw says why, and has no range") {
  const auto check_failure = [](const Machine& machine, ode::ShotStatus status, const char* words,
                                const ode::Options& options = {}) {
    const ode::Shot shot = fire(machine, options);
    CHECK(shot.status == status);
    CHECK(mentions(shot.message(), words));
    CHECK_FALSE(shot.landing);
  };
  using ode::ShotStatus;
  check_failure({.l3 = 6}, ShotStatus::invalid_input, "l3 must be less than l2");
  check_failure({.m2 = 0}, ShotStatus::invalid_input, "m2");
  check_failure({.l5 = not_a_number}, ShotStatus::invalid_input, "l5");
  check_failure({.m1 = 1e300}, ShotStatus::invalid_input, "1e9");
  check_failure({.Ib = 1}, ShotStatus::invalid_input, "Ib");
  check_failure({.e = 1.1}, ShotStatus::invalid_input, "restitution");
  check_failure({.release_angle = 45}, ShotStatus::invalid_input, "radians");
  check_failure({}, ShotStatus::invalid_input, "rtol", {.rtol = -1});
  check_failure({}, ShotStatus::run_failed, "max_steps", {.max_steps = 5});
  check_failure({.m1 = 100}, ShotStatus::too_light, "too light");
  check_failure({.m1 = 400, .m2 = 300}, ShotStatus::no_release, "never meets");
  check_failure({.wind_speed = 200, .wind_angle = pi / 2}, ShotStatus::no_landing, "in the air");
}

TEST_CASE("warnings say where the model has left reality") {
  const auto sound = fire({}).warnings;
  CHECK_FALSE((sound.slack_sling || sound.projectile_below_ground ||
               sound.counterweight_below_ground || sound.beam_below_ground ||
               sound.backward_throw || sound.inaccurate || sound.swing_cut_short));
  CHECK(fire({}, {.rtol = 0.1, .atol = 0.1}).warnings.inaccurate);
  CHECK(fire({.l4 = 3.5}).warnings.counterweight_below_ground);
  CHECK(fire({.l1 = 2, .l3 = 1.5}).warnings.beam_below_ground);
  CHECK(fire({.release_angle = 1.8}).warnings.backward_throw);
}

Machine random_machine(Random& random, int round) {
  const auto scattered = [&](double low, double high) {
    return low * std::pow(high / low, random.between(0, 1));
  };
  const double m1 = scattered(1, 1e4);
  const double l2 = scattered(0.2, 15);
  return {.m1 = m1,
          .m2 = m1 * scattered(1e-4, 0.3),
          .mb = m1 * scattered(1e-3, 0.5),
          .l1 = l2 * scattered(0.05, 1),
          .l2 = l2,
          .l3 = l2 * random.between(0.05, 1.03),
          .l4 = l2 * scattered(0.02, 1),
          .l5 = l2 * scattered(0.05, 2),
          .e = std::clamp(random.between(-0.1, 1.1), 0.0, 1.0),
          .ground = round % 2 == 0 ? ode::TrebuchetGround::slide : ode::TrebuchetGround::none,
          .release_rule = round % 4 < 2 ? ode::ReleaseRule::velocity : ode::ReleaseRule::sling,
          .release_angle = random.between(-0.3, 1.8),
          .wind_speed = random.between(0, 20),
          .wind_angle = random.between(-pi, pi),
          .spin = random.between(-100, 100)};
}

/// No opening leaves its range, and the energy never rises from one step of the machine to the
/// next.
bool stays_physical(const Machine& machine, const Film& film) {
  const double slack = 1e-6 * machine.m1 * machine.g * machine.drop();
  double energy = ode::energy(machine.loaded(), machine.start());
  ode::Index size = 6;
  for (const Film::Frame& frame : film.frames) {
    if (frame.phase == ode::ShotPhase::flying) continue;
    const auto openings = frame.y.segment(1, frame.y.size() / 2 - 1);
    const double now = frame.y.size() == 6 ? ode::energy(machine.loaded(), frame.y)
                                           : ode::energy(machine.unloaded(), frame.y);
    const bool released = std::exchange(size, frame.y.size()) != frame.y.size();
    if (!(released || now < energy + slack) || openings.minCoeff() < -1e-7 ||
        openings.maxCoeff() > 2 * pi + 1e-7)
      return false;
    energy = now;
  }
  return true;
}

TEST_CASE("random machines each end with a valid shot or a named reason") {
#if defined(__OPTIMIZE__) && !defined(ODESTEP_TEST_EMULATED)
  const int machines = 10000;
#else
  const int machines = 12;
#endif
  Random random(10);
  int landed = 0;
  int slack = 0;
  std::size_t strikes = 0;
  for (int round = 0; round < machines; ++round) {
    INFO("machine " << round);
    const Machine machine = random_machine(random, round);
    Film film;
    const ode::Shot shot = fire(machine, {}, &film);
    REQUIRE(shot.status != ode::ShotStatus::run_failed);
    REQUIRE(shot.ok() == shot.landing.has_value());
    if (shot.status == ode::ShotStatus::invalid_input) continue;
    REQUIRE(shot.stats.steps < 100000);
    REQUIRE(shot.energy_error < 1e-6);
    REQUIRE(stays_physical(machine, film));
    REQUIRE(std::all_of(shot.strikes.begin(), shot.strikes.end(),
                        [](const auto& s) { return s.energy_change <= 0; }));
    strikes += shot.strikes.size();
    const auto pushes = [&](const auto& frame) {
      return frame.loads.sling_tension < -1e-4 * machine.m2 * machine.g;
    };
    REQUIRE((shot.warnings.slack_sling ||
             std::none_of(film.frames.begin(), film.frames.end(), pushes)));
    slack += static_cast<int>(shot.warnings.slack_sling);
    if (!shot.ok()) continue;
    ++landed;
    REQUIRE((std::isfinite(shot.landing->range) && shot.landing->range != 0 &&
             shot.landing->flight_time > 0));
    REQUIRE((std::isfinite(shot.peak_axle_load) && !shot.warnings.swing_cut_short));
  }
  CHECK(landed > machines / 2);
  CHECK(strikes > static_cast<std::size_t>(machines));
  CHECK(slack > 0);
}

TEST_CASE("no machine throws past the range bound") {
  // The bound holds in a vacuum, and counts from the release point.
  Random random(11);
  int landed = 0;
  for (int round = 0; round < 40; ++round) {
    const Machine machine{.m2 = random.between(5, 80),
                          .l4 = random.between(0.5, 2),
                          .l5 = random.between(3, 6),
                          .release_angle = random.between(0.5, 1),
                          .rho = 0};
    const ode::Shot shot = fire(machine, {.rtol = 1e-5});
    if (!shot.ok()) continue;
    ++landed;
    CHECK(shot.landing->range - shot.release->position[0] <
          2 * machine.m1 / machine.m2 * 1.2 * (1 + 4 / 5.7));
    CHECK(shot.landing->efficiency < 1);
    CHECK(shot.release->efficiency < 1);
  }
  CHECK(landed > 30);
}

}  // namespace
}  // namespace test
