// Equations as text, in every command that takes them.
#include <cmath>
#include <filesystem>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace equations_cli {
namespace {

using nlohmann::json;
using Values = std::map<std::string, double>;

json result_for(const std::string& text, const std::string& command,
                const std::string& flags = "") {
  const Shell shell;
  shell.write("model.eqs", text);
  const Finished finished = shell.run("odestep " + command + " model.eqs --json " + flags);
  INFO(text << '\n' << flags << '\n' << finished.err);
  REQUIRE(finished.status == 0);
  return json::parse(finished.out);
}

json values_for(const std::string& text, const std::string& flags) {
  return result_for(text, "run", "--no-estimate " + flags)["values"];
}

void check_values(const json& found, const Values& right, double absolute, double relative = 0) {
  for (const auto& [name, value] : right) {
    INFO(name);
    CHECK(std::abs(found.at(name).get<double>() - value) <= absolute + relative * std::abs(value));
  }
}

std::string gallery_file(const std::string& name) {
  return read_file(ODESTEP_SOURCE_DIR "/examples/equations/" + name + ".eqs");
}

std::string pleiades_text() {
  const std::vector<std::vector<double>> starts{{3, 3, -1, -3, 2, -2, 2},
                                                {3, -3, 2, 0, 0, -4, 4},
                                                {0, 0, 0, 0, 0, 1.75, -1.5},
                                                {0, 0, 0, -1.25, 1, 0, 0}};
  std::string text;
  for (int i = 1; i <= 7; ++i) {
    for (int axis = 0; axis < 2; ++axis) {
      const auto gap = [&](const char* letter, int j) {
        return "(" + (letter + std::to_string(j)) + " - " + letter + std::to_string(i) + ")";
      };
      const char* const letter = axis == 0 ? "x" : "y";
      const std::string name = letter + std::to_string(i);
      text += name + "(0) = " + std::to_string(starts[axis][i - 1]) + "\n";
      text += name + "'(0) = " + std::to_string(starts[2 + axis][i - 1]) + "\n";
      text += name + "'' = 0";
      for (int j = 1; j <= 7; ++j) {
        if (j == i) continue;
        text += " + " + std::to_string(j) + "*" + gap(letter, j);
        text += "/(" + gap("x", j) + "^2 + " + gap("y", j) + "^2)^(3/2)";
      }
      text += "\n";
    }
  }
  return text;
}

const std::string typed_ball = "g = 9.81\ne = 0.8\ny'' = -g\ny(0) = 1\nwhen y < 0: y' = -e*y'\n";

// Between its first two bounces.
double ball_height(double t, double e) {
  const double since = t - std::sqrt(2 / 9.81);
  return e * std::sqrt(2 * 9.81) * since - 9.81 / 2 * since * since;
}

}  // namespace

// The answers are those of Hairer, Norsett and Wanner, of Mazzia and Magherini's Test Set, and of
// Kepler's equation.
TEST_CASE("typed problems that are not stiff give their published answers", "[equations]") {
  const std::string arenstorf =
      "m = 0.012277471\nn = 1 - m\nA = ((x + m)^2 + y^2)^(3/2)\nB = ((x - n)^2 + y^2)^(3/2)\n"
      "x'' = x + 2*y' - n*(x + m)/A - m*(x - n)/B\ny'' = y - 2*x' - n*y/A - m*y/B\n"
      "x(0) = 0.994\ny(0) = 0\ny'(0) = -2.00158510637908252240537862224";
  check_values(values_for(arenstorf, "--until 17.0652165601579625588917206249 --rtol 1e-14"),
               {{"x", 0.994}, {"y", 0}, {"x'", 0}, {"y'", -2.00158510637908252}}, 1e-9);
  check_values(values_for(pleiades_text(), "--until 3 --rtol 1e-13"),
               {{"x1", 0.3706139143970502},
                {"y2", -3.271380973972550},
                {"x3'", -2.590065597810775},
                {"y4'", 0.3667922227200571},
                {"x5", 0.3425581707156584},
                {"y6", -0.2429682344935824},
                {"y7'", -1.947020434263292}},
               1e-10);

  const std::string kepler =
      "e = 0\nr = sqrt(x^2 + y^2)\nx'' = -x/r^3\ny'' = -y/r^3\nx(0) = 1 - e\ny(0) = 0\n"
      "y'(0) = sqrt((1 + e)/(1 - e))";
  const std::map<std::string, Values> orbits{
      {"0.1", {{"x", 0.219883535200840}, {"y", 0.942707684634181}, {"x'", -0.978765984105818}}},
      {"0.5", {{"x", -0.578043295303536}, {"y", 0.863384000919419}, {"x'", -0.959508373038073}}},
      {"0.9", {{"x", -1.29526625098757}, {"y", 0.400393896379232}, {"y'", -0.127083815427869}}}};
  for (const auto& [e, end] : orbits)
    check_values(values_for(kepler, "--until 20 --rtol 1e-13 --set e=" + e), end, 1e-10);
}

