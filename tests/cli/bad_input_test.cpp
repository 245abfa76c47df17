// Bad input ends with status 2 and a message that names the cause, and touches no file.
#include <string>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace {

struct Case {
  std::string input;
  std::string cause;
};

void check_refused(const Shell& shell, const std::string& arguments, const std::string& cause) {
  shell.write("good.csv", "precious");
  const auto before = shell.files();
  const Finished finished = shell.run("odestep " + arguments);
  INFO(arguments << '\n' << finished.err << "should name: " << cause);
  CHECK(finished.status == 2);
  CHECK(has(finished.err, cause));
  CHECK(finished.err.size() < 2000);
  CHECK(finished.out.empty());
  CHECK(shell.read("good.csv") == "precious");
  CHECK(shell.files() == before);
}

std::string pendulum_with(const std::string& members) {
  return R"({"model": "pendulum", )" + members + "}";
}

}  // namespace

TEST_CASE("bad flags", "[bad_input]") {
  const std::vector<Case> cases{
      {"pendulm", R"(did you mean "pendulum")"},
      {"absent.json", "cannot read absent.json"},
      {"./", "cannot read ./"},
      {"", "SCENARIO"},
      {"pendulum --colour red", "--colour"},
      {"pendulum --method RK4", R"(did you mean "rk4")"},
      {"circle --method nystrom4", "needs a mechanical model"},
      {"circle --energy-margin 0.1", "has no energy"},
      {"pendulum --set g", "KEY=VALUE"},
      {"pendulum --set g=", "g must be a number"},
      {"pendulum --set g=9,81", "decimal mark"},
      {"pendulum --set g=9.81m", "g must be a number"},
      {"pendulum --set g=nan", "g must be finite"},
      {"pendulum --set 'q[0]=inf'", "q[0] must be finite"},
      {"pendulum --set q=1,,2", "q[1] must be a number"},
      {"pendulum --set 'm[1]=0'", "m[1] (mass) must be positive"},
      {"pendulum --set l=1,-1", "l[1] (length) must be positive"},
      {"chain --set m=-1", "m (mass) must be positive"},
      {"pendulum --set 'm[3]=1'", "there is no m[3]"},
      {"pendulum --set 'm[-1]=1'", "index"},
      {"pendulum --set 'm[1=1'", "index"},
      {"pendulum --set 'm[99999999999999999999]=1'", "index"},
      {"pendulum --set 'g[0]=1'", "g is not a list"},
      {"pendulum --set G=1", R"(did you mean "g")"},
      {"pendulum --set t=1", "use --until"},
      {"pendulum --set m=1,1 --set l=1,1,1", "l has 3 entries, but m has 2"},
      {"pendulum --set n=2 --set q=1,1,1", "q has 3 entries, but n is 2"},
      {"oscillator --set q=1,1", "oscillator takes 1"},
      {"pendulum --set n=0", "n must be a whole number"},
      {"pendulum --set n=2.5", "n must be a whole number"},
      {"pendulum --set n=1e18", "to 100000"},
      {"pendulum --set n=5000 --set route=mass_matrix", "at most 2000"},
      {"chain --set ends=fixed-free", R"(did you mean "fixed_free")"},
      {"pendulum --step 0", "step must be positive"},
      {"pendulum --method rk4 --step -0.1", "step must be positive"},
      {"pendulum --method rk4 --step 1e-30", "take a longer step"},
      {"pendulum --rtol 0", "rtol must be positive"},
      {"pendulum --rtol 1e-30", "rtol"},
      {"pendulum --method rk4 --atol -1", "atol must be positive"},
      {"pendulum --until 1e999", "--until must be finite"},
      {"pendulum --until ''", "--until must be a number"},
      {"pendulum --max-steps 1.5", "max_steps must be a whole number"},
      {"pendulum --energy-margin 0", "energy_margin must be positive"},
      {"pendulum --every 0", "--every must be positive"},
      {"pendulum --every 1e-300", "limit of 100000000 rows"},
  };
  const Shell shell;
  for (const Case& one : cases) check_refused(shell, "run --csv good.csv " + one.input, one.cause);
  check_refused(shell, "run pendulum --rtol 1e-30 --csv -", "rtol");
  check_refused(shell, "", "a command is needed");
  check_refused(shell, "rum pendulum", R"(did you mean "run")");
  check_refused(shell, "converge pendulum --rtol 1e-6", "--rtol");
  check_refused(shell, "converge pendulum --until 0", "end time");
}

