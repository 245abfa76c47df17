// Finds where a function g(s) changes sign on [0, 1], in order, however close together.
//
// Signs at sample points are not enough: two roots can hide between any two of them. So g is fitted
// with a Chebyshev series c_0 + c_1 T_1 + ... + c_8 T_8. Since |T_k| <= 1 and |T_k'| <= k^2,
//
//   |c_0| > sum_{k>0} |c_k|        means that there is no root, and
//   |c_1| > sum_{k>1} k^2 |c_k|    means that g is monotone, so the signs at the ends tell all.
//
// Both bounds are padded with a large multiple of the last coefficients, which measure the misfit.
// An interval that passes neither test is halved.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "../simd/pack.hpp"

namespace odestep::detail {

/// The values of a function at the nine extrema of T_8 on an interval, and what they prove. A pack
/// holds one function in each lane.
template <class Real>
class ChebyshevFit {
  using Float = ConstantOf<Real>;

 public:
  static constexpr int degree = 8;
  using Values = std::array<Real, degree + 1>;

  static constexpr Float widest_gap = Float(0.19135);  ///< Between two samples.

  /// Where sample j lies, from 0 to 1.
  static constexpr Float node(int j) { return (1 - cosine(j)) / 2; }

  /// Whether the samples are far from zero for their spread, or else their fit has no root.
  static ODESTEP_INLINE MaskOf<Real> rules_out_roots(const Values& values) {
    Real spread = 0;
    ODESTEP_UNROLL for (int j = 1; j <= degree; ++j) spread += abs(values[j] - values[0]);
    const MaskOf<Real> distant = spread < abs(values[0]) / 2;
    return all_lanes(distant) ? distant : distant || ChebyshevFit(values).has_no_root();
  }

  ODESTEP_INLINE explicit ChebyshevFit(const Values& values) {
    // Even coefficients see only the even part of the samples, and odd ones the odd part.
    constexpr int half = degree / 2;
    std::array<Real, half + 1> even{};
    std::array<Real, half + 1> odd{};
    ODESTEP_UNROLL for (int j = 0; j <= half; ++j) {
      const Float share = j == 0 || j == half ? Float(0.5) : Float(1);
      even[j] = share * (values[j] + values[degree - j]);
      odd[j] = share * (values[j] - values[degree - j]);
    }
    ODESTEP_UNROLL for (int k = 0; k <= degree; ++k) {
      const auto& part = k % 2 == 0 ? even : odd;
      Real sum = part[0];
      ODESTEP_UNROLL for (int j = 1; j <= half; ++j) {
        if (cosine(j * k) != 0) sum += cosine(j * k) * part[j];
      }
      sizes_[k] = abs(sum) * (k == 0 || k == degree ? Float(1) / degree : Float(2) / degree);
    }
  }

  ODESTEP_INLINE Real variation() const {
    const auto& c = sizes_;
    return ((c[1] + c[2]) + (c[3] + c[4])) + ((c[5] + c[6]) + (c[7] + c[8]));
  }

  ODESTEP_INLINE MaskOf<Real> has_no_root() const { return sizes_[0] > variation() + misfit(); }

  bool is_monotone() const {
    Real bound = misfit();
    for (int k = 2; k <= degree; ++k) bound += static_cast<Real>(k * k) * sizes_[k];
    return sizes_[1] >= bound && isfinite(sizes_[1]);
  }

 private:
  ODESTEP_INLINE Real misfit() const { return 256 * (sizes_[degree - 1] + sizes_[degree]); }

  /// cos(j pi / 8).
  static constexpr Float cosine(int j) {
    constexpr std::array<Float, 5> quadrant{1, Float(0.923879532511286756128L),
                                            Float(0.707106781186547524401L),
                                            Float(0.382683432365089771728L), 0};
    const int folded = j % 16 > 8 ? 16 - j % 16 : j % 16;
    return folded > 4 ? -quadrant[8 - folded] : quadrant[folded];
  }

