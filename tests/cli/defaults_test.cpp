// The library's safe defaults, as they reach a scenario through its erased model.
#include <cmath>
#include <complex>
#include <nlohmann/json.hpp>
#include <string>

#include "shell.hpp"
#include "support/catch.hpp"

namespace safe_defaults {
namespace {

using nlohmann::json;

json printed_by(const std::string& command, int status = 0) {
  const Finished finished = Shell().run(command + " --json");
  INFO(command << '\n' << finished.err);
  REQUIRE(finished.status == status);
  return json::parse(finished.out);
}

// q'' = -10^4 q from (1, 0). RK4's limit is a step of 0.0283.
const std::string stiff_spring =
    " oscillator --set omega0=100 --set zeta=0 --set q=1 --set v=0 --method rk4 --step 0.03";

TEST_CASE("with no atol, a tiny motion is as accurate as a large one", "[defaults]") {
  for (const std::string method : {"automatic", "tsit5", "rkn5", "radau5"}) {
    const json run = printed_by(
        "odestep run oscillator --set omega0=2 --set zeta=0 --set q=1e-20 --set v=0 --method " +
        method);
    CHECK(std::abs(run["q"][0].get<double>() / 1e-20 - std::cos(20.0)) < 1e-6);
  }
  const json decay = printed_by("odestep run decay --set k=100 --set y=1,0 --until 1");
  CHECK(std::abs(decay["y"][0].get<double>() / std::exp(-100.0) - 1) < 1e-6);
}

TEST_CASE("the tiny angles ahead of a wave do not hold a row of pendulums up", "[defaults]") {
  for (const std::string n : {"5", "100"}) {
    printed_by("odestep run coupled_pendulums --max-steps 1000 --set n=" + n);
  }
}

TEST_CASE("the models are smooth, so the span does not shorten their steps", "[defaults]") {
  for (const std::string run : {"run circle", "run linear", "run pendulum --method rkn5"}) {
    CHECK(printed_by("odestep " + run + " --until 0.01")["steps"] < 40);
  }
}

TEST_CASE("an unstable fixed step fails, and names the flag that shows it", "[defaults]") {
  const Finished finished = Shell().run("odestep run" + stiff_spring + " --json");
  CHECK(finished.status == 1);
  CHECK(has(finished.err, "the fixed step is too long"));
  CHECK(has(finished.err, "--allow-instability"));
  const json run = json::parse(finished.out);
  CHECK(run["status"] == "unstable");
  CHECK(run["energy"].get<double>() < 20 * run["initial_energy"].get<double>());
}

TEST_CASE("a run fails that is unstable only in its last steps", "[defaults]") {
  // Two steps of Euler multiply the squared radius by (1 + 3^2)^2.
  CHECK(printed_by("odestep run circle --method euler --step 3 --until 6", 1)["status"] ==
        "unstable");
}

TEST_CASE("a flag or a key allows instability", "[defaults]") {
  const std::complex<double> z(0, 3);
  const auto factor = 1.0 + z + z * z / 2.0 + z * z * z / 6.0 + z * z * z * z / 24.0;
  const json run = printed_by("odestep run" + stiff_spring + " --until 3 --allow-instability");
  CHECK(std::abs(run["q"][0].get<double>() / std::pow(factor, 100).real() - 1) < 1e-9);

  const auto by_file = [](const std::string& value) {
    return R"(echo '{"model": "circle", "method": "euler", "step": 1, "allow_instability": )" +
           value + "}' | odestep run -";
  };
  CHECK(printed_by(by_file("true"))["status"] == "ok");
  CHECK(printed_by(by_file("false"), 1)["status"] == "unstable");
  CHECK(printed_by(by_file("false") + " --allow-instability")["status"] == "ok");
  const Finished refused = Shell().run(by_file("1"));
  CHECK(refused.status == 2);
  CHECK(has(refused.err, "allow_instability must be true or false"));
}

TEST_CASE("a sweep's unstable members fail, unless that is allowed", "[defaults]") {
  const std::string sweep =
      "odestep sweep" + stiff_spring + " --vary omega0=10:100:2 --report energy";
  const json checked = printed_by(sweep, 1);
  CHECK(checked["failures"][0]["status"] == "unstable");
  CHECK(checked["failures"][0]["members"] == json::array({1}));
  CHECK(printed_by(sweep + " --allow-instability")["values"][1] > 1e100);
}

TEST_CASE("converge keeps unstable steps in its table", "[defaults]") {
  // Each of 13 steps multiplies y by 1 - k h = -9, and the true solution is gone after the first.
  const json table = printed_by("odestep converge decay --set k=130 --set y=1,0 --method euler");
  CHECK(std::abs(table["error"][0].get<double>() / std::pow(9.0, 13) - 1) < 1e-9);
}

TEST_CASE("Euler's spiral is the method's error, and no instability", "[defaults]") {
  const json run =
      printed_by("odestep run '" ODESTEP_SOURCE_DIR "/examples/scenarios/euler_spiral.json'");
  const double radius = std::hypot(run["y"][0].get<double>(), run["y"][1].get<double>());
  CHECK(std::abs(radius / std::pow(1.01, 100) - 1) < 1e-12);
}

}  // namespace
}  // namespace safe_defaults
