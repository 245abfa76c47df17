// The response of a structure's modes to a record, at its samples and between them.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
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
  Decoupled<T> motions;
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
  ModalResponse(const Decoupled<T>& decoupled, const Vec<T>& force, const Record& record)
      : motions(decoupled),
        load(Mat<T>(decoupled.shapes.transpose()) * force),
        tick(tick_of(record.times())),
        history(Mat<T>::Zero(2 * size(), static_cast<Index>(record.times().size()))) {}

  virtual Vec<T> damping_force(const Vec<T>& v) const = 0;

 private:
  static T tick_of(const std::vector<T>& times) {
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
  UncoupledModes(const Decoupled<T>& decoupled, T zeta, const Vec<T>& force, const Record& record)
      : ModalResponse<T>(decoupled, force, record),
        zeta_(zeta),
        omega_(decoupled.stiffness.cwiseSqrt()) {
    for (Index j = 0; j < decoupled.modes; ++j) {
      Index k = 0;
      const auto keep = [&](const OscillatorInterval& interval) {
        ++k;
        this->history(j, k) = this->load[j] * interval.end.u;
        this->history(this->size() + j, k) = this->load[j] * interval.end.v;
      };
      follow_oscillator(omega_[j], zeta, record.times(), record.values(), 1, keep);
    }
  }

  Vec<T> advanced(const Vec<T>& z, int level) override {
    const Index n = this->size();
    const T h = std::ldexp(this->tick, level);
    const T rise = z[2 * n + 1] * h;
    if (level >= count(steps_)) steps_.resize(level + 1);
    std::vector<OscillatorStep>& steps = steps_[level];
    Vec<T> next = z;
    for (Index j = 0; j < this->motions.modes; ++j) {
      if (j == count(steps)) steps.emplace_back(omega_[j], zeta_, h);
      const T share = this->load[j];
      const OscillatorState end = steps[j]({z[j], z[n + j]}, share * z[2 * n], share * rise);
      next[j] = end.u;
      next[n + j] = end.v;
    }
    next[2 * n] += rise;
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

}  // namespace odestep::detail::modal
