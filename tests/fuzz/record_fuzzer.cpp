// Any bytes, as a record under each kind of name, and with each kind of layout.
#include <fmt/format.h>

#include <cmath>
#include <odestep/files/record_formats.hpp>

#include "fuzz/properties.hpp"

namespace fuzz {
namespace {

void check_record(const files::TimeSeries& record) {
  const auto& [times, values] = record;
  require(times.size() >= 2 && values.size() == times.size(), "a record has two samples or more");
  for (std::size_t i = 0; i < times.size(); ++i) {
    require(std::isfinite(times[i]) && std::isfinite(values[i]), "a record is finite");
    require(i == 0 || times[i] > times[i - 1], "a record's times rise");
  }
  require(std::isfinite(times.back() - times.front()), "a record's length is finite");
}

std::string as_table(const files::TimeSeries& record) {
  std::string text = "time,acceleration\n";
  for (std::size_t i = 0; i < record.times.size(); ++i)
    text += fmt::format("{},{}\n", record.times[i], record.values[i]);
  return text;
}

auto reader(const odestep::RecordOptions& layout) {
  return [layout](const files::File& file) { return files::read_series(file, layout); };
}

bool reads_as(const files::File& file, const odestep::RecordOptions& layout,
              const files::TimeSeries& record) {
  const auto other = try_reading(reader(layout), file);
  return other && other->times == record.times && other->values == record.values;
}

void try_record(const std::string& name, const std::string& text,
                const odestep::RecordOptions& layout) {
  const auto record = try_reading(reader(layout), {name, text});
  if (!record) return;
  check_record(*record);
  require(reads_as({"r.csv", as_table(*record)}, {}, *record),
          "a written record reads back the same");
  if (const auto saved = saved_on_windows(text)) {
    require(reads_as({name, *saved}, layout, *record),
            "the encoding and the line ends change no record");
  }
}

}  // namespace
}  // namespace fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const std::string text = fuzz::text_of(data, size);
  for (const char* name : {"r.csv", "r.at2", "r.txt"}) fuzz::try_record(name, text, {});
  for (const odestep::RecordOptions& layout : {odestep::RecordOptions{.skip = 1},
                                               {.dt = 0.01},
                                               {.column = 3},
                                               {.column = 1, .dt = 0.01}}) {
    fuzz::try_record("r.txt", text, layout);
  }
  return 0;
}
