// An observer that keeps the whole solution as a function of time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <vector>

#include "../../core/container.hpp"
#include "../../methods/interpolant.hpp"
#include "observe.hpp"

namespace odestep {

/// An observer that keeps a run, to give its state at any time afterwards.
/// Each step's interpolant; T is the state's scalar, or its type. It outlives the run and needs no
/// model. `solve` empties it first. Across an Integrator's calls it keeps growing.
template <class T = double>
class Solution {
  using Time = detail::FloatOf<T>;
  using Kept = detail::KeptState<T>;
  using Scalar = typename Kept::value_type;

 public:
  /// When the run began.
  Time start() const { return start_t_; }

  /// The state at t, or nothing if the run did not pass that time. At a jump, the state before it.
  std::optional<Kept> at(detail::RealNumber auto time) const {
    const auto t = static_cast<Time>(time);
    if (t == start_t_ && has_start_) return start_y_;
    const auto piece = std::partition_point(pieces_.begin(), pieces_.end(), [&](const Piece& p) {
      return forward() ? p.t1 < t : p.t1 > t;
    });
    if (piece == pieces_.end() || !(forward() ? piece->t0 <= t : piece->t0 >= t)) return {};

    const Eigen::Map<const Mat<Scalar>> columns(values_.data() + piece->offset, size_,
                                                2 + piece->terms);
    const Time s = (t - piece->t0) / (piece->t1 - piece->t0);
    Kept y = start_y_;
    for (Index i = 0; i < size_; ++i) {
      const auto term = [&](int m) { return columns(i, 2 + m); };
      y.data()[i] = t == piece->t1
                        ? columns(i, 1)
                        : detail::interpolate(s, columns(i, 0), columns(i, 1), piece->terms, term);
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
    if (!has_start_ && pieces_.empty()) start_y_ = step.y0;
    size_ = std::ssize(step.y0);
    pieces_.push_back({step.t0, step.t1, values_.size(), static_cast<int>(step.dense().size())});
    append(step.y0);
    append(step.y1);
    for (const auto& coefficient : step.dense()) append(coefficient);
  }

  /// @private
  template <class State>
  void operator()(Time t, const State& y) {
    static_assert(std::is_same_v<typename State::value_type, T> || std::is_same_v<State, T>,
                  "odestep: Solution<T> needs the state's scalar as its T, or the state's type");
    if (!pieces_.empty()) return;
    start_t_ = t;
    start_y_ = y;
    has_start_ = true;
  }

 private:
  friend struct detail::Hooks;

  detail::Failure prepare(Time, Time) {
    *this = {};
    return {};
  }

  detail::Failure check_step(const auto& step) const {
    if (!pieces_.empty()) {
      const Time last = pieces_.back().t1;
      const bool follows =
          forward() ? last <= step.t0 && step.t0 < step.t1 : last >= step.t0 && step.t0 > step.t1;
      if (!follows || std::ssize(step.y0) != size_) {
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
  Kept start_y_{};  ///< Without a start, it still gives the shape.
  bool has_start_ = false;

  Index size_ = 0;
  std::vector<Piece> pieces_;
  std::vector<Scalar> values_;
};

}  // namespace odestep
