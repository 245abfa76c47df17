// A model and its events, with their derivatives, behind an interface of plain numbers. The method
// is then compiled once for all models.
//
// A vector z holds the state y, then its tangents S, column by column. Column j is the change of y
// as the start and the parameters move in direction j, and obeys S' = (df/dy) S + df/dp.
#pragma once

#include <cstddef>
#include <vector>

#include "../../autodiff/branch_trace.hpp"
#include "../../linalg/sparse.hpp"
#include "../../model/hooks.hpp"
#include "../../solve/events/event.hpp"

namespace odestep::detail {

template <class T>
class Flow {
 public:
  using Vector = Vec<T>;

  struct Trigger {
    Crossing crossing;
    bool acts;
    bool has_callable_action;
  };

  /// How the run has passed the events of one instant.
  struct Passage {
    Vector slope_before;
    Vector slope_after;  ///< Empty if an event has ended the run.
    T nudge;             ///< So long before the instant, the run was clear of the zero.
  };

  Flow(Index rows, Index columns, bool smooth)
      : size(rows), directions(columns), is_smooth(smooth) {}
  Flow(const Flow&) = delete;
  Flow& operator=(const Flow&) = delete;
  virtual ~Flow() = default;

  Index size;        ///< Of y.
  Index directions;  ///< The columns of S.
  std::vector<Trigger> triggers;
  bool is_smooth;        ///< Whether the model says so.
  bool may_jump = true;  ///< Whether the right side has to be watched for jumps.
  Failure fault;         ///< Why the model could not be evaluated, if it could not.
  BranchTrace branches;  ///< Of the last call of `rates`, where `all` is that of one pass.

  // A z may leave out its last columns, and `dt`, the tangents of the time, its last entries. They
  // count as zero. Each result gets as many columns as it has room for.

  virtual Failure prepare() = 0;
  virtual void rates(T t, const Vector& z, Vector& dzdt) = 0;
  /// An event's function, then its tangents.
  virtual void signal(std::size_t event, T t, const Vector& dt, const Vector& z, Vector& g) = 0;
  virtual Reply act(std::size_t event, T t, const Vector& dt, Vector& z) = 0;
  /// After the last action of an instant.
  virtual void on_passage(const Passage& /*passage*/) {}
  // The model's hooks.
  virtual Failure on_restart(T t, Vector& z) = 0;
  virtual Failure project(const RestartPoint<Vector>& restart, T t, Vector& z) = 0;
  virtual Failure on_accept(T t, const Vector& z, T h) = 0;
  virtual const std::vector<double>& knots() const = 0;
  /// If the rates are M z' for each column, that M.
  virtual SparseMatrix<T> mass() const { return {}; }

  /// f(t, y) alone.
  Vector slope(T t, const Vector& z) {
    Vector f(size);
    rates(t, z, f);
    return f;
  }

  /// Whether, of these rates, only the tangents' are not finite.
  bool has_infinite_derivative(const Vector& dzdt) const {
    return !dzdt.tail(dzdt.size() - size).allFinite() && dzdt.head(size).allFinite();
  }

  /// g(t, y) alone.
  T value(std::size_t event, T t, const Vector& z) {
    signal(event, t, {}, z, value_);
    return value_[0];
  }

  /// The change of g as t and y move by dt and dy, with the parameters held.
  T change(std::size_t event, T t, const Vector& y, T dt, const Vector& dy) {
    Vector moving(2);
    Vector held(2);
    signal(event, t, Vector::Constant(1, dt), joined(y, dy), moving);
    signal(event, t, {}, y, held);
    return moving[1] - held[1];
  }

  /// The change of f as y moves by dy, with the parameters held.
  Vector change(T t, const Vector& y, const Vector& dy) {
    Vector moving(2 * size);
    Vector held(2 * size);
    rates(t, joined(y, dy), moving);
    rates(t, y, held);
    return moving.tail(size) - held.tail(size);
  }

  Eigen::Map<Mat<T>> tangents(Vector& z) const { return {z.data() + size, size, directions}; }

 private:
  Vector joined(const Vector& y, const Vector& dy) const {
    Vector z(2 * size);
    z.head(size) = y;
    z.tail(size) = dy;
    return z;
  }

  Vector value_ = Vector::Zero(1);
};

}  // namespace odestep::detail
