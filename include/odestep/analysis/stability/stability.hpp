// The stability of a method on a linearised model, found by running the method's own stepper.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <utility>
#include <vector>

#include "../../equations/jacobian/jacobian.hpp"
#include "../finding.hpp"
#include "critical_step.hpp"

namespace odestep {
namespace detail::amplifying {

struct Analysis;

inline constexpr Failure too_large{
    Status::too_large,
    "stability analysis takes a state of at most 400 components, or 400 coordinates if the "
    "damping does not couple the modes"};

}  // namespace detail::amplifying

/// What a method's steps do to a linearised model.
/// After a failure every number is NaN, and every list or matrix empty.
class Stability : public Finding {
  using Real = detail::amplifying::Real;
  using Matrix = detail::amplifying::Matrix;

 public:
  /// The largest eigenvalue problem: a state's size, or half of it if the modes are uncoupled.
  static constexpr Index most_modes = 400;

  /// Of J, fastest first. A part that is within J's accuracy of zero is zero.
  const std::vector<std::complex<double>>& eigenvalues() const { return eigenvalues_; }

  /// The largest real part of an eigenvalue. If it is positive, the model itself grows.
  double growth_rate() const {
    double rate = ok() ? eigenvalues_.front().real() : nothing;
    for (const auto value : eigenvalues_) rate = std::max(rate, value.real());
    return rate;
  }

  /// What one step multiplies the state by, and after it any acceleration that the method carries.
  Mat<double> amplification(double h) const {
    if (!accepts(h)) return {};
    const Matrix step = method_.step(J_, h);
    // An acceleration that is carried has the unit of its position.
    const Vec<Real> back = units_.cwiseInverse().replicate<2, 1>().head(step.rows());
    return detail::in_units(step, back).cast<double>();
  }

  /// Of the amplification matrix. It is infinite if the step has no solution.
  double spectral_radius(double h) const {
    if (!accepts(h)) return nothing;
    Real largest = 0;
    for (const auto& block : blocks_) {
      largest = std::max(largest, detail::amplifying::radius(amplify(method_, block, h)));
    }
    return static_cast<double>(largest);
  }

  /// Up to this step, the method makes no mode grow. It is infinite if there is no limit, and 0 if
  /// no step is short enough. The model's own growth is set aside: a mode that grows counts only
  /// for its oscillation, if it has one.
  double critical_step() const {
    if (!ok()) return nothing;
    std::vector<detail::amplifying::Block> blocks = blocks_;
    blocks.insert(blocks.end(), oscillations_.begin(), oscillations_.end());
    return static_cast<double>(detail::amplifying::critical_step(method_, std::move(blocks)));
  }

 private:
  friend struct detail::amplifying::Analysis;

  /// For a method that takes mechanical models only, where the modes are coupled.
  static constexpr Index most_coupled_coordinates = 24;
  static constexpr double nothing = std::numeric_limits<double>::quiet_NaN();

  Stability(detail::Failure failure, detail::amplifying::Scheme method)
      : Finding(failure ? Finding{failure.status, failure.reason} : Finding{}),
        method_(std::move(method)) {}

  bool accepts(double h) const { return ok() && h > 0 && std::isfinite(h); }

  detail::Failure check(const Mat<double>& J) const {
    using detail::refuse;
    if (method_.refusal != nullptr) return refuse(method_.refusal);
    if (J.size() == 0 || J.rows() != J.cols()) return refuse("the Jacobian is empty or not square");
    if (J.rows() > 2 * most_modes) return detail::amplifying::too_large;
    if (J.allFinite()) return {};
    return {Status::non_finite,
            "the Jacobian is not finite: the model has no slope here, or its mass matrix is "
            "singular"};
  }

