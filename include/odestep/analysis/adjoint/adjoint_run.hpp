// A gradient by the adjoint method: one run forward, and then back from the end to the start,
// stretch by stretch. This is compiled once for each method, whatever the model and the loss.
#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <type_traits>
#include <vector>

#include "../sensitivity/tangent_run.hpp"
#include "backward_run.hpp"
#include "recorded_flow.hpp"

namespace odestep::detail {

struct AnyLoss {
  bool is_parametric;
  bool is_of_samples;
  /// The term of sample k, or the loss of the end state.
  std::function<Expression(std::size_t k, const Expression& t, const Vec<Expression>& y,
                           const Vec<Expression>& p)>
      term;
};

struct AdjointProblem {
  const AdjointEquations& equations;
  bool is_smooth;
  const AnyEvents& events;
  const AnyLoss& loss;
  Span span;
  Vec<double> y0;
  Vec<double> p;
  const Times& times;
};

template <class Method, bool HasEvents>
class AdjointRun {
  using Vector = Vec<double>;

 public:
  /// The tape's first inputs are p.
  AdjointRun(const AdjointProblem& problem, Tape& tape, const Method& method,
             const Options& options)
      : problem_(problem),
        method_(method),
        options_(options),
        settings_(options, n_, method),
        events_(tape, problem.events, problem.p.size()),
        flow_(problem.equations, problem.p, events_, problem.is_smooth) {}

  double loss = 0;
  Vector by_p;  ///< Without the events' share, which is on the tape.
  Vector by_y0;
  double magnification = 0;  ///< By how much the gradient's error may exceed that of the steps.
  /// The components of y0 in which the model's derivative is infinite.
  std::vector<Index> singular_starts;

  double rtol() const { return settings_.refusal ? 1 : settings_.scale.rtol.minCoeff(); }

  Result<Vector> solve() {
    if (const Failure failure = check_input()) return not_run(failure, t0_, problem_.y0);
    trajectory_.checkpoints.push_back({t0_, problem_.y0});
    Result<Vector> result = run_forward({t0_, problem_.y0}, t1_);
    if (const Failure failure = events_.failure())
      static_cast<Outcome<double>&>(result) = {failure.status, failure.reason, result.t};
    if (!result.ok()) return result;

    flow_.stop_watching();
    find_singular_starts();
    backward_.may_be_stiff = stats_.jacobians > 0 || !singular_starts.empty();
    if (const Failure failure = run_backward(result.t, result.y))
      static_cast<Outcome<double>&>(result) = {failure.status, failure.reason, t_};
    result.stats = stats_;
    return result;
  }

 private:
  bool is_before(double a, double b) const { return t1_ < t0_ ? a > b : a < b; }
  double later(double a, double b) const { return is_before(a, b) ? b : a; }

  Failure check_input() {
    if (settings_.refusal) return settings_.refusal;
    if (!isfinite(t0_) || !isfinite(t1_)) return refuse("the start or end time is not finite");
    Samples<double> samples(problem_.times);
    for (const long double time : problem_.times.values) {
      const auto t = static_cast<double>(time);
      samples_.push_back(is_before(t1_, t) ? t1_ : t);
    }
    return Hooks::prepare(samples, t0_, t1_);
  }

  Result<Vector> run_forward(const Trajectory::Checkpoint& start, double end) {
    trajectory_.begin();
    if constexpr (std::is_same_v<Method, Automatic> && !HasEvents) {
      // A large system's search for stiffness would be much of a short run's work. So it waits as
      // long as a small one's does.
      if (n_ > largest_small_state && !flow_.may_jump) {
        Options brief = options_;
        brief.max_steps = min(options_.max_steps.value_or(32), 32.0L);
        Result<Vector> first = run_forward(Dop853{}, brief, start, end);
        if (first.ok()) return first;
        return run_forward(method_, options_, {first.t, first.y}, end);
      }
    }
    return run_forward(method_, options_, start, end);
  }

  template <class Named>
  Result<Vector> run_forward(const Named& method, const Options& options,
                             const Trajectory::Checkpoint& start, double end) {
    // A span of the whole run's length makes it see the same narrow features.
    const Span span{start.t, start.t == t0_ ? t1_ : start.t + (t1_ - t0_)};
    TangentRun<double, Named, HasEvents> run(flow_, span, start.y, method, options, settings_.scale,
                                             settings_.floored);
    const auto keep = [&](const auto& step) { trajectory_(step); };
    const Outcome<double> outcome = run.advance_to(end, keep);
    step_ = trajectory_.last();
    stats_ += run.stats();
    const auto fired = run.events();
    return {outcome, run.z, stats_, {fired.begin(), fired.end()}};
  }

  void find_singular_starts() {
    const Vector ones = Vector::Ones(n_ + problem_.equations.parameters());
    Vector rates = ones;
    problem_.equations.adjoint({t0_, problem_.y0.data(), problem_.p.data()}, ones.data(),
                               rates.data());
    for (Index i = 0; i < n_; ++i) {
      if (!isfinite(rates[i])) singular_starts.push_back(i);
    }
  }

  Failure run_backward(double end, const Vector& y) {
    t_ = end;
    z_.setZero(n_ + problem_.equations.parameters());
    by_p.setZero(problem_.p.size());
    while (!samples_.empty() && is_before(end, samples_.back())) samples_.pop_back();
    if (!problem_.loss.is_of_samples) {
      if (const Failure failure = add_term(0, y)) return failure;
    }
    while (true) {
      if (const Failure failure = pass_events()) return failure;
      if (t_ == t0_) break;
      if (const Failure failure = find_step()) return failure;
      if (is_at_sample()) {
        if (const Failure failure = add_samples(state_now())) return failure;
      }
      if (const Failure failure = pass_stretch()) return failure;
    }
    if (const Failure failure = add_samples(problem_.y0)) return failure;
    by_y0 = z_.head(n_);
    magnification = backward_.cancellation.factor(by_y0, flow_.slope(t0_, problem_.y0));
    by_p.head(z_.size() - n_) += z_.tail(z_.size() - n_);
    return {};
  }

