// The fixed end of a spring or a joint.
#pragma once

namespace odestep {

/// What does not move, in place of the number of a body or a coordinate. Its frame is the world's.
inline constexpr int ground = -1;

}  // namespace odestep
