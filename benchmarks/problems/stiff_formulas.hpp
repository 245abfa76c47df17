#pragma once

// The equations of the small stiff problems, for any scalar; stiff.cpp has their starts. All are
// from Mazzia and Magherini, Test Set for Initial Value Problem Solvers.
//
// `jacobian` is for the peers and the reference. It sets the entries J(i, j) that are not zero.
// `smallest` is the size of the smallest component at the end, to the nearest power of ten. Every
// solver's absolute tolerance is that times its relative one, since the errors are relative.
// `first_step` is a good guess, for the peers that cannot make their own.
namespace bench {

struct Robertson {
  static constexpr const char* name = "robertson";
  static constexpr int size = 3;
  static constexpr double end = 1e5;
  static constexpr double smallest = 1e-7;
  static constexpr double first_step = 1e-4;

  template <class T>
  static void derivative(const T* __restrict y, T* __restrict dydt) {
    const T decay = 0.04 * y[0] - 1e4 * y[1] * y[2];
    const T pairing = 3e7 * y[1] * y[1];
    dydt[0] = -decay;
    dydt[1] = decay - pairing;
    dydt[2] = pairing;
  }

  template <class T, class Matrix>
  static void jacobian(const T* y, Matrix&& J) {
    J(0, 0) = -0.04;
    J(0, 1) = 1e4 * y[2];
    J(0, 2) = 1e4 * y[1];
    J(1, 0) = 0.04;
    J(1, 1) = -1e4 * y[2] - 6e7 * y[1];
    J(1, 2) = -1e4 * y[1];
    J(2, 1) = 6e7 * y[1];
  }
};

struct Hires {
  static constexpr const char* name = "hires";
  static constexpr int size = 8;
  static constexpr double end = 321.8122;
  static constexpr double smallest = 1e-4;
  static constexpr double first_step = 1e-3;

  template <class T>
  static void derivative(const T* __restrict y, T* __restrict dydt) {
    const T binding = 280.0 * y[5] * y[7];
    dydt[0] = -1.71 * y[0] + 0.43 * y[1] + 8.32 * y[2] + 0.0007;
    dydt[1] = 1.71 * y[0] - 8.75 * y[1];
    dydt[2] = -10.03 * y[2] + 0.43 * y[3] + 0.035 * y[4];
    dydt[3] = 8.32 * y[1] + 1.71 * y[2] - 1.12 * y[3];
    dydt[4] = -1.745 * y[4] + 0.43 * y[5] + 0.43 * y[6];
    dydt[5] = 0.69 * y[3] + 1.71 * y[4] - 0.43 * y[5] + 0.69 * y[6] - binding;
    dydt[6] = binding - 1.81 * y[6];
    dydt[7] = -dydt[6];
  }

  template <class T, class Matrix>
  static void jacobian(const T* y, Matrix&& J) {
    J(0, 0) = -1.71;
    J(0, 1) = 0.43;
    J(0, 2) = 8.32;
    J(1, 0) = 1.71;
    J(1, 1) = -8.75;
    J(2, 2) = -10.03;
    J(2, 3) = 0.43;
    J(2, 4) = 0.035;
    J(3, 1) = 8.32;
    J(3, 2) = 1.71;
    J(3, 3) = -1.12;
    J(4, 4) = -1.745;
    J(4, 5) = 0.43;
    J(4, 6) = 0.43;
    J(5, 3) = 0.69;
    J(5, 4) = 1.71;
    J(5, 5) = -0.43 - 280 * y[7];
    J(5, 6) = 0.69;
    J(5, 7) = -280 * y[5];
    J(6, 5) = 280 * y[7];
    J(6, 6) = -1.81;
    J(6, 7) = 280 * y[5];
    J(7, 5) = -280 * y[7];
    J(7, 6) = 1.81;
    J(7, 7) = -280 * y[5];
  }
};

struct VanDerPol {
  static constexpr const char* name = "vanderpol";
  static constexpr int size = 2;
  static constexpr double end = 2000;
  static constexpr double smallest = 1e-3;
  static constexpr double first_step = 1e-4;
  static constexpr double mu = 1000;

  template <class T>
  static void derivative(const T* __restrict y, T* __restrict dydt) {
    dydt[0] = y[1];
    dydt[1] = mu * (1.0 - y[0] * y[0]) * y[1] - y[0];
  }

  template <class T, class Matrix>
  static void jacobian(const T* y, Matrix&& J) {
    J(0, 1) = 1;
    J(1, 0) = -2 * mu * y[0] * y[1] - 1;
    J(1, 1) = mu * (1 - y[0] * y[0]);
  }
};

struct Oregonator {
  static constexpr const char* name = "oregonator";
  static constexpr int size = 3;
  static constexpr double end = 360;
  static constexpr double smallest = 1;
  static constexpr double first_step = 1e-4;
  static constexpr double s = 77.27;
  static constexpr double q = 8.375e-6;
  static constexpr double w = 0.161;

  template <class T>
  static void derivative(const T* __restrict y, T* __restrict dydt) {
    dydt[0] = s * (y[1] + y[0] * (1.0 - q * y[0] - y[1]));
    dydt[1] = (y[2] - (1.0 + y[0]) * y[1]) / s;
    dydt[2] = w * (y[0] - y[2]);
  }

  template <class T, class Matrix>
  static void jacobian(const T* y, Matrix&& J) {
    J(0, 0) = s * (1 - 2 * q * y[0] - y[1]);
    J(0, 1) = s * (1 - y[0]);
    J(1, 0) = -y[1] / s;
    J(1, 1) = -(1 + y[0]) / s;
    J(1, 2) = 1 / s;
    J(2, 0) = w;
    J(2, 2) = -w;
  }
};

}  // namespace bench
