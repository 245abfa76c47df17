// odestep.hpp, and the stability analysis of any method. It is apart so that other programs need
// not compile Eigen's eigenvalue solver.
#pragma once

#include "core/hide_macros.inc"

#include "analysis/stability/stability.hpp"
#include "analysis/stability/stability_of_method.hpp"
#include "odestep.hpp"

#ifdef ODESTEP_TEMPLATE
namespace odestep::detail::spectral {
ODESTEP_TEMPLATE Failure split(const Mat<double>&, const ErasedMethod&, double, Splitting&);
ODESTEP_TEMPLATE Real critical_step<Real>(const ErasedMethod&, std::vector<Block>);
}  // namespace odestep::detail::spectral
#endif

#include "core/restore_macros.inc"
