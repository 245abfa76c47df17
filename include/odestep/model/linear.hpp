// Linear structures, M q'' + C q' + K q = load(t), and their loads.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "../linalg/matrix_views.hpp"
#include "forms.hpp"
#include "record.hpp"

namespace odestep {
namespace detail {

struct NoLoad {
  static constexpr bool smooth = true;

  void operator()(const auto&, auto& out) const { out.setZero(); }
};

template <class T, class History>
struct ShapedLoad {
  // Steps end on a record's samples, so none can pass over a pulse in it.
  static constexpr bool smooth = std::is_same_v<History, Record> || Smooth<History>;

  Vec<T> shape;
  History history;

  const char* check() const {
    if (shape.size() == 0) return "a load's shape is empty, or its direction does not fit M";
    return shape.allFinite() ? fault_of(history) : "a load's shape must be finite";
  }

  const std::vector<double>& knots() const requires std::is_same_v<History, Record> {
    return history.times();
  }

  template <class Time>
  auto operator()(const Time& t) const {
    return shape.template cast<Time>() * static_cast<Time>(history(t));
  }
};

template <class T, class Load>
class Linear {
 public:
  static constexpr bool smooth = Smooth<Load>;

  struct Matrices {
    SparseMatrix<T> damping, stiffness;
  };

  SparseMatrix<T> mass;
  Load load;

  Linear(const auto& m, const auto& c, const auto& k, Load given)
      : mass(to_sparse<T>(in_full(m))),
        load(std::move(given)),
        matrices_(std::make_shared<const Matrices>(
            Matrices{to_sparse<T>(in_full(c)), to_sparse<T>(in_full(k))})) {
    if (may_be_half(c, matrices_->damping)) {
      fault_ =
          "C holds only one triangle; pass its selfadjointView if it is symmetric, or its "
          "triangularView if the other triangle is zero";
    }
    if (may_be_half(k, matrices_->stiffness)) {
      fault_ =
          "K holds only one triangle; pass its selfadjointView if it is symmetric, or its "
          "triangularView if the other triangle is zero";
    }
    if (may_be_half(m, mass)) {
      fault_ = "M must be symmetric, but holds only one triangle; pass its selfadjointView";
    }
    for (const SparseMatrix<T>* matrix :
         {&std::as_const(mass), &matrices_->damping, &matrices_->stiffness}) {
      if (!matrix->is_finite()) fault_ = "M, C and K must be finite";
      if (matrix->rows() != size() || matrix->cols() != size()) {
        fault_ = "M, C and K must be square and of one size";
      }
    }
  }

  Index size() const { return mass.rows(); }
  const char* check() const { return fault_ != nullptr ? fault_ : fault_of(load); }

  /// Never changed, so that the pointer tells whether factors of them still hold.
  const std::shared_ptr<const Matrices>& matrices() const { return matrices_; }

  const auto& knots() const requires detail::HasKnots<Load> { return load.knots(); }

  /// Returns whether the load has the size of `out`.
  template <class S, int N>
  bool load_at(const S& t, Vec<S, N>& out) const {
    NoWorkspace none;
    static_assert(
        Derivative::style<const Load, Vec<S, N>, NoWorkspace, S>() != Style::absent,
        "odestep: a load is load(t), returning an Eigen vector, or load(t, F), filling one");
    return Derivative::call(load, out, none, t);
  }

  template <class S, int N>
  void force(const S& t, const Vec<S, N>& q, const Vec<S, N>& v, Vec<S, N>& out) const {
    if (!load_at(t, out)) return report_wrong_size(out);
    const Matrices& held = *matrices_;
    for (Index i = 0; i < q.size(); ++i) {
      out[i] -= held.stiffness.row_times(i, q.data()) + held.damping.row_times(i, v.data());
    }
  }

  template <class Q, class V>
  auto energy(const Q& q, const V& v) const {
    using S = ScalarOf<Q>;
    if (fault_ != nullptr || q.size() != size() || v.size() != size()) return not_a_number<S>();
    S twice = 0;
    for_each_entry(mass, [&](int i, int j, T m) { twice += as<S>(m) * v[i] * v[j]; });
    for_each_entry(matrices_->stiffness,
                   [&](int i, int j, T k) { twice += as<S>(k) * q[i] * q[j]; });
    return twice / 2;
  }

 private:
  /// Files and assemblers often store half of a symmetric matrix. A view says what is meant, and
  /// the library's own type is never a half.
  template <class Given>
  static bool may_be_half(const Given&, const SparseMatrix<T>& matrix) {
    return !MatrixView<Given> && !OwnSparse<Given> && holds_one_triangle(matrix);
  }

  std::shared_ptr<const Matrices> matrices_;
  const char* fault_ = nullptr;
};

}  // namespace detail

/// M q'' + C q' + K q = load(t). Each matrix is dense, sparse or diagonal. M is symmetric, and may
/// be singular. A matrix that holds only one triangle is refused, unless it comes as its
/// `selfadjointView` or `triangularView`. `load(t)` returns a vector, or `load(t, F)` fills one.
template <detail::MatrixOrView M, detail::MatrixOrView C, detail::MatrixOrView K,
          class Load = detail::NoLoad>
auto linear(const M& mass, const C& damping, const K& stiffness, Load load = {}) {
  using T = typename detail::CommonScalar<detail::ScalarOf<M>, detail::ScalarOf<K>>::Type;
  return detail::Linear<T, Load>(mass, damping, stiffness, std::move(load));
}

/// The load shape * history(t), where `history` is a function or a Record.
template <detail::EigenVector Shape, class History>
detail::ShapedLoad<detail::ScalarOf<Shape>, History> load(const Shape& shape, History history) {
  return {shape.matrix(), std::move(history)};
}

/// The load on a structure whose base accelerates, with q measured from the base. `direction` is
/// how far each coordinate moves when the base moves by 1.
template <detail::MatrixOrView M, class History, detail::EigenVector Direction>
auto ground_motion(const M& mass, History acceleration, const Direction& direction) {
  using T = detail::ScalarOf<M>;
  const bool fits = direction.size() == mass.cols();
  Vec<T> shape = Vec<T>::Zero(fits ? mass.rows() : 0);
  detail::for_each_entry(detail::in_full(mass), [&](Index i, Index j, T m) {
    if (fits) shape[i] -= m * static_cast<T>(direction[j]);
  });
  return load(shape, std::move(acceleration));
}

/// The same where every coordinate moves with the base.
template <detail::MatrixOrView M, class History>
auto ground_motion(const M& mass, History acceleration) {
  return ground_motion(mass, std::move(acceleration), Vec<detail::ScalarOf<M>>::Ones(mass.cols()));
}

}  // namespace odestep
