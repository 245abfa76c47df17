// `odestep structure` and `odestep spectrum`.
#include <cmath>
#include <nlohmann/json.hpp>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "analysis/yielding_figures.hpp"
#include "shell.hpp"
#include "support/catch.hpp"

namespace structure_commands {
namespace {

constexpr double half_turn = std::numbers::pi;
const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
const std::string pair = "odestep structure --mass m.mtx --stiffness k.mtx ";

nlohmann::json printed_by(const Shell& shell, const std::string& command) {
  const Finished finished = shell.run(command + " --json");
  INFO(command << '\n' << finished.err);
  REQUIRE(finished.status == 0);
  return nlohmann::json::parse(finished.out);
}

void check_list(const nlohmann::json& got, const std::vector<double>& expected, double tolerance) {
  INFO(got);
  REQUIRE(got.size() == expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CHECK(std::abs(got[i].get<double>() - expected[i]) <= tolerance);
  }
}

// Equal masses and springs, fixed at the first end.
void write_chain(const Shell& shell, int n, double m, double k) {
  const auto line = [](int a, int b, auto c) {
    return std::to_string(a) + ' ' + std::to_string(b) + ' ' + nlohmann::json(c).dump() + '\n';
  };
  std::string mass = symmetric + line(n, n, n);
  std::string stiffness = symmetric + line(n, n, 2 * n - 1);
  for (int i = 1; i <= n; ++i) {
    mass += line(i, i, m);
    stiffness += i < n ? line(i, i, 2 * k) + line(i + 1, i, -k) : line(i, i, k);
  }
  shell.write("m.mtx", mass);
  shell.write("k.mtx", stiffness);
}

// Coordinate 1 is a mass on two springs in series, with omega = 1, and coordinate 0 is their
// massless joint. Coordinate 2 is an oscillator with omega = 3. The ground accelerates steadily.
void write_steady_case(const Shell& shell) {
  shell.write("m.mtx", symmetric + "3 3 2\n2 2 2\n3 3 1\n");
  shell.write("k.mtx", symmetric + "3 3 4\n1 1 8\n2 1 -4\n2 2 4\n3 3 9\n");
  shell.write("a.csv", "t,a\n0,1\n1,1\n3.141592653589793,1\n");
}

// |u| at time t under a unit step load.
double step_response(double omega, double zeta, double t) {
  const double root = std::sqrt(1 - zeta * zeta);
  const double swing = std::cos(omega * root * t) + zeta / root * std::sin(omega * root * t);
  return (1 - std::exp(-zeta * omega * t) * swing) / (omega * omega);
}

TEST_CASE("structure gives the modes and the response of a singular pair", "[structure]") {
  const Shell shell;
  write_steady_case(shell);
  const auto modes = printed_by(shell, pair);
  check_list(modes["omega_squared"], {1, 9}, 1e-14);
  check_list(modes["period"], {2 * half_turn, 2 * half_turn / 3}, 1e-14);
  CHECK(!modes.contains("peak_displacement"));

  const std::string shaken = pair + "--ground a.csv --scale -5 ";
  const double overshoot = half_turn / (3 * std::sqrt(0.99));
  const double slow = 5 * step_response(1, 0.1, half_turn);
  const double fast = 5 * step_response(3, 0.1, overshoot);
  const auto damped = printed_by(shell, shaken + "--zeta 0.1 --modes 1");
  check_list(damped["omega_squared"], {1}, 1e-14);
  check_list(damped["peak_displacement"], {slow / 2, slow, fast}, 1e-13);
  check_list(damped["peak_time"], {half_turn, half_turn, overshoot}, 1e-7);
  CHECK(has(damped["method"], "every mode"));
  CHECK(has(damped["peak"], "between the samples"));

  shell.write("c.mtx", symmetric + "3 3 2\n2 2 0.4\n3 3 0.6\n");
  check_list(printed_by(shell, shaken + "--damping c.mtx")["peak_displacement"],
             {slow / 2, slow, fast}, 1e-8);

  shell.write("d.mtx", "%%MatrixMarket matrix array real general\n3 1\n0\n0\n2\n");
  for (const char* direction : {"0,0,2", "d.mtx"}) {
    check_list(
        printed_by(shell, shaken + "--zeta 0.1 --direction " + direction)["peak_displacement"],
        {0, 0, 2 * fast}, 1e-13);
  }

  const Finished undamped = shell.run(shaken + "--csv u.csv --svg u.svg");
  CHECK(has(undamped.err, "undamped"));
  CHECK(has(undamped.out, "all 2 of finite frequency"));
  const auto rows = split(shell.read("u.csv"), '\n');
  REQUIRE(rows.size() == 4);
  CHECK(rows[0] == "t,q[0],q[1],q[2]");
  check_list(nlohmann::json::parse('[' + rows[3] + ']'), {half_turn, 5, 10, 10.0 / 9}, 1e-13);
  CHECK(has(shell.read("u.svg"), "Peak displacements"));

  const auto shapes = split(shell.run(pair + "--csv -").out, '\n');
  REQUIRE(shapes.size() == 3);
  check_list(nlohmann::json::parse('[' + shapes[1] + ']'),
             {1, 1, 0.5 / half_turn, 2 * half_turn, std::sqrt(0.125), std::sqrt(0.5), 0}, 1e-14);
}

TEST_CASE("structure bounds a mode that it cannot tell from a rigid-body one", "[structure]") {
  const Shell shell;
  // Two unit masses on a unit spring, linked by one of 2^51, have omega^2 = 1/2.
  shell.write("m.mtx", symmetric + "2 2 2\n1 1 1\n2 2 1\n");
  shell.write("k.mtx", symmetric +
                           "2 2 3\n1 1 2251799813685249\n2 1 -2251799813685248\n"
                           "2 2 2251799813685248\n");
  const auto modes = printed_by(shell, pair);
  CHECK(modes["resolved"][0] == false);
  CHECK(modes["resolved"][1] == true);
  CHECK(modes["resolution"][0].get<double>() > 0.5);
  const Finished finished = shell.run(pair);
  CHECK(has(finished.out, "< 2"));
  CHECK(has(finished.out, "below what the matrices resolve"));
  CHECK(has(finished.err, "only to about 2;"));
}

TEST_CASE("structure takes a pair too large for dense matrices", "[structure]") {
  const Shell shell;
  constexpr int n = 3500;
  write_chain(shell, n, 1, 1.0 * n * n);
  // So slow a rise leaves the static deflection, (n + 1) / 2n at the tip.
  shell.write("a.csv", "0,0\n500,1\n1000,1\n");
  const auto result = printed_by(shell, pair + "--ground a.csv --scale 1 --zeta 1 --modes 1");
  check_list(result["omega_squared"], {std::pow(2 * n * std::sin(half_turn / (4 * n + 2)), 2)},
             1e-8);
  CHECK(std::abs(result["peak_displacement"][n - 1].get<double>() - (n + 1.0) / (2 * n)) < 1e-7);
  CHECK(has(result["method"], "Ritz vectors"));
}

TEST_CASE("spectrum gives each period's peaks, in the order asked", "[structure]") {
  const Shell shell;
  shell.write("a.csv", "0,1\n1,1\n");
  const std::string command = "odestep spectrum - <a.csv --scale 3 --zeta 0 ";
  const auto result = printed_by(shell, command + "--periods 2,0,4");
  const double D = 6 / (half_turn * half_turn);
  check_list(result["period"], {2, 0, 4}, 0);
  check_list(result["displacement"], {D, 0, 2 * D}, 1e-14);
  check_list(result["pseudo_velocity"], {half_turn * D, 0, half_turn * D}, 1e-14);
  check_list(result["pseudo_acceleration"], {6, 3, 3}, 1e-14);
  for (const char* flags : {"--periods 1", "--periods 1 --subdivisions 3"}) {
    check_list(printed_by(shell, command + flags)["pseudo_acceleration"], {6}, 1e-14);
  }

  const Finished finished = shell.run(command + "--csv s.csv --svg s.svg");
  CHECK(has(finished.out, "between the samples"));
  const auto rows = split(shell.read("s.csv"), '\n');
  REQUIRE(rows.size() == 62);
  CHECK(rows[1].starts_with("0.01,"));
  CHECK(has(shell.read("s.svg"), "Pseudo-acceleration"));
}

TEST_CASE("P34: --skip, --column and --dt say what a record file holds", "[structure]") {
  const Shell shell;
  write_chain(shell, 1, 1, 1);
  // Each is a unit step of 4 s, under which this oscillator peaks at 2.
  shell.write("rows.txt", "1940 5 18\n1 1 1\n1 1\n");
  shell.write("wide.txt", "0 9 1\n4 8 1\n");
  for (const std::string record :
       {"rows.txt --skip 1 --dt 1", "wide.txt --column 3", "wide.txt --column 3 --dt 4 --skip 0"}) {
    const std::string flags = record + " --scale 1 --zeta 0";
    const auto spectrum =
        printed_by(shell, "odestep spectrum --periods 6.283185307179586 " + flags);
    CHECK(spectrum["t"] == 4);
    check_list(spectrum["displacement"], {2}, 1e-14);
    const std::string command = pair + "--ground ";
    check_list(printed_by(shell, command + flags)["peak_displacement"], {2}, 1e-13);
  }
}

// A sudden steady load of three quarters of the strength gives a ductility of 2.
TEST_CASE("spectrum takes a yield displacement or a ductility", "[structure]") {
  const Shell shell;
  shell.write("a.csv", "0,3\n4,3\n");
  const std::string command =
      "odestep spectrum a.csv --scale 1 --zeta 0 --periods 3.141592653589793 ";
  for (const std::string flag : {"--yield 1", "--ductility 2"}) {
    const auto spectrum = printed_by(shell, command + flag);
    check_list(spectrum["displacement"], {2}, 1e-10);
    check_list(spectrum["ductility"], {2}, 1e-10);
    check_list(spectrum["residual"], {-1}, 1e-10);
    check_list(spectrum["yield_displacement"], {1}, 1e-10);
    check_list(spectrum["yield_acceleration"], {4}, 1e-10);
    const Finished finished = shell.run(command + flag + " --csv s.csv --svg s.svg");
    CHECK(has(finished.out, "elastic-perfectly plastic"));
    const auto rows = split(shell.read("s.csv"), '\n');
    const auto names = split(rows.at(0), ',');
    REQUIRE(names.size() == 10);
    for (std::size_t i = 0; i < names.size(); ++i)
      check_list(spectrum.at(names[i]), {std::stod(split(rows.at(1), ',').at(i))}, 1e-14);
    CHECK(has(shell.read("s.svg"), "Residual displacement"));
  }
  // With the hardening 1/2 the works balance where 3 u = 2 + 4 (u - 1) + (u - 1)^2.
  check_list(printed_by(shell, command + "--yield 1 --hardening 0.5")["displacement"],
             {(1 + std::sqrt(5.0)) / 2}, 1e-10);
}

TEST_CASE("structure lets the storeys of a shear building yield", "[structure]") {
  // Only the roof has mass. Its storeys of stiffness 8 are the spring of the last case.
  const Shell shell;
  shell.write("a.csv", "0,3\n4,3\n");
  write_chain(shell, 2, 1, 8);
  shell.write("m.mtx", symmetric + "2 2 1\n2 2 1\n");
  const std::string command = pair + "--ground a.csv --scale 1 --zeta 0 --yield 5,0.5";
  const auto building = printed_by(shell, command);
  check_list(building["peak_displacement"], {0.5, 2}, 1e-8);
  check_list(building["peak_drift"], {-0.5, -1.5}, 1e-8);
  check_list(building["ductility"], {0.1, 3}, 1e-8);
  check_list(building["residual"], {0, -1}, 1e-8);
  CHECK(std::abs(building["energy"]["hysteretic"].get<double>() - 4) < 1e-7);

  const Finished finished = shell.run(command + " --csv b.csv --svg b.svg");
  CHECK(has(finished.out, "peak drift"));
  CHECK(has(shell.read("b.svg"), "Hysteresis of storey 1"));
  const auto rows = split(shell.read("b.csv"), '\n');
  REQUIRE(rows.size() == 3);
  CHECK(rows[0] == "t,q[0],q[1],drift[0],drift[1],shear[0],shear[1]");
  const auto end = nlohmann::json::parse('[' + rows[2] + ']');
  const double floor = building["end_displacement"][0];
  check_list(end, {4, floor, 2 * floor - 1, floor, floor - 1, 8 * floor, 8 * floor}, 1e-7);
}

TEST_CASE("a yielding building does not mind when its record starts", "[structure]") {
  const Shell shell;
  write_chain(shell, 1, 1, 40);
  shell.write("early.csv", "0,0\n0.02,1\n0.04,0\n8,0\n");
  shell.write("late.csv", "1,0\n1.02,1\n1.04,0\n9,0\n");
  const std::string flags = " --scale 1 --zeta 0 --yield 0.001";
  const auto exact =
      printed_by(shell, "odestep spectrum early.csv --periods 0.9934588265796101" + flags);
  const auto late = printed_by(shell, pair + "--ground late.csv" + flags);
  check_list(late["ductility"], {exact["ductility"][0].get<double>()}, 1e-7);
  check_list(late["residual"], {exact["residual"][0].get<double>()}, 1e-10);
}

TEST_CASE("a tall building's picture has the loops of the storeys that yield most", "[structure]") {
  const Shell shell;
  shell.write("a.csv", "0,1\n4,1\n");
  write_chain(shell, 7, 1, 100);
  const std::string flags = "--ground a.csv --scale 1 --zeta 0.05 --yield 1,1,1,1,1,1,0.01";
  REQUIRE(shell.run(pair + flags + " --svg b.svg").status == 0);
  CHECK(has(shell.read("b.svg"), "Hysteresis of storey 6"));
  CHECK(!has(shell.read("b.svg"), "Hysteresis of storey 5"));
}

TEST_CASE("structure and spectrum refuse bad input, and touch no file", "[structure]") {
  const Shell shell;
  write_steady_case(shell);
  shell.write("small.mtx", symmetric + "2 2 1\n1 1 1\n");
  shell.write("cut.mtx", symmetric + "3 3 2\n1 1 1\n");
  shell.write("minus.mtx", symmetric + "3 3 1\n1 1 -1\n");
  shell.write("half.mtx",
              "%%MatrixMarket matrix coordinate real general\n3 3 3\n1 1 2\n2 2 2\n2 1 1\n");
  const std::string floors = "1 1 2\n2 1 -1\n2 2 2\n3 2 -1\n";
  shell.write("storeys.mtx", symmetric + "3 3 5\n" + floors + "3 3 1\n");
  shell.write("upturned.mtx", symmetric + "3 3 5\n" + floors + "3 3 2\n");
  shell.write("braced.mtx", symmetric + "3 3 6\n" + floors + "3 3 1\n3 1 -0.1\n");
  const std::string record = shell.read("a.csv");
  const auto files = shell.files();
  const std::string shaken = pair + "--ground a.csv --scale 1 ";
  const std::string building = shaken + "--stiffness storeys.mtx --yield 1 ";
  const std::string spectrum = "odestep spectrum a.csv --scale 1 --zeta 0 ";
  for (const auto& [command, cause] : std::vector<std::pair<std::string, std::string>>{
           {"odestep structure --mass m.mtx", "--stiffness"},
           {pair + "--mass absent.mtx", "cannot read absent.mtx"},
           {pair + "--stiffness cut.mtx", "cut.mtx, line 3: the file ends"},
           {pair + "--stiffness small.mtx", "small.mtx: the matrix is 2 x 2, and must be 3 x 3"},
           {pair + "--stiffness minus.mtx --csv new.csv", "stiffness matrix is indefinite"},
           {pair + "--stiffness half.mtx", "stiffness matrix is not symmetric"},
           {pair + "--stiffness m.mtx", "neither mass nor stiffness"},
           {pair + "--modes 1.5", "--modes must be a whole number"},
           {pair + "--ground a.csv", "units are never guessed"},
           {shaken + "--zeta 0.1 --damping k.mtx", "excludes"},
           {shaken + "--damping minus.mtx", "damping matrix is indefinite"},
           {shaken + "--direction 1,0", "do not divide the 3 coordinates"},
           {shaken + "--direction m.mtx", "must be 3 x 1"},
           {shaken + "--csv a.csv", "it is an input file"},
           {"odestep spectrum a.csv --zeta 0", "units are never guessed"},
           {"odestep spectrum a.csv --scale 1", "--zeta"},
           {spectrum + "--zeta 5%", "--zeta must be a number"},
           {spectrum + "--zeta -1", "--zeta must not be negative"},
           {spectrum + "--scale 0", "--scale must not be 0"},
           {spectrum + "--dt 0", "--dt must be positive"},
           {spectrum + "--column 1", "--column 1 needs --dt"},
           {spectrum + "--column 9", "say what the file holds with --skip, --column and --dt"},
           {spectrum + "--column 0", "--column must be a whole number"},
           {spectrum + "--skip -1", "--skip must be a whole number"},
           {spectrum + "--periods 1,,2", "each entry of --periods"},
           {spectrum + "--periods 1,-2", "period must not be negative"},
           {spectrum + "--yield 0", "--yield must be positive"},
           {spectrum + "--yield nan", "--yield must be"},
           {spectrum + "--yield 1 --hardening 5", "--hardening must be from 0 to 1"},
           {spectrum + "--ductility 2 --hardening -0.1", "--hardening must be from 0 to 1"},
           {spectrum + "--ductility 0.9", "--ductility must be at least 1"},
           {spectrum + "--ductility 2 --yield 1", "excludes"},
           {spectrum + "--ductility 2 --subdivisions 2", "excludes"},
           {spectrum + "--hardening 0.1", "--hardening needs --yield or --ductility"},
           {spectrum + "--yield 1 --periods 1e-12 --csv new.csv", "too short"},
           {pair + "--yield 1", "--yield needs --ground"},
           {shaken + "--law bouc-wen", "need --yield"},
           {shaken + "--yield 1 --law smooth", "bouc-wen"},
           {shaken + "--yield 1,-1,1", "--yield must be positive"},
           {shaken + "--yield 1,2", "--yield has 2 entries"},
           {shaken + "--yield 1", "shear building"},
           {building + "--stiffness braced.mtx", "row 3 has an entry in column 1"},
           {building + "--stiffness upturned.mtx", "row 3"},
           {building + "--damping minus.mtx", "damping matrix is indefinite"},
           {spectrum + "--svg a.csv", "it is an input file"}}) {
    const Finished finished = shell.run(command);
    INFO(command << '\n' << finished.err << "should name: " << cause);
    CHECK(finished.status == 2);
    CHECK(has(finished.err, cause));
    CHECK(finished.out.empty());
  }
  CHECK(shell.files() == files);
  CHECK(shell.read("a.csv") == record);
}

// The expected figures were computed with SciPy.
TEST_CASE("the commands on the El Centro record and the frame bcsstk01", "[.][data]") {
  const Shell shell;
  const std::string record = R"("$ODESTEP_DATA/elcentro_1940_ns.csv" --scale 386.0886 )";
  check_list(printed_by(shell, "odestep spectrum " + record +
                                   "--zeta 0.02 --periods 0.5,1,2")["displacement"],
             {2.68705, 5.96716, 7.46629}, 1.4e-5);  // the largest on a grid of 0.0004 s
  const auto stiff =
      printed_by(shell, "odestep spectrum " + record + "--zeta 0.05 --periods 0.0562");
  check_list(stiff["pseudo_acceleration"], {0.483 * 386.0886}, 0.00051 * 386.0886);
  const std::string peer = R"(odestep spectrum "$ODESTEP_DATA"/*.AT2 --scale 1 --zeta 0.02)";
  CHECK(printed_by(shell, peer) == printed_by(shell, peer + " --skip 4 --dt 0.01"));

  write_chain(shell, 5, 100 / 386.0886, 31.54);
  const auto building = printed_by(shell, pair + "--zeta 0.05 --ground " + record);
  CHECK(std::abs(building["peak_displacement"][4].get<double>() - 6.84007) < 5.1e-6);
  CHECK(std::abs(31.54 * building["peak_displacement"][0].get<double>() - 73.2140) < 5.1e-5);
  CHECK(std::abs(building["peak_time"][4].get<double>() - 12.08) < 0.01);

  const auto frame =
      printed_by(shell, R"(odestep structure --mass "$ODESTEP_DATA/bcsstm01.mtx" )"
                        R"(--stiffness "$ODESTEP_DATA/bcsstk01.mtx" --zeta 0.05 --ground )" +
                            record);
  REQUIRE(frame["omega_squared"].size() == 24);
  CHECK(std::abs(frame["omega_squared"][0].get<double>() - 27.27048547861) < 1e-10);
  CHECK(std::abs(frame["omega_squared"][23].get<double>() - 56234.05918002) < 1e-7);
  REQUIRE(frame["peak_displacement"].size() == 48);
  for (const auto& peak : frame["peak_displacement"]) CHECK(peak.get<double>() > 0);
}

void check_yielding(const nlohmann::json& got, const std::string& peak, const std::string& time,
                    std::size_t i, const test::YieldingFigures& expected) {
  const auto at = [&](const std::string& key) { return got.at(key).at(i).get<double>(); };
  CHECK(std::abs(at(peak) - expected.peak) <= expected.tolerance);
  CHECK(std::abs(at(time) - expected.time) <= 5.1e-5);
  CHECK(std::abs(at("residual") - expected.set) <= expected.tolerance);
  CHECK(std::abs(at("ductility") * expected.dy - std::abs(expected.peak)) <= expected.tolerance);
  CHECK((got.contains("yields") ? at("yields") : 0) == expected.yields);
}

TEST_CASE("the commands on structures that yield under El Centro", "[.][data]") {
  const Shell shell;
  const std::string record = R"("$ODESTEP_DATA/elcentro_1940_ns.csv" --scale 386.0886 --zeta 0.05)";
  const std::string spectrum = "odestep spectrum --periods 1 " + record;
  const std::string structure = pair + "--ground " + record;
  const std::string smooth = structure + " --law bouc-wen";
  write_chain(shell, 1, 1, 4 * half_turn * half_turn);
  for (const auto& [is_bouc_wen, hardening, end, figures] : test::yielding_oscillators) {
    const std::string flags =
        " --yield " + std::to_string(figures.dy) + " --hardening " + std::to_string(hardening);
    const auto got = printed_by(shell, (is_bouc_wen ? smooth : spectrum) + flags);
    check_yielding(got, is_bouc_wen ? "peak_drift" : "signed_peak", "peak_time", 0, figures);
    check_list(got["end_displacement"], {end}, figures.tolerance);
  }
  // A peak of 3.246448 at the yield displacement 2.
  check_list(printed_by(shell, spectrum + " --ductility 1.623224")["yield_displacement"], {2},
             1e-5);

  write_chain(shell, 5, 100 / 386.0886, 31.54);
  const auto building = printed_by(shell, structure + " --yield 1.2,1.1,1,0.8,0.5");
  for (std::size_t i = 0; i < 5; ++i)
    check_yielding(building, "peak_drift", "peak_drift_time", i, test::yielding_storeys[i]);
  const auto& energy = building["energy"];
  CHECK(std::abs(energy["error"].get<double>()) < 1e-9 * energy["input"].get<double>());
}

}  // namespace
}  // namespace structure_commands
