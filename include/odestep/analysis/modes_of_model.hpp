// The modes of a mechanical model's small vibrations about an equilibrium.
#pragma once

#include <Eigen/Eigenvalues>

#include "../model/jacobian.hpp"
#include "modes.hpp"

namespace odestep {
namespace detail::modal {

/// The kinetic energy is v^T M v / 2, so M follows from the energy at a few velocities.
template <class Model, class Half>
Mat<double> mass_from_energy(const Model& model, double t, const Half& q) {
  constexpr double speed = 0x1p20;  // so fast that the potential energy costs no digits
  const Index n = q.size();
  Half v = Half::Zero(n);
  const double at_rest = energy_at(model, t, q, v);
  const auto quadratic = [&](Index i, Index j, double sign) {
    v.setZero();
    v[i] += speed;
    v[j] += sign * speed;
    return (energy_at(model, t, q, v) - at_rest) / (speed * speed);
  };
  Mat<double> M(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i <= j; ++i)
      M(i, j) = M(j, i) = (quadratic(i, j, 1) - quadratic(i, j, -1)) / 2;
  }
  return M;
}

/// The modes of q'' = -A q, where no mass is known that would make the problem symmetric.
template <class T>
Modes modes_without_mass(const Mat<T>& A, T slack) {
  const Eigen::EigenSolver<Mat<T>> solver(A);
  if (solver.info() != Eigen::Success) {
    return failed_finding<Modes>({Status::not_converged, "the eigenvalues did not converge"});
  }
  const T noise = slack * A.cwiseAbs().maxCoeff();
  Vec<T> omega_squared = solver.eigenvalues().real();
  if (omega_squared.minCoeff() < -noise || solver.eigenvalues().imag().maxCoeff() > noise) {
    return failed_finding<Modes>({Status::not_positive_definite, "the equilibrium is unstable"});
  }
  const T magnitude = A.diagonal().cwiseAbs().sum();
  for (T& value : omega_squared) value = without_rounding(value, magnitude);
  const Vec<T> resolution = Vec<T>::Constant(A.rows(), energy_noise(magnitude));
  return lowest<T>(omega_squared, resolution, solver.pseudoEigenvectors().colwise().normalized(),
                   all_modes);
}

}  // namespace detail::modal

/// The undamped modes about the position q, where the model must be able to rest at time t. Shapes
/// are normalised by the mass in the model's `energy(q, v)`, or else by its `mass`; with neither,
/// they have length 1.
template <class Model, detail::EigenVector Position>
Modes modes(const Model& model, double t, const Position& position) {
  namespace modal = detail::modal;
  using detail::failed_finding;
  using Half = Vec<double, detail::size_of<Position>>;
  const Half& q = position.template cast<double>();
  const Index n = q.size();
  if (n > modal::most_dense) {
    return failed_finding<Modes>(
        {Status::too_large, "a model may have 3000 coordinates; for more, give M and K"});
  }
  const auto y = state(q, Half::Zero(n));
  using State = std::remove_const_t<decltype(y)>;
  static_assert(System<Model, State>::mechanical, "odestep: only a mechanical model has modes");
  System<Model, State> system(model, y);
  if (const auto halt = system.prepare()) return failed_finding<Modes>(halt);
  State rate = y;
  system(t, y, rate);
  if (const auto halt = system.fault()) return failed_finding<Modes>(halt);
  const Mat<double> A = -jacobian(model, t, y).bottomLeftCorner(n, n);
  if (!y.allFinite() || !rate.allFinite() || !A.allFinite()) {
    return failed_finding<Modes>({Status::non_finite, "the model is not finite at this position"});
  }
  // No more acceleration than an error of 1e-8 in the position would cause.
  const Vec<double> allowed = A.cwiseAbs() * Vec<double>(1e-8 * (1 + q.array().abs()));
  if ((rate.tail(n).array().abs() > allowed.array()).any()) {
    return failed_finding<Modes>(
        detail::refuse("the position is not an equilibrium: the model accelerates from rest"));
  }

  constexpr double slack = detail::Generic<Model> ? modal::usual_slack : 1e-6;
  const auto with_mass = [&](const Mat<double>& M) {
    return modal::find_modes<double>({modal::to_eigen(M), modal::to_eigen(Mat<double>(M * A))},
                                     all_modes, slack);
  };
  if constexpr (detail::HasEnergy<Model, Half>) {
    return with_mass(modal::mass_from_energy(model, t, q));
  } else if constexpr (detail::form_of<Model, State> == detail::Form::mass_matrix) {
    Mat<double, detail::size_of<Position>> M;
    M.setZero(n, n);
    auto work = detail::make_workspace<double>(model);
    detail::evaluate_mass(system.model(), q, M, work);
    return with_mass(M);
  } else {
    return modal::modes_without_mass(A, slack);
  }
}

/// The same at t = 0.
template <class Model, detail::EigenVector Position>
requires(!detail::AnyMatrix<Model>) Modes modes(const Model& model, const Position& position) {
  return modes(model, 0, position);
}

}  // namespace odestep
