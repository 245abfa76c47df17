// The arrays that a compiled model's functions read.
#pragma once

#include <array>

#include "../graph/function.hpp"

namespace odestep::detail {

/// A first-order model has no positions, and the rest is all of its state.
enum Argument { time_array, position_array, rest_array, parameter_array, mode_array, row_array };

struct ArgumentSizes {
  Index positions = 0;
  Index rows = 0;
  Index parameters = 0;
  Index modes = 0;

  Index state() const { return positions + rows; }
};

inline Vec<Expression> input_vector(int array, Index size, bool is_uniform = false,
                                    const double* samples = nullptr) {
  Recording& recording = *Recording::current();
  Vec<Expression> x(size);
  for (int i = 0; i < size; ++i) {
    const double sample = samples == nullptr ? not_a_number<double>() : samples[i];
    x[i] = is_uniform ? recording.uniform(array, i) : recording.input(array, i, sample);
  }
  return x;
}

inline void output_vector(int array, const Expression* x, Index size) {
  for (int i = 0; i < size; ++i) Recording::current()->output(array, i, x[i]);
}

inline void output_vector(int array, const Vec<Expression>& x) {
  output_vector(array, x.data(), x.size());
}

inline std::span<const Expression> span_of(const Vec<Expression>& x) {
  return {x.data(), static_cast<std::size_t>(x.size())};
}

/// Values for those arrays, while something is being recorded.
struct Arguments {
  ArgumentSizes sizes;
  Expression t;
  Vec<Expression> y;
  Vec<Expression> parameters;
  Vec<Expression> modes;

  /// The recording's own inputs.
  static Arguments inputs(ArgumentSizes sizes) {
    Arguments x{sizes, Recording::current()->input(time_array, 0), Vec<Expression>(sizes.state()),
                input_vector(parameter_array, sizes.parameters),
                input_vector(mode_array, sizes.modes)};
    std::copy_n(input_vector(position_array, sizes.positions).data(), sizes.positions, x.y.data());
    std::copy_n(input_vector(rest_array, sizes.rows).data(), sizes.rows, x.rest());
    return x;
  }

  Expression* rest() { return y.data() + sizes.positions; }
  const Expression* rest() const { return y.data() + sizes.positions; }

  void call(const Function& function, Expression* first, Expression* second = nullptr) const {
    function({&t, y.data(), rest(), parameters.data(), modes.data()}, {first, second});
  }

  /// The time and the state, with their rates.
  std::vector<ForwardSweeps::Seed> moving_at(const Expression* rates, Index count) const {
    std::vector<ForwardSweeps::Seed> seeds{{t, 1}};
    for (Index i = 0; i < count; ++i) seeds.emplace_back(y[i], rates[i]);
    return seeds;
  }
};

}  // namespace odestep::detail
