// ode::fit. The pelts are those of examples/fits/hare_lynx.csv, which names their source.
#include <odestep/fitting.hpp>
#include <vector>

#include "support/common.hpp"

namespace fit_test {
namespace {

using test::mentions;
using test::Vector;

Vector list(std::initializer_list<double> numbers) {
  return Vector::Map(numbers.begin(), std::ssize(numbers));
}

double relative_distance(const Vector& found, const Vector& expected) {
  return test::distance(Vector(found.cwiseQuotient(expected)), Vector::Ones(expected.size()));
}

// One type of model and of start for the small cases, so that they compile once. Experiment k is
// y' = -p[0] p[1] y + square y^2, from y = p[2] (k + 1).
ode::Fit fit_decay(const std::vector<ode::Data>& data, const Vector& guess,
                   const ode::FitOptions& wanted = {}, double square = 0) {
  const auto model = ode::generic(ode::parametric([square](const auto& p) {
    return ode::smooth([p, square](auto, const auto& y) {
      return ode::vec(-p[0] * p[1] * y[0] + square * y[0] * y[0]);
    });
  }));
  const auto start = ode::generic(ode::parametric(
      [](const auto& p, std::size_t k) { return ode::vec(p[2] * static_cast<double>(k + 1)); }));
  return ode::fit(model, data, start, Eigen::Vector3d(guess), {}, {}, wanted);
}

// Holds p[1] at 1.
ode::FitOptions one_rate(double highest = 100) {
  return {.lower = list({-100, 1, -100}), .upper = list({highest, 1, 100})};
}

ode::Data decay_data(double rate, double y0) {
  ode::Data data{.t = list({2, 0.5, 1, 1, 3})};
  data.y = y0 * (-rate * data.t).array().exp();
  return data;
}

}  // namespace

TEST_CASE("the pelts of hares and lynxes give the reference's fit, from afar too") {
  ode::Data data{.t = Vector::LinSpaced(21, 0, 20), .y = ode::Mat<double>(21, 2)};
  data.y.col(0) = list({30.0, 47.2, 70.2, 77.4, 36.3, 20.6, 18.1, 21.4, 22.0, 25.4, 27.1,
                        40.3, 57.0, 76.6, 52.3, 19.5, 11.2, 7.6,  14.6, 16.2, 24.7});
  data.y.col(1) = list({4.0, 6.1,  9.8,  35.2, 59.4, 41.7, 19.0, 13.0, 8.3,  9.1, 7.4,
                        8.0, 12.3, 19.5, 45.7, 51.1, 29.7, 15.8, 9.7,  10.1, 8.6});
  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::smooth([p](auto, const auto& y) {
      return ode::vec((p[0] - p[1] * y[1]) * y[0], (p[3] * y[0] - p[2]) * y[1]);
    });
  }));
  const auto start =
      ode::generic(ode::parametric([](const auto& p) { return ode::vec(p[4], p[5]); }));
  const Vector best = list({0.4811990, 0.02483176, 0.9260183, 0.02753295, 34.91429, 3.861866});

  const auto found = ode::fit(model, data, start, list({0.5, 0.025, 0.8, 0.025, 30, 4}));
  REQUIRE(found.ok());
  CHECK(std::abs(found.sum_of_squares / 594.74456076 - 1) < 1e-8);
  CHECK(relative_distance(found.p, best) < 1e-6);
  CHECK(relative_distance(found.standard_errors, list({0.035088, 0.0016380, 0.073113, 0.0020929,
                                                       1.5770, 0.58912})) < 1e-4);
  CHECK(found.degrees_of_freedom == 36);
  CHECK(std::abs(found.residuals.at(0)(0, 0) - (30 - best[4])) < 1e-4);

  test::Random random(1);
  for (int draw = 0; draw < 2; ++draw) {
    Vector guess = best;
    for (double& value : guess) value *= std::exp2(random.between(-1, 1));
    CHECK(relative_distance(ode::fit(model, data, start, guess, {}, {.rtol = 1e-5}).p, best) <
          1e-2);
  }
  // Cycles that are nearly twice too slow, and nearly twice too fast.
  for (const double factor : {0.55, 1.8}) {
    Vector guess = best;
    guess.head(4) *= factor;
    const auto wide = ode::fit(model, data, start, guess, {}, {.rtol = 1e-5});
    CHECK(relative_distance(wide.p, best) < 1e-2);
  }
}

TEST_CASE("a line's fit has the weights, errors and correlation of linear regression") {
  // y' = p[0] from y = p[1], in the second component of a state whose first is not observed.
  const auto model = ode::generic(ode::parametric([](const auto& p) {
    return ode::smooth([p](auto, const auto& y) { return ode::vec(y[1], p[0]); });
  }));
  const auto start = ode::generic(ode::parametric([](const auto& p) { return ode::vec(0, p[1]); }));
  const ode::Data data{.t = list({11, 12, 13, 14, 15}),
                       .y = list({1, 3, test::not_a_number, 4, 8}),
                       .components = {1},
                       .sigma = list({1, 0.5, 0, 1, 2}),
                       .t0 = 10};
  const auto found = ode::fit(model, data, start, ode::vec(0, 0));
  REQUIRE(found.ok());

  // The weighted sums of 1, t, t^2, y, t y and y^2.
  const double w = 6.25;
  const double t = 14.25;
  const double tt = 39.25;
  const double y = 19;
  const double ty = 51;
  const double yy = 69;
  const double determinant = w * tt - t * t;
  const Vector p = list({w * ty - t * y, tt * y - t * ty}) / determinant;
  const double squares = yy - p[0] * ty - p[1] * y;
  CHECK(test::distance(found.p, p) < 1e-6);
  CHECK(std::abs(found.sum_of_squares - squares) < 1e-9);
  CHECK(test::distance(found.standard_errors,
                       (list({w, tt}) * squares / 2 / determinant).cwiseSqrt()) < 1e-9);
  CHECK(std::abs(found.correlations(0, 1) + t / std::sqrt(w * tt)) < 1e-9);
  CHECK(std::isnan(found.residuals[0](2, 0)));
  CHECK(std::abs(found.residuals[0](4, 0) - (8 - 5 * p[0] - p[1])) < 1e-5);
}

