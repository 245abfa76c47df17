// The library's solvers for structures take long to compile, so they have a unit of their own.
#pragma once

#include <odestep/analysis/structures/ground_response.hpp>
#include <odestep/analysis/structures/modes.hpp>

namespace odestep::detail::modal {

extern template Modes find_modes(const SparseMatrix<double>&, const SparseMatrix<double>&, Index,
                                 double);
extern template GroundResponse find_response(const SparseMatrix<double>&,
                                             const SparseMatrix<double>&,
                                             const SparseMatrix<double>&, std::optional<double>,
                                             const Record&, const Vec<double>&);

}  // namespace odestep::detail::modal
