#include "cli/robot.hpp"

#include <algorithm>
#include <cctype>
#include <odestep/compile/record_mechanism.hpp>
#include <odestep/files/printable.hpp>
#include <odestep/text/parsed_model.hpp>
#include <odestep/urdf/read_urdf.hpp>
#include <string>
#include <utility>
#include <vector>

#include "scenario/equations.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

using Robot = odestep::Multibody<>;
using RobotEquations = odestep::detail::ParsedEquations;
using TreeContact = odestep::detail::spatial::TreeContact<double>;

// A name heads a column of a table, and follows --set and --plot.
bool can_be_key(const std::string& name) {
  const bool starts_as_formula = std::string_view("+-@").find(name[0]) != std::string_view::npos;
  return name.size() <= 200 && odestep::detail::files::escaped(name) == name &&
         !starts_as_formula && name.find_first_of(",;='[]") == std::string::npos && name != "t" &&
         name != "energy";
}

std::vector<std::string> component_names(const Robot& robot) {
  std::vector<std::string> names(robot.size());
  for (int body = 0; body < robot.body_count(); ++body) {
    const auto& joint = robot.joint(body);
    if (joint.type == odestep::JointType::fixed) continue;
    std::vector<std::string> q{""};
    std::vector<std::string> v{"'"};
    if (joint.type == odestep::JointType::free) {
      q = {".x", ".y", ".z", ".qw", ".qx", ".qy", ".qz"};
      v = {".x'", ".y'", ".z'", ".wx", ".wy", ".wz"};
    }
    for (std::size_t k = 0; k < q.size(); ++k) names[robot.q_index(body) + k] = joint.name + q[k];
    for (std::size_t k = 0; k < v.size(); ++k) names[robot.v_index(body) + k] = joint.name + v[k];
  }
  return names;
}

// A joint that mimics another starts where that one puts it.
odestep::detail::Program setup_of(const Robot& robot) {
  using odestep::detail::Expression;
  odestep::detail::Recording recording;
  const odestep::Vec<double> usual = robot.start();
  std::vector<Expression> starts(usual.size());
  const auto set = [&](int i, const Expression& otherwise) {
    starts[i] = select(recording.input(1, i) == 0, otherwise, recording.input(0, i));
  };
  for (int i = 0; i < usual.size(); ++i) set(i, usual[i]);
  robot.parts().follow_leaders([&](int i) { return starts[i]; }, set);
  for (int i = 0; i < usual.size(); ++i) recording.output(0, i, starts[i]);
  return recording.finish();
}

std::vector<std::vector<scenario::SpacePoint>> linkage_of(const Robot& robot,
                                                          scenario::State state) {
  namespace spatial = odestep::detail::spatial;
  spatial::ArticulatedBodies<double> bodies;
  robot.parts().move(bodies, state.data());
  const auto place = [&](int body) {
    const auto [x, y, z] =
        spatial::Tree<double>::motion_of(robot.marker_of(body), bodies).frame.origin;
    return scenario::SpacePoint{x, y, z};
  };
  std::vector<std::vector<scenario::SpacePoint>> lines;
  std::vector<bool> is_leaf(robot.parts().links.size(), true);
  for (int body = 0; body < robot.body_count(); ++body) {
    if (robot.parent(body) == odestep::ground) continue;
    lines.push_back({place(robot.parent(body)), place(body)});
    const int link = robot.marker_of(robot.parent(body)).link;
    if (link != spatial::no_link) is_leaf[link] = false;
  }
  // A last link would not show, so it reaches to its centre of mass.
  for (int link = 0; link < std::ssize(is_leaf); ++link) {
    const auto& inertia = robot.parts().links[link].inertia;
    if (!is_leaf[link] || inertia.mass() <= 0) continue;
    const spatial::Frame<double> frame = bodies.motion(link).frame;
    const auto [x, y, z] = frame.point((1 / inertia.mass()) * inertia.first_moment());
    lines.push_back({{frame.origin.x, frame.origin.y, frame.origin.z}, {x, y, z}});
  }
  return lines;
}

}  // namespace

scenario::Expected<scenario::Scenario> read_robot(std::string_view text) {
  const Robot robot = odestep::parse_urdf(text);
  if (!robot.ok()) return scenario::Error{robot.message()};
  for (int body = 0; body < robot.body_count(); ++body) {
    const auto& joint = robot.joint(body);
    if (joint.type != odestep::JointType::fixed && !can_be_key(joint.name)) {
      return scenario::Error{"a joint cannot be named " + scenario::in_quotes(joint.name) +
                             " here; a name is not t or energy, and has none of , ; = ' \" [ ]"};
    }
  }

  const auto& tree = robot.parts();
  const odestep::Vec<double> none = odestep::Vec<double>::Zero(robot.size());
  auto equations = std::make_shared<RobotEquations>();
  equations->first_order = odestep::detail::record_tree(
      [&](const auto&) { return tree; },
      odestep::detail::CompilePoint<odestep::Dynamic, odestep::Dynamic>{robot.start(), none});
  if (const auto failure = equations->first_order->failure) return scenario::Error{failure.reason};
  equations->first_order->find_switches();
  equations->unknowns = component_names(robot);
  for (int i = 0; i < robot.size(); ++i) {
    const std::string& name = equations->unknowns[i];
    equations->constants.push_back({name + "(0)", {}});
    const RobotEquations::Key key{RobotEquations::Key::unknown, i};
    if (!equations->keys.emplace(odestep::detail::key_of(name), key).second)
      return scenario::Error{"two joints have names that read as " + scenario::in_quotes(name)};
  }
  for (const TreeContact& contact : tree.contacts) {
    constexpr const char* kinds[]{"lower limit", "upper limit", "friction"};
    const std::string& joint = equations->unknowns[tree.links[contact.at.link].position];
    equations->contacts.push_back(joint + ", " + kinds[contact.kind]);
  }
  equations->setup = setup_of(robot);
  equations->positions = 2 * robot.position_count() == robot.size() ? robot.position_count() : 0;
  equations->first_algebraic = robot.size();
  equations->energy = equations->first_order->energy;
  equations->has_energy = true;
  equations->conserves_energy =
      tree.contacts.empty() &&
      std::ranges::all_of(tree.links, [](const auto& link) { return link.damping == 0; });

  return scenario::typed_scenario(scenario::Parsed::set_up(equations, none, none), "",
                                  [robot](scenario::State y) { return linkage_of(robot, y); });
}

}  // namespace cli
