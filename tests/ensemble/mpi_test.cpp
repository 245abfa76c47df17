// Started on one, two and three ranks. Each must give the bits of a single thread without MPI.
#include <odestep/mpi.hpp>
#include <stdexcept>
#include <thread>

#include "ensemble/members.hpp"

namespace test {
namespace {

void check_results_over_mpi(int rank) {
  const auto members = swing_members(150);
  const auto upswing = ode::event(ode::generic([](const auto&, const auto& y) { return y[0]; }));
  const auto run = [&](const auto& where) {
    return ode::solve_ensemble(ode::generic(ode::parametric(DrivenSwing{})), {0, 3}, members,
                               ode::Tsit5{}, {.rtol = 1e-6}, where, upswing);
  };
  const auto shared = run(ode::OverMpi{MPI_COMM_WORLD, {.threads = 1 + rank % 2}});
  CHECK(shared.size() == (rank == 0 ? members.size() : 0));
  if (rank != 0) return;
  const auto alone = run(ode::EnsembleOptions{.threads = 1});
  for (std::size_t i = 0; i < shared.size(); ++i) CHECK(are_identical(shared[i], alone[i]));
}

const ode::OverMpi one_thread_each{MPI_COMM_WORLD, {.threads = 1}};

/// All the work lies in the first members, which a split into equal shares would give to one rank.
void check_balance(int rank, int ranks) {
  constexpr std::size_t heavy = 30;
  std::vector<int> shares(static_cast<std::size_t>(ranks));
  const auto map = [&](std::size_t i) {
    if (i < heavy) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return rank;
  };
  const auto fold = [&](std::size_t i, int by) { shares[std::size_t(by)] += i < heavy ? 1 : 0; };
  CHECK(ode::map_reduce(200'000, map, fold, one_thread_each).done == 200'000);
  if (rank == 0) CHECK(*std::min_element(shares.begin(), shares.end()) > 0);
}

void check_trouble(int rank, int ranks) {
  const auto endless = std::numeric_limits<std::size_t>::max();
  const auto same = [](std::size_t i) { return i; };
  const auto ignore = [](std::size_t, std::size_t) {};
  const bool is_last = rank == ranks - 1;

  const auto fragile = [&](std::size_t i) { return is_last ? throw std::runtime_error("") : i; };
  const auto throwing = [&] { return ode::map_reduce(endless, fragile, ignore, one_thread_each); };
  if (is_last) CHECK_THROWS_AS(throwing(), std::runtime_error);
  if (!is_last) CHECK(mentions(throwing().message(), "another rank"));

  const std::atomic<bool> cancel = is_last;
  CHECK(ode::map_reduce(endless, same, ignore, ode::OverMpi{MPI_COMM_WORLD, {1, {}, &cancel}})
            .status == ode::Status::cancelled);
  const auto at_once = [](std::size_t, std::size_t) { return ode::Action::stop; };
  CHECK(ode::map_reduce(endless, same, at_once, one_thread_each).done == 1);
  CHECK(ode::map_reduce(std::size_t(rank), same, ignore, one_thread_each).ok() == (ranks == 1));
}

TEST_CASE("an ensemble over MPI") {
  const auto before = ode::map_reduce(
      1, [](std::size_t i) { return i; }, [](std::size_t, std::size_t) {}, ode::OverMpi{});
  CHECK(mentions(before.message(), "MPI_Init_thread"));

  int level = 0;
  int rank = 0;
  int ranks = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  check_results_over_mpi(rank);
  check_balance(rank, ranks);
  check_trouble(rank, ranks);
  MPI_Finalize();
}

}  // namespace
}  // namespace test
