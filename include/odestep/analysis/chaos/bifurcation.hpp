// Bifurcation diagrams: one Poincare section for each value of a model's parameters.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>
#include <vector>

#include "../../ensemble/map_reduce.hpp"
#include "../../ensemble/members.hpp"
#include "../../model/parametric.hpp"
#include "poincare.hpp"

namespace odestep {

/// How `bifurcation` starts each member, and how long it lets it settle.
struct BifurcationOptions {
  double transient = 0;  ///< As in SectionOptions, for each member.
  /// Each member starts where the one before it ended, which follows one attractor for as long as
  /// it exists. They then run on one thread. The first, and one after a failure, start as given.
  bool continuation = false;
};

namespace detail {

/// Where a continued run starts. A forced motion must be taken up at the phase at which it was
/// left, so it goes on from the last point of its section, at the first time of the next strobe.
template <class Cut>
long double restart_time(const Cut& cut, Span span) {
  if constexpr (std::is_same_v<Cut, Strobe>) {
    const long double reach = std::min<long double>(cut.period, std::abs(span.t1 - span.t0));
    std::vector<long double> times;
    list_times(cut, {span.t0, span.t0 + direction_of(span) * reach}, times);
    if (!times.empty()) return times[0];
  }
  return span.t0;
}

template <class Cut, class State>
std::optional<State> restart_state(const Section<State>& section) {
  if (!section.ok()) return {};
  if (!std::is_same_v<Cut, Strobe>) return section.y;
  return section.points.empty() ? std::optional<State>{} : section.points.back().y;
}

}  // namespace detail

/// The sections of a bifurcation diagram.
/// One section for each `Member`, on all cores. The model, the cut and any further events may be
/// `parametric`. Where the sweep ended early, the rest say why, and hold their starts.
template <class Model, detail::MemberList Members, class Method, class Cut, class... Events>
[[nodiscard]] auto bifurcation(const Model& model, Span span, const Members& members,
                               const Method& method, const Options& options, const Cut& cut,
                               const BifurcationOptions& sweep = {}, EnsembleOptions where = {},
                               const Events&... events) {
  using namespace detail;
  using State = decltype(MemberOf<Members>::start);
  using Parameters = decltype(MemberOf<Members>::parameters);
  static_assert((IsEvent<Made<Events, Parameters>> && ...),
                "odestep: a bifurcation sweep takes events but no observers");
  if (sweep.continuation) where.threads = 1;
  const auto heed_cancel = [&](const auto&, const auto&) {
    return where.cancel != nullptr && *where.cancel ? Action::stop : Action::resume;
  };

  std::optional<State> carried;
  const auto run = [&](std::size_t i) {
    const auto member = as_member(members[i]);
    const Parameters& p = member.parameters;
    const auto& own_cut = made(cut, p);
    const long double t0 = carried ? restart_time(own_cut, span) : span.t0;
    const auto skipped = static_cast<double>(std::abs(t0 - span.t0));
    const double transient = sweep.transient - std::clamp(sweep.transient, 0.0, skipped);
    auto section = poincare(made(model, p), {t0, span.t1}, carried ? *carried : member.start,
                            method, options, own_cut, {transient}, made(events, p)..., heed_cancel);
    if (sweep.continuation) carried = restart_state<Made<Cut, Parameters>>(section);
    return section;
  };

  const auto count = static_cast<std::size_t>(members.size());
  std::vector<Section<State>> sections;
  const auto keep = [&](std::size_t, Section<State> found) {
    sections.push_back(std::move(found));
  };
  const EnsembleOutcome end = map_reduce(count, run, keep, where);
  add_members_not_run(sections, count, members, span, end);
  return sections;
}

}  // namespace odestep
