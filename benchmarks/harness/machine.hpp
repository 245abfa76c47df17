#pragma once

namespace bench {

// Prints what the figures depend on: processor, lanes, compiler, flags, peers found and missing.
void print_machine();

}  // namespace bench
