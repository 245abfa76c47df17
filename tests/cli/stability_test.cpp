// `odestep stability`, and the implicit methods and linear models of the catalogue.
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace stability_cli {
namespace {

nlohmann::json printed_by(const std::string& arguments, const Shell& shell = Shell()) {
  const Finished finished = shell.run("odestep " + arguments + " --json");
  INFO(arguments << '\n' << finished.err);
  REQUIRE(finished.status == 0);
  CHECK(finished.err.empty());
  return nlohmann::json::parse(finished.out);
}

void check_limit(const std::string& arguments, double expected, double tolerance = 1e-10) {
  const double limit = printed_by("stability " + arguments)["critical_step"];
  INFO(arguments << " gives " << limit << ", not " << expected);
  CHECK(std::abs(limit - expected) <= tolerance * expected);
}

const std::string unit_spring = "oscillator --set omega0=1 --set zeta=0 --set q=1 ";

}  // namespace

TEST_CASE("stability finds the critical steps of closed forms", "[stability]") {
  const double root2 = std::numbers::sqrt2;
  check_limit("oscillator --method euler", 0.02 / std::numbers::pi);
  check_limit(unit_spring + "--method euler", 0);
  check_limit(unit_spring + "--method rk4", 2 * root2);
  check_limit(unit_spring + "--method rk4_doubling", 4 * root2);
  check_limit(unit_spring + "--method newmark --beta 0.125", 2 * root2);
  check_limit("decay --method heun", 0.2);
  check_limit("decay", 0.639, 1e-3);

  const double fast_mode = std::sqrt(9.81 / 0.5 * (2 + root2));
  check_limit("linear_double_pendulum --method newmark --set beta=0", 2 / fast_mode);
  check_limit("pendulum --set q=0,0 --set l=0.5 --method semi_implicit_euler", 2 / fast_mode);
  check_limit("duffing --method nystrom_heun", 1 / (std::numbers::pi * std::sqrt(2.2)));
  check_limit("chain --set ends=free_free --method rk4",
              root2 / (std::sqrt(10.0) * std::sin(0.45 * std::numbers::pi)));
  check_limit("linear --set 'K=[[2,-1],[-1,2]]' --set M=3 --set F=1e30 --method rk4", 2 * root2);
}

TEST_CASE("stability gives null for a method without a limit, and its rho_inf", "[stability]") {
  const std::vector<std::pair<std::string, double>> at_infinity{
      {"implicit_euler", 0}, {"linearised_implicit_euler", 0},
      {"trapezoid", 1},      {"implicit_midpoint", 1},
      {"rodas4", 0},         {"rodas5p", 0},
      {"radau5", 0},         {"newmark", 1},
      {"hht", 0.95 / 1.05},  {"generalised_alpha --rho-inf 0.3", 0.3}};
  for (const auto& method : at_infinity) {
    INFO(method.first);
    auto result = printed_by("stability " + unit_spring + "--method " + method.first);
    CHECK(result["critical_step"].is_null());
    CHECK(std::abs(result["spectral_radius"].back().get<double>() - method.second) < 5e-3);
  }
}

TEST_CASE("stability says when the model itself grows", "[stability]") {
  const std::string upturned = "pendulum --set 'q=[3.141592653589793]' --set g=4 --method euler";
  check_limit(upturned, 1);
  CHECK(std::abs(printed_by("stability " + upturned)["growth_rate"].get<double>() - 2) < 1e-14);
  CHECK(has(Shell().run("odestep stability " + upturned).out, "itself grows, as exp(2 t)"));
}

TEST_CASE("stability writes its table and its picture", "[stability]") {
  const Shell shell;
  const Finished finished =
      shell.run("odestep stability circle --method euler --csv radius.csv --svg region.svg");
  REQUIRE(finished.status == 0);
  CHECK(has(finished.out, "no step is stable"));
  CHECK(has(shell.read("region.svg"), "Stability region"));
  const auto rows = split(shell.read("radius.csv"), '\n');
  REQUIRE(rows.size() > 40);
  CHECK(rows[0] == "step,spectral_radius,exact");
  for (std::size_t i = 1; i < rows.size() && !rows[i].empty(); ++i) {
    const auto cells = split(rows[i], ',');
    CHECK(std::abs(std::stod(cells[1]) / std::hypot(1, std::stod(cells[0])) - 1) < 1e-15);
  }
}

TEST_CASE("a method's parameters come from the file, a flag or --set", "[stability]") {
  const Shell shell;
  shell.write("explicit.json", R"({"model": "duffing", "method": "newmark", "beta": 0,
                                   "gamma": 0.5, "step": 0.02, "t": 0.02})");
  const auto q_after = [&](const std::string& flags) {
    return printed_by("run explicit.json " + flags, shell)["q"][0].get<double>();
  };
  CHECK(std::abs(q_after("") - 1.97789) < 5e-6);
  CHECK(std::abs(q_after("--beta 0.25") - 1.97808) < 5e-6);
  CHECK(std::abs(q_after("--set beta=0.25") - 1.97808) < 5e-6);
  for (const std::string command : {"run", "converge", "stability"}) {
    CHECK(has(shell.run("odestep " + command + " explicit.json --method rk4").err,
              "beta belongs to newmark"));
  }
  auto damped = printed_by("converge duffing --until 1 --method newmark --gamma 0.6");
  CHECK(damped["stated_order"] == 1);
  CHECK(std::abs(damped["order"].get<double>() - 1) < 0.1);
}

