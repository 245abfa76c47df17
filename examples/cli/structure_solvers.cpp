#include "cli/structure_solvers.hpp"

namespace odestep::detail::modal {

template Modes find_modes(const SparseMatrix<double>&, const SparseMatrix<double>&, Index, double);
template GroundResponse find_response(const SparseMatrix<double>&, const SparseMatrix<double>&,
                                      const SparseMatrix<double>&, std::optional<double>,
                                      const Record&, const Vec<double>&);

}  // namespace odestep::detail::modal
