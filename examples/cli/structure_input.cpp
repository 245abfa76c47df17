#include "cli/structure_input.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "cli/errors.hpp"
#include "cli/input_file.hpp"
#include "scenario/words.hpp"

namespace cli {
namespace {

constexpr std::size_t most_coordinates_for_all_modes = 500;
constexpr std::size_t usual_mode_count = 10;
constexpr double most_history_cells = 1e8;
constexpr double most_oscillator_steps = 1e10;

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

  if (!input.ground && (given.zeta || given.damping || given.scale || given.direction)) {
    warn("--zeta, --damping, --scale and --direction have no effect without --ground");
  }
  if (!input.ground && (given.dt || given.column || given.skip)) {
    warn("--dt, --column and --skip have no effect without --ground");
  }
  if (input.ground && !given.zeta && !given.damping) {
    warn("without --zeta or --damping the structure is undamped");
  }
  if (input.ground && arguments.output.csv &&
      static_cast<double>(n * input.ground->record.times.size()) > most_history_cells) {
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
  input.ground = read_ground(given);
  const auto steps = static_cast<double>(input.periods.size() * input.ground.record.times.size());
  if (steps * input.subdivisions > most_oscillator_steps) {
    throw BadInput(
        fmt::format("periods times samples times subdivisions is over the limit of {:.0e}",
                    most_oscillator_steps));
  }
  return input;
}

}  // namespace cli
