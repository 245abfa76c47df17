// `odestep fit` and `odestep orbit`. The figures without a closed form are SciPy's.
#include <cmath>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <numbers>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace fit_orbit_cli {
namespace {

using nlohmann::json;

const std::string examples = ODESTEP_SOURCE_DIR "/examples/";

json json_of(const Shell& shell, const std::string& arguments, int status = 0) {
  const Finished finished = shell.run("odestep " + arguments + " --json");
  INFO(arguments << '\n' << finished.err);
  REQUIRE(finished.status == status);
  return json::parse(finished.out);
}

bool is_near(const json& found, double expected, double within) {
  return std::abs(found.get<double>() - expected) <= within;
}

void check_refusal(const Shell& shell, const std::string& arguments, const std::string& cause) {
  const Finished finished = shell.run("odestep " + arguments);
  INFO(arguments << '\n' << finished.err);
  CHECK(finished.status == 2);
  CHECK(has(finished.err, cause));
}

// x = a b t, so that a is the sum of t x over that of t^2.
const char* const line_model = "a = 2\nb = 1\nx' = a*b\ntwice = 2*x\nx(0) = 0\n";
const char* const fit_line = "fit line.eqs data.csv --free a";

}  // namespace

TEST_CASE("the two published tables give their fits", "[fit][long]") {
  const auto fit = [](const std::string& name, const std::string& keys) {
    const std::string files = examples + "fits/" + name;
    return json_of(Shell(), "fit " + files + ".eqs " + files + ".csv --free " + keys);
  };
  const json pelts = fit("hare_lynx", "a,b,c,d,hare,lynx");
  CHECK(is_near(pelts["sum_of_squares"], 594.74456076, 1e-5));
  CHECK(is_near(pelts["parameters"]["c"], 0.9260183, 1e-6));
  CHECK(is_near(pelts["standard_errors"]["lynx"], 0.58912, 1e-5));
  const json pinene = fit("pinene", "p1,p2,p3,p4,p5");
  CHECK(is_near(pinene["sum_of_squares"], 19.8721669342, 1e-6));
  CHECK(is_near(pinene["parameters"]["p4"], 2.74467931e-4, 1e-10));
  CHECK(is_near(pinene["standard_errors"]["p5"], 8.383950e-6, 1e-11));
}

TEST_CASE("a table gives the same fit however it was saved", "[fit]") {
  const Shell shell;
  shell.write("line.eqs", line_model);
  std::string utf16 = "\xff\xfe";
  for (const char letter : std::string("t\tx\r\n1\t1.5\r\n2\t2\r\n3\t3\r\n"))
    utf16 += {letter, '\0'};
  const std::string sheet =
      "\xef\xbb\xbfRun 7, x against t\n\nTime (s);X (m);note\n1;1,5;ok\n;;\n3;3\n2;2;\n4;\nEnd\n";
  const std::string indexed = "\tt\ttwice\tx\n0\t1\t\t1.5\n1\t2\tNA\t2\n2\t3\t\t3\n";
  for (const std::string& table : std::vector<std::string>{"t,x\n1,1.5\n2,2\n3,3\n", utf16, sheet,
                                                           indexed, "# t x\n1 1.5\n2 2\n3 3"}) {
    shell.write("data.csv", table);
    INFO(table);
    const json fit = json_of(shell, fit_line);
    CHECK(fit["observations"] == 3);
    CHECK(is_near(fit["parameters"]["a"], 29.0 / 28, 1e-7));
  }
}

TEST_CASE("fit tells rows from comments, notes and summaries", "[fit]") {
  const Shell shell;
  shell.write("line.eqs", line_model);
  for (const char* table :
       {"sample,t,x\n#1,1,1.5\nA2,2,2\n#3,3,3\n#A4,4,9\n", "well,t,x\n#a,1,1.5\n#b,2,2\n#c,3,3\n",
        ",t,x\n0,1,1.5\n1,2,2\n#2,2.5,9\n3,3,3\n", "t,x\n1,1.5\n2,2\n#3,1.5\n3,3\n",
        "t;x\n1;1.5000\n2;2.000\n3;3.000\n", "\"t\" \"x\"\n\"1\" 1 1.5\n\"2\" 2 2\n\"3\" 3 3\n",
        "t,note,\"x\n(m)\"\n1,\"a, \"\"b\"\"\n\nc\",1.5\n2,5\" pipe,2\n3,,3\n",
        "t,x,note\n1,1.5,\"\n2,2,\"\n3,3,\"open\n", "time_s x\n1 1.5\n2 2\n3 3\n",
        "t/min,x\n1,1.5\n2,2\n3,3\nMean,2.17\nStd. dev.,0.76\n"}) {
    shell.write("data.csv", table);
    INFO(table);
    const json fit = json_of(shell, fit_line);
    CHECK(fit["observations"] == 3);
    CHECK(is_near(fit["parameters"]["a"], 29.0 / 28, 1e-7));
  }
  shell.write("data.csv", "n,t,x\nA,1,1\n#B,2,2\n");
  CHECK(has(shell.run(std::string("odestep ") + fit_line).err, "1 row(s), from line 3 on"));
  shell.write("data.csv", "n,t,x\nA,1,1\nMax,2,2\n");
  CHECK(has(shell.run(std::string("odestep ") + fit_line).err, "its row is fitted"));
}

