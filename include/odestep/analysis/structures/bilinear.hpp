// Springs that yield at a sharp corner. The force is k (r d + (1 - r) e), where the elastic part e
// follows the deformation d, but never leaves [-dy, dy].
#pragma once

#include <algorithm>

#include "spring_law.hpp"

namespace odestep {

/// The law of a bilinear spring with kinematic hardening.
class Bilinear {
 public:
  /// The slope is k up to the deformation dy, and r k beyond it, with r from 0 to 1.
  Bilinear(double k, double dy, double r) : stiffness(k), yield_displacement(dy), hardening(r) {}

  double stiffness;
  double yield_displacement;
  double hardening;

  /// Why the parameters are refused, or null.
  const char* check() const { return detail::check_hardening(hardening); }

  /// The force after a move straight from the committed deformation to d.
  SpringForce trial(double d) const {
    const double unbounded = d - plastic_;
    const double e = std::clamp(unbounded, -yield_displacement, yield_displacement);
    return {stiffness * (hardening * d + (1 - hardening) * e),
            e == unbounded ? stiffness : hardening * stiffness};
  }

  /// Makes that move.
  void commit(double d) {
    plastic_ = std::clamp(plastic_, d - yield_displacement, d + yield_displacement);
  }

  /// It is always 2 dy wide.
  ElasticRange elastic_range() const {
    return {plastic_ - yield_displacement, plastic_ + yield_displacement};
  }

 private:
  double plastic_ = 0;  // d - e
};

/// The law of an elastic-perfectly plastic spring.
class ElasticPlastic : public Bilinear {
 public:
  /// The slope is k, and the force never exceeds k dy.
  ElasticPlastic(double k, double dy) : Bilinear(k, dy, 0) {}
};

}  // namespace odestep
