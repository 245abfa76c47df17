#include "lab/engine/linear_parts.hpp"

#include <odestep/analysis/structures/modes.hpp>
#include <string>

#include "scenario/equations.hpp"

namespace lab {

scenario::Expected<NormalModes> normal_modes(const scenario::Problem& problem) {
  if (problem.coordinates() > most_coordinates_for_modes) {
    return scenario::Error{"modes are found for up to " +
                           std::to_string(most_coordinates_for_modes) + " bodies"};
  }
  const auto n = static_cast<odestep::Index>(problem.coordinates());
  scenario::Numbers y(problem.y0.size());
  const scenario::Numbers jacobian = problem.model->jacobian(y);
  const double at_rest = problem.model->energy(0, y);
  odestep::Mat<double> M = odestep::Mat<double>::Zero(n, n);
  odestep::Mat<double> K(n, n);
  for (odestep::Index i = 0; i < n; ++i) {
    y[n + i] = 1;
    M(i, i) = 2 * (problem.model->energy(0, y) - at_rest);
    y[n + i] = 0;
    for (odestep::Index j = 0; j < n; ++j) K(i, j) = -M(i, i) * jacobian[2 * n * j + n + i];
  }

  const odestep::Modes found = odestep::modes(M, K);
  if (!found.ok()) return scenario::Error{found.message()};
  NormalModes modes;
  for (odestep::Index j = 0; j < found.size(); ++j) {
    modes.omega.push_back(std::sqrt(found.omega_squared[j]));
    const double largest = found.shapes.col(j).maxCoeff();
    for (odestep::Index i = 0; i < n; ++i) modes.shapes.push_back(found.shapes(i, j) / largest);
  }
  return modes;
}

scenario::Numbers slopes_at(const scenario::Problem& problem, double t,
                            const scenario::Numbers& states) {
  const std::size_t size = problem.y0.size();
  odestep::Vec<double> slope(size);
  scenario::Numbers slopes;
  for (std::size_t first = 0; first + size <= states.size(); first += size) {
    const auto y = scenario::to_vector(scenario::State(states).subspan(first, size));
    problem.model->equations()(t, y, slope);
    slopes.insert(slopes.end(), slope.data(), slope.data() + size);
  }
  return slopes;
}

}  // namespace lab
