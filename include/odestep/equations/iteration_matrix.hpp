// Factors and solves the matrix of Newton's iteration, shift M - J, for a real and a complex shift.
// For a mechanical model, eliminating q leaves a matrix of half the size.
#pragma once

#include <cstdint>
#include <utility>

#include "../linalg/field.hpp"
#include "../linalg/mass_solver.hpp"

namespace odestep::detail {

inline constexpr Failure matrix_singular{
    Status::singular, "the implicit step's matrix is singular; try another step size"};

/// `Entries` is DenseBlocks or SparseBlocks, and holds both J and M.
template <class T, class Layout, class Entries>
class IterationMatrix {
 public:
  explicit IterationMatrix(Index size) : layout_(size) {}

  /// Factors cm M - cv dF/dv - cq dF/dq, or cm M - cv J, unless that has been done for this
  /// version of the Jacobian.
  template <class S>
  ODESTEP_HOST_INLINE Failure factor(const Entries& entries, std::int64_t version, S cm, T cv,
                                     S cq) {
    auto& held = std::get<Factorisation<S>>(by_shift_);
    if (held.version == version && agree(held.cm, cm) && agree(held.cv, cv) && agree(held.cq, cq))
      return {};
    ++count;
    const Factored factored = entries.factor(held.factors, cm, cv, cq);
    held.version = factored == Factored::ok ? version : -1;
    held.cm = cm;
    held.cv = cv;
    held.cq = cq;
    if (factored == Factored::ok) return {};
    return factored == Factored::singular ? matrix_singular : factors_too_large;
  }

  bool is_factored() const { return by_shift_.first.version >= 0; }

  /// Solves with the real matrix as it was factored, of the size of the model's rows.
  ODESTEP_HOST_INLINE void solve_rows(T* x) { by_shift_.first.factors.solve({x}); }

  /// Replaces a whole state r by (shift M - J)^-1 r, where cm was the shift and cq its inverse.
  template <class S>
  ODESTEP_HOST_INLINE void solve(const Entries& entries, ViewOf<S> r) {
    auto& held = std::get<Factorisation<S>>(by_shift_);
    if constexpr (!Layout::mechanical) {
      held.factors.solve(r);
    } else {
      const S inverse = held.cq;
      const Index n = layout_.positions();
      const ViewOf<S> v = view(r, n);
      entries.add_position_term(inverse, r, v);
      held.factors.solve(v);
      for_each_place<typename Layout::Positions>(n, [&](auto at) ODESTEP_INLINE_LAMBDA {
        put(at, r, (peek(at, r) + peek(at, v)) * inverse);
      });
    }
  }

  std::int64_t count = 0;  ///< Of factorisations.

 private:
  template <class S>
  struct Factorisation {
    typename Entries::template Factors<S> factors;
    std::int64_t version = -1;
    S cm{};
    T cv{};
    S cq{};
  };

  /// Equal steps differ by the rounding of the clock.
  template <class S>
  static ODESTEP_HOST_INLINE bool agree(const S& a, const S& b) {
    return magnitude(a - b) <= min(T(0x1p22L) * epsilon<T>, T(1e-5L)) * magnitude(a);
  }

  Layout layout_;
  std::pair<Factorisation<T>, Factorisation<ComplexOf<T>>> by_shift_;  // real, then complex
};

}  // namespace odestep::detail
