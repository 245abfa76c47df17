// An ensemble of runs as a job for threads, which picks the fastest way that suits it.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <optional>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../model/parametric.hpp"
#include "../solve/solve.hpp"
#include "adaptive_lanes.hpp"
#include "lanes.hpp"
#include "members.hpp"
#include "threads.hpp"

namespace odestep::detail {

/// Whether lanes can rule out an event's roots with a function of their own. One that `make` gave
/// memory may share it with its action, whose changes the lanes' function would then not see.
template <class Given, class Own>
inline constexpr bool is_screenable = is_generic_event<Own>&& takes_any_parameters<Given> &&
                                      (!is_parametric<Given> ||
                                       std::is_trivially_destructible_v<decltype(Own::function)>);
template <class Given, class Own>
inline constexpr bool is_screenable<Given, std::vector<Own>> = is_screenable<Given, Own>;

template <class Model, class Members, class Method, class... Events>
struct EnsembleJob {
  using Item = MemberOf<Members>;
  using State = decltype(Item::start);
  using Parameters = decltype(Item::parameters);
  using Value = Result<State>;
  using OwnModel = std::decay_t<Made<Model, Parameters>>;
  using Own = MemberRun<OwnModel, State, Method, Made<Events, Parameters>...>;
  using Pair = ExplicitPart<Method>;

  static constexpr bool has_generic_events =
      (is_screenable<Events, Made<Events, Parameters>> && ...);
  /// Whether a step needs nothing but the model's values.
  static constexpr bool steps_plainly = !is_implicit<Pair> && !std::is_same_v<Pair, Rk4m> &&
                                        !Stabilised<Pair> && !SparseMass<OwnModel> &&
                                        !AlwaysProjects<OwnModel, State> &&
                                        form_of<OwnModel, State> != Form::dae;

  const Model& model;
  Span span;
  const Members& members;
  const Method& method;
  const Options& options;
  std::tuple<const Events&...> events;

  static constexpr bool runs_on_packs() {
    // Narrowing the parameters to the state's precision would change the model.
    if constexpr (Generic<OwnModel> && takes_any_parameters<Model> && Packable<ScalarOf<State>> &&
                  std::is_same_v<ScalarOf<Parameters>, ScalarOf<State>> && steps_plainly) {
      using Lanes = EnsemblePack<ScalarOf<State>, OwnModel>;
      constexpr bool valid =
          form_of<Made<Model, InLanes<Lanes, Parameters>>, InLanes<Lanes, State>> != Form::none;
      static_assert(valid,
                    "odestep: a generic model must take any scalar, for its time too: write (auto "
                    "t, const auto& y)");
      return valid;
    }
    return false;
  }

  std::size_t count() const { return static_cast<std::size_t>(members.size()); }
  Item member(std::size_t i) const { return as_member(members[i]); }

  void work(Worker<Value>& worker) const {
    constexpr bool packs = runs_on_packs();
    constexpr bool adaptive_lanes = packs && is_adaptive<Pair> && StepsInLanes<Pair> &&
                                    !HasKnots<OwnModel> &&
                                    !needs_separability_check<OwnModel, Pair>;
    constexpr bool fixed_lanes = packs && !is_adaptive<Pair> && sizeof...(Events) == 0;
    Queue queue(*this, worker);
    [[maybe_unused]] bool suits_lanes = false;
    while (!worker.is_stopped() && queue.front() != nullptr) {
      if constexpr (adaptive_lanes || fixed_lanes) {
        suits_lanes = suits_lanes || keeps_lanes_apart(*queue.front());
      }
      if (!suits_lanes) {
        Value result = run_alone(*queue.front(), worker);
        worker.deliver(queue.pop(), std::move(result));
      } else if constexpr (adaptive_lanes) {
        // Too large for the stack of every thread.
        std::make_unique<AdaptiveLanes<EnsembleJob, Model, Events...>>(*this, queue, worker)->run();
      } else if constexpr (fixed_lanes) {
        run_fixed_batch(queue, worker);
      }
    }
  }

