// The n-pendulum: point masses on massless rods, hung in series from the origin. q_k is rod k's
// angle from the downward vertical, counter-clockwise, never wrapped.
//
// Its accelerations take O(n) work by way of the rod tensions. With u_k the tension in rod k per
// unit of its mass, r_k = m_k / m_{k-1}, and s_k, c_k the sine and cosine of q_k - q_{k-1},
//
//   -c_k u_{k-1} + (1 + r_k) u_k - c_{k+1} r_{k+1} u_{k+1} = l_k v_k^2
//   l_k a_k = s_{k+1} r_{k+1} u_{k+1} - s_k u_{k-1}
//
// where gravity enters as a rod above the first: q_{-1} = 0, u_{-1} = g, r_0 = 0. Eliminating
// downward with the leading minors D_k rather than the pivots D_k / D_{k-1} keeps every division
// off the chain of operations that wait for each other:
//
//   D_k = (1 + r_k) D_{k-1} - r_k c_k^2 D_{k-2},   z_k = D_{k-1} l_k v_k^2 + c_k z_{k-1}
//   D_k u_k = z_k + D_{k-1} c_{k+1} r_{k+1} u_{k+1}
#pragma once

#include <limits>

#include "parameters.hpp"
#include "pendulum_mass_matrix.hpp"

namespace odestep {

/// Point masses on massless rods, hung in series. q_i is rod i's angle from the downward vertical.
template <int Size = Dynamic, class P = double>
class Pendulum {
  using Links = Vec<P, Size>;

 public:
  static constexpr bool generic = true;
  static constexpr bool smooth = true;

  P g;  ///< m/s^2

  /// Masses in kg and lengths in m, from the top down.
  Pendulum(const Links& m, const Links& l, const std::type_identity_t<P>& gravity = 9.81)
      : g(gravity), m_(m), l_(l), ratio_(m), inverse_length_(l) {
    for (Index k = 0; m.size() == l.size() && k < size(); ++k) derive(k);
  }

  /// The number of links.
  ODESTEP_INLINE Index size() const { return m_.size(); }
  /// The masses, from the top down.
  ODESTEP_INLINE const Links& m() const { return m_; }
  /// The rods' lengths, from the top down.
  ODESTEP_INLINE const Links& l() const { return l_; }

  /// Changes link k, which must exist. Allocates nothing.
  void set_link(Index k, const P& mass, const P& length) {
    m_[k] = mass;
    l_[k] = length;
    derive(k);
    if (k + 1 < size()) derive(k + 1);
  }

  /// Why the parameters are refused, or null.
  ODESTEP_HOST_DEVICE const char* check() const { return detail::check_links(m_, l_, g); }

  /// @private
  template <class T>
  struct Workspace {
    Vec<T, Size> sines, cosines;
    Vec<T, Size> tension;  ///< Per unit mass.
    Vec<T, Size> coupling;
  };

  /// @private
  template <class T>
  ODESTEP_HOST_DEVICE Workspace<T> workspace() const {
    const auto unset = detail::unset_vector<Vec<T, Size>>(size());
    return {unset, unset, unset, unset};
  }

  /// Fills a with q'', from the rods' tensions, in O(n).
  template <class Time, class T, int N>
  ODESTEP_INLINE void acceleration(const Time&, const Vec<T, N>& q, const Vec<T, N>& v,
                                   Vec<T, N>& a, Workspace<T>& work) const {
    static_assert(detail::sizes_can_match(N, Size),
                  "odestep: the state must have one angle and one rate for each link");
    if constexpr (detail::is_short(Size)) {
      Workspace<T> in_registers;
      accelerate(q, v, a, in_registers);
    } else {
      accelerate(q, v, a, work);
    }
  }

  /// The force in each rod, positive when it pulls.
  template <class Q, class V>
  auto tensions(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    auto work = workspace<T>();
    if (!fits(q) || !fits(v)) return work.tension;
    Vec<T, Size> a = work.tension;
    accelerate(Vec<T, Size>(q), Vec<T, Size>(v), a, work);
    for (Index k = 0; k < size(); ++k) work.tension[k] *= detail::as<T>(m_[k]);
    return work.tension;
  }

