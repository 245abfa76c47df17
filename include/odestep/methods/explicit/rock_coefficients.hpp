// The coefficients of Abdulle's ROCK4 (2002), worked out for any number of stages.
//
// A step is m stages of a three-term recurrence, whose polynomial P is small over a long stretch of
// the negative axis, and then a Runge-Kutta method of four stages that raises the order to 4. Its
// quartic w times P must stay within 1, so P should be orthogonal for the weight w^2 / sqrt(1 -
// x^2). The zeros of w crowd at x = 1 as m grows. So here P is Jacobi's polynomial for the weight
// (1 - x)^8 / sqrt(1 - x^2), which needs no table, and gives up 5% of the stretch.
#pragma once

#include <array>

namespace odestep::detail {

/// For m stages of recurrence, the longest stable step times the spectral radius.
constexpr double rock_reach(int m) { return 0.335 * (m + 4) * (m + 4) - 2.7; }

inline constexpr int most_rock_stages = 100;

/// The widest share of a step between its stages.
inline constexpr double rock_gap = 0.38;

/// The least m that reaches so far, or else the most.
inline int rock_stages(double reach) {
  int m = 1;
  while (m < most_rock_stages && rock_reach(m) < reach) ++m;
  return m;
}

template <class T>
class RockCoefficients {
 public:
  /// Stage j moves by `carry` times the last stage's move, plus `weight` h f.
  struct Stage {
    T carry;
    T weight;
  };

  explicit RockCoefficients(int count) : stages(count) {
    Trees recurrence{};
    Trees move{};
    for (int j = 1; j <= stages; ++j) {
      const Stage stage = stage_at(j);
      const Trees rates = rates_at(recurrence);
      for (int tree = 0; tree < trees; ++tree) {
        move[tree] = stage.carry * move[tree] + stage.weight * rates[tree];
        recurrence[tree] += move[tree];
      }
    }
    choose_finish(what_is_left(recurrence));
    choose_embedded(recurrence);
    for (T& node : c) node += recurrence[0];
  }

  /// For j from 1 to `stages`.
  Stage stage_at(int j) const {
    const T alpha = T(7.5L);
    const T beta = T(-0.5L);
    const T n = static_cast<T>(j);
    const T sum = 2 * n + alpha + beta;
    const T share = sum / ((n + alpha + beta) * (n + alpha));
    return {share * (n - 1) * (n + beta - 1) / (sum - 2),
            share * (sum - 1) / static_cast<T>(rock_reach(stages))};
  }

  int stages;
  // The tableau of the last four stages, with c counted from the start of the whole step.
  std::array<T, 4> c{};
  std::array<std::array<T, 4>, 4> a{};
  std::array<T, 4> b{};
  /// A formula of order 3 for the whole step, on the slopes at its start, those four, and its end.
  std::array<T, 6> embedded{};

 private:
  /// A stage's elementary weights: the sums of b, b c, b c^2, b A c, b c^3, b c A c, b A c^2 and
  /// b A A c of the method that ends there.
  static constexpr int trees = 8;
  using Trees = std::array<T, trees>;

  /// What the slope at such a stage adds to them.
  static Trees rates_at(const Trees& p) {
    return {1, p[0], p[0] * p[0], p[1], p[0] * p[0] * p[0], p[0] * p[1], p[2], p[3]};
  }

  /// The weights of the method that completes p to the exact solution.
  static Trees what_is_left(const Trees& p) {
    const T s = p[0];
    Trees w{};
    w[0] = 1 - s;
    w[1] = T(0.5) - p[1] - s * w[0];
    w[2] = 1 / T(3) - p[2] - s * s * w[0] - 2 * s * w[1];
    w[3] = 1 / T(6) - p[3] - p[1] * w[0] - s * w[1];
    w[4] = T(0.25) - p[4] - s * s * s * w[0] - 3 * s * s * w[1] - 3 * s * w[2];
    w[5] = T(0.125) - p[5] - s * p[1] * w[0] - (p[1] + s * s) * w[1] - s * (w[2] + w[3]);
    w[6] = 1 / T(12) - p[6] - p[2] * w[0] - s * s * w[1] - 2 * s * w[3];
    w[7] = 1 / T(24) - p[7] - p[3] * w[0] - p[1] * w[1] - s * w[3];
    return w;
  }

  /// Two nodes are free. These keep the coefficients small, and every stage within the step.
  void choose_finish(const Trees& w) {
    c[2] = T(0.45L) * w[0];
    c[3] = T(0.9L) * w[0];
    const T excess = c[3] * w[3] - w[5];
    c[1] = (excess * w[6] + w[7] * (w[4] - c[3] * w[2])) /
           (excess * w[3] + w[7] * (w[2] - c[3] * w[1]));
    const auto weight = [&](T node, T second, T third) {
      return (w[4] - (second + third) * w[2] + second * third * w[1]) /
             (node * (node - second) * (node - third));
    };
    b[1] = weight(c[1], c[2], c[3]);
    b[2] = weight(c[2], c[1], c[3]);
    b[3] = weight(c[3], c[1], c[2]);
    b[0] = w[0] - b[1] - b[2] - b[3];

    a[3][2] = (w[6] - c[1] * w[3]) / (b[3] * c[2] * (c[2] - c[1]));
    a[2][1] = w[7] / (b[3] * a[3][2] * c[1]);
    a[3][1] = ((w[3] - b[2] * a[2][1] * c[1]) / b[3] - a[3][2] * c[2]) / c[1];
    for (int i = 1; i < 4; ++i) a[i][0] = c[i] - a[i][1] - a[i][2];
  }

  /// The smallest weights that meet the four conditions, by Gram-Schmidt on their rows. Abdulle's
  /// estimate looks only at the last stages, and would miss a jump of the model before them.
  void choose_embedded(const Trees& p) {
    std::array<std::array<T, 7>, 4> rows{{{1, 0, 0, 0, 0, 1, 1},
                                          {0, 0, 0, 0, 0, 1, T(0.5)},
                                          {0, 0, 0, 0, 0, 1, 1 / T(3)},
                                          {0, 0, 0, 0, 0, T(0.5), 1 / T(6)}}};
    for (int i = 0; i < 4; ++i) {
      const T node = p[0] + c[i];
      rows[0][i + 1] = 1;
      rows[1][i + 1] = node;
      rows[2][i + 1] = node * node;
      rows[3][i + 1] = p[1] + p[0] * c[i] + a[i][1] * c[1] + a[i][2] * c[2];
    }
    const auto dot = [&](int i, int j) {
      T total = 0;
      for (int k = 0; k < 6; ++k) total += rows[i][k] * rows[j][k];
      return total;
    };
    for (int i = 0; i < 4; ++i) {
      for (int j = 0; j < i; ++j) {
        const T overlap = dot(i, j) / dot(j, j);
        for (int k = 0; k < 7; ++k) rows[i][k] -= overlap * rows[j][k];
      }
      const T share = rows[i][6] / dot(i, i);
      for (int k = 0; k < 6; ++k) embedded[k] += share * rows[i][k];
    }
  }
};

}  // namespace odestep::detail
