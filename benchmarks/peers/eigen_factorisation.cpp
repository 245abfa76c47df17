#include <Eigen/Cholesky>

#include "problems/factorisation.hpp"

namespace bench::factorisation {

template <int N>
Workload eigen_side(int n) {
  using Vector = Eigen::Vector<double, N>;
  using Matrix = Eigen::Matrix<double, N, N>;
  return map_workload(systems<N>(n), Vector(Vector::Zero(n)),
                      [ldlt = Eigen::LDLT<Matrix>(Matrix(Matrix::Identity(n, n)))](
                          const LinearSystem<N>& system, Vector& x) mutable {
                        x = ldlt.compute(system.matrix).solve(system.right_side);
                      });
}

template Workload eigen_side<2>(int);
template Workload eigen_side<3>(int);
template Workload eigen_side<6>(int);
template Workload eigen_side<12>(int);
template Workload eigen_side<Eigen::Dynamic>(int);

}  // namespace bench::factorisation
