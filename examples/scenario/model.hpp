// A model of any type behind one interface, so that a new model instantiates no method again.
#pragma once

#include <odestep/core/mode_change.hpp>
#include <span>
#include <vector>

namespace odestep {
template <class Scalar, bool IsSecondOrder>
class ParsedModel;
}  // namespace odestep

namespace scenario {

class Equations;  // in equations.hpp, which brings in Eigen
using Parsed = odestep::ParsedModel<double, false>;

// A mechanical model's state is q, then v.
using State = std::span<const double>;

struct Position {
  double x = 0;
  double y = 0;
};

struct Pose {
  using Line = std::vector<Position>;

  std::vector<Position> bodies{};  // one for each coordinate; none if the model has no picture
  std::vector<Line> rods{};
  std::vector<Line> springs{};
};

enum class Energy { undefined, conserved, varying };

class Model {
 public:
  virtual ~Model() = default;

  virtual Equations& equations() = 0;
  virtual Energy energy_kind() const = 0;
  virtual double energy(double t, State y) const = 0;  // NaN where it is undefined
  // Those that typed equations name.
  virtual std::vector<double> quantities(double /*t*/, State /*y*/) const { return {}; }
  // In a run that has made these changes of mode.
  virtual std::vector<odestep::ContactForce> contact_forces(
      double /*t*/, State /*y*/, std::span<const odestep::ModeChange> /*changes*/) const {
    return {};
  }
  // The exact derivative of y' in y at time 0, column by column.
  virtual std::vector<double> jacobian(State y) const = 0;
  virtual Pose pose(State y) const = 0;
  // Of an evaluation in long double, for each component, over that of a ready model.
  virtual int relative_cost() const { return 1; }
};

}  // namespace scenario
