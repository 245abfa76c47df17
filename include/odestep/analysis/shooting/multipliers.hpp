// Floquet's multipliers, which are the eigenvalues of the monodromy matrix M, and whether they make
// an orbit stable.
//
// A free orbit has the trivial multiplier 1, whose eigenvector is the flow f. In a conservative
// system a second 1 forms a Jordan block with it, and an error e in M splits the pair by sqrt(e).
// Deflating f leaves the derivative of the Poincare map, in which the second one stands alone.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <vector>

#include "../stability/eigenvalues.hpp"
#include "multiple_shooting.hpp"

namespace odestep::detail {

class Multipliers {
  using Values = std::vector<std::complex<double>>;

 public:
  /// `flow` is f at the first node of a free orbit, and empty for a forced one.
  Multipliers(const Segments& at, const Vec<double>& flow, double tolerance)
      : tolerance_(tolerance), margin_(min(100 * tolerance, 1e-4)) {
    monodromy_ = at.transitions.front();
    for (std::size_t k = 1; k < at.transitions.size(); ++k)
      monodromy_ = Mat<double>(at.transitions[k].lazyProduct(monodromy_));
    monodromy_ = in_units(monodromy_, at.state_units);
    all = eigenvalues(monodromy_);
    others_ = all;
    if (flow.size() > 0 && !all.empty()) set_trivial_apart(flow.cwiseQuotient(at.state_units));
  }

  /// The largest modulus, without the trivial multiplier.
  double largest() const { return others_.empty() ? 0 : std::abs(others_.front()); }

  bool is_stable() const {
    const auto is_inside = [&](std::complex<double> value) {
      const double excess = std::abs(value) - 1 - margin_;
      return excess <= 0 || (excess < 0.1 && excess <= uncertainty(value));
    };
    return !all.empty() && std::all_of(others_.begin(), others_.end(), is_inside);
  }

  Values all;  ///< The largest first. Empty if they could not be found.

 private:
  static void sort(Values& values) {
    std::sort(values.begin(), values.end(), [](std::complex<double> a, std::complex<double> b) {
      return std::abs(a) != std::abs(b) ? std::abs(a) > std::abs(b) : a.imag() > b.imag();
    });
  }

  static Values eigenvalues(const Mat<double>& A) {
    if (A.size() == 0) return {};
    const auto found = spectral::eigenvalues(A.cast<spectral::Real>());
    Values values(found.begin(), found.end());
    sort(values);
    return values;
  }

  /// Deflation costs a tiny multiplier its digits, so it is only for one that lies close to 1.
  void set_trivial_apart(const Vec<double>& flow) {
    const auto is_near_one = [](std::complex<double> value) { return std::abs(value - 1.0) < 0.1; };
    if (std::count_if(all.begin(), all.end(), is_near_one) < 2) {
      const auto trivial = std::min_element(others_.begin(), others_.end(), [](auto a, auto b) {
        return std::abs(a - 1.0) < std::abs(b - 1.0);
      });
      margin_ += min(4 * std::abs(*trivial - 1.0), 0.1);
      others_.erase(trivial);
      return;
    }
    deflated_flow_ = flow.normalized();
    // M f = f, but for the error in M.
    margin_ += min(4 * (monodromy_.lazyProduct(deflated_flow_) - deflated_flow_).norm(), 0.1);
    others_ = eigenvalues(deflated(monodromy_));
    all = others_;
    if (!all.empty()) all.emplace_back(1);
    sort(all);
  }

  /// The map that M makes of the plane across the flow's largest component.
  Mat<double> deflated(const Mat<double>& M) const {
    const Vec<double>& f = deflated_flow_;
    if (f.size() == 0) return M;
    Index pivot = 0;
    f.cwiseAbs().maxCoeff(&pivot);
    const auto place = [&](Index i) { return i < pivot ? i : i + 1; };
    Mat<double> section(f.size() - 1, f.size() - 1);
    for (Index j = 0; j < section.cols(); ++j) {
      for (Index i = 0; i < section.rows(); ++i)
        section(i, j) = M(place(i), place(j)) - f[place(i)] / f[pivot] * M(pivot, place(j));
    }
    return section;
  }

  /// How far errors like the runs' own move a multiplier: much further if it is defective.
  double uncertainty(std::complex<double> value) const {
    double furthest = 0;
    for (Index pattern = 0; pattern < 3; ++pattern) {
      Mat<double> M = monodromy_;
      for (Index k = 0; k < M.size(); ++k) {
        const double share = 2 * pseudo_random<double>(pattern * M.size() + k) - 3;
        M(k) += 10 * tolerance_ * share * (1 + abs(M(k)));
      }
      double shift = HUGE_VAL;
      for (const auto moved : eigenvalues(deflated(M))) shift = min(shift, std::abs(moved - value));
      if (isfinite(shift)) furthest = max(furthest, shift);
    }
    return 2 * furthest;
  }

  double tolerance_;
  double margin_;          // by which any multiplier may seem to lie outside the unit circle
  Mat<double> monodromy_;  // in the state's units
  Vec<double> deflated_flow_;
  Values others_;  // all but the trivial one
};

}  // namespace odestep::detail
