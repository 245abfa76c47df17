// Carries tangents across an event g(t, y, p) = 0 whose action is y+ = R(t, y, p).
//
// A neighbouring run meets the event later by  tau = -(g_y S + g_p) / (g_y f- + g_t),  and is then
// off by S + f- tau. The action is run on those tangents, with tau as the time's. Taking f+ tau
// away again compares the two runs at the same time. f- and f+ are the slopes before and after, so
// the tangents jump even where only the equations do.
#pragma once

#include <cstddef>
#include <optional>

#include "../../autodiff/dual.hpp"
#include "../../methods/interpolant.hpp"
#include "../../methods/stiffness.hpp"
#include "flow.hpp"

namespace odestep::detail {

inline constexpr Failure grazing{Status::not_differentiable,
                                 "an event is met too nearly at a tangent for its time to have a "
                                 "derivative, as at a graze or where bounces die out"};
inline constexpr Failure signal_jumps{
    Status::not_differentiable,
    "an event's function jumps across zero, so its time has no derivative"};
inline constexpr Failure events_coincide{
    Status::not_differentiable,
    "two events coincide that would part in a neighbouring run, so there is no one derivative"};

/// Whether two events, whose times have these derivatives, stay together.
template <class T>
bool delays_agree(const Vec<T>& a, const Vec<T>& b) {
  if (b.size() == 0) return true;
  const T slack = sqrt(epsilon<T>);
  const T floor = 1024 * epsilon<T> * b.cwiseAbs().maxCoeff();
  for (Index j = 0; j < a.size(); ++j) {
    if (!(abs(a[j] - b[j]) <= slack * abs(b[j]) + floor)) return false;
  }
  return true;
}

template <class T>
class Jump {
  using Vector = Vec<T>;

 public:
  Jump(Flow<T>& flow, const ErrorScale<Vector>& scale)
      : flow_(flow), scale_(scale), earlier_(Vector::Zero(flow.size)) {}

  T span = 1;  ///< The run's length, with its sign.

  /// Takes note of each step, since any may end on an event.
  void follow(const auto& step) {
    using Number = Dual<T, 1>;
    const auto& dense = step.dense();
    h_ = step.t1 - step.t0;
    pace_ = max(abs(h_), pace_ / 2);
    for (Index i = 0; i < flow_.size; ++i) {
      const auto at = [&](T s) {
        return interpolate(Number::variable(s, 0), Number(step.y0[i]), Number(step.y1[i]),
                           static_cast<int>(dense.size()),
                           [&](int m) { return Number(dense[m][i]); });
      };
      const Number earlier = at(1 - share);
      earlier_[i] = earlier.value;
      earlier_slope_[i] = earlier.slopes[0] / h_;
      end_slope_[i] = at(1).slopes[0] / h_;
      if (fresh_) low_[i] = high_[i] = step.y0[i];
      low_[i] = min(low_[i], step.y1[i]);
      high_[i] = max(high_[i], step.y1[i]);
    }
    fresh_ = false;
  }

  /// Runs an event's action. Only the y in z changes; its tangents wait for `finish`, so that the
  /// integrator judges the action as it would in a plain run.
  Reply act(std::size_t event, T t, Vector& z) {
    if (!before_) {
      before_ = z;
      after_.reset();
      time_ = t;
    }
    const Vector y = before_->head(flow_.size);
    const bool acts = flow_.triggers[event].acts;
    if (!after_) arrive(t, y);
    const T rate = flow_.change(event, t, y, 1, arrival_);
    const T nudge = nudge_to_near_side(event, t, y, rate);
    if (!acts && !jumps_across(t, y, nudge)) return {};
    if (!after_) {
      nudge_ = nudge;
      f_ = stiff_ ? end_slope_ : limit_from(-nudge, t, y, arrival_);
    }

    Vector tau;
    if (const Failure failure = find_delay(event, t, y, nudge, tau)) return {failure};
    if (!after_) {
      tau_ = tau;
      after_ = before_;
      flow_.tangents(*after_) += f_.lazyProduct(tau.transpose());
    } else if (!delays_agree(tau, tau_)) {
      return {events_coincide};
    }
    const Reply reply = flow_.act(event, t, tau_, *after_);
    z.head(flow_.size) = after_->head(flow_.size);
    return reply;
  }

