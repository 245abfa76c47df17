#include "harness/machine.hpp"

#include <fmt/core.h>

#include <odestep/simd/register.hpp>

#include "build_facts.hpp"

namespace bench {

void print_machine() {
  fmt::print("CPU       {}; {} SIMD lanes of double\n", build::processor,
             odestep::native_lanes<double>);
  fmt::print("Compiler  {}, {}\n", build::compiler, build::flags);
  if (build::plain) {
    fmt::print(
        "Plain     a plain -O2 build, with assertions on, in which only S15 is judged.\n"
        "          GSL, SUNDIALS and heyoka's generated code are as in the native build.\n");
  }
  fmt::print("Peers     {}\n", build::peers);
}

}  // namespace bench