TEST_CASE("fit leaves the saddle of a square", "[fit]") {
  const Shell shell;
  shell.write("square.eqs", "k = 0\nx' = k^2\nx(0) = 0\n");
  shell.write("data.csv", "t,x\n1,4\n2,8\n");
  CHECK(is_near(json_of(shell, "fit square.eqs data.csv --free k")["parameters"]["k"], 2, 1e-7));
}

TEST_CASE("fit follows a tank past the time at which it empties", "[fit]") {
  // h = (2 - k t / 2)^2, until that is zero.
  const Shell shell;
  shell.write("tank.eqs", "k = 1\nh' = -k*sqrt(max(h, 0))\nh(0) = 4\n");
  shell.write("tank.csv", "t,h\n0,4\n2,2.25\n4,1\n6,0.25\n8,0\n11,0\n");
  for (const std::string guess : {"0.3", "0.5"}) {
    const json fit = json_of(shell, "fit tank.eqs tank.csv --free k,h --set k=" + guess);
    CHECK(is_near(fit["parameters"]["k"], 0.5, 1e-7));
    CHECK(is_near(fit["parameters"]["h"], 4, 1e-7));
  }
  // This falls to exp(-900) and returns to its start, which no absolute tolerance can follow.
  shell.write("dip.eqs", "x' = 200*(t - 3)*x\nx(0) = 1\n");
  shell.write("dip.csv", "t,x\n6,1\n");
  CHECK(json_of(shell, "fit dip.eqs dip.csv --free x", 1)["status"] == "non_finite");
}

TEST_CASE("fit takes quantities, weights and bounds, and says what is undetermined", "[fit]") {
  const Shell shell;
  shell.write("line.eqs", line_model);
  shell.write("data.csv", "t,x,twice,year\n1,1.5,1,1901\n2,2,,1902\n3,3,,1903\n");
  const std::string command = fit_line + std::string(" --ignore year");
  CHECK(is_near(json_of(shell, command)["parameters"]["a"], 16.5 / 18, 1e-7));
  CHECK(is_near(json_of(shell, command + " --sigma twice=2")["parameters"]["a"], 1, 1e-7));
  const json held = json_of(shell, command + " --bounds a=1.25: --csv fit.csv --svg fit.svg");
  CHECK(held["at_bound"] == json{"a"});
  CHECK(
      has(shell.read("fit.csv"), "t,x,x_fit,x_residual,twice,twice_fit,twice_residual\n1,1.5,1.2"));
  CHECK(has(shell.read("fit.svg"), "Residuals of twice"));

  const json product = json_of(shell, command + " --free b", 1);
  CHECK(product["status"] == "singular");
  CHECK(has(product["message"], "cannot determine a, b"));
  CHECK(has(product["message"], "another first guess"));
  CHECK(!has(product["message"], "--sigma"));
  CHECK(product["standard_errors"]["a"].is_null());

  shell.write("two.eqs", "a = 1\nb = 1\nx' = 1e6*a\ny' = 1e-6*b\nx(0) = 0\ny(0) = 0\n");
  shell.write("two.csv", "t,x,y\n1,1e6,2e-6\n2,2.1e6,4e-6\n");
  CHECK(has(json_of(shell, "fit two.eqs two.csv --free a,b", 1)["message"], "--sigma"));
}

