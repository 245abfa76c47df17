// The coefficients of an explicit Runge-Kutta or Runge-Kutta-Nystrom method.
//
// A struct with a `static constexpr` member `tableau` is a method: nothing else needs writing.
#pragma once

#include <array>

#include "../../core/scalar.hpp"

namespace odestep {

/// The coefficients of an explicit Runge-Kutta or Nystrom method.
/// With k_i = f(t + c_i h, y + h sum_{j<i} a_ij k_j), a step is y + h sum_i b_i k_i.
/// Stages past `Stages` serve the interpolant only, and are computed only if it is asked for.
template <int Stages, int AllStages = Stages, int Degree = 3>
struct Tableau {
  static constexpr int stages = Stages;
  static constexpr int all_stages = AllStages;
  static constexpr int degree = Degree;

  int order = 0;
  /// The order of the weights b - e. Zero for a fixed-step method.
  int embedded_order = 0;
  long double c[AllStages]{};
  long double a[AllStages][AllStages]{};
  long double b[Stages]{};
  /// The error estimate is h sum_i e_i k_i.
  long double e[Stages]{};
  /// A second estimate of lower order, which tempers the first as in DOP853.
  long double e_low[Stages]{};
  /// y(t + s h) = y + h sum_i k_i sum_m dense[i][m] s^(m+1). Left out, it is Hermite's cubic.
  long double dense[AllStages][Degree]{};
  /// The same in the nested form of interpolant.hpp, B_m = h sum_i bends[m][i] k_i, for methods
  /// whose powers of s would cancel too many digits.
  long double bends[Degree - 1][AllStages]{};
  /// A Nystrom method gives these too. Then a and b advance only v, and with accelerations k_i the
  /// positions are q + c_i h v + h^2 sum_j aq_ij k_j and q + h v + h^2 sum_i bq_i k_i.
  long double aq[AllStages][AllStages]{};
  long double bq[Stages]{};
  /// With these the positions' error estimate is h^2 sum_i eq_i k_i, and e gives only v's. The
  /// interpolant too gives v, and q is its integral. A pair without one gets motion_fit.hpp's.
  long double eq[Stages]{};
  /// A Nystrom method for q'' = a(t, q) alone. Its stages have no velocities, so it leaves out a.
  bool separable = false;
};

namespace detail {

template <class Method>
concept HasTableau = requires {
  Method::tableau.c;
};

/// The nonzero weights of one row, with the stages that they multiply.
template <int Size>
struct Terms {
  int count = 0;
  int stage[Size]{};
  long double weight[Size]{};
};

template <int Size>
constexpr Terms<Size> nonzero_terms(const long double (&row)[Size]) {
  Terms<Size> terms;
  for (int j = 0; j < Size; ++j) {
    if (row[j] == 0) continue;
    terms.stage[terms.count] = j;
    terms.weight[terms.count++] = row[j];
  }
  return terms;
}

/// Those after the first that have no weight in the error estimate.
template <class Coefficients>
constexpr auto unweighted_stages(const Coefficients& tableau) {
  Terms<Coefficients::stages> terms{};
  for (int i = 1; tableau.embedded_order > 0 && i < tableau.stages; ++i) {
    if (tableau.e[i] == 0 && tableau.eq[i] == 0 && tableau.c[i] < 1) terms.stage[terms.count++] = i;
  }
  return terms;
}

/// Up to three that have, each at a time of its own.
template <class Coefficients>
constexpr auto last_weighted_stages(const Coefficients& tableau) {
  Terms<Coefficients::stages> terms{};
  for (int i = tableau.stages - 1; i > 0 && terms.count != 3; --i) {
    const bool is_repeat = terms.count > 0 && tableau.c[i] == tableau.c[terms.stage[0]];
    if ((tableau.e[i] != 0 || tableau.eq[i] != 0) && !is_repeat) terms.stage[terms.count++] = i;
  }
  return terms;
}

template <class Float, int Count, class Coefficients, int Size>
constexpr std::array<Float, Count> nodes_of(const Coefficients& tableau, const Terms<Size>& terms) {
  std::array<Float, Count> nodes{};
  for (int j = 0; j < Count; ++j) nodes[j] = static_cast<Float>(tableau.c[terms.stage[j]]);
  return nodes;
}

/// The largest share of a step that lies between two stages of its error estimate.
constexpr double widest_gap_between_stages(const auto& tableau) {
  const auto counts = [&](int i) { return tableau.e[i] != 0 || tableau.eq[i] != 0; };
  long double widest = 0;
  for (int i = -1; i < tableau.stages; ++i) {
    if (i >= 0 && !counts(i)) continue;
    const long double from = i < 0 ? 0 : tableau.c[i];
    long double next = 1;
    for (int j = 0; j < tableau.stages; ++j) {
      if (counts(j) && tableau.c[j] > from && tableau.c[j] < next) next = tableau.c[j];
    }
    if (next - from > widest) widest = next - from;
  }
  return static_cast<double>(widest);
}

constexpr long double sum_of(const auto& row) {
  long double sum = 0;
  for (const long double weight : row) sum += weight;
  return sum;
}

constexpr bool is_given(const auto& table) {
  int count = 0;
  for (const auto& row : table) count += nonzero_terms(row).count;
  return count > 0;
}

/// Equal as far as coefficients typed in double precision can be.
constexpr bool nearly_equal(long double x, long double y) {
  return x - y < 1e-12L && y - x < 1e-12L;
}

constexpr bool is_explicit(const auto& tableau) {
  for (int i = 0; i < tableau.all_stages; ++i) {
    for (int j = i; j < tableau.all_stages; ++j) {
      if (tableau.a[i][j] != 0 || tableau.aq[i][j] != 0) return false;
    }
  }
  return true;
}

constexpr bool rows_sum_to_c(const auto& tableau) {
  if (tableau.separable) return true;
  for (int i = 0; i < tableau.all_stages; ++i) {
    if (!nearly_equal(sum_of(tableau.a[i]), tableau.c[i])) return false;
  }
  return true;
}

/// The order conditions that y' = t^p imposes on b, or with `twice` that q'' = t^p does on bq. They
/// are not all, but catch most slips of the pen.
constexpr bool integrates_powers(const auto& tableau, bool twice = false) {
  for (int p = 0; p < tableau.order - (twice ? 1 : 0); ++p) {
    long double moment = 0;
    for (int i = 0; i < tableau.stages; ++i) {
      long double term = twice ? tableau.bq[i] : tableau.b[i];
      for (int power = 0; power < p; ++power) term *= tableau.c[i];
      moment += term;
    }
    if (!nearly_equal(moment, 1.0L / ((p + 1) * (twice ? p + 2 : 1)))) return false;
  }
  return twice || tableau.order > 0;
}

constexpr bool dense_ends_at_b(const auto& tableau) {
  for (int i = 0; i < tableau.all_stages; ++i) {
    if (!nearly_equal(sum_of(tableau.dense[i]), i < tableau.stages ? tableau.b[i] : 0))
      return false;
  }
  return true;
}

/// The stage that is f at the step's end, and so the next step's first; one past the last if none.
constexpr int find_end_stage(const auto& tableau) {
  for (int i = 1; i < tableau.all_stages; ++i) {
    bool same = tableau.c[i] == 1;
    for (int j = 0; j < tableau.all_stages; ++j) {
      const bool in_step = j < tableau.stages;
      same = same && (tableau.separable || tableau.a[i][j] == (in_step ? tableau.b[j] : 0)) &&
             tableau.aq[i][j] == (in_step ? tableau.bq[j] : 0);
    }
    if (same) return i;
  }
  return tableau.all_stages;
}

/// A coefficient for the multiprecision type T. A long double would round 1/6.
template <class T>
struct Fraction {
  long double rounded;
  long long numerator = 0;
  long long denominator = 0;  ///< Zero if the coefficient is no simple fraction.

