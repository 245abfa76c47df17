#pragma once

#include <odestep/compile.hpp>
#include <string>
#include <utility>
#include <vector>

#include "harness/solver.hpp"
#include "ours/mechanical.hpp"
#include "problems/non_stiff_formulas.hpp"

// S7's problems through `compile`.
namespace bench {

// The very formulas that the peers call.
template <class Formula>
auto generic_model() {
  return ode::second_order([](auto t, const auto& q, const auto& v, auto& a) {
    Formula{}(t, q.data(), v.data(), a.data());
  });
}

inline auto generic_pleiades() {
  return ode::separable([]<class T>(T t, const auto& q, auto& a) {
    Pleiades{}.operator()<T>(t, q.data(), nullptr, a.data());
  });
}

template <class Formula>
class CompiledSolvers {
 public:
  using State = ode::Vec<double, 2 * Formula::coordinates>;

  std::vector<Solver> all;

  template <class Method>
  void add(const std::string& name, const auto& model) {
    adopt(our_solver<Formula>(name, compiled(model), Method{}));
  }

  template <int Stages>
  void add_gauss(const auto& model, double fewest_steps) {
    adopt(our_gauss_solver<Formula, Stages>(compiled(model), fewest_steps));
  }

 private:
  static auto compiled(const auto& model) {
    return ode::compile(ode::smooth(model), State::Zero());
  }

  void adopt(Solver solver) {
    solver.method = compiled_prefix + solver.method;
    solver.only_row = "S7";
    all.push_back(std::move(solver));
  }
};

}  // namespace bench
