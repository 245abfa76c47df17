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
namespace detail::spectral {

inline constexpr Index max_modes = 400;
/// For a method that takes mechanical models only, where the modes are coupled.
inline constexpr Index max_coupled_coordinates = 24;

inline constexpr Failure too_large{
    Status::too_large,
    "stability analysis takes a state of at most 400 components, or 400 coordinates if the "
    "damping does not couple the modes"};

/// A Jacobian, split into the blocks that a method's step leaves apart.
struct Splitting {
  Vec<Real> units;
  Matrix J;  ///< In those units.
  std::vector<Block> blocks;
  std::vector<Block> oscillations;  ///< With the model's growth taken out.
  std::vector<std::complex<double>> eigenvalues;
};

inline Failure check_input(const Mat<double>& J, const ErasedMethod& method) {
  if (method.refusal != nullptr) return refuse(method.refusal);
  if (J.size() == 0 || J.rows() != J.cols()) return refuse("the Jacobian is empty or not square");
  if (J.rows() > 2 * max_modes) return too_large;
  if (J.allFinite()) return {};
  return {
      Status::non_finite,
      "the Jacobian is not finite: the model has no slope here, or its mass matrix is singular"};
}

/// `accuracy` bounds the relative error of the Jacobian's entries.
template <class T>
Failure split(const Mat<T>& jacobian, const ErasedMethod& method, T accuracy, Splitting& result) {
  if (const Failure failure = check_input(jacobian, method)) return failure;
  Matrix J = jacobian.template cast<Real>();
  const Vec<Real> units = state_units(J);
  J = in_units(J, units);
  const bool mechanical = is_mechanical_form(J);
  if (method.mechanical_only && !mechanical) {
    return refuse("this method needs a mechanical model, whose state is (q, v)");
  }
  if (method.separable_only && depends_on_velocity(J, accuracy)) return refuse(needs_no_damping);

  CleanEigenvalues spectrum;
  std::vector<Block> blocks;
  for (const Mode& mode : mechanical ? uncoupled_modes(J, accuracy) : std::vector<Mode>{}) {
    for (const Complex root : mode.roots()) spectrum.values.push_back(root);
    if (method.mechanical_only) blocks.push_back(mode.block());
  }
  const bool is_whole = spectrum.values.empty() && method.mechanical_only;
  if (is_whole && J.rows() > 2 * max_coupled_coordinates) {
    return {Status::too_large,
            "the modes are coupled, so this method's stability analysis takes at most 24 "
            "coordinates"};
  }
  if (spectrum.values.empty() && J.rows() > max_modes) return too_large;
  if (spectrum.values.empty()) spectrum = clean_eigenvalues(J, accuracy);
  if (spectrum.values.empty()) {
    return {Status::not_converged, "the Jacobian's eigenvalues did not converge"};
  }
  if (is_whole) blocks.push_back(whole(J, spectrum));

  result = {units, J, blocks, {}, {}};
  for (const Complex value : spectrum.values) {
    result.eigenvalues.emplace_back(static_cast<double>(value.real()) + 0.0,  // no negative zero
                                    static_cast<double>(value.imag()) + 0.0);
    if (!method.mechanical_only && value.imag() >= 0) result.blocks.push_back(complex_block(value));
    // In a block that grows, an oscillation's instability could pass for that growth.
    if (value.imag() > 0 && (value.real() > 0 || (is_whole && blocks[0].growing > 0))) {
      const Real decay = method.separable_only ? 0 : std::min(value.real(), Real(0));
      result.oscillations.push_back(block_at(method, {decay, value.imag()}));
    }
  }
  const auto rank = [](auto z) { return std::array{std::abs(z), z.imag(), z.real()}; };
  std::sort(result.eigenvalues.begin(), result.eigenvalues.end(),
            [&](auto a, auto b) { return rank(a) > rank(b); });
  return {};
}

}  // namespace detail::spectral

