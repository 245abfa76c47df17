// Puts the library's Integrator, with one method, behind the Session interface.
#pragma once

#include <algorithm>
#include <memory>
#include <odestep/solve/integrator.hpp>
#include <odestep/solve/output/energy_monitor.hpp>

#include "scenario/equations.hpp"
#include "scenario/methods.hpp"
#include "scenario/options.hpp"
#include "scenario/session_model.hpp"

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
    y0 = state_of(step.y0);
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

// A step that has ended on an event, whose action then changes the integrator's state.
class KeptStep final : public Step {
 public:
  KeptStep(const Step& step, std::span<const odestep::Vec<double>> dense)
      : Step(step),
        start_(y0.begin(), y0.end()),
        end_(y1.begin(), y1.end()),
        dense_(dense.begin(), dense.end()),
        buffer_(end_) {
    y0 = start_;
    y1 = end_;
  }

  State at(double t) override {
    if (t == t1) return y1;
    for (std::size_t i = 0; i < buffer_.size(); ++i) {
      const auto coefficient = [&](int m) { return dense_[m][static_cast<odestep::Index>(i)]; };
      buffer_[i] = odestep::detail::interpolate((t - t0) / (t1 - t0), y0[i], y1[i],
                                                static_cast<int>(dense_.size()), coefficient);
    }
    return buffer_;
  }

 private:
  Numbers start_;
  Numbers end_;
  std::vector<odestep::Vec<double>> dense_;
  Numbers buffer_;
};

// All that does not depend on the method's type.
class SessionBase : public Session {
 public:
  Step* last_step() final { return last_step_.get(); }

 protected:
  // Without a margin the monitor watches a constant, which spares a second instantiation.
  struct WatchedEnergy {
    const Model* model;

    double operator()(double t, const odestep::Vec<double>& y) const {
      return model != nullptr ? model->energy(t, state_of(y)) : 0.0;
    }
  };

  SessionBase(Model& model, const Settings& settings)
      : equations_(model.equations()),
        end_(*settings.t),
        monitor_(settings.energy_margin.value_or(1), {settings.energy_margin ? &model : nullptr}) {
    equations_.first_fault = {};
  }

  // Returns whether the run goes on.
  bool show(Step& step, Observer& observer) {
    step.has_jumped =
        !before_action_.empty() &&
        !std::equal(before_action_.begin(), before_action_.end(), step.y0.begin(), step.y0.end());
    before_action_.clear();
    if (step.is_interrupted) before_action_.assign(step.y1.begin(), step.y1.end());
    return observer.see(step);
  }

  Outcome outcome_of(const odestep::Outcome<double>& result, const odestep::Vec<double>& y,
                     const odestep::Stats& stats,
                     std::span<const odestep::EventRecord<odestep::Vec<double>>> events) {
    using odestep::Status;
    events_ += std::ssize(events);
    const bool stops =
        result.ok() && std::any_of(events.begin(), events.end(), [](const auto& event) {
          return event.action == odestep::Action::stop;
        });
    odestep::detail::Failure cause{stops ? Status::ok : result.status, result.reason};
    // The solver sees only NaN where the model behind the interface knows the cause.
    if (cause.status == Status::non_finite && equations_.first_fault)
      cause = equations_.first_fault;
    // A run that has moved has a last good state to show.
    const bool is_refused_late = cause.status == Status::invalid_input && stats.steps > 0;
    return {.ending = is_refused_late ? Ending::failed : ending_of(cause.status),
            .status = odestep::name(cause.status),
            .cause = cause.reason,
            .t = result.t,
            .y = Numbers(y.data(), y.data() + y.size()),
            .steps = stats.steps,
            .rejected = stats.rejected,
            .evaluations = stats.evaluations,
            .jacobians = stats.jacobians,
            .factorisations = stats.factorisations,
            .events = events_,
            .stopped_by_event = stops};
  }

  Equations& equations_;
  double end_;
  odestep::EnergyMonitor<WatchedEnergy> monitor_;
  odestep::Vec<double> buffer_;
  std::unique_ptr<Step> last_step_;

 private:
  Numbers before_action_;
  std::int64_t events_ = 0;
};

template <class Stepper>
class ErasedSession final : public SessionBase {
  using Form = SessionModel<odestep::needs_second_order<Stepper>>;
  using Internals = odestep::detail::Internals;

 public:
  ErasedSession(Model& model, const Numbers& y0, const Stepper& stepper, const Settings& settings)
      : SessionBase(model, settings),
        integrator_(Form(&equations_), 0.0, to_vector<double>(y0), stepper, options_of(settings)) {
    // No model of the catalogue has a pulse or a wall.
    Internals::set_span(integrator_, end_, /*is_smooth=*/equations_.parsed == nullptr);
  }

  Outcome advance(Observer& observer) override {
    last_step_.reset();
    // A stored scenario of the catalogue keeps its steps.
    Internals::set_observers_read_ends(integrator_,
                                       equations_.parsed != nullptr && !observer.looks_inside());
    const auto see = [&]<class LibraryStep>(const LibraryStep& step) {
      ErasedStep<const LibraryStep&> erased(step, buffer_);
      erased.is_interrupted = Internals::is_interrupted(integrator_);
      const bool goes_on = show(erased, observer);
      const bool is_last = !goes_on || step.t1 == end_;
      if (is_last && erased.is_interrupted) {
        last_step_ = std::make_unique<KeptStep>(erased, step.dense());
      } else if (is_last) {
        // The copy refers to the integrator, which stands still until the next advance().
        last_step_ = std::make_unique<ErasedStep<LibraryStep>>(step, buffer_);
      }
      return goes_on ? odestep::Action::resume : odestep::Action::stop;
    };
    const auto result = integrator_.resume_to(end_, monitor_, see);
    if (!result.ok()) last_step_.reset();
    Outcome outcome =
        outcome_of(result, integrator_.y(), integrator_.stats(), integrator_.events());
    outcome.mode_changes = integrator_.model().mode_changes();
    return outcome;
  }

 private:
  odestep::Integrator<Form, odestep::Vec<double>, Stepper> integrator_;
};

}  // namespace scenario
