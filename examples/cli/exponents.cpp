#include "cli/exponents.hpp"

#include <odestep/analysis/chaos/lyapunov.hpp>
#include <odestep/methods/explicit/dop853.hpp>

#include "scenario/options.hpp"
#include "scenario/session_model.hpp"

namespace cli {
namespace {

// The library calls a generic model of dynamic size with this one kind of dual number.
struct TangentModel : scenario::SessionModel<false> {
  static constexpr bool generic = true;
  using SessionModel::SessionModel;
};

scenario::Numbers numbers_in(const odestep::Vec<double>& x) {
  return {x.data(), x.data() + x.size()};
}

}  // namespace

Exponents find_exponents(const scenario::Problem& problem, std::size_t count, double transient,
                         const std::function<void(double)>& passed) {
  const TangentModel model(&problem.model->equations());
  const auto found =
      odestep::lyapunov(model, {0, *problem.settings.t}, scenario::to_vector<double>(problem.y0),
                        odestep::Dop853{}, options_of(problem.settings),
                        {.count = static_cast<odestep::Index>(count), .transient = transient},
                        [&](double t, const odestep::Vec<double>&) { passed(t); });
  const odestep::Status status = found.ok() ? odestep::Status::ok : found.status;  // or a stop
  scenario::Outcome run{.ending = scenario::ending_of(status),
                        .status = name(status),
                        .cause = found.reason,
                        .t = found.t,
                        .y = numbers_in(found.y),
                        .steps = found.stats.steps,
                        .rejected = found.stats.rejected,
                        .evaluations = found.stats.evaluations};
  return {run, numbers_in(found.exponents), numbers_in(found.uncertainties)};
}

}  // namespace cli
