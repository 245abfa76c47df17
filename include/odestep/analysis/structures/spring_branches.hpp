// Takes a structure's springs through a run. Each is on one of three branches: elastic, yielding up
// or yielding down.
//
// At a fixed step a force is simply its law's trial. An adaptive run instead holds each spring to
// its branch, which is continued along the tangent past its ends, so that the model is smooth
// within a step. Two guards for each spring are events. They end an elastic branch at either edge
// of the elastic range, and a yielding one where the deformation turns back.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "../../core/lasting_copy.hpp"
#include "hysteretic_spring.hpp"

namespace odestep::detail {

class SpringBranches {
 public:
  static constexpr std::size_t guards_each = 2;

  explicit SpringBranches(std::vector<HystereticSpring> springs)
      : springs_(std::move(springs)), branches_(springs_.size()) {}

  bool is_held = false;

  const std::vector<HystereticSpring>& springs() const { return springs_; }
  std::int64_t yields(std::size_t i) const { return branches_[i].yields; }

  const char* check(Index coordinates) const {
    const auto exists = [&](Index end) { return end >= ground && end < coordinates; };
    for (std::size_t i = 0; i < springs_.size(); ++i) {
      const HystereticSpring& spring = springs_[i];
      if (spring.check() != nullptr) return about_spring(i, spring.check());
      if (!exists(spring.from()) || !exists(spring.to()) || spring.from() == spring.to()) {
        return about_spring(
            i, "a spring must join two of the structure's coordinates, or one and the ground");
      }
    }
    return nullptr;
  }

  /// Refuses positions at which the springs do not stand.
  const char* check_positions(const double* q) const {
    for (std::size_t i = 0; i < springs_.size(); ++i) {
      const HystereticSpring& spring = springs_[i];
      if (std::abs(spring.deformation(q) - spring.deformation()) <= slack(spring)) continue;
      return about_spring(i,
                          "the state is not where the springs were left; go on with the springs of "
                          "the last run, or commit each spring to its deformation at the start");
    }
    return nullptr;
  }

  SpringForce force(std::size_t i, const double* q) const {
    const HystereticSpring& spring = springs_[i];
    const double d = spring.deformation(q);
    if (!is_held) return spring.trial(d);
    const double inner = nearest_on_branch(i, d);
    const SpringForce there = spring.trial(inner);
    return {there.force + there.tangent * (d - inner), there.tangent};
  }

  void commit(const double* q, const double* v) {
    for (std::size_t i = 0; i < springs_.size(); ++i) {
      HystereticSpring& spring = springs_[i];
      Branch& branch = branches_[i];
      const double d = spring.deformation(q);
      if (is_held) {
        if (branch.direction * spring.deformation(v) < 0) branch.direction = 0;
      } else if (d != spring.deformation()) {
        const ElasticRange range = spring.elastic_range();
        branch.turn(int{d > range.high} - int{d < range.low});
      }
      spring.commit(d);
      branch.range = spring.elastic_range();
    }
  }

  /// Positive while the spring's branch holds.
  double guard(std::size_t k, const double* q, const double* v) const {
    const HystereticSpring& spring = springs_[k / guards_each];
    const Branch& branch = branches_[k / guards_each];
    const int side = side_of(k);
    if (branch.direction != 0) return branch.direction == side ? side * spring.deformation(v) : 1;
    const double edge = side > 0 ? branch.range.high : branch.range.low;
    if (std::isinf(edge)) return 1;
    const double margin = branch.widening * slack(spring.yield_displacement(), edge);
    return side * (edge - spring.deformation(q)) + margin;
  }

  /// Guard k has reached zero, and the springs are committed there.
  void change_branch(std::size_t k, const double* v) {
    Branch& branch = branches_[k / guards_each];
    const int side = side_of(k);
    const bool moves_out = side * springs_[k / guards_each].deformation(v) > 0;
    branch.turn(moves_out ? side : 0);
    // The dense output's error can cross the edge against the velocity, and must not do so for
    // ever.
    branch.widening = moves_out ? 1 : 2 * branch.widening;
  }

 private:
  struct Branch {
    int direction = 0;  // of yielding; 0 while elastic
    ElasticRange range;
    double widening = 1;
    std::int64_t yields = 0;

    void turn(int to) {
      if (to != 0 && to != direction) ++yields;
      direction = to;
    }
  };

  static const char* about_spring(std::size_t i, const char* reason) {
    return lasting_copy("springs[" + std::to_string(i) + "]: " + reason);
  }

  static int side_of(std::size_t k) { return k % guards_each == 0 ? 1 : -1; }

  /// A distance that is far above the rounding of a deformation d, and changes no result.
  static double slack(double dy, double d) { return 0x1p-36 * dy + 0x1p-44 * std::abs(d); }
  static double slack(const HystereticSpring& spring) {
    return slack(spring.yield_displacement(), spring.deformation());
  }

  /// A little inside, since a corner has two tangents.
  double nearest_on_branch(std::size_t i, double d) const {
    const Branch& branch = branches_[i];
    const double inset = slack(springs_[i]);
    if (branch.direction > 0) return std::max(d, springs_[i].deformation() + inset);
    if (branch.direction < 0) return std::min(d, springs_[i].deformation() - inset);
    const auto [low, high] = branch.range;
    return high - low > 4 * inset ? std::clamp(d, low + inset, high - inset) : (low + high) / 2;
  }

  std::vector<HystereticSpring> springs_;
  std::vector<Branch> branches_;
};

}  // namespace odestep::detail
