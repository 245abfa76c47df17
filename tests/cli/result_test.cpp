// The numbers that the commands print, against the reference cases and closed forms.
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <set>
#include <string>

#include "shell.hpp"
#include "support/catch.hpp"

namespace {

using Json = nlohmann::json;

const std::map<std::string, int> orders{{"euler", 1},
                                        {"semi_implicit_euler", 1},
                                        {"heun", 2},
                                        {"midpoint", 2},
                                        {"rk4", 4},
                                        {"nystrom_euler", 1},
                                        {"nystrom_heun", 2},
                                        {"nystrom4", 4},
                                        {"euler_doubling", 1},
                                        {"rk4_doubling", 4},
                                        {"rk4m", 4},
                                        {"tsit5", 5},
                                        {"dopri5", 5},
                                        {"dop853", 8},
                                        {"vern9", 9},
                                        {"automatic", 8},
                                        {"rkn5", 5},
                                        {"gauss4", 8},
                                        {"implicit_euler", 1},
                                        {"linearised_implicit_euler", 1},
                                        {"implicit_midpoint", 2},
                                        {"trapezoid", 2},
                                        {"rodas4", 4},
                                        {"rodas5p", 5},
                                        {"radau5", 5},
                                        {"newmark", 2},
                                        {"hht", 2},
                                        {"generalised_alpha", 2}};

const std::set<std::string> models{"pendulum", "coupled_pendulums",     "chain",  "oscillator",
                                   "duffing",  "duffing_forced",        "circle", "decay",
                                   "linear",   "linear_double_pendulum"};

Json result_of(const Shell& shell, const std::string& arguments, int status = 0) {
  const Finished finished = shell.run("odestep " + arguments + " --json");
  INFO(arguments << '\n' << finished.err);
  REQUIRE(finished.status == status);
  return Json::parse(finished.out);
}

// Numbers, or lists of them.
void check_close(const Json& got, const Json& expected, double tolerance) {
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double value = expected.is_array() ? expected[i] : expected;
    const double result = expected.is_array() ? got[i] : got;
    CHECK(std::abs(result - value) <= tolerance * (1 + std::abs(value)));
  }
}

std::vector<Json> reference_cases(const std::string& kind) {
  const Json reference = Json::parse(read_file(ODESTEP_REFERENCE_DIR "/models.json"));
  std::vector<Json> cases;
  for (const Json& one : reference["cases"]) {
    if (one["kind"] != kind || !models.contains(one["model"])) continue;
    if (orders.contains(one.value("method", "dop853"))) cases.push_back(one);
  }
  return cases;
}

Json check_case(const Json& one, const Json& settings, const std::string& flags = "") {
  INFO(one["id"] << ' ' << flags);
  Json file = settings;
  for (const char* key : {"model", "parameters", "initial"}) file[key] = one[key];
  const Shell shell;
  shell.write("case.json", file.dump());
  Json result = result_of(shell, "run case.json " + flags);
  CHECK(result["status"] == "ok");
  CHECK(result["t"] == settings["t"]);
  for (const char* key : {"q", "v", "y", "energy"}) {
    if (one["expected"].contains(key))
      check_close(result[key], one["expected"][key], one["tolerance"]);
  }
  return result;
}

}  // namespace

TEST_CASE("run reproduces the reference trajectories, a pendulum's by both routes", "[run]") {
  const auto cases = reference_cases("trajectory");
  REQUIRE(cases.size() == 33);
  for (const Json& one : cases) {
    const Json settings{{"t", one["t"]}, {"rtol", 1e-12}, {"atol", 1e-14}};
    check_case(one, settings);
    if (one["model"] == "pendulum") check_case(one, settings, "--set route=mass_matrix");
  }
}

TEST_CASE("run reproduces the textbook methods step for step", "[run]") {
  const auto cases = reference_cases("discrete");
  REQUIRE(cases.size() == 14);
  for (const Json& one : cases) {
    const double t = one["h"].get<double>() * one["steps"].get<double>();
    // One case is meant to diverge.
    const bool diverges = one["id"] == "euler_decay_large_step";
    const Json settings{
        {"t", t}, {"method", one["method"]}, {"step", one["h"]}, {"allow_instability", diverges}};
    CHECK(check_case(one, settings)["steps"] == one["steps"]);
  }
}

