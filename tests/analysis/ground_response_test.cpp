// Structures on shaking ground, against sums of closed-form modes and against time stepping.
#include "structures.hpp"

namespace test::structures {
namespace {

// A chain of unit masses that is fixed at one end, as a sum of its modes.
struct ChainResponse {
  Matrix shapes;  // each times its share of the load
  std::vector<TextbookOscillator> modes;
  Matrix history;

  template <class Ratio>
  ChainResponse(Index n, double k, const Ratio& zeta, const ode::Record& record) : shapes(n, n) {
    Matrix amplitudes(n, static_cast<Index>(record.times().size()));
    for (Index j = 0; j < n; ++j) {
      const double kappa = wave_number(j, n, ode::ChainEnds::fixed_free);
      for (Index i = 0; i < n; ++i) shapes(i, j) = std::sin(static_cast<double>(i + 1) * kappa);
      shapes.col(j) *= shapes.col(j).sum() / shapes.col(j).squaredNorm();
      const double omega = 2 * std::sqrt(k) * std::sin(kappa / 2);
      modes.emplace_back(omega, zeta(omega), record);
      amplitudes.row(j) = textbook_oscillator(omega, zeta(omega), record);
    }
    history = shapes * amplitudes;
  }

  std::function<double(double)> coordinate(Index i) const {
    return [this, i](double t) {
      double u = 0;
      for (Index j = 0; j < shapes.cols(); ++j) u += shapes(i, j) * modes[j](t);
      return u;
    };
  }
};

void check_peak(const ode::GroundResponse& response, const ChainResponse& chain, Index i,
                const ode::Record& record, double spacing, double tolerance) {
  INFO("coordinate " << i << ": " << response.reason);
  REQUIRE(response.ok());
  const double peak = scanned_peak(chain.coordinate(i), record, spacing);
  CHECK(std::abs(response.peak[i] / peak - 1) < tolerance);
  CHECK(std::abs(std::abs(chain.coordinate(i)(response.peak_time[i])) / peak - 1) < tolerance);
}

TEST_CASE("a chain's response is the sum of its modes', whole or projected") {
  Random random(11);
  for (const Index n : {1, 6, 310}) {
    const ode::Record record = random_record(random, 30, n != 6);
    const Sparse M = diagonal_matrix(Vector::Ones(n));
    const double k = 30.0 * static_cast<double>(n * n);
    const Sparse K = chain_matrix(n, k, ode::ChainEnds::fixed_free);
    const double tolerance = n > 300 ? 1e-6 : 1e-7;
    INFO(n << " masses");

    const auto modal = ode::ground_response(M, 0.05, K, record);
    const ChainResponse chain(
        n, k, [](double) { return 0.05; }, record);
    const Matrix& exact = chain.history;
    CHECK(distance(whole_history(modal), exact) < (n > 300 ? 1e-6 : 1e-12) * largest(exact));
    CHECK((modal.ritz_vectors > 0) == (n > 300));
    Index sample = 0;
    const double peak = exact.row(n - 1).cwiseAbs().maxCoeff(&sample);
    check_peak(modal, chain, n - 1, record, 0.002, tolerance);
    CHECK(distance(modal.history(n - 1), exact.row(n - 1).transpose()) < tolerance * peak);
    CHECK(distance(modal.at_sample(sample), exact.col(sample)) < tolerance * peak);

    if (n > 300 && !is_optimised) continue;  // the exponentials would take half a minute
    const Sparse C = 0.3 * M + 2e-4 * K;
    const ChainResponse rayleigh(
        n, k, [](double w) { return 0.15 / w + 1e-4 * w; }, record);
    const auto coupled = ode::ground_response(M, C, K, record);
    CHECK(distance(whole_history(coupled), rayleigh.history) <
          tolerance * largest(rayleigh.history));
    check_peak(coupled, rayleigh, n - 1, record, 0.002, tolerance);
  }
}

TEST_CASE("P34: each coordinate's peak is found between the samples, however stiff the chain") {
  Random random(13);
  for (int trial = 0; trial < 24; ++trial) {
    const Index n = 1 + trial % 4;
    const ode::Record record = random_record(random, 12, trial % 3 == 0);
    const double k = std::pow(10, random.between(2, 7));
    const double alpha = trial % 5 == 0 ? 0 : random.between(0, 1);
    const double zeta = trial % 5 == 0 ? 0 : random.between(0, 0.2);
    const Sparse M = diagonal_matrix(Vector::Ones(n));
    const Sparse K = chain_matrix(n, k, ode::ChainEnds::fixed_free);
    const auto modal = ode::ground_response(M, zeta, K, record);
    const auto coupled = ode::ground_response(M, Sparse(alpha * M), K, record);
    const ChainResponse by_ratio(
        n, k, [&](double) { return zeta; }, record);
    const ChainResponse by_mass(
        n, k, [&](double w) { return alpha / (2 * w); }, record);
    const double spacing = std::min(0.001, 0.2 / std::sqrt(k));
    INFO(n << " masses, k = " << k << ", zeta = " << zeta << ", alpha = " << alpha);
    for (Index i = 0; i < n; ++i) {
      check_peak(modal, by_ratio, i, record, spacing, 1e-11);
      check_peak(coupled, by_mass, i, record, spacing, 1e-7);
    }
  }
}

TEST_CASE("a vibration whose period divides the interval is seen") {
  // Under a step load it is at rest on every sample, and on every halving down to its period.
  const ode::Record step(1.0, std::vector<double>{1, 1, 1});
  const Sparse M = diagonal_matrix(ode::vec(1));
  for (const double period : {1.0, 0.5, 1.0 / 64}) {
    const double k = std::pow(2 * pi / period, 2);
    for (const auto& response : {ode::ground_response(M, 0.0, Sparse(k * M), step),
                                 ode::ground_response(M, Sparse(1, 1), Sparse(k * M), step)}) {
      REQUIRE(response.ok());
      CHECK(std::abs(k * response.peak[0] - 2) < 1e-9);
    }
  }
}

TEST_CASE("P30: a matrix that holds one triangle is refused, or is what its view says") {
  const Matrix one = Matrix::Identity(2, 2);
  const Matrix zero = Matrix::Zero(2, 2);
  const Matrix lower{{2, 0}, {-1, 1}};
  const Matrix upper = lower.transpose();
  const Sparse sparse_lower = lower.sparseView();
  const Sparse sparse_upper = upper.sparseView();
  const auto run = [](const auto& model) {
    return ode::solve(model, {0, 4}, Vector(ode::vec(1, 0, 0, 0)), ode::Rk4{}, {.step = 0.005});
  };
  for (const auto& [model, cause] :
       {std::pair{ode::linear(one, zero, sparse_lower), "K holds only"},
        {ode::linear(one, zero, upper), "K holds only"},
        {ode::linear(one, sparse_upper, one), "C holds only"},
        {ode::linear(lower, zero, one), "M must be symmetric"}}) {
    CHECK(run(model).status == ode::Status::invalid_input);
    CHECK(mentions(run(model).message(), cause));
  }

  // The symmetric matrix has the frequencies phi and 1 / phi.
  const double phi = std::numbers::phi;
  const double whole = (phi * phi * std::cos(4 * phi) + std::cos(4 / phi)) / (1 + phi * phi);
  for (const auto& model : {ode::linear(one, zero, sparse_lower.selfadjointView<Eigen::Lower>()),
                            ode::linear(one, zero, sparse_upper.selfadjointView<Eigen::Upper>()),
                            ode::linear(one.selfadjointView<Eigen::Lower>(), zero,
                                        upper.selfadjointView<Eigen::Upper>())}) {
    CHECK(std::abs(run(model).y[0] - whole) < 1e-9);
  }
  for (const auto& model : {ode::linear(one, zero, sparse_lower.triangularView<Eigen::Lower>()),
                            ode::linear(one, zero, lower.triangularView<Eigen::Lower>())}) {
    CHECK(std::abs(run(model).y[0] - std::cos(4 * std::sqrt(2.0))) < 1e-9);
  }

  const ode::Record step(1.0, std::vector<double>{1, 1});
  const auto view = sparse_lower.selfadjointView<Eigen::Lower>();
  CHECK(ode::ground_motion(view, step)(0.5) == ode::vec(-1, 0));
  const auto response = ode::ground_response(view, 0.0, view, step);
  CHECK(distance(response.peak, Vector::Constant(2, 1 - std::cos(1.0))) < 1e-14);
  const ode::RayleighDamping damping{{}, 1, 2};
  CHECK(Matrix(damping.matrix(view, view)) == Matrix{{6, -3}, {-3, 3}});
}

TEST_CASE("dampers that couple the modes, and one on a massless coordinate") {
  Random random(12);
  const ode::Record record = random_record(random, 40, true);
  // Coordinate 1 has a damper and no mass. Coordinate 3 has neither, and follows coordinate 2.
  const Sparse M = diagonal_matrix(ode::vec(2, 0, 1, 0));
  const Sparse C = chain_matrix(ode::vec(5, 0, 3, 0, 0));
  const Sparse K = chain_matrix(ode::vec(300, 200, 100, 80, 80));
  const auto by_hand = [&](double t, const Vector& y) {  // y = (u0, u1, u2, v0, v2)
    const double pull = 200 * (y[1] - y[0]);
    return ode::vec(y[3], y[4] + (100 * (y[2] - y[1]) - pull) / 3, y[4],
                    (pull - 300 * y[0] - 5 * y[3]) / 2 - record(t),
                    -pull - 40 * y[2] - 0.5 * record(t));
  };
  ode::Samples<> samples(record.times());
  const ode::Options options{.rtol = 1e-11, .atol = 1e-15, .discontinuities = record.times()};
  REQUIRE(ode::solve(by_hand, {0, record.times().back()}, Vector(Vector::Zero(5)), ode::Tsit5{},
                     options, samples)
              .ok());
  Matrix expected(4, 40);
  Index k = 0;
  for (const auto& [t, y] : samples) expected.col(k++) << y.head(3), y[2] / 2;
  const Vector direction = ode::vec(1, 7, 0.5, 7);
  CHECK(distance(whole_history(ode::ground_response(M, C, K, record, direction)), expected) <
        1e-9 * largest(expected));

  // The same structure in coordinates q with u = B q, where no row of M is zero.
  Matrix B = Matrix::Identity(4, 4);
  B.row(0).tail(3) << 0.3, -0.7, 0.1;
  const auto mixed = [&](const Sparse& A) {
    return Sparse(Matrix(B.transpose() * Matrix(A * B)).sparseView());
  };
  Vector moved = direction;
  moved[0] -= B.row(0).tail(3).dot(direction.tail(3));
  const Matrix q = whole_history(ode::ground_response(mixed(M), mixed(C), mixed(K), record, moved));
  CHECK(distance(Matrix(B * q), expected) < 1e-9 * largest(expected));
}

TEST_CASE("a free structure stays where it is while the ground moves away") {
  const ode::Record steady(1.0, std::vector<double>{2, 2, 2, 2});
  for (const Index n : {Index{3}, large}) {
    const Sparse M = diagonal_matrix(Vector::LinSpaced(n, 1, 2));
    const Sparse K = chain_matrix(n, 100, ode::ChainEnds::free_free);
    for (const auto& response :
         {ode::ground_response(M, 0.05, K, steady), ode::ground_response(M, K, K, steady)}) {
      REQUIRE(response.ok());
      CHECK(distance(response.at_sample(3), Vector::Constant(n, -9)) < 1e-5);
    }
  }
}

TEST_CASE("a ground response refuses bad input") {
  const Sparse I = diagonal_matrix(Vector::Ones(2));
  const ode::Record record(0.1, std::vector<double>{0, 1, 0});
  const auto bad = ode::Status::invalid_input;
  check_failure(ode::ground_response(I, -0.1, I, record), bad, "damping ratio");
  check_failure(ode::ground_response(I, Sparse(3, 3), I, record), bad, "differ in size");
  check_failure(ode::ground_response(I, Sparse(-I), I, record), ode::Status::not_positive_definite,
                "damping matrix");
  check_failure(ode::ground_response(I, 0.1, I, record, Vector(Vector::Ones(3))), bad, "direction");
  const ode::Record backwards(std::vector<double>{1, 0}, std::vector<double>{0, 0});
  check_failure(ode::ground_response(I, 0.1, I, backwards), bad, "time");

  const Sparse wide = diagonal_matrix(Vector::Ones(400));
  check_failure(
      ode::ground_response(wide, 0.1, wide, ode::Record(0.1, std::vector<double>(200'000))),
      ode::Status::too_large, "too long");
  CHECK(ode::ground_response(wide, 0.1, wide, record, Vector(Vector::Zero(400))).peak ==
        Vector::Zero(400));
}

}  // namespace
}  // namespace test::structures
