// Keeps SIMD lanes full of members under step control. A lane whose member needs anything but an
// ordinary step calls for attention; one that has finished takes the next member at once.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <tuple>

#include "../model/parametric.hpp"
#include "lane_stepper.hpp"
#include "member_run.hpp"
#include "threads.hpp"

namespace odestep::detail {

template <class Ensemble, class Model, class... Events>
class AdaptiveLanes {
  using State = typename Ensemble::State;
  using Item = typename Ensemble::Item;
  using Own = typename Ensemble::Own;
  using Source = Worker<Result<State>>;
  using Float = ScalarOf<State>;
  using Lanes = EnsemblePack<Float, typename Ensemble::OwnModel>;
  using Parameters = InLanes<Lanes, decltype(Item::parameters)>;

  static constexpr bool has_events =
      sizeof...(Events) > 0 || HasOwnEvents<typename Ensemble::OwnModel>;
  static constexpr bool screened = Ensemble::has_generic_events;
  /// The parameters with which the lanes' events are made, though without a screen none is called.
  using EventParameters = std::conditional_t<screened, Parameters, decltype(Item::parameters)>;
  using Stepper = LaneStepper<Made<Model, Parameters>, InLanes<Lanes, State>,
                              typename Ensemble::Pair, screened, Made<Events, EventParameters>...>;

 public:
  AdaptiveLanes(const Ensemble& ensemble, Queue<Ensemble, Source>& queue, Source& worker)
      : ensemble_(ensemble), queue_(queue), worker_(worker), like_(*queue.front()) {}

  /// Until the queue has no more members with the sizes of its first.
  void run() {
    fill();
    while (any_lane(busy_ > 0) && !worker_.is_stopped()) {
      Stepper& lanes = *lanes_;
      lanes.attempt();
      steps_ += select(lanes.passed, Lanes(1), Lanes(0));
      attempts_ += 1;
      const auto calls =
          busy_ > 0 && (lanes.control.has_landed() || lanes.control.is_stuck() || lanes.unclear ||
                        attempts_ == allowance_ || lanes.is_in_trouble);
      if (!any_lane(calls)) continue;
      for (int lane = 0; lane < Lanes::lanes; ++lane) {
        if (calls[lane]) attend(lane);
      }
      fill();
    }
  }

 private:
  /// After this many attempts a member is looked at, and idle lanes ask for members again.
  static constexpr int checkpoint = 256;

  struct Seat {
    Item member{};  ///< Kept, since what is made from its parameters may refer to them.
    std::optional<Own> own;
    std::size_t index = 0;
    std::int64_t evaluations = 0;  ///< The lanes' count when the member last caught up.
  };

  void fill() {
    for (int lane = 0; lane < Lanes::lanes; ++lane) {
      while (!seats_[lane].own) {
        const Item* member = queue_.front_like(like_);
        if (member == nullptr) return;
        seats_[lane].index = queue_.pop();
        seats_[lane].member = *member;
        board(lane);
      }
    }
  }

  ODESTEP_OUTLINE void board(int lane) {
    const Item& member = seats_[lane].member;
    ensemble_.open(seats_[lane].own, member);
    Own& own = *seats_[lane].own;
    if (own.has_hooks() || !own.begin_interval() || own.allowance() <= 0) return leave(lane);
    const bool is_first = !lanes_;
    if (is_first) {
      lanes_.emplace(own.y(), own.slope(), own.interval(), own.settings(), own.watches_events());
      parameters_ = in_all_lanes<Lanes>(member.parameters);
    }
    write_lane(parameters_, lane, member.parameters);
    if (is_first || is_parametric<Model>) lanes_->set_model(made(ensemble_.model, parameters_));
    if constexpr (screened) {
      const auto set = [&](const auto&... each) { lanes_->set_events(made(each, parameters_)...); };
      if (is_first || (is_parametric<Events> || ...)) std::apply(set, ensemble_.events);
    }
    load(lane);
  }

  /// Puts the first step of the member's interval into the lane.
  void load(int lane) {
    Own& own = *seats_[lane].own;
    lanes_->control.begin(lane, own.t(), own.next_size(), own.interval());
    lanes_->load(lane, own.y(), own.slope());
    busy_.set(lane, 1);
    grant(lane);
  }

  void grant(int lane) {
    Seat& seat = seats_[lane];
    const auto allowance = std::min<std::int64_t>(seat.own->allowance(), checkpoint);
    if (allowance <= 0) return leave(lane);
    lanes_->load_floors(lane, seat.own->floors(), seat.own->settings().scale);
    allowance_.set(lane, static_cast<Float>(allowance));
    attempts_.set(lane, 0);
    steps_.set(lane, 0);
    seat.evaluations = lanes_->evaluations;
  }

  ODESTEP_OUTLINE void attend(int lane) {
    using Verdict = typename Own::Verdict;
    Own& own = *seats_[lane].own;
    const Verdict verdict = catch_up(lane);
    if (verdict == Verdict::leaves || lanes_->control.is_stuck()[lane]) return leave(lane);
    if (verdict == Verdict::goes_on && !own.review_progress(checkpoint)) return leave(lane);
    const bool is_in_trouble = lanes_->is_in_trouble[lane];
    if (is_in_trouble) {
      if (Own::actions_reach_model) return leave(lane);
      own.next_size() = abs(lanes_->step.h[lane]);
      own.step_alone(ensemble_.stopper(worker_));
    }
    if (is_in_trouble || verdict == Verdict::starts_afresh || own.t() == own.interval().end)
      return own.begin_interval() ? load(lane) : leave(lane);
    grant(lane);
  }

  /// Brings the member's own run up to the lane, and shows it the last step if that is unclear.
  typename Own::Verdict catch_up(int lane) {
    const Stepper& lanes = *lanes_;
    Own& own = *seats_[lane].own;
    const bool unclear = lanes.unclear[lane];
    const Stats work{static_cast<std::int64_t>(steps_[lane]) - (unclear ? 1 : 0),
                     static_cast<std::int64_t>(attempts_[lane] - steps_[lane]),
                     lanes.evaluations - seats_[lane].evaluations};
    own.catch_up(
        unclear ? lanes.step.t[lane] : lanes.control.t()[lane],
        [&](State& y) { read_lane(unclear ? lanes.other : lanes.y, lane, y); }, work);
    own.next_size() = lanes.control.next_size()[lane];
    lanes.store_floors(lane, own.floors());
    own.apply_floors();
    if constexpr (has_events) {
      const auto read = [&](State& y1, auto& dense) {
        read_lane(lanes.y, lane, y1);
        for (std::size_t m = 0; m < dense.size(); ++m) read_lane(lanes.dense[m], lane, dense[m]);
      };
      if (unclear) return own.review(lanes.control.t()[lane], read);
    }
    return Own::Verdict::goes_on;
  }

  /// The member takes by itself whatever steps it has left.
  ODESTEP_OUTLINE void leave(int lane) {
    Seat& seat = seats_[lane];
    worker_.deliver(seat.index, seat.own->finish(ensemble_.stopper(worker_)));
    seat.own.reset();
    busy_.set(lane, 0);
    if (lanes_) lanes_->control.park(lane);
  }

  const Ensemble& ensemble_;
  Queue<Ensemble, Source>& queue_;
  Source& worker_;
  const Item like_;
  std::array<Seat, Lanes::lanes> seats_;
  std::optional<Stepper> lanes_;
  Parameters parameters_;
  Lanes busy_ = 0;
  // Since each member last caught up.
  Lanes steps_ = 0;
  Lanes attempts_ = 0;
  Lanes allowance_ = 0;
};

}  // namespace odestep::detail
