// S13: the compiler's time on the programs in compile_time/. CMake supplies the command.
#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

#include "compile_commands.hpp"
#include "harness/measurement.hpp"
#include "harness/registry.hpp"
#include "harness/timing.hpp"

namespace bench {
namespace {

Job compile_job(const std::string& arguments) {
  return [command = build::compile + arguments] {
    if (std::system(command.c_str()) != 0) throw std::runtime_error("could not run " + command);
  };
}

Figures measure_compile_time(const Settings&) {
  fmt::print("S13: compiling at -O2\n");
  const auto times = time_interleaved(
      {compile_job("odeint.cpp"), compile_job("odestep.cpp"), compile_job("first.cpp"),
       compile_job("-DONE_MODEL models.cpp"), compile_job("models.cpp")},
      3, child_cpu_clock);
  fmt::print("  one Dopri5 solve: odeint {:.2f} s, ours {:.2f} s\n", times[0], times[1]);
  fmt::print("  no method named: the first example {:.2f} s, one model {:.2f} s, ten {:.2f} s\n",
             times[2], times[3], times[4]);
  return {{"compile time of one Dopri5 solve against odeint's", times[0] / times[1], 1.6, 2},
          {"of the tutorial's first example against the same", times[0] / times[2], 1, 1.5},
          {"of ten models over one", times[4] / times[3], 2.5, 1.5, Better::lower}};
}

const Register<Measurement> compile_time_row{{"S13", {"compile"}, measure_compile_time}};

}  // namespace
}  // namespace bench
