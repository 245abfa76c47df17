// The response of modes that a damping matrix couples, by the matrix exponential.
//
// The state z = (u, v, a, a') takes in the load a(t), which is linear over a step, so a step of a
// given length is one constant matrix. That of a tiny tick comes from the implicit Euler rule,
// extrapolated to second order: it needs no inverse of the mass, so massless motions may stay in.
// Squaring doubles the length. Each matrix is kept less the identity, which would swamp it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "dense_modes.hpp"

namespace odestep::detail::modal {

/// diag(mass) u'' + C u' + diag(stiffness) u = load a(t).
template <class T>
struct CoupledModes {
  Vec<T> mass;
  Mat<T> C;
  Vec<T> stiffness;
  Vec<T> load;

  /// The displacements at the sample times, one column for each, starting from rest.
  Mat<T> history(const std::vector<T>& times, const std::vector<T>& a) const {
    const Index n = mass.size();
    T shortest = times.back() - times.front();
    T longest = 0;
    for (std::size_t i = 1; i < times.size(); ++i) {
      shortest = std::min(shortest, times[i] - times[i - 1]);
      longest = std::max(longest, times[i] - times[i - 1]);
    }
    // Every interval is a sum of powers of two of the tick. In an even record it is a single one.
    const T tick = std::max(std::ldexp(shortest, -26), std::ldexp(longest, -60));
    const auto ticks_before = [&](std::size_t i) {
      return std::max<std::int64_t>(1, std::llround((times[i] - times[i - 1]) / tick));
    };
    std::int64_t needed = 0;
    for (std::size_t i = 1; i < times.size(); ++i) needed |= ticks_before(i);
    std::vector<Mat<T>> powers;
    for (Mat<T> change = 2 * doubled(euler_change(tick / 2)) - euler_change(tick); needed != 0;
         needed /= 2) {
      powers.push_back(needed % 2 != 0 ? change : Mat<T>());
      if (needed > 1) change = doubled(change);
    }

    Mat<T> u = Mat<T>::Zero(n, static_cast<Index>(times.size()));
    Vec<T> z = Vec<T>::Zero(2 * n + 2);
    for (std::size_t i = 1; i < times.size(); ++i) {
      std::int64_t ticks = ticks_before(i);
      z[2 * n] = a[i - 1];
      z[2 * n + 1] = (a[i] - a[i - 1]) / (static_cast<T>(ticks) * tick);
      for (auto power = powers.begin(); ticks != 0; ticks /= 2, ++power) {
        if (ticks % 2 != 0) z += Vec<T>(*power * z);
      }
      u.col(static_cast<Index>(i)) = z.head(n);
    }
    return u;
  }

 private:
  static Mat<T> doubled(const Mat<T>& change) { return 2 * change + Mat<T>(change * change); }

  /// What one implicit Euler step adds to z, as a matrix.
  Mat<T> euler_change(T h) const {
    const Index n = mass.size();
    Mat<T> resistance = h * C;
    resistance.diagonal() += h * h * stiffness;
    Mat<T> push = Mat<T>::Zero(n, 2 * n + 2);
    push.leftCols(n).diagonal() = -h * stiffness;
    push.middleCols(n, n) = -resistance;
    push.col(2 * n) = h * load;
    push.col(2 * n + 1) = h * h * load;
    resistance.diagonal() += mass;
    Eigen::LLT<Mat<T>>(resistance).solveInPlace(push);

    Mat<T> change = Mat<T>::Zero(2 * n + 2, 2 * n + 2);
    change.middleRows(n, n) = push;
    push.middleCols(n, n).diagonal().array() += 1;
    change.topRows(n) = h * push;
    change(2 * n, 2 * n + 1) = h;
    return change;
  }
};

}  // namespace odestep::detail::modal