TEST_CASE("fit finds a ready model's parameter and start, and an event's parameter", "[fit]") {
  const Shell shell;
  shell.write("halving.csv", "t,y[0]\n1,4\n2,2\n3,1\n");
  const json decay = json_of(shell, "fit decay halving.csv --set k=1 --free 'k,y[0]'");
  CHECK(is_near(decay["parameters"]["k"], std::numbers::ln2, 1e-7));
  CHECK(is_near(decay["parameters"]["y[0]"], 8, 1e-6));

  // It lands at t = 1 with a speed of 2, and rises with 2 e.
  shell.write("ball.eqs", "e = 0.9\ny'' = -2\ny(0) = 1\nwhen y < 0: y' = -e*y'\n");
  shell.write("ball.csv", "t,y\n1.25,0.3125\n1.5,0.5\n");
  CHECK(is_near(json_of(shell, "fit ball.eqs ball.csv --free e")["parameters"]["e"], 0.75, 1e-7));
}

TEST_CASE("fit and orbit see a short pulse", "[fit]") {
  const Shell shell;
  shell.write("dose.eqs",
              "d = 1\nx' = if(mod(t, 1) > 0.3 and mod(t, 1) < 0.301, d, 0) - x\nx(0) = 0\n");
  shell.write("dose.csv", "t,x\n1,0.001\n");
  const double left = std::exp(-0.699) - std::exp(-0.7);  // of a dose of 1, at t = 1
  CHECK(is_near(json_of(shell, "fit dose.eqs dose.csv --free d")["parameters"]["d"], 0.001 / left,
                1e-6));
  CHECK(is_near(json_of(shell, "orbit dose.eqs --period 1")["values"]["x"],
                left / (1 - std::exp(-1.0)), 1e-10));

  shell.write("once.eqs", "k = 1\nA = 1000\nx' = if(1 < t < 1.001, A, 0) - k*x\nx(0) = 0\n");
  std::ostringstream table;
  table.precision(17);
  table << "t,x\n0.35,0\n";
  for (const double t : {2, 3, 7})
    table << t << ',' << 6000 * std::expm1(0.0005) * std::exp((1 - t) / 2) << '\n';
  shell.write("once.csv", table.str());
  const auto found = json_of(shell, "fit once.eqs once.csv --free k,A")["parameters"];
  CHECK(is_near(found["k"], 0.5, 1e-7));
  CHECK(is_near(found["A"], 3000, 1e-3));
}

TEST_CASE("fit names what is wrong with its input", "[fit]") {
  const Shell shell;
  shell.write("line.eqs", line_model);
  for (const auto& [table, cause] : std::vector<std::pair<std::string, std::string>>{
           {"1,2\n2,3\n", "no header"},
           {"t,x\n", "no row of numbers"},
           {"t,x,twise\n1,2,3\n", "twise"},
           {"t,x,X\n1,2,3\n", "two columns are named x"},
           {"t,x\n1,2\n2,oops\n", "line 3: \"oops\" is not a number"},
           {"t,x\n1,2\n,3\n", "no time"},
           {"t,x\n-1,2\n", "negative"},
           {"t,x\n1,2,5\n", "decimal commas"},
           {"t;x\n1;1,250\n", "decimals or thousands"},
           {"t;x\n1;3.000\n2;1.820\n", "line 2: the '.' in \"3.000\" could mark"},
           {"t\tx\n1\t1.104\n2\t669\n", "or add a 0"},
           {"t,note,x\n1,\",2\n2,\",3\n", "line 2: a quotation mark is not closed"},
           {"t,x,note\n1,2,\"a\nb\"\n2,oops\n", "line 4: \"oops\""},
           {"t,x\n1,2\nMean,2\n2,3\n", "line 3: there is text between"},
           {"t,x\n1,2\n2.O,3\n", "is not a number"},
           {"id,t,x\nA,1,2\nB,3,4\nMean,2,3\n", "could head a summary"},
           {"id,t,x\nA,1,2\nB,3,4\nTotal:,4,6\n", "could head a summary"},
           {"t,x\n#DIV/0!,2\n3,4\n", "line 2: \"#DIV/0!\" is not a number"},
           {"t,x\n1,\n", "fewer observations"}}) {
    shell.write("data.csv", table);
    check_refusal(shell, fit_line, cause);
  }
  shell.write("data.csv", "t,x\n1,2\n");
  check_refusal(shell, fit_line + std::string(",twice"), "cannot be set");
  check_refusal(shell, fit_line + std::string(",a"), "twice");
  check_refusal(shell, fit_line + std::string(" --bounds a=0:1"), "not within");
  check_refusal(shell, fit_line + std::string(" --csv data.csv"), "an input file");
  check_refusal(shell, "fit pendulum data.csv --free n", "smoothly");
  check_refusal(shell, "fit pendulum data.csv --free 'm[3]'", "there is no m[3]");
}

