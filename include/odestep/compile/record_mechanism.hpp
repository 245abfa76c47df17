// Calls the parts of a mechanism once on Expressions. make(p) gives those parts.
#pragma once

#include <memory>
#include <numeric>
#include <vector>

#include "compiled_mechanism.hpp"
#include "record_model.hpp"

namespace odestep::detail {

/// Calls body(parts, point) within a recording, and returns that.
template <int N>
Program record_parts(const auto& make, const auto& at, const CompiledEquations& equations,
                     const auto& body) {
  if (equations.failure) return {};
  Recording recording(most_nodes);
  const auto parts = make(at.parameter_inputs());
  const Arguments x = Arguments::inputs(equations.sizes);
  body(parts, MechanismPoint<Expression, N>{x.t, x.y.data(), parts.sizes(at.y.size())});
  return recording.finish();
}

template <int N>
std::shared_ptr<RecordedMechanism> record_rows(const auto& make, const auto& at,
                                               CompiledEquations& equations) {
  auto mechanism = std::make_shared<RecordedMechanism>();
  MechanismOutputs outputs(*mechanism);
  const auto body = [&](const auto& parts, const auto& point) {
    mechanism->sizes = point.sizes;
    mechanism->first_of_rest = equations.sizes.positions;
    mechanism->is_tree = parts.is_tree();
    mechanism->is_from_lagrangian = parts.is_from_lagrangian();
    std::vector<int> all(parts.contact_count());
    std::iota(all.begin(), all.end(), 0);
    MechanismRows<Expression> rows;
    rows.clear(point.sizes.velocities);
    auto work = parts.template workspace<Expression>();
    if (const Failure failure = parts.rows(point, all, rows, work))
      return Recording::current()->fail(failure);
    outputs.record_rows(rows);
    if (!parts.is_tree()) return;
    Mat<Expression> unused;
    Vec<Expression> column = input_vector(row_array, point.sizes.velocities);
    Vec<Expression> accelerations = column;
    Recording::current()->fail(parts.dynamics(point, unused, accelerations.data(), work));
    parts.respond(column.data(), work);
    output_vector(MechanismOutputs::force_array(), accelerations);
    output_vector(MechanismOutputs::response_array(), column);
  };
  outputs.take_functions(record_parts<N>(make, at, equations, body), equations);
  return mechanism;
}

/// The rows are those of the free tree.
template <class At>
std::shared_ptr<CompiledEquations> record_tree(const auto& make, const At& at) {
  auto equations = std::make_shared<CompiledEquations>();
  const auto plain = make(at.parameters);
  equations->sizes = {0, at.y.size(), at.parameters.size()};
  equations->failure = check_model(plain, StateLayout<Vec<double>, false>(at.y.size()));
  const auto [positions, velocities, size] = plain.sizes(at.y.size());
  equations->tree_positions = positions;
  const auto recorded = [&](const auto& body) {
    return equations->adopt(record_parts<Dynamic>(make, at, *equations, body));
  };
  const auto slope = [&, n = positions](const auto& parts, const auto& point, Vec<Expression> a) {
    Vec<Expression> dydt(point.sizes.state);
    parts.position_rates(point.y, point.y + n, dydt.data());
    std::copy_n(a.data(), a.size(), dydt.data() + n);
    output_vector(0, dydt);
  };
  equations->rows = recorded([&](const auto& parts, const auto& point) {
    auto work = parts.template workspace<Expression>();
    Mat<Expression> unused;
    Vec<Expression> a(point.sizes.velocities);
    Recording::current()->fail(parts.dynamics(point, unused, a.data(), work));
    slope(parts, point, a);
  });
  equations->energy = recorded([](const auto& parts, const auto& point) {
    Recording::current()->output(0, 0, parts.energy(point.t, point.q(), point.v()));
  });
  if (equations->failure || !plain.has_rows()) return equations;
  const auto mechanism = record_rows<Dynamic>(make, at, *equations);
  mechanism->rates = recorded([&](const auto& parts, const auto& point) {
    const Index n = point.sizes.velocities;
    slope(parts, point, input_vector(rest_array, point.sizes.state + n).tail(n));
  });
  equations->mechanism = mechanism;
  return equations;
}

}  // namespace odestep::detail