TEST_CASE("bad scenario files", "[bad_input]") {
  const std::vector<Case> cases{
      {"", "empty"},
      {"{\n\"model\": \"pendulum\",\n}", "line 3"},
      {R"({"model": "pendulum")", "end of input"},
      {R"({"model": "pendulum"} {})", "not valid JSON"},
      {std::string("\xFF\xFE{\0}\0", 6), "UTF-8"},
      {pendulum_with(R"("t": 1)") + '\0' + R"(, "step": 2})", "byte 30 is zero"},
      {"[]", "must be an object"},
      {"{}", R"("model" is missing)"},
      {R"({"Model": "pendulum"})", R"(did you mean "model")"},
      {R"({"model": 3})", "model must be a name"},
      {R"({"model": "trampoline"})", R"(unknown model "trampoline")"},
      {R"({"model": "\u001b[2J"})", R"("\x1b[2J")"},
      {R"({"format": 2, "model": "trampoline"})", "format 2 is newer"},
      {pendulum_with(R"("format": "1")"), "format must be 1"},
      {pendulum_with(R"("paramters": {})"), R"(did you mean "parameters")"},
      {pendulum_with(R"("g": 1)"), R"("g" belongs in "parameters")"},
      {pendulum_with(R"("parameters": {"q": [1]})"), R"("q" belongs in "initial")"},
      {pendulum_with(R"("parameters": {"k": 1})"), R"(unknown pendulum parameter "k")"},
      {pendulum_with(R"("t": 1, "t": 2)"), R"("t" is given twice)"},
      {pendulum_with(R"("parameters": {"g": 1, "g": 2})"), R"("g" is given twice)"},
      {pendulum_with(R"("parameters": [])"), "parameters must be an object"},
      {pendulum_with(R"("parameters": {"g": "9.81"})"), "g must be a number"},
      {pendulum_with(R"("parameters": {"g": [9.81]})"), "g must be a number"},
      {pendulum_with(R"("parameters": {"g": 1e999})"), R"(after the key "g")"},
      {pendulum_with(R"("parameters": {"g": NaN})"), R"(after the key "g")"},
      {pendulum_with(R"("parameters": {"m": 1})"), "m must be a list"},
      {pendulum_with(R"("parameters": {"m": []})"), "m has 0 entries"},
      {pendulum_with(R"("parameters": {"m": [1, true]})"), "m[1] must be a number, not true"},
      {pendulum_with(R"("parameters": {"m": [1, 0]})"), "m[1] (mass) must be positive"},
      {pendulum_with(R"("parameters": {"route": 1})"), "route must be a word"},
      {pendulum_with(R"("initial": {"q": [1], "v": [1, 2]})"), "v has 2 entries, but q has 1"},
      {pendulum_with(R"("t": null)"), "t must be a number, not null"},
      {pendulum_with(R"("method": 4)"), "method must be a name"},
      {pendulum_with(R"("method": "dop835")"), R"(did you mean "dop853")"},
      {pendulum_with(R"("max_steps": -1)"), "max_steps must be positive"},
      {pendulum_with('"' + std::string(100'000, 'x') + "\": 1"), "unknown key"},
      {std::string(100'000, '['), "8 levels"},
      {std::string((16U << 20U) + 1, ' '), "16 MiB"},
  };
  const Shell shell;
  for (const Case& one : cases) {
    shell.write("bad.json", one.input);
    check_refused(shell, "run bad.json --csv good.csv", one.cause);
  }
}

TEST_CASE("bad outputs are refused before the run", "[bad_input]") {
  const Shell shell;
  const std::string scenario = pendulum_with(R"("t": 1e9)");
  shell.write("long.json", scenario);
  REQUIRE(shell.run("mkdir folder && ln -s long.json link && ln -s loop loop").status == 0);
  const std::vector<Case> cases{
      {"--csv good.csv --svg absent/picture.svg", "cannot write absent/picture.svg"},
      {"--csv folder", "cannot write folder"},
      {"--csv absent/", "cannot write absent/"},
      {"--csv good.csv/table.csv", "cannot write good.csv/table.csv"},
      {"--csv loop", "cannot write loop"},
      {"--csv ''", "empty"},
      {"--csv ./long.json", "it is the scenario file"},
      {"--svg link", "it is the scenario file"},
      {"--csv good.csv --svg ./good.csv", "the same file"},
      {"--csv new --svg folder/../new", "the same file"},
      {"--csv - --json", "standard output"},
      {"--csv - --svg /dev/stdout", "standard output"},
  };
  for (const Case& one : cases) check_refused(shell, "run long.json " + one.input, one.cause);
  check_refused(shell, "run - --csv long.json < long.json", "it is the scenario file");
  shell.write("old.partial.csv", scenario);
  check_refused(shell, "run old.partial.csv --csv old.csv", "it is the scenario file");
  CHECK(shell.read("long.json") == scenario);
}
