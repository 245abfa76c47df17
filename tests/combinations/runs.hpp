// Makes a Case of a method, a form, a state and a use.
#pragma once

#include <cstddef>
#include <odestep/ensemble.hpp>
#include <string>
#include <type_traits>
#include <vector>

#include "cases.hpp"
#include "forms.hpp"
#include "methods.hpp"

namespace combinations {

template <class State>
inline constexpr bool is_complex = Eigen::NumTraits<typename State::Scalar>::IsComplex;

template <class State>
State start_of(Number amplitude) {
  using T = typename State::Scalar;
  State y(4);
  if constexpr (is_complex<State>) {
    y[0] = T(amplitude);
  } else {
    y[0] = T(amplitude.real());
  }
  y[1] = y[0] + y[0];
  y[2] = T(1);
  y[3] = T(2);
  return y;
}

template <class State>
auto bounce() {
  const auto gap = [](const auto& t, const auto& y) {
    if constexpr (is_complex<State>) {
      return 2 * (y[0].real() - t) - 1;
    } else {
      return 2 * (y[0] - t) - 1;
    }
  };
  return ode::event(ode::generic(gap), ode::Crossing::falling, [](const auto&, auto& y) {
    y[2] = Real<State>(2) - y[2];
    y[3] = Real<State>(4) - y[3];
  });
}

template <class Vector>
Point point_of(long double t, const Vector& y) {
  return {t, {Number(y[0]), Number(y[1]), Number(y[2]), Number(y[3])}};
}

template <class State>
Trace trace_of(Number amplitude, const ode::Result<State>& run) {
  Trace trace{amplitude, run.ok() ? "" : run.message(), {point_of(run.t, run.y)}};
  for (const auto& event : run.events) trace.events.push_back(point_of(event.t, event.y));
  return trace;
}

inline ode::Options options_of(const Task& task) {
  if (task.step > 0) return {.step = task.step};
  return {.rtol = task.tolerance, .atol = task.tolerance};
}

template <class Method, class Form, class State, Use How>
std::vector<Trace> run_case(const Task& task) {
  const auto run_with = [&](const auto&... event) {
    const auto model = Form::template make<State>();
    std::vector<State> starts;
    for (const Number amplitude : task.amplitudes) starts.push_back(start_of<State>(amplitude));
    std::vector<Trace> traces;
    if constexpr (is_ensemble(How)) {
      for (const auto& run : ode::solve_ensemble(model, {0, end_time}, starts, Method{},
                                                 options_of(task), {.threads = 2}, event...))
        traces.push_back(trace_of(task.amplitudes.at(traces.size()), run));
    } else {
      ode::Samples<typename State::Scalar> samples(task.times);
      Trace& trace = traces.emplace_back(
          trace_of(task.amplitudes[0], ode::solve(model, {0, end_time}, starts[0], Method{},
                                                  options_of(task), event..., samples)));
      for (const auto& [t, y] : samples)
        trace.points.insert(trace.points.end() - 1, point_of(t, y));
    }
    return traces;
  };
  if constexpr (has_event(How)) {
    return run_with(bounce<State>());
  } else {
    return run_with();
  }
}

template <class Method, class Form, class State, Use How>
void add_case(const std::string& name) {
  cases().push_back({name + ", " + use_names[static_cast<std::size_t>(How)], How,
                     ode::order_of<Method>, ode::is_adaptive<Method>, is_complex<State>,
                     std::is_same_v<Real<State>, float>, run_case<Method, Form, State, How>});
}

/// Every use, unless the combination is refused.
template <class Method, class Form, class State>
void add_accepted_cases(const std::string& name) {
  using namespace ode::detail;
  using Model = decltype(Form::template make<State>());
  if constexpr (find_misuse(facts_of<Model, State>, needs_of<Method>) == Misuse::none) {
    add_case<Method, Form, State, Use::dense>(name);
    add_case<Method, Form, State, Use::events>(name);
    add_case<Method, Form, State, Use::ensemble>(name);
    add_case<Method, Form, State, Use::ensemble_events>(name);
  }
}

template <class Form, class State>
void add_every_method() {
  for_each_method([]<class Method>(const std::string& name, Method) {
    add_accepted_cases<Method, Form, State>(name);
    if constexpr (!ode::is_adaptive<Method>) {
      add_accepted_cases<ode::StepDoubling<Method>, Form, State>("StepDoubling of " + name);
    } else if constexpr (!ode::detail::fixes_multistep<ode::FixedStep<Method>>) {
      add_accepted_cases<ode::FixedStep<Method>, Form, State>("FixedStep of " + name);
    }
  });
}

}  // namespace combinations
