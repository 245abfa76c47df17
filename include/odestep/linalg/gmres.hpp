// Solves A x = b from products with A alone: restarted, flexible GMRES (Saad, 1993). It
// preconditions on the right and watches the true residual, so a bad preconditioner costs time but
// no accuracy.
#pragma once

#include <array>
#include <vector>

#include "error_scale.hpp"
#include "field.hpp"

namespace odestep::detail {

template <class T>
class LinearOperator {
 public:
  virtual void multiply(const T* x, T* out) = 0;
  /// Replaces x by a rough A^-1 x.
  virtual void precondition(T* x) = 0;

 protected:
  ~LinearOperator() = default;
};

template <class T>
class Gmres {
 public:
  /// x holds b at first. The residual must fall to `goal`, with each row measured in its `unit`, or
  /// else to rounding. Returns whether it has.
  bool solve(LinearOperator<T>& matrix, Vec<T>& x, const Vec<T>& unit, T goal);

  // Of the last solve.
  int iterations = 0;
  int vector_sweeps = 0;

 private:
  static constexpr int restart_length = 16;
  static constexpr int most_iterations = 128;
  using Column = std::array<T, restart_length + 1>;

  Vec<T>& room(std::vector<Vec<T>>& vectors, int j) {
    vectors.resize(restart_length + 1);
    make_room(vectors[j], size_);
    return vectors[j];
  }

  void each(const auto& body) {
    ++vector_sweeps;
    for_each_chunk<Vec<T>>(size_, body);
  }

  T dot(const Vec<T>& a, const Vec<T>& b) {
    Total<T> total;
    each([&](auto at) ODESTEP_INLINE_LAMBDA { total.add(at(a) * at(b)); });
    return total.value();
  }

  /// to = kept to + share from.
  void combine(Vec<T>& to, T kept, T share, const Vec<T>& from) {
    each([=, a = view(to), b = view(from)](auto at)
             ODESTEP_INLINE_LAMBDA { at.set(a, kept * at(a) + share * at(b)); });
  }

  /// Arnoldi's step j, whose column of the Hessenberg matrix it then rotates into a triangle's.
  void extend(LinearOperator<T>& matrix, const Vec<T>& unit, int j) {
    Vec<T>& direction = room(directions_, j);
    Vec<T>& next = room(basis_, j + 1);
    each([&](auto at) ODESTEP_INLINE_LAMBDA { at.set(direction, at(unit) * at(basis_[j])); });
    matrix.precondition(direction.data());
    matrix.multiply(direction.data(), next.data());
    each([&](auto at) ODESTEP_INLINE_LAMBDA { at.set(next, at(next) / at(unit)); });
    Column& column = triangle_[j];
    for (int i = 0; i <= j; ++i) {
      column[i] = dot(next, basis_[i]);
      combine(next, 1, -column[i], basis_[i]);
    }
    const T length = sqrt(dot(next, next));
    if (length > 0) combine(next, 1 / length, 0, next);

    for (int i = 0; i < j; ++i) rotate(column, i, sines_[i]);
    const T diagonal = hypot(column[j], length);
    cosines_[j] = column[j] / diagonal;
    sines_[j] = length / diagonal;
    column[j] = diagonal;
    rotate(residual_, j, sines_[j]);
  }

  void rotate(Column& column, int i, T sine) const {
    const T upper = cosines_[i] * column[i] + sine * column[i + 1];
    column[i + 1] = cosines_[i] * column[i + 1] - sine * column[i];
    column[i] = upper;
  }

  void add_solution(Vec<T>& x, int count) {
    Column shares = residual_;
    for (int j = count - 1; j >= 0; --j) {
      shares[j] /= triangle_[j][j];
      for (int i = 0; i < j; ++i) shares[i] -= shares[j] * triangle_[j][i];
      combine(x, 1, shares[j], directions_[j]);
    }
  }

  /// Makes the residual the first vector of the basis. A product with x would add its rounding.
  void restart() {
    Column shares{};
    shares.back() = residual_.back();
    for (int i = restart_length - 1; i >= 0; --i) rotate(shares, i, -sines_[i]);
    for (int i = 1; i <= restart_length; ++i)
      combine(basis_[0], i == 1 ? shares[0] : 1, shares[i], basis_[i]);
  }

  Index size_ = 0;
  std::vector<Vec<T>> basis_;
  std::vector<Vec<T>> directions_;  // the basis, preconditioned
  std::array<Column, restart_length> triangle_{};
  Column cosines_{};
  Column sines_{};
  Column residual_{};  // in the rotated basis
};

template <class T>
bool Gmres<T>::solve(LinearOperator<T>& matrix, Vec<T>& x, const Vec<T>& unit, T goal) {
  size_ = x.size();
  iterations = vector_sweeps = 0;
  Vec<T>& first = room(basis_, 0);
  ErrorNorm<Vec<T>> norm;
  each([&](auto at) ODESTEP_INLINE_LAMBDA {
    at.set(first, at(x) / at(unit));
    norm.add(at(first));
  });
  set_all(x, T(0));
  T length = sqrt(dot(first, first));
  if (length == 0) return true;
  // The last residual is taken to be spread over the rows as the first is.
  const T target = length * max(goal / sqrt(norm.squared(size_)), 4096 * epsilon<T>);

  while (isfinite(length) && iterations < most_iterations) {
    combine(first, 1 / length, 0, first);
    residual_ = {length};
    int count = 0;
    do {
      extend(matrix, unit, count);
      ++count;
      ++iterations;
    } while (count < restart_length && abs(residual_[count]) > target);
    if (isnan(residual_[count])) break;
    add_solution(x, count);
    if (abs(residual_[count]) <= target) return true;
    restart();
    length = sqrt(dot(first, first));
  }
  return false;
}

}  // namespace odestep::detail
