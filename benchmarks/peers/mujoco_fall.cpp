// MuJoCo's RK4. Its other integrators are of first order, and would need about a billion steps.
#include <dlfcn.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <mujoco/mujoco.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <string>

#include "harness/registry.hpp"
#include "harness/solver.hpp"
#include "problems/robots.hpp"

namespace bench::robots {
namespace {

// It brings its own C++ runtime and TinyXML-2, so it is loaded apart from ours.
void* mujoco_symbol(const char* name) {
  static void* const library = dlmopen(LM_ID_NEWLM, BENCH_MUJOCO_LIBRARY, RTLD_NOW);
  void* const symbol = library != nullptr ? dlsym(library, name) : nullptr;
  if (symbol == nullptr) throw std::runtime_error(dlerror());
  return symbol;
}

#define BENCH_MUJOCO(name) reinterpret_cast<decltype(&name)>(mujoco_symbol(#name))

std::string bodies_on(const std::vector<Link>& links, int parent) {
  std::string xml;
  for (int k = 0; k < std::ssize(links); ++k) {
    if (links[k].parent != parent) continue;
    const auto& r = links[k].rotation;
    const auto& i = links[k].inertia;
    xml += fmt::format(
        R"(<body pos="{}" xyaxes="{}"><joint type="{}"/><inertial pos="{}" mass="{}" fullinertia="{}"/>{}</body>)",
        fmt::join(links[k].origin, " "),
        fmt::join(std::array{r[0], r[3], r[6], r[1], r[4], r[7]}, " "),
        links[k].slides ? "slide" : "hinge", fmt::join(links[k].centre, " "), links[k].mass,
        fmt::join(std::array{i[0], i[4], i[8], i[1], i[2], i[5]}, " "), bodies_on(links, k));
  }
  return xml;
}

mjModel* load_mujoco_model() {
  const std::string xml =
      R"(<mujoco><option integrator="RK4"><flag constraint="disable" contact="disable" )"
      R"(sensor="disable" actuation="disable" spring="disable" damper="disable"/></option><worldbody>)" +
      bodies_on(links_of(fall_file), -1) + "</worldbody></mujoco>";
  std::array<char, 256> error{};
  mjSpec* const spec =
      BENCH_MUJOCO(mj_parseXMLString)(xml.c_str(), nullptr, error.data(), error.size());
  mjModel* const model = spec != nullptr ? BENCH_MUJOCO(mj_compile)(spec, nullptr) : nullptr;
  if (model == nullptr)
    throw std::runtime_error(std::string("MuJoCo refuses the robot: ") + error.data());
  return model;
}

// The tolerance sets the step, as for an error of fourth order.
Solve mujoco_rk4(double tolerance) {
  static mjModel* const model = load_mujoco_model();
  static mjData* const data = BENCH_MUJOCO(mj_makeData)(model);
  const auto steps = static_cast<std::int64_t>(std::ceil(16 * std::pow(tolerance, -0.25)));
  return [steps, step = BENCH_MUJOCO(mj_step)](std::span<double> y) {
    model->opt.timestep = fall_time / static_cast<double>(steps);
    std::copy_n(y.data(), model->nq, data->qpos);
    std::copy_n(y.data() + model->nq, model->nv, data->qvel);
    for (std::int64_t k = 0; k < steps; ++k) step(model, data);
    std::copy_n(data->qvel, model->nv, std::copy_n(data->qpos, model->nq, y.data()));
    return Work{true, 4 * steps, steps};
  };
}

const Register<Solver> mujoco_solvers{{fall_name, "mujoco", "RK4", mujoco_rk4}};

}  // namespace
}  // namespace bench::robots
