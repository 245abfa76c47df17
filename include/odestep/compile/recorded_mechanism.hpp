// A mechanism's parts as graphs. Pivoting and changes of mode stay outside them, in its solvers.
#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <vector>

#include "../graph/subprograms.hpp"
#include "../mechanisms/any_mechanism.hpp"
#include "../mechanisms/pooled.hpp"
#include "compiled_equations.hpp"

namespace odestep::detail {

struct RecordedRows {
  /// Gives each row's value, rate and bias; the gradients, without their zeros; and any law.
  Function function;
  std::vector<bool> on_positions;
};

/// Its functions take the arrays of arguments.hpp.
struct RecordedMechanism {
  MechanismSizes sizes{};
  Index first_of_rest = 0;  ///< Where `rest_array` begins in the state.
  bool is_tree = false;
  bool is_from_lagrangian = false;

  Function dynamics{};  ///< F and M, or a tree's accelerations.
  Function response{};  ///< Of a tree, to `row_array`.
  Function gaps{};
  RecordedRows constraints{};
  std::vector<RecordedRows> contacts{};
  /// For a first-order model: y', from the state and after it the accelerations.
  Function rates{};
};

/// Puts a mechanism's rows among the outputs of a recording, and later takes them out again.
class MechanismOutputs {
 public:
  static constexpr int first_array = 1 << 20;

  explicit MechanismOutputs(RecordedMechanism& mechanism) : mechanism_(mechanism) {}

  /// The rows of all contacts.
  void record_rows(const MechanismRows<Expression>& rows) {
    record(rows.constraints, 0, rows.constraints.size(), of_constraints, mechanism_.constraints);
    mechanism_.contacts.resize(rows.laws.size());
    for (int k = 0; k < count(rows.laws); ++k) {
      record(rows.contacts, 3 * Index{k}, 3, of_first_contact + k, mechanism_.contacts[k]);
      const auto& [restitution, friction, static_friction] = rows.laws[k];
      output_vector(array(of_first_contact + k, 2), vec(restitution, friction, static_friction));
      Recording::current()->output(array(of_gaps, 0), k, rows.contacts[3 * Index{k}].value);
    }
  }

  static int force_array() { return array(of_dynamics, 0); }
  static int mass_array() { return array(of_dynamics, 1); }
  static int response_array() { return array(of_response, 0); }

  void take_functions(const Program& whole, CompiledEquations& owner) {
    keep_first(owner.failure, whole.failure);
    std::map<int, std::vector<Output>> outputs;
    for (const auto& [place, index, node] : whole.outputs) {
      const int own = place - first_array;
      if (own >= 0) outputs[own / 3].push_back({own % 3, index, node});
    }
    Subprograms parts(whole);
    int nodes = 0;
    for (const auto& [number, list] : outputs) {
      Function& function = function_of(number) = owner.adopt(parts.giving(list));
      nodes += function.program().size();
      if (nodes > most_derived_nodes) return keep_first(owner.failure, too_many_nodes);
    }
  }

 private:
  enum { of_dynamics, of_response, of_gaps, of_constraints, of_first_contact };

  static int array(int function, int output) { return first_array + 3 * function + output; }

  Function& function_of(int number) {
    if (number >= of_first_contact) return mechanism_.contacts[number - of_first_contact].function;
    const std::array all{&mechanism_.dynamics, &mechanism_.response, &mechanism_.gaps,
                         &mechanism_.constraints.function};
    return *all[number];
  }

  void record(const RowList<Expression>& rows, Index first, Index size, int function,
              RecordedRows& recorded) const {
    const auto n = static_cast<int>(mechanism_.sizes.velocities);
    for (int k = 0; k < size; ++k) {
      const auto& [on_positions, value, rate, bias] = rows[first + k];
      recorded.on_positions.push_back(on_positions);
      int place = 3 * k;
      for (const Expression& each : {value, rate, bias})
        Recording::current()->output(array(function, 0), place++, each);
      for (int i = 0; i < n; ++i) {
        const Expression& entry = rows.gradient(first + k)[i];
        if (!entry.is(0)) Recording::current()->output(array(function, 1), k * n + i, entry);
      }
    }
  }

