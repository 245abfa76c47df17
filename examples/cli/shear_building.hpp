// Reads a shear building's storeys off its stiffness matrix.
#pragma once

#include <vector>

#include "cli/input_file.hpp"

namespace cli {

// From the lowest up. Throws BadInput if the matrix is not a shear building's.
std::vector<double> storey_stiffnesses(const files::CoordinateMatrix& stiffness);

}  // namespace cli