/// What a method's steps do to a linearised model.
/// After a failure every number is NaN, and every list or matrix empty.
class Stability : public Finding {
  using Real = detail::spectral::Real;

 public:
  /// The largest eigenvalue problem: a state's size, or half of it if the modes are uncoupled.
  static constexpr Index most_modes = detail::spectral::max_modes;

  /// @private
  explicit Stability(detail::Failure failure) : Finding{failure.status, failure.reason} {}

  /// @private
  Stability(const Mat<double>& J, const Amplifier& method, double accuracy)
      : method_(erase_type(method)) {
    const detail::Failure failure = detail::spectral::split(J, method_, accuracy, model_);
    if (failure) *this = Stability(failure);
  }

  /// Of J, fastest first. A part that is within J's accuracy of zero is zero.
  const std::vector<std::complex<double>>& eigenvalues() const { return model_.eigenvalues; }

  /// The largest real part of an eigenvalue. If it is positive, the model itself grows.
  double growth_rate() const {
    double rate = ok() ? model_.eigenvalues.front().real() : no_value;
    for (const auto value : model_.eigenvalues) rate = std::max(rate, value.real());
    return rate;
  }

  /// What one step multiplies the state by, and after it any acceleration that the method carries.
  Mat<double> amplification(double h) const {
    if (!accepts(h)) return {};
    const Mat<Real> step = method_.step(model_.J, h);
    // An acceleration that is carried has the unit of its position.
    const Vec<Real> back = model_.units.cwiseInverse().replicate<2, 1>().head(step.rows());
    return detail::in_units(step, back).cast<double>();
  }

  /// Of the amplification matrix. It is infinite if the step has no solution.
  double spectral_radius(double h) const {
    if (!accepts(h)) return no_value;
    Real largest = 0;
    for (const auto& block : model_.blocks) {
      largest = std::max(largest, detail::spectral::radius(amplify(method_, block, h)));
    }
    return static_cast<double>(largest);
  }

  /// Up to this step, the method makes no mode grow. It is infinite if there is no limit, and 0 if
  /// no step is short enough. The model's own growth is set aside: a mode that grows counts only
  /// for its oscillation, if it has one.
  double critical_step() const {
    if (!ok()) return no_value;
    std::vector<detail::spectral::Block> blocks = model_.blocks;
    blocks.insert(blocks.end(), model_.oscillations.begin(), model_.oscillations.end());
    return static_cast<double>(detail::spectral::critical_step<Real>(method_, std::move(blocks)));
  }

 private:
  static constexpr double no_value = std::numeric_limits<double>::quiet_NaN();

  bool accepts(double h) const { return ok() && h > 0 && std::isfinite(h); }

  detail::spectral::ErasedMethod method_;
  detail::spectral::Splitting model_;
};

/// What the method's steps do to a linear model.
/// For y' = J y. A method for mechanical models needs J = [0 I; -K -C], and one for separable
/// models C = 0.
inline Stability stability(const Mat<double>& J, const Amplifier& method) {
  return {J, method, 256 * detail::epsilon<double>};
}

/// For a model of any form, linearised at time t and state y.
template <class Model, detail::EigenVector State>
Stability stability(Model model, detail::Arithmetic auto t, const State& y,
                    const Amplifier& method) {
  using namespace detail;
  using T = ScalarOf<State>;
  if (const Failure failure = check_model(model, LayoutOf<Model, VecOf<State>>(y.size())))
    return Stability(failure);
  if (y.size() > 2 * Stability::most_modes) return Stability(spectral::too_large);
  constexpr bool exact = source_of<Model, VecOf<State>> != Source::differences;
  const double accuracy = exact ? 256 * std::max(double(epsilon<T>), epsilon<double>)
                                : 32 * double(epsilon<T> / difference_share<T>);
  return {jacobian(std::move(model), t, y).template cast<double>(), method, accuracy};
}

}  // namespace odestep
