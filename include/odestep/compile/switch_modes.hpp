// The modes that a run holds its switches in, and its motion where it slides along some of them.
//
// Where the model drives a guard to zero from both sides, Filippov's solution is the mixture of the
// two sides' right sides that keeps it there. Along several guards each has a share of its own.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "../linalg/direct_solver.hpp"
#include "compiled_equations.hpp"

namespace odestep::detail {

/// Where a model is evaluated.
struct ModelPoint {
  double t;
  const double* positions;
  const double* rest;
  const double* parameters;
};

class SwitchModes {
 public:
  /// Of a switch that slides, the mode on its lower side.
  std::vector<double> values;

  /// Until then the switches are live.
  void hold(const CompiledEquations& equations) {
    equations_ = &equations;
    values.assign(equations.switches.size(), 0);
    follows_.assign(values.size(), false);
    guards_ = rates_ = base_rates_ = values;
    base_.resize(equations.sizes.rows);
  }

  void release() {
    values.clear();
    sliding_.clear();
    followers_.clear();
  }

  bool are_held() const { return !values.empty(); }
  const std::vector<int>& sliding() const { return sliding_; }
  bool slides(int i) const {
    return std::find(sliding_.begin(), sliding_.end(), i) != sliding_.end();
  }
  /// Whether its guard depends on one that slides. It then has a mode of its own on each side.
  bool follows(int i) const { return follows_[i]; }
  double upper_mode(int i) const { return values[i] + (equations_->switches[i].is_floor ? 1 : 2); }

  void set_sliding(int i, bool does) {
    if (does == slides(i)) return;
    does ? sliding_.push_back(i) : static_cast<void>(std::erase(sliding_, i));
    find_followers();
  }

  /// Until it is called with -1, this switch has followers as if it slid.
  void probe(int i) {
    probed_ = i;
    find_followers();
  }

  void guards(const ModelPoint& at, double* out) const {
    run(equations_->guards.kernel(), at, out);
  }

  /// Gives these switches their modes at the point, each of which can change the guards after it.
  /// Unless there are none, returns all guards there.
  const std::vector<double>& classify(const ModelPoint& at, const std::vector<int>& switches) {
    for (bool has_changed = !switches.empty(); has_changed;) {
      guards(at, guards_.data());
      has_changed = false;
      for (const int i : switches) {
        const double mode = equations_->switches[i].mode_at(guards_[i]);
        has_changed |= Node::of(std::exchange(values[i], mode)) != Node::of(mode);
      }
    }
    return guards_;
  }

  /// The guards' rates along the motion that these rows give.
  const std::vector<double>& rates(const ModelPoint& at, const double* rows) {
    run(equations_->guard_rates(), at, rates_.data(), rows);
    return rates_;
  }

  /// The model's rows. They are NaN if no mixture keeps the guards at zero.
  void rows(const ModelPoint& at, double* out) {
    if (sliding_.empty()) return one_side(at, out);
    const std::size_t n = base_.size();
    const std::size_t k = sliding_.size();
    one_side(at, base_.data());
    base_rates_ = rates(at, base_.data());
    for (std::size_t j = 0; j < k; ++j) {
      double* const change = &changes_[j * n];
      const double lower = std::exchange(values[sliding_[j]], upper_mode(sliding_[j]));
      one_side(at, change);
      rates(at, change);
      values[sliding_[j]] = lower;
      for (std::size_t i = 0; i < n; ++i) change[i] -= base_[i];
      for (std::size_t i = 0; i < k; ++i)
        coupling_[i * k + j] = rates_[sliding_[i]] - base_rates_[sliding_[i]];
      shares_[j] = -base_rates_[sliding_[j]];
    }
    if (lu_.factor(pattern_, coupling_.data())) {
      lu_.solve(shares_.data());
    } else {
      std::fill(shares_.begin(), shares_.end(), not_a_number<double>());
    }
    std::copy(base_.begin(), base_.end(), out);
    for (std::size_t j = 0; j < k; ++j) {
      for (std::size_t i = 0; i < n; ++i) out[i] += shares_[j] * changes_[j * n + i];
    }
    // What sticks must not creep by rounding.
    for (const int i : sliding_) {
      const Index row = equations_->switches[i].component - equations_->sizes.positions;
      if (row >= 0) out[row] *= 0;
    }
  }

  /// Of the upper sides in the last `rows`, in the order of `sliding`.
  const std::vector<double>& shares() const { return shares_; }

  /// After `rows`: whether the switches act apart, without which the mixture is not unique.
  bool effects_add_up(const ModelPoint& at, double* work) {
    if (sliding_.size() < 2) return true;
    for (const int i : sliding_) values[i] = upper_mode(i);
    one_side(at, work);
    for (const int i : sliding_) values[i] -= upper_mode(i) - values[i];
    for (std::size_t i = 0; i < base_.size(); ++i) {
      double size = abs(base_[i]);
      for (std::size_t j = 0; j < sliding_.size(); ++j) {
        work[i] -= changes_[j * base_.size() + i];
        size += abs(changes_[j * base_.size() + i]);
      }
      if (abs(work[i] - base_[i]) > 1e-9 * size) return false;
    }
    return true;
  }

 private:
  void run(const Kernel& kernel, const ModelPoint& at, double* out,
           const double* rows = nullptr) const {
    const std::array in{&at.t, at.positions, at.rest, at.parameters, values.data(), rows};
    kernel(in.data(), &out);
  }

  void find_followers() {
    const Program& guards = equations_->guards.program();
    const auto depends = guards.reached_from([&](const Node& node) {
      return node.is_input() && node.a == mode_array && (node.b == probed_ || slides(node.b));
    });
    followers_.clear();
    for (const Output& guard : guards.outputs) {
      follows_[guard.index] = depends[guard.node] != 0;
      if (follows_[guard.index]) followers_.push_back(guard.index);
    }
    std::erase_if(sliding_, [&](int k) { return follows_[k]; });
    const int k = count(sliding_);
    if (pattern_.rows() != k) pattern_ = Pattern::band(k, k);
    coupling_.resize(pattern_.entries());
    changes_.resize(sliding_.size() * base_.size());
    shares_.resize(sliding_.size());
  }

  void one_side(const ModelPoint& at, double* out) {
    classify(at, followers_);
    run(equations_->frozen.kernel(), at, out);
  }

  const CompiledEquations* equations_ = nullptr;
  std::vector<int> sliding_;
  std::vector<int> followers_;
  std::vector<bool> follows_;
  int probed_ = -1;

  std::vector<double> guards_, rates_, base_rates_;
  std::vector<double> base_;     // the rows with every sliding switch on its lower side
  std::vector<double> changes_;  // what each one's upper side adds
  std::vector<double> coupling_, shares_;
  Pattern pattern_;
  DenseLu<double> lu_;
};

}  // namespace odestep::detail
