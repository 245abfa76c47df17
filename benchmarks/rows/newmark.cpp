// S6: what our linear Newmark step costs beyond the sparse algebra that any such step needs.
#include "problems/newmark.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "harness/measurement.hpp"
#include "harness/numbers.hpp"
#include "harness/registry.hpp"

namespace bench::newmark {
namespace {

double overhead_on(const char* name, int rows, int columns) {
  const Structure structure = grid(rows, columns);
  const EigenSides eigen = eigen_sides(structure, rows > 1);
  const Numbers times =
      race({our_side(structure), eigen.loop, {eigen.bare, eigen.loop.answers}}, 1e-9, 8);
  fmt::print(
      "  {:<15} ours {:6.0f} us, by hand {:6.0f} us, bare {:6.0f} us, ours over bare {:.2f}\n",
      name, 1e6 * times[0] / steps, 1e6 * times[1] / steps, 1e6 * times[2] / steps,
      times[0] / times[2]);
  return times[0] / times[2];
}

Figures measure_newmark(const Settings&) {
  fmt::print(
      "S6: linear Newmark with 100,000 unknowns, per step. Bare is C v, K q and a solve by "
      "Eigen's\n"
      "    SimplicialLDLT; by hand is the whole step around them.\n");
  const double chain = overhead_on("chain", 1, 100'000);
  const double mesh = overhead_on("mesh, 250 x 400", 250, 400);
  return {{"our Newmark step over Eigen's solve and products, worse of two", std::max(chain, mesh),
           1, 0.5, Better::lower}};
}

const Register<Measurement> newmark_row{{"S6", {"newmark"}, measure_newmark}};

}  // namespace
}  // namespace bench::newmark