TEST_CASE("every method follows q = cos t, forwards and backwards", "[run][long]") {
  const Shell shell;
  for (const auto& named : orders) {
    for (const double t : {1.0, -1.0}) {
      INFO(named.first << " to " << t);
      Json result =
          result_of(shell, "run oscillator --set omega0=1 --set zeta=0 --set q=1 --method " +
                               named.first + " --until " + std::to_string(t));
      // The default step is 1e-3 and the default tolerance 1e-9.
      const double tolerance = std::max(std::pow(1e-3, named.second), 1e-7);
      check_close(result["q"][0], std::cos(t), tolerance);
      check_close(result["v"][0], -std::sin(t), tolerance);
    }
  }
}

TEST_CASE("list names every model and method, and all that it names runs", "[run]") {
  const Shell shell;
  Json list = result_of(shell, "list");
  std::map<std::string, int> listed;
  for (const Json& method : list["methods"]) listed[method["name"]] = method["order"];
  CHECK(listed == orders);
  CHECK(list["models"].size() == models.size() + 1);  // and the trebuchet
  CHECK(list["models"][0]["parameters"][1]["unit"] == "kg");
  const std::string text = shell.run("odestep list").out;
  for (const char* group : {"models", "presets"}) {
    for (const Json& entry : list[group]) {
      const std::string name = entry["name"];
      CHECK(has(text, name));
      const char* flags = entry.value("model", name) == "trebuchet"
                              ? " --svg picture.svg"
                              : " --until 1 --svg picture.svg";
      CHECK(result_of(shell, "run " + name + flags)["status"] == "ok");
    }
  }
}

TEST_CASE("defaults follow the size, and flags override the file", "[run]") {
  const Shell shell;
  shell.write("five.json",
              "\xEF\xBB\xBF"
              R"({"model": "pendulum", "parameters": {"m": [1, 2, 3, 4, 5]}, "t": 3})");
  const auto start = [&](const std::string& flags) {
    return result_of(shell, "run five.json --until 0 " + flags);
  };
  CHECK(start("")["q"] == Json{1, 1, 1, 1, 1});
  CHECK(start("--set 'q[4]=2'")["q"] == Json{1, 1, 1, 1, 2});
  CHECK(start("--set 'q[4]=2' --set q=3")["q"] == Json{3, 3, 3, 3, 3});
  CHECK(start("--set 'v[1]=7' --set m=1,1")["v"] == Json{0, 7});
  CHECK(start("--set 'm=[2]' --set 'v = [-1]'")["v"] == Json{-1});
  // Five level rods lift unit masses by 1, 2, ..., 5 m; the last is made 3 kg.
  check_close(start("--set m=1 --set 'm[4]=3' --set g=2 --set q=1.5707963267948966")["energy"],
              2 * (1 + 2 + 3 + 4 + 3 * 5), 1e-14);
  CHECK(result_of(shell, "run --set n=40 chain --until 0")["q"].size() == 40);
  CHECK(result_of(shell, "run - < five.json")["t"] == 3);
}

TEST_CASE("a setting that has no effect, or that had to be chosen, is pointed out", "[run]") {
  const Shell shell;
  const auto messages = [&](const std::string& flags) {
    return shell.run("odestep run circle " + flags).err;
  };
  CHECK(messages("--method rk4 --step 0.1").empty());
  CHECK(has(messages("--method rk4 --step 0.1 --rtol 1e-6"), "rtol has no effect"));
  CHECK(has(messages("--method rk4 --step 0.1 --atol 1e-6"), "atol has no effect"));
  CHECK(has(messages("--method rk4 --step 0.1 --max-step 1"), "max_step has no effect"));
  CHECK(has(messages("--every 0.1"), "--every has no effect"));
  CHECK(has(messages("--decimal-comma"), "--decimal-comma has no effect"));
  CHECK(has(messages("--method rk4"), "steps of 0.001 s"));
  CHECK(result_of(shell, "run circle --method rk4 --until 2")["steps"] == 2000);
  CHECK(result_of(shell, "run circle --method rk4 --until 0.002")["steps"] == 1000);
  CHECK(result_of(shell, "run circle --max-step 0.01")["steps"] >= 1000);
}

