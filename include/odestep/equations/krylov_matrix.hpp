// The matrix of Newton's iteration, cm M - cv dF/dv - cq dF/dq, solved by GMRES in place of
// factors.
//
// A complex system is a real one of twice the size. The real matrix's preconditioner serves both
// its halves, since Radau's two shifts are of like size.
#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "../core/linear_solver.hpp"
#include "../linalg/gmres.hpp"
#include "../linalg/incomplete_lu.hpp"
#include "iteration_matrix.hpp"
#include "solver_choice.hpp"

namespace odestep::detail {

inline constexpr Failure krylov_failed{Status::not_converged,
                                       "the Krylov iteration did not solve the implicit step's "
                                       "matrix; try a shorter step, or a better "
                                       "preconditioner"};
inline constexpr Failure solver_refused{
    Status::singular,
    "the sparse solver could not factor the implicit step's matrix, which may be singular, or not "
    "positive definite"};
inline constexpr Failure preconditioner_misfits =
    refuse("the preconditioner has changed the size of its vector");
inline constexpr Failure preconditioner_singular = refuse(
    "the preconditioner sets an entry of its vector to zero, so no solve can change that unknown; "
    "leave the entry as it is");

/// What it asks of the equations. Every vector has the size of their rows.
template <class T>
class MatrixParts {
 public:
  /// out += scale M x.
  virtual void add_mass(T scale, const T* x, T* out) = 0;
  /// out += (cv dF/dv + cq dF/dq) x.
  virtual void add_slopes(T cv, T cq, const T* x, T* out) = 0;
  /// Null if the Jacobian is not held.
  virtual const Pattern* pattern() = 0;
  virtual void assemble(T cm, T cv, T cq, std::vector<T>& values) = 0;

 protected:
  ~MatrixParts() = default;
};

template <class T>
class KrylovMatrix {
 public:
  using Complex = ComplexOf<T>;
  struct Coefficients {
    Complex cm{0};
    T cv = 0;
    Complex cq{0};
  };

  explicit KrylovMatrix(Index size) : choice(size) {}

  LinearSolver wish;
  SolverChoice<> choice;
  /// Whether it has taken the place of the factors.
  bool is_in_use = false;
  Coefficients real;
  Coefficients complex;

  /// Where the Jacobian was last found, for the user's preconditioner.
  double point_time = 0;
  Vec<double> point;

  /// The error of x_i should be under `goal` times its tolerance, or nothing if that is zero.
  Vec<T> tolerances;
  T goal = 0;
  /// The residual that goes with an error of one tolerance.
  Vec<T> units;

  std::int64_t count = 0;  ///< Of factorisations by the user's solver.

  bool has_own_preconditioner() const {
    return wish.preconditioner && !wish.preconditioner->needs_matrix();
  }

  /// For a new real matrix. With `roughly`, the preconditioner of a like one may stay.
  Failure prepare(MatrixParts<T>& parts, std::int64_t version, bool roughly);

  /// Replaces re + i im, where im may be null. After a failure they are NaN.
  Failure solve(MatrixParts<T>& parts, T* re, T* im);

 private:
  class Operator;

  Failure set_up(MatrixParts<T>& parts);
  void precondition(MatrixParts<T>& parts, T* x);
  bool loses_needed_entry(MatrixParts<T>& parts, const T* b);

  std::int64_t version_ = -1;  // of the Jacobian in the preconditioner
  Coefficients prepared_;
  std::shared_ptr<Preconditioner> own_;
  Vec<double> own_vector_;
  bool own_misfits_ = false;
  IncompleteLu<T> incomplete_;
  bool has_incomplete_ = false;
  Gmres<T> gmres_;
  Vec<T> x_;
  Vec<T> row_units_;
};

template <class T>
class KrylovMatrix<T>::Operator final : public LinearOperator<T> {
 public:
  Operator(KrylovMatrix& owner, MatrixParts<T>& parts, bool is_complex)
      : owner_(owner), parts_(parts), rows_(owner.units.size()), is_complex_(is_complex) {}

  void multiply(const T* x, T* out) override {
    const Coefficients& c = is_complex_ ? owner_.complex : owner_.real;
    std::fill_n(out, is_complex_ ? 2 * rows_ : rows_, T(0));
    add(c.cm.re, c.cv, c.cq.re, x, out);
    if (!is_complex_) return;
    add(c.cm.re, c.cv, c.cq.re, x + rows_, out + rows_);
    add(-c.cm.im, 0, -c.cq.im, x + rows_, out);
    add(c.cm.im, 0, c.cq.im, x, out + rows_);
  }

  void precondition(T* x) override {
    owner_.precondition(parts_, x);
    if (is_complex_) owner_.precondition(parts_, x + rows_);
  }

 private:
  void add(T cm, T cv, T cq, const T* x, T* out) {
    parts_.add_mass(cm, x, out);
    if (cv != 0 || cq != 0) parts_.add_slopes(-cv, -cq, x, out);
  }

