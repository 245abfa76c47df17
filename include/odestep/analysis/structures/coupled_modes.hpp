// The response of modes that a damping matrix couples, by the matrix exponential.
//
// The state takes in the load, so a step of a given length is one constant matrix. That of a tick
// comes from the implicit Euler rule, extrapolated to second order: it needs no inverse of the
// mass, so massless motions may stay in.
// Squaring doubles the length. Each matrix is kept less the identity, which would swamp it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "modal_response.hpp"

namespace odestep::detail::modal {

template <class T>
class CoupledModes final : public ModalResponse<T> {
 public:
  CoupledModes(const Decoupled<T>& decoupled, const Mat<T>& damping, const Vec<T>& force,
               const Record& record)
      : ModalResponse<T>(decoupled, force, record),
        C_(Mat<T>(decoupled.shapes.transpose()) * Mat<T>(damping * decoupled.shapes)),
        changes_{2 * doubled(euler_change(this->tick / 2)) - euler_change(this->tick)} {
    const Index n = this->size();
    const std::vector<T>& times = record.times();
    const std::vector<T>& a = record.values();
    Vec<T> z = Vec<T>::Zero(2 * n + 2);
    for (std::size_t i = 1; i < times.size(); ++i) {
      // Every interval is a sum of powers of two of the tick. In an even record it is a single one.
      auto ticks = std::max<std::int64_t>(1, std::llround((times[i] - times[i - 1]) / this->tick));
      z[2 * n] = a[i - 1];
      z[2 * n + 1] = (a[i] - a[i - 1]) / (static_cast<T>(ticks) * this->tick);
      for (int level = 0; ticks != 0; ticks /= 2, ++level) {
        if (ticks % 2 != 0) z = CoupledModes::advanced(z, level);
      }
      this->history.col(static_cast<Index>(i)) = z.head(2 * n);
    }
  }

  Vec<T> advanced(const Vec<T>& z, int level) override {
    while (level >= count(changes_)) changes_.push_back(doubled(changes_.back()));
    return z + Vec<T>(changes_[level] * z);
  }

 private:
  Vec<T> damping_force(const Vec<T>& v) const override { return C_ * v; }

  static Mat<T> doubled(const Mat<T>& change) { return 2 * change + Mat<T>(change * change); }

  /// What one implicit Euler step adds to z, as a matrix.
  Mat<T> euler_change(T h) const {
    const Index n = this->size();
    const Vec<T>& stiffness = this->motions.stiffness;
    Mat<T> resistance = h * C_;
    resistance.diagonal() += h * h * stiffness;
    Mat<T> push = Mat<T>::Zero(n, 2 * n + 2);
    push.leftCols(n).diagonal() = -h * stiffness;
    push.middleCols(n, n) = -resistance;
    push.col(2 * n) = h * this->load;
    push.col(2 * n + 1) = h * h * this->load;
    resistance.diagonal() += this->motions.mass;
    Eigen::LLT<Mat<T>>(resistance).solveInPlace(push);

    Mat<T> change = Mat<T>::Zero(2 * n + 2, 2 * n + 2);
    change.middleRows(n, n) = push;
    push.middleCols(n, n).diagonal().array() += 1;
    change.topRows(n) = h * push;
    change(2 * n, 2 * n + 1) = h;
    return change;
  }

  Mat<T> C_;
  std::vector<Mat<T>> changes_;  ///< What 2^level ticks add to z.
};

}  // namespace odestep::detail::modal
