// Started on one, two and three ranks. Each must give the bits of a single thread without MPI.
#include <pthread.h>

#include <odestep/mpi.hpp>
#include <odestep/trebuchet.hpp>
#include <stdexcept>
#include <system_error>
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

struct LabelledOutcome : ode::Outcome<double> {
  int label = 0;
};

struct Findings {
  double history[40]{};
  ode::Outcome<double> outcomes[2];
  std::pair<int, LabelledOutcome> labelled;
  std::optional<ode::Outcome<double>> even_only;
  std::array<std::tuple<ode::EnsembleOutcome>, 1> nested;
  const char* remark = nullptr;
  std::string name;
  ode::Result<Vector> run;
  ode::Shot shot;
  int rank = 0;
};

/// Each rank's texts are at addresses that hold something else, or nothing, on rank 0.
void check_values_with_reasons(int rank, int ranks) {
  const std::vector<std::string> texts(static_cast<std::size_t>(rank) + 1,
                                       "the reason of rank " + std::to_string(rank));
  const auto map = [&](std::size_t i) {
    std::this_thread::sleep_for(std::chrono::milliseconds(rank == 0 ? 20 : 1));
    const ode::Outcome<double> outcome{ode::Status::step_limit, texts.back().c_str(), double(i)};
    Findings found;
    found.history[39] = double(i);
    found.outcomes[1] = outcome;
    found.labelled = {1, {outcome, 7}};
    if (i % 2 == 0) found.even_only = outcome;
    std::get<0>(found.nested[0]).reason = outcome.reason;
    found.name = texts.back();
    found.run = {outcome, Vector::Constant(3, double(i)), {}};
    found.shot.reason = outcome.reason;
    found.rank = rank;
    return found;
  };
  int from_others = 0;
  const auto check = [&](std::size_t i, const Findings& found) {
    const std::string text = "the reason of rank " + std::to_string(found.rank);
    from_others += found.rank != 0 ? 1 : 0;
    CHECK((found.history[39] == double(i) && found.outcomes[1].reason == text));
    CHECK((found.labelled.second.reason == text && found.labelled.second.label == 7));
    CHECK((found.even_only ? found.even_only->reason : "") == (i % 2 == 0 ? text : ""));
    CHECK(std::get<0>(found.nested[0]).reason == text);
    CHECK((found.remark == nullptr && found.name == text && found.shot.reason == text));
    CHECK((found.run.reason == text && found.run.y == Vector::Constant(3, double(i))));
  };
  CHECK(ode::map_reduce(20, map, check, one_thread_each).done == 20);
  if (rank == 0 && ranks > 1) CHECK(from_others > 0);
}

void check_fold_on_main_thread(int rank) {
  int calls = 0;
  int on_main_thread = 0;
  const auto note = [&](std::size_t, std::size_t) {
    int is_main = 0;
    MPI_Is_thread_main(&is_main);
    ++calls;
    on_main_thread += is_main != 0 ? 1 : 0;
  };
  const auto same = [](std::size_t i) { return i; };
  CHECK(ode::map_reduce(20'000, same, note, ode::OverMpi{MPI_COMM_WORLD, {2, note}}).ok());
  CHECK(on_main_thread == calls);
  CHECK((calls > 20'000) == (rank == 0));
}

#ifdef __GLIBC__
/// No thread can start while each is to have a larger stack than there are addresses.
void check_rank_without_threads(int rank, int unable) {
  pthread_attr_t usual;
  pthread_attr_t huge;
  pthread_getattr_default_np(&usual);
  pthread_attr_init(&huge);
  pthread_attr_setstacksize(&huge, std::numeric_limits<std::size_t>::max() / 4);
  if (rank == unable) REQUIRE(pthread_setattr_default_np(&huge) == 0);
  const auto run = [] {
    return ode::map_reduce(
        std::numeric_limits<std::size_t>::max(), [](std::size_t i) { return i; },
        [](std::size_t, std::size_t) {}, ode::OverMpi{MPI_COMM_WORLD, {.threads = 2}});
  };
  if (rank == unable) CHECK_THROWS_AS(run(), std::system_error);
  if (rank != unable) CHECK(mentions(run().message(), "another rank"));
  pthread_setattr_default_np(&usual);
  pthread_attr_destroy(&usual);
  pthread_attr_destroy(&huge);
}
#endif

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
  check_values_with_reasons(rank, ranks);
  check_fold_on_main_thread(rank);
#ifdef __GLIBC__
  check_rank_without_threads(rank, 0);
  check_rank_without_threads(rank, ranks - 1);
#endif
  MPI_Finalize();
}

}  // namespace
}  // namespace test
