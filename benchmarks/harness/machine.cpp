#include "harness/machine.hpp"

#include <fmt/core.h>

#include <odestep/core/register.hpp>

#include "build_facts.hpp"

namespace bench {

void print_machine() {
  fmt::print("CPU       {}; {} SIMD lanes of double\n", build::processor,
             odestep::native_lanes<double>);
  fmt::print("Compiler  {}, {}\n", build::compiler, build::flags);
  fmt::print("Peers     {}\n", build::peers);
}

}  // namespace bench
