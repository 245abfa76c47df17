// Integrates the adjoint back along kept steps, over a stretch in which it does not jump.
//
// Each stretch has a clock of its own, which starts at zero. A stiff adjoint begins with a
// transient that the forward clock, late in a run, could not resolve. Only a stretch that ends
// where the model's derivative is infinite has its zero there instead.
#pragma once

#include <algorithm>
#include <type_traits>
#include <utility>

#include "../../solve/integrator.hpp"
#include "adjoint_equations.hpp"
#include "cancellation.hpp"
#include "trajectory.hpp"

namespace odestep::detail {

/// From the time `from` in the step `last`, back to the time `to` in the step `first`.
struct Stretch {
  double from;
  double to;
  Index last;
  Index first;
  double margin;  ///< The model is not evaluated this near to `from`, where it may have jumped.
  bool ends_singular;
};

/// The adjoint equations on a stretch's clock s.
class AdjointSystem {
 public:
  AdjointSystem(const AdjointEquations& adjoint, const Vec<double>& p, Trajectory& trajectory,
                const Stretch& stretch)
      : equations(adjoint),
        origin(stretch.ends_singular ? stretch.to : stretch.from),
        y(Vec<double>::Zero(adjoint.size())),
        p_(p),
        trajectory_(trajectory),
        stretch_(stretch),
        step_(stretch.last) {}

  const AdjointEquations& equations;
  double origin;  ///< The time at which s is zero.
  Vec<double> y;  ///< At the last point, in the components that are kept.
  Failure fault;

  AdjointEquations::Point at(double s) {
    s = direction_ *
        std::clamp(direction_ * s, direction_ * end(), direction_ * start() - stretch_.margin);
    if (s != s_) {
      s_ = s;
      find_step(s);
      const double h = trajectory_.end_of(step_) - trajectory_.start_of(step_);
      trajectory_.interpolate(step_, (s - start_of(step_)) / h, y);
    }
    const double t = max(min(origin + s, latest_), earliest_);
    return {t, y.data(), p_.data()};
  }

  /// How far a step from s may go. To the adjoint y(t) is given, so nothing else would keep it
  /// from passing over a short impact that the forward run has had to resolve.
  double reach_from(double s) {
    find_step(s);
    const Index k = step_ - 3;
    return k > stretch_.first ? start_of(k) : end();
  }

  /// After a step of this length to s.
  void watch(Cancellation& cancellation, double s, double length, const Vec<double>& z) {
    find_step(s);
    const double h = abs(trajectory_.end_of(step_) - trajectory_.start_of(step_));
    cancellation.add(z.head(y.size()), trajectory_.change_in(step_), h, length);
  }

  double start() const { return stretch_.from - origin; }
  double end() const { return stretch_.to - origin; }

  Index forward_steps() const { return stretch_.last - stretch_.first + 1; }
  /// Of the forward run, where the stretch starts. Its last step may have been cut short.
  double usual_step() const {
    const auto length = [&](Index k) {
      return abs(trajectory_.end_of(k) - trajectory_.start_of(k));
    };
    return max(length(stretch_.last), length(max(stretch_.last - 1, stretch_.first)));
  }

  void rates(double s, const Vec<double>& z, Vec<double>& dzds) {
    equations.adjoint(at(s), z.data(), dzds.data());
    // An infinite rate at one instant may have a finite integral, which error control then finds.
    if (stretch_.ends_singular && s == 0) {
      for (double& rate : dzds) rate = isfinite(rate) ? rate : 0;
    }
  }

 private:
  double start_of(Index k) const { return trajectory_.start_of(k) - origin; }

  void find_step(double s) {
    while (step_ < stretch_.last && direction_ * (s - start_of(step_ + 1)) > 0) ++step_;
    while (step_ > stretch_.first && direction_ * (s - start_of(step_)) <= 0) --step_;
  }

