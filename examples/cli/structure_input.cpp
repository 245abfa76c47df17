#include "cli/structure_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "cli/errors.hpp"
#include "cli/input_file.hpp"
#include "cli/shear_building.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

constexpr std::size_t most_coordinates_for_all_modes = 500;
constexpr std::size_t usual_mode_count = 10;
constexpr double most_history_cells = 1e8;
constexpr double most_oscillator_steps = 1e10;
constexpr double runs_for_a_ductility = 100;  // about
constexpr std::size_t most_storeys_for_quick_modal_damping = 200;

double number_of(std::string_view flag, std::string_view text) {
  return value_or_throw(scenario::read_number(flag, text));
}

std::vector<double> list_of(std::string_view flag, std::string_view text) {
  std::vector<double> list;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    list.push_back(
        number_of(fmt::format("each entry of {}", flag), text.substr(start, end - start)));
    start = end + 1;
  }
  return list;
}

int count_of(std::string_view flag, const std::string& text, int most, int least = 1) {
  const double count = number_of(flag, text);
  if (count < least || count > most || count != std::floor(count)) {
    throw BadInput(
        fmt::format("{} must be a whole number from {} to {}, not {}", flag, least, most, count));
  }
  return static_cast<int>(count);
}

double read_zeta(const std::string& text) {
  const double zeta = number_of("--zeta", text);
  if (zeta < 0) throw BadInput(fmt::format("--zeta must not be negative, not {}", zeta));
  if (zeta > 1) {
    warn(fmt::format("--zeta {} is overdamped; for {}%, write {:g}", zeta, zeta, zeta / 100));
  }
  return zeta;
}

odestep::RecordOptions read_layout(const StructureArguments& given) {
  constexpr int most = 100'000'000;
  odestep::RecordOptions layout;
  if (given.skip) layout.skip = count_of("--skip", *given.skip, most, 0);
  if (given.column) layout.column = count_of("--column", *given.column, most);
  if (given.dt) {
    layout.dt = number_of("--dt", *given.dt);
    if (*layout.dt < 0 || !std::isnormal(*layout.dt)) {
      throw BadInput(fmt::format("--dt must be positive, not {}", *layout.dt));
    }
  }
  if (layout.column == 1 && !layout.dt) {
    throw BadInput("--column 1 needs --dt, since column 1 is otherwise the time");
  }
  return layout;
}

Ground read_ground(const StructureArguments& given) {
  if (!given.scale) {
    throw BadInput(
        "--scale is needed, because units are never guessed. For a record in g, 9.80665 gives "
        "metres and 386.0886 gives inches; 1 keeps the record's own unit");
  }
  const double scale = number_of("--scale", *given.scale);
  if (scale == 0) throw BadInput("--scale must not be 0");
  const odestep::RecordOptions layout = read_layout(given);
  Ground ground{read_ground_record(*given.record, layout), scale};
  for (double& value : ground.record.values) value *= scale;
  if (!std::isfinite(ground.peak())) throw BadInput("the record times --scale overflows");
  return ground;
}

files::CoordinateMatrix read_square(const std::string& path, const files::CoordinateMatrix* mass) {
  files::CoordinateMatrix matrix = read_matrix(path);
  if (matrix.rows != matrix.columns || (mass != nullptr && matrix.rows != mass->rows)) {
    throw BadInput(fmt::format(
        "{}: the matrix is {} x {}, and must be {}", input_name(path), matrix.rows, matrix.columns,
        mass != nullptr ? fmt::format("{0} x {0}, as the mass is", mass->rows) : "square"));
  }
  return matrix;
}

std::vector<double> read_direction(const std::string& text, std::size_t size) {
  std::vector<double> direction(size);
  if (text.find(',') != std::string::npos || scenario::read_number("", text)) {
    const std::vector<double> pattern = list_of("--direction", text);
    if (size % pattern.size() != 0) {
      throw BadInput(
          fmt::format("--direction has {} entries, which do not divide the {} coordinates",
                      pattern.size(), size));
    }
    for (std::size_t i = 0; i < size; ++i) direction[i] = pattern[i % pattern.size()];
    return direction;
  }
  const files::CoordinateMatrix column = read_matrix(text);
  if (static_cast<std::size_t>(column.rows) != size || column.columns != 1) {
    throw BadInput(fmt::format("{}: the direction is {} x {}, and must be {} x 1", input_name(text),
                               column.rows, column.columns, size));
  }
  for (const auto& entry : column.entries) {
    direction[static_cast<std::size_t>(entry.row)] += entry.value;
  }
  return direction;
}

double positive_yield(double uy) {
  if (uy <= 0) throw BadInput(fmt::format("--yield must be positive, not {}", uy));
  return uy;
}

double read_hardening(const StructureArguments& given) {
  const double ratio = given.hardening ? number_of("--hardening", *given.hardening) : 0;
  if (ratio < 0 || ratio > 1) {
    throw BadInput(
        fmt::format("--hardening must be from 0 to 1, not {}; for 5%, write 0.05", ratio));
  }
  return ratio;
}

