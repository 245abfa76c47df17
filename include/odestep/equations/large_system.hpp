// What ImplicitEquations do if their state may be large: they form the Jacobian only if it can be
// held, and factor it only if that pays. Otherwise they iterate.
#pragma once

#include <limits>

#include "jacobian/jacobian_product.hpp"
#include "krylov_matrix.hpp"

namespace odestep::detail {

template <class Equations, class State, bool Mechanical>
class LargeSystem {
  using T = ScalarOf<State>;

 public:
  explicit LargeSystem(Index size) : krylov(size), product_(size) {}

  KrylovMatrix<T> krylov;

  ODESTEP_OUTLINE Failure linearise(Equations& f, const JacobianPoint<State>& at) {
    if (krylov.wish.iterates) {
      krylov.point_time = static_cast<double>(at.t);
      make_room(krylov.point, at.y.size());
      for (Index i = 0; i < at.y.size(); ++i) krylov.point[i] = static_cast<double>(at.y[i]);
      aim(f, at.y, at.y, 0);
    }
    const bool is_given = f.jacobian.source == Source::own || f.jacobian.source == Source::graph;
    const bool needs_entries = !f.solves_roughly || is_given || f.mass.is_singular() ||
                               (krylov.wish.preconditioner && !krylov.has_own_preconditioner());
    if (needs_entries) {
      is_matrix_free_ = false;
      return form_jacobian(f, at, std::numeric_limits<double>::infinity());
    }
    // A fixed step cannot be shortened until a rough solve succeeds.
    if (!f.has_error_control) krylov.choice.allowance = std::numeric_limits<double>::infinity();
    if (!krylov.has_own_preconditioner() && krylov.choice.may_seek_jacobian()) {
      const Failure failure = form_jacobian(f, at, krylov.choice.allowance);
      is_matrix_free_ = failure.status == Status::too_large;
      if (!is_matrix_free_) return failure;
      krylov.choice.refuse_jacobian();
    }
    is_matrix_free_ = true;
    f.jacobian.is_current = false;
    ++f.jacobian.version;
    product_.move_to(at);
    return {};
  }

  /// Whether a Jacobian that was too dear may no longer be.
  bool awaits_jacobian() const {
    return is_matrix_free_ && !krylov.has_own_preconditioner() && krylov.choice.may_seek_jacobian();
  }

  /// The real matrix comes first, and decides for the complex one.
  ODESTEP_OUTLINE Failure factor(Equations& f, T cm, T cv, T cq) {
    const auto& entries = f.jacobian.entries();
    const bool may_choose =
        f.solves_roughly && f.has_error_control && f.layout.size() > largest_small_state;
    const bool was_in_use = krylov.is_in_use;
    krylov.is_in_use = krylov.wish.iterates || is_matrix_free_;
    if (!krylov.is_in_use && may_choose) {
      // Incomplete factors have no pivots for the equations without mass.
      krylov.is_in_use =
          !krylov.choice.prefers_factors(entries.pattern, entries.version) && !f.mass.is_singular();
    }
    if (!krylov.is_in_use) return factor_directly(f, cm, cv, cq);

    is_new_ = !was_in_use || version_ != f.jacobian.version || cm != krylov.real.cm.re;
    version_ = f.jacobian.version;
    if (is_new_) krylov.choice.count_spared_factorisation(1);
    krylov.real = {ComplexOf<T>(cm), cv, ComplexOf<T>(cq)};
    make_room(krylov.units, f.layout.rows());
    has_units_ = false;
    Parts parts(*this, f);
    return krylov.prepare(parts, version_, f.solves_roughly);
  }

  ODESTEP_OUTLINE Failure factor(Equations& f, ComplexOf<T> cm, T cv, ComplexOf<T> cq) {
    if (!krylov.is_in_use) return factor_directly(f, cm, cv, cq);
    if (is_new_) krylov.choice.count_spared_factorisation(2);
    krylov.complex = {cm, cv, cq};
    return {};
  }

  /// The solves to come are for a step from y0 to y1, and may be off by `goal` tolerances.
  ODESTEP_OUTLINE void aim(Equations& f, const State& y0, const State& y1, T goal) {
    Vec<T>& tolerances = krylov.tolerances;
    make_room(tolerances, y0.size());
    T loosest = 0;
    for (Component at{0}; at.i < y0.size(); ++at.i) {
      // Not `scale.atol`, which is endless for a velocity without mass.
      tolerances[at.i] = at(f.negligible) + at(f.scale.rtol) * max(abs(at(y0)), abs(at(y1)));
      loosest = max(loosest, tolerances[at.i]);
    }
    // A component that has yet to move has no size of its own.
    for (Index i = 0; i < y0.size(); ++i) {
      if (tolerances[i] < near_underflow<T>) tolerances[i] = loosest;
    }
    krylov.goal = loosest < near_underflow<T> ? 0 : goal;
    if (loosest < near_underflow<T>) set_all(tolerances, T(1));
    has_units_ = false;
  }

