// Vectors and matrices of three for any scalar, and Featherstone's spatial algebra on pairs of
// them. While a model is recorded, their products drop the zeros that most joints and inertias
// have.
#pragma once

#include <array>

#include "../autodiff/differentiable.hpp"
#include "../core/vector.hpp"

namespace odestep::detail::spatial {

template <class T>
ODESTEP_HOST_INLINE T product(const T& a, const T& b) {
  if constexpr (Records<T>) {
    return slope_times(a, b);
  } else {
    return a * b;
  }
}

template <class T>
struct Vector {
  T x = T(0);
  T y = T(0);
  T z = T(0);

  T& operator[](int i) { return i == 0 ? x : i == 1 ? y : z; }
  const T& operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }

  friend Vector operator+(const Vector& a, const Vector& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend Vector operator-(const Vector& a, const Vector& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend Vector operator*(const T& factor, const Vector& a) {
    return {product(factor, a.x), product(factor, a.y), product(factor, a.z)};
  }
  Vector operator-() const { return {-x, -y, -z}; }
  Vector& operator+=(const Vector& b) { return *this = *this + b; }

  friend T dot(const Vector& a, const Vector& b) {
    return product(a.x, b.x) + product(a.y, b.y) + product(a.z, b.z);
  }
  friend Vector cross(const Vector& a, const Vector& b) {
    return {product(a.y, b.z) - product(a.z, b.y), product(a.z, b.x) - product(a.x, b.z),
            product(a.x, b.y) - product(a.y, b.x)};
  }

  static Vector along(int axis, const T& length) {
    Vector result;
    result[axis] = length;
    return result;
  }

  template <class U>
  Vector<U> as() const {
    return {U(detail::as<U>(x)), U(detail::as<U>(y)), U(detail::as<U>(z))};
  }
};

/// By rows.
template <class T>
struct Matrix {
  Vector<T> x{};
  Vector<T> y{};
  Vector<T> z{};

  static Matrix diagonal(const T& entry) {
    return {Vector<T>::along(0, entry), Vector<T>::along(1, entry), Vector<T>::along(2, entry)};
  }

  Vector<T>& operator[](int i) { return i == 0 ? x : i == 1 ? y : z; }
  const Vector<T>& operator[](int i) const { return i == 0 ? x : i == 1 ? y : z; }
  Vector<T> column(int j) const { return {x[j], y[j], z[j]}; }
  Matrix transposed() const { return {{x.x, y.x, z.x}, {x.y, y.y, z.y}, {x.z, y.z, z.z}}; }
  T trace() const { return x.x + y.y + z.z; }

  /// With its upper triangle on both sides.
  Matrix mirrored() const { return {x, {x.y, y.y, y.z}, {x.z, y.z, z.z}}; }

  friend Matrix operator+(const Matrix& a, const Matrix& b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
  }
  friend Matrix operator-(const Matrix& a, const Matrix& b) {
    return {a.x - b.x, a.y - b.y, a.z - b.z};
  }
  friend Vector<T> operator*(const Matrix& a, const Vector<T>& b) {
    return {dot(a.x, b), dot(a.y, b), dot(a.z, b)};
  }
  /// The transpose of b, times a.
  friend Vector<T> operator*(const Vector<T>& a, const Matrix& b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
  }
  friend Matrix operator*(const Matrix& a, const Matrix& b) { return {a.x * b, a.y * b, a.z * b}; }

  /// This matrix times the cross product with r, on its right.
  Matrix times_cross(const Vector<T>& r) const { return {cross(x, r), cross(y, r), cross(z, r)}; }

  template <class U>
  Matrix<U> as() const {
    return {x.template as<U>(), y.template as<U>(), z.template as<U>()};
  }
};

template <class T>
Matrix<T> outer(const Vector<T>& a, const Vector<T>& b) {
  return {a.x * b, a.y * b, a.z * b};
}

template <class T>
Vector<T> from_eigen(const Vec<T, 3>& a) {
  return {a[0], a[1], a[2]};
}

template <class T>
Matrix<T> from_eigen(const Mat<T, 3>& a) {
  return {{a(0, 0), a(0, 1), a(0, 2)}, {a(1, 0), a(1, 1), a(1, 2)}, {a(2, 0), a(2, 1), a(2, 2)}};
}

template <class T>
Vec<T, 3> to_eigen(const Vector<T>& a) {
  return vec(a.x, a.y, a.z);
}

template <class T>
Mat<T, 3> to_eigen(const Matrix<T>& a) {
  Mat<T, 3> result;
  for (int k = 0; k < 9; ++k) result(k / 3, k % 3) = a[k / 3][k % 3];
  return result;
}

/// Of the quaternion (w, x, y, z), whatever its length.
template <class T>
Matrix<T> rotation_of(const T* quaternion) {
  const T& w = quaternion[0];
  const Vector<T> u{quaternion[1], quaternion[2], quaternion[3]};
  const Vector<T> s = (T(2) / (w * w + dot(u, u))) * u;
  return {{1 - (s.y * u.y + s.z * u.z), s.x * u.y - s.z * w, s.x * u.z + s.y * w},
          {s.x * u.y + s.z * w, 1 - (s.x * u.x + s.z * u.z), s.y * u.z - s.x * w},
          {s.x * u.z - s.y * w, s.y * u.z + s.x * w, 1 - (s.x * u.x + s.y * u.y)}};
}

/// A motion is an angular and a linear velocity. A force is a moment and a linear force.
template <class T>
struct Spatial {
  Vector<T> angular{};
  Vector<T> linear{};

  friend Spatial operator+(const Spatial& a, const Spatial& b) {
    return {a.angular + b.angular, a.linear + b.linear};
  }
  friend Spatial operator*(const T& factor, const Spatial& a) {
    return {factor * a.angular, factor * a.linear};
  }
  friend T dot(const Spatial& a, const Spatial& b) {
    return dot(a.angular, b.angular) + dot(a.linear, b.linear);
  }
};

/// The symmetric matrix that takes a motion to a momentum, in blocks.
template <class T>
struct Inertia {
  Matrix<T> angular{};
  Matrix<T> coupling{};
  Matrix<T> linear{};

  /// Of a body about its centre.
  static Inertia central(const T& mass, const Matrix<T>& moments) {
    return {moments, {}, Matrix<T>::diagonal(mass)};
  }

  // Of a rigid body.
  const T& mass() const { return linear.x.x; }
  Vector<T> first_moment() const { return {coupling.z.y, coupling.x.z, coupling.y.x}; }

  friend Inertia operator+(const Inertia& a, const Inertia& b) {
    return {a.angular + b.angular, a.coupling + b.coupling, a.linear + b.linear};
  }
  Spatial<T> operator*(const Spatial<T>& motion) const {
    return {angular * motion.angular + coupling * motion.linear,
            motion.angular * coupling + linear * motion.linear};
  }

  template <class U>
  Inertia<U> as() const {
    return {angular.template as<U>(), coupling.template as<U>(), linear.template as<U>()};
  }
};

/// Where a frame stands in an outer one.
template <class T>
struct Frame {
  Matrix<T> rotation = Matrix<T>::diagonal(T(1));  ///< Its columns are the frame's axes.
  Vector<T> origin{};

  Vector<T> point(const Vector<T>& inner) const { return origin + rotation * inner; }
  Frame operator*(const Frame& inner) const {
    return {rotation * inner.rotation, point(inner.origin)};
  }

  Spatial<T> motion_inward(const Spatial<T>& motion) const {
    return {motion.angular * rotation, (motion.linear + cross(motion.angular, origin)) * rotation};
  }

  Spatial<T> force_outward(const Spatial<T>& force) const {
    const Vector<T> linear = rotation * force.linear;
    return {rotation * force.angular + cross(origin, linear), linear};
  }

  Inertia<T> inertia_outward(const Inertia<T>& inertia) const {
    const Matrix<T> back = rotation.transposed();
    const Matrix<T> coupling = rotation * inertia.coupling * back;
    const Matrix<T> linear = (rotation * inertia.linear * back).mirrored();
    const Matrix<T> shifted = coupling - linear.times_cross(origin).transposed();
    const Matrix<T> angular = rotation * inertia.angular * back - coupling.times_cross(origin) -
                              shifted.times_cross(origin).transposed();
    return {angular.mirrored(), shifted, linear};
  }

  template <class U>
  Frame<U> as() const {
    return {rotation.template as<U>(), origin.template as<U>()};
  }
};

}  // namespace odestep::detail::spatial
