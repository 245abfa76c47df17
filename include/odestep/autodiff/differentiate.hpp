// Derivatives of a user's generic functions of any size. Small fixed sizes take one pass, and
// others as many as they need.
#pragma once

#include <type_traits>

#include "jet.hpp"

namespace odestep::detail {

/// A function that does not depend on time may leave it out.
template <class Function, class Time, class... Arguments>
ODESTEP_INLINE decltype(auto) at_time(const Function& function, const Time& t,
                                      const Arguments&... arguments) {
  if constexpr (std::is_invocable_v<const Function&, const Time&, const Arguments&...>) {
    return function(t, arguments...);
  } else if constexpr (std::is_invocable_v<const Function&, const Arguments&...>) {
    return function(arguments...);
  } else {
    static_assert(
        !std::is_same_v<Time, Time>,
        "odestep: this function is called with numbers that carry derivatives, so it takes "
        "each of its arguments as `auto`, time included");
    return t;
  }
}

/// The value of such a function as a Number, though it may come as a 1 x 1 matrix.
template <class Number, class Function, class... Arguments>
ODESTEP_INLINE Number number_at(const Function& function, const Number& t,
                                const Arguments&... arguments) {
  if constexpr (EigenDense<decltype(at_time(function, t, arguments...))>) {
    return at_time(function, t, arguments...).eval().value();
  } else {
    return Number(at_time(function, t, arguments...));
  }
}

/// The vector whose component i is value(i).
template <class Number, int N, class Value>
ODESTEP_INLINE Vec<Number, N> generate(Index n, const Value& value) {
  Vec<Number, N> x;
  if constexpr (N == Dynamic) x.resize(n);
  const Index size = N == Dynamic ? n : N;
  for_each_index<N>(0, size, [&](Index i) ODESTEP_INLINE_LAMBDA { x[i] = value(i); });
  return x;
}

template <class Number, class T, int N>
ODESTEP_INLINE Vec<Number, N> constants(const Vec<T, N>& x) {
  return generate<Number, N>(x.size(), [&](Index i) ODESTEP_INLINE_LAMBDA { return Number(x[i]); });
}

/// x as it moves at this rate.
template <class T, int N>
ODESTEP_INLINE Vec<Dual<T, 1>, N> moving(const Vec<T, N>& x, const Vec<T, N>& rate) {
  return generate<Dual<T, 1>, N>(
      x.size(), [&](Index i) ODESTEP_INLINE_LAMBDA { return Dual<T, 1>(x[i], {{rate[i]}}); });
}

/// A number, or the entries of a vector or matrix, as a vector of Number.
template <class Number, class Value>
ODESTEP_INLINE auto as_vector(const Value& value) {
  if constexpr (EigenDense<Value>) {
    const auto& plain = value.eval();
    return generate<Number, size_of<Value>>(plain.size(), [&](Index k) ODESTEP_INLINE_LAMBDA {
      return Number(as<Number>(plain(k % plain.rows(), k / plain.rows())));
    });
  } else {
    return vec(Number(value));
  }
}

template <class T, int Rows, int N>
struct Linearised {
  Vec<T, Rows> value;
  Mat<T, N, Rows> gradients;  ///< One column for each value.
};

/// function(x), a number or a vector, with its gradients.
template <class Function, class T, int N>
ODESTEP_INLINE auto linearise(const Function& function, const Vec<T, N>& x) {
  constexpr int lanes = is_short(N) ? whole_registers<T>(N) : 8;
  using Number = Dual<T, lanes>;
  Linearised<T, size_of<decltype(as_vector<Number>(function(Vec<Number, N>())))>, N> result;
  for (Index first = 0; first < x.size(); first += lanes) {
    const auto seeds = generate<Number, N>(x.size(), [&](Index i) ODESTEP_INLINE_LAMBDA {
      return Number::variable(x[i], static_cast<int>(i - first));
    });
    const auto values = as_vector<Number>(function(seeds));
    result.value.resize(values.size());
    result.gradients.resize(x.size(), values.size());
    for (Index k = 0; k < values.size(); ++k) {
      result.value[k] = values[k].value;
      for_each_index<N>(first, min(first + lanes, x.size()), [&](Index i) ODESTEP_INLINE_LAMBDA {
        result.gradients(i, k) = values[k].slopes[static_cast<int>(i - first)];
      });
    }
  }
  return result;
}

/// Numbers with derivatives in lanes are so large that g++ would not inline the user's function,
/// and would then compute every derivative, wanted or not.
ODESTEP_FLATTEN ODESTEP_HOST_DEVICE inline void call_flattened(const auto& body) { body(); }

/// For L(t, q, v), fills the matrix of its second derivatives in v, and calls use(i, jet, place)
/// for each coordinate i, with a value of L whose other derivatives for i are at that place.
template <class Function, class T, int N, class Use>
ODESTEP_INLINE void expand(const Function& function, const T& t, const Vec<T, N>& q,
                           const Vec<T, N>& v, Mat<T, N>& second, const Use& use) {
  constexpr bool one_pass = N != Dynamic && N <= 8;
  constexpr int places = one_pass ? N : 6;  // NOLINT(bugprone-branch-clone): N may be 6
  using Number = Jet<T, places>;
  const Index n = q.size();
  // `place_of` is -1 for a coordinate that this pass leaves out.
  const auto pass = [&](const auto& place_of) ODESTEP_INLINE_LAMBDA {
    const auto positions = generate<Number, N>(n, [&](Index i) ODESTEP_INLINE_LAMBDA {
      return Number::position(q[i], place_of(i), v[i]);
    });
    const auto velocities = generate<Number, N>(
        n, [&](Index i) ODESTEP_INLINE_LAMBDA { return Number::velocity(v[i], place_of(i)); });
    const Number jet = number_at(function, Number::position(t, -1, T(1)), positions, velocities);
    for_each_index<N>(0, n, [&](Index i) ODESTEP_INLINE_LAMBDA {
      if (place_of(i) < 0) return;
      use(i, jet, place_of(i));
      for_each_index<N>(0, i + 1, [&](Index j) ODESTEP_INLINE_LAMBDA {
        if (place_of(j) >= 0)
          second(j, i) = second(i, j) = jet.by_velocities(place_of(i), place_of(j));
      });
    });
  };
  [[maybe_unused]] const auto in_place = [](Index i)
                                             ODESTEP_INLINE_LAMBDA { return static_cast<int>(i); };
  if constexpr (one_pass && requires { T::lanes; }) {
    call_flattened([&]() ODESTEP_INLINE_LAMBDA { pass(in_place); });
  } else if constexpr (one_pass) {
    pass(in_place);
  } else {
    // Every pair of blocks of three coordinates.
    for (Index high = 1; high == 1 || 3 * high < n; ++high) {
      for (Index low = 0; low < high; ++low) {
        pass([&](Index i) {
          return static_cast<int>(i / 3 == low ? i % 3 : i / 3 == high ? 3 + i % 3 : -1);
        });
      }
    }
  }
}

}  // namespace odestep::detail
