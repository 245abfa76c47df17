// A trebuchet's shot through the program, against the reference cases and closed forms.
#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "shell.hpp"
#include "support/catch.hpp"

namespace {

using ShotJson = nlohmann::json;

// A debug build of the program takes minutes over the runs with many small fixed steps.
#ifdef NDEBUG
constexpr bool program_is_fast = true;
#else
constexpr bool program_is_fast = false;
#endif

constexpr const char* never_releasing =
    "siege --set m1=250 --set release_rule=sling --set release_angle=3";

ShotJson shot_of(const Shell& shell, const std::string& arguments, int status = 0) {
  const Finished finished = shell.run("odestep run " + arguments + " --json");
  INFO(arguments << '\n' << finished.err);
  REQUIRE(finished.status == status);
  return ShotJson::parse(finished.out);
}

std::map<std::string, ShotJson> reference_shots() {
  const ShotJson reference = ShotJson::parse(read_file(ODESTEP_REFERENCE_DIR "/models.json"));
  std::map<std::string, ShotJson> shots;
  for (const ShotJson& one : reference["cases"]) {
    if (one["kind"] == "shot") shots[one["id"]] = one;
  }
  return shots;
}

void check_near(double got, double expected, double tolerance) {
  CHECK(std::abs(got - expected) <= tolerance * (1 + std::abs(expected)));
}

void check_shot(const ShotJson& shot, const ShotJson& reference) {
  const ShotJson& expected = reference["expected"];
  CHECK(shot["status"] == "ok");
  CHECK(shot.contains("liftoff_time") == expected.contains("liftoff_time"));
  const ShotJson numbers = shot.flatten();
  const ShotJson wanted = expected.flatten();
  for (const auto& item : wanted.items()) {
    INFO(reference["id"] << item.key());
    check_near(numbers.at(item.key()), item.value(), reference["tolerance"]);
  }
}

using ShotRow = std::map<std::string, double>;  // without the empty cells

std::map<std::string, std::vector<ShotRow>> rows_by_phase(const std::string& csv) {
  const std::vector<std::string> lines = split(csv, '\n');
  const std::vector<std::string> columns = split(lines.at(0), ',');
  REQUIRE(columns.back() == "phase");
  std::map<std::string, std::vector<ShotRow>> phases;
  for (std::size_t i = 1; i < lines.size(); ++i) {
    const std::vector<std::string> cells = split(lines[i], ',');
    REQUIRE(cells.size() == columns.size());
    ShotRow& row = phases[cells.back()].emplace_back();
    for (std::size_t k = 0; k + 1 < cells.size(); ++k) {
      if (!cells[k].empty()) row[columns[k]] = std::stod(cells[k]);
    }
  }
  return phases;
}

}  // namespace

TEST_CASE("run reproduces every reference shot", "[trebuchet][long]") {
  const Shell shell;
  const auto shots = reference_shots();
  REQUIRE(shots.size() == 12);
  for (const auto& named : shots) {
    const ShotJson& one = named.second;
    shell.write("shot.json",
                ShotJson{{"model", one["model"]}, {"parameters", one["parameters"]}}.dump());
    for (const std::string flags :
         {"--rtol 1e-12", "--method tsit5 --rtol 1e-12", "--method rk4 --step 2e-4"}) {
      if (!program_is_fast && has(flags, "rk4") && named.first != "scale") continue;
      INFO(flags);
      check_shot(shot_of(shell, "shot.json " + flags), one);
    }
  }
}

TEST_CASE("the presets are the reference machines, and derived parameters follow", "[trebuchet]") {
  const Shell shell;
  const auto shots = reference_shots();
  for (const std::string name : {"siege", "scale", "siege_report", "scale_report"})
    check_shot(shot_of(shell, name), shots.at(name));
  check_shot(shot_of(shell, "trebuchet"), shots.at("siege"));
  check_shot(
      shot_of(shell,
              "siege --set wind_speed=-8 --set wind_angle=-2.6179938779914944 --set spin=-30"),
      shots.at("siege_wind_backspin"));

  const ShotJson& small = shots.at("scale_report");
  std::string shrunk = "siege_report";
  for (const std::string name : {"m1", "m2", "mb", "l1", "l2", "l3", "l4", "l5", "release_angle"})
    shrunk += " --set " + name + "=" + small["parameters"][name].dump();
  check_shot(shot_of(shell, shrunk), small);
  check_shot(shot_of(shell, "siege_report --set Ib=903 --set ms=0 --set release_rule=velocity"),
             shots.at("siege_no_ground"));
}

