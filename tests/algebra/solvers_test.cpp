// The linear solvers, on seeded matrices with planted solutions.
#include <complex>

#include "support/common.hpp"

namespace test {
namespace {

using ode::detail::Factored;
using ode::detail::Pattern;

template <class S>
S random_scalar(Random& random) {
  if constexpr (std::is_same_v<S, double>) {
    return random.between(-1, 1);
  } else {
    return {random.between(-1, 1), random.between(-1, 1)};
  }
}

/// Each row has one dominant entry, `offset` places to the right of the diagonal.
template <class S>
void check_planted(ode::detail::LinearSolver<S>& solver, const Pattern& pattern, Random& random,
                   int offset) {
  const int n = pattern.rows();
  std::vector<S> values(pattern.entries());
  ode::Vec<S> x(n);
  for (S& value : x) value = random_scalar<S>(random);
  ode::Vec<S> b = ode::Vec<S>::Zero(n);
  pattern.for_each([&](int i, int j, int k) {
    const double length = pattern.starts[i + 1] - pattern.starts[i];
    const int leader = offset == 0 ? i : std::min(i ^ offset, n - 1);
    values[k] = j == leader ? S(2 * length) : j == i ? S(0) : random_scalar<S>(random);
    b[i] += values[k] * x[j];
  });
  REQUIRE(solver.factor(pattern, values.data()) == Factored::ok);
  solver.solve(b.data());
  CHECK(distance(b, x) < 1e-11);
}

Pattern scattered_pattern(int n, int extra, Random& random) {
  std::vector<std::pair<int, int>> places;
  places.reserve(extra);
  for (int k = 0; k < extra; ++k) {
    places.emplace_back(static_cast<int>(random.between(0, n)),
                        static_cast<int>(random.between(0, n)));
  }
  return Pattern::of(n, [&](const auto& add) {
    Pattern::band(n, 1).for_each([&](int i, int j, int) { add(i, j); });
    for (const auto& [i, j] : places) add(i, j);
  });
}

template <class S>
void check_solvers() {
  Random random(5);
  for (const int n : {1, 2, 3, 4, 5, 8, 31, 150}) {
    for (const int extra : {0, 1, n, 4 * n, n * n}) {
      INFO("size " << n << ", extra entries " << extra);
      const Pattern pattern = scattered_pattern(n, extra, random);
      ode::detail::LinearSolver<S> solver;
      // The second reuses the pivots, and the third, with zeros on the diagonal, cannot.
      for (const int offset : {0, 0, 1, 1, 0}) check_planted(solver, pattern, random, offset);
    }
  }
}

TEST_CASE("every kind of factorisation finds a planted solution, with and without pivoting") {
  check_solvers<double>();
  check_solvers<std::complex<double>>();
}

TEST_CASE("a singular matrix is reported") {
  for (const int n : {4, 60}) {
    const Pattern pattern = Pattern::band(n, 1);
    std::vector<double> free_chain(pattern.entries());
    pattern.for_each([&](int i, int j, int k) {
      free_chain[k] = i != j ? -1 : i % (n - 1) == 0 ? 1 : 2;
    });
    CHECK(ode::detail::LinearSolver<double>().factor(pattern, free_chain.data()) ==
          Factored::singular);
  }
}

template <class S, int N>
void check_small_inverse() {
  Random random(N);
  for (int turn = 0; turn < 3 * N; ++turn) {
    std::array<ode::Vec<S, N>, N> columns;
    ode::Vec<S, N> x;
    ode::Vec<S, N> b = ode::Vec<S, N>::Zero();
    for (int j = 0; j < N; ++j) {
      x[j] = random_scalar<S>(random);
      for (int i = 0; i < N; ++i) {
        columns[j][i] = i == (j + turn) % N ? S(2 * N) : i == j ? S(0) : random_scalar<S>(random);
        b[i] += columns[j][i] * x[j];
      }
    }
    ode::detail::SmallInverse<S, N> inverse;
    inverse.factor([&](auto at, ode::Index j) { return at(columns[j]); });
    inverse.solve(b.data());
    CHECK(distance(b, x) < 1e-12);
  }
}

TEST_CASE("the small inverse finds a planted solution wherever the pivots lie") {
  check_small_inverse<double, 2>();
  check_small_inverse<double, 3>();
  check_small_inverse<double, 7>();
  check_small_inverse<double, 11>();
  check_small_inverse<std::complex<double>, 5>();
}

TEST_CASE("a hub is eliminated last, and a tree from its leaves") {
  const int n = 500;
  const auto place_of = [](const Pattern& pattern) {
    std::vector<int> places(pattern.rows(), -1);
    int place = 0;
    for (const int node : ode::detail::MinimumDegree::order(pattern)) places[node] = place++;
    CHECK(place == pattern.rows());
    return places;
  };
  CHECK(place_of(Pattern::of(n, [&](const auto& add) {
          for (int i = 0; i < n; ++i) add(i, 0);
        }))[0] == n - 1);

  // Without fill, no node has two neighbours that are eliminated after it.
  const Pattern tree = Pattern::of(n, [&](const auto& add) {
    for (int i = 1; i < n; ++i) add(i, (i - 1) / 3);
  });
  const auto places = place_of(tree);
  std::vector<int> later(n);
  tree.for_each([&](int i, int j, int) { ++later[places[i] < places[j] ? i : j]; });
  CHECK(*std::max_element(later.begin(), later.end()) == 1);
}

TEST_CASE("any pattern is found from values alone, and coloured without a clash") {
  Random random(8);
  for (const int n : {1, 2, 13, 64, 257, 3000}) {
    const Pattern pattern = scattered_pattern(n, n / 2, random);
    int probes = 0;
    const auto found = ode::detail::find_sparsity(n, [&](const auto& moved, auto& answered) {
      ++probes;
      std::fill(answered.begin(), answered.end(), 0);
      pattern.for_each(
          [&](int i, int j, int) { answered[i] = static_cast<char>(answered[i] | moved[j]); });
    });
    CHECK(found == pattern);
    CHECK(probes <= 24 * std::log2(n));

    ode::detail::Colouring colouring;
    REQUIRE(colouring.colour(pattern, n));
    const Pattern colours_by_row = Pattern::of(n, [&](const auto& add) {
      pattern.for_each([&](int i, int j, int) { add(i, colouring.of_column[j]); });
    });
    CHECK(colours_by_row.entries() == pattern.entries());
  }
}

}  // namespace
}  // namespace test