  /// The first convergent of x's continued fraction that rounds to x, as a long double or a double.
  constexpr explicit Fraction(long double x) : rounded(x) {
    std::array<long long, 2> p{0, 1};  // the last two convergents p / q
    std::array<long long, 2> q{1, 0};
    const long double size = x < 0 ? -x : x;
    for (long double rest = size; rest < 1e9L && q[1] < 1'000'000;) {
      const auto whole = static_cast<long long>(rest);
      p = {p[1], whole * p[1] + p[0]};
      q = {q[1], whole * q[1] + q[0]};
      const long double quotient = static_cast<long double>(p[1]) / q[1];
      if (q[1] < 1'000'000 && (quotient == size || static_cast<double>(quotient) == size)) {
        numerator = x < 0 ? -p[1] : p[1];
        denominator = q[1];
      }
      if (denominator != 0 || rest == whole) return;
      rest = 1 / (rest - whole);
    }
  }

  friend T operator*(const Fraction& a, const T& x) {
    if (a.denominator == 0) return x * a.rounded;
    return x * a.numerator / a.denominator;
  }
  friend T operator*(const T& x, const Fraction& a) { return a * x; }
};

template <class Float>
using Coefficient = std::conditional_t<Multiprecision<Float>, Fraction<Float>, Float>;

/// Whether all its coefficients are simple fractions. The other kinds of dense output than
/// Hermite's are worked out in long double.
constexpr bool is_rational(const auto& tableau) {
  bool exact = !is_given(tableau.dense) && !is_given(tableau.bends) && !tableau.separable &&
               nonzero_terms(tableau.eq).count == 0;
  const auto check = [&](const auto&... rows) {
    for (const auto& terms : {nonzero_terms(rows)...}) {
      for (const long double x : terms.weight)
        exact = exact && Fraction<long double>(x).denominator != 0;
    }
  };
  check(tableau.b, tableau.bq, tableau.e, tableau.e_low);
  for (int i = 0; i < tableau.all_stages; ++i) check(tableau.c, tableau.a[i], tableau.aq[i]);
  return exact;
}

/// Row m of `bends`, from `dense` if that is the form given.
template <int Stages, int AllStages, int Degree>
constexpr Terms<AllStages> dense_row(const Tableau<Stages, AllStages, Degree>& tableau, int m) {
  if (is_given(tableau.bends)) return nonzero_terms(tableau.bends[m]);
  long double row[AllStages]{};
  for (int i = 0; i < AllStages; ++i) {
    // Peel the nesting: take off the value at 1 and divide by 1 - s, then the value at 0 and by s.
    std::array<long double, Degree + 1> p{};
    for (int power = 0; power < Degree; ++power) p[power] = tableau.dense[i][power];
    for (int level = 0; level <= m + 1; ++level) {
      const bool at_one = level % 2 == 0;
      long double tail = 0;
      for (int power = Degree; power >= 0; --power) {
        const long double coefficient = p[power];
        p[power] = at_one ? -tail : tail;
        tail = at_one ? tail + coefficient : coefficient;
      }
      row[i] = tail;
    }
  }
  return nonzero_terms(row);
}

}  // namespace detail
}  // namespace odestep
