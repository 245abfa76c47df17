// A user's program: it runs a pendulum from the file that it is given, and compiles the same one.
#include <fstream>
#include <iostream>
#include <odestep/compile.hpp>
#include <odestep/text.hpp>
#include <sstream>

namespace {

bool machine_code_is_possible() {
#if defined(__x86_64__) && __has_include(<xbyak/xbyak.h>)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

// The default method would take longer to build.
void print_last_angle(const char* name, const auto& model, const Eigen::VectorXd& start) {
  const auto run = odestep::solve(model, {0, 10}, start, odestep::Rk4{}, {.step = 0.005});
  if (!run.ok()) {
    std::cerr << run.message() << '\n';
    return;
  }
  std::cout << name << ": " << run.y[0] << '\n';
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ostringstream text;
  text << std::ifstream(argv[1]).rdbuf();
  const auto parsed = odestep::parse(text.str());
  print_last_angle("parsed", parsed, parsed.start());

  auto pendulum = [](auto /*t*/, const auto& y) {
    using odestep::math::sin;
    return odestep::vec(y[1], -9.81 * sin(y[0]));
  };
  const auto compiled = odestep::compile(pendulum, parsed.start());
  print_last_angle("compiled", compiled, parsed.start());
  if (machine_code_is_possible() && !compiled.native()) {
    std::cerr << "The compiled model has no machine code.\n";
    return 1;
  }
}
