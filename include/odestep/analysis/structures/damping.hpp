// Damping matrices from damping ratios.
#pragma once

#include <cmath>
#include <limits>

#include "../../linalg/matrix_views.hpp"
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
    namespace modal = detail::modal;
    using Result =
        std::conditional_t<detail::EigenDense<Stiffness>, Mat<double>, modal::Sparse<double>>;
    if (M.rows() != K.rows() || M.cols() != K.cols()) return Result();
    return Result(modal::sum(alpha, modal::to_eigen(detail::in_full(M)), beta,
                             modal::to_eigen(detail::in_full(K))));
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
  if (!(zeta1 >= 0 && zeta2 >= 0 && std::isfinite(zeta1 + zeta2))) {
    return refused("a damping ratio must be finite and not negative");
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

/// The dense C that gives each of `modes` its own ratio, and leaves any other mode undamped.
template <detail::MatrixOrView Mass, detail::EigenVector Ratios>
ModalDamping modal_damping(const Mass& M, const Modes& modes, const Ratios& zeta) {
  using detail::refuse;
  const auto failed = detail::failed_finding<ModalDamping>;
  if (!modes.ok()) return failed({modes.status, modes.reason});
  if (M.rows() != modes.shapes.rows() || M.cols() != M.rows()) {
    return failed(refuse("the mass matrix's size does not match the modes'"));
  }
  if (zeta.size() != modes.size()) return failed(refuse("each mode needs one damping ratio"));
  if (!zeta.allFinite() || (zeta.array() < 0).any()) {
    return failed(refuse("a damping ratio must be finite and not negative"));
  }
  if (M.rows() > detail::modal::most_dense) {
    return failed({Status::too_large, "modal damping is dense, and limited to 3000 coordinates"});
  }
  Mat<double> root = detail::modal::to_eigen(detail::in_full(M)) * modes.shapes;
  if (!root.allFinite()) return failed({Status::non_finite, detail::modal::about_mass.non_finite});
  for (Index j = 0; j < modes.size(); ++j) {
    root.col(j) *= std::sqrt(2 * static_cast<double>(zeta[j]) * std::sqrt(modes.omega_squared[j]));
  }
  return {{}, root * Mat<double>(root.transpose())};
}

/// The same ratio in each of `modes`.
template <detail::MatrixOrView Mass>
ModalDamping modal_damping(const Mass& M, const Modes& modes, double zeta) {
  return modal_damping(M, modes, Vec<double>::Constant(modes.size(), zeta));
}

}  // namespace odestep
