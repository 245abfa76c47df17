// Natural frequencies and mode shapes from M and K.
#include <algorithm>

#include "structures.hpp"

namespace test::structures {
namespace {

using ode::ChainEnds;

// The frequencies are these, and the shapes are mass-normalised eigenvectors.
void check_modes(const Sparse& M, const Sparse& K, const ode::Modes& modes, const Vector& expected,
                 double tolerance) {
  INFO(modes.reason);
  REQUIRE(modes.ok());
  REQUIRE(modes.size() == expected.size());
  for (Index j = 0; j < modes.size(); ++j) {
    INFO("mode " << j << " of " << M.rows() << " coordinates");
    CHECK(std::abs(modes.omega_squared[j] - expected[j]) <= tolerance * expected[j]);
    const Vector x = modes.shapes.col(j);
    const Vector residual = Vector(K * x) - expected[j] * Vector(M * x);
    const double force = largest(K.diagonal()) + expected[j] * largest(M.diagonal());
    CHECK(largest(residual) <= 1e-9 * force * largest(x));
    CHECK(x.maxCoeff() >= 0.999 * largest(x));
  }
  const Matrix gram = modes.shapes.transpose() * Matrix(M * modes.shapes);
  CHECK(distance(gram, Matrix::Identity(modes.size(), modes.size())) < 1e-9);
}

Sparse unit_masses(Index n) { return diagonal_matrix(Vector::Ones(n)); }

TEST_CASE("a chain's modes, with each kind of end") {
  for (const ChainEnds ends :
       {ChainEnds::fixed_fixed, ChainEnds::fixed_free, ChainEnds::free_free}) {
    for (const Index n : {1, 2, 7, 30}) {
      const Sparse K = chain_matrix(n, 1, ends);
      check_modes(unit_masses(n), K, ode::modes(unit_masses(n), K), chain_values(n, n, ends),
                  1e-12);
    }
  }
}

TEST_CASE("modes take dense, fixed-size, diagonal and sparse matrices, and a count") {
  const Eigen::Matrix2d M{{2, 1}, {1, 1}};
  const ode::Modes pendulum = ode::modes(M, ode::vec(2, 1).asDiagonal());
  const double root = std::sqrt(2.0);
  CHECK(distance(pendulum.omega_squared, ode::vec(2 - root, 2 + root)) < 1e-14);
  CHECK(std::abs(pendulum.shapes(1, 0) / pendulum.shapes(0, 0) - root) < 1e-14);
  CHECK(std::abs(pendulum.periods()[0] - 2 * pi / std::sqrt(2 - root)) < 1e-13);

  const Sparse K = chain_matrix(5, 1, ChainEnds::fixed_free);
  const Vector values = chain_values(5, 5, ChainEnds::fixed_free);
  check_modes(unit_masses(5), K, ode::modes(Matrix::Identity(5, 5), K, 2), values.head(2), 1e-13);
  check_modes(unit_masses(5), K, ode::modes(unit_masses(5), Matrix(K), 9), values, 1e-13);
}

TEST_CASE("pairs built from chosen modes give them back, in any units") {
  Random random(4);
  for (int trial = 0; trial < 40; ++trial) {
    INFO("trial " << trial);
    const Index n = 4 + trial % 7;
    const Index massless = trial % 3;
    // M = B^T diag(m) B and K = B^T diag(k) B, so that no zero is on a diagonal.
    Vector k = random.vector(n, 1, 100);
    if (trial % 2 == 0) k[0] = 0;
    if (trial % 4 < 2) k[2] = k[1];
    Vector m = Vector::Ones(n);
    m.tail(massless).setZero();
    Matrix B = Matrix::Identity(n, n) + 0.2 * random_matrix(random, n, n);
    for (Index j = 0; j < n; ++j) B.col(j) *= std::pow(10, random.between(-4, 4));
    const double unit = std::pow(10, random.between(-12, 12));
    const Sparse M = Matrix(B.transpose() * Matrix(m.asDiagonal() * B)).sparseView();
    const Sparse K = Matrix(B.transpose() * Matrix(unit * k.asDiagonal() * B)).sparseView();
    Vector expected = unit * k.head(n - massless);
    std::sort(expected.begin(), expected.end());
    check_modes(M, K, ode::modes(M, K), expected, 1e-11);
  }
}

TEST_CASE("a penalty spring does not spoil the low modes") {
  Vector springs = Vector::Ones(12);
  springs[0] = 1e20;
  const ode::Modes modes = ode::modes(unit_masses(11), chain_matrix(springs), 10);
  CHECK(distance(modes.omega_squared, chain_values(10, 10, ChainEnds::fixed_fixed)) < 1e-12);
}

TEST_CASE("a mode lost in the rounding of K comes with a bound that holds it") {
  // Two masses on a unit spring, with a link so stiff that they move as one. Other masses stand
  // apart, and make the larger pair one for the sparse solver.
  for (const Index n : {2, 200}) {
    for (const double link : {0x1p30, 0x1p51}) {
      INFO(n << " coordinates, and a link of " << link);
      Vector springs = Vector::Zero(n + 1);
      springs.head(2) << 1, link;
      Vector foundation = Vector::Constant(n, 1e9);
      foundation.head(2).setZero();
      const Sparse K = chain_matrix(springs) + diagonal_matrix(foundation);
      const ode::Modes modes = ode::modes(unit_masses(n), K, 1);
      REQUIRE(modes.ok());
      CHECK(modes.is_resolved(0) == (link < 1e15));
      CHECK(std::abs(modes.omega_squared[0] - 0.5) <= modes.resolution[0]);
      CHECK(modes.resolution[0] < 1e-15 * link);
    }
  }
}

TEST_CASE("the lowest modes of a large chain") {
  for (const ChainEnds ends : {ChainEnds::fixed_free, ChainEnds::free_free}) {
    const Sparse K = chain_matrix(large, 1, ends);
    check_modes(unit_masses(large), K, ode::modes(unit_masses(large), K, 3),
                chain_values(3, large, ends), 1e-7);
  }
}

TEST_CASE("the sparse solver on hard spectra") {
  const Index n = 401;
  const Sparse chain = chain_matrix(n, 1, ChainEnds::fixed_fixed);
  SECTION("every other coordinate is massless, which puts springs in series") {
    Vector m = Vector::Zero(n);
    for (Index i = 1; i < n; i += 2) m[i] = 1;
    const Sparse M = diagonal_matrix(m);
    check_modes(M, chain, ode::modes(M, chain, 4),
                chain_values(4, n / 2, ChainEnds::fixed_fixed) / 2, 1e-10);
  }
  SECTION("there are fewer modes than were asked for") {
    Sparse M(n, n);  // one mass, at the mean of two neighbours
    for (const Index i : {199, 200}) M.insert(i, 199) = 0.25, M.insert(i, 200) = 0.25;
    const double flexibility = (200.0 * 202 + 2 * 200 * 201 + 201 * 201) / 402 / 4;
    check_modes(M, chain, ode::modes(M, chain, 5), ode::vec(1 / flexibility), 1e-10);
  }
  SECTION("equal parts repeat each frequency, more often than the block is wide") {
    for (const Index part : {100, 10}) {
      Vector springs = Vector::Ones(401);
      for (Index i = 0; i <= 400; i += part) springs[i] = 0;
      const Sparse K = chain_matrix(springs);
      Vector expected(9);
      for (Index j = 0; j < 9; ++j) {
        expected[j] = chain_values(3, part, ChainEnds::free_free)[j / (400 / part)];
      }
      check_modes(unit_masses(400), K, ode::modes(unit_masses(400), K, 9), expected, 1e-10);
    }
  }
  SECTION("one mode stands alone below a crowd") {
    Vector springs = Vector::Constant(n + 1, 1e-3);
    springs[0] = springs[1] = springs[n] = 0;
    Vector foundation = Vector::Constant(n, 10);
    foundation[0] = 1;
    const Sparse K = chain_matrix(springs) + diagonal_matrix(foundation);
    Vector expected(4);
    expected << 1, 10 + 1e-3 * chain_values(3, n - 1, ChainEnds::free_free).array();
    check_modes(unit_masses(n), K, ode::modes(unit_masses(n), K, 4), expected, 1e-13);
  }
}

// Unit masses on a grid with these sides, and a unit spring between neighbours. K is a Kronecker
// sum of chains, so each omega^2 is a sum of one from each chain.
struct Lattice {
  Sparse K{1, 1};
  Vector values = Vector::Zero(1);

