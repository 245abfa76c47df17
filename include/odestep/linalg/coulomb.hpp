// Forces x at contacts with Coulomb friction, whose rates are w = W x + b. Each contact has three
// rows: its normal, and two tangents.
//
//   x_n >= 0,  w_n >= 0,  x_n w_n = 0;     |x_t| <= mu x_n,  and x_t = -mu x_n w_t / |w_t| if w_t
//   != 0.
//
// Alart and Curnier write these as equations, x = (the allowed forces nearest to x - w), which
// Newton's method solves. Redundant contacts make W singular, so each solve has W + rho I about the
// last one's result: a proximal-point iteration, whose rho falls while it succeeds.
#pragma once

#include <array>
#include <limits>
#include <type_traits>
#include <vector>

#include "gram_schmidt.hpp"

namespace odestep::detail {

template <class T>
struct CoulombContact {
  T friction;
  bool has_gap = true;  ///< Otherwise its normal force is 1.
  bool slides = false;  ///< In this direction, whatever w_t is.
  std::array<T, 2> direction{T(0), T(0)};
};

template <class T>
struct CoulombProblem {
  std::vector<CoulombContact<T>> contacts;
  std::vector<T> coupling;    ///< W, row by row.
  std::vector<T> offsets;     ///< b.
  std::vector<double> sizes;  ///< Of the terms of b, which tell its rounding.

  Index size() const { return std::ssize(offsets); }

  void find_rates(const std::vector<T>& x, std::vector<T>& w) const {
    w = offsets;
    for (Index i = 0; i < size(); ++i) w[i] += dot(&coupling[i * size()], x.data(), size());
  }

  /// W and b of these contacts alone, whose laws are left to add.
  CoulombProblem part(const std::vector<Index>& members) const {
    CoulombProblem result;
    const auto row = [&](Index i) { return 3 * members[i / 3] + i % 3; };
    for (Index i = 0; i < 3 * std::ssize(members); ++i) {
      result.offsets.push_back(offsets[row(i)]);
      result.sizes.push_back(sizes[row(i)]);
      for (Index j = 0; j < 3 * std::ssize(members); ++j)
        result.coupling.push_back(coupling[row(i) * size() + row(j)]);
    }
    return result;
  }

  /// The forces of such a part, with zeros for the other contacts.
  std::vector<T> whole(const std::vector<Index>& members, const std::vector<T>& x) const {
    std::vector<T> all(size(), T(0));
    for (Index i = 0; i < std::ssize(x); ++i) all[3 * members[i / 3] + i % 3] = x[i];
    return all;
  }

  /// For the unknowns x_i units_i, in numbers of the type U.
  template <class U>
  CoulombProblem<U> scaled(const std::vector<double>& units) const {
    const auto take = [](const T& x) -> U {
      if constexpr (std::is_same_v<U, T>) return x;
      return value_of(x);
    };
    CoulombProblem<U> result;
    for (Index i = 0; i < size(); ++i) {
      result.offsets.push_back(take(offsets[i]) / units[i]);
      result.sizes.push_back(sizes[i] / units[i]);
      for (Index j = 0; j < size(); ++j)
        result.coupling.push_back(take(coupling[i * size() + j]) / (units[i] * units[j]));
    }
    for (Index n = 0; n < size(); n += 3) {
      const auto& [friction, has_gap, slides, direction] = contacts[n / 3];
      result.contacts.push_back({take(friction) * (units[n + 1] / units[n]),
                                 has_gap,
                                 slides,
                                 {take(direction[0]), take(direction[1])}});
    }
    return result;
  }

  /// Of Alart and Curnier's equations.
  void find_residuals(const std::vector<T>& x, const std::vector<T>& w, std::vector<T>& out) const {
    out.resize(size());
    for (Index n = 0; n < size(); n += 3) {
      const CoulombContact<T>& contact = contacts[n / 3];
      out[n] = !contact.has_gap ? x[n] - 1.0 : value_of(x[n]) > value_of(w[n]) ? w[n] : x[n];
      const T radius = value_of(x[n]) > 0 ? contact.friction * x[n] : T(0);
      const std::array<T, 2> trial{x[n + 1] - w[n + 1], x[n + 2] - w[n + 2]};
      const T square = trial[0] * trial[0] + trial[1] * trial[1];
      const bool sticks = value_of(square) < value_of(radius * radius);
      for (int k = 0; k < 2; ++k) {
        T& residual = out[n + 1 + k];
        if (contact.slides) {
          residual = x[n + 1 + k] + radius * contact.direction[k];
        } else if (sticks) {
          residual = w[n + 1 + k];
        } else {
          residual =
              x[n + 1 + k] - (value_of(square) > 0 ? radius * trial[k] / sqrt(square) : T(0));
        }
      }
    }
  }
};

class CoulombSolver {
 public:
  /// Returns whether it has found a solution. Where there are several, it starts from no force.
  template <class T>
  bool solve(const CoulombProblem<T>& problem, std::vector<T>& forces) {
    find_units(problem);
    problem_ = problem.template scaled<double>(units_);
    const bool is_solved = iterate();
    forces.assign(x_.begin(), x_.end());
    if constexpr (!std::is_same_v<T, double>) {
      if (is_solved) add_derivatives(problem.template scaled<T>(units_), forces);
    }
    for (Index i = 0; i < problem.size(); ++i) forces[i] /= units_[i];
    return is_solved;
  }

  /// How far the rate of this row may be from the law.
  double uncertainty(Index row) const { return error_ * units_[row]; }

 private:
  static constexpr int most_rounds = 150;
  static constexpr int most_newton_steps = 12;
  static constexpr double least_rho = 1e-11;