  Failure pass_events() {
    margin_ = 0;
    while (!events_.instants.empty() && events_.instants.back().t == t_) {
      margin_ = events_.instants.back().passage.nudge;
      if (const Failure failure = events_.pass_back(z_.head(n_), by_time_)) return failure;
    }
    return {};
  }

  /// Finds the step that leads to the present time, and takes it again if it is no longer kept.
  Failure find_step() {
    while (step_ >= trajectory_.first() && !is_before(trajectory_.start_of(step_), t_)) --step_;
    if (step_ >= trajectory_.first()) return {};
    auto& checkpoints = trajectory_.checkpoints;
    while (!is_before(checkpoints.back().t, t_)) checkpoints.pop_back();
    Trajectory::Checkpoint start = checkpoints.back();
    if (!events_.instants.empty() && !is_before(events_.instants.back().t, start.t))
      start = {events_.instants.back().t, events_.instants.back().y};
    const Result<Vector> again = run_forward(start, t_);
    return again.ok() ? Failure{} : Failure{again.status, again.reason};
  }

  Vector state_now() {
    const double start = trajectory_.start_of(step_);
    Vector y(n_);
    trajectory_.interpolate(step_, (t_ - start) / (trajectory_.end_of(step_) - start), y);
    return y;
  }

  bool is_at_sample() const { return !samples_.empty() && samples_.back() == t_; }

  Failure add_samples(const Vector& y) {
    while (is_at_sample()) {
      samples_.pop_back();
      if (const Failure failure = add_term(samples_.size(), y)) return failure;
    }
    return {};
  }

  Failure add_term(std::size_t k, const Vector& y) {
    Tape tape;
    const Expression t = tape.input(t_);
    const Vec<Expression> state = tape.inputs(y);
    const Vec<Expression> p = tape.inputs(problem_.loss.is_parametric ? problem_.p : Vector());
    const Expression term = Tape::checked(problem_.loss.term(k, t, state, p));
    if (tape.failure()) return tape.failure();
    if (!isfinite(term.sample())) return {Status::non_finite, "the loss is NaN or infinite"};
    const Vector slopes = tape.slopes(term, 0, 1 + n_ + p.size());
    if (!all_finite(slopes))
      return {Status::not_differentiable, "the loss has no finite derivative here"};
    loss += term.sample();
    backward_.cancellation.add_loss();
    if (!problem_.loss.is_of_samples) by_time_ = slopes[0];
    z_.head(n_) += slopes.segment(1, n_);
    by_p.head(p.size()) += slopes.tail(p.size());
    return {};
  }

  /// Up to the next time at which the adjoint or the model jumps.
  Stretch next_stretch() const {
    double to = trajectory_.start_of(trajectory_.first());
    if (!samples_.empty()) to = later(to, samples_.back());
    if (!events_.instants.empty()) to = later(to, events_.instants.back().t);
    to = settings_.interval(t_, to).end;
    const bool nears_singular = to == t0_ && !singular_starts.empty();
    if (nears_singular && step_ > 0) to = trajectory_.end_of(0);
    Index first = step_;
    while (is_before(to, trajectory_.start_of(first))) {
      // It also ends before a step that its clock would resolve badly.
      const double end = trajectory_.start_of(first);
      if (abs(end - trajectory_.start_of(first - 1)) < 0x1p-20 * abs(t_ - end)) {
        to = end;
      } else {
        --first;
      }
    }
    return {
        t_, to, step_, first, min(margin_, 0x1p-32 * abs(t_ - to)), nears_singular && to == t0_};
  }

  Failure pass_stretch() {
    if (!all_finite(z_)) return slope_infinite;
    const Stretch stretch = next_stretch();
    AdjointSystem system(problem_.equations, problem_.p, trajectory_, stretch);
    const Outcome<double> outcome = backward_.advance(system, z_, stats_);
    t_ = outcome.ok() ? stretch.to : system.origin + outcome.t;
    if (outcome.ok()) return {};
    if (system.fault) return system.fault;
    // The equations are linear, so only their coefficients can stop them.
    const bool is_stuck =
        outcome.status == Status::non_finite || outcome.status == Status::step_too_small;
    return is_stuck ? slope_infinite : Failure{outcome.status, outcome.reason};
  }

  const AdjointProblem& problem_;
  Index n_ = problem_.y0.size();
  double t0_ = static_cast<double>(problem_.span.t0);
  double t1_ = static_cast<double>(problem_.span.t1);
  const Method& method_;
  const Options& options_;
  Settings<Vector> settings_;
  TapedEvents events_;
  RecordedFlow flow_;
  Trajectory trajectory_ =
      problem_.loss.is_of_samples || !problem_.is_smooth
          ? Trajectory(0, n_)
          : Trajectory(problem_.equations.first_read(), problem_.equations.count_read());
  BackwardRun<Method> backward_{method_,    options_,  rtol(),
                                problem_.p, t1_ - t0_, problem_.is_smooth};
  Stats stats_;

  // Where the backward run stands.
  double t_ = 0;
  Index step_ = 0;
  Vector z_;
  std::vector<double> samples_;  ///< The times that it has yet to reach.
  double by_time_ = 0;           ///< The loss's derivative in the end time.
  double margin_ = 0;
};

}  // namespace odestep::detail
