// Dense output. Every stepper describes a step by the same polynomial in s = (t - t0) / h:
//
//   y(s) = y0 + s (y1 - y0 + (1 - s) (B_0 + s (B_1 + (1 - s) (B_2 + s (...)))))
//
// The dense-output coefficients B_m say how the solution departs from the chord. Unlike powers of
// s, this form (Hairer's, from DOP853) cancels no digits near the step's end.
#pragma once

#include <array>
#include <cstddef>

#include "../simd/loops.hpp"

namespace odestep::detail {

/// One component or chunk of y(s); coefficient(m) is that part of B_m.
template <class Value, class Real, class Coefficients>
ODESTEP_INLINE Value interpolate(const Real& s, const Value& y0, const Value& y1, int dense_terms,
                                 const Coefficients& coefficient) {
  const Real rest = 1 - s;
  Value nested = coefficient(dense_terms - 1);
  ODESTEP_UNROLL for (int m = dense_terms - 2; m >= 0; --m) {
    nested = coefficient(m) + (m % 2 == 0 ? s : rest) * nested;
  }
  return y0 + s * ((y1 - y0) + rest * nested);
}

/// B_0 and B_1 of the cubic that has the slopes f0 and f1 at the ends.
template <class Real, class State, class DenseTerms>
ODESTEP_INLINE void hermite_dense(const Real& h, const State& y0, const State& f0, const State& y1,
                                  const State& f1, DenseTerms& dense) {
  for_each_place<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
    const auto chord = at(y1) - at(y0);
    at.set(dense[0], h * at(f0) - chord);
    at.set(dense[1], (chord + chord) - h * (at(f0) + at(f1)));
  });
}

/// Of a stepper whose number of them is not known at compile time.
inline constexpr int most_dense_terms = 64;

template <class DenseTerms>
inline constexpr std::size_t room_for = most_dense_terms;
template <class State, std::size_t Count>
inline constexpr std::size_t room_for<std::array<State, Count>> = Count;

/// Changes the dense-output coefficients to those of the same curve over the first `share` of the
/// step. The nested form is Newton's with the nodes 0, 1, 0, 1, ..., which are moved to 0, share,
/// 0, ....
template <class Real, class State, class DenseTerms>
void shorten(Real share, const State& y0, const State& y1, DenseTerms& dense) {
  const std::size_t count = dense.size();
  // Each factor 1 - s before a coefficient is minus Newton's s - 1.
  const auto sign = [](std::size_t m) { return m / 2 % 2 == 0 ? Real(-1) : Real(1); };
  for_each_chunk<State>(y0.size(), [&](auto at) ODESTEP_INLINE_LAMBDA {
    std::array<decltype(at(y1) - at(y0)), room_for<DenseTerms> + 1> a{at(y1) - at(y0)};
    ODESTEP_UNROLL for (std::size_t m = 0; m < count; ++m) a[m + 1] = sign(m) * at(dense[m]);
    ODESTEP_UNROLL for (std::size_t j = 0; j < count; ++j) {
      const Real node = j % 2 == 0 ? share : 0;
      ODESTEP_UNROLL for (std::size_t k = count; k > j; --k) {
        a[k - 1] += (node - Real((k - j) % 2)) * a[k];
      }
    }
    Real power = share;
    ODESTEP_UNROLL for (std::size_t m = 0; m < count; ++m) {
      at.set(dense[m], sign(m) * (power *= share) * a[m + 1]);
    }
  });
}

}  // namespace odestep::detail