TEST_CASE("typed stiff problems give their published answers", "[equations]") {
  const std::string van_der_pol = "x'' = 1000*(1 - x^2)*x' - x\nx(0) = 2";
  const std::string hires =
      "y1' = -1.71*y1 + 0.43*y2 + 8.32*y3 + 0.0007\ny2' = 1.71*y1 - 8.75*y2\n"
      "y3' = -10.03*y3 + 0.43*y4 + 0.035*y5\ny4' = 8.32*y2 + 1.71*y3 - 1.12*y4\n"
      "y5' = -1.745*y5 + 0.43*y6 + 0.43*y7\n"
      "y6' = -280*y6*y8 + 0.69*y4 + 1.71*y5 - 0.43*y6 + 0.69*y7\ny7' = 280*y6*y8 - 1.81*y7\n"
      "y8' = -y7'\ny1(0) = 1; y2(0) = 0; y3(0) = 0; y4(0) = 0; y5(0) = 0; y6(0) = 0; y7(0) = 0\n"
      "y8(0) = 0.0057";
  for (const std::string method : {"", " --method rodas5p"}) {
    check_values(
        values_for(gallery_file("robertson"), "--until 1e11" + method),
        {{"A", 2.083340149701255e-8}, {"B", 8.333360770334713e-14}, {"C", 0.9999999791665050}}, 0,
        1e-7);
    check_values(values_for(van_der_pol, "--until 2000" + method),
                 {{"x", 1.706167732170469}, {"x'", -8.928097010248125e-4}}, 0, 1e-7);
    check_values(values_for(hires, "--until 321.8122" + method),
                 {{"y1", 7.371312573325668e-4},
                  {"y2", 1.442485726316185e-4},
                  {"y3", 5.888729740967575e-5},
                  {"y4", 1.175651343283149e-3},
                  {"y5", 2.386356198831331e-3},
                  {"y6", 6.238968252742796e-3},
                  {"y7", 2.849998395185769e-3},
                  {"y8", 2.850001604814231e-3}},
                 0, 1e-7);
  }
}

TEST_CASE("every method lands on a text's events and switches", "[equations][long]") {
  const std::string text = typed_ball + "x'' = if(0.5 < t < 0.50001, 1e5, 0)\nx(0) = 0";
  const json methods = json::parse(Shell().run("odestep list --json").out)["methods"];
  for (const json& method : methods) {
    const std::string step = method["adaptive"].get<bool>() ? "" : " --step 1e-4";
    const json values =
        values_for(text, "--until 1 --method " + method["name"].get<std::string>() + step);
    INFO(method["name"]);
    check_values(values, {{"y", ball_height(1, 0.8)}, {"x", 0.499995}, {"x'", 1}},
                 method["order"] == 1 ? 2e-3 : 1e-7);
  }
}

TEST_CASE("every file of the gallery runs, and is drawn", "[equations][long]") {
  int files = 0;
  for (const auto& file :
       std::filesystem::directory_iterator(ODESTEP_SOURCE_DIR "/examples/equations")) {
    const Finished finished = Shell().run("odestep run '" + file.path().string() + "' --svg -");
    INFO(file.path() << '\n' << finished.err);
    CHECK(finished.status == 0);
    CHECK(has(finished.err, "a second run confirmed"));
    CHECK(has(finished.out, "Phase plot"));
    ++files;
  }
  CHECK(files >= 12);
}

