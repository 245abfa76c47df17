// Taylor coefficients of all that has been recorded, one order after another, as more nodes. With
// x_n the coefficient of s^n, a product has the convolution sum a_j b_(n-j), and any other function
// y(a) follows from y' = (dy/da) a', since its derivative is itself among the nodes.
#pragma once

#include <array>
#include <vector>

#include "derivatives.hpp"

namespace odestep::detail {

class TaylorSeries {
 public:
  /// Only these inputs vary. Their coefficients are to be `set`.
  explicit TaylorSeries(const std::vector<Expression>& inputs) : recording_(*Recording::current()) {
    std::vector<bool> is_input(recording_.size());
    for (const Expression& x : inputs) is_input[x.node()] = true;
    // The list grows by the derivatives, until it holds those of all its nodes.
    for (int place = 0; place < recording_.size(); ++place) {
      const Node node = recording_.node(place);
      Series series{{recording_.at(place)}, node.is_input() && is_input[place]};
      for (int k = 0; k < node.operands(); ++k) {
        if (!series_[node.operand(k)].varies) continue;
        series.varies = true;
        if (follows_derivative(node)) series.partials[k] = partial_of(place, k);
      }
      series_.push_back(std::move(series));
    }
  }

  /// Appends an input's next coefficient.
  void set(const Expression& input, const Expression& term) {
    series_[input.node()].terms.push_back(term);
  }

  /// Finds all coefficients of order n, once the inputs have theirs.
  void extend(int n) {
    for (int place = 0; place < std::ssize(series_) && !recording_.has_failed(); ++place) {
      if (series_[place].varies && !recording_.node(place).is_input())
        series_[place].terms.push_back(next_term(place, n));
    }
  }

  Expression term(const Expression& x, int n) const {
    return n == 0 ? x : x.is_constant() ? Expression(0) : term(x.node(), n);
  }

 private:
  struct Series {
    std::vector<Expression> terms;
    bool varies;
    std::array<Expression, 2> partials{0, 0};
  };

  Expression term(int place, int n) const {
    const std::vector<Expression>& terms = series_[place].terms;
    return n < std::ssize(terms) ? terms[n] : Expression(0);
  }

  bool follows_derivative(const Node& node) const {
    return (node.op >= Op::sin && node.op <= Op::cbrt) || node.op == Op::atan2 ||
           node.op == Op::hypot || (node.op == Op::pow && series_[node.b].varies);
  }

  Expression partial_of(int place, int k) const {
    const Node node = recording_.node(place);
    const Expression a = recording_.at(node.a);
    const Expression b = node.operands() > 1 ? recording_.at(node.b) : Expression();
    const Expression y = recording_.at(place);
    // Lower and lower powers would never end.
    if (node.op == Op::pow) return k == 0 ? b * (y / a) : y * log(a);
    return partial(node.op, k, a, b, y);
  }

  /// Of product(j) for j from `low` to `high`, which involves the orders j and n - j. The newest
  /// coefficients come last.
  static Expression sum(int low, int high, int n, const auto& product) {
    Expression total = 0;
    for (int newer = (n + 1) / 2; newer <= n; ++newer) {
      const int older = n - newer;
      if (older >= low && older <= high) total += product(older);
      if (newer != older && newer >= low && newer <= high) total += product(newer);
    }
    return total;
  }

  /// The convolution of a series with itself, without its `low` first and last products.
  Expression square(int place, int low, int n) const {
    const auto product = [&](int j) { return slope_times(term(place, j), term(place, n - j)); };
    const Expression twice = 2 * sum(low, (n - 1) / 2, n, product);
    return n % 2 == 0 ? twice + product(n / 2) : twice;
  }

  Expression next_term(int place, int n) const {
    const Node node = recording_.node(place);
    const auto a = [&](int j) { return term(node.a, j); };
    const auto b = [&](int j) { return term(node.b, j); };
    const auto y = [&](int j) { return term(place, j); };
    if (follows_derivative(node)) {
      Expression total = 0;
      for (int k = 0; k < node.operands(); ++k) {
        total += sum(1, n, n, [&](int j) {
          return slope_times(slope_times(term(node.operand(k), j), j),
                             term(series_[place].partials[k], n - j));
        });
      }
      return slope_times(total, 1.0 / n);
    }
    switch (node.op) {
      case Op::multiply:
        if (node.a == node.b) return square(node.a, 0, n);
        return sum(0, n, n, [&](int j) { return slope_times(a(j), b(n - j)); });
      case Op::chain:
        return sum(0, n, n, [&](int j) { return slope_times_singular(a(j), b(n - j)); });
      case Op::divide:
        return slope_times(a(n) - sum(1, n, n, [&](int j) { return slope_times(b(j), y(n - j)); }),
                           1 / b(0));
      case Op::sqrt:
        return slope_times(a(n) - square(place, 1, n), 0.5 / y(0));
      case Op::pow: {
        const auto product = [&](int j) {
          return slope_times(slope_times(y(j), (b(0) * (n - j) - j) / n), a(n - j));
        };
        return slope_times(sum(0, n - 1, n, product), 1 / a(0));
      }
      default:  // What is left is linear, at least in pieces.
        return ChainRule(recording_, place).forward([&](int operand) { return term(operand, n); });
    }
  }

  const Recording& recording_;
  std::vector<Series> series_;
};

}  // namespace odestep::detail
