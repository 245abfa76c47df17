// The catalogue of methods.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "scenario/model.hpp"
#include "scenario/scenario.hpp"

namespace odestep {
class Amplifier;
}  // namespace odestep

namespace scenario {

// One accepted step, valid while an Observer looks at it.
class Step {
 public:
  double t0 = 0;
  double t1 = 0;
  State y0;
  State y1;
  bool has_jumped = false;      // y0 is not where the step before ended
  bool is_interrupted = false;  // an event or a switch has ended it

  // Dense output. The result lasts until the next call.
  virtual State at(double t) = 0;

  virtual ~Step() = default;
};

class Observer {
 public:
  // Returns whether the run should go on.
  virtual bool see(Step& step) = 0;
  // If it never calls `at`, an implicit method need not check its dense output.
  virtual bool looks_inside() const { return true; }

 protected:
  ~Observer() = default;
};

enum class Ending { reached_end, stopped, refused, failed };

struct Outcome {
  Ending ending = Ending::reached_end;
  std::string status;  // "ok", or the library's name for the cause
  std::string cause;   // in words
  double t = 0;        // the last good time and state
  Numbers y;
  std::int64_t steps = 0;
  std::int64_t rejected = 0;
  std::int64_t evaluations = 0;
  std::int64_t jacobians = 0;
  std::int64_t factorisations = 0;
  std::int64_t events = 0;
  bool stopped_by_event = false;                    // which counts as reaching the end
  std::vector<odestep::ModeChange> mode_changes{};  // since the run last paused
};

// A run from time 0 that can be paused. Pauses change none of its steps.
class Session {
 public:
  virtual ~Session() = default;

  // Goes on until the observer stops it. Only a run that was stopped can be advanced again.
  virtual Outcome advance(Observer& observer) = 0;
  // The step on which the last advance() stopped or reached the end; null if there was none.
  virtual Step* last_step() = 0;
};

struct Method {
  std::string_view name;
  std::string_view about;
  int order;
  bool adaptive;
  bool mechanical_only;
  bool implicit;
  bool carries_acceleration;  // from step to step, so that a first step is not like the others
  double precision;           // of its coefficients
  // Why its parameters are refused; null if they are not.
  const char* (*check)(const Settings& settings);
  // The model must outlive the session.
  std::unique_ptr<Session> (*start)(Model& model, const Numbers& y0, const Settings& settings);
  // Takes y from t0 to t1 in equal steps, without error control. False if that fails.
  bool (*march)(Model& model, const Settings& settings, long double t0, long double t1,
                std::int64_t steps, std::vector<long double>& y);
  odestep::Amplifier (*amplifier)(const Settings& settings);

  Outcome run(Model& model, const Numbers& y0, const Settings& settings, Observer& observer) const {
    return start(model, y0, settings)->advance(observer);
  }
};

const std::vector<Method>& methods();

// The error of a number, from its values in a first run and in the second run of an error estimate.
double error_between(double first, double second, int order);

}  // namespace scenario
