#include "problems/accelerations.hpp"

#include "ours/unit_pendulum.hpp"

namespace bench::accelerations {

template <int N>
Workload our_side(int links) {
  using Vector = Eigen::Vector<double, N>;
  const auto pendulum = unit_pendulum<N>(links);
  return map_workload(motions<N>(links), Vector(Vector::Zero(links)),
                      [pendulum, work = pendulum.template workspace<double>()](
                          const Motion<N>& motion, Vector& a) mutable {
                        pendulum.acceleration(0.0, motion.q, motion.v, a, work);
                      });
}

template Workload our_side<3>(int);
template Workload our_side<10>(int);
template Workload our_side<Eigen::Dynamic>(int);

}  // namespace bench::accelerations