  /// Zero when hanging at rest.
  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using T = detail::ScalarOf<Q>;
    using detail::as;
    using math::sincos;
    if (!fits(q) || !fits(v)) return detail::not_a_number<T>();
    T total = 0;
    T height = 0;
    T vx = 0;
    T vy = 0;
    for (Index k = 0; k < size(); ++k) {
      const auto rod = sincos(q[k]);
      height += as<T>(l_[k]) * detail::rise(q[k]);
      vx += as<T>(l_[k]) * v[k] * rod.cos;
      vy += as<T>(l_[k]) * v[k] * rod.sin;
      total += as<T>(m_[k]) * ((vx * vx + vy * vy) / 2 + as<T>(g) * height);
    }
    return total;
  }

  /// One column (x, y) per mass, with y up.
  template <class Q>
  auto positions(const Q& q) const {
    using T = detail::ScalarOf<Q>;
    using math::sincos;
    Mat<T, 2, Size> points(2, size());
    points.fill(detail::not_a_number<T>());
    Vec<T, 2> point = vec(T(0), T(0));
    for (Index k = 0; fits(q) && k < size(); ++k) {
      const auto rod = sincos(q[k]);
      point += vec(detail::as<T>(l_[k]) * rod.sin, -detail::as<T>(l_[k]) * rod.cos);
      points.col(k) = point;
    }
    return points;
  }

  /// The same pendulum as M(q) q'' = F, solved in O(n^3). It is slower at every n.
  auto mass_matrix_form() const { return detail::PendulumMassMatrix<Pendulum, Size>{*this}; }

 private:
  bool fits(const auto& x) const { return x.size() == size() && l_.size() == size(); }

  void derive(Index k) {
    ratio_[k] = k == 0 ? P(0) : m_[k] / m_[k - 1];
    inverse_length_[k] = 1 / l_[k];
  }

  template <class T, int N>
  ODESTEP_INLINE void accelerate(const Vec<T, N>& q, const Vec<T, N>& v, Vec<T, N>& a,
                                 Workspace<T>& work) const {
    using detail::as, detail::for_each_index;
    const Index n = size();
    auto& s = work.sines;
    auto& c = work.cosines;
    auto& u = work.tension;
    s[0] = q[0];
    for_each_index<Size>(1, n, [&](Index k) ODESTEP_INLINE_LAMBDA { s[k] = q[k] - q[k - 1]; });
    math::sincos(s, s, c);

    // A minor grows by at most 1 + r_k a link. Rescaled this often, it bears ratios up to 2^60.
    constexpr Index rescale_every = std::numeric_limits<detail::FloatOf<T>>::max_exponent / 64;
    T earlier_minor = 1;
    T minor = 1;
    T z = as<T>(l_[0]) * v[0] * v[0] + c[0] * as<T>(g);
    u[0] = z;
    work.coupling[0] = T(1);
    for_each_index<Size>(1, n, [&](Index k) ODESTEP_INLINE_LAMBDA {
      const auto r = as<T>(ratio_[k]);
      const T next_minor = (1 + r) * minor - (r * c[k]) * (c[k] * earlier_minor);
      const T inverse = T(1) / next_minor;
      z = minor * (as<T>(l_[k]) * v[k] * v[k]) + c[k] * z;
      u[k] = z * inverse;
      work.coupling[k] = minor * inverse;
      earlier_minor = minor;
      minor = next_minor;
      if (k % rescale_every == 0) {
        earlier_minor = work.coupling[k];
        minor = T(1);
        z = u[k];
      }
    });

    T from_below = 0;  // s_{k+1} r_{k+1} u_{k+1}
    T below = u[n - 1];
    for_each_index<Size>(1, n, [&](Index from_end) ODESTEP_INLINE_LAMBDA {
      const Index k = n - from_end;
      const auto r = as<T>(ratio_[k]);
      const T above = u[k - 1] + (work.coupling[k - 1] * (r * c[k])) * below;
      a[k] = (from_below - s[k] * above) * as<T>(inverse_length_[k]);
      from_below = (r * s[k]) * below;
      u[k - 1] = above;
      below = above;
    });
    a[0] = (from_below - s[0] * as<T>(g)) * as<T>(inverse_length_[0]);
  }

  Links m_;
  Links l_;
  Links ratio_;
  Links inverse_length_;
};

template <detail::EigenVector M, detail::EigenVector L, class... Gravity>
Pendulum(const M&, const L&, const Gravity&...)
    -> Pendulum<detail::size_of<L> == Dynamic ? Dynamic : detail::size_of<M>, detail::ScalarOf<M>>;

}  // namespace odestep