  /// After the actions of one instant, if there were any. If one has ended the run, the tangents
  /// stay those of the state at the event, and `delay` gives the time's.
  bool finish(T t, Vector& z, bool ended) {
    const bool jumped = before_ && after_;
    before_.reset();
    if (!jumped) return false;
    z = *after_;
    const Vector y = z.head(flow_.size);
    Vector f;
    if (!ended) {
      f = limit_from(nudge_, t, y, flow_.slope(t + nudge_, y));
      flow_.tangents(z) -= f.lazyProduct(tau_.transpose());
    }
    flow_.on_passage({f_, f, abs(nudge_)});
    passed_at_ = ended ? not_a_number<T>() : t;
    departure_ = std::move(f);
    fresh_ = true;
    return true;
  }

  /// The flow's rates. On the zero of the last jump a model may still take the old branch, and a
  /// step from there could miss all of a short new one.
  void rates(T t, const Vector& z, Vector& dzdt) const {
    if (t != passed_at_) [[likely]]
      return flow_.rates(t, z, dzdt);
    Vector beyond = z;
    beyond.head(flow_.size) += nudge_ * departure_;
    flow_.rates(t + nudge_, beyond, dzdt);
  }

  bool has_fired() const { return before_.has_value(); }
  bool fired_at(T t) const { return t == time_; }
  const Vector& delay() const { return tau_; }

 private:
  static constexpr T share = T(0x1p-10L);

  /// Finds the slope with which the run comes in. In a stiff model f magnifies the state's error,
  /// and the interpolant knows better.
  void arrive(T t, const Vector& y) {
    if (fresh_) earlier_ = y;  // no step has led here
    const auto f = [&](T time, const Vector& x, Vector& out) { flow_.rates(time, x, out); };
    auto work = unset_vectors<Vector, 3>(y.size());
    const T rate =
        fastest_rate(f, t - share * h_, earlier_.data(), y.size(), scale_.atol.data(), work);
    stiff_ = !fresh_ && rate * abs(h_) > 16;
    arrival_ = stiff_ ? end_slope_ : flow_.slope(t - share * h_, earlier_);
    if (stiff_) return;
    // A contact that is closed at the start has cut the first step to nothing.
    const bool has_moved = (high_ - low_).maxCoeff() > sqrt(epsilon<T>) * y.cwiseAbs().maxCoeff();
    if (!has_moved && pace_ < 4096 * epsilon<T> * abs(span)) pace_ = abs(span) * sqrt(epsilon<T>);
    pace_ = max(pace_, abs(t) * sqrt(epsilon<T>));
  }

  /// The run stops a rounding past the zero, where a model that branches has already jumped. This
  /// is how far to go back in time to be clear of that; zero if no short way leads there.
  T nudge_to_near_side(std::size_t event, T t, const Vector& y, T rate) {
    const T direction = span < 0 ? -1 : 1;
    const T onward = rate * direction > 0 ? 1 : -1;
    for (T way = 16 * epsilon<T> * (abs(t) + pace_); rate != 0 && way > 0 && way < pace_;
         way *= 4) {
      const T back = direction * way;
      if (onward * flow_.value(event, t - back, y - back * arrival_) < 0 &&
          onward * flow_.value(event, t + back, y + back * arrival_) > 0)
        return 8 * back;
    }
    return 0;
  }

  /// f at (t, y), as seen from the side that lies `nudge` away in time along this slope.
  Vector limit_from(T nudge, T t, const Vector& y, const Vector& slope) {
    const Vector near = flow_.slope(t + nudge, y + nudge * slope);
    return near + (near - flow_.slope(t + 2 * nudge, y + 2 * nudge * slope));
  }

