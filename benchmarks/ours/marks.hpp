#pragma once

#include <odestep/odestep.hpp>
#include <vector>

#include "harness/solver.hpp"

namespace bench {

// A model as a user would write it, though it be one of the ready ones, which say they are smooth.
template <class Model>
struct Unmarked : Model {
  static constexpr bool smooth = false;
};

// No peer promises to see narrow features, so a named method is compared on a model marked smooth.
// The unmarked one is shown beside it. make(name, model, method) gives a Solver.
template <class Make, class Model, class Method>
void add_named(std::vector<Solver>& solvers, const Make& make, const char* name, const Model& model,
               Method method) {
  solvers.push_back(make(name, odestep::smooth(model), method));
  solvers.push_back(make(name, Unmarked<Model>{model}, method));
  solvers.back().role = Role::unmarked;
}

template <class Make, class Model>
void add_default(std::vector<Solver>& solvers, const Make& make, const Model& model) {
  solvers.push_back(make("Automatic", Unmarked<Model>{model}, odestep::Automatic{}));
  solvers.back().role = Role::no_method;
}

}  // namespace bench
