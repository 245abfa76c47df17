// A program that takes any scalar. Doubles, their packs and their duals each get a kernel.
#pragma once

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

#include "../autodiff/dual.hpp"
#include "derivatives.hpp"
#include "kernel.hpp"

namespace odestep::detail {

/// How many doubles T is, side by side; zero if it is something else.
template <class T>
inline constexpr int lanes_in = std::is_same_v<T, double> ? 1 : 0;
template <int Lanes>
inline constexpr int lanes_in<Pack<double, Lanes>> = Lanes;

template <class T>
inline constexpr bool is_dual_of_double = false;
template <int N>
inline constexpr bool is_dual_of_double<Dual<double, N>> = true;

template <class T>
ODESTEP_HOST_INLINE auto* numbers_of(T* x) {
  return reinterpret_cast<std::conditional_t<std::is_const_v<T>, const double, double>*>(x);
}

/// Whether the result may jump, or have a kink.
constexpr bool is_switch(Op op) {
  return op == Op::abs || op == Op::floor || op == Op::min || op == Op::max || op == Op::copysign ||
         op == Op::less || op == Op::less_equal || op == Op::equal;
}

/// Copies share all, and may run on many threads at once.
class Function {
 public:
  Function() : Function(Program{}, InstructionSet::none) {}
  Function(Program program, InstructionSet set) : shared_(std::make_shared<Shared>()) {
    for (const Node& node : program.nodes) {
      if (node.is_input()) shared_->inputs.push_back(node);
      shared_->branches |= is_switch(node.op) || node.op == Op::atan2;
    }
    shared_->program = std::move(program);
    shared_->set = set;
  }

  const Program& program() const { return shared_->program; }
  Failure failure() const { return program().failure; }

  /// Whether it reads this array beyond so many entries.
  bool reads_past(int array, Index size) const {
    const auto is_past = [&](const Node& input) { return input.a == array && input.b >= size; };
    return std::any_of(shared_->inputs.begin(), shared_->inputs.end(), is_past);
  }

  const Kernel& kernel(int lanes = 1) const {
    return shared_->kernels.get<>([&] { return Kernel(program(), lanes, shared_->set); }, lanes);
  }

  template <class T, std::size_t In, std::size_t Out>
  void operator()(const T* const (&inputs)[In], T* const (&outputs)[Out]) const {
    if constexpr (lanes_in < T >> 0) {
      std::array<const double*, In> from;
      std::array<double*, Out> to;
      for (std::size_t k = 0; k < In; ++k) from[k] = numbers_of(inputs[k]);
      for (std::size_t k = 0; k < Out; ++k) to[k] = numbers_of(outputs[k]);
      return kernel(lanes_in<T>)(from.data(), to.data());
    } else {
      // Duals keep a trace of their branches, by which sensitivities notice a jump.
      if constexpr (is_dual_of_double<T>) {
        if (!shared_->branches && differentiate<T>(inputs, outputs)) return;
      }
      interpret<T>(program(), inputs, outputs);
    }
  }

 private:
  struct Shared {
    Program program;
    std::vector<Node> inputs;
    bool branches = false;
    InstructionSet set = InstructionSet::none;
    LazyCache<Kernel> kernels;
  };

  /// The inputs' values are uniform, and each lane has a direction. The arrays are the values and
  /// the slopes, of the inputs and of the outputs in their order.
  Program with_tangents() const {
    Recording recording;
    std::vector<ForwardSweeps::Seed> seeds;
    const auto values = recording.replay(program(), [&](const Node& node, const auto&... operands) {
      if (!node.is_input()) return recording.repeat(node, operands...);
      const auto k = static_cast<int>(seeds.size());
      return seeds.emplace_back(recording.uniform(0, k), recording.input(1, k)).first;
    });
    std::vector<Expression> results;
    for (const Output& output : program().outputs) results.push_back(values[output.node]);
    const std::vector<Expression> slopes = rates_along(results, seeds);
    for (int k = 0; k < std::ssize(results); ++k) {
      recording.output(0, k, results[k]);
      recording.output(1, k, slopes[k]);
    }
    return recording.finish();
  }

  template <class Number>
  bool differentiate(const Number* const* inputs, Number* const* outputs) const {
    constexpr int n = Number::directions;
    constexpr int lanes = n <= 2 ? n : n <= 4 ? 4 : (n + 7) / 8 * 8;
    if (shared_->set == InstructionSet::none) return false;
    const Kernel& tangents = shared_->kernels.get<Function>(
        [&] { return Kernel(with_tangents(), lanes, shared_->set); }, lanes);
    if (!tangents.is_native()) return false;

    const std::size_t in = shared_->inputs.size();
    const std::size_t out = program().outputs.size();
    static thread_local std::vector<double> memory;
    if (memory.size() < (in + 2 * out) * (lanes + 1)) memory.resize((in + 2 * out) * (lanes + 1));
    const std::array from{memory.data(), memory.data() + in};
    const std::array to{from[1] + in * lanes, from[1] + (in + out) * lanes};
    for (std::size_t k = 0; k < in; ++k) {
      const Number& x = inputs[shared_->inputs[k].a][shared_->inputs[k].b];
      from[0][k] = x.value;
      for (int j = 0; j < lanes; ++j) from[1][k * lanes + j] = j < n ? x.slopes[j] : 0;
    }
    tangents(from.data(), to.data());
    for (std::size_t k = 0; k < out; ++k) {
      const Output& output = program().outputs[k];
      outputs[output.array][output.index] = {
          to[0][k * lanes], Number::Slopes::generate([&](int j) { return to[1][k * lanes + j]; })};
    }
    return true;
  }

  std::shared_ptr<Shared> shared_;
};

}  // namespace odestep::detail
