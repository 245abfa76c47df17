#pragma once

#include <Eigen/Core>
#include <vector>

#include "harness/numbers.hpp"
#include "harness/solver.hpp"
#include "harness/workload.hpp"

// The accelerations of a pendulum of unit links. N is the number of links, or Eigen::Dynamic.
namespace bench::accelerations {

template <int N>
struct Motion {
  Eigen::Vector<double, N> q;
  Eigen::Vector<double, N> v;
};

// Enough states that no branch predictor learns them, and at every size the same room in the cache.
inline int motion_count(int links) { return 2000 / links; }

template <int N>
std::vector<Motion<N>> motions(int links) {
  using Slice = Eigen::Map<const Eigen::VectorXd>;
  std::vector<Motion<N>> all;
  for (const Numbers& y : uniform_table(motion_count(links), 2L * links, -3, 3))
    all.push_back({Slice(y.data(), links), Slice(y.data() + links, links)});
  return all;
}

template <int N>
Workload our_side(int links);

template <int N>
Workload cholesky_side(int links, Sines sines);

}  // namespace bench::accelerations