TEST_CASE("list shows the trebuchet's parameters with their units", "[trebuchet]") {
  const Shell shell;
  const ShotJson model = ShotJson::parse(shell.run("odestep list --json").out)["models"].back();
  std::map<std::string, ShotJson> listed;
  for (const ShotJson& parameter : model["parameters"]) listed[parameter["name"]] = parameter;
  const ShotJson siege = reference_shots().at("siege")["parameters"];
  for (const auto& item : siege.items()) {
    const bool derived = item.key() == "lb" || item.key() == "Ib" || item.key() == "r";
    CHECK(listed.at(item.key())["default"] == (derived ? ShotJson() : item.value()));
  }
  CHECK(listed.at("Ib")["unit"] == "kg m^2");
  CHECK(!model.contains("t"));
  CHECK(has(shell.run("odestep list").out, "release_angle  0.785398     rad"));
}

TEST_CASE("a shot's totals agree with its parts, and the summary with the reference",
          "[trebuchet]") {
  const Shell shell;
  const ShotJson shot = shot_of(shell, "siege");
  const auto number = [&](const char* key) { return shot.at(key).get<double>(); };
  check_near(number("t"), number("release_time") + number("flight_time"), 1e-14);
  check_near(number("range_efficiency"), number("range") / number("range_bound"), 1e-14);
  CHECK(number("energy_error") < 1e-8);
  CHECK(shot["strikes"] == 0);
  CHECK(shot["warnings"] == ShotJson::array());
  const Finished text = shell.run("odestep run siege");
  CHECK(has(text.out, "318.06 m"));
  CHECK(has(text.out, "45.0 degrees"));
  CHECK(text.err.empty());
}

TEST_CASE("a machine that cannot throw says why, and has no range", "[trebuchet]") {
  const Shell shell;
  const std::vector<std::pair<std::string, std::string>> cases{
      {"siege --set m1=10", "too_light"},
      {never_releasing, "no_release"},
      {"siege_report --set release_angle=-2.5", "released_underground"},
      {"siege --set wind_speed=200 --set wind_angle=1.57", "no_landing"},
      {"siege --max-steps 5", "run_failed"}};
  for (const auto& one : cases) {
    INFO(one.first);
    const ShotJson shot = shot_of(shell, one.first, 1);
    CHECK(shot["status"] == one.second);
    CHECK(!has(shot.dump(), "range"));
    CHECK(!has(shot.dump(), "null"));

    shell.write("shot.svg", "precious");
    const Finished text = shell.run("odestep run " + one.first + " --svg shot.svg --csv shot.csv");
    CHECK(text.status == 1);
    CHECK(has(text.err, shot["message"]));
    CHECK(!has(text.out, "range"));
    CHECK(shell.read("shot.svg") == "precious");
    const std::string svg = shell.read("shot.partial.svg");
    CHECK(has(svg, shot["message"]));
    CHECK(has(svg, ">counterweight<"));
    CHECK(!has(svg, "nan"));
    CHECK(rows_by_phase(shell.read("shot.partial.csv")).at("throwing").at(0).at("alpha") ==
          shot["initial_q"][0]);
  }
}

TEST_CASE("warnings are named in JSON, and put in words in the summary and the picture",
          "[trebuchet]") {
  const Shell shell;
  const auto check_warning = [&](const std::string& flags, const std::string& name,
                                 const std::string& words) {
    INFO(flags);
    const ShotJson warnings = shot_of(shell, flags)["warnings"];
    CHECK(std::count(warnings.begin(), warnings.end(), name) == 1);
    CHECK(has(shell.run("odestep run " + flags + " --svg shot.svg").out, words));
    CHECK(has(shell.read("shot.svg"), words));
  };
  check_warning("siege --set l4=3.5", "counterweight_below_ground", "the counterweight goes below");
  check_warning("siege --set ground=none", "projectile_below_ground", "the projectile goes below");
  check_warning("siege --set release_angle=2.2", "backward_throw", "flies backwards");
  check_warning("siege --max-steps 60", "swing_cut_short", "could not be followed");
  check_warning("siege --method rk4 --step 0.1", "inaccurate", "shorter step");
  CHECK(has(shell.run("odestep run siege --method rk4 --rtol 1e-6").err, "rtol has no effect"));
}

