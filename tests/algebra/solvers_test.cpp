// The linear solvers, on seeded matrices with planted solutions.
#include "support/common.hpp"

namespace test {
namespace {

using TwoParts = ode::detail::ComplexOf<double>;
using ode::detail::Component;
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

/// How far, in all, the numbers that found(i) gives are from the planted ones.
template <class S>
double miss(const std::vector<S>& planted, const auto& found) {
  double total = 0;
  for (int i = 0; i < std::ssize(planted); ++i)
    total += ode::detail::magnitude(found(i) - planted[i]);
  return total;
}

/// Each row has one dominant entry, `offset` places to the right of the diagonal.
template <class S>
void check_planted(ode::detail::DirectSolver<S>& solver, const Pattern& pattern, Random& random,
                   int offset) {
  const int n = pattern.rows();
  std::vector<S> values(pattern.entries());
  std::vector<S> x(n);
  for (S& value : x) value = random_scalar<S>(random);
  std::vector<S> b(n, S(0));
  pattern.for_each([&](int i, int j, int k) {
    const double length = pattern.starts[i + 1] - pattern.starts[i];
    const int leader = offset == 0 ? i : std::min(i ^ offset, n - 1);
    values[k] = j == leader ? S(2 * length) : j == i ? S(0) : random_scalar<S>(random);
    b[i] += values[k] * x[j];
  });
  REQUIRE(solver.factor(pattern, values.data()) == Factored::ok);
  solver.solve(b.data());
  CHECK(miss(x, [&](int i) { return b[i]; }) < 1e-11);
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
      ode::detail::DirectSolver<S> solver;
      // The second reuses the pivots, and the third, with zeros on the diagonal, cannot.
      for (const int offset : {0, 0, 1, 1, 0}) check_planted(solver, pattern, random, offset);
    }
  }
}

TEST_CASE("every kind of factorisation finds a planted solution, with and without pivoting") {
  check_solvers<double>();
  check_solvers<TwoParts>();
}

template <class S>
void check_tridiagonal() {
  using namespace ode::detail;
  Random random(3);
  Tridiagonal<S> solver;
  for (int n = 3; n <= 70; ++n) {
    INFO("size " << n);
    std::vector<S> x(n);
    for (S& value : x) value = random_scalar<S>(random);
    PartsOf<S, Vector> diagonals;
    PartsOf<S, Vector> b;
    fill_with_zeros(diagonals, ode::Index{3} * n);
    fill_with_zeros(b, n);
    Pattern::band(n, 1).for_each([&](int i, int j, int) {
      const S entry = random_scalar<S>(random) + S(i == j ? 4 : 0);
      put(Component{(j - i + 1) * n + i}, diagonals, entry);
      put(Component{i}, b, peek(Component{i}, b) + entry * x[j]);
    });
    const auto entry = [&](auto at) { return peek(at, diagonals); };
    REQUIRE(solver.factor(n, entry));
    solver.solve(view(b));
    CHECK(miss(x, [&](int i) { return peek(Component{i}, b); }) < 1e-12);

    put(Component{n + n / 4 * 2}, diagonals, S(1e-9));
    CHECK_FALSE(solver.factor(n, entry));
  }
}

TEST_CASE("cyclic reduction finds a planted solution at every size, and declines a tiny pivot") {
  check_tridiagonal<double>();
  check_tridiagonal<TwoParts>();
}

TEST_CASE("a singular matrix is reported") {
  for (const int n : {4, 60}) {
    const Pattern pattern = Pattern::band(n, 1);
    std::vector<double> free_chain(pattern.entries());
    pattern.for_each([&](int i, int j, int k) {
      free_chain[k] = i != j ? -1 : i % (n - 1) == 0 ? 1 : 2;
    });
    CHECK(ode::detail::DirectSolver<double>().factor(pattern, free_chain.data()) ==
          Factored::singular);
  }
}

template <class S, int N>
void check_small_inverse() {
  using namespace ode::detail;
  Random random(N);
  for (int turn = 0; turn < 3 * N; ++turn) {
    std::array<PartsOf<S, ode::Vec<double, N>>, N> columns;
    std::vector<S> x(N);
    PartsOf<S, Vector> b;
    fill_with_zeros(b, N);
    for (int j = 0; j < N; ++j) {
      x[j] = random_scalar<S>(random);
      for (int i = 0; i < N; ++i) {
        const S entry = i == (j + turn) % N ? S(2 * N) : i == j ? S(0) : random_scalar<S>(random);
        put(Component{i}, columns[j], entry);
        put(Component{i}, b, peek(Component{i}, b) + entry * x[j]);
      }
    }
    SmallInverse<S, N> inverse;
    inverse.factor([&](auto at, ode::Index j) { return peek(at, columns[j]); });
    inverse.solve(view(b));
    CHECK(miss(x, [&](int i) { return peek(Component{i}, b); }) < 1e-12);
  }
}

TEST_CASE("the small inverse finds a planted solution wherever the pivots lie") {
  check_small_inverse<double, 2>();
  check_small_inverse<double, 3>();
  check_small_inverse<double, 7>();
  check_small_inverse<double, 11>();
  check_small_inverse<TwoParts, 3>();
  check_small_inverse<TwoParts, 5>();
}

TEST_CASE("a small inverse is right where its determinant cancels or overflows") {
  // The inverse of I + k u u^T leaves whatever is at right angles to u as it is.
  const ode::Vec<double, 3> u = ode::vec(0.3, 0.7, 1.1);
  const ode::Vec<double, 3> across = ode::vec(0.7, -0.3, 0);
  for (const auto& [k, size] : {std::pair{1e6, 1.0}, {1, 1e120}, {1, 1e-120}}) {
    const ode::Mat<double, 3> matrix =
        size * (ode::Mat<double, 3>::Identity() + k * u * u.transpose());
    ode::detail::SmallInverse<double, 3> inverse;
    inverse.factor([&](auto at, ode::Index j) { return at(matrix.col(j)); });
    ode::Vec<double, 3> x = size * across;
    inverse.solve({x.data()});
    CHECK(distance(x, across) < 1e-9);
  }
}

TEST_CASE("a hub is eliminated last, and a tree from its leaves") {
  const int n = 500;
  const auto place_of = [](const Pattern& pattern) {
    std::vector<int> places(pattern.rows(), -1);
    int place = 0;
    for (const int node : ode::detail::MinimumDegree<>::order(pattern)) places[node] = place++;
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
    const auto found =
        ode::detail::find_sparsity(n, infinity, [&](const auto& moved, auto& answered) {
          ++probes;
          std::fill(answered.begin(), answered.end(), 0);
          pattern.for_each(
              [&](int i, int j, int) { answered[i] = static_cast<char>(answered[i] | moved[j]); });
        });
    CHECK(found == pattern);
    CHECK(probes <= 24 * std::log2(n));

    ode::detail::Colouring colouring;
    REQUIRE(colouring.colour(pattern, n, infinity));
    const Pattern colours_by_row = Pattern::of(n, [&](const auto& add) {
      pattern.for_each([&](int i, int j, int) { add(i, colouring.of_column[j]); });
    });
    CHECK(colours_by_row.entries() == pattern.entries());
  }
}

}  // namespace
}  // namespace test
