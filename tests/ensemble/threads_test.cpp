// The fold, progress and cancellation. This program also runs under the thread sanitizer.
#include <atomic>
#include <set>
#include <stdexcept>
#include <thread>

#include "ensemble/members.hpp"

namespace test {
namespace {

TEST_CASE(
    "the fold sees every member once and in order, so a sum has the same bits on any threads") {
  constexpr std::size_t count = 50'000;
  const auto term = [](std::size_t i) { return std::sin(double(i)) * std::exp(double(i % 40)); };
  double expected = 0;
  for (std::size_t i = 0; i < count; ++i) expected += term(i);
  for (const int threads : {1, 2, 7}) {
    double sum = 0;
    std::vector<std::size_t> reports;
    const auto progress = [&](std::size_t done, std::size_t all) { reports.push_back(all - done); };
    const auto end = ode::map_reduce(count, term, [&](std::size_t, double value) { sum += value; },
                                     {threads, progress});
    CHECK((end.status == ode::Status::ok && end.done == count));
    CHECK(sum == expected);
    CHECK(std::is_sorted(reports.rbegin(), reports.rend()));
    // However the threads are scheduled, one report covers at most a window of members.
    REQUIRE(reports.size() * 4096 * std::size_t(threads) >= count);
    CHECK(reports.back() == 0);
  }
  CHECK(ode::map_reduce(0, term, [](std::size_t, double) {}).ok());
}

TEST_CASE("behind a slow member, the others run only a bounded way ahead") {
  std::atomic<std::size_t> started = 0;
  std::size_t lead = 0;
  const auto map = [&](std::size_t i) {
    // Until the other thread has stopped making headway.
    for (std::size_t seen = 1; i == 0 && std::exchange(seen, started) != seen;)
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    return ++started;
  };
  const auto fold = [&](std::size_t i, std::size_t) { lead = std::max(lead, started - i); };
  CHECK(ode::map_reduce(100'000, map, fold, {.threads = 2}).done == 100'000);
  CHECK(lead <= 8192);
}

TEST_CASE("a fold can stop an ensemble of any length, and an exception ends it") {
  const auto endless = std::numeric_limits<std::size_t>::max();
  const auto same = [](std::size_t i) { return i; };
  const auto until = [](std::size_t i, std::size_t) {
    return i == 999 ? ode::Action::stop : ode::Action::resume;
  };
  const auto end = ode::map_reduce(endless, same, until, {.threads = 3});
  CHECK((end.status == ode::Status::stopped && end.done == 1000));

  const auto fragile = [](std::size_t i, auto...) {
    if (i == 500) throw std::runtime_error("broken");
    return ode::Action::resume;
  };
  CHECK_THROWS_AS(ode::map_reduce(endless, fragile, [](auto...) {}, {.threads = 3}),
                  std::runtime_error);
  CHECK_THROWS_AS(ode::map_reduce(endless, same, fragile, {.threads = 3}), std::runtime_error);
}

#ifdef __linux__
TEST_CASE("by default there are only as many threads as the affinity allows cores") {
  cpu_set_t allowed;
  REQUIRE(sched_getaffinity(0, sizeof allowed, &allowed) == 0);
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  REQUIRE(sched_setaffinity(0, sizeof one, &one) == 0);

  const auto whose = [](std::size_t) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    return std::this_thread::get_id();
  };
  std::set<std::thread::id> threads;
  CHECK(ode::map_reduce(30, whose, [&](std::size_t, auto id) { threads.insert(id); }).ok());
  CHECK(threads.size() == 1);
  REQUIRE(sched_setaffinity(0, sizeof allowed, &allowed) == 0);
}
#endif

TEST_CASE("lanes on several threads count their failures") {
  const auto members = swing_members(39);
  const auto end = ode::reduce_ensemble(ode::generic(ode::parametric(DrivenSwing{})), {0, 1},
                                        members, ode::Tsit5{}, {.rtol = 1e-4}, {.threads = 3},
                                        [](std::size_t, const auto&) {});
  CHECK((end.ok() && end.done == 39 && end.failed == 9));
  CHECK(mentions(end.message(), "9 failed"));
}

TEST_CASE("cancelling ends members that would run for ever, in lanes or alone") {
  std::atomic<bool> cancel;
  std::atomic<int> calls;
  const auto circle = [&](const auto&, const auto& y) {
    if (++calls > 2000) cancel = true;
    return ode::vec(-y[1], y[0]);
  };
  const auto check = [&](const auto& model, const auto& method) {
    cancel = false;
    calls = 0;
    const std::vector starts(30, ode::vec(1, 0));
    const auto runs = ode::solve_ensemble(model, {0, 1e12}, starts, method,
                                          {.step = 0.1, .max_steps = 1e15}, {2, {}, &cancel});
    REQUIRE(runs.size() == 30);
    for (const auto& run : runs)
      CHECK((run.status == ode::Status::cancelled && !run.ok() && run.y == starts[0]));
  };
  check(ode::generic(circle), ode::Tsit5{});
  check(ode::generic(circle), ode::Euler{});
  check(circle, ode::Euler{});
}

}  // namespace
}  // namespace test
