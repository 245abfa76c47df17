// An observer that keeps the whole solution as a function of time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <vector>

#include "../../methods/interpolant.hpp"
#include "observe.hpp"

namespace odestep {

/// An observer that keeps a run, to give its state at any time afterwards.
/// Each step's interpolant; T is the state's scalar. It outlives the run and needs no model.
/// `solve` empties it first. Across an Integrator's calls it keeps growing.
template <class T = double>
class Solution {
  using Time = detail::FloatOf<T>;

 public:
  /// When the run began.
  Time start() const { return start_t_; }

  /// The state at t, or nothing if the run did not pass that time. At a jump, the state before it.
  std::optional<Vec<T>> at(detail::Arithmetic auto time) const {
    const auto t = static_cast<Time>(time);
    if (t == start_t_ && start_y_.size() > 0) return start_y_;
    const auto piece = std::partition_point(pieces_.begin(), pieces_.end(), [&](const Piece& p) {
      return forward() ? p.t1 < t : p.t1 > t;
    });
    if (piece == pieces_.end() || !(forward() ? piece->t0 <= t : piece->t0 >= t)) return {};

    const Eigen::Map<const Mat<T>> columns(values_.data() + piece->offset, size_, 2 + piece->terms);
    if (t == piece->t1) return columns.col(1);
    const Time s = (t - piece->t0) / (piece->t1 - piece->t0);
    Vec<T> y(size_);
    for (Index i = 0; i < size_; ++i) {
      y[i] = detail::interpolate(s, columns(i, 0), columns(i, 1), piece->terms,
                                 [&](int m) { return columns(i, 2 + m); });
    }
    return y;
  }

  /// Calls visit(t0, t1) for each step.
  /// @private
  void for_each_step(const auto& visit) const {
    for (const Piece& piece : pieces_) visit(piece.t0, piece.t1);
  }

  // As an observer.

  /// @private
  void operator()(const auto& step) {
    size_ = step.y0.size();
    pieces_.push_back({step.t0, step.t1, values_.size(), static_cast<int>(step.dense().size())});
    append(step.y0);
    append(step.y1);
    for (const auto& coefficient : step.dense()) append(coefficient);
  }

  /// @private
  template <class State>
  void operator()(Time t, const State& y) {
    static_assert(std::is_same_v<detail::ScalarOf<State>, T>,
                  "odestep: Solution<T> needs the state's scalar as its T");
    if (!pieces_.empty()) return;
    start_t_ = t;
    start_y_ = y;
  }

 private:
  friend struct detail::Hooks;

  detail::Failure prepare(Time, Time) {
    *this = {};
    return {};
  }

  detail::Failure vet(const auto& step) const {
    if (!pieces_.empty()) {
      const Time last = pieces_.back().t1;
      const bool follows =
          forward() ? last <= step.t0 && step.t0 < step.t1 : last >= step.t0 && step.t0 > step.t1;
      if (!follows || step.y0.size() != size_) {
        return detail::refuse("a Solution follows one run in one direction of time");
      }
    }
    step.dense();
    return {};
  }

  struct Piece {
    Time t0;
    Time t1;
    std::size_t offset;  ///< In `values_`, of y0, then y1, then the dense-output coefficients.
    int terms;
  };

  bool forward() const { return pieces_.front().t0 < pieces_.front().t1; }

  void append(const auto& x) { values_.insert(values_.end(), x.data(), x.data() + x.size()); }

  // All that a span of no length has.
  Time start_t_ = 0;
  Vec<T> start_y_;

  Index size_ = 0;
  std::vector<Piece> pieces_;
  std::vector<T> values_;
};

}  // namespace odestep
