// The modes of a mechanical model's small vibrations about an equilibrium.
#pragma once

#include <Eigen/Eigenvalues>

#include "../../equations/jacobian/jacobian.hpp"
#include "../../model/energy.hpp"
#include "../balance.hpp"
#include "modes.hpp"

namespace odestep {
namespace detail::modal {

/// The kinetic energy is v^T M v / 2, so M follows from the energy at a few velocities.
template <class Model, class Half>
Mat<double> mass_from_energy(const Model& model, double t, const Half& q) {
  const Index n = q.size();
  const double at_rest = energy_at(model, t, q, Half(Half::Zero(n)));
  const auto kinetic = [&](Index i, double v_i, Index j, double v_j) -> double {
    Half v = Half::Zero(n);
    v[i] += v_i;
    v[j] += v_j;
    return energy_at(model, t, q, v) - at_rest;
  };
  // Each coordinate gets about the same energy, so much that the potential one costs no digits.
  const double wanted = at_rest == 0 ? 1 : 0x1p40 * std::abs(at_rest);
  Vec<double> speeds = Vec<double>::Ones(n);
  for (Index i = 0; i < n; ++i) {
    for (int round = 0; round < 8; ++round) {
      const double share = kinetic(i, speeds[i], i, 0) / wanted;
      const int doublings = std::isnormal(share) ? -std::ilogb(share) / 2 : 40;
      if (doublings == 0) break;
      speeds[i] = std::ldexp(speeds[i], doublings);
    }
  }
  const auto quadratic = [&](Index i, Index j, double sign) {
    return kinetic(i, speeds[i], j, sign * speeds[j]) / (speeds[i] * speeds[j]);
  };
  Mat<double> M(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i <= j; ++i)
      M(i, j) = M(j, i) = (quadratic(i, j, 1) - quadratic(i, j, -1)) / 2;
  }
  return M;
}

/// The modes of q'' = -A q, where M A is symmetric.
template <class T>
Modes modes_with_mass(const Mat<T>& M, const Mat<T>& A, T tolerance) {
  return find_modes(to_sparse<T>(M), to_sparse<T>(Mat<T>(M * A)), all_modes, tolerance);
}

/// The same where no such M is known.
template <class T>
Modes modes_without_mass(const Mat<T>& given, T tolerance) {
  const Vec<T> units = balancing_units(given);
  const Mat<T> A = in_units(given, units);
  const Eigen::EigenSolver<Mat<T>> solver(A);
  if (solver.info() != Eigen::Success) return failed_finding<Modes>(no_eigenvalues);
  const T noise = tolerance * A.cwiseAbs().maxCoeff();
  const Vec<T> omega_squared = solver.eigenvalues().real();
  if (omega_squared.minCoeff() < -noise || solver.eigenvalues().imag().maxCoeff() > noise) {
    return failed_finding<Modes>({Status::not_positive_definite, "the equilibrium is unstable"});
  }
  const Vec<T> magnitude = Vec<T>::Constant(A.rows(), A.diagonal().cwiseAbs().sum());
  const Mat<T> shapes = units.asDiagonal() * solver.pseudoEigenvectors();
  return lowest<T>(omega_squared, magnitude, shapes.colwise().normalized(), all_modes);
}

/// Whether the model, whose accelerations have the slopes -A, can rest so near the state y that its
/// modes are the same there.
template <class F, class State>
bool is_equilibrium(F& f, double t, const State& y, const State& rate, const Mat<double>& A) {
  const Index n = A.rows();
  for (Index i = 0; i < n; ++i) {
    const double acceleration = rate[n + i];
    double terms = 0;
    double slopes = 0;
    for (Index j = 0; j < n; ++j) {
      terms += std::abs(A(i, j) * y[j]);
      slopes += std::abs(A(i, j));
    }
    if (std::abs(acceleration) <= 16 * rounding * terms) continue;
    const auto is_linear = [&](double shift, double within) {
      State moved = y;
      State other = y;
      moved[i] += shift;
      f(t, moved, other);
      const double expected = -A(i, i) * shift;
      return std::abs(other[n + i] - acceleration - expected) <= within * std::abs(expected);
    };
    const double to_rest = acceleration / A(i, i);
    if (!std::isfinite(to_rest)) return false;
    // An error of 1e-8 in the position would explain it, or the model's own rounding.
    const bool is_small =
        std::abs(acceleration) <= 1e-8 * (terms + slopes) || !is_linear(to_rest / 1024, 0.01);
    if (!is_small) return false;
    // Whatever the unit, it must also be small beside the distance over which the model changes.
    // Rounding may hide part of the slope at the shorter distances.
    bool is_near = is_linear(to_rest, 1e-6);
    for (int digits = 4; !is_near && digits <= 40; digits += 4)
      is_near = is_linear(std::pow(10.0, digits) * to_rest, 0.01);
    if (!is_near) return false;
  }
  return true;
}

}  // namespace detail::modal

/// The undamped modes about the position q, where the model must be able to rest at time t. Shapes
/// are normalised by the mass in the model's `energy(q, v)`, or else by its `mass`; with neither,
/// they have length 1.
template <class Model, detail::EigenVector Position>
Modes modes(const Model& model, double t, const Position& position) {
  using namespace detail;
  using Half = Vec<double, size_of<Position>>;
  const auto failed = failed_finding<Modes>;
  const Half& q = position.template cast<double>();
  const Index n = q.size();
  if (n > modal::max_dense) {
    return failed({Status::too_large, "a model may have 3000 coordinates; for more, give M and K"});
  }
  const auto y = state(q, Half::Zero(n));
  using State = std::remove_const_t<decltype(y)>;
  static_assert(System<Model, State>::mechanical, "odestep: only a mechanical model has modes");
  System<Model, State> system(model, y);
  if (const auto failure = system.prepare()) return failed(failure);
  State rate = y;
  system(t, y, rate);
  if (const auto failure = system.fault()) return failed(failure);
  const Mat<double> A = -jacobian(model, t, y).bottomLeftCorner(n, n);
  if (!y.allFinite() || !rate.allFinite() || !A.allFinite()) {
    return failed({Status::non_finite, "the model is not finite at this position"});
  }
  if (!modal::is_equilibrium(system, t, y, rate, A)) {
    return failed(refuse("the position is not an equilibrium: the model accelerates from rest"));
  }

  constexpr double tolerance = Generic<Model> ? modal::default_tolerance : 1e-6;
  if constexpr (HasEnergy<Model, Half>) {
    return modal::modes_with_mass(modal::mass_from_energy(model, t, q), A, tolerance);
  } else if constexpr (form_of<Model, State> == Form::mass_matrix) {
    Mat<double, size_of<Position>> M;
    M.setZero(n, n);
    auto work = make_workspace<double>(model);
    evaluate_mass(system.model(), q, M, work);
    return modal::modes_with_mass<double>(M, A, tolerance);
  } else {
    return modal::modes_without_mass(A, tolerance);
  }
}

/// The same at t = 0.
template <class Model, detail::EigenVector Position>
requires(!detail::AnyMatrix<Model>) Modes modes(const Model& model, const Position& position) {
  return modes(model, 0, position);
}

}  // namespace odestep
