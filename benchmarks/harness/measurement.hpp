#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "harness/solver.hpp"

namespace bench {

struct Settings {
  std::vector<std::string> selection;  // rows and parts; empty for all
  std::vector<std::string> without;    // libraries and methods left out of work against precision
  std::string plot_folder;             // empty for no plots
  std::size_t trajectories = 65536;
  bool verbose = false;
  bool compiled_only = false;  // on our side

  bool wants(const std::string& row, const std::string& part) const {
    return selection.empty() || holds(selection, row) || holds(selection, part);
  }
  bool leaves_out(const std::string& name) const { return holds(without, name); }
  bool leaves_out(const std::string& library, const std::string& method) const {
    return leaves_out(library) || leaves_out(method) ||
           (compiled_only && library == our_library && !method.starts_with(compiled_prefix));
  }

 private:
  static bool holds(const std::vector<std::string>& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
  }
};

enum class Better { higher, lower };

// One line of the final table. Without a bound it is there for information.
struct Figure {
  std::string what;
  double ratio;
  std::optional<double> must{};
  std::optional<double> goal{};
  Better better = Better::higher;
  bool is_for_plain_build = false;  // the others are judged only with the flags for speed
};

using Figures = std::vector<Figure>;

// Prints its details as it goes, and throws if a side gives a wrong answer.
struct Measurement {
  std::string row;
  std::vector<std::string> parts;  // the names that select it, besides the row's
  std::function<Figures(const Settings&)> run;
};

}  // namespace bench
