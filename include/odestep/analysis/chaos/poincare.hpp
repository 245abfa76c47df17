// Poincare sections: the points at which a motion passes a surface, or its state once a period.
#pragma once

#include <algorithm>
#include <cmath>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../core/container.hpp"
#include "../../solve/output/samples.hpp"
#include "../../solve/solve.hpp"

namespace odestep {

/// Cuts a motion at the times phase + k period, for every whole k.
struct Strobe {
  double period = 0;
  double phase = 0;
};

/// Which points `poincare` keeps.
struct SectionOptions {
  /// How long the motion has to settle. No points are kept from this first part of the span.
  double transient = 0;
};

/// A run's result, with the points of its section. After a failure, those found until then.
template <class State>
struct [[nodiscard]] Section : Result<State> {
  /// The time and the state at one cut.
  struct Point {
    detail::FloatOf<detail::ScalarOf<State>> t;
    State y;
  };

  std::vector<Point> points{};
};

namespace detail {

inline long double direction_of(Span span) { return span.t1 < span.t0 ? -1 : 1; }

/// Lists the strobe's times within a span, in the order of travel. One within rounding of an end is
/// at that end, so that a span of n periods has n + 1. Returns why the strobe is refused, or null.
inline const char* list_times(const Strobe& strobe, Span span, std::vector<long double>& times) {
  if (!(strobe.period > 0 && std::isfinite(strobe.period) && std::isfinite(strobe.phase))) {
    return "a strobe's period must be positive and finite, and its phase finite";
  }
  const long double step = direction_of(span) * strobe.period;
  const long double slack = time_slack(span.t0, span.t1) / strobe.period;
  const long double first = std::ceil((span.t0 - strobe.phase) / step - slack);
  const long double found = std::floor((span.t1 - strobe.phase) / step + slack) - first + 1;
  if (found > 1e7) return "the strobe would keep more than ten million points";
  const auto [low, high] = std::minmax(span.t0, span.t1);
  for (int i = 0; i < found; ++i)
    times.push_back(std::clamp(strobe.phase + (first + i) * step, low, high));
  return nullptr;
}

/// Moves the records of the run's first event to the points, and numbers the other events from 0.
template <class State>
void take_crossings(Section<State>& section, Span kept, long double direction) {
  for (const auto& record : section.events) {
    if (record.index == 0 && direction * (record.t - kept.t0) >= 0)
      section.points.push_back({record.t, record.y});
  }
  std::erase_if(section.events, [](const auto& record) { return record.index == 0; });
  section.events.shrink_to_fit();
  for (auto& record : section.events) --record.index;
}

}  // namespace detail

/// Solves the model, and keeps the points at which `cut` fires after the transient. The cut is an
/// event, with its direction, or a Strobe. Further events and observers are those of `solve`.
template <class Model, detail::EigenVector Start, class Method, class Cut, class... Extras>
Section<detail::VecOf<Start>> poincare(Model model, Span span, const Start& y0,
                                       const Method& method, const Options& options, const Cut& cut,
                                       const SectionOptions& section_options = {},
                                       Extras&&... extras) {
  using State = detail::VecOf<Start>;
  const auto refused = [&](const char* reason) {
    return Section<State>{detail::not_run<State>(detail::refuse(reason), span.t0, y0.matrix())};
  };
  const long double direction = detail::direction_of(span);
  if (!std::isfinite(span.t1 - span.t0)) return refused("the start or end time is not finite");
  if (!(section_options.transient >= 0 &&
        section_options.transient <= std::abs(span.t1 - span.t0))) {
    return refused("the transient must be from 0 to the length of the span");
  }
  const Span kept{span.t0 + direction * section_options.transient, span.t1};

  if constexpr (std::is_same_v<Cut, Strobe>) {
    Times times;
    if (const char* reason = detail::list_times(cut, kept, times.values)) return refused(reason);
    Samples<detail::ScalarOf<State>> samples{std::move(times)};
    Section<State> section{solve(std::move(model), span, y0, method, options, samples, extras...)};
    section.points.reserve(samples.size());
    for (const auto& sample : samples) section.points.push_back({sample.t, sample.y});
    return section;
  } else {
    constexpr bool one_event = detail::IsEvent<Cut> && !requires { cut.size(); };
    static_assert(one_event, "odestep: a section is cut by one event, or by a Strobe");
    Section<State> section{solve(std::move(model), span, y0, method, options, cut, extras...)};
    detail::take_crossings(section, kept, direction);
    return section;
  }
}

/// @private
template <class Model, detail::Container Start, class Method, class Cut, class... Extras>
Section<Vec<double>> poincare(Model, Span, const Start&, const Method&, const Options&, const Cut&,
                              const SectionOptions& = {}, Extras&&...) {
  detail::refuse_container<Start>();
  return {};
}

}  // namespace odestep
