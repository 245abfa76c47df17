// Questions about a scenario that need no run to be kept.
#include <algorithm>
#include <limits>

#include "lab/engine/flip_watch.hpp"
#include "lab/engine/linear_parts.hpp"
#include "lab/engine/requests.hpp"
#include "scenario/stability.hpp"

namespace lab {

Reply find_modes(const Json& request, Lists& lists) {
  const auto problem = problem_in(request);
  if (!problem) return problem.error();
  const auto modes = normal_modes(*problem);
  if (!modes) return modes.error();
  return Json{{"omega", lists.add(modes->omega)}, {"shapes", lists.add(modes->shapes)}};
}

Reply sample_field(const Json& request, Lists& lists) {
  const auto problem = problem_in(request);
  if (!problem) return problem.error();
  const auto states = request.at("states").get<scenario::Numbers>();
  return Json{{"slopes", lists.add(slopes_at(*problem, request.at("t").get<double>(), states))}};
}

Reply judge_stability(const Json& request, Lists& lists) {
  const auto problem = problem_in(request);
  if (!problem) return problem.error();
  const auto report = scenario::analyse_stability(*problem, 1);
  if (!report) return report.error();
  const double h = problem->settings.step.value_or(0);
  auto eigenvalues = report->eigenvalues;
  double radius = report->radius.value_or(1);
  // A decay's second component is the time. Its factor is always 1, and would hide the first's.
  if (problem->entry->name == "decay") {
    eigenvalues.resize(1);
    radius = scenario::spectral_radius(*problem, h * eigenvalues.front());
  }
  scenario::Numbers points;
  for (const std::complex<double> lambda : eigenvalues)
    points.insert(points.end(), {h * lambda.real(), h * lambda.imag()});
  // JSON turns infinity into null.
  return Json{{"hLambda", lists.add(points)},
              {"radius", radius},
              {"growthRate", report->growth_rate},
              {"criticalStep", report->critical_step}};
}

Reply sample_region(const Json& request, Lists& lists) {
  const auto problem = problem_in(request);
  if (!problem) return problem.error();
  const auto points = request.at("points").get<scenario::Numbers>();
  scenario::Numbers radii;
  for (std::size_t i = 0; i + 1 < points.size(); i += 2)
    radii.push_back(scenario::spectral_radius(*problem, {points[i], points[i + 1]}));
  return Json{{"radii", lists.add(radii)}};
}

Reply time_flips(const Json& request, Lists& lists) {
  auto problem = problem_in(request);
  if (!problem) return problem.error();
  const auto angles = request.at("angles").get<scenario::Numbers>();
  const std::size_t links = problem->coordinates();
  scenario::Numbers times;
  for (std::size_t first = 0; first + links <= angles.size(); first += links) {
    std::copy_n(&angles[first], links, problem->y0.begin());
    FlipWatch watch(problem->y0);
    const scenario::Ending ending = problem->run(watch).ending;
    const bool ran = ending == scenario::Ending::stopped || ending == scenario::Ending::reached_end;
    times.push_back(ran ? watch.time() : std::numeric_limits<double>::quiet_NaN());
  }
  return Json{{"times", lists.add(times)}};
}

}  // namespace lab
