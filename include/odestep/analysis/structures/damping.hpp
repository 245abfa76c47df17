// Damping matrices from damping ratios.
#pragma once

#include <cmath>
#include <limits>

#include "exact_oscillator.hpp"
#include "modes.hpp"

namespace odestep {

/// C = alpha M + beta K. After a failure both are NaN, so that no solver accepts `matrix`.
struct [[nodiscard]] RayleighDamping : Finding {
  double alpha = std::numeric_limits<double>::quiet_NaN();
  double beta = std::numeric_limits<double>::quiet_NaN();

  /// The damping ratio of a mode with this angular frequency.
  double ratio(double omega) const { return (alpha / omega + beta * omega) / 2; }

  /// Dense if K is, and otherwise sparse. It is empty if M and K differ in size.
  template <detail::MatrixOrView Mass, detail::MatrixOrView Stiffness>
  auto matrix(const Mass& M, const Stiffness& K) const {
    using namespace detail::modal;
    using Result = std::conditional_t<detail::EigenDense<Stiffness>, Mat<double>, Sparse<double>>;
    if (M.rows() != K.rows() || M.cols() != K.cols()) return Result();
    return Result(sum(alpha, to_eigen(to_input(M)), beta, to_eigen(to_input(K))));
  }
};

/// The damping with the ratio zeta1 at the angular frequency omega1, and zeta2 at omega2.
inline RayleighDamping rayleigh_damping(double omega1, double zeta1, double omega2, double zeta2) {
  const auto refused = [](const char* reason) {
    return detail::failed_finding<RayleighDamping>(detail::refuse(reason));
  };
  if (!(omega1 > 0 && omega2 > 0 && std::isfinite(omega1 + omega2))) {
    return refused("the frequencies must be positive and finite");
  }
  for (const double zeta : {zeta1, zeta2, zeta1 + zeta2}) {
    if (const char* reason = detail::modal::check_ratio(zeta)) return refused(reason);
  }
  // A repeated frequency is no obstacle while the ratios agree.
  const double slope = zeta1 == zeta2 ? 0 : (zeta2 - zeta1) / (omega2 - omega1);
  if (!std::isfinite(slope)) return refused("one frequency cannot have two damping ratios");
  const double low = zeta1 - slope * omega1;
  const double high = zeta1 + slope * omega2;
  if (std::min(low, high) < -1e-12 * (zeta1 + zeta2)) {
    return refused("these ratios need a negative coefficient, which would feed energy in");
  }
  const double factor = 2 / (omega1 + omega2);
  return {{}, factor * omega1 * omega2 * std::max(low, 0.0), factor * std::max(high, 0.0)};
}

/// What `modal_damping` returns.
struct [[nodiscard]] ModalDamping : Finding {
  Mat<double> matrix;  ///< C, which is dense.
};

namespace detail::modal {

template <class T>
ModalDamping find_damping(const SparseMatrix<T>& M, const Modes& modes, const Vec<T>& zeta) {
  const auto failed = failed_finding<ModalDamping>;
  if (!modes.ok()) return failed({modes.status, modes.reason});
  if (M.rows() != modes.shapes.rows() || M.cols() != M.rows()) {
    return failed(refuse("the mass matrix's size does not match the modes'"));
  }
  if (zeta.size() != modes.size()) return failed(refuse("each mode needs one damping ratio"));
  Mat<T> root = to_eigen(M) * modes.shapes;
  for (Index j = 0; j < modes.size(); ++j) {
    if (const char* reason = check_ratio(zeta[j])) return failed(refuse(reason));
    root.col(j) *= std::sqrt(2 * zeta[j] * std::sqrt(modes.omega_squared[j]));
  }
  if (M.rows() > max_dense) {
    return failed({Status::too_large, "modal damping is dense, and limited to 3000 coordinates"});
  }
  if (!root.allFinite()) return failed({Status::non_finite, about_mass.non_finite});
  return {{}, root * Mat<T>(root.transpose())};
}

}  // namespace detail::modal

/// The dense C that gives each of `modes` its own ratio, and leaves any other mode undamped.
template <detail::MatrixOrView Mass, detail::EigenVector Ratios>
ModalDamping modal_damping(const Mass& M, const Modes& modes, const Ratios& zeta) {
  using namespace detail::modal;
  return find_damping<double>(to_input(M), modes, zeta.matrix().template cast<double>());
}

/// The same ratio in each of `modes`.
template <detail::MatrixOrView Mass>
ModalDamping modal_damping(const Mass& M, const Modes& modes, double zeta) {
  return modal_damping(M, modes, Vec<double>::Constant(modes.size(), zeta));
}

}  // namespace odestep