  static double length(const std::vector<double>& x) {
    return sqrt(dot(x.data(), x.data(), std::ssize(x)));
  }

  /// They make W's diagonal about 1.
  void find_units(const auto& problem) {
    const Index size = problem.size();
    const auto unit = [&](Index i) {
      return sqrt(max(value_of(problem.coupling[i * size + i]), 0.0));
    };
    units_.resize(size);
    for (Index n = 0; n < size; n += 3) {
      const double tangent = max(unit(n + 1), unit(n + 2));
      units_[n] = unit(n) > 0 ? unit(n) : 1;
      units_[n + 1] = units_[n + 2] = tangent > 0 ? tangent : units_[n];
    }
  }

  bool iterate() {
    const double scale = length(problem_.sizes);
    x_.assign(problem_.size(), 0);
    for (Index n = 0; n < problem_.size(); n += 3) x_[n] = problem_.contacts[n / 3].has_gap ? 0 : 1;
    std::vector<double> best = x_;
    error_ = std::numeric_limits<double>::infinity();
    double rho = 0.125;
    for (int round = 0, stalls = 0; round < most_rounds && stalls < 8; ++round) {
      centre_ = x_;
      const double error = residual(0);
      if (error < error_ / 2) stalls = 0;
      if (error < error_) {
        error_ = error;
        best = x_;
      }
      if (!(error > 8 * epsilon<double> * scale)) break;
      if (error_ < 1e-10 * scale) ++stalls;
      if (newton(rho, 8 * epsilon<double> * scale)) {
        rho = max(rho / 16, least_rho);
      } else {
        x_ = centre_;
        rho *= 8;
      }
    }
    x_ = centre_ = best;
    return residual(0) <= 1e-9 * scale;
  }

  double residual(double rho) {
    problem_.find_rates(x_, w_);
    for (Index i = 0; i < problem_.size(); ++i)
      w_[i] = (w_[i] + rho * (x_[i] - centre_[i])) / (1 + rho);
    problem_.find_residuals(x_, w_, residuals_);
    return length(residuals_);
  }

  /// With a step that is halved until the residual falls.
  bool newton(double rho, double rounding) {
    const Index size = problem_.size();
    double error = residual(rho);
    const double goal = max(error / 32, rounding / (1 + rho));
    for (int steps = 0; error > goal; ++steps) {
      if (steps == most_newton_steps) return false;
      find_jacobian(rho);
      factors_.factor(size, size, jacobian_.data(), nullptr, {1e-14, size});
      step_.assign(size, 0);
      factors_.solve(residuals_.data(), step_.data());
      start_ = x_;
      // Along a curved cone a good step may raise the residual, which the next one mends.
      const double before =
          steps < most_newton_steps / 2 ? std::numeric_limits<double>::max() : error;
      error = before;
      for (int halvings = 0; !(error < before); ++halvings) {
        if (halvings == 24) return false;
        x_ = start_;
        add_multiple(x_.data(), -ldexp(1.0, -halvings), step_.data(), size);
        error = residual(rho);
      }
    }
    return true;
  }

  /// After `residual`.
  void find_jacobian(double rho) {
    const Index size = problem_.size();
    jacobian_.assign(size * size, 0);
    const auto add_rate = [&](Index row, double factor, Index of) {
      add_multiple(&jacobian_[row * size], factor / (1 + rho), &problem_.coupling[of * size], size);
      jacobian_[row * size + of] += factor * rho / (1 + rho);
    };
    for (Index n = 0; n < size; n += 3) {
      const CoulombContact<double>& contact = problem_.contacts[n / 3];
      const bool pushes = contact.has_gap && x_[n] > w_[n];
      pushes ? add_rate(n, 1, n) : static_cast<void>(jacobian_[n * size + n] = 1);

      const double friction = x_[n] > 0 || (pushes && x_[n] == 0) ? contact.friction : 0;
      const double radius = friction * x_[n];
      const std::array trial{x_[n + 1] - w_[n + 1], x_[n + 2] - w_[n + 2]};
      const double reach = hypot(trial[0], trial[1]);
      for (int k = 0; k < 2; ++k) {
        const Index row = n + 1 + k;
        if (!contact.slides && reach < radius) {
          add_rate(row, 1, row);
          continue;
        }
        jacobian_[row * size + row] = 1;
        if (contact.slides) jacobian_[row * size + n] = friction * contact.direction[k];
        if (contact.slides || reach == 0) continue;
        jacobian_[row * size + n] = -friction * trial[k] / reach;
        for (int j = 0; j < 2; ++j) {
          const double across = (j == k ? 1 : 0) - (trial[j] / reach) * (trial[k] / reach);
          jacobian_[row * size + n + 1 + j] -= radius / reach * across;
          add_rate(row, radius / reach * across, n + 1 + j);
        }
      }
    }
  }

  /// One step of Newton's method from the solution gives its derivatives.
  template <class T>
  void add_derivatives(const CoulombProblem<T>& problem, std::vector<T>& x) {
    const Index size = problem.size();
    find_jacobian(0);
    const std::vector<T> jacobian(jacobian_.begin(), jacobian_.end());
    std::vector<T> w;
    std::vector<T> residuals;
    problem.find_rates(x, w);
    problem.find_residuals(x, w, residuals);
    for (T& each : residuals) each = value_of(each) - each;
    GramSchmidt<T> factors;
    factors.factor(size, size, jacobian.data(), nullptr, {1e-10, size});
    factors.solve(residuals.data(), x.data());
  }

  CoulombProblem<double> problem_;
  std::vector<double> units_;
  std::vector<double> x_, w_, centre_, start_, step_, residuals_, jacobian_;
  GramSchmidt<double> factors_;
  double error_ = 0;
};

}  // namespace odestep::detail