TEST_CASE("orbit finds forced and free orbits, and those with events", "[orbit]") {
  const Shell shell;
  const json saddle = json_of(shell, "orbit " + examples +
                                         "orbits/duffing.eqs --period '2*pi/W' --set q=-1 "
                                         "--set \"q'=1.5\" --svg orbit.svg");
  CHECK(is_near(saddle["values"]["q"], -1.04870931331, 1e-8));
  CHECK(is_near(saddle["multipliers"][0][0], 1.61544905, 1e-7));
  CHECK(saddle["stable"] == false);
  CHECK(has(shell.read("orbit.svg"), "Floquet multipliers"));

  // The room warms from 19 towards 29 until 21, and cools towards 5, at the rate 1/2.
  const json room =
      json_of(shell, "orbit " + examples + "equations/thermostat.eqs --period 1 --set T=20");
  CHECK(is_near(room["period"], 2 * std::log(10.0 / 8 * 16 / 14), 1e-8));
  CHECK(is_near(room["amplitudes"]["T"], 1, 1e-6));

  CHECK(has(json_of(shell, "orbit oscillator --period 1 --set q=0", 1)["message"], "equilibrium"));
}

const char* const doses = "P = 8\nx' = -0.2*x\nx(0) = 10\nwhen mod(t, P) == 0: x = x + 10\n";
const char* const neuron = "I = 2\nv' = I - v\nv(0) = 0\nwhen v > 1: v = 0\n";
// Its orbit swings between -tanh(T/4) and tanh(T/4).
const char* const square_wave = "W = 1\nf = 0\nx' = sign(sin(W*t + f)) - x\nx(0) = 0\n";

TEST_CASE("orbit refuses a period that the forcing does not keep", "[orbit]") {
  const Shell shell;
  for (const auto& [force, period] : std::vector<std::pair<std::string, std::string>>{
           {"if(mod(t, 10) < 0.1, 10, 0)", "9"},
           {"sign(sin(t))", "6.3"},
           {"if(mod(t, 2) < 1, 1, 0)", "1.99"},
           {"if(mod(t, 2) < 1, 1, 0)", "2.01"},
           {"if(t > 5, 2, 1) + sin(2*pi*t)", "1"},
           {"if(t > 5000, 2, 1) + sin(2*pi*t)", "1"}}) {
    shell.write("forced.eqs", "x' = " + force + " - x\nx(0) = 0\n");
    check_refusal(shell, "orbit forced.eqs --period " + period, "does not repeat");
  }
}

TEST_CASE("orbit sees both sides of a jump, and the tip of a corner", "[orbit]") {
  const Shell shell;
  shell.write("doses.eqs", doses);
  // Rounding puts the third dose just past the period.
  const json dosed = json_of(shell, "orbit doses.eqs --set P=0.1 --period 0.3");
  CHECK(is_near(dosed["values"]["x"], 10 / (1 - std::exp(-0.02)), 1e-6));
  CHECK(is_near(dosed["amplitudes"]["x"], 5, 1e-8));
  shell.write("neuron.eqs", neuron);
  CHECK(is_near(json_of(shell, "orbit neuron.eqs --period 1")["amplitudes"]["v"], 0.5, 1e-8));
  shell.write("square.eqs", square_wave);
  CHECK(is_near(json_of(shell, "orbit square.eqs --period '2*pi' --set f=1")["amplitudes"]["x"],
                std::tanh(std::numbers::pi / 2), 1e-8));
}

TEST_CASE("orbit finds all of Kepler's multipliers to be 1", "[orbit]") {
  const Shell shell;
  shell.write("kepler.eqs",
              "r = (x^2 + y^2)^1.5\nx'' = -x/r\ny'' = -y/r\nx(0) = 1\ny(0) = 0\ny'(0) = 1.2\n");
  for (const std::string flags : {"--period 14", "--set \"y'=1\" --period 5.969026041820607"}) {
    const json found = json_of(shell, "orbit kepler.eqs " + flags);
    CHECK(found["stable"] == true);
    for (const json& multiplier : found["multipliers"])
      CHECK((is_near(multiplier[0], 1, 1e-6) && is_near(multiplier[1], 0, 1e-6)));
  }
}

