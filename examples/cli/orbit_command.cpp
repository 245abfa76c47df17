#include <fmt/format.h>

#include <cmath>
#include <optional>
#include <string>

#include "cli/commands.hpp"
#include "cli/load.hpp"
#include "cli/orbit_reports.hpp"
#include "cli/outputs.hpp"
#include "cli/progress_bar.hpp"
#include "scenario/typed.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

// --period as typed equations of its own, which have the family's parameters and the formula.
class PeriodFormula {
 public:
  PeriodFormula(const Family& family, const std::string& formula, const scenario::Numbers& p)
      : family_(family) {
    const std::string context = "--period " + scenario::in_quotes(formula) + ": ";
    if (formula.find_first_of("\r\n") != std::string::npos)
      throw BadInput(context + "it must be one line");
    std::string text = fmt::format("{0} = {1}\n{0}_x' = 0\n{0}_x(0) = 0\n", own_name, formula);
    for (const auto& [name, value] : value_or_throw(family.parameters_at(p)))
      text += name + " = 1\n";
    const auto read = scenario::read_equations(text);
    if (!read) {
      const std::string& message = read.error().message;
      const std::size_t place_end = read.error().line > 0 ? message.find(": ") + 2 : 0;
      // The advice after a semicolon is for a file.
      throw BadInput(context + message.substr(place_end, message.find("; write") - place_end));
    }
    equations_ = *read;
    equations_.is_one_of_many = true;
    const double period = (*this)(p);
    if (!(period > 0 && std::isfinite(period)))
      throw BadInput(context + "it must be a positive number, which may depend on parameters");
  }

  // NaN where it has no value.
  double operator()(const scenario::Numbers& p) const {
    const auto parameters = family_.parameters_at(p);
    if (!parameters) return std::nan("");
    scenario::Scenario formula = equations_;
    formula.values = *parameters;
    const auto built = build_typed(formula);
    if (!built) return std::nan("");
    const scenario::Values values = typed_values(*built->model);
    const auto found = values.find(own_name);
    return found != values.end() ? std::get<double>(found->second) : std::nan("");
  }

 private:
  static constexpr std::string_view own_name = "period_of_the_orbit";

  const Family& family_;
  scenario::Scenario equations_;
};

KeyRange add_varied_key(Family& family, const std::string& flag) {
  KeyRange range = read_key_range("--vary", "KEY=FROM:TO, such as Omega=0.5:2", flag);
  if (!std::isfinite(range.to - range.from) || range.from == range.to)
    throw BadInput("--vary needs two different ends, FROM and TO");
  family.add_key("--vary", range.key);
  if (family.keys()[0].is_initial)
    throw BadInput("--vary: " + family.keys()[0].name + " is a start, and the orbit has its own");
  return range;
}

}  // namespace

ExitStatus orbit_command(const Arguments& arguments) {
  const OrbitArguments& given = arguments.orbit;
  Family family(load_scenario(arguments.scenario));
  std::optional<KeyRange> range;
  if (given.range) range = add_varied_key(family, *given.range);
  const scenario::Numbers first = range ? scenario::Numbers{range->from} : scenario::Numbers{};
  const PeriodFormula period(family, *given.period, first);
  Outputs outputs(arguments);
  family.resolve_pulses(period(first));

  std::optional<ProgressBar> progress;
  if (ProgressBar::has_terminal()) progress.emplace();
  const auto period_at = [&](double value) { return period({value}); };
  const auto show = [&](double fraction) {
    if (progress) progress->update(fraction);
  };
  OrbitResult result = range
                           ? continue_family_orbit(family, period_at, range->from, range->to, show)
                           : find_family_orbit(family, period({}), show);
  progress.reset();
  if (range && result.status != "ok" && !result.orbits.empty())
    result.message = fmt::format("at {} = {:.6g} {}", family.keys()[0].name,
                                 result.orbits.back().key, result.message);
  if (result.status != "ok") tell(result.message);

  if (!result.orbits.empty()) {
    if (outputs.csv)
      write_orbit_table(*outputs.csv, family, result, arguments.output.decimal_comma);
    if (outputs.svg) outputs.svg->write(to_svg(orbit_figure(family, result)));
    outputs.finish(result.ok);
  }
  outputs.print_report((arguments.output.json ? orbit_json : orbit_text)(family, result));
  return result.ok ? success : run_failed;
}

}  // namespace cli
