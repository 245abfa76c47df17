#pragma once

#include <array>

#include "problems/sines.hpp"

namespace bench {

inline constexpr double gravity = 9.81;

// The n-pendulum in its O(n) form: a tridiagonal system for the rods' tensions, solved by leading
// minors so that no division waits for another. Masses and lengths are 1, but are held as data,
// as in ode::Pendulum.
template <int N, class Sines = StandardSines>
class PendulumFormula {
 public:
  static constexpr int coordinates = N;

  PendulumFormula() {
    length_.fill(1);
    inverse_length_.fill(1);
    inverse_mass_.fill(1);
    for (int k = 0; k < N; ++k)
      diagonal_[k] = inverse_mass_[k] + (k > 0 ? inverse_mass_[k - 1] : 0);
  }

  template <class T>
  void operator()(T /*t*/, const T* q, const T* v, T* a) const {
    using Array = std::array<T, N>;
    Array bend;  // of each rod against the one above, or the vertical
    bend[0] = q[0];
    for (int k = 1; k < N; ++k) bend[k] = q[k] - q[k - 1];
    Array s;
    Array c;
    Sines::sincos(bend, s, c);

    std::array<T, N + 1> minor{1, diagonal_[0]};
    Array load{length_[0] * v[0] * v[0] + g_ * c[0]};  // after elimination, times minor[k]
    for (int k = 1; k < N; ++k) {
      c[k] *= inverse_mass_[k - 1];
      s[k] *= inverse_mass_[k - 1];
      minor[k + 1] = diagonal_[k] * minor[k] - c[k] * c[k] * minor[k - 1];
      load[k] = length_[k] * v[k] * v[k] * minor[k] + c[k] * load[k - 1];
    }

    Array tension;
    tension[N - 1] = load[N - 1] / minor[N];
    for (int k = N - 2; k >= 0; --k)
      tension[k] = (load[k] + c[k + 1] * minor[k] * tension[k + 1]) * (1 / minor[k + 1]);

    for (int k = 0; k < N; ++k) {
      T pull = -(k > 0 ? tension[k - 1] : g_) * s[k];
      if (k + 1 < N) pull += tension[k + 1] * s[k + 1];
      a[k] = pull * inverse_length_[k];
    }
  }

 private:
  std::array<double, N> length_{};
  std::array<double, N> inverse_length_{};
  std::array<double, N> inverse_mass_{};
  std::array<double, N> diagonal_{};
  double g_ = gravity;
};

}  // namespace bench
