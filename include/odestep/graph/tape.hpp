// Reverse-mode differentiation at one point. What is recorded may branch on its values.
#pragma once

#include <vector>

#include "../core/vector.hpp"
#include "derivatives.hpp"

namespace odestep::detail {

/// While it lives, this thread's Expressions add to it.
class Tape {
 public:
  Tape() { recording_.is_local = true; }

  Failure failure() const { return recording_.failure(); }
  int size() const { return recording_.size(); }

  /// Each input takes the next place.
  Expression input(double value) { return recording_.input(0, 0, value); }
  Vec<Expression> inputs(const Vec<double>& values) {
    Vec<Expression> x(values.size());
    for (Index i = 0; i < x.size(); ++i) x[i] = input(values[i]);
    return x;
  }

  /// For a result. The product adds no node, but fails the tape if x is from another.
  static Expression checked(const Expression& x) { return 1 * x; }

  /// The derivatives of y in `count` places from `first` on. The adjoints are left alone.
  Vec<double> slopes(const Expression& y, int first, Index count) const {
    Vec<double> found = Vec<double>::Zero(max<Index>(count, y.node() + 1 - first));
    const auto add = [&](int place, double slope) {
      if (place >= first) found[place - first] += slope;
    };
    add(y.node(), 1);
    for (int place = y.node(); place >= first; --place) pass_back(place, found[place - first], add);
    return found.head(count);
  }

  // Once all has been recorded, the tape is swept from its end, in any number of parts.

  void seed(const Expression& x, double slope) {
    open();
    if (!x.is_constant()) adjoints_[x.node()] += slope;
  }

  /// Completes the adjoints of the places from `first` on.
  void sweep_to(int first) {
    open();
    const auto add = [&](int place, double slope) { adjoints_[place] += slope; };
    while (swept_from_ > first) {
      --swept_from_;
      pass_back(swept_from_, adjoints_[swept_from_], add);
    }
  }

  auto adjoints(int first, Index count) const { return adjoints_.segment(first, count); }

 private:
  void open() {
    if (adjoints_.size() > 0) return;
    adjoints_.setZero(size());
    swept_from_ = size();
  }

  /// Calls add(operand's place, its share of the slope). Sums and products are most of a tape.
  void pass_back(int place, double slope, const auto& add) const {
    const Node node = recording_.node(place);
    if (slope == 0 || node.operands() == 0) return;
    if (node.op == Op::add) {
      add(node.a, slope);
      return add(node.b, slope);
    }
    const double a = recording_.at(node.a).sample();
    const double b = node.operands() > 1 ? recording_.at(node.b).sample() : 0;
    if (node.op == Op::multiply) {
      add(node.a, slope * b);
      return add(node.b, slope * a);
    }
    if (node.op == Op::min) return add(b < a ? node.b : node.a, slope);
    if (node.op == Op::max) return add(a < b ? node.b : node.a, slope);
    const double y = recording_.at(place).sample();
    for (int k = 0; k < node.operands(); ++k)
      add(node.operand(k), slope * partial(node.op, k, a, b, y).sample());
  }

  Recording recording_;
  Vec<double> adjoints_;
  int swept_from_ = 0;
};

}  // namespace odestep::detail
