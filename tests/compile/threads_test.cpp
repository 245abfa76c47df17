// Ensembles of compiled models, and copies of one on many threads.
#include <odestep/ensemble.hpp>
#include <thread>

#include "support/back_ends.hpp"

namespace test {
namespace {

const auto decay_family = ode::generic(ode::parametric(
    [](const auto& p) { return [k = p[0]](auto, const auto& y) { return ode::vec(-k * y[0]); }; }));

using DecayMember = ode::Member<ode::Vec<double, 1>, ode::Vec<double, 1>>;

std::vector<DecayMember> decay_members() {
  std::vector<DecayMember> members;
  members.reserve(50);
  for (int i = 0; i < 50; ++i) members.push_back({ode::vec(2.0 + i), ode::vec(0.5 + 0.03 * i)});
  return members;
}

TEST_CASE("a compiled family runs in lanes, each with its own parameters") {
  for_each_back_end([](InstructionSet) {
    const auto family = ode::compile(decay_family, ode::vec(1.0), ode::vec(1.0));
    const auto members = decay_members();
    const auto check = [&](auto method, const ode::Options& options) {
      const auto runs =
          ode::solve_ensemble(family, {0, 2}, members, method, options, {.threads = 3});
      for (std::size_t i = 0; i < runs.size(); ++i) {
        const double right = members[i].start[0] * std::exp(-2 * members[i].parameters[0]);
        CHECK((runs[i].ok() && std::abs(runs[i].y[0] / right - 1) < 1e-8));
      }
    };
    check(ode::Taylor{}, {});
    check(ode::Rk4{}, {.step = 0.005});
  });
}

TEST_CASE("compiled events stop the members of an ensemble") {
  const auto family = ode::compile(decay_family, ode::vec(1.0), ode::vec(1.0));
  const auto at_one = ode::compile(ode::event([](auto, const auto& y) { return y[0] - 1; },
                                              ode::Crossing::falling, ode::Action::stop),
                                   ode::vec(1.0));
  REQUIRE(at_one.ok());
  const auto members = decay_members();
  const auto check = [&](auto method) {
    const auto runs =
        ode::solve_ensemble(family, {0, 20}, members, method, {}, {.threads = 2}, at_one);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const double right = std::log(members[i].start[0]) / members[i].parameters[0];
      CHECK((runs[i].stopped_by(0) && std::abs(runs[i].t - right) < 1e-8));
    }
  };
  check(ode::Taylor{});
  check(ode::Tsit5{});
}

TEST_CASE("members of an ensemble land on their switches") {
  const auto pulse = [](const auto& p) {
    return [from = p[0]](auto t, const auto&) {
      return ode::vec(ode::math::select(t >= from && t < from + 0x1p-20, 0x1p20, 0));
    };
  };
  const auto family = ode::compile(ode::parametric(pulse), ode::vec(1.0), ode::vec(1.0));
  const auto members = decay_members();
  const auto runs = ode::solve_ensemble(family, {0, 3}, members, ode::Taylor{}, {}, {.threads = 3});
  for (std::size_t i = 0; i < runs.size(); ++i)
    CHECK(std::abs(runs[i].y[0] - members[i].start[0] - 1) < 1e-8);
}

TEST_CASE("copies of a compiled model build their kernels on many threads, and outlive it") {
  std::vector<std::thread> threads;
  std::array<double, 8> ends{};
  {
    const auto family = ode::compile(decay_family, ode::vec(1.0), ode::vec(1.0));
    for (std::size_t i = 0; i < ends.size(); ++i) {
      threads.emplace_back([model = family(ode::vec(double(i))), &end = ends[i], i] {
        const ode::Options options{.rtol = i % 2 == 0 ? 1e-10 : 1e-13};
        end = ode::solve(model, {0, 1}, ode::vec(1.0), ode::Taylor{}, options).y[0];
      });
    }
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < ends.size(); ++i) CHECK(std::abs(ends[i] * std::exp(i) - 1) < 1e-8);
}

}  // namespace
}  // namespace test
