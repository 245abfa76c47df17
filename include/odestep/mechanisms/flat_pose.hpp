// The accelerations beside a flat pose. At a distance p from it, rounding puts q off its branch by
// eps / p, and the accelerations by eps / p^3, so that steps would shrink to nothing on their way
// there. Along the branch they are smooth, and so they are interpolated from either side.
#pragma once

#include <array>
#include <vector>

#include "constraint_solver.hpp"

namespace odestep::detail {

template <class T>
class FlatPose {
  using Real = FloatOf<T>;

 public:
  /// The solver has projected and evaluated y.
  FlatPose(ConstraintSolver<T>& solver, const ConstraintMemory& memory, const T* y)
      : solver_(solver), memory_(memory), y_(y) {}

  /// Changes a by no more than its rounding error, so a force with a narrow feature stays whole.
  void interpolate(T* a) {
    const Real distance = max(solver_.last_pivot, solver_.weak_pivot());
    const Real speed = solver_.largest(velocities(), solver_.width());
    const Real extent = solver_.extent();
    if (!(distance < clear_pivot() / 2 && speed > 0 && extent > 0)) return;

    const Real longest = 16 * clear_pivot() * (solver_.mechanism->is_tree ? 1 : extent) / speed;
    Real time = longest / 16;
    std::vector<T> inner;
    Real pivot = mean_beside(time, inner);
    for (int tries = 0; !(16 * abs(pivot - clear_pivot()) < clear_pivot()); ++tries) {
      time *= clear_pivot() / pivot;
      // A pivot that stays small comes from no flat pose.
      if (tries == 4 || !(time <= longest)) return;
      pivot = mean_beside(time, inner);
    }
    std::vector<T> middle;
    std::vector<T> outer;
    if (!(mean_beside(2 * time, middle) > pivot && mean_beside(3 * time, outer) > pivot)) return;

    const Real length = speed * time / pivot;
    const Real size = speed * speed / length + distance * solver_.largest(a, solver_.width());
    const Real rounding =
        256 * epsilon<T> * max(extent / length, Real(1)) * size / (distance * distance * distance);
    for (Index i = 0; i < solver_.width(); ++i) {
      inner[i] = (15 * inner[i] - 6 * middle[i] + outer[i]) / 10;
      if (!(abs(value_of(inner[i] - a[i])) <= rounding)) return;
    }
    std::copy(inner.begin(), inner.end(), a);
  }

 private:
  /// The distance at which the rounding error is about that of the interpolation.
  static Real clear_pivot() { return pow(Real(epsilon<T>), 1 / Real(9)) / 4; }

  const T* velocities() const { return y_ + solver_.mechanism->sizes.positions; }

  /// Of the accelerations so long before and after. Returns the mean pivot there, or 0.
  Real mean_beside(Real time, std::vector<T>& mean) {
    AnyMechanism<T>& mechanism = *solver_.mechanism;
    std::vector<T> change(solver_.width());
    mean.assign(solver_.width(), T(0));
    Real pivot = 0;
    for (const Real way : std::array{-time, time}) {
      // Along the tangent and then along the chord, since a long projection would go astray here.
      solver_.move_to(mechanism, memory_, T(solver_.t), y_);
      for (int pass = 0; pass < 2; ++pass) {
        for (Index i = 0; i < solver_.width(); ++i)
          change[i] = (velocities()[i] + solver_.velocities()[i]) * (way / 2);
        solver_.move_to(mechanism, memory_, T(solver_.t), y_);
        mechanism.displace(solver_.y.data(), change.data());
        if (solver_.project(NoContacts{})) return 0;
      }
      if (solver_.evaluate()) return 0;
      add_multiple(mean.data(), T(Real(0.5)), solver_.accelerations.data(), solver_.width());
      pivot += solver_.last_pivot / 2;
    }
    return pivot;
  }

  ConstraintSolver<T>& solver_;
  const ConstraintMemory& memory_;
  const T* y_;
};

}  // namespace odestep::detail
