// The classic fixed-step methods.
#pragma once

#include "explicit_stepper.hpp"

namespace odestep {

/// Order 1 at a fixed step: y + h f(t, y).
struct Euler {
  static constexpr Tableau<1> tableau{.order = 1, .b = {1}};
};

/// The explicit trapezoid rule.
struct Heun {
  static constexpr Tableau<2> tableau{.order = 2, .c = {0, 1}, .a = {{}, {1}}, .b = {0.5, 0.5}};
};

/// The explicit midpoint rule.
struct Midpoint {
  static constexpr Tableau<2> tableau{.order = 2, .c = {0, 0.5}, .a = {{}, {0.5}}, .b = {0, 1}};
};

/// The classic Runge-Kutta method: order 4 in 4 evaluations, at a fixed step.
struct Rk4 {
  static constexpr Tableau<4> tableau{.order = 4,
                                      .c = {0, 0.5, 0.5, 1},
                                      .a = {{}, {0.5}, {0, 0.5}, {0, 0, 1}},
                                      .b = {1.0L / 6, 1.0L / 3, 1.0L / 3, 1.0L / 6}};
};

// The rest are for mechanical models. All keep their order when the force depends on velocity.

/// Order 1 at a fixed step, for mechanical models.
/// v first, then q with the new v. Symplectic where the acceleration depends on q alone.
struct SemiImplicitEuler {
  static constexpr Tableau<1> tableau{.order = 1, .b = {1}, .bq = {1}};
};

/// Order 1 at a fixed step, for mechanical models. Exact for a constant acceleration.
struct NystromEuler {
  static constexpr Tableau<1> tableau{.order = 1, .b = {1}, .bq = {0.5}};
};

/// Order 2 in 2 evaluations, at a fixed step, for mechanical models.
struct NystromHeun {
  static constexpr Tableau<2> tableau{.order = 2,
                                      .c = {0, 1},
                                      .a = {{}, {1}},
                                      .b = {0.5, 0.5},
                                      .aq = {{}, {0.5}},
                                      .bq = {0.25, 0.25}};
};

/// Order 4 in 4 evaluations, at a fixed step, for mechanical models.
struct Nystrom4 {
  static constexpr Tableau<4> tableau{.order = 4,
                                      .c = {0, 0.5, 0.5, 1},
                                      .a = {{}, {0.5}, {0, 0.5}, {0, 0, 1}},
                                      .b = {1.0L / 6, 1.0L / 3, 1.0L / 3, 1.0L / 6},
                                      .aq = {{}, {0.125}, {0.125}, {0, 0, 0.5}},
                                      .bq = {1.0L / 6, 1.0L / 6, 1.0L / 6, 0}};
};

}  // namespace odestep
