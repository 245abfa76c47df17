// Problems of the Test Set for IVP Solvers of Mazzia and Magherini, with its answers.
#pragma once

#include "common.hpp"

namespace test {

struct Robertson {
  bool conserving = false;  ///< Whether the last equation is 0 = y1 + y2 + y3 - 1.

  template <class T, int N>
  void operator()(const T&, const ode::Vec<T, N>& y, ode::Vec<T, N>& out) const {
    out[0] = -0.04 * y[0] + 1e4 * y[1] * y[2];
    out[1] = 0.04 * y[0] - 1e4 * y[1] * y[2] - 3e7 * y[1] * y[1];
    out[2] = conserving ? y[0] + y[1] + y[2] - 1 : 3e7 * y[1] * y[1];
  }
};

struct VanDerPol {
  template <class T, int N>
  void operator()(const T&, const ode::Vec<T, N>& y, ode::Vec<T, N>& out) const {
    out[0] = y[1];
    out[1] = 1000 * (1 - y[0] * y[0]) * y[1] - y[0];
  }
};

struct Hires {
  template <class T, int N>
  void operator()(const T&, const ode::Vec<T, N>& y, ode::Vec<T, N>& out) const {
    out[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007;
    out[1] = 1.71 * y[0] - 8.75 * y[1];
    out[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    out[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    out[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    out[5] = -280 * y[5] * y[7] + 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6];
    out[6] = 280 * y[5] * y[7] - 1.81 * y[6];
    out[7] = -out[6];
  }
};

struct Published {
  Vector start;
  double end;
  Vector answer;
  double atol;

  ode::Options options() const { return {.rtol = 1e-10, .atol = atol}; }

  void check(const auto& run) const {
    INFO(run.message());
    CHECK(run.ok());
    CHECK(distance(run.y.cwiseQuotient(answer), Vector::Ones(answer.size())) < 1e-8);
    CHECK(run.stats.steps < 100'000);
  }
};

inline const Published robertson_case{
    ode::vec(1, 0, 0), 1e11,
    ode::vec(2.083340149701255e-8, 8.333360770334713e-14, 0.9999999791665050), 1e-22};
inline const Published van_der_pol_case{ode::vec(2, 0), 2000,
                                        ode::vec(1.706167732170469, -8.928097010248125e-4), 1e-14};
inline const Published hires_case{
    ode::vec(1, 0, 0, 0, 0, 0, 0, 0.0057), 321.8122,
    ode::vec(7.371312573325668e-4, 1.442485726316185e-4, 5.888729740967575e-5, 1.175651343283149e-3,
             2.386356198831331e-3, 6.238968252742796e-3, 2.849998395185769e-3,
             2.850001604814231e-3),
    1e-16};

}  // namespace test
