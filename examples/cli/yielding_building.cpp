#include "cli/yielding_building.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <odestep/analysis/structures/bilinear.hpp>
#include <odestep/analysis/structures/bouc_wen.hpp>
#include <odestep/analysis/structures/yielding_response.hpp>
#include <utility>

namespace cli {
namespace {

using StoreySprings = std::vector<odestep::HystereticSpring>;

constexpr std::size_t most_loops = 5;
constexpr int loop_points_in_step = 4;

StoreySprings springs_of(const Storeys& storeys) {
  StoreySprings springs;
  for (std::size_t i = 0; i < storeys.stiffness.size(); ++i) {
    const auto floor = static_cast<odestep::Index>(i);
    const double k = storeys.stiffness[i];
    const double dy = storeys.yield_drift[i];
    if (storeys.is_bouc_wen) {
      springs.emplace_back(floor - 1, floor, odestep::BoucWen(k, dy, storeys.hardening));
    } else {
      springs.emplace_back(floor - 1, floor, odestep::Bilinear(k, dy, storeys.hardening));
    }
  }
  return springs;
}

// An observer that keeps what the files show.
struct BuildingHistory {
  std::vector<double> sample_times{};
  std::vector<std::vector<double>> samples{};
  std::vector<Hysteresis> loops{};

  void operator()(const auto& step) {
    const StoreySprings& springs = step.model().springs();
    while (samples.size() < sample_times.size() && sample_times[samples.size()] <= step.t1)
      add_sample(springs, step.at(sample_times[samples.size()]));
    for (int point = 0; point <= loop_points_in_step && !loops.empty(); ++point) {
      const double t =
          std::lerp(step.t0, step.t1, static_cast<double>(point) / loop_points_in_step);
      add_to_loops(springs, t, step.at(t));
    }
  }

  void add_sample(const StoreySprings& springs, const odestep::Vec<double>& y) {
    std::vector<double>& row = samples.emplace_back(y.data(), y.data() + springs.size());
    for (const auto& spring : springs) row.push_back(spring.deformation(y));
    for (const auto& spring : springs) row.push_back(spring.trial(spring.deformation(y)).force);
  }

  void add_to_loops(const StoreySprings& springs, double t, const odestep::Vec<double>& y) {
    for (Hysteresis& loop : loops) {
      const double drift = springs[loop.storey].deformation(y);
      loop.t.push_back(t);
      loop.drift.push_back(drift);
      loop.shear.push_back(springs[loop.storey].trial(drift).force);
    }
  }
};

// Empty loops for the storeys of largest ductility, from the lowest up.
std::vector<Hysteresis> loops_to_draw(const std::vector<double>& ductility) {
  std::vector<std::size_t> storeys(ductility.size());
  std::iota(storeys.begin(), storeys.end(), 0);
  std::sort(storeys.begin(), storeys.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(-ductility[a], a) < std::pair(-ductility[b], b);
  });
  storeys.resize(std::min(storeys.size(), most_loops));
  std::sort(storeys.begin(), storeys.end());
  std::vector<Hysteresis> loops(storeys.size());
  for (std::size_t i = 0; i < loops.size(); ++i) loops[i].storey = storeys[i];
  return loops;
}

std::size_t place_of_largest(const std::vector<double>& values) {
  return static_cast<std::size_t>(std::max_element(values.begin(), values.end()) - values.begin());
}

}  // namespace

void shake_yielding_building(const StructureInput& input, const Eigen::SparseMatrix<double>& M,
                             const Eigen::SparseMatrix<double>& C, const OutputArguments& wanted,
                             StructureResult& result) {
  const odestep::Index n = M.rows();
  const std::vector<double>& times = input.ground->record.times;
  const odestep::Record record(times, input.ground->record.values);
  const auto direction = odestep::Vec<double>::Map(input.direction.data(), n);
  const auto model =
      odestep::with_springs(odestep::linear(M, C, Eigen::SparseMatrix<double>(n, n),
                                            odestep::ground_motion(M, record, direction)),
                            springs_of(*input.storeys));
  const auto shake_with = [&](BuildingHistory& history) {
    odestep::YieldingResponse run = odestep::yielding_response(
        model, {times.front(), times.back()}, odestep::Vec<double>::Zero(2 * n), {}, {}, history);
    if (!run.ok()) throw AnalysisFailed(name(run.status), run.message().c_str());
    return run;
  };

  BuildingHistory history;
  if (wanted.csv) history.sample_times = times;
  const odestep::YieldingResponse run = shake_with(history);
  ShakenResult& floors = result.response.emplace();
  YieldedStoreys& storeys = result.yielded.emplace();
  for (std::size_t i = 0; i < input.size(); ++i) {
    floors.peak.push_back(std::abs(run.peaks[i].value));
    floors.peak_time.push_back(run.peaks[i].time);
    append_demand(storeys.demands, run.demands[i], run.y[static_cast<odestep::Index>(i)]);
  }
  floors.worst = place_of_largest(floors.peak);
  floors.at_sample = [kept = std::move(history.samples)](std::size_t k) { return kept[k]; };
  storeys.worst = place_of_largest(storeys.demands.ductility);
  const odestep::EnergyBalance& energy = run.energy;
  storeys.energies = {{"input", energy.input},           {"kinetic", energy.kinetic},
                      {"strain", energy.strain},         {"damped", energy.damped},
                      {"hysteretic", energy.hysteretic}, {"error", energy.error()}};
  if (!wanted.svg) return;

  // Only now is it known which storeys to draw, and the paths of all might not fit in memory.
  BuildingHistory drawn{.loops = loops_to_draw(storeys.demands.ductility)};
  static_cast<void>(shake_with(drawn));
  storeys.loops = std::move(drawn.loops);
}

}  // namespace cli