TEST_CASE("a key is the user's name before it is a setting's", "[equations]") {
  const std::string text = "beta = 1\ngamma = 2*beta\nθ' = -gamma*θ\nθ(0) = 1\nrate = θ'";
  check_values(values_for(text, "--until 1 --set beta=0.5 --set 'θ(0)=3'"),
               {{"θ", 3 * std::exp(-1)}, {"rate", -3 * std::exp(-1)}}, 1e-9);
  const json file{{"equations", split(text, '\n')}, {"parameters", {{"gamma", 3}}}, {"t", 1}};
  const Shell shell;
  shell.write("file.json", file.dump());
  shell.write("model.eqs", text);
  shell.write("wide.eqs", std::string("\xff\xfex\0'\0=\0x\0\n\0x\0(\0"
                                      "0\0)\0=\0"
                                      "1\0",
                                      24));
  const auto printed = [&](const std::string& command) {
    return json::parse(shell.run(command).out);
  };
  check_values(printed("odestep run file.json --json")["values"], {{"θ", std::exp(-3)}}, 1e-9);
  check_values(printed("odestep run - --until 1 --json < model.eqs")["values"],
               {{"θ", std::exp(-2)}}, 1e-9);
  check_values(printed("odestep run wide.eqs --until 1 --json")["values"], {{"x", std::exp(1)}},
               1e-9);

  shell.write("bad.eqs", "x(0) = 1\nx' = 2x");
  shell.write("pole.eqs", "x(0) = 1\nslope = 1/t\nx' = slope");
  for (const auto& [arguments, status, words] :
       std::vector<std::tuple<std::string, int, std::string>>{
           {"run bad.eqs", 2, "bad.eqs: line 2, column 7: "},
           {"run model.eqs --set rate=1", 2, "cannot be set"},
           {"run model.eqs --set gama=1", 2, "did you mean \"gamma\""},
           {"run model.eqs --method rkn5", 2, "second order"},
           {"run model.eqs --phase θ,speed --svg out.svg", 2, "unknown name \"speed\""},
           {"emit duffing", 2, "takes equations as text"},
           {"run pole.eqs", 1, "x' has no finite value here, or just ahead, and nor has slope"}}) {
    const Finished finished = shell.run("odestep " + arguments);
    INFO(arguments << '\n' << finished.err);
    CHECK(finished.status == status);
    CHECK(has(finished.err, words));
  }
}

TEST_CASE("tables and pictures have the user's names, and both sides of a jump", "[equations]") {
  const Shell shell;
  shell.write("ball.eqs", typed_ball + "Δ = 1 - y\nwhen t > 0.6: y = 5; stop");
  const Finished run =
      shell.run("odestep run ball.eqs --csv t.csv --svg p.svg --plot y,Δ --phase \"Δ,y′\" --json");
  REQUIRE(run.status == 0);
  CHECK(json::parse(run.out)["stopped"] == true);
  CHECK(json::parse(run.out)["events"] == 2);
  const std::vector<std::string> rows = split(shell.read("t.csv"), '\n');
  CHECK(rows[0] == "t,y,y',Δ");
  std::vector<double> jumps;
  for (std::size_t i = 2; i < rows.size(); ++i) {
    if (!rows[i].empty() && std::stod(rows[i]) == std::stod(rows[i - 1]))
      jumps.push_back(std::stod(rows[i]));
  }
  REQUIRE(jumps.size() == 2);
  CHECK(std::abs(jumps[0] - std::sqrt(2 / 9.81)) < 1e-12);
  CHECK(has(shell.read("p.svg"), ">y, Δ<"));

  shell.write("dae.eqs", "u' = -i\n0 = i - 2*u\nu(0) = 1\ni(0) = 9");
  CHECK(shell.run("odestep run dae.eqs --until 0 --csv -").out == "t,u,i\n0,1,2\n");
}

