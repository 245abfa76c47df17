// A recorded model y' = f(t, y, p), and its adjoint.
//
// Let lambda(t) be the derivative of the loss in y(t), and mu(t) that in p as far as p acts after
// t. Backward in time,  lambda' = -lambda f_y  and  mu' = -lambda f_p.  One reverse sweep of lambda
// . f gives both, for a few times the cost of f, however many parameters there are.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "../../autodiff/branch_trace.hpp"
#include "../../compile/compiled_equations.hpp"
#include "../../graph/energies.hpp"
#include "../../graph/rerolled_kernel.hpp"

namespace odestep::detail {

class AdjointEquations {
 public:
  /// They are derived once, and kept with the model.
  static const AdjointEquations& of(const CompiledEquations& model) {
    return *model.adjoint.get<>([&] { return std::make_shared<const AdjointEquations>(model); });
  }

  explicit AdjointEquations(const CompiledEquations& model)
      : model_(model),
        sizes_{model.sizes.positions, model.sizes.rows, model.sizes.parameters},
        slope_(record_slope(), model.set),
        adjoint_(record_adjoint(), model.set) {}

  Failure failure() const { return slope_.failure() ? slope_.failure() : adjoint_.failure(); }
  Index size() const { return sizes_.state(); }
  Index parameters() const { return sizes_.parameters; }
  Index switches() const { return std::ssize(switch_moves_); }

  /// Whether f is a polynomial in t and y of so low a degree that it can hide no narrow feature.
  bool is_smooth() const { return degree_ <= highest_smooth_degree; }

  /// The adjoint reads only these components of y.
  Index first_read() const { return min(first_read_, end_of_read_); }
  Index count_read() const { return end_of_read_ - first_read(); }

  struct Point {
    double t;
    const double* y;
    const double* p;
  };

  /// f, and the side that each switch is on.
  void slope(const Point& x, double* dydt, double* sides) const {
    run(slope_, x, nullptr, dydt, sides);
  }

  BranchTrace trace(const double* sides) const {
    BranchTrace found;
    for (Index k = 0; k < switches(); ++k)
      found.add(bit_cast<std::int64_t>(sides[k] + 0.0), switch_moves_[k] != 0);
    return found;
  }

  /// f_y dy.
  void tangent(const Point& x, const double* dy, double* change) const {
    run(tangent_.get<>([&] { return Kernel(record_tangent(), 1, model_.set); }), x, dy, change);
  }

  /// The rates of z, which is lambda followed by mu.
  void adjoint(const Point& x, const double* z, double* dzdt) const { run(adjoint_, x, z, dzdt); }

  /// Their derivative in z.
  SparseMatrix<double> jacobian(const Point& x, Failure& fault) const {
    const Jacobian& found = jacobian_.get<>([&] { return record_jacobian(); });
    keep_first(fault, found.kernel.failure());
    SparseMatrix<double> matrix = found.blank;
    run(found.kernel, x, nullptr, matrix.values.data());
    return matrix;
  }

 private:
  static constexpr int highest_smooth_degree = 5;

  struct Jacobian {
    Kernel kernel;
    SparseMatrix<double> blank;
  };

  void run(const auto& kernel, const Point& x, const double* vector, double* first,
           double* second = nullptr) const {
    const std::array<const double*, row_array + 1> inputs{&x.t, x.y,     x.y + sizes_.positions,
                                                          x.p,  nullptr, vector};
    const std::array outputs{first, second};
    kernel(inputs.data(), outputs.data());
  }

  /// Unlike the model's own `slope`, this has its switches live.
  Vec<Expression> slope_at(const Arguments& x) const {
    Vec<Expression> dydt(size());
    x.call(model_.rows, dydt.data() + sizes_.positions);
    model_.complete_slope(x, dydt);
    return dydt;
  }

  /// A number that changes wherever the node may jump, or have a kink.
  static std::optional<Expression> side_of(const Recording& recording, int place) {
    const Node node = recording.node(place);
    if (!is_switch(node.op) && node.op != Op::atan2) return std::nullopt;
    const Expression a = recording.at(node.a);
    if (node.op == Op::abs) return (a < 0).truth;
    const Expression b = recording.at(node.b);
    if (node.op == Op::min || node.op == Op::max) return (a < b).truth;
    if (node.op == Op::copysign) return copysign(1, b);
    if (node.op == Op::atan2) return select(b < 0, copysign(1, a), 0);
    return recording.at(place);
  }

