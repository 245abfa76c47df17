// Phases whose models and states hold dual numbers, so that code which chains runs can be
// differentiated as it stands. No model may read the time, and an event must end each phase: the
// tangents are then those at the event, and the shift in time does not matter.
#pragma once

#include <tuple>

#include "../../solve/phases.hpp"
#include "carry.hpp"
#include "dual_flow.hpp"

namespace odestep::detail {

template <class Method>
class DualPhases : public Phases<Method> {
 public:
  using Phases<Method>::Phases;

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
      const auto phase = [&](Span span, const Method& method, const Options& options) {
        const Vec<T> ones = Vec<T>::Ones(Flow::lanes);
        return carry<true, T>(flow, span, z0, method, options, {ones, ones}, {});
      };
      const auto carried = this->template next<Carried<T>>(z0, phase);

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
};

}  // namespace odestep::detail
