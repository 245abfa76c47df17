// The coefficients of Gauss-Legendre collocation, for any number of stages.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <type_traits>
#include <utility>

#include "../../linalg/constant_inverse.hpp"

namespace odestep::detail {

/// T is long double, or a multiprecision type.
template <int Stages, class T = long double>
struct GaussTableau {
  using Row = std::array<T, Stages>;

  /// An interpolant of higher degree would lose more to rounding than it gains.
  static constexpr int dense_terms = std::min(Stages, 12);

  Row c{};
  Row b{};
  std::array<Row, Stages> a{};
  /// The rates at the next step's stages, from the polynomial through this step's.
  std::array<Row, Stages> onward{};
  /// The dense-output coefficients, from how far each stage lies off the step's chord.
  std::array<Row, dense_terms> to_dense{};

  /// The polynomial that is 1 at node j and 0 at the others.
  T basis(int j, T s) const {
    T product = 1;
    for (int k = 0; k < Stages; ++k) product *= k == j ? 1 : (s - c[k]) / (c[j] - c[k]);
    return product;
  }

  static const GaussTableau& get() {
    static const GaussTableau tableau;
    return tableau;
  }

 private:
  GaussTableau() {
    for (int i = 0; i < Stages; ++i) find_node(i);
    for (int i = 0; i < Stages; ++i) {
      for (int j = 0; j < Stages; ++j) {
        for (int k = 0; k < Stages; ++k) a[i][j] += c[i] * b[k] * basis(j, c[i] * c[k]);
        onward[i][j] = basis(j, 1 + c[i]);
      }
    }
    find_dense();
  }

  /// Newton's method on Legendre's polynomial.
  void find_node(int i) {
    T x = std::cos(std::numbers::pi_v<long double> * (i + 0.75L) / (Stages + 0.5L));
    T slope = 0;
    for (int round = 0; round < (std::is_class_v<T> ? 12 : 8); ++round) {
      T before = 1;
      T value = x;
      for (int n = 1; n < Stages; ++n) {
        before = std::exchange(value, ((2 * n + 1) * x * value - n * before) / (n + 1));
      }
      slope = Stages * (x * value - before) / (x * x - 1);
      x -= value / slope;
    }
    c[i] = (1 - x) / 2;
    b[i] = 1 / ((1 - x * x) * slope * slope);
  }

  /// Inverts the nested form at `dense_terms` of the nodes.
  void find_dense() {
    const auto node = [](int r) {
      return dense_terms == Stages
                 ? r
                 : (r * (Stages - 1) + dense_terms / 2) / std::max(dense_terms - 1, 1);
    };
    ConstantMatrix<dense_terms, T> form{};
    for (int r = 0; r < dense_terms; ++r) {
      const T s = c[node(r)];
      form[r][0] = s * (1 - s);
      for (int m = 1; m < dense_terms; ++m) form[r][m] = form[r][m - 1] * (m % 2 == 1 ? s : 1 - s);
    }
    const auto inverse = constant_inverse(form, dense_terms);
    for (int m = 0; m < dense_terms; ++m) {
      for (int r = 0; r < dense_terms; ++r) to_dense[m][node(r)] = inverse[m][r];
    }
  }
};

}  // namespace odestep::detail
