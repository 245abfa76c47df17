#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/numbers.hpp"
#include "harness/solver.hpp"
#include "harness/timing.hpp"

// The search for the cheapest way to keep a chaotic motion's energy.
namespace bench::long_run {

struct Setting {
  std::string name;
  // Takes y from t = 0 to `end`. Timed runs have no watch.
  std::function<Work(std::span<double> y, double end, const Watch& watch)> run;
};

// One method of one library, with its settings from the loosest down.
struct Contender {
  std::string library;
  std::string method;
  int rungs;
  std::function<Setting(int rung)> at;
};

struct Task {
  Table starts;
  double end;
  double bound;  // on the energy's relative error, after every step
  double (*energy)(std::span<const double> y);
};

struct Choice {
  std::string name;
  const Contender* contender;
  int rung;
  Setting setting;
  Numbers worst_errors{};  // one for each start
  double steps = 0;        // the mean
};

// The quickest setting of any of the contenders that keeps the bound from every start. The worst
// error of a chaotic run is a matter of luck, which one start alone would reward.
std::optional<Choice> quickest_keeping(const Task& task, const std::vector<Contender>& contenders,
                                       bool verbose);

// Two neighbouring settings of that choice's contender, the tighter first, between whose mean
// errors the given one lies.
std::array<Choice, 2> settings_around(const Task& task, const Choice& choice, double mean_error);

// Runs from each start to `end`, and throws if a run fails.
Job timed_runs(const Setting& setting, const Table& starts, double end);

}  // namespace bench::long_run
