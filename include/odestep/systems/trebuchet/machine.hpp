// A trebuchet's measurements, and the three models that follow from them.
#pragma once

#include <numbers>
#include <optional>

#include "../parameters.hpp"
#include "linkage.hpp"

namespace odestep {
namespace detail {

/// A spinning ball in the wind. q = (x, y), and with the wind u that the ball feels,
/// a = drag |u| u + magnus (-u_y, u_x) - (0, g).
template <class P = double>
struct Flight {
  static constexpr bool generic = true;
  static constexpr bool smooth = true;
  const char* fault;  ///< Of the machine that these numbers came from.
  P m2, g;
  P drag;    ///< rho Cd pi r^2 / (2 m2)
  P magnus;  ///< rho pi r^3 spin / (2 m2)
  P wind_x, wind_y;

  static constexpr Index size() { return 2; }
  ODESTEP_HOST_DEVICE const char* check() const { return fault; }

  template <class Time, class Q, class V>
  ODESTEP_INLINE auto acceleration(const Time&, const Q&, const V& v) const {
    using T = ScalarOf<V>;
    const T ux = as<T>(wind_x) - v[0];
    const T uy = as<T>(wind_y) - v[1];
    const T resistance = as<T>(drag) * sqrt(ux * ux + uy * uy);
    return vec(resistance * ux - as<T>(magnus) * uy,
               resistance * uy + (as<T>(magnus) * ux - as<T>(g)));
  }

  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = ScalarOf<Q>;
    return as<T>(m2) * ((v[0] * v[0] + v[1] * v[1]) / 2 + as<T>(g) * q[1]);
  }

  auto positions(const auto& q) const { return vec(q[0], q[1]); }
};

}  // namespace detail

/// Whether the ground holds a trebuchet's projectile up at the start.
enum class TrebuchetGround {
  slide,  ///< The projectile slides without friction until it lifts off.
  none,   ///< It hangs free, and may pass below y = 0.
};

/// When a trebuchet's sling lets go.
enum class ReleaseRule {
  velocity,  ///< When its velocity has come down to the release angle, above the pivot.
  sling,     ///< When the sling stands at the release angle above the backward horizontal.
};

/// A trebuchet's dimensions, its release and the air that it throws through.
/// In SI units and radians. The defaults are a siege engine.
template <class P = double>
struct Trebuchet {
  P m1 = 2000;  ///< The counterweight.
  P m2 = 15;    ///< The projectile.
  P mb = 100;   ///< The beam.
  P ms = 0;     ///< The pouch.
  P l1 = 1.2;   ///< The short arm.
  P l2 = 5.7;   ///< The long arm.
  P l3 = 4;     ///< The pivot's height.
  P l4 = 1.4;   ///< The counterweight's link.
  P l5 = 5;     ///< The sling.
  /// The beam's centre along the long arm, and its inertia about the pivot. By default it is
  /// uniform.
  std::optional<P> lb{};
  std::optional<P> Ib{};
  P g = 9.81;
  P e = 0.5;  ///< Restitution, where the sling or the link strikes the beam.
  TrebuchetGround ground = TrebuchetGround::slide;
  ReleaseRule release_rule = ReleaseRule::velocity;
  P release_angle = std::numbers::pi / 4;
  P rho = 1.225;         ///< The air's density.
  P Cd = 0.5;            ///< The projectile's drag coefficient.
  std::optional<P> r{};  ///< The projectile's radius; by default a stone's of 2500 kg/m^3.
  P wind_speed = 0;
  P wind_angle = 0;  ///< Where it blows to, counter-clockwise from the direction of the throw.
  P spin = 0;        ///< Positive for topspin.

  /// The scale model that P. Maleika built and fired.
  static Trebuchet scale_model() {
    return {.m1 = 16.1,
            .m2 = 0.121,
            .mb = 5,
            .l1 = 0.298,
            .l2 = 0.882,
            .l3 = 0.529,
            .l4 = 0.25,
            .l5 = 0.98,
            .release_angle = 40 * std::numbers::pi / 180};
  }

  /// As Barmaz, Martelli and Piguet simulated it: the beam is a point mass, the pouch weighs 0.1
  /// kg, there is no ground, and the sling's angle sets the release.
  Trebuchet with_report_conventions() const {
    Trebuchet machine = *this;
    machine.Ib = mb * beam_centre() * beam_centre();
    machine.ms = 0.1;
    machine.ground = TrebuchetGround::none;
    machine.release_rule = ReleaseRule::sling;
    return machine;
  }