  Lattice(const std::vector<Index>& sides, ChainEnds ends) {
    for (const Index side : sides) {
      const Sparse chain = chain_matrix(side, 1, ends);
      const Vector own = chain_values(side, side, ends);
      const Index n = K.rows();
      Sparse wider(n * side, n * side);
      wider.reserve(Eigen::VectorXi::Constant(n * side, 7));
      Vector sums(n * side);
      for (Index layer = 0; layer < side; ++layer) {
        sums.segment(layer * n, n) = values.array() + own[layer];
        for (Index j = 0; j < n; ++j) {
          for (Sparse::InnerIterator entry(K, j); entry; ++entry) {
            wider.coeffRef(layer * n + entry.row(), layer * n + j) += entry.value();
          }
          for (Sparse::InnerIterator entry(chain, layer); entry; ++entry) {
            wider.coeffRef(entry.row() * n + j, layer * n + j) += entry.value();
          }
        }
      }
      K = wider;
      values = sums;
    }
    std::sort(values.begin(), values.end());
  }

  Sparse masses() const { return unit_masses(K.rows()); }
};

// The path of a pair that is dear to factor, with nothing to fall back on.
ode::Modes without_factors(const Sparse& M, const Sparse& K, Index count, int iterations = 100) {
  namespace modal = ode::detail::modal;
  modal::Pencil<double> pencil{M, K};
  return modal::modes_without_factors(pencil, count, modal::default_tolerance, iterations);
}

// The same pair in coordinates with other units, where the diagonal no longer dominates.
void change_units(Random& random, Sparse& M, Sparse& K) {
  Vector units(M.rows());
  for (double& unit : units) unit = std::pow(10, random.between(-2, 2));
  for (Sparse* A : {&M, &K}) {
    for (Index j = 0; j < A->cols(); ++j) {
      for (Sparse::InnerIterator entry(*A, j); entry; ++entry) {
        entry.valueRef() *= units[entry.row()] * units[j];
      }
    }
  }
}

TEST_CASE("without factors, a lattice has every copy of its frequencies, held or free") {
  for (const ChainEnds ends : {ChainEnds::fixed_fixed, ChainEnds::free_free}) {
    const Lattice cube({8, 8, 8}, ends);
    const ode::Modes modes = without_factors(cube.masses(), cube.K, 10, 35);
    check_modes(cube.masses(), cube.K, modes, cube.values.head(10), 1e-13);
    const ode::Modes again = without_factors(cube.masses(), cube.K, 10, 35);
    CHECK((again.omega_squared == modes.omega_squared && again.shapes == modes.shapes));
  }
}

TEST_CASE("without factors, a fine mesh needs no more iterations than a coarse one") {
  const Lattice rod({2000}, ChainEnds::fixed_free);
  check_modes(rod.masses(), rod.K, without_factors(rod.masses(), rod.K, 2, 35), rod.values.head(2),
              1e-9);
}

TEST_CASE("without factors, lattices of any shape give their modes in any units") {
  Random random(11);
  for (int trial = 0; trial < 9; ++trial) {
    INFO("trial " << trial);
    const auto side = [&] { return static_cast<Index>(random.between(3, 9)); };
    const std::array ends{ChainEnds::fixed_fixed, ChainEnds::fixed_free, ChainEnds::free_free};
    const Lattice lattice({side(), side(), side()}, ends[trial % 3]);
    const Index count = side() - 2;
    const double unit = std::pow(10, random.between(-12, 12));
    // M = I + c K couples the masses, and keeps the shapes.
    const double c = trial % 2 == 0 ? 0 : random.between(0, 1);
    Sparse M = lattice.masses() + c * lattice.K;
    Sparse K = unit * lattice.K;
    change_units(random, M, K);
    const auto values = lattice.values.head(count).array();
    check_modes(M, K, without_factors(M, K, count), unit * values / (1 + c * values), 1e-12);
  }
}

TEST_CASE("without factors, on hard pairs") {
  const Lattice cube({7, 7, 7}, ChainEnds::fixed_fixed);
  const Index n = cube.K.rows();
  SECTION("every other coordinate is massless") {
    // Its neighbours all have mass, so condensing it gives K = 6 - A^2 / 6 for K = 6 - A.
    Vector m = Vector::Zero(n);
    for (Index i = 0; i < n; i += 2) m[i] = 1;
    const Sparse M = diagonal_matrix(m);
    const auto a = 6 - cube.values.head(7).array();
    check_modes(M, cube.K, without_factors(M, cube.K, 7), 6 - a * a / 6, 1e-13);
  }
  SECTION("equal parts repeat each frequency, more often than the block is wide") {
    Vector springs = Vector::Ones(301);
    for (Index i = 0; i <= 300; i += 10) springs[i] = 0;
    const Sparse M = unit_masses(300);
    for (const double foundation : {0.0, 0.5}) {
      const Sparse K = chain_matrix(springs) + foundation * M;
      check_modes(M, K, without_factors(M, K, 5), Vector::Constant(5, foundation), 1e-13);
    }
  }
  SECTION("a very stiff link leaves the frequency within its resolution") {
    // The lowest mode moves these two alike, since they mirror each other.
    Sparse K = cube.K;
    for (const Index i : {n / 2 - 1, n / 2 + 1}) {
      for (const Index j : {n / 2 - 1, n / 2 + 1}) K.coeffRef(i, j) += i == j ? 0x1p30 : -0x1p30;
    }
    const ode::Modes modes = without_factors(cube.masses(), K, 1);
    REQUIRE(modes.ok());
    CHECK(std::abs(modes.omega_squared[0] - cube.values[0]) <= modes.resolution[0]);
    CHECK(modes.resolution[0] < 1e-7);
  }
  SECTION("too few iterations are reported") {
    check_failure(without_factors(cube.masses(), cube.K, 3, 5), ode::Status::not_converged, "conv");
  }
}

TEST_CASE("without factors, indefinite matrices and mechanisms are refused") {
  using ode::Status;
  const Lattice cube({7, 7, 7}, ChainEnds::fixed_fixed);
  const Sparse I = cube.masses();
  // Only one motion's energy falls below zero, and only just.
  const Sparse unstable = cube.K - (cube.values[0] + 1e-8) * I;
  check_failure(without_factors(I, unstable, 2), Status::not_positive_definite, "unstable");
  check_failure(without_factors(unstable, I, 2), Status::not_positive_definite, "negative mass");
  const Sparse stable = cube.K - (cube.values[0] - 1e-8) * I;
  CHECK(without_factors(I, stable, 2).ok());
  const Sparse loose = Lattice({7, 7, 7}, ChainEnds::free_free).K;
  check_failure(without_factors(loose, loose, 2), Status::singular, "neither");
}

#ifdef NDEBUG
TEST_CASE("a factor that would fill the memory is refused, and modes does without it") {
  // Springs between random pairs, on a unit foundation. The lowest mode stretches none of them.
  const Index n = 40'000;
  Random random(5);
  Sparse links(n, n);
  for (Index j = 0; j < n; ++j) {
    links.startVec(j);
    for (const double quarter : {0.0, 0.25, 0.5, 0.75}) {
      links.insertBack(static_cast<Index>(n * random.between(quarter, quarter + 0.25)), j) = -1;
    }
  }
  links.finalize();
  const Sparse both_ways = links + Sparse(links.transpose());
  const Sparse M = unit_masses(n);
  const Sparse K = both_ways + diagonal_matrix(Vector::Ones(n) - both_ways * Vector::Ones(n));
  const ode::Record record(0.1, ode::vec(0, 1, 0));
  check_failure(ode::ground_response(M, 0.05, K, record), ode::Status::too_large, "factor");
  check_modes(M, K, ode::modes(M, K, 1), ode::vec(1), 1e-12);
}

TEST_CASE("modes falls back on factors where iteration cannot tell that no more modes exist") {
  const Lattice cube({15, 15, 15}, ChainEnds::fixed_fixed);
  // One mass, whose motion is the mean of the middle coordinate's and its neighbour's.
  const Index middle = cube.K.rows() / 2;
  Sparse M(cube.K.rows(), cube.K.rows());
  for (const Index i : {middle, middle + 1}) {
    for (const Index j : {middle, middle + 1}) M.insert(i, j) = 0.25;
  }
  // The flexibility there, as a sum over the lattice's own modes.
  const Vector chain = chain_values(15, 15, ChainEnds::fixed_fixed);
  const auto shape = [](Index mode, Index place) {
    return std::sin(pi * static_cast<double>((mode + 1) * (place + 1)) / 16) / std::sqrt(8.0);
  };
  double flexibility = 0;
  for (Index mode = 0; mode < cube.K.rows(); ++mode) {
    const Index i = mode % 15;
    const Index j = mode / 15 % 15;
    const Index k = mode / 225;
    const double mean = (shape(i, 7) + shape(i, 8)) / 2 * shape(j, 7) * shape(k, 7);
    flexibility += mean * mean / (chain[i] + chain[j] + chain[k]);
  }
  check_failure(without_factors(M, cube.K, 2), ode::Status::not_converged, "conv");
  check_modes(M, cube.K, ode::modes(M, cube.K, 2), ode::vec(1 / flexibility), 1e-12);
}
#endif

TEST_CASE("modes refuses what has none, and says why") {
  using ode::Status;
  const Matrix I = Matrix::Identity(2, 2);
  const auto of = [](const Matrix& M, const Matrix& K) { return ode::modes(M, K); };
  check_failure(of(I, Matrix{{2, -1}, {0, 2}}), Status::invalid_input,
                "stiffness matrix is not symm");
  check_failure(of(Matrix{{2, 1e-6}, {0, 2}}, I), Status::invalid_input, "mass matrix is not symm");
  check_failure(of(I, Matrix{{1, 2}, {2, 1}}), Status::not_positive_definite, "unstable");
  check_failure(of(I, Matrix{{1, 0}, {0, -1e-30}}), Status::not_positive_definite, "unstable");
  check_failure(of(Matrix{{0, 0.1}, {0.1, 1}}, I), Status::not_positive_definite, "negative mass");
  check_failure(of(I, Matrix::Identity(3, 3)), Status::invalid_input, "differ in size");
  check_failure(of(Matrix::Ones(2, 3), I), Status::invalid_input, "not square");
  check_failure(of(Matrix(), Matrix()), Status::invalid_input, "empty");
  check_failure(of(0 * I, I), Status::invalid_input, "zero");
  check_failure(of(I, Matrix{{1, 0}, {0, not_a_number}}), Status::non_finite, "stiffness");
  check_failure(of(Matrix{{infinity, 0}, {0, 1}}, I), Status::non_finite, "mass");
  check_failure(of(Matrix::Ones(2, 2), Matrix::Ones(2, 2)), Status::singular, "neither");
  check_failure(ode::modes(I, I, 0), Status::invalid_input, "at least 1");
  const ode::Modes all = ode::modes(unit_masses(3001), unit_masses(3001));
  check_failure(all, Status::too_large, "too many modes");
  CHECK(all.shapes.size() == 0);
}

}  // namespace
}  // namespace test::structures