TEST_CASE("the analyses take events and algebraic equations", "[equations]") {
  const std::string dae = "u' = -i\n0 = i^3 - 8*u^3\nu(0) = 1\ni(0) = 3";
  CHECK(std::abs(result_for(dae, "stability", "--method euler")["critical_step"].get<double>() -
                 1) < 1e-9);
  CHECK(std::abs(result_for(dae, "lyapunov", "--until 2")["exponents"][0].get<double>() + 2) <
        1e-7);
  // Each period of 1 multiplies every difference by 3 exp(-2).
  const std::string kicked = "x' = -2*x\nx(0) = 1\nwhen sin(2*pi*(t - 0.5)) > 0: x = 3*x";
  const json exponents = result_for(kicked, "lyapunov", "--until 5 --transient 1")["exponents"];
  CHECK(std::abs(exponents[0].get<double>() - (std::log(3) - 2)) < 1e-7);
}

TEST_CASE("converge measures a typed model's order before its first event", "[equations][long]") {
  for (const std::string& text : {gallery_file("bouncing_ball"), gallery_file("dry_friction"),
                                  std::string("u' = -i\n0 = i^3 + i - u\nu(0) = 1\ni(0) = 3")}) {
    CHECK(std::abs(result_for(text, "converge", "--method heun --until 1")["order"].get<double>() -
                   2) < 0.05);
  }
}

TEST_CASE("a sweep of typed equations gives the closed form, in lanes or not", "[equations]") {
  const std::string text = "k = 1\nrate = 2*k\nx' = -rate*x\nx(0) = 1/k\ntwice = 2*x";
  for (const char* method : {"", "--method rk4 --step 0.002", "--method vern9"}) {
    const json values =
        result_for(text, "sweep",
                   "--until 1 --vary k=0.1:2:20 --report twice " + std::string(method))["values"];
    for (int i = 0; i < 20; ++i)
      CHECK(std::abs(values[i].get<double>() - 20 / (1.0 + i) * std::exp(-0.2 * (1 + i))) < 1e-8);
  }
  for (const char* method : {"", "--method rk4 --step 0.01"}) {
    const json values =
        result_for(typed_ball, "sweep",
                   "--until 1 --vary e=0.7:0.89:20 --report y " + std::string(method))["values"];
    for (int i = 0; i < 20; ++i)
      CHECK(std::abs(values[i].get<double>() - ball_height(1, 0.7 + 0.01 * i)) < 1e-10);
  }
  const Shell shell;
  shell.write("model.eqs", text);
  const json some =
      json::parse(shell.run("odestep sweep model.eqs --vary k=-1:1:3 --report x --json").out);
  CHECK(some["failures"][0]["members"] == std::vector{1});
  CHECK(has(some["failures"][0]["message"], "x(0) is not a finite number"));

  shell.write("model.eqs", "v = 1\nx' = v\nx(0) = 0\nwhen x > 15: stop");
  for (const std::string method : {"automatic", "vern9"}) {
    const json cut_off = json::parse(
        shell.run("odestep sweep model.eqs --vary v=1:3:3 --report t --json --method " + method)
            .out);
    CHECK(cut_off["warnings"][0]["members"] == std::vector{0});
  }
}

TEST_CASE("emitted C++ compiles whatever the names, and has the text's values",
          "[equations][long]") {
  const Shell shell;
  shell.write("model.eqs",
              "int = 2\ndydt = 3\np' = int*θ\nθ' = dydt*p\np(0) = 5\nθ(0) = 7\nwhen p > 9: θ = -θ");
  shell.write("main.cpp", R"(#include "model.hpp"
int main() {
  double rates[2], g, y[] = {rhs_start[0], rhs_start[1]};
  rhs(0, y, rhs_parameters, rates);
  rhs_event0(0, y, rhs_parameters, &g);
  rhs_event0_action(0, y, rhs_parameters, y);
  return rates[0] == 14 && rates[1] == 20 && g == -4 && y[0] == 5 && y[1] == -7 ? 0 : 1;
})");
  const Finished finished =
      shell.run("odestep emit model.eqs --set dydt=4 > model.hpp && '" ODESTEP_COMPILER
                "' -std=c++17 -Wall -Werror main.cpp && ./a.out");
  INFO(finished.err);
  CHECK(finished.status == 0);
}

}  // namespace equations_cli