  /// `lb`, or else that of a uniform beam.
  P beam_centre() const { return lb.value_or((l2 - l1) / 2); }
  /// `Ib`, or else that of a uniform beam.
  P beam_inertia() const {
    return Ib.value_or(mb * (beam_centre() * beam_centre() + (l1 + l2) * (l1 + l2) / 12));
  }
  /// `r`, or else that of a stone of the projectile's mass.
  P radius() const {
    using math::cbrt;
    return r ? *r : cbrt(3 * m2 / (4 * std::numbers::pi * 2500));
  }

  /// How far the counterweight can fall.
  P drop() const { return l1 * (1 + l3 / l2); }

  /// The range at 45 degrees in a vacuum, had the projectile all the energy of that fall.
  P range_bound() const { return 2 * m1 / m2 * drop(); }

  /// Why the parameters are refused, or null.
  const char* check() const {
    using detail::are_finite, detail::is_positive, math::all;
    if (!is_positive(m1)) return "the counterweight's mass m1 must be positive and finite";
    if (!is_positive(m2)) return "the projectile's mass m2 must be positive and finite";
    if (!is_positive(mb)) return "the beam's mass mb must be positive and finite";
    if (!all(ms >= 0) || !are_finite(ms))
      return "the pouch's mass ms must be finite and not negative";
    if (!is_positive(l1)) return "the short arm's length l1 must be positive and finite";
    if (!is_positive(l2)) return "the long arm's length l2 must be positive and finite";
    if (!is_positive(l3)) return "the pivot's height l3 must be positive and finite";
    if (!is_positive(l4)) return "the link's length l4 must be positive and finite";
    if (!is_positive(l5)) return "the sling's length l5 must be positive and finite";
    for (const P& size : {m1, m2, mb, l1, l2, l3, l4, l5}) {
      if (!all(size >= 1e-9 && size <= 1e9)) return "masses and lengths must be from 1e-9 to 1e9";
    }
    if (!all(l3 < l2)) return "the beam's tip cannot reach the ground: l3 must be less than l2";
    if (!all(beam_centre() >= -l1 && beam_centre() <= l2))
      return "the beam's centre lb must be from -l1 to l2";
    const P least_inertia = mb * beam_centre() * beam_centre() * (1 - 1e-6);
    if (!is_positive(beam_inertia()) || !all(beam_inertia() >= least_inertia)) {
      return "the beam's inertia Ib must be positive, finite and at least mb lb^2";
    }
    if (!is_positive(g)) return "g must be positive and finite";
    if (!all(e >= 0 && e <= 1)) return "the restitution e must be from 0 to 1";
    if (!all(release_angle >= -std::numbers::pi && release_angle <= std::numbers::pi)) {
      return "release_angle is in radians, from -pi to pi";
    }
    if (!all(rho >= 0 && Cd >= 0) || !are_finite(rho, Cd))
      return "rho and Cd must be finite and not negative";
    if (r && !is_positive(*r)) return "the projectile's radius r must be positive and finite";
    return are_finite(wind_speed, wind_angle, spin)
               ? nullptr
               : "wind_speed, wind_angle and spin must be finite";
  }

  /// At rest, with the beam's tip on the ground, the sling laid flat and the counterweight plumb.
  Vec<P, 6> start() const {
    using math::asin;
    const P dip = asin(l3 / l2);
    return vec(std::numbers::pi / 2 + dip, dip, std::numbers::pi / 2 - dip, 0, 0, 0);
  }

  /// A mass-matrix model in (alpha, beta, gamma), without the ground and the stops.
  detail::Linkage<3, P> loaded() const {
    return {check(), m1, m2 + ms, mb, l1, l2, l3, l4, l5, beam_centre(), beam_inertia(), g};
  }

  /// The same after the release, in (alpha, gamma).
  detail::Linkage<2, P> unloaded() const {
    return {check(), m1, P(0), mb, l1, l2, l3, l4, l5, beam_centre(), beam_inertia(), g};
  }

  /// A second-order model of the projectile's (x, y).
  detail::Flight<P> flight() const {
    using math::sincos;
    const P size = radius();
    const P air = rho * std::numbers::pi * size * size / (2 * m2);
    const auto wind = sincos(wind_angle);
    return {
        check(), m2, g, air * Cd, air * size * spin, wind_speed * wind.cos, wind_speed * wind.sin};
  }
};

}  // namespace odestep
