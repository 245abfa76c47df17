// Events that other libraries lose, double or choke on, with every stepper.
#include <algorithm>

#include "support/steppers.hpp"

namespace test {
namespace {

using ode::Action;
using ode::Crossing;

const Problem steady_rise = scalar_problem([](auto, auto) { return 1; });
const Problem free_fall = scalar_motion([](auto, auto, auto) { return -9.81; });

double height(double, const Vector& y) { return y[0]; }
double velocity(double, const Vector& y) { return y[1]; }
Action halt_there(double, Vector&) { return Action::stop; }

EventFunction with_roots(const std::vector<double>& roots) {
  return [roots](double, const Vector& y) {
    double product = 1;
    for (const double root : roots) product *= last(y) - root;
    return product;
  };
}

Events floor_with(double restitution, Crossing crossing = Crossing::falling, double level = 0) {
  return acting([=](double, const Vector& y) { return y[0] - level; }, crossing,
                [=](double, Vector& y) {
                  y[1] *= -restitution;
                  return Action::resume;
                });
}

/// Accurate, but in steps of a size that an unoptimised build can afford.
ode::Options brisk(const Stepper& stepper) {
  if (stepper.theory.order > 1) return stepper.accurate();
  return stepper.adaptive ? ode::Options{.rtol = 1e-7, .atol = 1e-7} : ode::Options{.step = 5e-4};
}

TEST_CASE("P13: several roots in one step") {
  for_each_stepper([](const Stepper& stepper) {
    const auto run = [&](const Events& events) {
      return stepper.solve_with(events, steady_rise, {0, 10}, ode::vec(0), {.step = 10});
    };
    const std::vector<double> roots{4, 4.5, 5};
    const auto three = run(recorded(with_roots(roots)));
    REQUIRE(three.events.size() == 3);
    for (std::size_t i = 0; i < 3; ++i) {
      CHECK(std::abs(three.events[i].t - roots[i]) < 1e-11);
      CHECK(three.events[i].crossing == (i == 1 ? Crossing::falling : Crossing::rising));
    }
    const auto stopped = run(acting(with_roots(roots), Crossing::falling, halt_there));
    CHECK(stopped.stopped_by(0));
    CHECK(std::abs(stopped.t - 4.5) < 1e-11);
    CHECK(std::abs(last(stopped.y) - 4.5) < 1e-13);
    CHECK(run(recorded(with_roots({4, 4.5}))).events.size() == 2);
    CHECK(run(recorded([](double, const Vector& y) {
            return std::sin(50 * last(y));
          })).events.size() == 159);
  });
}

TEST_CASE("P14: a function that is zero at the start or at a restart does not fire") {
  const Events ground = acting(height, Crossing::either, halt_there);
  for_each_stepper([&](const Stepper& stepper) {
    ode::Options options = brisk(stepper);
    if (stepper.adaptive) options.step = 5;
    const auto run = stepper.solve_with(ground, free_fall, {0, 5}, ode::vec(0, 5), options);
    REQUIRE(run.events.size() == 1);
    CHECK(std::abs(run.t - 1.0193679918450561) < stepper.accuracy());
    CHECK(std::abs(run.y[1] + 5) < 10 * stepper.accuracy());
    for (const double turn : {1.0, -0.5}) {
      const Vector again = ode::vec(run.y[0], turn * run.y[1]);
      CHECK(stepper.solve_with(ground, free_fall, {run.t, 1.3}, again, options).events.empty());
    }

    const auto sim = stepper.integrator(free_fall, 0, ode::vec(0, 5), options, ground);
    CHECK(sim->advance_to(1.1, {}).status == ode::Status::stopped);
    CHECK(sim->advance_to(1.1, {}).status == ode::Status::ok);
    CHECK(sim->events().empty());
  });
}

TEST_CASE("P15: bounces that accumulate end the run, which can go on at rest") {
  const double fall_time = 0.45152364098573090;
  for_each_stepper([&](const Stepper& stepper) {
    // Order 1 gains or loses energy in each bounce, which adds up over the small ones.
    const double end_error = stepper.theory.order == 1 ? 0.05 : 1e-4;
    for (const double level : {0.0, 4.0}) {
      const Events floor =
          floor_with(0.5, level == 0 ? Crossing::falling : Crossing::either, level);
      const auto run =
          stepper.solve_with(floor, free_fall, {0, 2}, ode::vec(level + 1, 0), brisk(stepper));
      CHECK(run.status == ode::Status::events_accumulate);
      CHECK(std::abs(run.t - 3 * fall_time) < end_error);
      CHECK(run.y[0] > level - 1e-12);
      REQUIRE(run.events.size() > 6);
      for (std::size_t k = 0; k < 4; ++k) {
        const double exact = fall_time * (3 - std::ldexp(2, -static_cast<int>(k)));
        CHECK(std::abs(run.events[k].t - exact) < std::max(stepper.accuracy(), end_error - 1e-4));
      }
      for (const auto& bounce : run.events) CHECK(bounce.crossing == Crossing::falling);
    }

    bool resting = false;
    const Problem ball = scalar_motion([&](double, double, double) { return resting ? 0 : -9.81; });
    const auto sim = stepper.integrator(ball, 0, ode::vec(0.01, 0), brisk(stepper), floor_with(0));
    CHECK(sim->advance_to(0.2, {}).status == ode::Status::events_accumulate);
    CHECK(sim->advance_to(0.2, {}).status == ode::Status::events_accumulate);
    CHECK(sim->y()[0] > -1e-12);
    sim->set_state(ode::vec(0, 0));
    CHECK(sim->advance_to(0.2, {}).status == ode::Status::events_accumulate);
    resting = true;
    sim->set_state(ode::vec(0, 0));
    CHECK(sim->advance_to(0.2, {}).status == ode::Status::ok);
    CHECK(sim->y() == ode::vec(0, 0));
  });
}

TEST_CASE("a ball that crosses a box within a step misses neither wall") {
  const Problem coasting = scalar_motion([](auto, auto, auto) { return 0; });
  const Events walls{
      .acting = {floor_with(1).acting[0], floor_with(1, Crossing::rising, 1).acting[0]}};
  for_each_stepper([&](const Stepper& stepper) {
    const auto run = stepper.solve_with(walls, coasting, {0, 20.25}, ode::vec(0, 1), {.step = 7});
    CHECK(run.status == ode::Status::ok);
    CHECK(run.events.size() == 20);
    CHECK(distance(run.y, ode::vec(0.25, 1)) < 1e-12);
  });
}

TEST_CASE("a ball settles on a floor at any height, with any restitution") {
  for (const char* name : {"tsit5", "dop853", "rk4"}) {
    for (const double level : {10.0, 1000.0}) {
      for (int twentieths = 1; twentieths < 19; ++twentieths) {
        INFO(name << " at " << level << " with e = " << twentieths << "/20");
        const double e = twentieths / 20.0;
        const auto run =
            stepper_named(name).solve_with(floor_with(e, Crossing::falling, level), free_fall,
                                           {0, 30}, ode::vec(level + 0.5, 0), {.step = 0.1});
        CHECK(run.status == ode::Status::events_accumulate);
        CHECK(std::abs(run.t - std::sqrt(1 / 9.81) * (1 + e) / (1 - e)) < 1e-3);
      }
    }
  }
}

TEST_CASE("impacts that knock each other back are all made") {
  const Problem coasting{
      .acceleration = [](double, const Vector&, const Vector&, Vector& a) { a.setZero(); }};
  const auto blocks = [](double ratio) {
    const auto wall = EventAction([](double, Vector& y) {
      y[2] = -y[2];
      return Action::resume;
    });
    const auto knock = EventAction([=](double, Vector& y) {
      const double centre = (y[2] + ratio * y[3]) / (1 + ratio);
      y.tail(2) = 2 * centre - y.tail(2).array();
      return Action::resume;
    });
    return Events{
        .acting = {ode::event(EventFunction(height), Crossing::falling, wall),
                   ode::event(EventFunction([](double, const Vector& y) { return y[1] - y[0]; }),
                              Crossing::falling, knock)}};
  };
  for_each_stepper([&](const Stepper& stepper) {
    // Two equal balls reach the wall and each other at once, and leave as their mirror image.
    const auto pair =
        stepper.solve_with(blocks(1), coasting, {0, 3}, ode::vec(1, 2, -1, -2), {.step = 0.3});
    CHECK(pair.ok());
    CHECK(distance(pair.y, ode::vec(2, 4, 1, 2)) < 1e-12);
    // Galperin's blocks count the digits of pi.
    const auto count =
        stepper.solve_with(blocks(100), coasting, {0, 99}, ode::vec(1, 2, 0, -1), {.step = 1});
    CHECK(count.ok());
    CHECK(count.events.size() == 31);
  });
}

TEST_CASE("a function that jumps fires at its jumps and between them") {
  const EventFunction sawtooth = [](double t, const Vector&) { return std::fmod(t, 1.0) - 0.5; };
  for (const char* name : {"tsit5", "dop853"}) {
    const auto count = [&](const Events& events) {
      return stepper_named(name)
          .solve_with(events, steady_rise, {0, 30.2}, ode::vec(0), {})
          .events.size();
    };
    CHECK(count(recorded(sawtooth, Crossing::rising)) == 30);
    CHECK(count(acting(sawtooth, Crossing::either,
                       [](double, Vector&) { return Action::resume; })) == 60);
  }
}

TEST_CASE("an elastic ball bounces on, however long the span") {
  for_each_stepper([](const Stepper& stepper) {
    if (stepper.theory.order == 1) {
      // It is not exact on a parabola, and changes the speed by about g h in each flight.
      const auto run =
          stepper.solve_with(floor_with(1), free_fall, {0, 3}, ode::vec(1, 0), brisk(stepper));
      CHECK(run.status == ode::Status::ok);
      CHECK(run.events.size() == 3);
      return;
    }
    const auto sim = stepper.integrator(free_fall, 0, ode::vec(1, 0), {.step = 0.3}, floor_with(1));
    for (int bounces = 0; bounces < 50; bounces += static_cast<int>(sim->events().size())) {
      REQUIRE(sim->step({}).ok());
    }
    CHECK(std::abs(sim->y()[1] - std::sqrt(2 * 9.81)) < 1e-9);
  });
}

TEST_CASE("P16: an action changes the state and a parameter, and output is right on both sides") {
  for_each_stepper([](const Stepper& stepper) {
    double k = 1;
    double kick = 1;
    const Problem decay = scalar_problem([&](double, double y) { return -k * y; });
    const auto change_at = [&](double when) {
      k = 1;
      return acting([=](double t, const Vector&) { return t - when; }, Crossing::rising,
                    [&](double, Vector& y) {
                      y[y.size() - 1] += kick;
                      k = 3;
                      return Action::resume;
                    });
    };
    // The second time falls inside a step, which is then cut.
    for (const double when : {1.0, 1.00077}) {
      ode::Solution<> solution;
      ode::Samples<> samples({when - 1e-4, when + 1e-4});
      const auto run = stepper.solve_with(change_at(when), decay, {0, 2}, ode::vec(1),
                                          brisk(stepper), {&samples, &solution});
      const auto error = [&](double t, const Vector& y) {
        return std::abs(
            last(y) - (t < when ? std::exp(-t) : (std::exp(-when) + 1) * std::exp(3 * (when - t))));
      };
      CHECK(run.events.size() == 1);
      CHECK(error(2, run.y) < stepper.accuracy());
      for (const double t : {when - 3e-4, when - 1e-12, when + 1e-12})
        CHECK(error(t, solution.at(t).value()) < stepper.accuracy());
      REQUIRE(samples.size() == 2);
      for (const auto& sample : samples) CHECK(error(sample.t, sample.y) < stepper.accuracy());
    }

    for (const double size : {1.0, 0.0}) {
      kick = size;
      const ode::Options tenths{.rtol = 1, .atol = 1, .step = 0.1, .max_step = 0.1 + 1e-15};
      const auto sim = stepper.integrator(decay, 0, ode::vec(1), tenths, change_at(0.93));
      double t = 0;
      while (k == 1) t = sim->step({}).t;
      const auto fresh = stepper.integrator(decay, t, sim->y().tail(1), tenths);
      CHECK(std::abs(sim->step({}).t - fresh->step({}).t) < 1e-14);
      CHECK(std::abs(last(sim->y()) - last(fresh->y())) < 1e-14);
    }
  });
}

TEST_CASE("dry friction chatters when it sticks, and not before") {
  // Each half period takes 0.24 off the amplitude, so the block sticks at 0.04 after two periods.
  for_each_stepper([](const Stepper& stepper) {
    const auto check_sticks = [&](const Problem& block, const Events& events) {
      const auto run =
          stepper.solve_with(events, block, {0, 20}, ode::vec(0.52, 0), brisk(stepper));
      CHECK(run.status == ode::Status::events_accumulate);
      CHECK(mentions(run.message(), "chatters"));
      CHECK(run.events.size() == 2);
      CHECK(std::abs(run.t - 2 * pi) < 0.02);
      CHECK(std::abs(run.y[0] - 0.04) < 0.005);
    };
    double sliding = -1;
    check_sticks(scalar_motion([&](double, double q, double) { return -q - 0.12 * sliding; }),
                 acting(velocity, Crossing::either, [&](double, Vector&) {
                   sliding = -sliding;
                   return Action::resume;
                 }));
    // A fixed step can hover beside the jump without ever crossing it, which no event can see.
    if (!stepper.adaptive) return;
    check_sticks(
        scalar_motion([](double, double q, double v) { return -q - (v > 0 ? 0.12 : -0.12); }),
        recorded(velocity));
  });
}

TEST_CASE("a thermostat turns back at each threshold without chatter") {
  for_each_stepper([](const Stepper& stepper) {
    double heating = 1;
    const auto flip = EventAction([&](double, Vector&) {
      heating = -heating;
      return Action::resume;
    });
    const Events limits{.acting = {ode::event(with_roots({21}), Crossing::rising, flip),
                                   ode::event(with_roots({19}), Crossing::falling, flip)}};
    const auto run =
        stepper.solve_with(limits, scalar_problem([&](double, double) { return heating; }),
                           {0, 20.5}, ode::vec(20), {.step = 0.3});
    CHECK(run.ok());
    CHECK(run.events.size() == 10);
    CHECK(std::abs(last(run.y) - 20.5) < 1e-11);
  });
}

TEST_CASE("events at the same instant all fire, even if one stops the run") {
  for_each_stepper([](const Stepper& stepper) {
    const auto stop = EventAction(halt_there);
    const Events together{{ode::event(EventFunction([](double, const Vector& y) {
                            return std::pow(last(y), 3) - 0.027;
                          }))},
                          {ode::event(with_roots({0.3}), Crossing::either, stop),
                           ode::event(with_roots({0.1 * 3}), Crossing::either, stop)}};
    const auto run = stepper.solve_with(together, steady_rise, {0, 1}, ode::vec(0), {.step = 1});
    CHECK(run.events.size() == 3);
    CHECK((!run.stopped_by(0) && run.stopped_by(1) && run.stopped_by(2)));
  });
}

TEST_CASE("a bad event function or action fails the run at a good state") {
  for_each_stepper([](const Stepper& stepper) {
    const auto cause = [&](const Events& events) {
      const auto run = stepper.solve_with(events, steady_rise, {0, 2}, ode::vec(0), {.step = 0.3});
      CHECK_FALSE(run.ok());
      CHECK(run.t < 1 + 1e-12);
      CHECK(std::abs(last(run.y) - run.t) < 1e-12);
      return run.message();
    };
    CHECK(mentions(cause(recorded([](double t, const Vector&) { return 1 + std::sqrt(1 - t); })),
                   "event's function"));
    for (const Vector& bad : {Vector(Vector::Zero(7)),
                              Vector(not_a_number * stepper.state_for(steady_rise, ode::vec(1)))}) {
      CHECK(mentions(cause(acting(with_roots({1}), Crossing::either,
                                  [&](double, Vector& y) {
                                    y = bad;
                                    return Action::resume;
                                  })),
                     "event's action"));
    }
  });
}

struct Planted {
  double y;
  std::size_t index;
};

/// Three functions' roots on (0, 4), for steps of 0.25: pairs a thousandth of a step apart, roots
/// on and beside step ends, and roots anywhere.
std::vector<Planted> plant(Random& random) {
  std::vector<Planted> roots;
  for (std::size_t index = 0; index < 3; ++index) {
    const double pair = random.between(0.1, 3.9);
    const double step_end =
        0.25 * static_cast<double>(1 + 5 * index) + 0.25 * std::floor(random.between(0, 4));
    for (const double y :
         {pair, pair + 2.5e-4, step_end, step_end - 2.5e-4, random.between(0.01, 3.99)}) {
      roots.push_back({y, index});
    }
  }
  std::sort(roots.begin(), roots.end(),
            [](const Planted& a, const Planted& b) { return a.y < b.y; });
  return roots;
}

TEST_CASE("roots that are a ten-thousandth of a step apart do not look like chatter") {
  const std::vector roots{1.0, 1.0001, 1.0003, 1.0009};
  const Events events =
      acting(with_roots(roots), Crossing::either, [](double, Vector&) { return Action::resume; });
  for (const char* name : {"rk4", "dop853"}) {
    const auto run =
        stepper_named(name).solve_with(events, steady_rise, {0, 1000}, ode::vec(0), {.step = 0.9});
    CHECK(run.ok());
    CHECK(run.events.size() == roots.size());
  }
}

TEST_CASE("planted roots are neither lost nor doubled, at any time scale and in both directions") {
  Random random(8);
  for_each_stepper([&](const Stepper& stepper) {
    for (const double unit : {1e-15, -1e-15, 0x1p-20, -1e-3, 1.0, -1.0, 1e9, -1e9}) {
      INFO("unit of time: " << unit);
      const auto roots = plant(random);
      Events events;
      for (std::size_t index = 0; index < 3; ++index) {
        std::vector<double> own;
        for (const Planted& root : roots) {
          if (root.index == index) own.push_back(root.y);
        }
        // The last one acts, so that the run restarts at each of its roots.
        if (index < 2) {
          events.recorded.push_back(ode::event(with_roots(own)));
        } else {
          events.acting = acting(with_roots(own), Crossing::either, [](double, Vector&) {
                            return Action::resume;
                          }).acting;
        }
      }
      const Problem clock = scalar_problem([=](auto, auto) { return 1 / unit; });
      const ode::Options quarters{.step = std::abs(unit) / 4, .max_step = std::abs(unit) / 4};
      const auto check_found = [&](const std::vector<ode::EventRecord<Vector>>& found) {
        REQUIRE(found.size() == roots.size());
        for (std::size_t i = 0; i < roots.size(); ++i) {
          CHECK((found[i].index == roots[i].index &&
                 std::abs(found[i].t / unit - roots[i].y) < 1e-12));
        }
      };
      check_found(stepper.solve_with(events, clock, {0, 4 * unit}, ode::vec(0), quarters).events);

      const auto sim = stepper.integrator(clock, 0, ode::vec(0), quarters, events);
      std::vector<ode::EventRecord<Vector>> frame_by_frame;
      for (int frame = 1; frame <= 16; ++frame) {
        REQUIRE(sim->advance_to(frame * unit / 4, {}).ok());
        frame_by_frame.insert(frame_by_frame.end(), sim->events().begin(), sim->events().end());
      }
      check_found(frame_by_frame);
    }
  });
}

TEST_CASE("close pairs on a curved solution are found") {
  // q = cos t passes cos(gap) at 2 pi k -+ gap, and steps are far longer than that.
  const Problem spring = scalar_motion([](auto, auto q, auto) { return -q; });
  const double gap = 2e-4;
  for (const char* name : {"tsit5", "dopri5", "dop853", "vern9"}) {
    INFO(name);
    const auto run = stepper_named(name).solve_with(
        recorded([&](double, const Vector& y) { return y[0] - std::cos(gap); }), spring, {1, 33},
        ode::vec(std::cos(1.0), -std::sin(1.0)), {.rtol = 1e-12, .atol = 1e-12});
    REQUIRE(run.events.size() == 10);
    for (const auto& event : run.events) {
      CHECK(std::abs(std::remainder(event.t, 2 * pi) + static_cast<int>(event.crossing) * gap) <
            1e-6);
    }
  }
}

TEST_CASE("a function that is only rounding, or always zero, neither fires nor stalls the run") {
  const Stepper& stepper = stepper_named("dop853");
  for (const EventFunction& g :
       {EventFunction([](double, const Vector&) { return 0; }),
        EventFunction([](double t, const Vector&y) { return y[0] - 1 - t; })}) {
    const auto run = stepper.solve_with(recorded(g), steady_rise, {0, 3}, ode::vec(1), {});
    CHECK(run.ok());
    CHECK(run.events.empty());
  }
}

TEST_CASE("P25: a body that starts on its floor bounces at once, or is said to rest") {
  for_each_stepper([](const Stepper& stepper) {
    const auto from = [&](double v) {
      return stepper.solve_with(floor_with(0.8), free_fall, {0, 0.1}, ode::vec(0, v),
                                brisk(stepper));
    };
    const auto thrown = from(-1);
    CHECK(thrown.ok());
    CHECK(thrown.events.size() == 1);
    CHECK(std::abs(thrown.y[0] - 0.03095) < stepper.accuracy());

    const auto lying = from(0);
    CHECK(lying.status == ode::Status::events_accumulate);
    CHECK(lying.y[0] > -1e-5);
  });
}

TEST_CASE("a body that arrives a rounding below its floor bounces") {
  for_each_stepper([](const Stepper& stepper) {
    for (const double depth : {3e-17, 1e-14}) {
      const auto run = stepper.solve_with(floor_with(0.8), free_fall, {0, 0.1},
                                          ode::vec(-depth, -1), brisk(stepper));
      CAPTURE(depth);
      CHECK(run.events.size() == 1);
      CHECK(std::abs(run.y[0] - 0.03095) < stepper.accuracy());
    }
    CHECK(stepper
              .solve_with(floor_with(0.8), free_fall, {0, 0.1}, ode::vec(-1e-6, -1), brisk(stepper))
              .events.empty());
  });
}

TEST_CASE("a body that lifts off in mid-step has not landed") {
  const Problem rocket = scalar_motion([](auto t, auto, auto) { return max(0.0, 10 * t - 9.81); });
  for (const char* name : {"automatic", "tsit5", "vern9"}) {
    for (const Events& ground : {acting(height, Crossing::falling, halt_there), floor_with(0.5)}) {
      const auto run = stepper_named(name).solve_with(ground, rocket, {0, 2}, ode::vec(0, 0), {});
      CHECK(run.events.empty());
      CHECK(std::abs(run.y[0] - 10 * std::pow(1.019, 3) / 6) < 1e-7);
    }
  }
}

TEST_CASE("P25: bounces made by hand never end below the floor") {
  const Events floor = acting(height, Crossing::falling, halt_there);
  for_each_stepper([&](const Stepper& stepper) {
    Result run{{ode::Status::ok, "", 0}, ode::vec(1, 0), {}};
    for (int bounce = 0; bounce < 5000 && run.ok() && run.t < 9; ++bounce) {
      run.y[1] /= -2;
      run = stepper.solve_with(floor, free_fall, {run.t, 9}, run.y, brisk(stepper));
      REQUIRE(run.y[0] > -1e-5);
    }
    // A step of order 1 may feed the last bounces as much energy as they lose.
    if (stepper.theory.order == 1) return;
    CHECK(run.status == ode::Status::events_accumulate);
    CHECK(std::abs(run.t - 3 * std::sqrt(2 / 9.81)) < 0.02);
  });
}

TEST_CASE("P25: a blow passes along balls that touch") {
  const Problem coasting{
      .acceleration = [](double, const Vector&, const Vector&, Vector& a) { a.setZero(); }};
  Events contacts;
  for (const int i : {0, 1}) {
    const EventFunction gap = [i](double, const Vector& y) { return y[i + 1] - y[i] - 1; };
    const EventAction swap = [i](double, Vector& y) {
      std::swap(y[3 + i], y[4 + i]);
      return Action::resume;
    };
    contacts.acting.push_back(ode::event(gap, Crossing::falling, swap));
  }
  for_each_stepper([&](const Stepper& stepper) {
    const auto run =
        stepper.solve_with(contacts, coasting, {0, 3}, ode::vec(-1, 1, 2, 1, 0, 0), brisk(stepper));
    CHECK(run.ok());
    CHECK(distance(run.y, ode::vec(0, 1, 4, 0, 0, 1)) < 1e-9);
  });
}

}  // namespace
}  // namespace test
