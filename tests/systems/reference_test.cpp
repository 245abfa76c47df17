// The ready models and the textbook methods against reference/models.json.
#include "support/reference.hpp"

#include <algorithm>

#include "support/steppers.hpp"

namespace test {
namespace {

struct AnyModel {
  Problem problem;
  std::function<double(const Vector& y)> energy{};
};

template <class Model>
AnyModel mechanical(const Model& model, const Vector& like) {
  Acceleration acceleration = [f = ode::System(model, like), dydt = like](
                                  double t, const Vector& q, const Vector& v, Vector& a) mutable {
    f(t, ode::state(q, v), dydt);
    a = dydt.tail(q.size());
  };
  return {{.acceleration = acceleration},
          [model](const Vector& y) { return ode::energy(model, y); }};
}

ode::Pendulum<> pendulum_of(const Json& p) {
  return {vector_of(p["m"]), vector_of(p["l"]), p["g"]};
}

/// The case's model by each of its routes; none if the library has no such model.
std::vector<AnyModel> models_of(const Json& reference) {
  const Json& p = reference["parameters"];
  const Json& name = reference["model"];
  const Vector y = state_of(reference["initial"]);
  if (name == "pendulum") {
    return {mechanical(pendulum_of(p), y), mechanical(pendulum_of(p).mass_matrix_form(), y)};
  }
  if (name == "coupled_pendulums") {
    return {mechanical(ode::CoupledPendulums<>{vector_of(p["m"]), vector_of(p["l"]), p["g"], p["k"],
                                               p["b"], p["d"]},
                       y)};
  }
  if (name == "chain") {
    const auto ends = p["ends"] == "fixed_fixed"  ? ode::ChainEnds::fixed_fixed
                      : p["ends"] == "fixed_free" ? ode::ChainEnds::fixed_free
                                                  : ode::ChainEnds::free_free;
    return {mechanical(ode::Chain<>{p["m"], p["k"], ends}, y)};
  }
  if (name == "oscillator")
    return {mechanical(ode::Oscillator<>{p["omega0"], p["zeta"], p["f"], p["Omega"]}, y)};
  if (name == "duffing") return {mechanical(ode::Duffing<>{p["omega0"], p["a"]}, y)};
  if (name == "duffing_forced") {
    return {mechanical(ode::ForcedDuffing<>{p["delta"], p["k1"], p["k3"], p["f"], p["Omega"]}, y)};
  }
  if (name == "circle") return {{{.derivative = ode::Circle{}}}};
  if (name == "decay") return {{{.derivative = ode::Decay<>{p["k"]}}}};
  return {};
}

void check_energy(const Json& reference, const AnyModel& model, const Vector& y) {
  const Json& expected = reference["expected"];
  if (expected.contains("energy")) check_value(reference, model.energy(y), expected["energy"]);
}

TEST_CASE("reference accelerations, energies and tensions") {
  CHECK(for_each_case("acceleration", [](const Json& reference) {
          const Vector q = vector_of(reference["initial"]["q"]);
          const Vector v = vector_of(reference["initial"]["v"]);
          const auto models = models_of(reference);
          for (const AnyModel& model : models) {
            Vector a(q.size());
            model.problem.acceleration(0, q, v, a);
            check_values(reference, a, vector_of(reference["expected"]["a"]));
            check_energy(reference, model, ode::state(q, v));
          }
          if (reference["model"] == "pendulum") {
            check_values(reference, pendulum_of(reference["parameters"]).tensions(q, v),
                         vector_of(reference["expected"]["tension"]));
          }
          return !models.empty();
        }) == 11);
}

TEST_CASE("reference trajectories") {
  CHECK(for_each_case("trajectory", [](const Json& reference) {
          const auto models = models_of(reference);
          for (const AnyModel& model : models) {
            for (const char* method : {"tsit5", "dopri5", "dop853", "vern9"}) {
              INFO(method);
              const auto run = stepper_named(method).solve(
                  model.problem, {0, reference["t"].get<double>()}, state_of(reference["initial"]),
                  {.rtol = 1e-12, .atol = 1e-13});
              check_values(reference, run.y, state_of(reference["expected"]));
              check_energy(reference, model, run.y);
            }
          }
          return !models.empty();
        }) == 30);
}

TEST_CASE("reference steps of the textbook methods") {
  CHECK(for_each_case("discrete", [](const Json& reference) {
          const std::string method = reference["method"];
          if (std::none_of(steppers().begin(), steppers().end(),
                           [&](const Stepper& s) { return s.name == method; })) {
            return false;
          }
          const double h = reference["h"];
          const auto run = stepper_named(method).solve(
              models_of(reference).at(0).problem, {0, h * reference["steps"].get<int>()},
              state_of(reference["initial"]), {.step = h, .allow_instability = true});
          check_values(reference, run.y, state_of(reference["expected"]));
          return true;
        }) == 14);
}

TEST_CASE("reference step doubling") {
  CHECK(for_each_case("step_doubling", [](const Json& reference) {
          const Json& expected = reference["expected"];
          const std::string method = reference["method"];
          const Problem problem = as_smooth(models_of(reference).at(0).problem);
          const Vector start = state_of(reference["initial"]);
          const double h = reference["h"];
          const auto whole = stepper_named(method).solve(problem, {0, h}, start, {.step = h});
          check_values(reference, whole.y, vector_of(expected["one_step"]));

          // The reference's error is a Euclidean norm, and atol bounds a root mean square.
          const auto doubling = [&](double eps, double end, const Watch& watch) {
            return stepper_named(method + "_doubling")
                .solve(problem, {0, end}, start,
                       {.rtol = 1e-15, .atol = eps / std::sqrt(2.0), .step = h}, watch);
          };
          const double error = expected["error"];
          const auto halves = doubling(error * (1 + 1e-9), h, {});
          CHECK(halves.stats.rejected == 0);
          check_values(reference, halves.y, vector_of(expected["two_half_steps"]));
          CHECK(doubling(error * (1 - 1e-9), h, {}).stats.rejected > 0);

          // The controller adds a safety factor and bounds to the reference's h_new.
          ode::Samples<> steps;
          REQUIRE(doubling(reference["eps"], 9, {&steps}).ok());
          CHECK(steps[1].t / expected["h_new"].get<double>() < 1.2);
          CHECK(steps[1].t / expected["h_new"].get<double>() > 0.7);
          return true;
        }) == 2);
}

TEST_CASE("reference interval halving") {
  CHECK(for_each_case("interval_halving", [](const Json& reference) {
          const auto run = stepper_named("rk4m").solve(
              as_smooth(models_of(reference).at(0).problem), {0, reference["t"].get<double>()},
              state_of(reference["initial"]),
              {.rtol = 1e-15, .atol = reference["eps"].get<double>()});
          check_values(reference, run.y, state_of(reference["expected"]));
          CHECK(run.stats.steps == reference["expected"]["substeps"].get<int>());
          return true;
        }) == 1);
}

}  // namespace
}  // namespace test
