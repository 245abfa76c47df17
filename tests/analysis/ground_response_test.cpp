// Structures on shaking ground, against sums of closed-form modes and against time stepping.
#include "structures.hpp"

namespace test::structures {
namespace {

// The history of a chain of unit masses that is fixed at one end.
template <class Ratio>
Matrix chain_history(Index n, double k, const Ratio& zeta, const ode::Record& record) {
  Matrix shapes(n, n);
  Matrix amplitudes(n, static_cast<Index>(record.times().size()));
  for (Index j = 0; j < n; ++j) {
    const double kappa = wave_number(j, n, ode::ChainEnds::fixed_free);
    for (Index i = 0; i < n; ++i) shapes(i, j) = std::sin(static_cast<double>(i + 1) * kappa);
    shapes.col(j).normalize();
    const double omega = 2 * std::sqrt(k) * std::sin(kappa / 2);
    amplitudes.row(j) = shapes.col(j).sum() * textbook_oscillator(omega, zeta(omega), record);
  }
  return shapes * amplitudes;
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
    const Matrix exact = chain_history(
        n, k, [](double) { return 0.05; }, record);
    CHECK(distance(whole_history(modal), exact) < (n > 300 ? 1e-6 : 1e-12) * largest(exact));
    CHECK((modal.ritz_vectors > 0) == (n > 300));
    Index sample = 0;
    const double peak = exact.row(n - 1).cwiseAbs().maxCoeff(&sample);
    CHECK(std::abs(modal.peak[n - 1] / peak - 1) < tolerance);
    CHECK(modal.peak_time[n - 1] == record.times()[static_cast<std::size_t>(sample)]);
    CHECK(distance(modal.history(n - 1), exact.row(n - 1).transpose()) < tolerance * peak);
    CHECK(distance(modal.at_sample(sample), exact.col(sample)) < tolerance * peak);

    if (n > 300 && !is_optimised) continue;  // the exponentials would take half a minute
    const Sparse C = 0.3 * M + 2e-4 * K;
    const Matrix rayleigh = chain_history(
        n, k, [](double w) { return 0.15 / w + 1e-4 * w; }, record);
    CHECK(distance(whole_history(ode::ground_response(M, C, K, record)), rayleigh) <
          tolerance * largest(rayleigh));
  }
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
