// `odestep lyapunov`.
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace lyapunov_cli {
namespace {

std::vector<double> exponents_of(const std::string& arguments) {
  const Finished finished = Shell().run("odestep lyapunov " + arguments + " --json");
  INFO(arguments << '\n' << finished.err);
  REQUIRE(finished.status == 0);
  CHECK(finished.err.empty());
  return nlohmann::json::parse(finished.out)["exponents"];
}

void check_exponents(const std::string& arguments, const std::vector<double>& expected,
                     double within) {
  const std::vector<double> found = exponents_of(arguments);
  INFO(arguments);
  REQUIRE(found.size() == expected.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK(std::abs(found[i] - expected[i]) < within);
}

}  // namespace

TEST_CASE("a linear model's exponents are the real parts of its eigenvalues", "[lyapunov]") {
  check_exponents("decay --until 20", {0, -10}, 1e-6);
  check_exponents("circle", {0, 0}, 1e-6);
  check_exponents("oscillator --set omega0=2 --set zeta=1.25 --until 50 --transient 10", {-1, -4},
                  1e-6);
  // s^2 + 5 s + 4 and s^2 + 5 s + 6, under a force that must play no part.
  check_exponents(
      "linear --set 'K=[[4,0],[0,6]]' --set C=5 --set F=1e6 --set Omega=1 --until 40 "
      "--transient 25",
      {-1, -2, -3, -4}, 1e-6);
  check_exponents("pendulum --set q=0 --set n=1 --set g=-4 --until 40 --count 1", {2}, 1e-6);
}

TEST_CASE("chaos has a positive exponent, and the sum that Liouville's theorem gives",
          "[lyapunov]") {
  const auto well = exponents_of("double_well --rtol 1e-7");
  CHECK(well.at(0) > 0.05);
  CHECK(std::abs(well.at(0) + well.at(1) + 0.3) < 1e-5);

  const auto pendulum = exponents_of("double_pendulum --set route=mass_matrix --until 100");
  REQUIRE(pendulum.size() == 4);
  CHECK(pendulum[0] > 0.5);
  CHECK(std::abs(pendulum[0] + pendulum[3]) < 0.1);
  CHECK(std::abs(pendulum[1]) + std::abs(pendulum[2]) < 0.2);
}

TEST_CASE("lyapunov says what it cannot do", "[lyapunov]") {
  const auto check = [](const std::string& arguments, int status, const std::string& cause) {
    const Finished finished = Shell().run("odestep lyapunov " + arguments);
    INFO(arguments << '\n' << finished.err);
    CHECK(finished.status == status);
    CHECK(has(finished.err, cause));
    return finished.out;
  };
  check("siege", 2, "trebuchet");
  check("circle --until 0", 2, "span");
  check("circle --transient 1000", 2, "transient");
  check("circle --count 3", 2, "from 1 to 2");
  check("circle --method rk5", 2, "unknown method");
  check("chain --set n=100000", 2, "--count");
  CHECK(has(check("circle --until 10 --method rk4", 0, "always runs dop853"), "no exponent is"));
  const auto failed = nlohmann::json::parse(check("circle --max-steps 5 --json", 1, "max_steps"));
  CHECK(failed["status"] == "step_limit");
  CHECK(failed["exponents"].empty());
}

}  // namespace lyapunov_cli
