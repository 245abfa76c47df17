// Ends a run at a fixed step that has grown far beyond its true solution.
//
// Growth that growth.hpp doubts is checked by a reference run, from the last state that was
// trusted. If that run grows alike, the growth is real. If not it goes on beside the fixed steps,
// until they are clearly too large or it has caught up with them.
#pragma once

#include <cstdint>
#include <optional>

#include "reference_run.hpp"

namespace odestep::detail {

inline constexpr Failure step_unstable{
    Status::unstable,
    "the fixed step is too long: the run has grown far beyond the "
    "true solution; shorten the option "
    "step, or use an adaptive method"};
inline constexpr Failure steps_over_pole{
    Status::unstable, "the solution blows up, and the fixed step has passed over that"};

template <class State, bool Mechanical, bool MayBeStiff>
class StabilityCheck {
  using Time = FloatOf<ScalarOf<State>>;
  using Sizes = SquaredSizes<State, Mechanical>;

 public:
  /// Where the run stands, and the largest that it has been.
  struct Point {
    Time t;
    const State& y;
    Sizes peak;
    std::int64_t steps;
    Time h;  ///< The size of its steps.
    const Interval<Time>& interval;
  };

  explicit StabilityCheck(Index size) : good_y(unset_vector<State>(size)) {
    if constexpr (!MayBeStiff) reference_.emplace(size);
  }

  /// At the start of an interval. The reference cannot go back before that, since the model may
  /// have changed. It cannot follow a jump of the state either, but its verdict so far is kept.
  ODESTEP_HOST_INLINE void begin(Time t, const State& y, bool has_jumped) {
    if (has_jumped) {
      Sizes sizes = Sizes::of(y);
      for (int k = 0; k < Sizes::count; ++k) sizes[k] /= excess_;
      justified_.raise_to(sizes);
      is_running_ = false;
    }
    good_t = t;
    copy(y, good_y);
  }

  /// Notes the first sizes of a run from rest, for want of others.
  void note_sizes(const Sizes& peak) {
    for (int k = 0; k < Sizes::count; ++k) {
      if (first_sizes_[k] == 0) first_sizes_[k] = peak[k];
    }
  }

  void trust(const Point& point) {
    justified_ = point.peak;
    excess_ = 1;
    is_running_ = false;
    excessive_since_ = -1;
    keep(point);
  }

  /// Whether the reference has to keep up with the run.
  bool is_running() const { return is_running_; }
  /// Whether the run is too large, and has only a few steps' grace left.
  bool is_excessive() const { return excessive_since_ >= 0; }

  /// At a record, or at the end of an interval. With `is_final`, the run gets no more steps.
  ODESTEP_COLD Failure check(AnyModel<State>& f, const Point& point, bool at_record,
                             bool is_final) {
    if (at_record) patience_until_ = 8 * point.steps + 256;
    if (!is_running_) start_reference();
    const Failure failure = follow(f, point, point.t);
    // An explicit step that outruns its reference is far too long. An implicit one may be right.
    if (failure && (MayBeStiff || failure.status != Status::step_limit)) {
      const bool has_pole = failure.status == Status::step_too_small &&
                            epsilon<Time> * reference_->peak.total() > point.peak.total();
      if (MayBeStiff && has_pole) return steps_over_pole;
      trust(point);
      return {};
    }

    excess_ = 1;
    bool is_explained = true;
    bool has_grown = false;
    for (int k = 0; k < Sizes::count; ++k) {
      const Time right = reference_->peak[k];
      const Time rounding = k == 0 ? 0 : epsilon<Time> * point.peak[0] / (point.h * point.h);
      const Time least = rounding + std::numeric_limits<Time>::min();
      excess_ = max(excess_, point.peak[k] / (max(justified_[k], right / inherited_[k]) + least));
      is_explained &= point.peak[k] <= Time(1.25) * max(justified_[k], right) + least;
      has_grown |= right > 2 * reference_start_[k] && right > 2 * justified_[k];
    }
    if (excess_ <= Time(1.25) || (is_explained && has_grown)) {
      trust(point);
      return {};
    }
    if (excess_ <= allowed_excess) {
      excessive_since_ = -1;
      is_running_ = point.steps < patience_until_ && !failure;
      keep(point);
      return {};
    }
    // A load that sets in late in a step looks the same, but only until the reference has it too.
    if (excessive_since_ < 0) excessive_since_ = point.steps;
    return is_final || point.steps >= excessive_since_ + grace ? step_unstable : Failure{};
  }

  /// Whether the run ends far larger than the reference has been over the last few steps.
  ODESTEP_COLD bool ends_too_large(AnyModel<State>& f, const Point& point) {
    start_reference();
    const Time size = Sizes::of(point.y).total();
    // The reference must be accurate at the size in question.
    const Sizes unit = Sizes::of(point.y);
    const Time shortly_before = point.t - point.interval.direction * grace * point.h;
    if (reference_->advance(f, interval_to(point, shortly_before), point.h, unit)) return false;
    reference_->forget_peak();
    if (reference_->advance(f, interval_to(point, point.t), point.h, unit)) return false;
    const Time rounding = epsilon<Time> * point.peak.total() * epsilon<Time> * Time(0x1p20);
    return size > allowed_excess * reference_->peak.total() + rounding;
  }

  // The last state that was not too large.
  Time good_t = 0;
  State good_y;

 private:
  static constexpr ConstantOf<Time> allowed_excess = 16;
  static constexpr int grace = 16;

  void keep(const Point& point) {
    good_t = point.t;
    copy(point.y, good_y);
  }

  void start_reference() {
    if (!reference_) reference_.emplace(good_y.size());
    reference_->start(good_t, good_y);
    reference_start_ = reference_->peak;
    // What the run had gained before may be the method's doing too.
    for (int k = 0; k < Sizes::count; ++k) {
      inherited_[k] = justified_[k] > 0 ? max(Time(1), reference_start_[k] / justified_[k]) : 1;
    }
    is_running_ = true;
  }

  Failure follow(AnyModel<State>& f, const Point& point, Time end) {
    Sizes unit = justified_;
    unit.raise_to(first_sizes_);
    return reference_->advance(f, interval_to(point, end), point.h, unit);
  }

  Interval<Time> interval_to(const Point& point, Time end) const {
    const Interval<Time>& interval = point.interval;
    const bool is_within = interval.direction * (reference_->t() - interval.first) > 0;
    return {interval.direction, end, is_within ? reference_->t() : interval.first,
            end == interval.end ? interval.last : end};
  }

  std::optional<ReferenceRun<State, Mechanical, MayBeStiff>> reference_;
  bool is_running_ = false;
  Sizes reference_start_{};
  Sizes inherited_{};  // the run's size over the justified one, where the reference started
  Sizes justified_{};  // the largest that the true solution is known to have been
  Sizes first_sizes_{};
  Time excess_ = 1;  // of the run over that, at the last check
  std::int64_t excessive_since_ = -1;
  std::int64_t patience_until_ = 0;
};

}  // namespace odestep::detail
