// Constraints, contacts and robots on the command line.
#include <cmath>
#include <nlohmann/json.hpp>
#include <string>

#include "shell.hpp"
#include "support/catch.hpp"

namespace mechanisms_cli {
namespace {

using nlohmann::json;

json printed_by(const Shell& shell, const std::string& command) {
  const Finished finished = shell.run(command + " --json");
  INFO(command << '\n' << finished.err);
  REQUIRE(finished.status == 0);
  return json::parse(finished.out);
}

bool is_near(const json& found, double right, double within) {
  return std::abs(found.get<double>() - right) < within;
}

TEST_CASE("a typed contact's modes and forces are reported, by any method", "[equations]") {
  const Shell shell;
  shell.write("block.eqs", R"(mu = 0.2
      x'' = 0; y'' = -10; x(0) = 0; y(0) = 0; x'(0) = 2
      contact: y >= 0, friction mu along x')");
  for (const std::string method : {"automatic", "rkn5", "radau5", "rk4 --step 0.03"}) {
    const json run = printed_by(shell, "odestep run block.eqs --until 2 --method " + method);
    CHECK(is_near(run["values"]["x"], 1, 1e-9));
    CHECK(run["mode_changes"].size() == 2);
    CHECK(is_near(run["mode_changes"][1]["t"], 1, 1e-9));
    CHECK(run["contacts"][0]["mode"] == "sticking");
    CHECK(is_near(run["contacts"][0]["normal"], 10, 1e-12));
  }
  CHECK(has(shell.run("odestep run block.eqs").out, "contact line 3: sticking, normal force 10"));
  const json sweep = printed_by(shell, "odestep sweep block.eqs --vary mu=0.1:0.4:4 --report x");
  CHECK(is_near(sweep["values"][3], 0.5, 1e-9));
  for (const char* command : {"converge", "stability", "emit"})
    CHECK(shell.run(std::string("odestep ") + command + " block.eqs --method rk4").status == 2);
}

const char* const geared_robot = R"(<?xml version="1.0"?>
<robot name="gears"> <link name="base"/>
  <link name="a"> <inertial> <mass value="1"/>
    <inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/> </inertial> </link>
  <link name="b"> <inertial> <mass value="2"/>
    <inertia ixx="1" ixy="0" ixz="0" iyy="1" iyz="0" izz="1"/> </inertial> </link>
  <joint name="lift" type="prismatic"> <parent link="base"/> <child link="a"/>
    <axis xyz="0 0 1"/> <limit lower="-1" upper="1"/> </joint>
  <joint name="wheel-1" type="continuous"> <parent link="base"/> <child link="b"/>
    <origin xyz="1 0 0"/> <mimic joint="lift" multiplier="2" offset="0.5"/> </joint>
</robot>)";

TEST_CASE("a robot's joints are keys, and it is drawn", "[equations]") {
  const Shell shell;
  shell.write("robot.urdf", geared_robot);
  // The wheel adds 4 to the lift's mass.
  const json run =
      printed_by(shell, R"(odestep run robot.urdf --until 1 --set lift=0.5 --set "lift'=0.1")");
  CHECK(is_near(run["values"]["lift"], 0.6 - 0.981, 1e-9));
  CHECK(is_near(run["values"]["wheel-1'"], 2 * (0.1 - 1.962), 1e-9));

  const Finished drawn = shell.run("odestep run - --svg - < robot.urdf");
  CHECK((has(drawn.out, "Linkage, seen along y") && has(drawn.out, "wheel-1")));
  CHECK(has(drawn.err, "lift, lower limit: closed, normal force 9.81"));
  const std::string refusal = shell.run("odestep run robot.urdf --set lift=2").err;
  CHECK((has(refusal, "past its limit") && has(refusal, "lift, upper limit")));
  CHECK(has(shell.run("sed s/continuous/planar/ robot.urdf | odestep run -").err, "line 9"));
  CHECK(has(shell.run("sed s/wheel-1/=1+1/ robot.urdf | odestep run -").err, "cannot be named"));
}

TEST_CASE("real robots fall", "[.data]") {
  for (const std::string robot : {"ur5_robot", "panda", "solo12", "awkward"}) {
    const json run = printed_by(
        Shell(), R"(odestep run "$ODESTEP_DATA"/urdf/)" + robot + ".urdf --until 2 --no-estimate");
    CHECK(run["energy"].get<double>() < run["initial_energy"].get<double>() + 1e-6);
  }
}

}  // namespace
}  // namespace mechanisms_cli
