// Robots' files. Those tagged [robots] are in $ODESTEP_DATA, and their figures are Pinocchio's.
#include <cstdlib>
#include <fstream>
#include <nlohmann/json.hpp>
#include <odestep/urdf.hpp>

#include "mechanisms/support.hpp"

namespace test {
namespace {

const ode::UrdfOptions bare{.damping = false, .friction = false, .limits = false, .mimic = false};

ode::Multibody<> robot_named(const std::string& file, const ode::UrdfOptions& options) {
  const char* folder = std::getenv("ODESTEP_DATA");
  REQUIRE(folder != nullptr);
  auto robot = ode::read_urdf(std::string(folder) + "/urdf/" + file, options);
  INFO(robot.message());
  REQUIRE(robot.ok());
  return robot;
}

Vector state_from(const ode::Multibody<>& robot, const nlohmann::json& given) {
  Vector y = robot.start();
  for (const auto& [name, q] : given.at("q").items()) {
    y[robot.q_index(robot.find(name))] = q;
    y[robot.v_index(robot.find(name))] = given.at("v").at(name);
  }
  return y;
}

/// Returns the slope.
Vector check_accelerations(ode::Multibody<> robot, const Vector& y, const nlohmann::json& given) {
  for (const auto& [name, torque] : given.at("tau").items())
    robot.set_torque(robot.find(name), torque);
  Vector plain = y;
  Vector compiled = y;
  ode::System(robot, y)(0, y, plain);
  ode::System(ode::compile(robot, y), y)(0, y, compiled);
  const double size = plain.cwiseAbs().maxCoeff();
  for (const auto& [name, expected] : given.at("acceleration").items())
    CHECK(std::abs(plain[robot.v_index(robot.find(name))] - expected.get<double>()) < 1e-12 * size);
  CHECK(distance(plain, compiled) < 1e-12 * size);
  return plain;
}

const nlohmann::json& robot_figures() {
  static const auto all =
      nlohmann::json::parse(std::ifstream(ODESTEP_REFERENCE_DIR "/robots.json"));
  return all.at("robots");
}

TEST_CASE("real robots have Pinocchio's accelerations, energies and falls", "[.robots]") {
  for (const auto& [file, figures] : robot_figures().items()) {
    CAPTURE(file);
    const auto robot = robot_named(file, bare);
    std::vector<double> energies;
    for (const auto& given : figures.at("states")) {
      Vector y = state_from(robot, given);
      check_accelerations(robot, y, given);
      energies.push_back(ode::energy(robot, y));
      // Twice the kinetic energy of a unit speed is the mass.
      y.tail(y.size() / 2).setZero();
      for (std::size_t i = 0; i < figures.at("joints").size(); ++i) {
        Vector moving = y;
        moving[robot.v_index(robot.find(figures.at("joints")[i].get<std::string>()))] = 1;
        const double mass = 2 * (ode::energy(robot, moving) - ode::energy(robot, y));
        CHECK(std::abs(mass - given.at("mass_matrix")[i][i].get<double>()) < 1e-12);
      }
    }
    CHECK(std::abs(energies[1] - energies[0] -
                   figures.at("energy_second_minus_first").at("total").get<double>()) < 1e-12);
    const auto& fall = figures.at("free_fall");
    const Vector start = state_from(robot, fall.at("start"));
    const Ending run = to_end(ode::compile(robot, start), fall.at("t"), start, {.rtol = 1e-13});
    CHECK(distance(run.y, state_from(robot, fall.at("end"))) < 1e-10);
  }
}

TEST_CASE("a robot's base may float", "[.robots]") {
  ode::UrdfOptions options = bare;
  options.floating_base = true;
  const auto robot = robot_named("solo12.urdf", options);
  const auto& given = robot_figures().at("solo12.urdf").at("floating_base");
  const auto list = [&](const char* key) {
    const std::vector<double> numbers = given.at(key);
    return Vector(Vector::Map(numbers.data(), std::ssize(numbers)));
  };
  Vector y = state_from(robot, given);
  y.head(7) << list("position"), list("quaternion_wxyz");
  y.segment(robot.v_index(0), 6) << list("linear_velocity"),
      robot.motion(0, y).rotation.transpose() * list("angular_velocity");
  check_accelerations(robot, y, given);
}

TEST_CASE("real robots fall within their limits, and mimic", "[.robots]") {
  for (const auto& [file, figures] : robot_figures().items()) {
    CAPTURE(file);
    const auto robot = robot_named(file, {});
    const Vector y = to_end(ode::compile(robot, robot.start()), 2, robot.start()).y;
    CHECK(ode::energy(robot, y) < ode::energy(robot, robot.start()) + 1e-6);
    const auto q = [&](const std::string& name) { return y[robot.q_index(robot.find(name))]; };
    for (const std::string name : figures.at("joints")) {
      const ode::Joint<>& joint = robot.joint(robot.find(name));
      CHECK((q(name) > joint.lower - 1e-12 && q(name) < joint.upper + 1e-12));
    }
    for (const auto& [name, mimic] : figures.at("mimic_in_file").items()) {
      const double multiplier = std::stod(mimic.value("multiplier", "1"));
      const double offset = std::stod(mimic.value("offset", "0"));
      CHECK(std::abs(q(name) - multiplier * q(mimic.at("joint").get<std::string>()) - offset) <
            1e-13);
    }
  }
}

const char* const pendulum_file = R"(<robot name="pendulum">
<link name="base"/>
<joint name="swing" type="revolute"> <parent link="base"/> <child link="bob"/>
  <axis xyz="0 1 0"/> <limit lower="-1" upper="0.5" effort="1" velocity="1"/>
  <dynamics damping="0" friction="0"/> </joint>
<link name="bob"> <visual><geometry><mesh filename="$(find bob)/bob.dae"/></geometry></visual>
  <inertial> <origin xyz="1 0 0"/> <mass value="2"/>
  <inertia ixx="0" ixy="0" ixz="0" iyy="0" iyz="0" izz="0"/> </inertial> </link>
</robot>)";

ode::Multibody<> pendulum_with(const std::string& old_text, const std::string& new_text) {
  std::string text = pendulum_file;
  REQUIRE(mentions(text, old_text));
  return ode::parse_urdf(text.replace(text.find(old_text), old_text.size(), new_text));
}

TEST_CASE("a file's limits, friction and damping act") {
  CHECK(distance(to_end(ode::parse_urdf(pendulum_file), 1).y, ode::vec(0.5, 0)) < 1e-15);
  CHECK(to_end(pendulum_with("friction=\"0\"", "friction=\"19.63\""), 1).y.isZero(0));
  CHECK(to_end(pendulum_with("friction=\"0\"", "friction=\"19.61\""), 1).y[0] > 1e-3);
  CHECK(std::abs(to_end(pendulum_with("damping=\"0\"", "damping=\"1e5\""), 1).y[1] - 19.62e-5) <
        1e-10);
  CHECK(to_end(pendulum_with("<mass value", "<MASS Value"), 1).y[0] > 0.49);
}

TEST_CASE("a file's mistake is named with its line") {
  const auto refuses = [](const char* old_text, const char* new_text, int line, const char* words) {
    const auto robot = pendulum_with(old_text, new_text);
    INFO(new_text << ": " << robot.message());
    CHECK((robot.message().starts_with("line " + std::to_string(line) + ":") &&
           mentions(robot.message(), words)));
    CHECK(ode::solve(robot, {0, 1}, Vector(ode::vec(0, 0))).status == ode::Status::invalid_input);
  };
  refuses("</joint>", "", 3, "XML");
  refuses("revolute", "planar", 3, "planar");
  refuses("parent link=\"base", "parent link=\"bass", 3, "bass");
  refuses("parent link=\"base", "parent link=\"bob", 3, "loop");
  refuses("<link name=\"base\"/>", R"(<link name="base"/><link name="spare"/>)", 2, "one root");
  refuses("name=\"base\"/>", "name=\"bob\"/>", 6, "already");
  refuses("\"2\"", "\"${mass}\"", 7, "xacro");
  refuses("<visual>", "<xacro:shape/><visual>", 6, "xacro");
  refuses("\"2\"", "\"2,5\"", 7, "decimal mark");
  refuses("\"2\"", "\"nan\"", 7, "finite");
  refuses("\"2\"", "\"-2\"", 7, "negative");
  refuses("\"2\"", "\"0\"", 6, "mass");
  refuses("izz=\"0\"", "izz=\"1\"", 7, "impossible");
  refuses("izz=\"0\"", "", 8, "izz");
  refuses("1 0 0", "1 0", 7, "three");
  refuses("<origin xyz", "<origin quat_xyzw=\"0 0 0 1\" xyz", 7, "quat_xyzw");
  refuses("<axis", "<orign/><axis", 4, "origin");
  refuses("damping=", "dampning=", 5, "write damping");
  refuses("0 1 0", "0 0 0", 3, "axis");
  refuses(R"(lower="-1" upper="0.5")", "", 3, "continuous");
  refuses("<dynamics", "<mimic joint=\"other\"/><dynamics", 5, "other");
  CHECK(mentions(ode::read_urdf("no such file.urdf").message(), "cannot read"));
  const std::string no_robot = ODESTEP_REFERENCE_DIR "/robots.json";
  CHECK(ode::read_urdf(no_robot).message().starts_with(no_robot + ", line "));
}

}  // namespace
}  // namespace test