  /// In t and y, or more than the highest smooth one.
  static int degree_of(const Program& program) {
    constexpr int too_high = highest_smooth_degree + 1;
    std::vector<int> degrees(program.nodes.size(), 0);
    int highest = 0;
    for (int i = 0; i < program.size(); ++i) {
      const Node& node = program.nodes[i];
      int sum = node.is_input() && node.a != parameter_array ? 1 : 0;
      for (int k = 0; k < node.operands(); ++k) sum += degrees[node.operand(k)];
      if (node.op == Op::add || node.op == Op::subtract)
        sum = max(degrees[node.a], degrees[node.b]);
      const bool is_polynomial = node.operands() == 0 || node.op == Op::add ||
                                 node.op == Op::subtract || node.op == Op::negate ||
                                 node.op == Op::multiply ||
                                 (node.op == Op::divide && degrees[node.b] == 0);
      degrees[i] = is_polynomial || sum == 0 ? min(sum, too_high) : too_high;
      highest = max(highest, degrees[i]);
    }
    return highest;
  }

  Program record_slope() {
    Recording recording;
    output_vector(0, slope_at(Arguments::inputs(sizes_)));
    int sides = 0;
    for (int place = 0, end = recording.size(); place < end; ++place) {
      if (const auto side = side_of(recording, place)) recording.output(1, sides++, *side);
    }
    Program program = recording.finish();
    degree_ = degree_of(program);
    const auto moves = program.reached_from(
        [](const Node& node) { return node.is_input() && node.a != time_array; });
    for (const Output& output : program.outputs) {
      if (output.array == 1) switch_moves_.push_back(moves[output.node]);
    }
    return program;
  }

  Program record_tangent() const {
    Recording recording;
    const Arguments x = Arguments::inputs(sizes_);
    const Vec<Expression> dy = input_vector(row_array, size());
    const Vec<Expression> f = slope_at(x);
    std::vector<ForwardSweeps::Seed> seeds;
    seeds.reserve(size());
    for (Index i = 0; i < size(); ++i) seeds.emplace_back(x.y[i], dy[i]);
    output_vector(0, rates_along(span_of(f), seeds).data(), size());
    return recording.finish();
  }

  /// Records the rates of lambda, and then of mu.
  std::vector<Expression> adjoint_at(const Vec<Expression>& lambda) const {
    const Arguments x = Arguments::inputs(sizes_);
    const Vec<Expression> f = slope_at(x);
    Expression product = 0;
    for (Index i = 0; i < size(); ++i) product -= lambda[i] * f[i];
    // The sweep wants its variables in the order in which they were recorded.
    std::vector<Expression> variables(x.parameters.begin(), x.parameters.end());
    variables.insert(variables.end(), x.y.begin(), x.y.end());
    std::vector<Expression> rates = detail::gradient(product, variables);
    std::rotate(rates.begin(), rates.begin() + parameters(), rates.end());
    return rates;
  }

  Program record_adjoint() {
    Recording recording;
    output_vector(0, adjoint_at(input_vector(row_array, size())).data(), size() + parameters());
    Program program = recording.finish();
    for (const Node& node : program.nodes) {
      if (!node.is_input() || (node.a != position_array && node.a != rest_array)) continue;
      const Index i = node.b + (node.a == rest_array ? sizes_.positions : 0);
      first_read_ = min(first_read_, i);
      end_of_read_ = max(end_of_read_, i + 1);
    }
    return program;
  }

  /// The adjoint is linear, so column j is its rate at the unit vector j.
  Jacobian record_jacobian() const {
    Recording recording;
    const Vec<Expression> lambda = input_vector(row_array, size());
    const std::vector<Expression> rates = adjoint_at(lambda);
    ForwardSweeps sweeps(rates);
    std::vector<RecordedEntry> entries;
    for (Index j = 0; j < size(); ++j) {
      sweeps.sweep(lambda[j], [&](int i, const Expression& entry) {
        if (count(entries) >= most_derived_nodes) return recording.fail(too_many_nodes);
        entries.push_back({i, j, entry});
      });
    }
    const Index n = std::ssize(rates);
    auto blank = SparseMatrix<double>::of(n, n, [&](const auto& add) {
      for (const auto& [i, j, entry] : entries) add(i, j, not_a_number<double>());
    });
    for (const auto& [i, j, entry] : entries) recording.output(0, blank.pattern.find(i, j), entry);
    // Where a product is guarded against 0 times infinity, lambda may still be read.
    const Program with_lambda = recording.finish();
    Recording plain;
    plain.rewrite(with_lambda, [&](const Node& node, const auto&... operands) {
      return node.is_input() && node.a == row_array ? 1 : plain.repeat(node, operands...);
    });
    return {Kernel(plain.finish(), 1, model_.set), std::move(blank)};
  }

  const CompiledEquations& model_;
  ArgumentSizes sizes_;
  std::vector<char> switch_moves_;  ///< Whether each turns on more than the time.
  Index first_read_ = sizes_.state();
  Index end_of_read_ = 0;
  int degree_ = 0;
  RerolledKernel slope_;
  RerolledKernel adjoint_;
  LazyCache<Kernel> tangent_;
  LazyCache<Jacobian> jacobian_;
};

}  // namespace odestep::detail
