#include <Eigen/SparseCholesky>
#include <memory>
#include <stdexcept>
#include <vector>

#include "problems/newmark.hpp"

namespace bench::newmark {
namespace {

template <class Ordering>
class HandWritten {
 public:
  explicit HandWritten(const Structure& s)
      : damping_(s.damping),
        stiffness_(s.stiffness),
        ldlt_(s.mass + step / 2 * s.damping + step * step / 4 * s.stiffness),
        q_(s.q),
        v_(s.v),
        force_(-(damping_ * v_ + stiffness_ * q_)),
        a_(force_.cwiseQuotient(s.mass.diagonal())),
        spare_(a_) {
    if (ldlt_.info() != Eigen::Success) throw std::runtime_error("Eigen cannot factorise");
  }

  void take_step() {
    q_ += step * v_ + step * step / 4 * a_;
    v_ += step / 2 * a_;
    solve_for(a_);
    q_ += step * step / 4 * a_;
    v_ += step / 2 * a_;
  }

  void solve_only() { solve_for(spare_); }

  std::vector<double> state() const {
    std::vector<double> y(q_.begin(), q_.end());
    y.insert(y.end(), v_.begin(), v_.end());
    return y;
  }

 private:
  void solve_for(Eigen::VectorXd& a) {
    force_.setZero();
    force_.noalias() -= damping_ * v_;
    force_.noalias() -= stiffness_ * q_;
    a = ldlt_.solve(force_);
  }

  // Eigen's products are faster by rows.
  Eigen::SparseMatrix<double, Eigen::RowMajor> damping_;
  Eigen::SparseMatrix<double, Eigen::RowMajor> stiffness_;
  Eigen::SimplicialLDLT<Eigen::SparseMatrix<double>, Eigen::Lower, Ordering> ldlt_;
  Eigen::VectorXd q_;
  Eigen::VectorXd v_;
  Eigen::VectorXd force_;
  Eigen::VectorXd a_;
  Eigen::VectorXd spare_;
};

template <class Ordering>
EigenSides sides_with(const Structure& structure) {
  const auto method = std::make_shared<HandWritten<Ordering>>(structure);
  const auto loop = [method] {
    for (int i = 0; i < steps; ++i) method->take_step();
  };
  const auto bare = [method] {
    for (int i = 0; i < steps; ++i) method->solve_only();
  };
  return {{loop, [method] { return method->state(); }}, bare};
}

}  // namespace

EigenSides eigen_sides(const Structure& structure, bool reorder) {
  return reorder ? sides_with<Eigen::AMDOrdering<int>>(structure)
                 : sides_with<Eigen::NaturalOrdering<int>>(structure);
}

}  // namespace bench::newmark
