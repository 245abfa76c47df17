// How much a fast episode, such as a hit on a stiff wall, magnifies the errors of the adjoint.
//
// lambda . f changes only as the model does with time, so an error in it lasts. In such an episode
// its terms are far larger than elsewhere, and cancel. Each has an error of rtol times its own
// size.
#pragma once

#include "../../core/vector.hpp"

namespace odestep::detail {

class Cancellation {
 public:
  /// After a backward step of this length, where y changes by `change` in the time h.
  void add(const auto& lambda, const auto& change, double h, double length) {
    const double sum = lambda.dot(change);
    const double terms = lambda.cwiseProduct(change).cwiseAbs().sum();
    peak_ = max(peak_, (terms - abs(sum)) / h);
    integral_ += terms / h * length;
    time_ += length;
    if (follows_loss_) at_losses_ = max(at_losses_, terms / h);
    follows_loss_ = false;
  }

  /// A term of the loss has set lambda, which may soon decay.
  void add_loss() { follows_loss_ = true; }

  /// The most that has cancelled, over the terms' usual size. The arguments are those at the start,
  /// where a stiff model's transient makes the terms large to no harm.
  double factor(const Vec<double>& lambda, const Vec<double>& slope) const {
    if (peak_ == 0) return 0;
    double at_start = 0;
    for (Index i = 0; i < slope.size(); ++i) at_start += abs(lambda[i] * slope[i]);
    return peak_ / max(integral_ / time_, max(at_losses_, at_start));
  }

 private:
  double peak_ = 0;
  double at_losses_ = 0;
  double integral_ = 0;
  double time_ = 0;
  bool follows_loss_ = false;
};

}  // namespace odestep::detail
