#include "cli/structure_solvers.hpp"

namespace odestep::detail::modal {

template Modes find_modes(Pair<double>, Index, double);
template GroundResponse ShakenStructure<double>::respond();

}  // namespace odestep::detail::modal
