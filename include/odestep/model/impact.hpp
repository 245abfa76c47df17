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

#include <string>

#include "../linalg/complementarity.hpp"
#include "mass.hpp"

namespace odestep {

namespace detail {

/// Replaces each column of impulses by the change of velocity that it makes, and momenta in v by
/// velocities.
template <class Model, class T, int N, class Impulses>
Failure respond(const Model& model, T t, const Vec<T, N>& q, Vec<T, N>& v, Impulses& impulses) {
  MassSolver<T, N> mass(q.size());
  if constexpr (HasMomenta<Model>) {
    model.velocity(t, q, Vec<T, N>(v), mass.mass(), v);
    impulses = Impulses(mass.mass().lazyProduct(impulses));
    return mass.factor();
  } else if constexpr (requires { model.respond(t, q, v, impulses); }) {
    return model.respond(t, q, v, impulses);
  } else {
    auto work = make_workspace<T>(model);
    if constexpr (GivesDynamics<Model>) {
      Vec<T, N> force = v;
      if (const Failure failure = model.dynamics(t, q, v, mass.mass(), force, work)) return failure;
    } else if (!evaluate_mass(model, q, mass.mass(), work)) {
      return wrong_size;
    }
    if (const Failure failure = mass.factor()) return mass_fault<Model>(failure);
    for (Index k = 0; k < impulses.cols(); ++k) {
      Vec<T, N> response = impulses.col(k);
      mass.solve_in_place(response);
      impulses.col(k) = response;
    }
    return {};
  }
}

}  // namespace detail

/// What `impact` returns.
/// An event's action can return this, and the run then fails if the impact did.
template <class T>
struct [[nodiscard]] Impact {
  Status status = Status::ok;
  const char* reason = "the impact succeeded";  ///< The cause in words; a string literal.
  T energy_change = 0;                          ///< Never positive.

  /// Whether the impulse was found.
  bool ok() const { return status == Status::ok; }
  /// The cause in words.
  std::string message() const { return reason; }
};

/// The impulse at a contact.
/// Changes the velocities in y = (q, v). Each column of `normals` is the gradient in q of a gap
/// that is positive while the parts are apart. After a failure y is as it was. A Hamiltonian's
/// state is (q, p), and its momenta change.
template <class Model, class T, int Size, class Normals>
Impact<T> impact(const Model& model, std::type_identity_t<T> t, Vec<T, Size>& y,
                 const Eigen::MatrixBase<Normals>& normals, std::type_identity_t<T> restitution) {
  using namespace detail;
  using Velocities = VelocitiesOf<Vec<T, Size>>;
  using Directions = Mat<T, size_of<Velocities>, Normals::ColsAtCompileTime>;
  constexpr int contacts = Normals::ColsAtCompileTime;
  const auto failed = [](Failure failure) { return Impact<T>{failure.status, failure.reason}; };
  if (const Failure failure = check_model(model, StateLayout<Vec<T, Size>>(y.size())))
    return failed(failure);
  if (!(restitution >= 0 && restitution <= 1))
    return failed(refuse("the restitution must be from 0 to 1"));
  if (normals.rows() != positions_of(y).size())
    return failed(refuse("an impact's normal must have the size of q"));
  const Directions& directions = normals.template cast<T>();
  if (!directions.allFinite() || !y.allFinite() || directions.isZero(0)) {
    return failed(refuse("an impact needs a finite state, and a finite normal that is not zero"));
  }

  const PositionsOf<Vec<T, Size>> q = positions_of(y);
  Velocities v = velocities_of(y);
  Directions responses = directions;
  if (const Failure failure = respond(model, t, q, v, responses)) return failed(failure);
  const Vec<T, contacts> rates = directions.transpose().lazyProduct(v);
  Vec<T, contacts> impulses;
  if (!solve_complementarity<T, contacts>(directions.transpose().lazyProduct(responses),
                                          (1 + restitution) * rates, impulses)) {
    return failed(refuse("an impact's normals are not independent"));
  }
  velocities_of(y) += (HasMomenta<Model> ? directions : responses).lazyProduct(impulses);
  return {.energy_change = (1 - restitution) * impulses.dot(rates) / 2};
}

/// The same at t = 0, which serves any mass that does not depend on the time.
template <class Model, class T, int Size, class Normals>
Impact<T> impact(const Model& model, Vec<T, Size>& y, const Eigen::MatrixBase<Normals>& normals,
                 std::type_identity_t<T> restitution) {
  return impact(model, 0, y, normals, restitution);
}

}  // namespace odestep