  KrylovMatrix& owner_;
  MatrixParts<T>& parts_;
  Index rows_;
  bool is_complex_;
};

template <class T>
Failure KrylovMatrix<T>::prepare(MatrixParts<T>& parts, std::int64_t version, bool roughly) {
  const T slack = roughly ? T(0.3L) : T(1e-6L);
  const auto is_near = [&](T a, T b) { return abs(a - b) <= slack * abs(b); };
  if (version == version_ && is_near(real.cm.re, prepared_.cm.re) &&
      is_near(real.cv, prepared_.cv) && is_near(real.cq.re, prepared_.cq.re)) {
    return {};
  }
  const Failure failure = set_up(parts);
  version_ = failure ? -1 : version;
  prepared_ = real;
  return failure;
}

template <class T>
Failure KrylovMatrix<T>::set_up(MatrixParts<T>& parts) {
  const Pattern* const pattern = parts.pattern();
  if (!wish.preconditioner) {
    const double entries = pattern != nullptr ? pattern->entries() : 0;
    const double operations = entries * (2 + entries / static_cast<double>(4 * units.size()));
    has_incomplete_ = pattern != nullptr && choice.can_afford(operations);
    if (!has_incomplete_) return {};
    parts.assemble(real.cm.re, real.cv, real.cq.re, incomplete_.values);
    incomplete_.factor(*pattern);
    choice.set_up_work += operations;
    return {};
  }

  // A copy of the run may still use the last one.
  if (own_.use_count() != 1) own_ = wish.preconditioner->another();
  const Pattern none;
  const Pattern& shown = own_->needs_matrix() ? *pattern : none;
  if (own_->needs_matrix()) {
    parts.assemble(real.cm.re, real.cv, real.cq.re, incomplete_.values);
    ++count;
  }
  const std::vector<double> values(incomplete_.values.begin(), incomplete_.values.end());
  const T shift = real.cq.re != 0 ? copysign(sqrt(real.cm.re / real.cq.re), real.cm.re * real.cv)
                                  : real.cm.re / real.cv;
  const bool suits = own_->set_up(
      {point_time, point, static_cast<double>(shift), shown.starts, shown.columns, values});
  return suits ? Failure{} : solver_refused;
}

template <class T>
void KrylovMatrix<T>::precondition(MatrixParts<T>& parts, T* x) {
  if (has_incomplete_) incomplete_.solve(*parts.pattern(), x);
  if (!own_) return;
  const Index rows = units.size();
  make_room(own_vector_, rows);
  for (Index i = 0; i < rows; ++i) own_vector_[i] = static_cast<double>(x[i]);
  own_->solve(own_vector_);
  own_misfits_ = own_vector_.size() != rows;
  for (Index i = 0; i < rows; ++i)
    x[i] = own_misfits_ ? not_a_number<T>() : static_cast<T>(own_vector_[i]);
}

/// Whether the preconditioner zeroes an entry in which b is over its goal. Shorter steps would only
/// hide that. The probe is irregular, so that no entry is zero by a symmetry.
template <class T>
bool KrylovMatrix<T>::loses_needed_entry(MatrixParts<T>& parts, const T* b) {
  Vec<T> probe = units;
  for (Index i = 0; i < probe.size(); ++i) probe[i] *= 2 + sin(static_cast<T>(i + 1));
  precondition(parts, probe.data());
  for (Index i = 0; i < probe.size(); ++i) {
    if (probe[i] == 0 && abs(b[i]) > goal * units[i]) return true;
  }
  return false;
}

template <class T>
Failure KrylovMatrix<T>::solve(MatrixParts<T>& parts, T* re, T* im) {
  const Index rows = units.size();
  const int halves = im != nullptr ? 2 : 1;
  make_room(x_, halves * rows);
  make_room(row_units_, halves * rows);
  for (int half = 0; half < halves; ++half) {
    const T* const from = half == 0 ? re : im;
    for (Index i = 0; i < rows; ++i) {
      x_[half * rows + i] = from[i];
      row_units_[half * rows + i] = max(units[i], 4096 * epsilon<T> * abs(from[i]));
    }
  }
  const bool was_finite = all_finite(x_);
  Operator matrix(*this, parts, im != nullptr);
  const bool has_converged = gmres_.solve(matrix, x_, row_units_, goal);
  const bool is_singular =
      !has_converged && has_own_preconditioner() && loses_needed_entry(parts, re);
  if (!has_converged) set_nan(x_);
  std::copy_n(x_.data(), rows, re);
  if (im != nullptr) std::copy_n(x_.data() + rows, rows, im);

  const Pattern* const pattern = parts.pattern();
  const double product = pattern != nullptr ? pattern->entries() : 6 * static_cast<double>(rows);
  const double iteration = product * (has_incomplete_ || own_ ? 3 : 1);
  const double sweeps = static_cast<double>(rows * gmres_.vector_sweeps) / 2;
  choice.count_iterations(halves * (gmres_.iterations * iteration + sweeps), halves, has_converged);
  if (has_converged || !was_finite) return {};
  if (is_singular) return preconditioner_singular;
  return own_misfits_ ? preconditioner_misfits : krylov_failed;
}

}  // namespace odestep::detail
