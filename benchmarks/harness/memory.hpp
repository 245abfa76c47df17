#pragma once

#include "harness/timing.hpp"

namespace bench {

// The most bytes that are resident while the job runs, beyond those before it. Needs Linux.
double peak_memory(const Job& job);

// The most bytes that the whole process has had resident since the last such job began.
double whole_peak_memory();

}  // namespace bench
