// Keeps each firing of an event on a tape, and carries the adjoint back across it.
//
// This is the transpose of sensitivity/jump.hpp. With the action y+ = R(t, y, p), the loss changes
// with the event's time at the rate  w = lambda+ (R_y f- + R_t - f+),  and so
//
//   lambda- = lambda+ R_y - w g_y / g',   mu- = mu+ + lambda+ R_p - w g_p / g',   g' = g_y f- +
//   g_t.
//
// The shares of mu stay on the tape until its last sweep.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

#include "../../graph/tape.hpp"
#include "../sensitivity/jump.hpp"

namespace odestep::detail {

/// A run's events, made from parameters that are the first inputs of a tape.
struct AnyEvents {
  std::vector<Flow<double>::Trigger> triggers;
  std::function<Expression(std::size_t, const Expression& t, const Vec<Expression>& y)> value;
  std::function<Reply(std::size_t, const Expression& t, Vec<Expression>& y)> act;
};

class TapedEvents {
  using Vector = Vec<double>;

  /// An event's function. Its inputs, t and then y, are on the tape from `first` on.
  struct Signal {
    int first;
    Expression g;
  };

 public:
  /// The actions at one time.
  struct Instant {
    double t;
    Vector y;  ///< After them.
    Flow<double>::Passage passage{};
    std::vector<Signal> signals{};
    int first = 0;  ///< Of the actions' inputs.
    Vec<Expression> result{};
  };

  TapedEvents(Tape& tape, const AnyEvents& events, Index parameters)
      : tape_(tape), events_(events), parameters_(parameters) {}

  std::vector<Instant> instants;

  const std::vector<Flow<double>::Trigger>& triggers() const { return events_.triggers; }

  Failure failure() const {
    if (tape_.failure().status != Status::too_large) return tape_.failure();
    return {Status::too_large,
            "the firings of events have taken over four million operations to record"};
  }

  double value(std::size_t event, double t, const Eigen::Ref<const Vector>& y) {
    const Recording::Pause pause;
    numbers_.resize(y.size());
    for (Index i = 0; i < y.size(); ++i) numbers_[i] = y[i];
    return events_.value(event, t, numbers_).sample();
  }

  /// The derivatives of an event's function in t and then in y.
  const Vector& slopes(std::size_t event, double t, const Vector& y) {
    if (last_.event != event || last_.t != t || last_.y != y)
      last_ = {event, t, y, slopes_of(record_signal(event, t, y), y.size())};
    return last_.slopes;
  }

  Reply act(std::size_t event, double t, Vector& y) {
    last_ = {};
    if (!open_) {
      open_ = Instant{t, y, {}, {record_signal(event, t, y)}};
      open_->first = tape_.size();
      time_ = tape_.input(t);
      open_->result = tape_.inputs(y);
    } else {
      open_->signals.push_back(record_signal(event, t, open_->y));
    }
    const Reply reply = events_.act(event, time_, open_->result);
    if (open_->result.size() != y.size())
      return {refuse("an event's action changed the state's size")};
    for (Index i = 0; i < y.size(); ++i) y[i] = Tape::checked(open_->result[i]).sample();
    after_ = y;
    return failure() ? Reply{failure()} : reply;
  }

  void close(const Flow<double>::Passage& passage) {
    if (!open_) return;
    open_->y = after_;
    open_->passage = passage;
    instants.push_back(std::move(*open_));
    open_.reset();
  }

  /// Takes lambda back across the last instant, and forgets that. `by_time` is the loss's
  /// derivative in the end time, which counts if the instant has ended the run.
  Failure pass_back(Eigen::Ref<Vector> lambda, double by_time) {
    const Instant instant = std::move(instants.back());
    instants.pop_back();
    if (!stay_together(instant)) return events_coincide;
    const Index n = lambda.size();
    const auto& [before, after, nudge] = instant.passage;
    for (Index i = 0; i < n; ++i) tape_.seed(instant.result[i], lambda[i]);
    tape_.sweep_to(instant.first);
    const Vector of_action = tape_.adjoints(instant.first, 1 + n);
    const double w = along(of_action, before) + (after.size() == 0 ? by_time : -lambda.dot(after));

    const Signal& signal = instant.signals.front();
    tape_.seed(signal.g, -w / along(slopes_of(signal, n), before));
    tape_.sweep_to(signal.first);
    lambda = of_action.tail(n) + tape_.adjoints(signal.first + 1, n);
    return {};
  }

 private:
  Signal record_signal(std::size_t event, double t, const Vector& y) {
    const int first = tape_.size();
    const Expression time = tape_.input(t);
    return {first, Tape::checked(events_.value(event, time, tape_.inputs(y)))};
  }

  Vector slopes_of(const Signal& signal, Index n) const {
    if (failure()) return Vector::Constant(1 + n, not_a_number<double>());
    return tape_.slopes(signal.g, signal.first, 1 + n);
  }

  /// The rate along the run of what has these derivatives in t and y.
  static double along(const Vector& slopes, const Vector& f) {
    return slopes[0] + slopes.tail(f.size()).dot(f);
  }

  /// Whether the instant's events have the same time in all neighbouring runs.
  bool stay_together(const Instant& instant) const {
    if (instant.signals.size() == 1) return true;
    const Index n = instant.y.size();
    const auto delays = [&](const Signal& signal) {
      const Vector slopes = slopes_of(signal, n);
      Vector all(n + parameters_);
      all.head(n) = slopes.tail(n);
      all.tail(parameters_) = tape_.slopes(signal.g, 0, parameters_);
      return Vector(all / along(slopes, instant.passage.slope_before));
    };
    const Vector first = delays(instant.signals.front());
    return std::all_of(instant.signals.begin() + 1, instant.signals.end(),
                       [&](const Signal& signal) { return delays_agree(delays(signal), first); });
  }

  /// A jump asks for many directions at one point.
  struct KnownSlopes {
    std::size_t event = 0;
    double t = not_a_number<double>();
    Vector y{};
    Vector slopes{};
  };

  Tape& tape_;
  const AnyEvents& events_;
  Index parameters_;
  Vec<Expression> numbers_;
  KnownSlopes last_;

  // Until it is closed, an instant has the state before its actions.
  std::optional<Instant> open_;
  Expression time_;
  Vector after_;
};

}  // namespace odestep::detail