  /// As IterationMatrix's, for re + i im. If the matrix is real, im is null.
  ODESTEP_OUTLINE Failure solve(Equations& f, T* re, T* im) {
    if constexpr (!Mechanical) {
      return solve_rows(f, re, im);
    } else {
      const Index n = f.layout.positions();
      const ComplexOf<T> inverse = im != nullptr ? krylov.complex.cq : krylov.real.cq;
      Parts parts(*this, f);
      parts.add_slopes(0, inverse.re, re, re + n);
      if (im != nullptr) {
        parts.add_slopes(0, -inverse.im, im, re + n);
        parts.add_slopes(0, inverse.re, im, im + n);
        parts.add_slopes(0, inverse.im, re, im + n);
      }
      const Failure failure = solve_rows(f, re + n, im != nullptr ? im + n : nullptr);
      for (Index i = 0; i < n; ++i) {
        const auto q = ComplexOf<T>(re[i] + re[n + i], im != nullptr ? im[i] + im[n + i] : 0);
        re[i] = (q * inverse).re;
        if (im != nullptr) im[i] = (q * inverse).im;
      }
      return failure;
    }
  }

  ODESTEP_OUTLINE Failure solve_rows(Equations& f, T* re, T* im) {
    if (!has_units_) find_units(f);
    Parts parts(*this, f);
    return krylov.solve(parts, re, im);
  }

 private:
  class Parts final : public MatrixParts<T> {
   public:
    Parts(LargeSystem& owner, Equations& f) : owner_(owner), f_(f) {}

    void add_mass(T scale, const T* x, T* out) override {
      const T* const inertia = f_.mass.times_rows(x);
      for (Index i = 0; i < f_.layout.rows(); ++i) out[i] += scale * inertia[i];
    }

    void add_slopes(T cv, T cq, const T* x, T* out) override {
      if (owner_.is_matrix_free_) return owner_.product_.add(*f_.model, cv, cq, x, out);
      f_.jacobian.entries().add_product(cv, cq, x, out);
    }

    const Pattern* pattern() override {
      return owner_.is_matrix_free_ ? nullptr : &f_.jacobian.entries().pattern;
    }

    void assemble(T cm, T cv, T cq, std::vector<T>& values) override {
      f_.jacobian.entries().assemble(cm, cv, cq, values);
    }

   private:
    LargeSystem& owner_;
    Equations& f_;
  };

  Failure form_jacobian(Equations& f, const JacobianPoint<State>& at, double allowance) {
    const std::int64_t before = f.jacobian.count;
    const Failure failure =
        f.jacobian.update(*f.model, at, allowance / static_cast<double>(f.layout.size()));
    if (f.jacobian.count != before)
      krylov.choice.set_up_work += 8.0 * f.jacobian.entries().pattern.entries();
    return failure;
  }

  template <class S>
  Failure factor_directly(Equations& f, S cm, T cv, S cq) {
    const std::int64_t before = f.matrix.count;
    const Failure failure = f.matrix.factor(f.jacobian.entries(), f.jacobian.version, cm, cv, cq);
    if (f.matrix.count != before) krylov.choice.count_factorisation(is_complex<S> ? 2 : 1);
    return failure;
  }

  /// Stiffness only shrinks an error, so the mass alone gives a bound, where there is one.
  void find_units(Equations& f) {
    const Index n = f.layout.positions();
    const T cm = abs(krylov.real.cm.re);
    const T cq = abs(krylov.real.cq.re);
    const auto tolerance = [&](Index j) {
      const T own = krylov.tolerances[n + j];
      return Mechanical && cq > 0 ? min(own, krylov.tolerances[j] / cq) : own;
    };
    for (Index i = 0; i < f.layout.rows(); ++i) {
      T unit = cm * f.mass.diagonal(n + i) * tolerance(i);
      if (unit == 0 && !is_matrix_free_) {
        f.jacobian.for_each_in_row(n + i, [&](Index j, T slope) {
          unit += abs(slope) * (j < n ? cq * tolerance(j) : abs(krylov.real.cv) * tolerance(j - n));
        });
        unit /= 1024;  // its terms may nearly cancel
      }
      krylov.units[i] = unit > 0 ? unit : cm * tolerance(i);
    }
    has_units_ = true;
  }

  JacobianProduct<State, Mechanical> product_;
  bool is_matrix_free_ = false;
  bool has_units_ = false;
  bool is_new_ = false;  // whether factors would have had to be made for the last real matrix
  std::int64_t version_ = -1;
};

}  // namespace odestep::detail