  const Vec<double>& p_;
  Trajectory& trajectory_;
  Stretch stretch_;
  Index step_;
  double direction_ = stretch_.from > stretch_.to ? 1 : -1;  ///< Of the forward run.
  // The ends may be declared jumps, of which the stretch sees only its own side.
  double earliest_ = nextafter(min(stretch_.from, stretch_.to), max(stretch_.from, stretch_.to));
  double latest_ = nextafter(max(stretch_.from, stretch_.to), min(stretch_.from, stretch_.to));
  double s_ = not_a_number<double>();
};

struct AdjointModel {
  AdjointSystem* system;
  bool is_smooth;

  bool stands_for_smooth() const { return is_smooth; }
  /// The rest of z are quadratures.
  Index components_read() const { return system->equations.size(); }

  void operator()(double s, const Vec<double>& z, Vec<double>& dzds) const {
    system->rates(s, z, dzds);
  }
  SparseMatrix<double> jacobian(double s, const Vec<double>&) const {
    return system->equations.jacobian(system->at(s), system->fault);
  }
};

template <class Method>
class BackwardRun {
 public:
  /// `span` is the length of the forward run's, with its sign.
  BackwardRun(const Method& method, Options options, double rtol, const Vec<double>& p, double span,
              bool smooth)
      : method_(method),
        options_(std::move(options)),
        shares_((p.array() == 0).select(0, 256 * epsilon<double> / p.array().abs())),
        rtol_(rtol),
        span_(span),
        is_smooth_(smooth) {
    // The adjoint has units of its own, so it always gets floors in place of an atol.
    options_.rtol = rtol;
    options_.atol = {};
    options_.discontinuities = {};
  }

  /// The adjoint has the model's eigenvalues, so it is seldom stiff unless the forward run was.
  bool may_be_stiff = true;
  Cancellation cancellation;

  /// Takes z over the system's stretch. The outcome's time is on the stretch's clock.
  Outcome<double> advance(AdjointSystem& system, Vec<double>& z, Stats& stats) {
    if constexpr (std::is_same_v<Method, Automatic>) {
      // That spares each stretch the search for stiffness, and for a first step.
      if (!may_be_stiff) {
        Options options = options_;
        options.step = system.usual_step() / 2;  // less, since much of z starts from zero
        options.max_steps = 256 + 8 * system.forward_steps();
        const Outcome<double> outcome = advance(Dop853{}, options, system, z, stats);
        if (outcome.ok()) return outcome;
        may_be_stiff = true;
      }
    }
    return advance(method_, options_, system, z, stats);
  }

 private:
  /// After a failure z is as it was.
  template <class Named>
  Outcome<double> advance(const Named& method, const Options& options, AdjointSystem& system,
                          Vec<double>& z, Stats& stats) {
    Integrator<AdjointModel, Vec<double>, Named> run({&system, is_smooth_}, system.start(), z,
                                                     method, options);
    Internals::set_span(run, system.start() - span_, is_smooth_);
    const Index n = system.equations.size();
    const Index m = system.equations.parameters();
    Vec<double> peaks = Vec<double>::Zero(m);
    double reached = system.start();
    const auto after_step = [&](double s, const Vec<double>& now) {
      system.watch(cancellation, s, abs(s - std::exchange(reached, s)), now);
      // A rate of mu may be all that is left of terms that cancel. It need not be followed below
      // the rounding of the loss, over the size of its parameter.
      const double loss = now.head(n).cwiseProduct(system.y).cwiseAbs().sum();
      // As a sum, it also keeps the errors that it has had at its peak.
      peaks = peaks.cwiseMax(now.tail(m).cwiseAbs());
      for (Index j = 0; j < m; ++j)
        Internals::raise_floor(run, n + j, max(loss * shares_[j], rtol_ * peaks[j]));
      return Action::stop;
    };
    Outcome<double> outcome;
    while (outcome.ok() && run.t() != system.end())
      outcome = run.resume_to(system.reach_from(run.t()), after_step);
    stats += run.stats();
    if (outcome.ok()) {
      z = run.y();
    } else if (run.y().cwiseAbs().maxCoeff() > 1e280) {
      system.fault = {Status::non_finite, "the gradient overflows"};
    }
    return outcome;
  }

  const Method& method_;
  Options options_;
  Vec<double> shares_;
  double rtol_;
  double span_;
  bool is_smooth_;
};

}  // namespace odestep::detail