TEST_CASE("experiments share parameters, and a bound holds one") {
  const std::vector data{decay_data(0.7, 3), decay_data(0.7, 6)};
  const auto found = fit_decay(data, list({0.3, 1, 1}), one_rate());
  REQUIRE(found.ok());
  CHECK(test::distance(found.p, list({0.7, 1, 3})) < 1e-7);
  CHECK(found.residuals.size() == 2);

  const auto held = fit_decay({data[0]}, list({0.3, 1, 1}), one_rate(0.5));
  REQUIRE(held.ok());
  const Vector shape = decay_data(0.5, 1).y;
  CHECK(held.p[0] == 0.5);
  CHECK(std::abs(held.p[2] - shape.dot(data[0].y.col(0)) / shape.squaredNorm()) < 1e-7);
  CHECK(held.at_bound == std::vector<ode::Index>{0, 1});
  CHECK(std::isnan(held.standard_errors[0]));
  CHECK(held.standard_errors[2] > 0);
}

TEST_CASE("a fit says which parameters the data cannot tell apart, and when it is not done") {
  const auto product = fit_decay({decay_data(0.7, 3)}, list({1, 2, 1}));
  CHECK(product.status == ode::Status::singular);
  CHECK(mentions(product.message(), "p[0], p[1], since"));
  CHECK(std::abs(product.p[0] * product.p[1] - 0.7) < 1e-7);
  CHECK(std::isinf(product.standard_errors[0]));
  CHECK(product.standard_errors[2] < 1e-6);

  const auto early =
      fit_decay({decay_data(0.7, 3)}, list({1, 2, 1}), {.grow_span = false, .max_iterations = 1});
  CHECK(early.status == ode::Status::not_converged);
  CHECK(std::isnan(early.standard_errors[2]));
}

TEST_CASE("a fit leaves a guess at which the model does not respond") {
  for (const double rate : {1e-11, 1e-30, 100.0}) {
    ode::Data data = decay_data(0.7, 3);
    data.t[3] = 0;
    data.y(3, 0) = 3;
    const auto found = fit_decay({data}, list({rate, 1, 1}), one_rate(200));
    INFO(rate << ": " << found.message());
    CHECK(found.ok());
    CHECK(test::distance(found.p, list({0.7, 1, 3})) < 1e-7);
  }
  // From the saddle of a product, to either sign.
  for (const double rate : {0.7, -0.7}) {
    const auto found = fit_decay({decay_data(rate, 3)}, list({0, 0, 1}), {.grow_span = false});
    CHECK(std::abs(found.p[0] * found.p[1] - rate) < 1e-7);
    CHECK(mentions(found.message(), "a guess"));
  }
}

TEST_CASE("runs that blow up are rejected trials") {
  // y' = y^2 from y0 is 1 / (1 / y0 - t). The first full step goes past y0 = 1.
  ode::Data data{.t = list({0.25, 0.5, 1})};
  data.y = (1 / 0.95 - data.t.array()).inverse();
  ode::FitOptions wanted{.lower = list({0, 0, -9}), .upper = list({0, 0, 9}), .grow_span = false};
  const auto found = fit_decay({data}, list({0, 0, 0.5}), wanted, 1);
  REQUIRE(found.ok());
  CHECK(std::abs(found.p[2] - 0.95) < 1e-8);

  const auto failed = fit_decay({data}, list({0, 0, 1.5}), wanted, 1);
  CHECK(!failed.ok());
  CHECK(mentions(failed.message(), "the run from the first guess has failed"));
}

TEST_CASE("a fit refuses bad input by its cause") {
  const auto refusal = [](const auto& spoil, const ode::FitOptions& wanted = {}) {
    ode::Data data = decay_data(1, 1);
    spoil(data);
    const auto found = fit_decay({data}, list({1, 1, 1}), wanted);
    CHECK(found.status == ode::Status::invalid_input);
    return found.message();
  };
  CHECK(mentions(refusal([](ode::Data& d) { d.t = list({1}); }), "a row for each time"));
  CHECK(mentions(refusal([](ode::Data& d) { d.t0 = 1; }), "before the start"));
  CHECK(mentions(refusal([](ode::Data& d) { d.components = {1}; }), "does not have"));
  CHECK(mentions(refusal([](ode::Data& d) { d.sigma = list({0}); }), "positive"));
  CHECK(mentions(refusal([](ode::Data& d) { d.y(0, 0) = test::infinity; }), "infinite"));
  CHECK(
      mentions(refusal([](ode::Data& d) { d.y.fill(test::not_a_number); }), "fewer observations"));
  CHECK(mentions(refusal([](ode::Data&) {}, one_rate(0.5)), "outside its bounds"));
  CHECK(mentions(fit_decay({}, list({1, 1, 1})).message(), "no data"));
}

}  // namespace fit_test
