// All that has been recorded of a model, and what is derived from that when it is first needed. It
// does not depend on the model's type, and does not change once it is shared.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "../graph/recorded_ldlt.hpp"
#include "../linalg/sparse.hpp"
#include "switches.hpp"

namespace odestep::detail {

/// The kernel gives the entries in the order of `places`, and the derivatives in time.
struct CompiledJacobian {
  Kernel kernel;
  std::vector<std::pair<int, int>> places;
};

inline bool has_switch(const Program& program) {
  return std::any_of(program.nodes.begin(), program.nodes.end(),
                     [](const Node& node) { return is_switch(node.op); });
}

struct RecordedMechanism;
class AdjointEquations;

class CompiledEquations {
 public:
  Failure failure;
  ArgumentSizes sizes;
  InstructionSet set = best_instruction_set();

  Function rows;  ///< As the Evaluator wants them, with a mass that varies divided out.
  // Those that the model's form has. A matrix is the second output, without its zeros.
  Function dynamics;  ///< F and M; for a Hamiltonian, v and the inverse of M.
  Function momentum;  ///< p and M.
  Function momentum_rate;
  Function energy;
  Function mass_of_parameters;
  SparseMatrix<double> constant_mass;
  bool has_slope = true;  ///< Whether y' follows from the rows, with no equation to solve.
  /// So many components, at the end, change only by events. Without columns in the Jacobian they
  /// get no rounding from a linear solve, so that they can be compared exactly.
  Index held = 0;
  std::function<const char*(const Vec<double>&)> check_parameters;
  /// If it has constraints or contacts. The rows are then not the model's, and no switch is
  /// located.
  std::shared_ptr<const RecordedMechanism> mechanism;
  Index tree_positions = 0;  ///< The size of a Multibody's q.

  /// Further values, on whose switches a run lands as on those of the rows. The rows have the
  /// derivatives of the first few, so there a jump would be an impulse that no step can see.
  Function watched;
  Index continuous = 0;           ///< So many must never jump,
  Index continuous_in_state = 0;  ///< and so many not as the state passes a switch.

  std::vector<Switch> switches;
  Function frozen;  ///< The rows, with the switches' modes as inputs.
  Function frozen_watched;
  Function guards;

  LazyCache<Kernel> kernels;  ///< Of whole steps.
  LazyCache<std::shared_ptr<const AdjointEquations>> adjoint;

  /// Finishes the recording, and keeps its failure if it is the first.
  Function adopt(Recording& recording) { return adopt(recording.finish()); }
  Function adopt(Program program) {
    keep_first(failure, program.failure);
    return {std::move(program), set};
  }

  /// Once all else has been recorded.
  void find_switches() {
    frozen = rows;
    if (mechanism || (!has_switch(rows.program()) && !has_switch(watched.program()))) return;
    const std::vector<bool> has_own_mass = rows_with_own_mass();
    const auto is_tied = [&](int component) {
      return !has_own_mass[component < sizes.positions ? component : component - sizes.positions];
    };
    SwitchFinder found(rows_and_watched(), sizes, held,
                       [&](int i) { return !has_slope && is_tied(i); });
    if (found.switches.empty()) return;
    switches = std::move(found.switches);
    for (Switch& each : switches) {
      if (each.component >= 0 && is_tied(each.component)) each.component = -1;
    }
    sizes.modes = std::ssize(switches);
    frozen = adopt(std::move(found.frozen));
    guards = adopt(std::move(found.guards));
    frozen_watched = adopt(std::move(found.watched));
  }

  /// Records y', with the switches frozen.
  Vec<Expression> slope(const Arguments& x) const {
    Vec<Expression> dydt(sizes.state());
    x.call(frozen, dydt.data() + sizes.positions);
    complete_slope(x, dydt);
    return dydt;
  }

  /// Turns the rows, in the second part of `dydt`, into y'.
  void complete_slope(const Arguments& x, Vec<Expression>& dydt) const {
    std::copy_n(x.rest(), sizes.positions, dydt.data());
    if (constant_mass.rows() == 0) return;
    const RecordedLdlt mass(sizes.rows,
                            [&](const auto& add) { for_each_entry(constant_mass, add); });
    mass.solve_in_place(dydt.data() + sizes.positions);
  }

  /// The guards' rates, given the rows.
  const Kernel& guard_rates() const {
    return kernels.get<Switch>([&] {
      Recording recording;
      const Arguments x = Arguments::inputs(sizes);
      Vec<Expression> dydt(sizes.state());
      std::copy_n(input_vector(row_array, sizes.rows).data(), sizes.rows, &dydt[sizes.positions]);
      complete_slope(x, dydt);
      Vec<Expression> g(sizes.modes);
      x.call(guards, g.data());
      const auto rates = rates_along(span_of(g), x.moving_at(dydt.data(), dydt.size()));
      output_vector(0, rates.data(), sizes.modes);
      return Kernel(recording.finish(), 1, set);
    });
  }

  const CompiledJacobian& jacobian(bool is_frozen) const {
    const auto make = [&] {
      Recording recording;
      const Arguments x = Arguments::inputs(sizes);
      Vec<Expression> values(sizes.rows);
      x.call(is_frozen ? frozen : rows, values.data());
      ForwardSweeps sweeps(span_of(values));
      std::vector<std::pair<int, int>> places;
      for (int j = 0; j < sizes.state() - held; ++j) {
        sweeps.sweep(x.y[j], [&](int i, const Expression& entry) {
          if (count(places) >= most_derived_nodes) return recording.fail(too_many_nodes);
          recording.output(0, count(places), entry);
          places.emplace_back(i, j);
        });
      }
      values.fill(0);
      sweeps.sweep(x.t, [&](int i, const Expression& rate) { values[i] = rate; });
      output_vector(1, values);
      return CompiledJacobian{Kernel(recording.finish(), 1, set), std::move(places)};
    };
    return jacobians_.get<>(make, is_frozen ? 1 : 0);
  }

 private:
  Program rows_and_watched() const {
    if (!has_switch(watched.program())) return rows.program();
    Recording recording;
    const auto add = [&](int array, const Program& program) {
      const auto values = recording.replay(program);
      for (const Output& each : program.outputs)
        recording.output(array, each.index, values[each.node]);
    };
    add(0, rows.program());
    add(SwitchFinder::watched_array, watched.program());
    return recording.finish();
  }

  /// Those that are the rate of one unknown alone, times a number.
  std::vector<bool> rows_with_own_mass() const {
    std::vector<bool> found(sizes.rows, has_slope);
    const Pattern& pattern = constant_mass.pattern;
    for (int i = 0; i < pattern.rows(); ++i)
      found[i] = pattern.starts[i + 1] == pattern.starts[i] + 1 && constant_mass(i, i) != 0;
    return found;
  }

  LazyCache<CompiledJacobian> jacobians_;
};

}  // namespace odestep::detail
