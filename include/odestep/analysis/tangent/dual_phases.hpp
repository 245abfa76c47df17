// Phases whose models and states hold dual numbers, so that code which chains runs can be
// differentiated as it stands. No model may read the time, and an event must end each phase: the
// tangents are then those at the event, and the shift in time does not matter.
#pragma once

#include <tuple>
#include <utility>

#include "carry.hpp"
#include "dual_flow.hpp"

namespace odestep::detail {

template <class Method>
class DualPhases {
 public:
  DualPhases(Span span, const Method& method, Options options)
      : end_(span.t1), method_(method), options_(std::move(options)) {
    outcome_.t = span.t0;
  }

  /// Observers are not called.
  template <class Model, class Number, int Size, class... Extras>
  Result<Vec<Number, Size>> run(const Model& model, const Vec<Number, Size>& y0,
                                const Extras&... extras) {
    using T = FloatOf<Number>;
    using Duals = Vec<Number, Size>;
    const auto with_events = [&]<class... Events>(const Events&... events) {
      using Flow = DualFlow<ExactEquations<Model, Duals>, Duals, Events...>;
      Flow flow(Size, Flow::lanes);
      flow.add_passes([&](Index) { flow.add_pass(model, {}, events...); });
      Vec<T> z0(Size * (1 + Flow::lanes));
      Flow::store(y0.data(), Size, 0, z0);
      const Carried<T> carried = follow(flow, z0);

      Result<Duals> result{{carried}, y0, carried.stats};
      flow.load(carried.y, 0, result.y);
      for (const auto& record : carried.events) {
        result.events.push_back({record.t, y0, record.index, record.crossing, record.action});
        flow.load(record.y, 0, result.events.back().y);
      }
      return result;
    };
    return std::apply(with_events, pick<true>(extras...));
  }

  void fail(Status cause, const char* why) { outcome_ = {cause, why, t()}; }

  bool ok() const { return outcome_.ok(); }
  Status status() const { return outcome_.status; }
  const char* reason() const { return outcome_.reason; }
  long double t() const { return outcome_.t; }
  const Stats& stats() const { return stats_; }

 private:
  /// All phases share one `max_steps`.
  template <class T>
  Carried<T> follow(Flow<T>& flow, const Vec<T>& z0) {
    const auto used = static_cast<long double>(stats_.steps + stats_.rejected);
    Options options = options_;
    options.max_steps = options_.max_steps.value_or(default_max_steps(is_adaptive<Method>)) - used;
    if (used > 0 && *options.max_steps < 1) {
      fail(out_of_steps.status, out_of_steps.reason);
      return {{{status(), reason(), static_cast<T>(t())}, z0, {}}};
    }
    Carried<T> carried = carry<true, T>(flow, {t(), end_}, z0, method_, options, {}, {});
    outcome_ = {carried.status, carried.reason, carried.t};
    stats_ += carried.stats;
    return carried;
  }

  long double end_;
  Method method_;
  Options options_;
  Outcome<long double> outcome_;
  Stats stats_;
};

}  // namespace odestep::detail
