// The n-pendulum as M(q) q'' = F(q, v). With S_k the mass at and below link k,
//
//   M_ij = S_max(i,j) l_i l_j cos(q_i - q_j)
//   F_i  = -g S_i l_i sin q_i - sum_j S_max(i,j) l_i l_j sin(q_i - q_j) v_j^2
#pragma once

#include "parameters.hpp"

namespace odestep::detail {

template <class Pendulum, int Size>
struct PendulumMassMatrix : private Pendulum {
  explicit PendulumMassMatrix(const Pendulum& pendulum) : Pendulum(pendulum) {}

  using Pendulum::check, Pendulum::energy, Pendulum::g, Pendulum::generic, Pendulum::l, Pendulum::m;
  using Pendulum::positions, Pendulum::set_link, Pendulum::size, Pendulum::tensions;

  /// Each rod as a vector: l sin q and l cos q.
  template <class T>
  using Workspace = SinCos<Vec<T, Size>>;

  template <class T>
  ODESTEP_HOST_DEVICE Workspace<T> workspace() const {
    const auto unset = unset_vector<Vec<T, Size>>(size());
    return {unset, unset};
  }

  template <class T, int N>
  ODESTEP_HOST_DEVICE void mass(const Vec<T, N>& q, Mat<T, N>& matrix, Workspace<T>& rods) const {
    find_rods(q, rods);
    T hanging = 0;
    for_each_index<Size>(0, size(), [&](Index from_end) ODESTEP_INLINE_LAMBDA {
      const Index j = size() - 1 - from_end;
      hanging += as<T>(m()[j]);
      const T x = hanging * rods.sin[j];
      const T y = hanging * rods.cos[j];
      for_each_index<Size>(0, j + 1, [&](Index i) ODESTEP_INLINE_LAMBDA {
        matrix(j, i) = matrix(i, j) = rods.sin[i] * x + rods.cos[i] * y;
      });
    });
  }

  /// In O(n), since sum_j S_max(i,j) w_j = S_i sum_{j<i} w_j + sum_{j>i} S_j w_j where w_i = 0.
  template <class Time, class T, int N>
  ODESTEP_HOST_DEVICE void force(const Time&, const Vec<T, N>& q, const Vec<T, N>& v,
                                 Vec<T, N>& out, Workspace<T>& rods) const {
    find_rods(q, rods);
    T x = 0;
    T y = as<T>(g);
    for_each_index<Size>(0, size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      out[i] = rods.cos[i] * x - rods.sin[i] * y;
      x += rods.sin[i] * v[i] * v[i];
      y += rods.cos[i] * v[i] * v[i];
    });
    T hanging = 0;
    x = y = T(0);
    for_each_index<Size>(0, size(), [&](Index from_end) ODESTEP_INLINE_LAMBDA {
      const Index i = size() - 1 - from_end;
      hanging += as<T>(m()[i]);
      out[i] = hanging * out[i] + (rods.cos[i] * x - rods.sin[i] * y);
      x += hanging * rods.sin[i] * v[i] * v[i];
      y += hanging * rods.cos[i] * v[i] * v[i];
    });
  }

 private:
  template <class T, int N>
  ODESTEP_INLINE void find_rods(const Vec<T, N>& q, Workspace<T>& rods) const {
    for_each_index<Size>(0, size(), [&](Index i) ODESTEP_INLINE_LAMBDA { rods.sin[i] = q[i]; });
    sincos(rods.sin, rods.sin, rods.cos);
    for_each_index<Size>(0, size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      rods.sin[i] *= as<T>(l()[i]);
      rods.cos[i] *= as<T>(l()[i]);
    });
  }
};

}  // namespace odestep::detail