  Values sizes_;
};

template <class Real>
struct Sample {
  Real s;
  Real value;
};

enum class Change {
  none,
  crossing,    ///< The function reaches or passes zero.
  departure,   ///< It was at zero, and has now clearly left.
  not_finite,  ///< It is NaN or infinite from here on.
  too_rough,   ///< The search has used up its budget.
};

/// The next thing that happens to a function's sign.
template <class Real>
struct SignChange {
  Change kind = Change::none;
  Sample<Real> at{std::numeric_limits<Real>::infinity(), 0};
  Real before = 0;  ///< For a crossing, a place just before `at` that is still on the old side.
};

/// Narrows a bracket, whose `old` end has the sign `side`, to rounding. Regula falsi with Anderson
/// and Bjorck's weights, and a bisection whenever three steps have not halved the bracket.
template <class Real, class Function>
SignChange<Real> refine_root(const Function& g, Real side, Sample<Real> old, Sample<Real> crossed) {
  Real old_weight = old.value;
  Real crossed_weight = crossed.value;
  Real earlier_width = 1;
  bool last_was_old = false;
  bool probed = false;
  for (int i = 1;; ++i) {
    const Real width = crossed.s - old.s;
    const Real margin = epsilon<Real> * (crossed.s + epsilon<Real>);
    if (width <= 4 * margin) break;
    Real s = old.s + width * (old_weight / (old_weight - crossed_weight));
    // An exact zero is the root, unless it is part of a long stretch of zeros.
    const bool probing = crossed.value == 0 && !probed;
    const bool slow = i % 3 == 0 && width > earlier_width / 2;
    if (i % 3 == 0) earlier_width = width;
    if (probing) {
      s = crossed.s - min(width / 2, sqrt(epsilon<Real>) * crossed.s / 16);
      probed = true;
    } else if (crossed.value == 0 || slow || !isfinite(s)) {
      s = old.s + width / 2;
    }
    s = min(max(s, old.s + 2 * margin), crossed.s - 2 * margin);

    const Real value = g(s);
    const bool is_old = side * value > 0;
    Sample<Real>& moved = is_old ? old : crossed;
    if (i > 1 && is_old == last_was_old) {
      const Real shrink = 1 - value / moved.value;
      (is_old ? crossed_weight : old_weight) *= shrink > 0 ? shrink : Real(0.5);
    }
    moved = {s, value};
    (is_old ? old_weight : crossed_weight) = value;
    last_was_old = is_old;
    if (probing && is_old) break;
  }
  return {isfinite(crossed.value) ? Change::crossing : Change::not_finite, crossed, old.s};
}

/// The same for a function that is monotone from `from` to `to`, and has these values at a fit's
/// nodes between them. Those that rounding cannot have put on the wrong side shorten the bracket.
template <class Real, class Function>
SignChange<Real> refine_among(const Function& g, Real side, Sample<Real> from, Sample<Real> to,
                              const typename ChebyshevFit<Real>::Values& values) {
  using Fit = ChebyshevFit<Real>;
  const Real clear = abs(to.value - from.value) / 1024;
  Sample<Real> old = from;
  for (int j = 1; j < Fit::degree; ++j) {
    const Sample<Real> sample{from.s + (to.s - from.s) * Fit::node(j), values[j]};
    const Real distance = side * sample.value;
    if (distance < -clear) return refine_root(g, side, old, sample);
    if (distance > clear) old = sample;
  }
  return refine_root(g, side, old, to);
}

/// Scans from `from` to s = 1, given g's values at the nodes of a fit over all of [0, 1]. The
/// function is on the given side of zero, or at zero (side 0) until it is more than `band` away.
/// noise(s) is its rounding error there. No fit is wider than `widest`.
template <class Real, class Function, class Noise>
SignChange<Real> next_sign_change(const Function& g, const Noise& noise, Sample<Real> from,
                                  const typename ChebyshevFit<Real>::Values& whole, Real side,
                                  Real band, Real widest, std::int64_t& budget) {
  using Fit = ChebyshevFit<Real>;
  // Two roots closer than this enclose no more than rounding.
  constexpr ConstantOf<Real> narrowest = max(ConstantOf<Real>(0x1p-26L), 16 * epsilon<Real>);
  for (Real width = 1; from.s < 1;) {
    if (--budget < 0) return {Change::too_rough, from};
    const Real end = min(from.s + min(width, widest), Real(1));
    const Sample<Real> to{end, end == 1 ? whole.back() : g(end)};
    width = end - from.s;
    typename Fit::Values values = whole;
    if (from.s > 0 || end < 1) {
      for (int j = 1; j < Fit::degree; ++j) values[j] = g(from.s + width * Fit::node(j));
    }
    values.front() = from.value;
    values.back() = to.value;

    const Fit fit(values);
    Real doubt = 0;  // The rounding error, where the fit shows nothing else.
    if (!fit.has_no_root() && !fit.is_monotone()) {
      if (width < Real(0.25)) doubt = noise(from.s);
      const bool only_noise = fit.variation() <= doubt;
      if (!only_noise && width > narrowest) {
        width /= 2;
        continue;
      }
      if (!isfinite(fit.variation())) return {Change::not_finite, from};
      if (!only_noise) doubt = 0;
    }

    if (side == 0 && abs(to.value) > max(band, doubt)) return {Change::departure, to};
    if (side != 0 && side * to.value <= -doubt) {
      if (side * from.value > 0) return refine_among(g, side, from, to, values);
      return {Change::crossing, from, from.s};
    }
    from = to;
    width *= 2;
  }
  return {};
}

}  // namespace odestep::detail