TEST_CASE("orbit follows a parameter that moves a switch or an event", "[orbit][long]") {
  const Shell shell;
  const auto branch_of = [&](const std::string& text, const std::string& flags, double end) {
    shell.write("model.eqs", text);
    const json branch = json_of(shell, "orbit model.eqs --rtol 1e-7 " + flags)["branch"];
    CHECK(branch.back()["value"] == end);
    return branch;
  };
  for (const json& orbit : branch_of(square_wave, "--period '2*pi/W' --vary W=1:2", 2))
    CHECK(is_near(orbit["values"]["x"], -std::tanh(orbit["period"].get<double>() / 4), 1e-6));
  for (const json& orbit : branch_of(square_wave, "--period '2*pi' --vary f=-1:3", 3))
    CHECK(is_near(orbit["amplitudes"]["x"], std::tanh(std::numbers::pi / 2), 1e-6));
  for (const json& orbit : branch_of(doses, "--period P --vary P=8:12", 12))
    CHECK(is_near(orbit["values"]["x"], 10 / (1 - std::exp(-0.2 * orbit["value"].get<double>())),
                  1e-5));
  for (const json& orbit : branch_of(neuron, "--period 0.7 --vary I=2:3 --csv branch.csv", 3))
    CHECK(is_near(orbit["period"], -std::log(1 - 1 / orbit["value"].get<double>()), 1e-6));
  CHECK(has(shell.read("branch.csv"), ",0,stable\n"));  // it has only the trivial multiplier
}

TEST_CASE("orbit stops where the period halves", "[orbit][long]") {
  // In axes that turn half as fast as the forcing, a' = (m - a^2 - b^2) a, and b decays. So the
  // orbit of twice the forcing's period has a^2 = m. At m = 0 it merges with that in which only u
  // moves.
  const Shell shell;
  shell.write("halving.eqs",
              "m = 0.25\ng = m - x^2 - y^2\nc = cos(t)\ns = sin(t)\n"
              "x' = g*x - y/2 + (c*x + s*y - x)/2\ny' = g*y + x/2 + (s*x - c*y - y)/2\n"
              "u' = s - u\nx(0) = 0.5\ny(0) = 0\nu(0) = 0\n");
  const json found =
      json_of(shell, "orbit halving.eqs --period '4*pi' --vary m=0.25:-2 --rtol 1e-7");
  CHECK(has(found["message"], "half its period"));
  CHECK(found["folds"].empty());
  CHECK(is_near(found["branch"].back()["value"], 0, 1e-4));
}

TEST_CASE("orbit follows a ready model's response to its closed form", "[orbit]") {
  const json found = json_of(Shell(),
                             "orbit oscillator --set omega0=1 --set zeta=0.5 --set f=1 "
                             "--period '2*pi/Omega' --vary Omega=2:2.1 --rtol 1e-6");
  CHECK(found["folds"].empty());
  CHECK(found["branch"].back()["value"] == 2.1);
  for (const json& orbit : found["branch"]) {
    const double Omega = orbit["value"];
    CHECK(is_near(orbit["amplitudes"]["q[0]"], 1 / std::hypot(1 - Omega * Omega, Omega), 1e-5));
  }
}

TEST_CASE("orbit draws the leaning resonance curve, with its unstable part dashed",
          "[orbit][long]") {
  const Shell shell;
  std::filesystem::create_directory_symlink(examples, shell.path("examples"));
  const std::string shown =
      "orbit examples/orbits/duffing.eqs --period '2*pi/W' --vary W=0.6:2 --svg resonance.svg";
  CHECK(has(command_line_manual(), shown));
  const json found = json_of(shell, shown + " --csv curve.csv");
  REQUIRE(found["folds"].size() == 2);
  CHECK(is_near(found["folds"][0], 1.55557861544, 1e-8));
  CHECK(is_near(found["folds"][1], 1.26161021827, 1e-8));
  CHECK(has(shell.read("resonance.svg"), "stroke-dasharray"));
  CHECK(has(shell.read("curve.csv"), ",unstable\n"));
}

TEST_CASE("orbit names what is wrong with its input", "[orbit]") {
  const Shell shell;
  const std::string duffing = "orbit " + examples + "orbits/duffing.eqs --period ";
  check_refusal(shell, duffing + "4", "does not repeat");
  check_refusal(shell, duffing + "'2*pi/w0'", "w0 is not defined");
  check_refusal(shell, duffing + "0", "positive");
  check_refusal(shell, duffing + "'2*pi/1.4' --vary W=1.4:2", "does not follow");
  check_refusal(shell, duffing + "1 --vary q=0:1", "is a start");
  check_refusal(shell, duffing + "1 --vary W=1:2:9", "KEY=FROM:TO");
}

}  // namespace fit_orbit_cli
