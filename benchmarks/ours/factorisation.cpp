#include "problems/factorisation.hpp"

#include <odestep/linalg/ldlt.hpp>
#include <stdexcept>

namespace bench::factorisation {

template <int N>
Workload our_side(int n) {
  using Vector = Eigen::Vector<double, N>;
  return map_workload(
      systems<N>(n), Vector(Vector::Zero(n)),
      [ldlt = odestep::Ldlt<double, N>(n)](const LinearSystem<N>& system, Vector& x) mutable {
        if (!ldlt.factor(system.matrix)) throw std::runtime_error("Crout met a bad pivot");
        x = system.right_side;
        ldlt.solve_in_place(x);
      });
}

template Workload our_side<2>(int);
template Workload our_side<3>(int);
template Workload our_side<6>(int);
template Workload our_side<12>(int);
template Workload our_side<Eigen::Dynamic>(int);

}  // namespace bench::factorisation
