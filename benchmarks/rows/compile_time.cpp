// S13: the compiler's time on the two programs in compile_time/. CMake supplies the commands.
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

Job command_job(const std::string& command) {
  return [command] {
    if (std::system(command.c_str()) != 0) throw std::runtime_error("could not run " + command);
  };
}

Figures measure_compile_time(const Settings&) {
  fmt::print("S13: compiling one Dopri5 solve at -O2\n");
  const auto times = time_interleaved(
      {command_job(build::compile_ours), command_job(build::compile_odeint)}, 3, child_cpu_clock);
  fmt::print("  ours {:.2f} s, odeint {:.2f} s\n", times[0], times[1]);
  return {{"compile time of one Dopri5 solve against odeint's", times[1] / times[0], 1.6, 2}};
}

const Register<Measurement> compile_time_row{{"S13", {"compile"}, measure_compile_time}};

}  // namespace
}  // namespace bench
