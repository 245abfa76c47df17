// Puts the library's Integrator, with one method, behind the Session interface.
#pragma once

#include <memory>
#include <odestep/solve/integrator.hpp>
#include <odestep/solve/output/energy_monitor.hpp>

#include "scenario/equations.hpp"
#include "scenario/methods.hpp"
#include "scenario/options.hpp"

namespace scenario {

inline State state_of(const odestep::Vec<double>& y) {
  return {y.data(), static_cast<std::size_t>(y.size())};
}

// `LibraryStep` is a reference while an observer looks, and a copy during a pause.
template <class LibraryStep>
class ErasedStep final : public Step {
 public:
  ErasedStep(const LibraryStep& step, odestep::Vec<double>& buffer) : step_(step), buffer_(buffer) {
    t0 = step.t0;
    t1 = step.t1;
    y1 = state_of(step.y1);
  }

  State at(double t) override {
    step_.at(t, buffer_);
    return state_of(buffer_);
  }

 private:
  LibraryStep step_;
  odestep::Vec<double>& buffer_;
};

// All that does not depend on the method's type.
class SessionBase : public Session {
 public:
  Step* last_step() final { return last_step_.get(); }

 protected:
  // Without a margin the monitor watches a constant, which spares a second instantiation.
  struct WatchedEnergy {
    const Model* model;

    double operator()(double, const odestep::Vec<double>& y) const {
      return model != nullptr ? model->energy(state_of(y)) : 0.0;
    }
  };

  SessionBase(Model& model, const Settings& settings)
      : equations_(model.equations()),
        end_(*settings.t),
        monitor_(settings.energy_margin.value_or(1), {settings.energy_margin ? &model : nullptr}) {
    equations_.first_fault = {};
  }

  Outcome outcome_of(const odestep::Outcome<double>& result, const odestep::Vec<double>& y,
                     const odestep::Stats& stats) const {
    using odestep::Status;
    odestep::detail::Failure cause{result.status, result.reason};
    // The solver sees only NaN where the model behind the interface knows the cause.
    if (cause.status == Status::non_finite && equations_.first_fault)
      cause = equations_.first_fault;
    return {.ending = ending_of(cause.status),
            .status = odestep::name(cause.status),
            .cause = cause.reason,
            .t = result.t,
            .y = Numbers(y.data(), y.data() + y.size()),
            .steps = stats.steps,
            .rejected = stats.rejected,
            .evaluations = stats.evaluations,
            .jacobians = stats.jacobians,
            .factorisations = stats.factorisations};
  }

  Equations& equations_;
  double end_;
  odestep::EnergyMonitor<WatchedEnergy> monitor_;
  odestep::Vec<double> buffer_;
  std::unique_ptr<Step> last_step_;
};

template <class Form, class Stepper>
class ErasedSession final : public SessionBase {
 public:
  ErasedSession(Model& model, const Numbers& y0, const Stepper& stepper, const Settings& settings)
      : SessionBase(model, settings),
        integrator_(Form{&equations_}, 0.0, to_vector<double>(y0), stepper, options_of(settings)) {
    odestep::detail::Internals::set_span(integrator_, end_);
  }

  Outcome advance(Observer& observer) override {
    last_step_.reset();
    const auto show = [&]<class LibraryStep>(const LibraryStep& step) {
      ErasedStep<const LibraryStep&> erased(step, buffer_);
      const bool goes_on = observer.see(erased);
      // The copy refers to the integrator, which stands still until the next advance().
      if (!goes_on || step.t1 == end_)
        last_step_ = std::make_unique<ErasedStep<LibraryStep>>(step, buffer_);
      return goes_on ? odestep::Action::resume : odestep::Action::stop;
    };
    const auto result = integrator_.resume_to(end_, monitor_, show);
    if (!result.ok()) last_step_.reset();
    return outcome_of(result, integrator_.y(), integrator_.stats());
  }

 private:
  odestep::Integrator<Form, odestep::Vec<double>, Stepper> integrator_;
};

}  // namespace scenario
