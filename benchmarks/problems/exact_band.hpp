#pragma once

#include <algorithm>

#include "harness/problem.hpp"

namespace bench {

// A band matrix for the stiff reference solver, zero at first.
class ExactBand {
 public:
  ExactBand(int size, int lower, int upper)
      : size_(size),
        lower_(lower),
        upper_(upper),
        entries_(static_cast<Exact::size_type>(size) * (lower + upper + 1)) {}

  long double& operator()(int i, int j) { return entries_[i * (lower_ + upper_) + lower_ + j]; }

  // Replaces J by the LU factors of I - h J. Without pivoting a poor pivot spoils the step, which
  // is then tried again with a smaller h, and so with a matrix nearer to I.
  void factor_shifted(long double h) {
    ExactBand& a = *this;
    for (long double& entry : entries_) entry *= -h;
    for (int k = 0; k < size_; ++k) a(k, k) += 1;
    for (int k = 0; k < size_; ++k) {
      a(k, k) = 1 / a(k, k);
      for (int i = k + 1; i < std::min(size_, k + lower_ + 1); ++i) {
        a(i, k) *= a(k, k);
        for (int j = k + 1; j < std::min(size_, k + upper_ + 1); ++j) a(i, j) -= a(i, k) * a(k, j);
      }
    }
  }

  void solve_in_place(Exact& x) {
    ExactBand& a = *this;
    for (int i = 0; i < size_; ++i) {
      long double sum = x[i];
      for (int j = std::max(0, i - lower_); j < i; ++j) sum -= a(i, j) * x[j];
      x[i] = sum;
    }
    for (int i = size_ - 1; i >= 0; --i) {
      long double sum = x[i];
      for (int j = std::min(size_ - 1, i + upper_); j > i; --j) sum -= a(i, j) * x[j];
      x[i] = sum * a(i, i);
    }
  }

 private:
  int size_;
  int lower_;
  int upper_;
  Exact entries_;
};

}  // namespace bench
