// Where the energy of a yielding structure has gone. Each term is found by itself, so that their
// balance is a check of the run.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "../../model/linear.hpp"
#include "hysteretic_spring.hpp"
#include "step_peaks.hpp"

namespace odestep {

/// The energies at the end of a run. Under a ground motion they are relative to the ground.
struct EnergyBalance {
  double initial = 0;     ///< Kinetic and strain energy at the start.
  double input = 0;       ///< The work of the load.
  double kinetic = 0;     ///< v^T M v / 2.
  double strain = 0;      ///< q^T K q / 2, and force^2 / 2k of each spring.
  double damped = 0;      ///< The work done on C.
  double hysteretic = 0;  ///< The work done on the springs, less their gain of strain energy.

  /// What the method has added, or if negative taken away.
  double error() const { return kinetic + strain + damped + hysteretic - initial - input; }
};

namespace detail {

struct QuadratureNode {
  double s, weight;
};

/// Gauss and Legendre's rule on [0, 1].
inline constexpr std::array<QuadratureNode, 5> five_point_rule{
    {{0.046910077030668004, 0.11846344252809454},
     {0.23076534494715845, 0.23931433524968324},
     {0.5, 64.0 / 225},
     {0.76923465505284155, 0.23931433524968324},
     {0.95308992296933200, 0.11846344252809454}}};

inline double strain_energy(const HystereticSpring& spring, double d) {
  const double force = spring.trial(d).force;
  return force * (force / spring.stiffness()) / 2;
}

/// Over a move straight from the committed deformation to d.
inline double hysteretic_energy(const HystereticSpring& spring, double d) {
  const auto gain = [&](double from, double to) {
    if (from == to) return 0.0;
    double mean = 0;
    for (const auto [s, weight] : five_point_rule)
      mean += weight * spring.trial(from + s * (to - from)).force;
    return mean * (to - from) - (strain_energy(spring, to) - strain_energy(spring, from));
  };
  const ElasticRange range = spring.elastic_range();
  const double corner = std::min(std::max(d, range.low), range.high);
  return gain(spring.deformation(), corner) + gain(corner, d);
}

/// x^T A z.
inline double bilinear_form(const SparseMatrix<double>& A, const double* x, const double* z) {
  double sum = 0;
  for (Index i = 0; i < A.rows(); ++i) sum += x[i] * A.row_times(i, z);
  return sum;
}

/// Adds up the terms that belong to the linear part of a structure.
template <class Load>
class EnergyIntegrals {
 public:
  explicit EnergyIntegrals(const Linear<double, Load>& structure)
      : structure_(structure), load_(structure.size()), move_(load_), velocity_(load_) {}

  /// Sets the terms that depend on the state alone.
  void measure(const Vec<double>& y, const std::vector<HystereticSpring>& springs,
               EnergyBalance& energy) const {
    const double* const v = y.data() + structure_.size();
    energy.kinetic = bilinear_form(structure_.mass, v, v) / 2;
    energy.strain = bilinear_form(structure_.matrices()->stiffness, y.data(), y.data()) / 2;
    for (const HystereticSpring& spring : springs)
      energy.strain += strain_energy(spring, spring.deformation(y));
  }

  /// Along the dense output.
  void add_by_quadrature(const DenseStep& step, EnergyBalance& energy) {
    const Index n = structure_.size();
    for (const auto [s, weight] : five_point_rule) {
      for (Index i = 0; i < n; ++i) {
        velocity_[i] = step.component(n + i, s);
        move_[i] = weight * (step.t1 - step.t0) * velocity_[i];
      }
      energy.input += work_of_load(step.time_at(s));
      energy.damped += work_on_damping();
    }
  }

  /// As Newmark's method sees them, also in modes that its step does not resolve.
  void add_by_trapezoid(const DenseStep& step, EnergyBalance& energy) {
    const Index n = structure_.size();
    for (Index i = 0; i < n; ++i) {
      velocity_[i] = (step.y0[n + i] + step.y1[n + i]) / 2;
      move_[i] = step.y1[i] - step.y0[i];
    }
    // The load may jump at either end.
    energy.input += work_of_load(std::nextafter(step.t0, step.t1)) / 2;
    energy.input += work_of_load(std::nextafter(step.t1, step.t0)) / 2;
    energy.damped += work_on_damping();
  }

 private:
  double work_of_load(double t) {
    if (!structure_.load_at(t, load_)) return std::nan("");
    double work = 0;
    for (Index i = 0; i < load_.size(); ++i) work += load_[i] * move_[i];
    return work;
  }

  double work_on_damping() const {
    return bilinear_form(structure_.matrices()->damping, move_.data(), velocity_.data());
  }

  const Linear<double, Load>& structure_;
  Vec<double> load_, move_, velocity_;
};

}  // namespace detail
}  // namespace odestep