TEST_CASE("a failed run gives its cause and the last good state", "[run]") {
  const Shell shell;
  SECTION("overflow: Euler multiplies y[0] by 1 - k h = -99 in each step") {
    Json result = result_of(
        shell, "run decay --set k=100 --method euler --step 1 --until 1000 --allow-instability", 1);
    CHECK(result["status"] == "non_finite");
    CHECK(result["t"] >= 153);
    check_close(result["y"][0], std::pow(-99.0, result["t"].get<double>()), 1e-12);
  }
  SECTION("the step limit") {
    Json result = result_of(shell, "run circle --until 1000 --max-steps 20", 1);
    CHECK(result["status"] == "step_limit");
    check_close(result["y"][0], std::cos(result["t"].get<double>()), 1e-7);
  }
  SECTION(
      "the energy margin: Euler multiplies the energy by 1 + h^2, which passes 1.1 at t = 9.53") {
    const std::string run =
        "run oscillator --set omega0=1 --set zeta=0 --set q=1 --method euler --step 0.01 "
        "--energy-margin 0.1";
    CHECK(result_of(shell, run + " --until 9")["status"] == "ok");
    Json result = result_of(shell, run, 1);
    CHECK(result["status"] == "energy_drift");
    CHECK(std::abs(result["t"].get<double>() - 9.535) < 0.011);
    const Finished text = shell.run("odestep " + run);
    CHECK(has(text.err, "energy"));
    CHECK(has(text.out, "last good state"));
  }
}

TEST_CASE("converge measures every method's order", "[converge][long]") {
  const Shell shell;
  for (const auto& named : orders) {
    const double order =
        result_of(shell, "converge duffing_forced --until 3 --method " + named.first)["order"];
    INFO(named.first << " shows " << order);
    CHECK(std::abs(order - named.second) < (named.second > 4 ? 0.3 : 0.1));
  }
}

TEST_CASE("converge is not misled by whole periods, chaos or a short span", "[converge][long]") {
  const Shell shell;
  // After whole periods symplectic Euler looks like a method of order 2.
  Json periodic =
      result_of(shell, "converge oscillator --set zeta=0 --until 2 --method semi_implicit_euler");
  check_close(periodic["order"], 1, 0.01);
  const std::size_t last = periodic["error"].size() - 1;
  check_close(periodic["error"][last - 1].get<double>() / periodic["error"][last].get<double>(), 2,
              0.01);

  Json chaotic = result_of(shell, "converge double_pendulum --until 100 --method dop853");
  check_close(chaotic["order"], 8, 0.03);
  CHECK(chaotic["t"] < 100);
  check_close(result_of(shell, "converge duffing --until 0.01 --method vern9")["order"], 9, 0.03);
}

TEST_CASE("converge reports true errors", "[converge]") {
  // On the circle Euler's result is (1 + ih)^n, against exp(it). The error grows with time.
  Json result = result_of(Shell(), "converge circle --until 1 --method euler --step 0.01");
  const double h = result["step"][0];
  CHECK(h <= 0.01);
  const double radius = std::pow(1 + h * h, 0.5 / h);
  check_close(result["error"][0], radius * std::sin(std::atan(h) / h) - std::sin(1), 1e-12);
}

TEST_CASE("converge says when there is nothing to measure", "[converge]") {
  Json result = result_of(Shell(), "converge pendulum --set q=0 --method rk4", 1);
  CHECK(result["order"].is_null());
  CHECK(has(result["message"], "rounding"));
}

TEST_CASE("the commands and the scenario file in the manual work, as do the samples", "[docs]") {
  const Shell shell;
  std::filesystem::create_directory_symlink(ODESTEP_SOURCE_DIR "/examples", shell.path("examples"));
  std::vector<std::string> commands;
  std::string block;
  const std::string pages = command_line_manual() +
                            read_file(ODESTEP_SOURCE_DIR "/docs/equations.md") +
                            read_file(ODESTEP_SOURCE_DIR "/README.md");
  for (const std::string& line : split(pages, '\n')) {
    const bool is_file = block == "json" || block == "eqs";
    if (line.starts_with("```")) {
      if (is_file) commands.back() += "END\n";
      block = line.substr(3);
      if (block == "json" || block == "eqs") commands.emplace_back("odestep run - <<'END'\n");
    } else if (is_file) {
      // A first comment names the file, for the commands that follow.
      if (line.ends_with(".eqs")) commands.back() = "cat >" + line.substr(1) + " <<'END'\n";
      commands.back() += line + '\n';
    } else if (block == "sh" && line.starts_with("odestep ")) {
      // This branch is too long for a sanitizer, and has a test of its own.
      if (!has(line, "orbit examples/orbits/duffing.eqs")) commands.push_back(line);
    }
  }
  REQUIRE(commands.size() >= 10);
  for (const auto& sample : std::filesystem::directory_iterator(shell.path("examples/scenarios"))) {
    commands.push_back("odestep run examples/scenarios/" + sample.path().filename().string());
  }
  for (const std::string& command : commands) {
    const Finished finished = shell.run(command);
    INFO(command << '\n' << finished.err);
    CHECK(finished.status == 0);
    CHECK(!has(finished.err, "warning"));
  }
}
