// S1's and S5's problems as text, by the code that `odestep run` takes with no CSV or SVG.
#include "scenario/typed.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/registry.hpp"
#include "harness/solver.hpp"
#include "problems/non_stiff_formulas.hpp"
#include "problems/stiff_formulas.hpp"
#include "scenario/problem.hpp"

namespace bench {
namespace {

// The starts only put the unknowns in the problem's order.
std::string zero_starts(const std::vector<std::string>& names) {
  std::string text;
  for (const std::string& name : names) text += name + "(0) = 0\n";
  return text;
}

std::string typed_pendulum() {
  return zero_starts({"a", "b", "c"}) +
         "x1 = sin(a); x2 = x1 + sin(b); x3 = x2 + sin(c)\n"
         "y1 = -cos(a); y2 = y1 - cos(b); y3 = y2 - cos(c)\n"
         "lagrangian: (x1'^2 + y1'^2 + x2'^2 + y2'^2 + x3'^2 + y3'^2)/2 - 9.81*(y1 + y2 + y3)";
}

std::string typed_arenstorf() {
  return zero_starts({"x", "y"}) +
         "m = 0.012277471; n = 1 - m\n"
         "A = n/((x + m)^2 + y^2)^(3/2)\nB = m/((x - n)^2 + y^2)^(3/2)\n"
         "x'' = x + 2*y' - A*(x + m) - B*(x - n)\ny'' = y - 2*x' - (A + B)*y";
}

std::string typed_pleiades() {
  std::string text;
  for (const char axis : {'x', 'y'}) {
    for (int i = 1; i <= Pleiades::bodies; ++i) {
      text += fmt::format("{0}{1}(0) = 0\n{0}{1}'' = 0", axis, i);
      for (int j = 1; j <= Pleiades::bodies; ++j) {
        if (j == i) continue;
        text += fmt::format(" {} {}*(({}{} - {}{})*w{}{})", j > i ? '+' : '-', j, axis,
                            std::max(i, j), axis, std::min(i, j), std::min(i, j), std::max(i, j));
      }
      text += '\n';
    }
  }
  for (int i = 1; i <= Pleiades::bodies; ++i) {
    for (int j = i + 1; j <= Pleiades::bodies; ++j)
      text += fmt::format("w{0}{1} = ((x{1} - x{0})^2 + (y{1} - y{0})^2)^(-3/2)\n", i, j);
  }
  return text;
}

std::string typed_hires() {
  return zero_starts({"y1", "y2", "y3", "y4", "y5", "y6", "y7", "y8"}) +
         "y1' = -1.71*y1 + 0.43*y2 + 8.32*y3 + 0.0007\ny2' = 1.71*y1 - 8.75*y2\n"
         "y3' = -10.03*y3 + 0.43*y4 + 0.035*y5\ny4' = 8.32*y2 + 1.71*y3 - 1.12*y4\n"
         "y5' = -1.745*y5 + 0.43*y6 + 0.43*y7\n"
         "y6' = -280*y6*y8 + 0.69*y4 + 1.71*y5 - 0.43*y6 + 0.69*y7\n"
         "y7' = 280*y6*y8 - 1.81*y7\ny8' = -y7'";
}

struct TypedTask {
  const char* problem;
  double end;
  std::string text;
  double atol_over_rtol = 1;
};

Solver typed_solver(const TypedTask& task, const std::string& method) {
  const auto prepare = [task, method](double tolerance) -> Solve {
    auto described = scenario::read_equations(task.text);
    if (!described) throw std::runtime_error(described.error().message);
    described->method = method;
    described->settings = {.t = task.end,
                           .rtol = tolerance,
                           .atol = tolerance * task.atol_over_rtol,
                           .max_steps = most_stiff_steps};
    auto prepared = scenario::prepare(*described);
    if (!prepared) throw std::runtime_error(prepared.error().message);
    return
        [problem = std::make_shared<scenario::Problem>(std::move(*prepared))](std::span<double> y) {
          struct Nobody final : scenario::Observer {
            bool see(scenario::Step&) override { return true; }
            bool looks_inside() const override { return false; }
          } nobody;
          problem->y0.assign(y.begin(), y.end());
          const scenario::Outcome run = problem->run(nobody);
          std::ranges::copy(run.y, y.begin());
          return Work{run.ending == scenario::Ending::reached_end, run.evaluations, run.steps,
                      run.rejected};
        };
  };
  return {.problem = task.problem,
          .library = typed_library,
          .method = method,
          .prepare = prepare,
          .role = method == "automatic" ? Role::no_method : Role::competes,
          .only_row = "S17"};
}

std::vector<Solver> typed_solvers() {
  const std::vector<TypedTask> non_stiff{
      {TriplePendulum<>::name, TriplePendulum<>::end, typed_pendulum()},
      {Duffing<>::name, Duffing<>::end, "x(0) = 0\nx'' = x - x^3 - 0.3*x' + 0.5*cos(1.2*t)"},
      {Arenstorf::name, Arenstorf::end, typed_arenstorf()},
      {Pleiades::name, Pleiades::end, typed_pleiades()}};
  const std::vector<TypedTask> stiff{
      {Robertson::name, Robertson::end,
       zero_starts({"a", "b", "c"}) + "a' = -0.04*a + 1e4*b*c\nb' = -a' - c'\nc' = 3e7*b^2",
       Robertson::smallest},
      {Hires::name, Hires::end, typed_hires(), Hires::smallest},
      {VanDerPol::name, VanDerPol::end, "x(0) = 0\nx'' = 1000*(1 - x^2)*x' - x",
       VanDerPol::smallest}};
  std::vector<Solver> solvers;
  for (const TypedTask& task : non_stiff) {
    for (const char* method : {"automatic", "tsit5", "dop853", "vern9"})
      solvers.push_back(typed_solver(task, method));
  }
  for (const TypedTask& task : stiff) {
    for (const char* method : {"automatic", "rodas4", "rodas5p", "radau5"})
      solvers.push_back(typed_solver(task, method));
  }
  return solvers;
}

const Register<Solver> solvers_from_text(typed_solvers());

}  // namespace
}  // namespace bench
