// What the law of a spring with a memory gives, and the checks that the ready laws share.
#pragma once

#include <cmath>
#include <concepts>

namespace odestep {

/// A spring's force at some deformation, and its slope there.
struct SpringForce {
  double force = 0;
  double tangent = 0;
};

/// The deformations between which a spring can move to and fro and keep no trace of it.
struct ElasticRange {
  double low = 0;
  double high = 0;
};

namespace detail {

template <class Law>
concept SpringLaw = std::copyable<Law> && requires(Law& law, const Law& committed, double d) {
  { committed.trial(d) } -> std::same_as<SpringForce>;
  law.commit(d);
  static_cast<double>(committed.yield_displacement);
};

inline const char* check_stiffness(double k) {
  return k > 0 && std::isfinite(k) ? nullptr
                                   : "a spring's stiffness must be positive and finite; it is the "
                                     "slope that trial(0) gives";
}

inline const char* check_yield_displacement(double dy) {
  return dy > 0 && std::isfinite(dy) ? nullptr : "a yield displacement must be positive and finite";
}

inline const char* check_hardening(double r) {
  return r >= 0 && r <= 1 ? nullptr : "the hardening ratio must be from 0 to 1";
}

}  // namespace detail
}  // namespace odestep
