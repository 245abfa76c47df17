// The user's say in how implicit steps solve with their matrix, shift M - J.
#pragma once

#include <memory>
#include <utility>
#include <vector>

#include "vector.hpp"

namespace odestep {
namespace detail {

/// Where a preconditioner is wanted.
struct PreconditionerPoint {
  double t;
  const Vec<double>& y;
  double shift;
  // The matrix, row by row, if `needs_matrix`.
  const std::vector<int>& starts;
  const std::vector<int>& columns;
  const std::vector<double>& values;
};

class Preconditioner {
 public:
  virtual ~Preconditioner() = default;
  /// Another of its kind, not yet set up.
  virtual std::shared_ptr<Preconditioner> another() const = 0;
  virtual bool needs_matrix() const = 0;
  /// Returns false if the matrix does not suit it.
  virtual bool set_up(const PreconditionerPoint& at) = 0;
  virtual void solve(Vec<double>& x) = 0;
};

template <class SetUp>
class OwnPreconditioner final : public Preconditioner {
  using Solve = std::invoke_result_t<SetUp&, double, const Vec<double>&, double>;
  static_assert(std::is_void_v<std::invoke_result_t<Solve&, Vec<double>&>>,
                "odestep: a preconditioner changes its vector in place, and returns nothing");

 public:
  explicit OwnPreconditioner(SetUp given) : set_up_(std::move(given)) {}

  std::shared_ptr<Preconditioner> another() const override {
    return std::make_shared<OwnPreconditioner>(set_up_);
  }
  bool needs_matrix() const override { return false; }
  bool set_up(const PreconditionerPoint& at) override {
    solve_ = std::make_unique<Solve>(set_up_(at.t, at.y, at.shift));
    return true;
  }
  void solve(Vec<double>& x) override { (*solve_)(x); }

 private:
  SetUp set_up_;
  std::unique_ptr<Solve> solve_;
};

}  // namespace detail

/// How implicit steps solve with their matrix: from `krylov` or `sparse_solver`. By default the
/// library chooses.
struct LinearSolver {
  /// @private
  bool iterates = false;
  /// @private
  std::shared_ptr<const detail::Preconditioner> preconditioner{};
};

/// GMRES, preconditioned by incomplete factors where the Jacobian is small enough to hold.
inline LinearSolver krylov() { return {true}; }

/// GMRES with your own preconditioner, for which `Bdf`, `Radau5` and the default form no Jacobian.
/// `set_up(t, y, shift)` returns a function that replaces an `Eigen::VectorXd& x` by a rough
/// (shift M - J)^-1 x.
template <class SetUp>
LinearSolver krylov(SetUp set_up) {
  return {true, std::make_shared<detail::OwnPreconditioner<SetUp>>(std::move(set_up))};
}

}  // namespace odestep