  detail::Failure split(const Matrix& J, Real accuracy) {
    using namespace detail::amplifying;
    const bool mechanical = is_mechanical_form(J);
    if (method_.mechanical_only && !mechanical) {
      return detail::refuse("this method needs a mechanical model, whose state is (q, v)");
    }
    if (method_.separable_only && depends_on_velocity(J, accuracy)) {
      return detail::refuse(needs_no_damping);
    }
    TrustedEigenvalues spectrum;
    for (const Mode& mode : mechanical ? uncoupled_modes(J, accuracy) : std::vector<Mode>{}) {
      for (const Complex root : mode.roots()) spectrum.values.push_back(root);
      if (method_.mechanical_only) blocks_.push_back(mode.block());
    }
    const bool is_whole = spectrum.values.empty() && method_.mechanical_only;
    if (spectrum.values.empty()) {
      if (is_whole && J.rows() > 2 * most_coupled_coordinates) {
        return {Status::too_large,
                "the modes are coupled, so this method's stability analysis takes at most 24 "
                "coordinates"};
      }
      if (J.rows() > most_modes) return too_large;
      spectrum = trusted_eigenvalues(J, accuracy);
      if (spectrum.values.empty()) {
        return {Status::not_converged, "the Jacobian's eigenvalues did not converge"};
      }
      if (is_whole) blocks_.push_back(whole(J, spectrum));
    }
    for (const Complex value : spectrum.values) {
      eigenvalues_.emplace_back(static_cast<double>(value.real()) + 0.0,  // no negative zero
                                static_cast<double>(value.imag()) + 0.0);
      if (!method_.mechanical_only && value.imag() >= 0) blocks_.push_back(spiral(value));
      // In a block that grows, an oscillation's instability could pass for that growth.
      if (value.imag() > 0 && (value.real() > 0 || (is_whole && blocks_[0].growing > 0))) {
        const Real decay = method_.separable_only ? 0 : std::min(value.real(), Real(0));
        oscillations_.push_back(block_at(method_, {decay, value.imag()}));
      }
    }
    const auto rank = [](auto z) { return std::array{std::abs(z), z.imag(), z.real()}; };
    std::sort(eigenvalues_.begin(), eigenvalues_.end(),
              [&](auto a, auto b) { return rank(a) > rank(b); });
    return {};
  }

  detail::amplifying::Scheme method_;
  Vec<Real> units_;
  Matrix J_;  // in those units
  std::vector<detail::amplifying::Block> blocks_;
  std::vector<detail::amplifying::Block> oscillations_;  // with the model's growth taken out
  std::vector<std::complex<double>> eigenvalues_;
};

namespace detail::amplifying {

/// The only way to make a Stability.
struct Analysis {
  /// `accuracy` bounds the relative error of J's entries.
  static Stability of(const Mat<double>& J, const Amplifier& method, double accuracy) {
    Stability found({}, scheme_of(method));
    Failure failure = found.check(J);
    if (failure) return refused(failure);
    found.units_ = state_units(J.cast<Real>());
    found.J_ = in_units<Real>(J.cast<Real>(), found.units_);
    failure = found.split(found.J_, accuracy);
    return failure ? refused(failure) : found;
  }

  static Stability refused(Failure failure) { return {failure, {}}; }
};

}  // namespace detail::amplifying

/// What the method's steps do to a linear model.
/// For y' = J y. A method for mechanical models needs J = [0 I; -K -C], and one for separable
/// models C = 0.
inline Stability stability(const Mat<double>& J, const Amplifier& method) {
  return detail::amplifying::Analysis::of(J, method, 256 * detail::epsilon<double>);
}

/// For a model of any form, linearised at time t and state y.
template <class Model, detail::EigenVector State>
Stability stability(Model model, detail::Arithmetic auto t, const State& y,
                    const Amplifier& method) {
  using namespace detail;
  using amplifying::Analysis;
  using T = ScalarOf<State>;
  constexpr bool mechanical = is_mechanical(form_of<Model, VecOf<State>>);
  if (const Failure failure = check_model(model, y.size(), mechanical))
    return Analysis::refused(failure);
  if (y.size() > 2 * Stability::most_modes) return Analysis::refused(amplifying::too_large);
  constexpr bool exact = source_of<Model, VecOf<State>> != Source::differences;
  const double accuracy = exact ? 256 * std::max(double(epsilon<T>), epsilon<double>)
                                : 32 * double(epsilon<T> / difference_share<T>);
  return Analysis::of(jacobian(std::move(model), t, y).template cast<double>(), method, accuracy);
}

}  // namespace odestep
