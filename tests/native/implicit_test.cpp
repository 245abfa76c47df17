// The implicit methods as the benchmarks build them. Each size fills the registers in its own way.
#include <vector>

#include "support/stiff_problems.hpp"

namespace test {
namespace {

/// y' = s' - A (g(y) - g(s)), with g(x) = x + x^3 / 3, which is solved by s_i = sin(t + i). The
/// rows' rates run from 1 to 1e6, so that the slow ones keep the errors of the fast ones.
struct Tracking {
  struct Entry {
    int row, column;
    double value;
  };
  int size;
  std::vector<Entry> entries;

  /// Each row has entries this far from its diagonal.
  Tracking(int n, const std::vector<int>& offsets) : size(n) {
    Random random(static_cast<unsigned>(n));
    for (int i = 0; i < n; ++i) {
      const double rate = std::pow(1e6, static_cast<double>(i) / (n - 1));
      entries.push_back({i, i, rate});
      for (const int offset : offsets) {
        const double value = rate * random.between(-1, 1) / static_cast<double>(offsets.size());
        if (i + offset >= 0 && i + offset < n) entries.push_back({i, i + offset, value / 2});
      }
    }
  }

  template <class T, int N>
  void operator()(const T& t, const ode::Vec<T, N>& y, ode::Vec<T, N>& dydt) const {
    const auto g = [](const T& x) { return x + x * x * x / 3; };
    ode::Vec<T, N> gap = y;
    for (int i = 0; i < size; ++i) {
      const auto s = ode::math::sincos(t + i);
      gap[i] = g(y[i]) - g(s.sin);
      dydt[i] = s.cos;
    }
    for (const Entry& entry : entries) dydt[entry.row] -= entry.value * gap[entry.column];
  }

  Vector exact(double t) const {
    return Vector::NullaryExpr(size, [t](ode::Index i) { return std::sin(t + double(i)); });
  }
};

Tracking dense_tracking(int n) {
  std::vector<int> offsets;
  for (int k = 1; k < n; ++k) offsets.insert(offsets.end(), {-k, k});
  return {n, offsets};
}

template <int N, class Method>
void check_tracking(const Tracking& problem, const auto& model, Method method) {
  const ode::Vec<double, N> start = problem.exact(0);
  const ode::Options options = ode::is_adaptive<Method> ? ode::Options{.rtol = 1e-8, .atol = 1e-8}
                                                        : ode::Options{.step = 1e-3};
  const auto run = ode::solve(ode::smooth(model), {0, 2}, start, method, options);
  INFO("size " << problem.size << ": " << run.message());
  CHECK(run.ok());
  CHECK(distance(run.y, problem.exact(2)) < (ode::is_adaptive<Method> ? 1e-7 : 1e-6));
  // A wrong Jacobian or a wrong solve may still converge, but not in so few steps.
  if (ode::is_adaptive<Method>) CHECK(run.stats.steps + run.stats.rejected < 300);
}

template <int N>
void check_plain_tracking(auto method) {
  check_tracking<N>(dense_tracking(N), dense_tracking(N), method);
}

template <int N>
void check_generic_tracking(auto method) {
  check_tracking<N>(dense_tracking(N), ode::generic(dense_tracking(N)), method);
}

template <int N>
void check_stiff_benchmark(const auto& model, const Published& known, auto method) {
  const ode::Vec<double, N> start = known.start;
  known.check(ode::solve(ode::generic(model), {0, known.end}, start, method, known.options()));
}

TEST_CASE("native: the stiff benchmarks reach their published values") {
  check_stiff_benchmark<2>(VanDerPol{}, van_der_pol_case, ode::Radau5{});
  check_stiff_benchmark<3>(Robertson{}, robertson_case, ode::Rodas5P{});
  check_stiff_benchmark<8>(Hires{}, hires_case, ode::Radau5{});
}

TEST_CASE("native: implicit methods follow a closed form at small fixed sizes") {
  check_plain_tracking<4>(ode::Trapezoid{});
  check_plain_tracking<5>(ode::Radau5{});
  check_generic_tracking<12>(ode::Rodas5P{});
}

TEST_CASE("native: implicit methods follow a closed form with tridiagonal and sparse matrices") {
  for (const Tracking& problem :
       {Tracking(37, {-1, 1}), Tracking(64, {-1, 1}), Tracking(45, {-7, -1, 2, 11})}) {
    check_tracking<ode::Dynamic>(problem, problem, ode::Radau5{});
    check_tracking<ode::Dynamic>(problem, ode::generic(problem), ode::Rodas5P{});
  }
}

TEST_CASE("native: Newmark turns a stiff chain's mode by 2 atan(omega h / 2) a step") {
  const ode::Index n = 101;
  const Vector shape = Vector::NullaryExpr(
      n, [](ode::Index i) { return std::sin(pi * static_cast<double>(i + 1) / (n + 1)); });
  const double omega = 2e3 * std::sin(pi / (2 * (n + 1)));
  const auto run = ode::solve(ode::Chain<>{1, 1e6}, {0, 1}, ode::state(shape, 0 * shape),
                              ode::Newmark{}, {.step = 0.01});
  CHECK(distance(run.y.head(n), std::cos(200 * std::atan(omega * 0.005)) * shape) < 1e-9);
}

}  // namespace
}  // namespace test
