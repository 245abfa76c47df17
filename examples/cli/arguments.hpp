// The command line, split into its parts but not yet checked.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace cli {

struct ScenarioArguments {
  std::string source;  // a file, "-", or the name of a model or preset
  std::vector<std::string> overrides;
  std::optional<std::string> method;
  std::map<std::string_view, std::optional<std::string>> settings;  // by their key in a file
  bool allow_instability = false;
};

struct OutputArguments {
  bool json = false;
  std::optional<std::string> csv;
  std::optional<std::string> svg;
  bool decimal_comma = false;
};

// Each is a list of names, with commas between them.
struct PlotArguments {
  std::vector<std::string> histories;
  std::vector<std::string> phases;
};

// Of `structure` and `spectrum`.
struct StructureArguments {
  std::optional<std::string> mass;
  std::optional<std::string> stiffness;
  std::optional<std::string> damping;
  std::optional<std::string> record;
  std::optional<std::string> dt;
  std::optional<std::string> column;
  std::optional<std::string> skip;
  std::optional<std::string> direction;
  std::optional<std::string> scale;
  std::optional<std::string> zeta;
  std::optional<std::string> modes;
  std::optional<std::string> periods;
  std::optional<std::string> subdivisions;
  std::optional<std::string> yield;
  std::optional<std::string> ductility;
  std::optional<std::string> hardening;
  std::optional<std::string> law;
};

struct SweepArguments {
  std::vector<std::string> axes;
  std::optional<std::string> field;
  std::optional<std::string> threads;
};

struct LyapunovArguments {
  std::optional<std::string> count;
  std::optional<std::string> transient;
};

// Each list's items have commas between them.
struct FitArguments {
  std::optional<std::string> data;
  std::vector<std::string> keys;
  std::vector<std::string> bounds;
  std::vector<std::string> sigmas;
  std::vector<std::string> ignored;
};

struct OrbitArguments {
  std::optional<std::string> period;
  std::optional<std::string> range;
};

struct Arguments {
  ScenarioArguments scenario;
  StructureArguments structure;
  SweepArguments sweep;
  LyapunovArguments lyapunov;
  FitArguments fit;
  OrbitArguments orbit;
  OutputArguments output;
  PlotArguments plots;
  std::optional<std::string> every;
  bool no_estimate = false;
};

}  // namespace cli
