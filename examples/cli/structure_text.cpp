#include <fmt/format.h>

#include <algorithm>

#include "cli/structure_reports.hpp"

namespace cli {

std::string damping_in_words(const StructureInput& input) {
  if (input.damping) return "from the given matrix";
  return input.zeta == 0 ? "none" : fmt::format("a ratio of {} in every mode", input.zeta);
}

std::string method_in_words(const StructureInput& input, const ShakenResult& response) {
  if (input.storeys) return "adaptive steps that end on each sample, yield and unloading";
  const std::string stepping = fmt::format(
      "{}, {}", input.damping ? "matrix exponential" : "modal superposition", spectrum_method);
  if (response.ritz_vectors == 0) return stepping + ", with every mode";
  return fmt::format("{}, on {} Ritz vectors (estimated error {:.0e} of the largest peak)",
                     stepping, response.ritz_vectors, response.error);
}

std::string law_in_words(double hardening, bool is_bouc_wen) {
  if (is_bouc_wen) return fmt::format("Bouc-Wen, with a hardening ratio of {}", hardening);
  if (hardening == 0) return "elastic-perfectly plastic";
  return fmt::format("bilinear, with a kinematic hardening ratio of {}", hardening);
}

namespace text_report {
namespace {

constexpr std::size_t most_peak_rows = 60;

std::string fact(std::string_view name, std::string_view value) {
  return fmt::format("{:<9}{}\n", name, value);
}

std::string record_fact(const Ground& ground) {
  const std::vector<double>& times = ground.record.times;
  return fact("record",
              fmt::format("{} samples from t = {:g} to {:g}, scaled by {} to a peak of {:.7g}",
                          times.size(), times.front(), times.back(), ground.scale, ground.peak()));
}

std::string mode_row(std::size_t number, const Mode& mode) {
  if (mode.is_resolved()) {
    return fmt::format("{:>10}{:>20.10g}{:>16.7g}{:>16.7g}\n", number, mode.omega_squared,
                       mode.frequency(), mode.period());
  }
  return fmt::format("{:>10}{:>20}{:>16}{:>16}\n", number, fmt::format("< {:.2g}", mode.resolution),
                     fmt::format("< {:.2g}", mode.frequency_bound()),
                     fmt::format("> {:.2g}", 1 / mode.frequency_bound()));
}

std::string peak_table(const ShakenResult& response) {
  const auto row = [&](std::size_t i) {
    return fmt::format("{:>10}{:>20.7g}{:>12.7g}\n", i, response.peak[i], response.peak_time[i]);
  };
  const std::size_t n = response.peak.size();
  std::string text =
      fmt::format("\n{:>10}{:>20}{:>12}\n", "coordinate", "peak displacement", "at t");
  if (n > most_peak_rows) {
    return text + row(response.worst) +
           fmt::format("That is the largest; --json prints all {}.\n", n);
  }
  for (std::size_t i = 0; i < n; ++i) text += row(i);
  return text;
}

std::string storey_table(const Storeys& storeys, const YieldedStoreys& yielded) {
  const Demands& demands = yielded.demands;
  const auto row = [&](std::size_t i) {
    return fmt::format("{:>10}{:>16.7g}{:>12.7g}{:>14.7g}{:>16.7g}{:>8}\n", i, demands.peak[i],
                       demands.peak_time[i], demands.ductility[i], demands.residual[i],
                       storeys.is_bouc_wen ? "-" : std::to_string(demands.yields[i]));
  };
  const std::size_t n = demands.peak.size();
  std::string text = '\n' + fact("storeys", law_in_words(storeys.hardening, storeys.is_bouc_wen));
  text += fmt::format("\n{:>10}{:>16}{:>12}{:>14}{:>16}{:>8}\n", "storey", "peak drift", "at t",
                      "ductility", "residual", "yields");
  if (n > most_peak_rows) {
    return text + row(yielded.worst) +
           fmt::format("That is the largest ductility; --json prints all {}.\n", n);
  }
  for (std::size_t i = 0; i < n; ++i) text += row(i);
  return text;
}

std::string energy_table(const YieldedStoreys& yielded) {
  std::string text = fmt::format("\n{:>10}{:>16}\n", "energy", "at the end");
  for (const auto& [name, energy] : yielded.energies)
    text += fmt::format("{:>10}{:>16.7g}\n", name, energy);
  return text;
}

std::string spectrum_facts(const SpectrumInput& input) {
  return record_fact(input.ground) + fact("damping", fmt::format("a ratio of {}", input.zeta)) +
         fact("method", spectrum_method) + fact("peaks", peaks_in_words);
}

}  // namespace

std::string structure(const StructureInput& input, const StructureResult& result) {
  const std::size_t count = result.modes.size();
  const bool is_all = count < input.modes || count == input.size();
  std::string text = fact("size", fmt::format("{} coordinates", input.size()));
  text += fact("modes", is_all ? fmt::format("all {} of finite frequency", count)
                               : fmt::format("the lowest {}; --modes lists more", count));
  text +=
      fmt::format("\n{:>10}{:>20}{:>16}{:>16}\n", "mode", "omega squared", "frequency", "period");
  for (std::size_t j = 0; j < count; ++j) text += mode_row(j + 1, result.modes[j]);
  if (!std::all_of(result.modes.begin(), result.modes.end(),
                   [](const Mode& mode) { return mode.is_resolved(); })) {
    text +=
        "A mode with \"<\" is below what the matrices resolve in double precision.\n"
        "It is either a rigid-body mode or too soft to be told from one.\n";
  }
  if (!result.response) return text;
  text += '\n' + record_fact(*input.ground) + fact("damping", damping_in_words(input)) +
          fact("method", method_in_words(input, *result.response)) + fact("peaks", peaks_in_words) +
          peak_table(*result.response);
  if (!input.storeys || !result.yielded) return text;
  return text + storey_table(*input.storeys, *result.yielded) + energy_table(*result.yielded);
}

std::string spectrum(const SpectrumInput& input, const SpectrumResult& result) {
  std::string text = spectrum_facts(input);
  text += fmt::format("\n{:>10}{:>16}{:>18}{:>22}{:>12}\n", "period", "displacement",
                      "pseudo-velocity", "pseudo-acceleration", "at t");
  for (std::size_t j = 0; j < input.periods.size(); ++j) {
    text += fmt::format("{:>10.7g}{:>16.7g}{:>18.7g}{:>22.7g}{:>12.7g}\n", input.periods[j],
                        result.displacement[j], result.pseudo_velocity[j],
                        result.pseudo_acceleration[j], result.peak_time[j]);
  }
  return text;
}

std::string inelastic(const SpectrumInput& input, const InelasticResult& result) {
  std::string text = spectrum_facts(input) + fact("spring", law_in_words(input.hardening, false));
  if (input.ductility)
    text += fact("strength", fmt::format("the largest with a ductility of {}", *input.ductility));
  text += fmt::format("\n{:>10}{:>15}{:>15}{:>15}{:>15}{:>15}{:>11}\n", "period", "yields at",
                      "strength/mass", "displacement", "ductility", "residual", "at t");
  const Demands& demands = result.demands;
  for (std::size_t j = 0; j < input.periods.size(); ++j) {
    text += fmt::format("{:>10.7g}{:>15.7g}{:>15.7g}{:>15.7g}{:>15.7g}{:>15.7g}{:>11.7g}\n",
                        input.periods[j], result.yield_displacement[j],
                        result.yield_acceleration[j], result.displacement[j], demands.ductility[j],
                        demands.residual[j], demands.peak_time[j]);
  }
  return text;
}

}  // namespace text_report
}  // namespace cli
