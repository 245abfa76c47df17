#pragma once

#include "harness/timing.hpp"

namespace bench {

// The most bytes that are resident while the job runs, beyond those before it. Needs Linux.
double peak_memory(const Job& job);

}  // namespace bench
