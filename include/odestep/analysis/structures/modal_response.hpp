// The response of a structure's modes to a record, at its samples and between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "../../model/record.hpp"
#include "dense_modes.hpp"
#include "exact_oscillator.hpp"

namespace odestep::detail::modal {

/// diag(mass) u'' + C u' + diag(stiffness) u = load a(t), from rest. Its state z = (u, v, a, a')
/// takes in the record a(t), which is linear over a step. Between the samples it advances by
/// powers of two of a tiny time, the tick, so that few different steps need to be prepared.
template <class T>
class ModalResponse {
 public:
  ModalBasis<T> motions;
  Vec<T> load;
  T tick;
  Mat<T> history;  ///< u above v, with a column for each sample.

  virtual ~ModalResponse() = default;

  Index size() const { return load.size(); }

  /// The state 2^level ticks after z. That is no longer than the record's longest interval.
  virtual Vec<T> advanced(const Vec<T>& z, int level) = 0;

  /// u'', for the motions that have mass.
  Vec<T> acceleration(const Vec<T>& z) const {
    const Index n = size();
    return load * z[2 * n] - motions.stiffness.cwiseProduct(z.head(n)) -
           damping_force(z.segment(n, n));
  }

 protected:
  ModalResponse(const ModalBasis<T>& basis, const Vec<T>& force, const Record& record)
      : motions(basis),
        load(dots(basis.shapes, force.size(), force)),
        tick(find_tick(record.times())),
        history(Mat<T>::Zero(2 * size(), static_cast<Index>(record.times().size()))) {}

  virtual Vec<T> damping_force(const Vec<T>& v) const = 0;

 private:
  static T find_tick(const std::vector<T>& times) {
    T shortest = times.back() - times.front();
    T longest = 0;
    for (std::size_t i = 1; i < times.size(); ++i) {
      shortest = std::min(shortest, times[i] - times[i - 1]);
      longest = std::max(longest, times[i] - times[i - 1]);
    }
    return std::max(std::ldexp(shortest, -26), std::ldexp(longest, -60));
  }
};

/// With one damping ratio in every mode, each is an oscillator by itself. The ground puts no load
/// on a massless motion, which stays at rest.
template <class T>
class UncoupledModes final : public ModalResponse<T> {
 public:
  UncoupledModes(const ModalBasis<T>& basis, T zeta, const Vec<T>& force, const Record& record)
      : ModalResponse<T>(basis, force, record), zeta_(zeta), omega_(basis.stiffness.cwiseSqrt()) {
    for (Index j = 0; j < basis.modes; ++j) {
      Index k = 0;
      const auto keep = [&](const OscillatorState&, const OscillatorState& end, double) {
        ++k;
        this->history(j, k) = this->load[j] * end.u;
        this->history(this->size() + j, k) = this->load[j] * end.v;
      };
      follow_oscillator(omega_[j], zeta, record.times(), record.values(), 1, keep);
    }
  }

  Vec<T> advanced(const Vec<T>& z, int level) override {
    const Index n = this->size();
    const T h = std::ldexp(this->tick, level);
    if (level >= count(steps_)) steps_.resize(level + 1);
    std::vector<OscillatorStep>& steps = steps_[level];
    Vec<T> next = z;
    for (Index j = 0; j < this->motions.modes; ++j) {
      if (j == count(steps)) steps.emplace_back(omega_[j], zeta_, h);
      const T share = this->load[j];
      const OscillatorState end =
          steps[j]({0, z[j], z[n + j], share * z[2 * n], share * z[2 * n + 1]});
      next[j] = end.u;
      next[n + j] = end.v;
    }
    next[2 * n] += z[2 * n + 1] * h;
    return next;
  }

 private:
  Vec<T> damping_force(const Vec<T>& v) const override {
    return 2 * zeta_ * omega_.cwiseProduct(v);
  }

  T zeta_;
  Vec<T> omega_;
  std::vector<std::vector<OscillatorStep>> steps_;  ///< By level and mode.
};

/// Modes that a damping matrix couples, by the matrix exponential. A step of a given length is one
/// constant matrix. That of a tick comes from the implicit Euler rule, extrapolated to second
/// order, which needs no inverse of the mass and so allows massless motions. Squaring doubles the
/// length. Each matrix is kept less the identity, which would swamp it.
template <class T>
class CoupledModes final : public ModalResponse<T> {
 public:
  CoupledModes(const ModalBasis<T>& basis, const Mat<T>& damping, const Vec<T>& force,
               const Record& record)
      : ModalResponse<T>(basis, force, record),
        C_(dots<T>(basis.shapes, damping * basis.shapes)),
        increments_{2 * doubled(euler_increment(this->tick / 2)) - euler_increment(this->tick)} {
    const Index n = this->size();
    const std::vector<T>& t = record.times();
    const std::vector<T>& a = record.values();
    Vec<T> z = Vec<T>::Zero(2 * n + 2);
    for (std::size_t i = 1; i < t.size(); ++i) {
      // Every interval is a sum of powers of two of the tick. In an even record it is a single one.
      auto ticks = std::max<std::int64_t>(1, std::llround((t[i] - t[i - 1]) / this->tick));
      z[2 * n] = a[i - 1];
      z[2 * n + 1] = (a[i] - a[i - 1]) / (static_cast<T>(ticks) * this->tick);
      for (int level = 0; ticks != 0; ticks /= 2, ++level) {
        if (ticks % 2 != 0) z = CoupledModes::advanced(z, level);
      }
      this->history.col(static_cast<Index>(i)) = z.head(2 * n);
    }
  }

  Vec<T> advanced(const Vec<T>& z, int level) override {
    while (level >= count(increments_)) increments_.push_back(doubled(increments_.back()));
    return z + times(increments_[level], z);
  }

 private:
  Vec<T> damping_force(const Vec<T>& v) const override { return times(C_, v); }

  static Mat<T> doubled(const Mat<T>& increment) {
    return 2 * increment + Mat<T>(increment * increment);
  }

  /// What one implicit Euler step adds to z, as a matrix.
  Mat<T> euler_increment(T h) const {
    const Index n = this->size();
    const Vec<T>& stiffness = this->motions.stiffness;
    Mat<T> lhs = h * C_;
    lhs.diagonal() += h * h * stiffness;
    Mat<T> rhs = Mat<T>::Zero(n, 2 * n + 2);
    rhs.leftCols(n).diagonal() = -h * stiffness;
    rhs.middleCols(n, n) = -lhs;
    rhs.col(2 * n) = h * this->load;
    rhs.col(2 * n + 1) = h * h * this->load;
    lhs.diagonal() += this->motions.mass;
    Eigen::LLT<Mat<T>>(lhs).solveInPlace(rhs);

    Mat<T> increment = Mat<T>::Zero(2 * n + 2, 2 * n + 2);
    increment.middleRows(n, n) = rhs;
    rhs.middleCols(n, n).diagonal().array() += 1;
    increment.topRows(n) = h * rhs;
    increment(2 * n, 2 * n + 1) = h;
    return increment;
  }

  Mat<T> C_;
  std::vector<Mat<T>> increments_;  ///< What 2^level ticks add to z.
};

}  // namespace odestep::detail::modal
