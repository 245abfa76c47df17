// Many runs of one model, on all cores and, where the model and the method allow, in SIMD lanes.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "ensemble_job.hpp"

namespace odestep {
namespace detail {

/// Reports the first fault only. Callers skip their work if it returns false.
template <class Model, class Members, class Method, class Where, class... Events>
constexpr bool check_ensemble() {
  constexpr bool listed = MemberList<Members>;
  static_assert(listed,
                "odestep: an ensemble's members are a std::vector of Eigen vectors or of Members, "
                "or members(count, generator)");
  constexpr bool placed = !IsEvent<Where> && !is_parametric<Where>;
  static_assert(placed,
                "odestep: an ensemble's events follow its EnsembleOptions, which may be {}");
  if constexpr (listed && placed) {
    using State = decltype(MemberOf<Members>::start);
    using Parameters = decltype(MemberOf<Members>::parameters);
    constexpr bool agree =
        (size_of<Parameters> != 0) == (is_parametric<Model> || (is_parametric<Events> || ...));
    static_assert(agree,
                  "odestep: each Member{start, parameters} needs a parametric model or event, and "
                  "those need such members");
    constexpr bool is_built_in = !Multiprecision<FloatOf<State>>;
    static_assert(is_built_in,
                  "odestep: for a multiprecision ensemble, call solve within map_reduce");
    if constexpr (agree && is_built_in) {
      constexpr bool only_events = (IsEvent<Made<Events, Parameters>> && ...);
      static_assert(only_events,
                    "odestep: an ensemble takes events but no observers; for those, call solve "
                    "within map_reduce");
      return only_events && check_usage<std::decay_t<Made<Model, Parameters>>, State, Method>() &&
             (check_event<State, Made<Events, Parameters>>() && ...);
    }
  }
  return false;
}

}  // namespace detail

/// Runs each member as `solve` would, and calls fold(i, result) in the members' order, never twice
/// at once. The fold may return `Action::stop`. No result is kept.
template <class Model, class Members, class Method = detail::DefaultMethod,
          class Where = EnsembleOptions, class Fold, class... Events>
EnsembleOutcome reduce_ensemble(const Model& model, Span span, const Members& members,
                                const Method& method, const Options& options, const Where& where,
                                Fold&& fold, const Events&... events) {
  if constexpr (detail::check_ensemble<Model, Members, Method, Where, Events...>()) {
    using Job = detail::EnsembleJob<Model, Members, Method, Events...>;
    const Job job{model, span, members, method, options, {events...}};
    const EnsembleOutcome end = run_job(where, job, fold);
    if (!end.ok() || end.done == 0 || end.failed < end.done) return end;
    // Options that no member could take are the ensemble's own fault.
    const detail::Settings<typename Job::State> settings(options, job.member(0).start.size(),
                                                         method);
    return settings.refusal ? detail::early_end(settings.refusal, end) : end;
  } else {
    return {};
  }
}

/// Runs each member as `solve` would, on all cores.
/// One result for each member. Where the ensemble ended early, the rest say why, and hold their
/// starts.
template <class Model, class Members, class Method = detail::DefaultMethod,
          class Where = EnsembleOptions, class... Events>
[[nodiscard]] auto solve_ensemble(const Model& model, Span span, const Members& members,
                                  const Method& method = {}, const Options& options = {},
                                  const Where& where = {}, const Events&... events) {
  if constexpr (detail::check_ensemble<Model, Members, Method, Where, Events...>()) {
    using State = decltype(detail::MemberOf<Members>::start);
    const auto count =
        detail::receives_results(where) ? static_cast<std::size_t>(members.size()) : 0;
    std::vector<Result<State>> results;
    results.reserve(count);
    const auto keep = [&](std::size_t, Result<State>&& run) { results.push_back(std::move(run)); };
    const auto end = reduce_ensemble(model, span, members, method, options, where, keep, events...);
    detail::add_members_not_run(results, count, members, span, end);
    return results;
  }
}

}  // namespace odestep
