// The interpreter, the machine code and the emitted C++ against plain doubles.
#include "compile/random_expressions.hpp"
#include "support/back_ends.hpp"

namespace test {
namespace {

constexpr double unit_roundoff = std::numeric_limits<double>::epsilon();

template <class Model, class T>
ode::Vec<T> rows_of(const Model& model, const T& t, const ode::Vec<T>& y) {
  ode::Vec<T> out = y;
  model(t, y, out);
  return out;
}

Vector emitted_rows(int index, double t, const Vector& y) {
  Vector out = y;
  emitted(index)(t, y.data(), out.data());
  return out;
}

/// With y in one lane, among neighbours that are ordinary or not.
template <int Lanes>
Vector rows_in_a_lane(const auto& model, double t, const Vector& y, int lane, double neighbours) {
  using Packed = ode::Pack<double, Lanes>;
  ode::Vec<Packed> packed(y.size());
  for (ode::Index i = 0; i < y.size(); ++i)
    packed[i] = Packed::generate([&](int k) { return k == lane % Lanes ? y[i] : neighbours + k; });
  return rows_of(model, Packed(t), packed).unaryExpr([&](const Packed& x) {
    return x[lane % Lanes];
  });
}

bool agrees(double got, double right, double ulps) {
  if (std::isnan(right)) return std::isnan(got);
  if (right == 0 || std::isinf(right))
    return got == right && std::signbit(got) == std::signbit(right);
  return std::abs(got - right) <= ulps * std::max(unit_roundoff * std::abs(right),
                                                  std::numeric_limits<double>::denorm_min());
}

/// Checks every operation at (a, b, c), and returns how many were wrong.
int wrong_operations(const auto& fast, double a, double b, double c, int lane) {
  Vector y = Vector::Zero(operation_count);
  y.head(3) << a, b, c;
  const Vector right = rows_of(EachOperation{}, 0.0, y);
  int wrong = 0;
  for (const Vector& got :
       {rows_of(fast, 0.0, y), rows_in_a_lane<16>(fast, 0, y, lane, 0.3), emitted_rows(0, 0, y)}) {
    for (int k = 0; k < operation_count; ++k) {
      // A power's own condition is its exponent.
      const double ulps = k == 26 ? 4 + std::fmin(std::abs(b), 1e3) / 8 : 4;
      // A product that underflows has lost digits before it is inverted.
      const bool is_extreme =
          k == 30 && (right[k] > 1e307 || right[k] < 1e-307) && a > 0 && std::isfinite(a);
      if (is_extreme ? got[k] > 1e307 || got[k] < 1e-307 : agrees(got[k], right[k], ulps)) continue;
      UNSCOPED_INFO("operation " << k << " of " << a << ", " << b << ": " << got[k] << " for "
                                 << right[k] << ", off by " << got[k] / right[k] - 1);
      ++wrong;
    }
  }
  return wrong;
}

TEST_CASE("each operation agrees with doubles at special values") {
  std::vector<double> values{not_a_number};
  for (const double x : {0.0,   5e-324, 1e-310,  1e-300,  1e-17, 0.5,  1 - unit_roundoff / 2,
                         1.0,   pi / 2, 2.0,     3.0,     pi,    40.5, 705.0,
                         709.9, 711.0,  745.0,   1e5,     1e12,  2e12, 0x1p53,
                         1e22,  1e200,  1.7e308, infinity}) {
    values.insert(values.end(), {x, -x});
  }
  for_each_back_end([&](InstructionSet set) {
    const auto fast = ode::compile(EachOperation{}, Vector(Vector::Ones(operation_count)));
    REQUIRE(fast.native() == (set != InstructionSet::none));
    int lane = 0;
    for (const double a : values) {
      int wrong = 0;
      for (const double b : values) {
        ++lane;
        wrong += wrong_operations(fast, a, b, values[lane % values.size()], lane);
      }
      CHECK(wrong == 0);
    }
  });
}

TEST_CASE("each operation is within four ulp over its range") {
  for_each_back_end([](InstructionSet set) {
    const auto fast = ode::compile(EachOperation{}, Vector(Vector::Ones(operation_count)));
    Random random(17);
    int wrong = 0;
    for (int trial = 0; trial < (set == InstructionSet::none ? 100 : 6000) && wrong < 5; ++trial) {
      const double reach = std::array{1.0, 3.0, 12.0, 300.0}[trial % 4];
      const auto number = [&] {
        return random.between(-1, 1) * std::pow(10, random.between(-reach, reach));
      };
      wrong += wrong_operations(fast, number(), number(), number(), trial);
    }
    CHECK(wrong == 0);
  });
}

/// The values of duals, and then their slopes.
Vector with_slopes(const auto& model, double t, const Vector& y) {
  using Number = ode::Dual<double, 4>;
  ode::Vec<Number> x(3);
  for (int i = 0; i < 3; ++i) x[i] = Number::variable(y[i], i);
  const ode::Vec<Number> rows = rows_of(model, Number::variable(t, 3), x);
  Vector all(15);
  for (int i = 0; i < 15; ++i) all[i] = i < 3 ? rows[i].value : rows[i % 3].slopes[i / 3 - 1];
  return all;
}

/// The same from the graph of the Jacobian.
Vector with_exact_jacobian(const auto& fast, double t, const Vector& y) {
  const auto& jacobian = fast.compiled()->jacobian(false);
  Vector all = Vector::Zero(15);
  all.head(3) = rows_of(fast, t, y);
  std::vector<double> entries(jacobian.places.size());
  const std::array<const double*, 3> in{&t, nullptr, y.data()};
  const std::array out{entries.data(), &all[12]};
  jacobian.kernel(in.data(), out.data());
  for (std::size_t k = 0; k < entries.size(); ++k)
    all[3 + jacobian.places[k].first + 3 * jacobian.places[k].second] = entries[k];
  return all;
}

/// What rounding may do to each value and slope. It is NaN where that is not small.
Vector rounding_allowance(RandomExpression expression, double t, const Vector& y, Random& random) {
  const Vector right = with_slopes(expression, t, y);
  Vector spread = Vector::Zero(15);
  expression.disturbance = 1e-12;
  for (int trial = 0; trial < 6; ++trial) {
    expression.signs =
        trial % 2 == 0 ? static_cast<std::uint64_t>(random.between(0, 1.8e19)) : ~expression.signs;
    const Vector moved = with_slopes(expression, t, y);
    for (int i = 0; i < 15; ++i) spread[i] = worse(spread[i], std::abs(moved[i] - right[i]));
  }
  for (int i = 0; i < 15; ++i) {
    // A slope may be the small difference of terms like the row's others.
    const double size = i < 3 ? std::abs(right[i]) : 1 + right(Eigen::seq(i % 3, 14, 3)).norm();
    spread[i] =
        spread[i] <= 1e-8 * size ? spread[i] / 10 + 64 * unit_roundoff * size : not_a_number;
  }
  return spread;
}

TEST_CASE("random expressions and their derivatives agree with doubles and duals") {
  for_each_back_end([](InstructionSet) {
    Random random(5);
    int compared = 0;
    for (int seed = 0; seed < expression_count; ++seed) {
      INFO("seed " << seed);
      const RandomExpression expression(seed);
      const auto fast = ode::compile(expression, Vector(Vector::Ones(3)));
      REQUIRE(fast.ok());
      for (int trial = 0; trial < 3; ++trial) {
        const double t = random.between(0, 2);
        const Vector y = random.vector(3, trial == 0 ? 0 : -2, trial == 0 ? 1 : 2);
        const Vector right = with_slopes(expression, t, y);
        const Vector allowed = rounding_allowance(expression, t, y, random);
        for (const Vector& got :
             {rows_of(fast, t, y), rows_in_a_lane<2>(fast, t, y, seed, 1),
              rows_in_a_lane<4>(fast, t, y, seed, 1), rows_in_a_lane<32>(fast, t, y, seed, 1),
              emitted_rows(1 + seed, t, y), with_slopes(fast, t, y),
              with_exact_jacobian(fast, t, y)}) {
          for (ode::Index i = 0; i < got.size(); ++i) {
            if (!std::isfinite(allowed[i])) continue;
            ++compared;
            if (!(std::abs(got[i] - right[i]) <= allowed[i]))
              FAIL_CHECK("entry " << i << " is " << got[i] << ", off by " << got[i] - right[i]);
          }
        }
      }
    }
    CHECK(compared > 25 * 3 * expression_count);
  });
}

TEST_CASE("a lane does not depend on its neighbours, however odd they are") {
  const auto fast = ode::compile(EachOperation{}, Vector(Vector::Ones(operation_count)));
  Random random(3);
  for (int lane = 0; lane < 16; ++lane) {
    const Vector y = random.vector(operation_count, 0.1, 1);
    const Vector usual = rows_in_a_lane<16>(fast, 0, y, lane, 0.5);
    for (const double odd : {1e22, infinity, not_a_number})
      CHECK(rows_in_a_lane<16>(fast, 0, y, lane, odd) == usual);
  }
}

TEST_CASE("a user's NaN times zero is still NaN") {
  const auto fast =
      ode::compile([](auto, const auto& y) { return ode::vec(0 * sqrt(y[0])); }, ode::vec(1.0));
  CHECK(std::isnan(rows_of(fast, 0.0, Vector(ode::vec(-1.0)))[0]));
}

}  // namespace
}  // namespace test
