// odestep.hpp, and modes, damping, spectra, yielding and the response to a ground motion. They are
// apart so that other programs need not compile Eigen's eigenvalue and sparse solvers.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/structures/bilinear.hpp"
#include "analysis/structures/bouc_wen.hpp"
#include "analysis/structures/damping.hpp"
#include "analysis/structures/ground_response.hpp"
#include "analysis/structures/inelastic_spectrum.hpp"
#include "analysis/structures/modes.hpp"
#include "analysis/structures/modes_of_model.hpp"
#include "analysis/structures/spectrum.hpp"
#include "analysis/structures/yielding_response.hpp"
#include "odestep.hpp"

#ifdef ODESTEP_TEMPLATE
namespace odestep::detail::modal {
ODESTEP_TEMPLATE Modes find_modes(const SparseMatrix<double>&, const SparseMatrix<double>&, Index,
                                  double);
ODESTEP_TEMPLATE Modes modes_with_mass(const Mat<double>&, const Mat<double>&, double);
ODESTEP_TEMPLATE Modes modes_without_mass(const Mat<double>&, double);
ODESTEP_TEMPLATE ModalDamping find_damping(const SparseMatrix<double>&, const Modes&,
                                           const Vec<double>&);
ODESTEP_TEMPLATE GroundResponse find_response(const SparseMatrix<double>&,
                                              const SparseMatrix<double>&,
                                              const SparseMatrix<double>&, std::optional<double>,
                                              const Record&, const Vec<double>&);
}  // namespace odestep::detail::modal
#endif

#include "core/restore_macros.inc"