TEST_CASE("an impossible machine, and whatever does not apply to one, is refused", "[trebuchet]") {
  const Shell shell;
  shell.write("timed.json", R"({"model": "trebuchet", "t": 3})");
  shell.write("posed.json", R"({"model": "trebuchet", "initial": {"q": [1, 1, 1]}})");
  const auto before = shell.files();
  const std::vector<std::pair<std::string, std::string>> cases{
      {"run siege --set l3=6", "l3 must be less than l2"},
      {"run siege --set m2=0", "m2 (projectile) must be positive"},
      {"run siege --set Ib=1", "at least mb lb^2"},
      {"run siege --set e=2", "from 0 to 1"},
      {"run siege --set release_angle=45", "radians"},
      {"run siege --set ground=mud", "slide, none"},
      {"run siege --set q=1", R"(parameter "q")"},
      {"run posed.json", R"(initial value "q")"},
      {"run timed.json", "until its shot lands"},
      {"run siege --until 1", "until its shot lands"},
      {"run siege --energy-margin 0.1", "no energy_margin"},
      {"run siege --method vern9", "dop853, tsit5, rk4"},
      {"run siege --rtol -1", "rtol must be positive"},
      {"run siege --method rk4 --step 1e-12", "longer step"},
      {"run siege --every 1e-12", "limit"},
      {"converge siege", "can only be run"}};
  for (const auto& one : cases) {
    const Finished finished = shell.run("odestep " + one.first + " --json --csv shot.csv");
    INFO(one.first << '\n' << finished.err);
    CHECK(finished.status == 2);
    CHECK(has(finished.err, one.second));
    CHECK(finished.out.empty());
    CHECK(shell.files() == before);
  }
}

TEST_CASE("the table follows each phase from its start to its end", "[trebuchet]") {
  const Shell shell;
  const ShotJson expected = reference_shots().at("siege_vacuum")["expected"];
  const double release = expected["release_time"];
  for (const std::string flags : {"", "--every 0.1"}) {
    INFO(flags);
    shot_of(shell, "siege --set rho=0 --csv shot.csv " + flags);
    const auto phases = rows_by_phase(shell.read("shot.csv"));
    REQUIRE(phases.size() == 3);
    for (const auto& phase : phases) {
      const std::vector<ShotRow>& rows = phase.second;
      const bool first = phase.first == "throwing";
      check_near(rows.front().at("t"), first ? 0 : release, 1e-7);
      check_near(rows.back().at("t"), release + (first ? 0 : expected["flight_time"].get<double>()),
                 1e-7);
      for (std::size_t i = 1; i < rows.size(); ++i) {
        CHECK(rows[i].at("t") > rows[i - 1].at("t"));
        check_near(rows[i].at("energy"), rows[0].at("energy"), 1e-7);
        if (!flags.empty() && i + 1 < rows.size())
          CHECK(rows[i].at("t") ==
                (std::floor(10 * rows[0].at("t")) + static_cast<double>(i)) / 10);
      }
    }
    check_near(phases.at("throwing").back().at("beta_rate"), expected["release_v"][1], 1e-7);
    check_near(phases.at("swinging_on").front().at("gamma"), expected["release_q"][2], 1e-7);
    CHECK(!phases.at("swinging_on").front().contains("beta"));
    check_near(phases.at("flying").back().at("x"), expected["range"], 1e-7);
    const double climb = expected["release_speed"].get<double>() / std::numbers::sqrt2;
    for (const ShotRow& row : phases.at("flying"))
      check_near(row.at("vy"), climb - 9.81 * (row.at("t") - release), 1e-6);
  }

  std::string european =
      shell.run("odestep run siege --set rho=0 --every 0.1 --csv - --decimal-comma").out;
  CHECK(!has(european, "."));
  std::replace(european.begin(), european.end(), ',', '.');
  std::replace(european.begin(), european.end(), ';', ',');
  CHECK(european == shell.read("shot.csv"));
}

TEST_CASE("the peak loads are those of a fine table", "[trebuchet]") {
  const Shell shell;
  const ShotJson shot = shot_of(shell, "scale --every 5e-4 --csv shot.csv");
  ShotRow peaks;
  for (const auto& phase : rows_by_phase(shell.read("shot.csv"))) {
    for (const ShotRow& row : phase.second) {
      for (const auto& cell : row) peaks[cell.first] = std::max(peaks[cell.first], cell.second);
    }
  }
  check_near(shot["peak_sling_tension"], peaks.at("sling_tension"), 1e-3);
  check_near(shot["peak_axle_load"], peaks.at("axle_load"), 1e-3);
}

TEST_CASE("the picture has the poses, the flight and the graphs, in a bounded size",
          "[trebuchet]") {
  const Shell shell;
  for (const std::string flags : {"", "--method rk4 --step 5e-5"}) {
    if (!program_is_fast && has(flags, "rk4")) continue;
    shot_of(shell, "siege --svg shot.svg " + flags);
    const std::string svg = shell.read("shot.svg");
    for (const char* words : {"The throw, every 0.2 s", "apex 98.62 m", "range 318.1 m", "Angles",
                              "speed (m/s)", "Energy", "Sling tension", "Axle load", "lift-off"}) {
      INFO(words);
      CHECK(has(svg, words));
    }
    CHECK(svg.ends_with("</svg>\n"));
    CHECK(!has(svg, "nan"));
    CHECK(svg.size() < 1'000'000);
  }
}
