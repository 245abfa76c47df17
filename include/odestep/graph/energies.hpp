// What autodiff/differentiate.hpp does by duals and jets, on Expressions. A sweep in reverse gives
// a whole gradient, and forward sweeps of that the second derivatives that are not zero.
#pragma once

#include <optional>
#include <vector>

#include "../autodiff/differentiate.hpp"
#include "derivatives.hpp"

namespace odestep::detail {

template <int N>
Vec<Expression, N> variables_like(const Vec<Expression, N>& x, std::vector<Expression>& all) {
  return generate<Expression, N>(
      x.size(), [&](Index i) { return all.emplace_back(Recording::current()->variable(x[i])); });
}

template <class Function, int N>
auto linearise(const Function& function, const Vec<Expression, N>& x) {
  std::vector<Expression> variables;
  const auto values = as_vector<Expression>(function(variables_like(x, variables)));
  Linearised<Expression, size_of<decltype(values)>, N> result{values, {}};
  result.gradients.setZero(x.size(), values.size());
  if (values.size() == 1) {
    const std::vector<Expression> slopes = gradient(values[0], variables);
    std::copy(slopes.begin(), slopes.end(), result.gradients.data());
    return result;
  }
  ForwardSweeps sweeps({values.data(), static_cast<std::size_t>(values.size())});
  for (Index i = 0; i < x.size(); ++i)
    sweeps.sweep(variables[i], [&](int k, const auto& slope) { result.gradients(i, k) = slope; });
  return result;
}

/// x over a factor that each of its terms has, within this many operations.
// NOLINTNEXTLINE(misc-no-recursion): no deeper than `depth`
inline std::optional<Expression> without_factor(const Expression& x, const Expression& factor,
                                                int depth = 8) {
  const Recording& graph = *Recording::current();
  if (x.is_constant() || depth == 0) return std::nullopt;
  if (x.node() == factor.node()) return 1;
  const bool is_sum = graph.is(x, Op::add);
  if (!is_sum && !graph.is(x, Op::multiply)) return std::nullopt;
  const Expression a = graph.operand(x, 0);
  const Expression b = graph.operand(x, 1);
  const auto first = without_factor(a, factor, depth - 1);
  if (first && !is_sum) return *first * b;
  if (!first && is_sum) return std::nullopt;
  const auto second = without_factor(b, factor, depth - 1);
  if (!second) return std::nullopt;
  return is_sum ? *first + *second : a * *second;
}

/// k, if x is k sin^2 + k cos^2 of the angle, as the inertia of a turning point mass is. Otherwise
/// x.
inline Expression with_squares_added(const Expression& x, const Expression& angle) {
  const Recording& graph = *Recording::current();
  if (!graph.is(x, Op::add)) return x;
  const auto without_square = [&](int term, const Expression& base) {
    const auto once = without_factor(graph.operand(x, term), base);
    return once ? without_factor(*once, base) : std::nullopt;
  };
  for (const int term : {0, 1}) {
    const auto k = without_square(term, sin(angle));
    const auto other = k ? without_square(1 - term, cos(angle)) : std::nullopt;
    if (k && other && (k->is_constant() ? other->is(k->sample()) : other->node() == k->node()))
      return *k;
  }
  return x;
}

/// An entry of a matrix that is not zero.
struct RecordedEntry {
  Index row;
  Index column;
  Expression value;
};

/// The derivatives of L(t, q, v) that Lagrange's equations need.
struct EnergyDerivatives {
  Vec<Expression> by_position;
  Vec<Expression> by_velocity;
  Vec<Expression> by_velocity_and_motion;
  std::vector<RecordedEntry> by_velocities;

  EnergyDerivatives(const Expression& energy, std::span<const Expression> variables,
                    const Expression* velocities) {
    const Index n = std::ssize(variables) / 2;
    const std::vector<Expression> slopes = gradient(energy, variables);
    by_position = Vec<Expression>::Map(&slopes[1], n);
    by_velocity = Vec<Expression>::Map(&slopes[1 + n], n);
    by_velocity_and_motion.resize(n);

    ForwardSweeps sweeps{std::span(slopes).subspan(1 + n)};
    for (Index j = 0; j < n; ++j) {
      sweeps.sweep(variables[1 + n + j], [&](Index i, const Expression& slope) {
        if (i == j) by_velocities.push_back({i, i, with_squares_added(slope, variables[1 + i])});
        if (i > j) by_velocities.insert(by_velocities.end(), {{i, j, slope}, {j, i, slope}});
      });
    }
    std::vector<ForwardSweeps::Seed> motion{{variables[0], 1}};
    for (Index i = 0; i < n; ++i) motion.emplace_back(variables[1 + i], velocities[i]);
    sweeps.sweep(motion,
                 [&](Index i, const Expression& slope) { by_velocity_and_motion[i] = slope; });
  }
};

template <int N>
EnergyDerivatives differentiate_energy(const auto& model, const Expression& t,
                                       const Vec<Expression, N>& q, const Vec<Expression, N>& v) {
  std::vector<Expression> variables{Recording::current()->variable(t)};
  const Vec<Expression, N> positions = variables_like(q, variables);
  const Vec<Expression, N> velocities = variables_like(v, variables);
  return {model.energy_function(variables[0], positions, velocities), variables, v.data()};
}

}  // namespace odestep::detail