  RecordedMechanism& mechanism_;
};

/// Those graphs with values for their parameters, as the parts of a mechanism.
template <class P>
struct RecordedParts {
  const RecordedMechanism& graphs;
  const Vec<P>& parameters;

  template <class T>
  struct Room {
    std::vector<T> point;  ///< The last of `dynamics`: y, and then t.
    std::vector<T> constants, numbers, gradients;
  };

  MechanismSizes sizes(Index) const { return graphs.sizes; }
  int contact_count() const { return count(graphs.contacts); }
  bool is_tree() const { return graphs.is_tree; }
  bool is_from_lagrangian() const { return graphs.is_from_lagrangian; }

  template <class T>
  Pooled<Room<T>> workspace() const {
    return {};
  }

  template <class T, int N>
  Failure rows(const MechanismPoint<T, N>& at, std::span<const int> wanted, MechanismRows<T>& out,
               Pooled<Room<T>>& room) const {
    add_rows(graphs.constraints, at.t, at.y, out.constraints, *room);
    for (const int k : wanted) {
      const auto law = add_rows(graphs.contacts[k], at.t, at.y, out.contacts, *room);
      out.laws.push_back({law[0], law[1], law[2]});
    }
    return {};
  }

  template <class T, int N>
  void gaps(const MechanismPoint<T, N>& at, T* out, Pooled<Room<T>>& room) const {
    run<T>(graphs.gaps, at.t, at.y, nullptr, {out}, *room);
  }

  template <class T, int N>
  Failure dynamics(const MechanismPoint<T, N>& at, Mat<T>& mass, T* force,
                   Pooled<Room<T>>& room) const {
    room->point.assign(at.y, at.y + graphs.sizes.state);
    room->point.push_back(at.t);
    if (!graphs.is_tree) std::fill_n(mass.data(), mass.size(), T(0));
    run<T>(graphs.dynamics, at.t, at.y, nullptr, {force, mass.data()}, *room);
    return {};
  }

  template <class T>
  void respond(T* x, Pooled<Room<T>>& room) const {
    room->numbers.assign(x, x + graphs.sizes.velocities);
    run<T>(graphs.response, room->point.back(), room->point.data(), room->numbers.data(), {x},
           *room);
  }

  template <class T>
  void displace(T* y, const T* change) const {
    const Pooled<Room<T>> room;
    const auto [positions, velocities, state] = graphs.sizes;
    room->point.assign(y, y + positions);
    room->point.insert(room->point.end(), change, change + velocities);
    room->point.resize(state + velocities, T(0));
    room->numbers.resize(state);
    run<T>(graphs.rates, T(0), room->point.data(), nullptr, {room->numbers.data()}, *room);
    for (Index i = 0; i < positions; ++i) y[i] += room->numbers[i];
  }

 private:
  template <class T>
  void run(const Function& function, const T& t, const T* y, const T* column,
           const std::array<T*, 3>& out, Room<T>& room) const {
    const T* constants = nullptr;
    if constexpr (std::is_same_v<T, P>) {
      constants = parameters.data();
    } else {
      room.constants.assign(parameters.begin(), parameters.end());
      constants = room.constants.data();
    }
    function({&t, y, y + graphs.first_of_rest, constants, y, column}, {out[0], out[1], out[2]});
  }

  /// Returns the law, if they are a contact's.
  template <class T>
  std::array<T, 3> add_rows(const RecordedRows& recorded, const T& t, const T* y, RowList<T>& rows,
                            Room<T>& room) const {
    const Index n = graphs.sizes.velocities;
    const Index size = std::ssize(recorded.on_positions);
    std::array<T, 3> law{T(0), T(0), T(0)};
    if (size == 0) return law;
    room.numbers.resize(3 * size);
    room.gradients.assign(size * n, T(0));
    run<T>(recorded.function, t, y, nullptr,
           {room.numbers.data(), room.gradients.data(), law.data()}, room);
    for (Index k = 0; k < size; ++k) {
      const T* const row = &room.numbers[3 * k];
      std::copy_n(&room.gradients[k * n], n,
                  rows.add({recorded.on_positions[k], row[0], row[1], row[2]}));
    }
    return law;
  }
};

}  // namespace odestep::detail