Storeys read_storeys(const StructureArguments& given, const files::CoordinateMatrix& stiffness) {
  if (!given.record) throw BadInput("--yield needs --ground");
  const std::string law = given.law.value_or("bilinear");
  if (law != "bilinear" && law != "bouc-wen")
    throw BadInput(scenario::unknown("law", law, {"bilinear", "bouc-wen"}).message);
  std::vector<double> drifts = list_of("--yield", *given.yield);
  for (double& drift : drifts) drift = positive_yield(drift);
  const auto count = static_cast<std::size_t>(stiffness.rows);
  if (drifts.size() != 1 && drifts.size() != count) {
    throw BadInput(
        fmt::format("--yield has {} entries, and must have 1 or, one for each storey, {}",
                    drifts.size(), count));
  }
  drifts.resize(count, drifts.front());
  if (given.zeta && count > most_storeys_for_quick_modal_damping)
    warn("--zeta makes a dense damping matrix, which is slow here; a sparse --damping is not");
  return {storey_stiffnesses(stiffness), drifts, read_hardening(given), law == "bouc-wen"};
}

void read_inelastic_flags(const StructureArguments& given, SpectrumInput& input) {
  if (given.yield) input.yield_displacement = positive_yield(number_of("--yield", *given.yield));
  if (given.ductility) {
    const double ductility = number_of("--ductility", *given.ductility);
    if (ductility < 1)
      throw BadInput(fmt::format("--ductility must be at least 1, not {}", ductility));
    input.ductility = ductility;
  }
  if (given.hardening && !input.is_inelastic())
    throw BadInput("--hardening needs --yield or --ductility");
  input.hardening = read_hardening(given);
}

// Rounded to three digits, to be read.
std::vector<double> usual_periods() {
  std::vector<double> periods;
  for (int i = -40; i <= 20; ++i) {
    periods.push_back(number_of("", fmt::format("{:.3g}", std::pow(10, i / 20.0))));
  }
  return periods;
}

}  // namespace

double Ground::peak() const {
  const auto [least, most] = std::minmax_element(record.values.begin(), record.values.end());
  return std::max(std::abs(*least), std::abs(*most));
}

StructureInput read_structure_input(const Arguments& arguments) {
  const StructureArguments& given = arguments.structure;
  StructureInput input;
  if (given.zeta) input.zeta = read_zeta(*given.zeta);
  if (given.modes) {
    input.modes = static_cast<std::size_t>(
        count_of("--modes", *given.modes, static_cast<int>(files::most_matrix_rows)));
  }
  if (given.record) input.ground = read_ground(given);
  input.mass = read_square(*given.mass, nullptr);
  input.stiffness = read_square(*given.stiffness, &input.mass);
  if (given.damping) input.damping = read_square(*given.damping, &input.mass);
  const std::size_t n = input.size();
  input.direction = read_direction(given.direction.value_or("1"), n);
  if (!given.modes) input.modes = n <= most_coordinates_for_all_modes ? n : usual_mode_count;
  if (given.yield) input.storeys = read_storeys(given, input.stiffness);
  if (!given.yield && (given.hardening || given.law))
    throw BadInput("--hardening and --law need --yield");

  if (!input.ground && (given.zeta || given.damping || given.scale || given.direction)) {
    warn("--zeta, --damping, --scale and --direction have no effect without --ground");
  }
  if (!input.ground && (given.dt || given.column || given.skip)) {
    warn("--dt, --column and --skip have no effect without --ground");
  }
  if (input.ground && !given.zeta && !given.damping) {
    warn("without --zeta or --damping the structure is undamped");
  }
  const std::size_t columns = input.storeys ? 3 * n : n;
  if (input.ground && arguments.output.csv &&
      static_cast<double>(columns * input.ground->record.times.size()) > most_history_cells) {
    throw BadInput(
        fmt::format("--csv would have more than the limit of {:.0f} cells; --json has "
                    "each coordinate's peak",
                    most_history_cells));
  }
  return input;
}

SpectrumInput read_spectrum_input(const Arguments& arguments) {
  const StructureArguments& given = arguments.structure;
  SpectrumInput input;
  input.zeta = read_zeta(*given.zeta);
  input.periods = given.periods ? list_of("--periods", *given.periods) : usual_periods();
  for (const double period : input.periods) {
    if (period < 0) throw BadInput(fmt::format("a period must not be negative, not {}", period));
  }
  if (given.subdivisions)
    input.subdivisions = count_of("--subdivisions", *given.subdivisions, 1000);
  read_inelastic_flags(given, input);
  input.ground = read_ground(given);
  const auto steps = static_cast<double>(input.periods.size() * input.ground.record.times.size());
  if (steps * input.subdivisions > most_oscillator_steps) {
    throw BadInput(
        fmt::format("periods times samples times subdivisions is over the limit of {:.0e}",
                    most_oscillator_steps));
  }
  if (input.ductility && steps * runs_for_a_ductility > most_oscillator_steps) {
    throw BadInput(fmt::format("with --ductility, periods times samples is limited to {:.0e}",
                               most_oscillator_steps / runs_for_a_ductility));
  }
  return input;
}

}  // namespace cli
