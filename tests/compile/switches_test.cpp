// A compiled model's switches are landed on, and slid along.
#include "support/back_ends.hpp"

namespace test {
namespace {

using namespace ode::math;

const auto sign_by_select = [](const auto& x) { return select(x > 0, 1, select(x < 0, -1, 0)); };

/// Checks the end state by an explicit and an implicit method and by Taylor's, on all back ends.
void check_end(const auto& f, ode::Span span, const Vector& y0, const Vector& right, double error,
               std::int64_t most_evaluations = 100'000) {
  for_each_back_end([&](InstructionSet) {
    const auto fast = ode::compile(f, y0);
    for (const auto& run : {ode::solve(fast, span, y0), ode::solve(fast, span, y0, ode::Taylor{}),
                            ode::solve(fast, span, y0, ode::Rodas5P{}, {.rtol = 1e-10})}) {
      INFO(run.message() << ": " << run.y.transpose());
      CHECK(run.ok());
      CHECK(distance(run.y, right) <= error);
      CHECK(run.stats.evaluations < most_evaluations);
    }
  });
}

TEST_CASE("P12: a compiled pulse is found, whatever its width") {
  for (const double width : {0.01, 0x1p-20, 0x1p-40}) {
    const auto f = [=](auto t, const auto& y, auto& out) {
      out << select(t >= 5 && t < 5 + width, 1 / width, 0) - y[0];
    };
    const double right = -expm1(-width) / width * exp(width - 5);
    check_end(f, {0, 10}, ode::vec(0), ode::vec(right), 1e-10, 10'000);
  }
}

TEST_CASE("P23: compiled features are found, whatever their width") {
  for (const double width : {40.0, 1e-4}) {
    const auto tent = [=](auto t, const auto&, auto& out) {
      out << max(0, 1 - abs(t - 300) / width);
    };
    check_end(tent, {0, 1000}, ode::vec(0), ode::vec(width), 1e-8 * width);
  }
  const auto train = [](auto t, const auto& y, auto& out) {
    out << select(t - floor(t) < 0.2, 1, 0) - y[0] / 10;
  };
  check_end(train, {0, 50}, ode::vec(0), ode::vec(1.907868148), 1e-8);
  for (const double width : {1.0, 1e-5}) {
    const auto wall = [=](auto, const auto& y, auto& out) {
      out << y[1], select(y[0] > 50 && y[0] < 50 + width, -1000 / (width * width) * (y[0] - 50), 0);
    };
    check_end(wall, {0, 100}, ode::vec(0, 1), ode::vec(pi * width / sqrt(1000), -1), 1e-5);
  }
}

TEST_CASE("a fixed step keeps its order across switches") {
  // x'' = -x above zero, and -4 x below, has the period 3 pi / 2.
  const auto f = [](auto, const auto& y, auto& out) { out << y[1], -y[0] - 3 * min(y[0], 0); };
  const Vector start = ode::vec(1, 0);
  const auto fast = ode::compile(f, start);
  const auto error = [&](double step) {
    return distance(ode::solve(fast, {0, 15 * pi}, start, ode::Rk4{}, {.step = step}).y, start);
  };
  CHECK(std::log2(error(0.04) / error(0.01)) / 2 > 3.8);
}

TEST_CASE("P28: dry friction sticks, however its sign is written") {
  const auto check = [](const auto& sign) {
    const auto f = [=](auto, const auto& y, auto& out) { out << 0.5 - sign(y[0]); };
    check_end(f, {0, 10}, ode::vec(1), ode::vec(0), 0, 10'000);
  };
  check(sign_by_select);
  check([](const auto& v) { return copysign(1, v); });
  check([](const auto& v) { return 3 * v / abs(v) / 3; });
  check([](const auto& v) { return select(v == 0, 0, select(-2 * v < 0, 1, -1)); });
}

TEST_CASE("a block sticks until its load has grown, and then slips") {
  const auto f = [](auto t, const auto& y, auto& out) { out << y[1], t - sign_by_select(y[1]); };
  check_end(f, {0, 3}, ode::vec(0, 0), ode::vec(8.0 / 6, 2), 1e-8);
}

TEST_CASE("an oscillator with dry friction turns back until it sticks") {
  // Each half swing loses twice the friction: 1, -0.76, 0.52, -0.28, 0.04.
  const auto f = [](auto, const auto& y, auto& out) {
    out << y[1], -y[0] - 0.12 * sign_by_select(y[1]);
  };
  check_end(f, {0, 30}, ode::vec(1, 0), ode::vec(0.04, 0), 1e-8);
}

TEST_CASE("a model that holds still on a switch stays there as it arrives") {
  // Static friction is ten times the sliding one, so the first half swing is the last.
  const auto f = [](auto, const auto& y, auto& out) {
    out << y[1], select(y[1] == 0 && abs(y[0]) < 1, 0, -y[0] - 0.1 * sign_by_select(y[1]));
  };
  check_end(f, {0, 30}, ode::vec(1.1, 0), ode::vec(-0.9, 0), 1e-8);
}

TEST_CASE("a run ends where its Lagrangian jumps") {
  const auto walled = ode::lagrangian(
      [](const auto& q, const auto& v) { return v[0] * v[0] / 2 - select(q[0] > 1, 10, 0); });
  const Vector start = ode::vec(0, 1);
  const auto run = ode::solve(ode::compile(walled, start), {0, 3}, start, ode::Taylor{});
  CHECK(run.status == ode::Status::non_finite);
  CHECK(std::abs(run.t - 1) < 1e-12);
}

TEST_CASE("a run slides along a curve that moves") {
  // The relay reaches y = sin t before t = 2, and follows it from there.
  const auto f = [](auto t, const auto& y, auto& out) {
    out << -3 * sign_by_select(y[0] - sin(t));
  };
  check_end(f, {0, 20}, ode::vec(4), ode::vec(sin(20)), 1e-7);
}

TEST_CASE("two contacts stick at once, and let go one by one") {
  // A block on a block on the floor. The load t pulls the lower; the floor holds 3, the top 1.
  const auto f = [](auto t, const auto& v, auto& out) {
    const auto between = sign_by_select(v[0] - v[1]);
    out << t - 3 * sign_by_select(v[0]) - between, between;
  };
  // They move together from t = 3, and apart from t = 5.
  check_end(f, {0, 2.5}, ode::vec(0, 0), ode::vec(0, 0), 1e-12);
  check_end(f, {0, 5}, ode::vec(0, 0), ode::vec(1, 1), 1e-8);
  check_end(f, {0, 7}, ode::vec(0, 0), ode::vec(5, 3), 1e-8);
}

TEST_CASE("a switch on a sliding one has a mode on each side") {
  // The sides give -2 and 1, so the upper one has a third of the time.
  const auto f = [](auto, const auto& y, auto& out) {
    const auto sign = sign_by_select(y[0]);
    out << max(-2, min(1, -5 * sign)), select(sign > 0, 1, 0);
  };
  check_end(f, {0, 3.5}, ode::vec(1, 0), ode::vec(0, 1.5), 1e-9);
}

TEST_CASE("a run slides along a floor's step, and counts steps backward too") {
  const auto f = [](auto, const auto& y, auto& out) { out << 2.5 - floor(y[0]); };
  check_end(f, {0, 9}, ode::vec(0), ode::vec(3), 0);
  const auto stairs = [](auto t, const auto&, auto& out) { out << ceil(t); };
  check_end(stairs, {10, -3}, ode::vec(0), ode::vec(-52), 1e-9);
}

TEST_CASE("a guard that stays at zero keeps the model's own value there") {
  const auto f = [](auto, const auto& y, auto& out) {
    out << select(y[0] > 0, 1, 0), sign_by_select(y[0]);
  };
  check_end(f, {0, 1}, ode::vec(0, 2), ode::vec(0, 2), 0);
  const auto slow = [](auto t, const auto&, auto& out) { out << select(pow(t, 8) > 0, 1, 0); };
  check_end(slow, {0, 1}, ode::vec(0), ode::vec(1), 1e-12);
}

TEST_CASE("a side that has no value past its switch is still landed on") {
  const auto tank = [](auto, const auto& y, auto& out) { out << -sqrt(max(y[0], 0)); };
  check_end(tank, {0, 3}, ode::vec(1), ode::vec(0), 1e-12);
  const auto hidden = [](auto t, const auto&, auto& out) { out << select(sqrt(t - 1) > 1, 1, 0); };
  check_end(hidden, {0, 3}, ode::vec(0), ode::vec(1), 1e-12);
}

TEST_CASE("a guard may jump across zero against its own rate") {
  const auto f = [](auto t, const auto&, auto& out) {
    out << select(atan2(sin(t), cos(t)) > 0, 1, 0);
  };
  check_end(f, {1, 8}, ode::vec(0), ode::vec(7 - pi), 1e-9);
}

TEST_CASE("a guard may change its sign through a pole") {
  const auto steep = [](auto t, const auto&, auto& out) { out << select(tan(t) > 1, 1, 0); };
  check_end(steep, {0, 3}, ode::vec(0), ode::vec(pi / 4), 1e-9);
  const auto limited = [](auto t, const auto&, auto& out) { out << max(-10, min(10, tan(t))); };
  check_end(limited, {0, 3}, ode::vec(0), ode::vec(-log(-cos(3))), 1e-7);
  Random random(4);
  for (int trial = 0; trial < 8; ++trial) {
    const double pole = random.between(1, 8);
    const auto f = [=](auto, const auto& y, auto& out) {
      out << 1, select(1 / (y[0] - pole) > 1, 1, 0);
    };
    check_end(f, {0, 10}, ode::vec(0, 0), ode::vec(10, 1), 1e-9);
  }
}

TEST_CASE("what a switch starts from rest is followed, wherever rounding puts it") {
  Random random(6);
  for (int trial = 0; trial < 10; ++trial) {
    const double centre = random.between(1, 9);
    const auto tent = [=](auto t, const auto&, auto& out) { out << max(0, 0.1 - abs(t - centre)); };
    check_end(tent, {0, 10}, ode::vec(0), ode::vec(0.01), 1e-11);
  }
  // It slips from t = 1, with v = (t - 1)^2 / 2.
  const auto slip = [](auto t, const auto& y, auto& out) {
    out << 1e6 * abs(y[1]), t - copysign(1, y[1]);
  };
  check_end(slip, {0, 2}, ode::vec(0, 0), ode::vec(1e6 / 6, 0.5), 1e-3);
}

TEST_CASE("Gauss takes a body that is stuck from the start") {
  const auto f = [](auto t, const auto& v, auto& out) {
    out << t - copysign(1, v[0]) - copysign(2, 2 * v[0]);
  };
  const Vector start = ode::vec(0);
  CHECK(
      abs(ode::solve(ode::compile(f, start), {0, 5}, start, ode::Gauss<4>{}, {.step = 0.05}).y[0] -
          2) < 1e-9);
}

TEST_CASE("a relay that has come to rest ends the run soon, and says why") {
  const auto check = [](const auto& f, const Vector& start, double rest) {
    const auto run = ode::solve(ode::compile(f, start), {0, 10}, start);
    INFO(run.message());
    CHECK((run.ok() || run.status == ode::Status::events_accumulate));
    CHECK((run.y.norm() < 1e-6 && run.t >= rest - 1e-6 && run.stats.steps < 10'000));
  };
  check([](auto, const auto& y, auto& out) { out << y[1], -copysign(1, y[0]); }, ode::vec(0, 0), 0);
  const auto bang_bang = [](auto, const auto& y, auto& out) {
    out << y[1], -copysign(1, y[0] + y[1] * abs(y[1]) / 2);
  };
  check(bang_bang, ode::vec(1, 0), 2);
}

TEST_CASE("chatter that has no unique motion ends the run, and says so") {
  const auto crossed = [](auto, const auto& y, auto& out) {
    out << -sign_by_select(y[0]), -sign_by_select(y[1]),
        sign_by_select(y[0]) * sign_by_select(y[1]);
  };
  const Vector start = ode::vec(1, 2, 0);
  const auto run = ode::solve(ode::compile(crossed, start), {0, 5}, start);
  CHECK((mentions(run.message(), "not unique") && abs(run.t - 2) < 1e-9));

  // Fuller's relay switches infinitely often before it comes to rest.
  const auto fuller = [](auto, const auto& y, auto& out) {
    out << y[1], -sign_by_select(y[0] + 0.4 * y[1] * abs(y[1]));
  };
  const Vector apart = ode::vec(1, 0);
  const auto relay = ode::solve(ode::compile(fuller, apart), {0, 10}, apart);
  CHECK((relay.ok() || relay.status == ode::Status::events_accumulate));
  CHECK((relay.y.norm() < 1e-6 && relay.stats.evaluations < 1'000'000));
}

TEST_CASE("an Integrator follows switches across calls, jumps and single steps") {
  const auto f = [](auto, const auto& y, auto& out) { out << 0.5 - sign_by_select(y[0]); };
  const Vector start = ode::vec(0);
  ode::Integrator run(ode::compile(f, start), 0, start);
  REQUIRE(run.step().ok());
  CHECK(run.t() > 0);
  const double from = run.t();
  run.set_state(ode::vec(-3));
  for (int frame = 1; frame <= 30; ++frame) {
    REQUIRE(run.advance_to(from + 0.1 * frame).ok());
    CHECK(abs(run.y()[0] - min(0.0, 0.15 * frame - 3)) < 1e-9);
  }
}

TEST_CASE("events and output see the steps that switches cut") {
  const auto f = [](auto, const auto& y, auto& out) { out << 0.5 - sign_by_select(y[0]); };
  const Vector start = ode::vec(1);
  ode::Solution<> path;
  const auto kick = ode::event([](double t, const Vector&) { return t - 4; }, ode::Crossing::rising,
                               [](double, Vector& y) { y[0] = -1.5; });
  const auto run =
      ode::solve(ode::compile(f, start), {0, 8}, start, ode::Automatic{}, {}, path, kick);
  CHECK((run.ok() && run.events.size() == 1));
  for (const auto& [t, v] : {std::pair(1.9, 0.05), {3.0, 0.0}, {4.5, -0.75}, {6.0, 0.0}})
    CHECK(abs(path.at(t).value()[0] - v) < 1e-9);
}

}  // namespace
}  // namespace test
