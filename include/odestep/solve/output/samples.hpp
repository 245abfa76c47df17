// An observer that keeps points of the solution.
#pragma once

#include <cstddef>
#include <type_traits>
#include <vector>

#include "../../core/container.hpp"
#include "../../core/options.hpp"
#include "observe.hpp"

namespace odestep {

/// An observer that keeps the state at each step's end, or at chosen times.
/// A range of {t, y}; T is the state's scalar, or its type. `solve` empties it first. Across an
/// Integrator's calls it keeps growing.
template <class T = double>
class Samples {
  using Time = detail::FloatOf<T>;

 public:
  /// A time, and the state then.
  struct Point {
    Time t;
    detail::KeptState<T> y;
  };

  /// Keeps the start and the end of every step.
  Samples() = default;

  /// Keeps the solution at these times, which must be in the order of travel. They do not affect
  /// the steps taken.
  explicit Samples(const Times& times)
      : times_(times.values.begin(), times.values.end()), chosen_(true) {}
  /// The same, with the times in braces.
  explicit Samples(std::initializer_list<long double> times) : Samples(Times(times)) {}

  /// The first point, in the order of travel.
  auto begin() const { return points_.begin(); }
  /// Past the last point.
  auto end() const { return points_.end(); }
  /// How many points the run has given.
  std::size_t size() const { return points_.size(); }
  /// Whether it has given none.
  bool empty() const { return points_.empty(); }
  /// Point i, which must exist.
  const Point& operator[](std::size_t i) const { return points_[i]; }
  /// The last point, which must exist.
  const Point& back() const { return points_.back(); }

  // As an observer.

  /// @private
  void operator()(const auto& step) {
    while (is_due(points_.size(), step)) keep(due_[points_.size()], step.at(due_[points_.size()]));
  }

  /// @private
  template <class State>
  void operator()(Time t, const State& y) {
    if (!chosen_) keep(t, y);
    while (points_.size() < due_.size() && due_[points_.size()] == t) keep(t, y);
  }

 private:
  friend struct detail::Hooks;

  detail::Failure prepare(Time t0, Time t1) {
    points_.clear();
    due_ = times_;
    const Time direction = t1 < t0 ? -1 : 1;
    Time previous = t0;
    for (Time& t : due_) {
      // 7 * 0.1 is a hair past 0.7, and means the end all the same.
      if (direction * (t - t1) > 0 && direction * (t - t1) <= detail::time_slack(t0, t1)) t = t1;
      if (!(direction * (t - t0) >= 0 && direction * (t1 - t) >= 0)) {
        return detail::refuse("an output time lies outside the span");
      }
      if (direction * (t - previous) < 0) return out_of_order;
      previous = t;
    }
    return {};
  }

  detail::Failure check_step(const auto& step) const {
    Time previous = step.t0;
    for (std::size_t i = points_.size(); is_due(i, step); ++i) {
      if (!((due_[i] - previous) / (step.t1 - step.t0) >= 0)) return out_of_order;
      if (due_[i] != step.t1) step.dense();  // now, so that a failure comes before any output
      previous = due_[i];
    }
    return {};
  }

  static constexpr detail::Failure out_of_order =
      detail::refuse("the output times are not in the order of travel");

  bool is_due(std::size_t i, const auto& step) const {
    return i < due_.size() && !(step.t1 > step.t0 ? due_[i] > step.t1 : due_[i] < step.t1);
  }

  template <class State>
  void keep(Time t, const State& y) {
    static_assert(std::is_same_v<typename State::value_type, T> || std::is_same_v<State, T>,
                  "odestep: Samples<T> needs the state's scalar as its T, or the state's type");
    points_.push_back({t, y});
  }

  std::vector<Time> times_;
  std::vector<Time> due_ = times_;
  bool chosen_ = false;
  std::vector<Point> points_;
};

}  // namespace odestep
