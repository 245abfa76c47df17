// Pinocchio's templates, compiled here with our flags, and with its fastest joints: those along z.
#include "peers/pinocchio_dynamics.hpp"

#include <pinocchio/algorithm/aba.hpp>
#include <pinocchio/multibody/model.hpp>
#include <string>

namespace bench::robots {
namespace {

using ByRows = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;

pinocchio::Model pinocchio_model(const std::vector<Link>& links) {
  pinocchio::Model model;
  for (const Link& link : links) {
    const pinocchio::SE3 placement(Eigen::Matrix3d(ByRows(link.rotation.data())),
                                   Eigen::Vector3d(link.origin.data()));
    const pinocchio::JointModel joint = link.slides
                                            ? pinocchio::JointModel(pinocchio::JointModelPZ())
                                            : pinocchio::JointModel(pinocchio::JointModelRZ());
    const auto index =
        model.addJoint(link.parent + 1, joint, placement, std::to_string(model.njoints));
    model.appendBodyToJoint(index,
                            pinocchio::Inertia(link.mass, Eigen::Vector3d(link.centre.data()),
                                               Eigen::Matrix3d(ByRows(link.inertia.data()))));
  }
  return model;
}

}  // namespace

std::vector<Workload> pinocchio_sides(const std::vector<Link>& links, const Table& states) {
  const pinocchio::Model model = pinocchio_model(links);
  const Eigen::VectorXd none = Eigen::VectorXd::Zero(model.nv);
  std::vector<std::array<Eigen::VectorXd, 2>> inputs;
  for (const Numbers& y : states) {
    inputs.push_back({Eigen::VectorXd::Map(y.data(), model.nv),
                      Eigen::VectorXd::Map(y.data() + model.nv, model.nv)});
  }
  std::vector<Workload> sides;
  for (const auto convention : {pinocchio::Convention::LOCAL, pinocchio::Convention::WORLD}) {
    sides.push_back(
        map_workload(inputs, none,
                     [=, data = pinocchio::Data(model)](const auto& y, Eigen::VectorXd& a) mutable {
                       a = pinocchio::aba(model, data, y[0], y[1], none, convention);
                     }));
  }
  return sides;
}

}  // namespace bench::robots
