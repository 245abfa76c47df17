// Builds a Multibody from the links and joints of a URDF file.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "../files/bytes.hpp"
#include "../mechanisms/multibody.hpp"
#include "elements.hpp"

namespace odestep {

/// What to take from a robot's file.
struct UrdfOptions {
  bool damping = true;
  bool friction = true;
  bool limits = true;          ///< Of position.
  bool mimic = true;           ///< Without it, a joint that mimics another moves by itself.
  bool floating_base = false;  ///< With it, the root link is on a free joint, named as the link is.
};

namespace detail::urdf {

inline constexpr std::size_t most_bytes = std::size_t{16} << 20;

inline Multibody<> refused(std::string message) {
  Multibody<> robot;
  robot.refuse(std::move(message), "the robot's file has a mistake, which its message() names");
  return robot;
}

class Reader {
 public:
  static Multibody<> read(std::string_view text, const UrdfOptions& options) {
    if (text.size() > most_bytes) return refused("the file is longer than the limit of 16 MiB");
    tinyxml2::XMLDocument document;
    Reader reader(options);
    if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
      reader.in_.note(std::max(document.ErrorLineNum(), 1),
                      {"this is not well-formed XML in UTF-8 (", document.ErrorName(), ")"});
    } else if (document.RootElement() == nullptr || tag_of(*document.RootElement()) != "robot") {
      reader.in_.note(document.RootElement() != nullptr ? document.RootElement()->GetLineNum() : 1,
                      {"a URDF file is one <robot> element"});
    } else {
      reader.read_robot(*document.RootElement());
    }
    return reader.in_.mistake.empty() ? std::move(reader.robot_) : refused(reader.in_.mistake);
  }

 private:
  struct Link {
    const Element* element;
    std::string name;
    const Element* joint = nullptr;  ///< To its parent.
    std::vector<int> children{};
    int parent = -1;
    int body = ground;
    bool is_reached = false;
    bool is_impossible = false;
    bool carries_mass = false;
  };

  explicit Reader(const UrdfOptions& options) : options_(options) {}

  bool is_fine() const { return in_.mistake.empty(); }

  void read_robot(const Element& robot) {
    in_.refuse_xacro(robot);
    in_.refuse_misspelt(robot, {"link", "joint"});
    if (const Element* second = robot.NextSiblingElement())
      in_.note(*second, {"a URDF file is one <robot> element"});
    for (const Element* each : children_of(robot)) {
      if (tag_of(*each) == "link") list_link(*each);
      if (is_among(tag_of(*each),
                   {"loop_joint", "constraint", "drake:joint", "drake:ball_constraint",
                    "drake:linear_bushing_rpy", "drake:linear_spring_damper"})) {
        in_.note(*each, {"<", each->Name(), "> is not supported"});
      }
    }
    if (links_.empty()) in_.note(robot, {"the robot has no <link>"});
    for (const Element* each : children_of(robot)) {
      if (tag_of(*each) == "joint" && is_fine()) list_joint(*each);
    }
    if (is_fine()) add_bodies();
    if (is_fine()) check_inertias(robot);
    for (const Link& link : links_) {
      if (is_fine() && options_.mimic && moves(link)) add_mimic(link);
    }
  }

  void list_link(const Element& element) {
    const std::string name = in_.text(&element, "name");
    if (!link_numbers_.emplace(name, static_cast<int>(links_.size())).second)
      in_.note(element, {"there is already a link named ", in_quotes(name)});
    links_.push_back({&element, name});
  }

  int link_of(const Element& joint, std::string_view role) {
    const Element* element = in_.required_child(joint, role);
    const std::string name = in_.text(element, "link");
    const auto found = link_numbers_.find(name);
    if (found != link_numbers_.end()) return found->second;
    if (element != nullptr) in_.note(*element, {"there is no link named ", in_quotes(name)});
    return 0;
  }

  void list_joint(const Element& joint) {
    in_.refuse_misspelt(joint, {"parent", "child", "origin", "axis", "limit", "dynamics", "mimic"});
    const int parent = link_of(joint, "parent");
    const int number = link_of(joint, "child");
    const std::string name = in_.text(&joint, "name");
    if (!joint_links_.emplace(name, number).second)
      in_.note(joint, {"there is already a joint named ", in_quotes(name)});
    Link& child = links_[number];
    if (child.joint != nullptr) {
      in_.note(
          joint,
          {"the link ", in_quotes(child.name), " is also the child of the joint in line ",
           std::to_string(child.joint->GetLineNum()), "; a URDF file is a tree, with no loop"});
    }
    child.joint = &joint;
    child.parent = parent;
    links_[parent].children.push_back(number);
  }

