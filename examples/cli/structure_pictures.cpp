#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "cli/structure_reports.hpp"

namespace cli {
namespace {

constexpr std::size_t most_shapes_drawn = 4;

// Few points are marked, and joined in the order of x.
plot::Series graph_of(const std::vector<double>& x, const std::vector<double>& y) {
  plot::Series series{.style = x.size() <= 30 ? plot::Style::line_and_dots : plot::Style::line};
  for (std::size_t i = 0; i < x.size(); ++i) series.points.push_back({x[i], y[i]});
  std::sort(series.points.begin(), series.points.end(),
            [](plot::Point a, plot::Point b) { return a.x < b.x; });
  return series;
}

plot::Panel graph_panel(std::string title, plot::Axis x, std::string y, plot::Series series) {
  return {.title = std::move(title),
          .x = std::move(x),
          .y = {.label = std::move(y)},
          .series = {std::move(series)}};
}

plot::Panel ground_panel(const Ground& ground) {
  return graph_panel(fmt::format("Ground acceleration, scaled by {}", ground.scale), {"t"}, "a",
                     graph_of(ground.record.times, ground.record.values));
}

std::vector<double> counting_from(double first, std::size_t count) {
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

plot::Series path_of(const std::vector<double>& x, const std::vector<double>& y) {
  plot::Series series;
  for (std::size_t i = 0; i < x.size(); ++i) series.points.push_back({x[i], y[i]});
  return series;
}

void add_storey_panels(plot::Figure& figure, const YieldedStoreys& yielded) {
  const std::vector<double>& ductility = yielded.demands.ductility;
  figure.panels.push_back(graph_panel("Ductility demand", {"storey"}, "peak drift / yield drift",
                                      graph_of(counting_from(0, ductility.size()), ductility)));
  for (const Hysteresis& loop : yielded.loops) {
    if (loop.storey != yielded.worst) continue;
    figure.panels.push_back(graph_panel("The storey with the largest ductility", {"t"},
                                        fmt::format("drift[{}]", loop.storey),
                                        path_of(loop.t, loop.drift)));
  }
  for (const Hysteresis& loop : yielded.loops) {
    figure.panels.push_back(graph_panel(fmt::format("Hysteresis of storey {}", loop.storey),
                                        {"drift"}, "shear", path_of(loop.drift, loop.shear)));
  }
}

plot::Axis period_axis(const std::vector<double>& periods) {
  const auto [shortest, longest] = std::minmax_element(periods.begin(), periods.end());
  return {.label = "period", .log = *shortest > 0 && *longest > 20 * *shortest};
}

}  // namespace

plot::Figure structure_figure(const StructureInput& input, const StructureResult& result) {
  const std::vector<double> coordinates = counting_from(0, input.size());
  plot::Panel shapes{.title = "Lowest modes", .x = {"coordinate"}, .y = {"mass-normalised shape"}};
  std::vector<double> frequencies;
  for (const Mode& mode : result.modes) {
    frequencies.push_back(mode.frequency());
    if (frequencies.size() > most_shapes_drawn) continue;
    shapes.series.push_back(graph_of(coordinates, mode.shape));
    shapes.series.back().label = mode.is_resolved()
                                     ? fmt::format("T = {:.4g}", mode.period())
                                     : fmt::format("T > {:.2g}", 1 / mode.frequency_bound());
  }
  plot::Figure figure{.title = fmt::format("A structure with {} coordinates", input.size()),
                      .panels = {shapes},
                      .columns = 2};
  if (!result.response) {
    figure.panels.push_back(
        graph_panel("Natural frequencies", {"mode"}, "frequency",
                    graph_of(counting_from(1, frequencies.size()), frequencies)));
    return figure;
  }
  const ShakenResult& response = *result.response;
  figure.subtitle = fmt::format("Damping: {}. Peaks: {}.", damping_in_words(input), peaks_in_words);
  figure.panels.push_back(graph_panel("Peak displacements", {"coordinate"}, "largest |q|",
                                      graph_of(coordinates, response.peak)));
  figure.panels.push_back(ground_panel(*input.ground));
  if (result.yielded) {
    add_storey_panels(figure, *result.yielded);
    return figure;
  }
  figure.panels.push_back(
      graph_panel("The coordinate that moves most", {"t"}, fmt::format("q[{}]", response.worst),
                  graph_of(input.ground->record.times, response.worst_history)));
  return figure;
}

plot::Figure spectrum_figure(const SpectrumInput& input, const SpectrumResult& result) {
  const plot::Axis period = period_axis(input.periods);
  const auto panel = [&](const char* title, const char* symbol, const std::vector<double>& values) {
    return graph_panel(title, period, symbol, graph_of(input.periods, values));
  };
  return {.title = fmt::format("Response spectrum for a damping ratio of {}", input.zeta),
          .subtitle = fmt::format("Peaks: {}.", peaks_in_words),
          .panels = {ground_panel(input.ground), panel("Displacement", "D", result.displacement),
                     panel("Pseudo-velocity", "ω D", result.pseudo_velocity),
                     panel("Pseudo-acceleration", "ω² D", result.pseudo_acceleration)},
          .columns = 2};
}

plot::Figure inelastic_figure(const SpectrumInput& input, const InelasticResult& result) {
  const plot::Axis period = period_axis(input.periods);
  const auto panel = [&](const char* title, const char* symbol, const std::vector<double>& values) {
    return graph_panel(title, period, symbol, graph_of(input.periods, values));
  };
  const std::string given = input.ductility ? fmt::format("a ductility of {}", *input.ductility)
                                            : fmt::format("a yield displacement of {}",
                                                          input.yield_displacement.value_or(0));
  return {.title = fmt::format("Spectrum for {} and a damping ratio of {}", given, input.zeta),
          .subtitle = fmt::format("Spring: {}.", law_in_words(input.hardening, false)),
          .panels = {ground_panel(input.ground), panel("Displacement", "D", result.displacement),
                     input.ductility
                         ? panel("Strength per unit mass", "ω² uy", result.yield_acceleration)
                         : panel("Ductility", "D / uy", result.demands.ductility),
                     panel("Residual displacement", "u − force / k", result.demands.residual)},
          .columns = 2};
}

}  // namespace cli
