// The El Centro record of 1940 (north-south, as in Chopra's Dynamics of Structures) and the frame
// HB/bcsstk01, from the folder $ODESTEP_DATA. The expected figures were computed with SciPy.
#include <cstdlib>
#include <filesystem>
#include <odestep/files.hpp>

#include "structures.hpp"
#include "yielding.hpp"
#include "yielding_figures.hpp"

namespace test::structures {
namespace {

constexpr double g_in_inches = 386.0886;

std::filesystem::path data_file(const std::string& name) {
  const char* folder = std::getenv("ODESTEP_DATA");
  REQUIRE(folder != nullptr);
  return std::filesystem::path(folder) / name;
}

ode::Record el_centro(const std::string& name = "elcentro_1940_ns.csv") {
  const ode::RecordFile file = ode::read_record(data_file(name), {.scale = g_in_inches});
  INFO(file.message());
  REQUIRE(file.ok());
  return file.record;
}

Matrix data_matrix(const std::string& name) {
  const ode::MatrixFile file = ode::read_matrix_market(data_file(name));
  INFO(file.message());
  REQUIRE(file.ok());
  return file.matrix;
}

// The displacements at the sample times, by solve().
template <class Method>
Matrix stepped(const Matrix& M, const Matrix& C, const Matrix& K, const ode::Record& record,
               const Method& method, const ode::Options& options) {
  const Index n = M.rows();
  ode::Samples<> samples(record.times());
  const auto run =
      ode::solve(ode::linear(M, C, K, ode::ground_motion(M, record)), {0, record.times().back()},
                 Vector(Vector::Zero(2 * n)), method, options, samples);
  INFO(run.message());
  REQUIRE(run.ok());
  Matrix history(n, static_cast<Index>(record.times().size()));
  Index k = 0;
  for (const auto& [t, y] : samples) history.col(k++) = y.head(n);
  REQUIRE(k == history.cols());
  return history;
}

// `expected` is given to seven digits, or to `digits`.
void check_digits(double got, double expected, int digits = 7) {
  const double unit = std::pow(10, std::floor(std::log10(std::abs(expected))) + 1 - digits);
  INFO(got << " should be " << expected);
  CHECK(std::abs(got - expected) <= 0.51 * unit);
}

struct Peaks {
  double exact;
  double time;
  double newmark;  // a magnitude, by average acceleration with a step of 0.02 s
};

void check_exact(const Vector& history, const Peaks& peaks) {
  Index k = 0;
  history.cwiseAbs().maxCoeff(&k);
  check_digits(history[k], peaks.exact);
  CHECK(k == std::lround(peaks.time / 0.02));
}

TEST_CASE("single oscillators under El Centro", "[.][data]") {
  struct Row {
    double period;
    double zeta;
    double chopra;
    double between;
    Peaks peaks;
  };
  const ode::Record record = el_centro();
  for (const Row& row : {Row{0.5, 0.02, 2.67, 2.68705, {-2.673893, 2.36, 2.679307}},
                         Row{1, 0.02, 5.97, 5.96716, {-5.966160, 4.84, 5.928398}},
                         Row{2, 0.02, 7.47, 7.46629, {-7.464968, 11.22, 7.464985}},
                         Row{2, 0, 9.91, 9.91201, {9.911120, 12.16, 9.905159}},
                         Row{2, 0.05, 5.37, 5.37270, {5.370624, 6.38, 5.372770}}}) {
    INFO("period " << row.period << ", zeta " << row.zeta);
    const double omega = 2 * pi / row.period;
    const Matrix M = Matrix::Ones(1, 1);
    const Matrix C = 2 * row.zeta * omega * M;
    const Matrix K = omega * omega * M;
    check_exact(stepped(M, C, K, record, ode::Dop853{}, {.rtol = 1e-10}).row(0), row.peaks);
    check_digits(largest(stepped(M, C, K, record, ode::Newmark{}, {.step = 0.02})),
                 row.peaks.newmark);

    const auto spectrum = ode::response_spectrum(record, row.zeta, {row.period});
    CHECK(std::abs(spectrum.peak_time[0] - row.peaks.time) < 0.02);
    // The reference is the largest on a grid of 0.0004 s, which can miss the top by this share.
    const double missed = std::pow(omega * 0.0004, 2) / 8;
    CHECK(std::abs(spectrum.displacement[0] - row.between) < 5.1e-6 + missed * row.between);
    CHECK(std::abs(ode::ground_response(M, C, K, record).history(0).cwiseAbs().maxCoeff() -
                   row.chopra) < 0.0051);
    CHECK(std::abs(ode::ground_response(M, C, K, record).peak[0] / spectrum.displacement[0] - 1) <
          1e-9);
  }
  const auto stiff = ode::response_spectrum(record, 0.05, {0.0562});  // P34
  check_digits(stiff.pseudo_acceleration[0] / g_in_inches, 0.483, 3);
  const ode::Record peer = el_centro("RSN6_IMPVALL.I_I-ELC180.AT2");
  CHECK(peer.times().size() == 5372);
  check_digits(largest(textbook_oscillator(2 * pi, 0.02, peer)), 5.8825, 5);
  check_digits(ode::response_spectrum(peer, 0.02, {1.0}).displacement[0],
               scanned_peak(TextbookOscillator(2 * pi, 0.02, peer), peer, 0.005), 10);
}

TEST_CASE("the five-storey building under El Centro", "[.][data]") {
  constexpr double k = 31.54;
  const ode::Record record = el_centro();
  const Matrix M = 100 / g_in_inches * Matrix::Identity(5, 5);
  const Matrix K = chain_matrix(5, k, ode::ChainEnds::fixed_free);
  const ode::Modes modes = ode::modes(M, K);
  CHECK(distance(modes.periods(), ode::vec(2.000439, 0.685320, 0.434737, 0.338414, 0.296711)) <
        5.1e-7);
  const Matrix C = ode::modal_damping(M, modes, 0.05).matrix;

  // Roof displacement, base shear, top-storey shear and base moment.
  const Matrix gauges{{0, 0, 0, 0, 1}, {k, 0, 0, 0, 0}, {0, 0, 0, -k, k}, {0, 0, 0, 0, 12 * k}};
  const Peaks peaks[] = {{6.840051, 12.08, 6.814453},
                         {73.16714, 6.40, 73.32922},
                         {35.16120, 12.08, 34.75977},
                         {2588.823, 12.08, 2579.134}};
  const Matrix newmark = gauges * stepped(M, C, K, record, ode::Newmark{}, {.step = 0.02});
  for (Index i = 0; i < 4; ++i) check_digits(largest(newmark.row(i)), peaks[i].newmark);
  for (const Matrix& history : {stepped(M, C, K, record, ode::Dop853{}, {.rtol = 1e-10}),
                                whole_history(ode::ground_response(M, 0.05, K, record)),
                                whole_history(ode::ground_response(M, C, K, record))}) {
    for (Index i = 0; i < 4; ++i) check_exact(Matrix(gauges * history).row(i), peaks[i]);
  }
  for (const auto& response :
       {ode::ground_response(M, 0.05, K, record), ode::ground_response(M, C, K, record)}) {
    check_digits(response.peak[4], 6.84007, 6);
    check_digits(k * response.peak[0], 73.2140, 6);
  }
}

// As textbook_oscillator, by average acceleration with one step to each interval.
Vector trapezoid_oscillator(long double w, long double zeta, const ode::Record& record) {
  const std::vector<double>& a = record.values();
  const long double h = record.times()[1];
  Vector history = Vector::Zero(static_cast<Index>(a.size()));
  long double u = 0;
  long double v = 0;
  for (std::size_t i = 1; i < a.size(); ++i) {
    const long double change =
        (4 * v / h - 2 * w * w * u - a[i - 1] - a[i]) / (4 / (h * h) + 4 * zeta * w / h + w * w);
    u += change;
    v = 2 * change / h - v;
    history[static_cast<Index>(i)] = static_cast<double>(u);
  }
  return history;
}

// Condenses the massless coordinates out by Gaussian elimination, and sums the modes of the rest.
Matrix condensed_history(const Vector& m, Matrix K, double zeta, const ode::Record& record,
                         decltype(textbook_oscillator) oscillator) {
  const Index n = m.size();
  Matrix follow = Matrix::Identity(n, n);
  for (Index i = 0; i < n; ++i) {
    if (m[i] > 0) continue;
    const Vector ratios = K.col(i) / K(i, i);
    follow -= Vector(follow.col(i)) * ratios.transpose();
    K -= Vector(K.col(i)) * ratios.transpose();
  }
  const Vector scale = m.unaryExpr([](double mass) { return mass > 0 ? 1 / std::sqrt(mass) : 0; });
  const Eigen::SelfAdjointEigenSolver<Matrix> solver(
      Matrix(scale.asDiagonal() * K * scale.asDiagonal()));
  Matrix history = Matrix::Zero(n, static_cast<Index>(record.times().size()));
  for (Index j = (m.array() == 0).count(); j < n; ++j) {
    const Vector shape = follow * Vector(scale.cwiseProduct(solver.eigenvectors().col(j)));
    const Vector u = shape.dot(m) * oscillator(std::sqrt(solver.eigenvalues()[j]), zeta, record);
    history += shape * u.transpose();
  }
  return history;
}

TEST_CASE("the frame bcsstk01, whose rotations have no mass", "[.][data]") {
  const Matrix M = data_matrix("bcsstm01.mtx");
  const Matrix K = data_matrix("bcsstk01.mtx");
  CHECK((K.array() != 0).count() == 400);
  const ode::Modes modes = ode::modes(M, K);
  REQUIRE(modes.size() == 24);
  const Vector lowest = ode::vec(27.27048547861, 69.67379039831, 77.52223582695, 155.6514290546,
                                 258.2059425162, 442.6940851110, 453.4672583178);
  for (Index j = 0; j < 7; ++j) check_digits(modes.omega_squared[j], lowest[j], 12);
  check_digits(modes.omega_squared[23], 56234.05918002, 12);

  const ode::Record record = el_centro();
  const Matrix exact = condensed_history(M.diagonal(), K, 0.05, record, textbook_oscillator);
  const Matrix C = ode::modal_damping(M, modes, 0.05).matrix;
  // Rotations are far smaller than translations, so each coordinate is held to its own peak.
  const auto error_of = [](const Matrix& history, const Matrix& expected) {
    double worst = 0;
    for (Index i = 0; i < 48; ++i) {
      worst = worse(worst, distance(history.row(i), expected.row(i)) / largest(expected.row(i)));
    }
    return worst;
  };
  CHECK(error_of(whole_history(ode::ground_response(M, 0.05, K, record)), exact) < 1e-9);
  CHECK(error_of(whole_history(ode::ground_response(M, C, K, record)), exact) < 1e-8);
  // Newmark's method treats each mode as it would a single oscillator.
  CHECK(error_of(stepped(M, C, K, record, ode::Newmark{}, {.step = 0.02}),
                 condensed_history(M.diagonal(), K, 0.05, record, trapezoid_oscillator)) < 1e-8);
}

// To the reference's last digit, and the agreement of its two methods.
void check_demand(const ode::SpringDemand& got, const YieldingFigures& expected) {
  CHECK(std::abs(got.peak.value - expected.peak) <= expected.tolerance);
  CHECK(std::abs(got.peak.time - expected.time) <= 5.1e-5);
  CHECK(std::abs(got.set - expected.set) <= expected.tolerance);
  CHECK(got.yields == expected.yields);
  CHECK(std::abs(got.ductility * expected.dy - std::abs(expected.peak)) <= expected.tolerance);
}

// The error at the step 0.0025 is small, and a fraction of that at a step four times as long.
void check_newmark_converges(const Yielding& model, const std::vector<YieldingFigures>& expected) {
  const auto error = [&](double h) {
    const auto run = ode::yielding_response(model, {0, 31.18}, Vector::Zero(2 * model.size()),
                                            ode::Newmark{}, {.step = h});
    REQUIRE(run.ok());
    CHECK(std::abs(run.energy.error()) < 20 * h * h * run.energy.input);
    double worst = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      worst = worse(worst, std::abs(run.demands[i].peak.value - expected[i].peak));
      worst = worse(worst, std::abs(run.demands[i].set - expected[i].set));
    }
    return worst;
  };
  const double fine = error(0.0025);
  CHECK(fine < 2e-3);
  CHECK(fine < error(0.01) / 8);
}

TEST_CASE("oscillators that yield under El Centro", "[.][data]") {
  const ode::Record record = el_centro();
  const double k = 4 * pi * pi;
  for (const YieldingOscillator& expected : yielding_oscillators) {
    const double dy = expected.figures.dy;
    INFO("dy " << dy << ", r " << expected.hardening << ", smooth " << expected.is_bouc_wen);
    const Spring spring = expected.is_bouc_wen
                              ? Spring(-1, 0, ode::BoucWen(k, dy, expected.hardening))
                              : Spring(-1, 0, ode::Bilinear(k, dy, expected.hardening));
    const Yielding model = oscillator(spring, 0.2 * pi, record);
    const auto run = ode::yielding_response(model, {0, 31.18}, Vector::Zero(2));
    REQUIRE(run.ok());
    check_demand(run.demands[0], expected.figures);
    CHECK(std::abs(run.y[0] - expected.end) <= expected.figures.tolerance);
    CHECK(std::abs(run.energy.error()) < 1e-7 * run.energy.input);
    check_newmark_converges(model, {expected.figures});
    if (expected.is_bouc_wen) continue;

    const auto exact = ode::inelastic_spectrum(record, 0.05, {1}, dy, expected.hardening);
    const ode::InelasticResponse& got = exact.responses.at(0);
    check_demand({got.peak, got.ductility, got.set, 0, got.yields}, expected.figures);
    CHECK(std::abs(got.end_displacement - expected.end) <= expected.figures.tolerance);
  }
}

TEST_CASE("the five-storey building yields under El Centro", "[.][data]") {
  constexpr double k = 31.54;
  const Matrix M = 100 / g_in_inches * Matrix::Identity(5, 5);
  const Matrix K = chain_matrix(5, k, ode::ChainEnds::fixed_free);
  const Matrix C = ode::modal_damping(M, ode::modes(M, K), 0.05).matrix;
  std::vector<Spring> storeys;
  storeys.reserve(5);
  for (Index i = 0; i < 5; ++i)
    storeys.emplace_back(i - 1, i, ode::ElasticPlastic(k, yielding_storeys[i].dy));
  const Yielding model = shaken(M, C, Matrix::Zero(5, 5), el_centro(), storeys);
  const auto run = ode::yielding_response(model, {0, 31.18}, Vector::Zero(10));
  REQUIRE(run.ok());
  for (Index i = 0; i < 5; ++i) check_demand(run.demands[i], yielding_storeys[i]);
  CHECK(std::abs(run.energy.error()) < 1e-9 * run.energy.input);
  check_newmark_converges(model, {yielding_storeys.begin(), yielding_storeys.end()});
}

}  // namespace
}  // namespace test::structures