  void add_bodies() {
    std::vector<int> waiting;
    for (int k = 0; k < std::ssize(links_); ++k) {
      if (links_[k].joint != nullptr) continue;
      if (!waiting.empty()) {
        in_.note(*links_[k].element, {"neither ", in_quotes(links_[k].name), " nor ",
                                      in_quotes(links_[waiting[0]].name),
                                      " is the child of a joint, but a tree has one root"});
      }
      waiting.push_back(k);
    }
    while (!waiting.empty() && is_fine()) {
      order_.push_back(waiting.back());
      Link& link = links_[waiting.back()];
      waiting.pop_back();
      add_body(link);
      waiting.insert(waiting.end(), link.children.rbegin(), link.children.rend());
    }
    for (const Link& link : links_) {
      if (!link.is_reached && link.joint != nullptr)
        in_.note(*link.joint, {"no way leads from ", in_quotes(link.name),
                               " to a root; the joints form a loop"});
    }
  }

  void add_body(Link& link) {
    const Joint<> base{options_.floating_base ? JointType::free : JointType::fixed, link.name};
    const Joint<> joint = link.joint != nullptr ? read_joint(*link.joint) : base;
    const Body<> body = read_body(*link.element);
    link.is_reached = true;
    link.carries_mass = body.mass != 0 || !body.inertia.isZero(0);
    link.is_impossible = spatial::fault_of_inertia(spatial::Inertia<double>::central(
                             body.mass, spatial::from_eigen(body.inertia))) != nullptr;
    link.body = robot_.add(link.joint != nullptr ? links_[link.parent].body : ground, joint, body);
    if (const char* reason = robot_.parts().fault)
      in_.note(link.joint != nullptr ? *link.joint : *link.element, {reason});
  }

  /// Roll about x, pitch about y and yaw about z, all fixed. A right angle gives exact zeros.
  spatial::Frame<double> read_origin(const Element* parent) {
    const Element* origin = in_.child(parent, "origin");
    in_.allow_only(origin, {"xyz", "rpy"});
    const Vec<double, 3> angles = in_.numbers<3>(origin, "rpy", vec(0, 0, 0));
    spatial::Frame<double> frame{
        .origin = spatial::from_eigen(in_.numbers<3>(origin, "xyz", vec(0, 0, 0)))};
    for (int k = 0; k < 3; ++k) {
      const auto rounded = [&](double x) {
        return abs(x) < epsilon<double> * min(abs(angles[k]), 8.0) ? 0 : x;
      };
      auto turn = spatial::Matrix<double>::diagonal(rounded(cos(angles[k])));
      turn[k][k] = 1;
      turn[(k + 2) % 3][(k + 1) % 3] = rounded(sin(angles[k]));
      turn[(k + 1) % 3][(k + 2) % 3] = -rounded(sin(angles[k]));
      frame.rotation = turn * frame.rotation;
    }
    return frame;
  }

  Body<> read_body(const Element& link) {
    in_.refuse_misspelt(link, {"inertial"});
    for (const char* tag : {"mass", "origin"}) {
      if (const Element* stray = in_.child(&link, tag))
        in_.note(*stray, {"<", tag, "> belongs within <inertial>"});
    }
    const Element* inertial = in_.child(&link, "inertial");
    if (inertial == nullptr) return {};
    in_.refuse_misspelt(*inertial, {"origin", "mass", "inertia"});
    const double mass = in_.number(in_.required_child(*inertial, "mass"), "value");
    const Element* inertia = in_.required_child(*inertial, "inertia");
    spatial::Matrix<double> moments;
    for (int i = 0; i < 3; ++i) {
      for (int j = i; j < 3; ++j)
        moments[i][j] = in_.number(inertia, std::string{'i', "xyz"[i], "xyz"[j]});
    }
    const auto [rotation, centre] = read_origin(inertial);
    return {mass, to_eigen(centre),
            to_eigen((rotation * moments.mirrored() * rotation.transposed()).mirrored())};
  }

