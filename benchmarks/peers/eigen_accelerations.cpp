#include <Eigen/Cholesky>

#include "peers/our_sines.hpp"
#include "problems/accelerations.hpp"
#include "problems/pendulum.hpp"

namespace bench::accelerations {
namespace {

// M a = w with M_ij = c_ij cos(q_i - q_j), from n sines and cosines. For i >= j, c_ij is
// moment_i length_j, where a rod's moment is its length times all the mass that it carries.
template <int N, class Sines>
class CholeskyPendulum {
 public:
  using Vector = Eigen::Vector<double, N>;

  explicit CholeskyPendulum(int links)
      : length_(Vector::Ones(links)),
        moment_(Vector::LinSpaced(links, links, 1)),
        sin_(Vector::Zero(links)),
        cos_(Vector::Zero(links)),
        mass_(Matrix::Identity(links, links)),
        llt_(mass_) {}

  void operator()(const Motion<N>& motion, Vector& a) {
    Sines::sincos(motion.q, sin_, cos_);
    assemble_lower_triangle();
    assemble_force(motion.v, a);
    llt_.compute(mass_);
    a = llt_.solve(a);
  }

 private:
  using Matrix = Eigen::Matrix<double, N, N>;

  void assemble_lower_triangle() {
    for (Eigen::Index j = 0; j < length_.size(); ++j) {
      const double x = length_[j] * sin_[j];
      const double y = length_[j] * cos_[j];
      for (Eigen::Index i = j; i < length_.size(); ++i)
        mass_(i, j) = moment_[i] * (sin_[i] * x + cos_[i] * y);
    }
  }

  // The sums over j of c_ij sin(q_i - q_j) v_j^2 split at j = i into two running sums.
  void assemble_force(const Vector& v, Vector& w) const {
    double x = 0;
    double y = g_;
    for (Eigen::Index i = 0; i < length_.size(); ++i) {
      w[i] = moment_[i] * (cos_[i] * x - sin_[i] * y);
      x += length_[i] * v[i] * v[i] * sin_[i];
      y += length_[i] * v[i] * v[i] * cos_[i];
    }
    x = y = 0;
    for (Eigen::Index i = length_.size() - 1; i >= 0; --i) {
      w[i] += length_[i] * (cos_[i] * x - sin_[i] * y);
      x += moment_[i] * v[i] * v[i] * sin_[i];
      y += moment_[i] * v[i] * v[i] * cos_[i];
    }
  }

  Vector length_;
  Vector moment_;
  Vector sin_;
  Vector cos_;
  Matrix mass_;
  Eigen::LLT<Matrix> llt_;
  double g_ = gravity;
};

}  // namespace

template <int N>
Workload cholesky_side(int links, Sines sines) {
  const Eigen::Vector<double, N> blank = Eigen::Vector<double, N>::Zero(links);
  return sines == Sines::ours
             ? map_workload(motions<N>(links), blank, CholeskyPendulum<N, OurSines>(links))
             : map_workload(motions<N>(links), blank, CholeskyPendulum<N, StandardSines>(links));
}

template Workload cholesky_side<3>(int, Sines);
template Workload cholesky_side<10>(int, Sines);
template Workload cholesky_side<Eigen::Dynamic>(int, Sines);

}  // namespace bench::accelerations