  /// Whether f differs across the zero by far more than over as short a way beside it.
  bool jumps_across(T t, const Vector& y, T nudge) {
    const auto f = [&](T k) { return flow_.slope(t + k * nudge, y + k * nudge * arrival_); };
    const Vector near = f(-1);
    const Vector across = f(1) - near;
    const Vector beside = near - f(-3);
    const Vector noise = flow_.change(t, y, 64 * epsilon<T> * y);
    for (Index i = 0; i < y.size(); ++i) {
      const T negligible = min(sqrt(epsilon<T>), max(scale_.rtol[i], 1024 * epsilon<T>));
      const T smooth = 16 * abs(beside[i]) + abs(noise[i]) + negligible * abs(near[i]);
      if (abs(across[i]) > smooth && abs(across[i]) * pace_ > scale_.atol[i] * share) return true;
    }
    return false;
  }

  Failure find_delay(std::size_t event, T t, const Vector& y, T nudge, Vector& tau) {
    const Index n = flow_.size;
    Vector g(1 + flow_.directions);
    flow_.signal(event, t, {}, *before_, g);
    const T rate = flow_.change(event, t, y, 1, f_);
    T allowed = 0;  // in g, by the tolerances
    T error = 0;
    for (Index i = 0; i < n; ++i) {
      const T slope = abs(flow_.change(event, t, y, 0, Vector::Unit(n, i)));
      const T size = max({abs(low_[i]), abs(high_[i]), abs(y[i])});
      const T tolerance = scale_.atol[i] + scale_.rtol[i] * size;
      // A hop that is itself within the tolerance is followed far better than that.
      const T of_hop = sqrt(scale_.rtol[i]) * (high_[i] - low_[i]) + 16 * epsilon<T> * size;
      allowed += slope * tolerance;
      error += slope * min(tolerance, of_hop);
    }
    if (abs(g[0]) > allowed + abs(rate * nudge)) return signal_jumps;
    if (nudge == 0) return grazing;

    // An error in g moves the root by error / rate, and the rate there by that times g''.
    if (!after_) {
      const T back = share * (stiff_ ? h_ : copysign(pace_, span)) + (stiff_ ? 0 : nudge);
      const Vector then = stiff_ ? earlier_ : Vector(y - back * f_);
      const Vector slope = stiff_ ? earlier_slope_ : flow_.slope(t - back, then);
      const T bend = (rate - flow_.change(event, t - back, then, 1, slope)) / back;
      if (!(abs(bend) * error < doubt() * rate * rate)) return grazing;
    }
    tau = -g.tail(flow_.directions) / rate;
    return all_finite(tau) ? Failure{} : grazing;
  }

  /// The relative error in tau past which it is refused.
  T doubt() const { return max(T(1e-3L), sqrt(scale_.rtol.maxCoeff())); }

  Flow<T>& flow_;
  const ErrorScale<Vector>& scale_;

  // The way here.
  T h_ = 0;         ///< The last step, as an event has cut it.
  T pace_ = 0;      ///< The length of recent steps.
  Vector earlier_;  ///< The state shortly before that step's end.
  Vector earlier_slope_ = earlier_;
  Vector end_slope_ = earlier_;
  Vector low_ = earlier_;  ///< The range of each component since the last jump.
  Vector high_ = earlier_;
  bool fresh_ = true;

  // The instant of the events.
  T time_ = not_a_number<T>();
  std::optional<Vector> before_, after_;
  bool stiff_ = false;
  Vector arrival_;  ///< Near enough to f- to find the near side by.
  Vector f_;
  Vector tau_;
  T nudge_ = 0;
  T passed_at_ = not_a_number<T>();
  Vector departure_;  ///< f+.
};

}  // namespace odestep::detail