  Joint<> read_joint(const Element& element) {
    const std::string type = lower_case(in_.text(&element, "type"));
    const auto [rotation, origin] = read_origin(&element);
    Joint<> joint{JointType::fixed, in_.text(&element, "name"), to_eigen(origin),
                  to_eigen(rotation)};
    if (type == "fixed") return joint;
    if (!is_among(type, {"revolute", "continuous", "prismatic", "floating"})) {
      in_.note(
          element,
          {"a joint of type ", in_quotes(type),
           " is not supported; the types are revolute, continuous, prismatic, fixed and floating"});
    }
    joint.type = type == "prismatic"  ? JointType::prismatic
                 : type == "floating" ? JointType::free
                                      : JointType::revolute;
    const Element* dynamics = in_.child(&element, "dynamics");
    in_.refuse_misspelt_attributes(dynamics, {"damping", "friction"});
    for (const char* name : {"stiffness", "spring_stiffness", "armature"}) {
      if (in_.number(dynamics, name, 0) != 0)
        in_.note(*dynamics, {"the attribute ", name, " is not supported"});
    }
    if (options_.damping) joint.damping = in_.number(dynamics, "damping", 0);
    if (options_.friction) joint.friction = in_.number(dynamics, "friction", 0);
    if (joint.damping < 0) in_.note(*dynamics, {"a joint's damping must not be negative"});
    if (joint.type == JointType::free) return joint;

    const Element* axis = in_.child(&element, "axis");
    in_.allow_only(axis, {"xyz"});
    joint.axis = in_.numbers<3>(axis, "xyz", vec(1, 0, 0));
    if (!options_.limits || type == "continuous") return joint;
    const Element* limit = in_.child(&element, "limit");
    in_.allow_only(limit, {"lower", "upper", "effort", "velocity", "acceleration", "deceleration",
                           "jerk", "drake:acceleration"});
    // The format would lock it at zero, which is seldom meant.
    if (in_.attribute(limit, "lower") == nullptr && in_.attribute(limit, "upper") == nullptr) {
      in_.note(element,
               {"a ", type, R"( joint needs <limit lower="..." upper="...">)",
                type == "revolute" ? "; one that turns freely has the type continuous" : ""});
    }
    joint.lower = in_.number(limit, "lower", 0);
    joint.upper = in_.number(limit, "upper", 0);
    return joint;
  }

  bool moves(const Link& link) const { return robot_.joint(link.body).type != JointType::fixed; }

  /// Links on fixed joints have been merged. Where that is impossible, a link that is so by itself
  /// is named.
  void check_inertias(const Element& robot) {
    for (const bool only_impossible : {true, false}) {
      for (const Link& link : links_) {
        const int moving = robot_.marker_of(link.body).link;
        if (moving == spatial::no_link) continue;
        const char* reason = fault_of_inertia(robot_.parts().links[moving].inertia);
        if (reason == nullptr || (only_impossible && !link.is_impossible)) continue;
        const Element* inertial = in_.child(link.element, "inertial");
        in_.note(inertial != nullptr ? *inertial : *link.element,
                 {"in the link ", in_quotes(link.name), ", ", reason});
      }
    }
    for (auto k = std::ssize(order_) - 1; k >= 0; --k) {
      const Link& link = links_[order_[k]];
      if (link.parent >= 0 && link.carries_mass) links_[link.parent].carries_mass = true;
      if (!link.carries_mass && moves(link))
        in_.note(*link.element,
                 {"the link ", in_quotes(link.name),
                  " can move, but neither it nor any that it carries has an <inertial> with mass"});
    }
    if (const char* reason = robot_.check()) in_.note(robot, {reason});
  }

  void add_mimic(const Link& link) {
    const Element* mimic = in_.child(link.joint, "mimic");
    if (mimic == nullptr) return;
    in_.allow_only(mimic, {"joint", "multiplier", "offset"});
    const std::string name = in_.text(mimic, "joint");
    const auto leader = joint_links_.find(name);
    if (leader == joint_links_.end())
      return in_.note(*mimic, {"there is no joint named ", in_quotes(name)});
    robot_.couple(link.body, links_[leader->second].body, in_.number(mimic, "multiplier", 1),
                  in_.number(mimic, "offset", 0));
    if (const char* reason = robot_.parts().fault) in_.note(*mimic, {reason});
  }

  UrdfOptions options_;
  Elements in_;
  Multibody<> robot_;
  std::vector<Link> links_;
  std::vector<int> order_;  // each after its parent
  std::unordered_map<std::string, int> link_numbers_;
  std::unordered_map<std::string, int> joint_links_;
};

}  // namespace detail::urdf

/// The robot that this text describes, under a gravity of 9.81 along -z. Each link is a body, which
/// `find` gives by its joint's name. After a mistake the result is not `ok()`, and its `message()`
/// has the line.
inline Multibody<> parse_urdf(std::string_view text, const UrdfOptions& options = {}) {
  return detail::urdf::Reader::read(text, options);
}

/// The same from a file, which the message then names.
inline Multibody<> read_urdf(const std::filesystem::path& path, const UrdfOptions& options = {}) {
  std::string text;
  if (const auto error = detail::files::read_bytes(path, detail::urdf::most_bytes, text)) {
    return detail::urdf::refused(detail::files::cannot_read(path, error));
  }
  Multibody<> robot = parse_urdf(text, options);
  if (robot.ok()) return robot;
  const std::string cause = robot.message();
  return detail::urdf::refused(path.string() + (cause.starts_with("line ") ? ", " : ": ") + cause);
}

}  // namespace odestep
