#include "problems/newmark.hpp"

#include <vector>

#include "harness/numbers.hpp"

namespace bench::newmark {

Structure grid(int rows, int columns) {
  constexpr double spring = 100;
  const int n = rows * columns;
  std::vector<Eigen::Triplet<double>> entries;
  const auto join = [&](int i, int j) {
    entries.insert(entries.end(),
                   {{i, i, spring}, {j, j, spring}, {i, j, -spring}, {j, i, -spring}});
  };
  for (int i = 0; i < n; ++i) {
    if (i % columns == 0)
      entries.emplace_back(i, i, spring);
    else
      join(i - 1, i);
    if (i >= columns) join(i - columns, i);
  }

  Structure structure;
  structure.mass.resize(n, n);
  structure.mass.setIdentity();
  structure.stiffness.resize(n, n);
  structure.stiffness.setFromTriplets(entries.begin(), entries.end());
  structure.damping = 1e-2 * structure.mass + 1e-4 * structure.stiffness;
  // Everything moves from the start: a quiet region would fill with slow subnormal numbers.
  const Table start = uniform_table(2, n, -1, 1);
  structure.q = Eigen::VectorXd::Map(start[0].data(), n);
  structure.v = Eigen::VectorXd::Map(start[1].data(), n);
  return structure;
}

}  // namespace bench::newmark
