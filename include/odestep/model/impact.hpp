// The impulse law for a model with a mass matrix.
//
// A contact whose gap opens at the rate n.v takes the impulse p >= 0 along its normal n, so that
// M (v+ - v) = n p. With restitution e the gap then opens at -e times its old rate:
//
//   p = -(1 + e) n.v / (n.M^-1 n),   and the energy changes by (1 - e) p n.v / 2 <= 0.
//
// Several contacts at once obey the same law together (Moreau's), and any that would pull takes
// none.
#pragma once

#include "../algebra/complementarity.hpp"
#include "system.hpp"

namespace odestep {

/// An event's action can return this, and the run then fails if the impact did.
template <class T>
struct [[nodiscard]] Impact {
  Status status = Status::ok;
  const char* reason = "";
  T energy_change = 0;

  bool ok() const { return status == Status::ok; }
};

/// Changes the velocities in y = (q, v). Each column of `normals` is the gradient in q of a gap
/// that is positive while the parts are apart. After a failure y is as it was.
template <class Model, class T, int Size, class Normals>
Impact<T> impact(const Model& model, Vec<T, Size>& y, const Eigen::MatrixBase<Normals>& normals,
                 std::type_identity_t<T> restitution) {
  using namespace detail;
  constexpr int half = half_size(Size);
  constexpr int contacts = Normals::ColsAtCompileTime;
  const auto failure = [](Halt halt) { return Impact<T>{halt.status, halt.reason}; };
  const Index n = y.size() / 2;
  if (const Halt halt = check_model(model, y.size(), true)) return failure(halt);
  if (!(restitution >= 0 && restitution <= 1))
    return failure(refuse("the restitution must be from 0 to 1"));
  if (normals.rows() != n) return failure(refuse("an impact's normal must have the size of q"));
  const Mat<T, half, contacts> directions = normals.template cast<T>();
  if (!directions.allFinite() || !y.allFinite() || directions.isZero(0)) {
    return failure(refuse("an impact needs a finite state, and a finite normal that is not zero"));
  }

  MassSolver<T, half> mass(n);
  auto work = make_workspace<T>(model);
  const Vec<T, half> q = y.template segment<half>(0, n);
  if (!evaluate_mass(model, q, mass.mass(), work)) return failure(wrong_size);
  if (const Halt halt = mass.factor()) return failure(halt);

  Mat<T, half, contacts> responses = directions;
  for (Index k = 0; k < directions.cols(); ++k) {
    Vec<T, half> response = directions.col(k);
    mass.solve_in_place(response);
    responses.col(k) = response;
  }
  auto v = y.template segment<half>(n, n);
  const Vec<T, contacts> rates = directions.transpose().lazyProduct(v);
  Vec<T, contacts> impulses;
  if (!solve_complementarity<T, contacts>(directions.transpose().lazyProduct(responses),
                                          (1 + restitution) * rates, impulses)) {
    return failure(refuse("an impact's normals are not independent"));
  }
  v += responses.lazyProduct(impulses);
  return {.energy_change = (1 - restitution) * impulses.dot(rates) / 2};
}

}  // namespace odestep
