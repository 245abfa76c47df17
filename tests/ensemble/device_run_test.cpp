// The code of a GPU's threads, and of the hand-over after it, run on the processor.
#include <odestep/ensemble/device_run.hpp>

#include "ensemble/members.hpp"

namespace test {
namespace {

/// Stands where OnGpu would, and counts the members that needed nothing more.
struct PretendGpu {
  std::size_t* finished;
  bool has_model = true;  ///< Otherwise it does as nvcc's kernel for a model that is not marked.
};

template <class Model, class Members, class Method, class... Events, class Fold>
ode::EnsembleOutcome run_job(const PretendGpu& gpu,
                             const ode::detail::EnsembleJob<Model, Members, Method, Events...>& job,
                             Fold& fold) {
  using namespace ode::detail;
  using Job = EnsembleJob<Model, Members, Method, Events...>;
  using State = typename Job::State;
  const Settings<State> settings = device_settings(job);
  const auto legs = intervals_of(settings, job.span);
  const DeviceProblem<State, Method> problem{
      {}, settings, double(job.span.t0), legs.data(), legs.size()};
  std::vector<DeviceRun<State>> parts;
  for (std::size_t i = 0; i < job.count(); ++i) {
    parts.push_back({job.member(i).start});
    parts.back().finished = !gpu.has_model;
    if (gpu.has_model)
      run_on_device(problem, functions_of(job, job.member(i).parameters), parts.back());
    *gpu.finished += parts.back().finished ? 1 : 0;
  }
  return fold_device_runs(job, parts, {}, fold, {});
}

template <class Method>
void check_device_runs(const Method& method, const ode::Options& options) {
  const auto members = swing_members(40);
  const auto wall = ode::event([](double, const Eigen::Vector2d& y) { return y[0] + 0.2; },
                               ode::Crossing::falling, ode::Action::stop);
  std::size_t finished = 0;
  const auto runs = ode::solve_ensemble(ode::generic(ode::parametric(DrivenSwing{})), {0, 2},
                                        members, method, options, PretendGpu{&finished}, wall);
  std::size_t stopped = 0;
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto alone = ode::solve(DrivenSwing{}(members[i].parameters), {0, 2}, members[i].start,
                                  method, options, wall);
    CHECK(runs[i].status == alone.status);
    CHECK(std::abs(runs[i].t - alone.t) < 1e-7);
    if (alone.ok()) CHECK(distance(runs[i].y, alone.y) < 1e-7);
    stopped += runs[i].stopped_by(0) ? 1 : 0;
  }
  CHECK(finished > 5);
  CHECK(stopped > 5);

  const auto unmarked =
      ode::solve_ensemble(ode::generic(ode::parametric(DrivenSwing{})), {0, 2}, members, method,
                          options, PretendGpu{&finished, false}, wall);
  CHECK(unmarked.size() == members.size());
  for (const auto& run : unmarked)
    CHECK((run.status == ode::Status::device_error && mentions(run.reason, "ODESTEP_HOST_DEVICE")));
}

TEST_CASE("a member that a GPU's thread hands back ends as its own run does") {
  check_device_runs(ode::Tsit5{}, {.discontinuities = {0.5}});
  check_device_runs(ode::Rk4{}, {.step = 0.01});
}

TEST_CASE("P21, P23 and P24 hold on a GPU") {
  std::size_t finished = 0;
  const PretendGpu gpu{&finished};
  const auto model = [](double t, const Eigen::Vector2d& y) {
    return Eigen::Vector2d(4 * (t - 5) * y[0], std::max(0.0, 1 - std::abs(t - 3.3) / 0.02));
  };
  const std::vector<Eigen::Vector2d> starts{{1, 1}, {1e-30, 0}};
  const auto runs = ode::solve_ensemble(model, {0, 10}, starts, ode::Tsit5{}, {}, gpu);
  for (std::size_t i = 0; i < starts.size(); ++i) {
    CHECK(std::abs(runs[i].y[0] / starts[i][0] - 1) < 1e-6);
    CHECK(std::abs(runs[i].y[1] - starts[i][1] - 0.02) < 1e-6);
  }
  const auto spring = [](double, const Eigen::Vector2d& y) {
    return Eigen::Vector2d(y[1], -1e4 * y[0]);
  };
  for (const auto& run :
       ode::solve_ensemble(spring, {0, 10}, starts, ode::Rk4{}, {.step = 0.03}, gpu))
    CHECK(run.status == ode::Status::unstable);
}

}  // namespace
}  // namespace test
