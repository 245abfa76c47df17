#include "cli/sweep_lanes.hpp"

#include <odestep/compile.hpp>
#include <odestep/ensemble/solve_ensemble.hpp>
#include <odestep/text/parsed_model.hpp>
#include <stdexcept>
#include <vector>

#include "scenario/equations.hpp"
#include "scenario/options.hpp"
#include "scenario/typed.hpp"

namespace cli {
namespace {

namespace ode = odestep;
using Vector = ode::Vec<double>;

// A member's parameters are all the constants of the text.
class Members {
 public:
  Members(const SweepGrid& grid, const scenario::Parsed& base) : size_(grid.size()), base_(base) {
    for (const SweepAxis& axis : grid.axes()) {
      Axis& own = axes_.emplace_back(Axis{*base.text()->place_of(axis.key), {}});
      for (std::size_t i = 0; i < axis.count; ++i) own.values.push_back(axis.at(i));
    }
  }

  std::size_t size() const { return size_; }

  std::vector<ode::Index> varied() const {
    std::vector<ode::Index> places;
    places.reserve(axes_.size());
    for (const Axis& axis : axes_) places.push_back(axis.place);
    return places;
  }

  ode::Member<Vector, Vector> operator[](std::size_t member) const {
    const ode::detail::ParsedEquations& text = *base_.text();
    Vector constants = constants_of(member);
    Vector start = constants.segment(text.first_start(), std::ssize(text.unknowns));
    // So that its run is refused.
    if (text.check(constants)) start.fill(ode::detail::not_a_number<double>());
    return {std::move(start), std::move(constants)};
  }

  Vector constants_of(std::size_t member) const {
    Vector given = base_.parameters();
    std::size_t stride = size_;
    for (const Axis& axis : axes_) {
      stride /= axis.values.size();
      given[axis.place] = axis.values[member / stride % axis.values.size()];
    }
    return base_.text()->complete(given, base_.is_set());
  }

 private:
  struct Axis {
    ode::Index place;
    std::vector<double> values;
  };

  std::size_t size_;
  const scenario::Parsed& base_;
  std::vector<Axis> axes_;
};

}  // namespace

bool runs_in_lanes(const scenario::Problem& problem) {
  return problem.typed && !problem.typed->has_algebraic_equations && !problem.typed->is_mechanism &&
         !problem.settings.energy_margin &&
         (problem.method->name == "automatic" || problem.method->name == "rk4");
}

void run_in_lanes(const SweepGrid& grid, const scenario::Problem& problem, std::size_t column,
                  const ode::EnsembleOptions& where, const MemberSink& sink) {
  const scenario::Parsed& base = *problem.model->equations().parsed;
  const auto& text = base.text();
  const Members members(grid, base);
  const auto equations = text->specialised(base.parameters(), members.varied());
  const auto family = ode::generic(ode::parametric([&]<class T>(const ode::Vec<T>& constants) {
    return ode::ParsedModel<T>(equations, text, constants);
  }));
  const std::string name = problem.column_names()[column];
  const auto fold = [&](std::size_t i, const ode::Result<Vector>& run) {
    if (!run.ok()) {
      const auto mistake = text->check(members.constants_of(i));
      return sink(i, run.status, mistake ? mistake.message() : run.reason, 0);
    }
    if (column <= text->unknowns.size())
      return sink(i, run.status, "",
                  column == 0 ? run.t : run.y[static_cast<ode::Index>(column) - 1]);
    sink(i, run.status, "",
         scenario::Parsed(text, members.constants_of(i)).value(name, run.t, run.y));
  };
  const auto run_by = [&](auto method) {
    return ode::reduce_ensemble(family, {0, *problem.settings.t}, members, method,
                                options_of(problem.settings), where, fold);
  };
  const ode::EnsembleOutcome end =
      problem.method->adaptive ? run_by(ode::Automatic{}) : run_by(ode::Rk4{});
  if (!end.ok() && end.done < members.size()) throw std::runtime_error(end.message());
}

}  // namespace cli
