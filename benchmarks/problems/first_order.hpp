#pragma once

namespace bench {

// y' = f(t, y) with y = (q, v), from a formula for the accelerations of `coordinates` coordinates.
template <class Formula>
struct FirstOrder {
  static constexpr int size = 2 * Formula::coordinates;
  Formula acceleration{};

  template <class T>
  void operator()(T t, const T* __restrict y, T* __restrict dydt) const {
    constexpr int n = Formula::coordinates;
    for (int i = 0; i < n; ++i) dydt[i] = y[n + i];
    acceleration(t, y, y + n, dydt + n);
  }
};

// A formula that has a `size` is of first order already.
template <class Formula>
requires requires { Formula::size; }
struct FirstOrder<Formula> : Formula {};

}  // namespace bench