  /// Members at a fixed step share one clock, so the queue's front member, and as many like it as
  /// fill the lanes, are one ordinary run on packs.
  void run_fixed_batch(Queue<EnsembleJob, Worker<Value>>& queue, Worker<Value>& worker) const {
    using Lanes = EnsemblePack<ScalarOf<State>, OwnModel>;
    const auto first = *queue.front();
    // Parameters that are refused would take the whole batch with them.
    const auto is_refused = [&](const Item& item) {
      if (!all_finite(item.start)) return true;
      if constexpr (is_parametric<Model>) {
        System system(made(model, item.parameters), item.start);
        return static_cast<bool>(system.prepare());
      }
      return false;
    };
    if (is_refused(first)) return worker.deliver(queue.pop(), run_alone(first, worker));

    // Spare lanes repeat the first member.
    auto starts = in_all_lanes<Lanes>(first.start);
    auto parameters = in_all_lanes<Lanes>(first.parameters);
    std::array<std::size_t, Lanes::lanes> indices{queue.pop()};
    int filled = 1;
    for (; filled < Lanes::lanes; ++filled) {
      const Item* item = queue.front_like(first);
      if (item == nullptr || is_refused(*item)) break;
      write_lane(starts, filled, item->start);
      write_lane(parameters, filled, item->parameters);
      indices[filled] = queue.pop();
    }

    const auto together =
        solve(made(model, parameters), span, starts, method, options, stopper(worker));
    const auto finite = all_finite(together.y);
    const bool same_for_all = together.ok() || together.status == Status::step_limit;
    for (int lane = 0; lane < filled; ++lane) {
      const std::size_t i = indices[lane];
      if (same_for_all && finite[lane]) {
        Value result{together, first.start, together.stats};
        read_lane(together.y, lane, result.y);
        worker.deliver(i, std::move(result));
      } else {
        // These lanes keep no history, so a run of its own finds the cause and the last good state.
        worker.deliver(i, run_alone(member(i), worker));
      }
    }
  }

  /// Whether this member can start, and shows that no lane could steer another.
  ODESTEP_COLD bool keeps_lanes_apart(const Item& item) const {
    using Lanes = EnsemblePack<ScalarOf<State>, OwnModel>;
    std::optional<Own> own;
    open(own, item);
    if (own->has_switches() || own->has_hooks() || !own->begin_interval()) return false;
    if (!is_adaptive<Pair> && own->watches_events()) return false;
    const Lanes t = own->interval().first;
    const auto parameters = in_all_lanes<Lanes>(item.parameters);
    const auto y = in_all_lanes<Lanes>(item.start);
    auto slope = y;
    // A model's check() has every right to ask about all lanes.
    std::optional<std::decay_t<Made<Model, InLanes<Lanes, Parameters>>>> packed;
    if (merges_lanes([&] { packed.emplace(made(model, parameters)); })) return false;
    System f(std::move(*packed), y);
    return !merges_lanes([&] {
      f(t, y, slope);
      if constexpr (sizeof...(Events) > 0 && has_generic_events) {
        const auto call = [&](const auto&... each) {
          EventList<Made<Events, InLanes<Lanes, Parameters>>...> list(made(each, parameters)...);
          list.for_each([&](auto& event, std::size_t) { static_cast<void>(event.function(t, y)); });
        };
        std::apply(call, events);
      }
    });
  }

  /// The item must outlive the run.
  void open(std::optional<Own>& own, const Item& item) const {
    const auto with = [&](const auto&... each) {
      own.emplace(made(model, item.parameters), span, item.start, method, options,
                  made(each, item.parameters)...);
    };
    std::apply(with, events);
  }

  Value run_alone(const Item& item, Worker<Value>& worker) const {
    std::optional<Own> own;
    open(own, item);
    return own->finish(stopper(worker));
  }

  /// An observer that ends a run once the ensemble has stopped.
  static auto stopper(Worker<Value>& worker) {
    return [&worker](const auto&, const auto&) {
      return worker.is_stopped() ? Action::stop : Action::resume;
    };
  }
};

}  // namespace odestep::detail
