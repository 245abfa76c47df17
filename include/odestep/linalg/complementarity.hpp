// Contacts can push but not pull. If pushes x cause the gaps' rates w = W x + b, they must satisfy
//
//   x >= 0,   w >= 0,   x_i w_i = 0,
//
// which has one solution when W is positive definite. Murty's method guesses which contacts push,
// solves for those, and changes its mind about the first that is wrong.
#pragma once

#include "ldlt.hpp"

namespace odestep::detail {

/// Solves W x + b = 0 in the rows marked `pushing`, with x = 0 in the others.
template <class T, int Size, class Marks>
bool solve_pushing(const Mat<T, Size>& w, const Vec<T, Size>& b, const Marks& pushing,
                   Vec<T, Size>& x) {
  Mat<T, Size> reduced = w;
  x = b;
  for (Index j = 0; j < b.size(); ++j) {
    x[j] = pushing[j] ? -b[j] : 0;
    for (Index i = 0; i < b.size(); ++i) {
      if (!pushing[i] || !pushing[j]) reduced(i, j) = i == j ? 1 : 0;
    }
  }
  Ldlt<T, Size> ldlt(b.size());
  if (!ldlt.factor(reduced)) return false;
  ldlt.solve_in_place(x);
  return true;
}

/// Fails if contacts that must push are not independent. A row of zeros is a contact that is
/// absent.
template <class T, int Size>
bool solve_complementarity(const Mat<T, Size>& w, const Vec<T, Size>& b, Vec<T, Size>& x) {
  const Index n = b.size();
  Vec<bool, Size> pushing = Vec<bool, Size>::Constant(n, false);
  x = Vec<T, Size>::Zero(n);
  for (Index round = 0; round < 100 * (n + 1) * (n + 1); ++round) {
    Index wrong = 0;
    for (; wrong < n; ++wrong) {
      const T rate = w.col(wrong).dot(x) + b[wrong];
      const T rounding =
          16 * epsilon<T> * (w.col(wrong).cwiseProduct(x).cwiseAbs().sum() + abs(b[wrong]));
      if (pushing[wrong] ? x[wrong] < 0 : rate < -rounding) break;
    }
    if (wrong == n) return true;
    pushing[wrong] = !pushing[wrong];
    if (!solve_pushing(w, b, pushing, x)) return false;
  }
  return false;
}

}  // namespace odestep::detail