TEST_CASE("the default method copes with a stiff decay", "[stability]") {
  auto result = printed_by("run decay --set k=1e9 --max-steps 2000");
  CHECK(result["method"] == "automatic");
  CHECK(result["jacobians"] > 0);
  CHECK(std::abs(result["y"][0].get<double>()) < 1e-12);
  CHECK(std::abs(result["y"][1].get<double>() - 1) < 1e-12);
}

TEST_CASE("a matrix is set whole, by entry or as a multiple of the identity", "[stability]") {
  const auto energy = [](const std::string& flags) {
    return printed_by("run linear --until 0 --set q=1,2 " + flags)["energy"].get<double>();
  };
  CHECK(energy("--set K=2") == 5);
  CHECK(energy("--set 'K=[ [2, 1], [1, 4] ]'") == 11);
  CHECK(energy("--set K=2 --set 'K[1][1]=4'") == 9);
  CHECK(energy("--set 'K=[[2,1],[1,4]]' --set 'K[0][0]=8' --set K=2") == 5);
}

TEST_CASE("bad matrices, parameters and sizes are refused by name", "[stability]") {
  const Shell shell;
  shell.write("flat.json", R"({"model": "linear", "parameters": {"K": [1, 2]}})");
  shell.write("text.json", R"({"model": "linear", "parameters": {"K": [[1, "2"], [3, 4]]}})");
  shell.write("empty.json", R"({"model": "linear", "parameters": {"K": []}})");
  const std::vector<std::pair<std::string, std::string>> cases{
      {"run flat.json", "K[0] must be a row"},
      {"run text.json", "K[0][1] must be a number"},
      {"run empty.json", "K has 0 rows"},
      {"run linear --set 'K=[[1,2],[3]]'", "K must be square"},
      {"run linear --set 'K=[[1,2],[3,4]'", "list of rows"},
      {"run linear --set K=1,2", "list of rows"},
      {"run linear --set 'K=[[1]]' --set q=1,2", "sizes do not match"},
      {"run linear --set 'K[2][0]=1'", "there is no K[2][0]"},
      {"run linear --set 'K[1]=1'", "as in K[0][1]"},
      {"run linear --set M=0", "positive definite"},
      {"run linear --set 'M[0][1]=0.5'", "symmetric"},
      {"run linear --set n=1001", "at most 1000 rows"},
      {"run oscillator --method newmark --beta -1", "beta and gamma"},
      {"converge oscillator --method hht --alpha 0.1", "from -1/3 to 0"},
      {"stability oscillator --method generalised_alpha --set rho_inf=2", "from 0 to 1"},
      {"stability circle --method newmark", "needs a mechanical model"},
      {"stability chain --set n=401", "at most 400"},
      {"stability siege", "trebuchet"}};
  for (const auto& one : cases) {
    const Finished finished = shell.run("odestep " + one.first);
    INFO(one.first << '\n' << finished.err);
    CHECK(finished.status == 2);
    CHECK(has(finished.err, one.second));
  }
}

}  // namespace stability_cli
