#include "problems/newmark.hpp"

#include <memory>
#include <odestep/odestep.hpp>
#include <stdexcept>
#include <vector>

namespace bench::newmark {

namespace ode = odestep;

Workload our_side(const Structure& structure) {
  auto model = ode::linear(structure.mass, structure.damping, structure.stiffness);
  using Integrator = ode::Integrator<decltype(model), Eigen::VectorXd, ode::Newmark>;
  const auto integrator = std::make_shared<Integrator>(
      model, 0, ode::state(structure.q, structure.v), ode::Newmark{}, ode::Options{.step = step});
  return {[integrator] {
            const auto outcome = integrator->advance_to(integrator->t() + steps * step);
            if (!outcome.ok()) throw std::runtime_error(outcome.message());
          },
          [integrator] { return std::vector(integrator->y().begin(), integrator->y().end()); }};
}

}  // namespace bench::newmark
