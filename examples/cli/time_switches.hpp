// The times at which typed equations switch by the clock alone, as a square wave does. A run with
// tangents does not land on a switch by itself, and a step across one can be far less accurate than
// its error estimate says.
#pragma once

#include <algorithm>
#include <cmath>
#include <odestep/core/options.hpp>
#include <odestep/text/parsed_model.hpp>
#include <vector>

#include "cli/family.hpp"
#include "scenario/equations.hpp"
#include "scenario/typed.hpp"

namespace cli {

class TimeSwitches {
  using Vector = odestep::Vec<double>;

 public:
  explicit TimeSwitches(const Family& family) : family_(family) {
    namespace detail = odestep::detail;
    using detail::Op;
    if (!family.problem().typed || !family.problem().typed->has_switches) return;
    const detail::Program& rates = parsed().text()->rates().program();
    const auto reads_time = rates.reached_from(
        [](const detail::Node& node) { return node.is_input() && node.a == detail::time_array; });
    const auto reads_state = rates.reached_from([](const detail::Node& node) {
      return node.is_input() && (node.a == detail::position_array || node.a == detail::rest_array);
    });
    detail::Recording recording;
    recording.replay(rates, [&](const detail::Node& node, const auto& a, const auto& b,
                                const auto& c) {
      const auto place = &node - rates.nodes.data();
      const auto value = recording.repeat(node, a, b, c);
      if (!detail::is_switch(node.op) || !reads_time[place]) return value;
      // Of copysign(x, sin(t)) only the sign matters.
      if (reads_state[node.op == Op::copysign ? node.b : place]) return value;
      const auto guard = node.op == Op::abs ? a : node.op == Op::copysign ? b : a - b;
      recording.output(
          0, count_++,
          node.op == Op::floor ? value : select(guard > 0, 1, select(guard < 0, -1, 0 * guard)));
      return value;
    });
    modes_ = detail::Function(recording.finish(), parsed().text()->first_order->set);
  }

  bool exist() const { return count_ > 0; }

  // In the span or on its ends, in rising order. `p` has a value for each of the family's keys.
  odestep::Times operator()(const Vector& p, odestep::Span span) const {
    scenario::Parsed model = parsed();
    for (odestep::Index j = 0; j < p.size(); ++j) model = model.with(family_.keys()[j].name, p[j]);
    odestep::Times times;
    if (!model.ok()) return times;
    const Vector y = model.start();
    const auto modes_at = [&](double t) {
      Vector modes = Vector::Zero(count_);
      model.evaluate(modes_, t, y.data(), y.size(), modes.data());
      for (double& mode : modes) mode = std::isnan(mode) ? 0 : mode;
      return modes;
    };

    const auto t0 = static_cast<double>(std::min(span.t0, span.t1));
    const auto t1 = static_cast<double>(std::max(span.t0, span.t1));
    const double slack = odestep::detail::time_slack(t0, t1);
    double t = t0 - slack;
    Vector modes = modes_at(t);
    for (int k = 1; k <= samples; ++k) {
      const double end = t0 + slack + (t1 - t0) * k / samples;
      const Vector last = modes_at(end);
      while (modes != last && times.values.size() < most_switches) {
        t = first_change(modes_at, modes, t, end, slack);
        modes = modes_at(t);
        const bool is_new = times.values.empty() || t - times.values.back() > slack;
        if (is_new) times.values.push_back(std::abs(t) <= slack ? 0 : t);
      }
      t = end;
    }
    return times;
  }

  // The same if no key moves any of them, and otherwise none.
  odestep::Times if_fixed(const Vector& p, odestep::Span span) const {
    odestep::Times times = (*this)(p, span);
    for (odestep::Index j = 0; j < p.size(); ++j) {
      for (const double share : {-1e-3, 1e-3}) {
        Vector moved = p;
        moved[j] += share * (p[j] != 0 ? p[j] : 1);
        if ((*this)(moved, span).values != times.values) return {};
      }
    }
    return times;
  }

 private:
  // A pulse between two comparisons, or within a `mod`, is found however short it is. A guard that
  // swings, as a sine does, must keep its sign from one of these to the next.
  static constexpr int samples = 128;
  static constexpr std::size_t most_switches = 100'000;

  const scenario::Parsed& parsed() const { return *family_.problem().model->equations().parsed; }

  // By bisection, to the last digit, except where digits never end, beside zero.
  static double first_change(const auto& modes_at, const Vector& modes, double before, double after,
                             double slack) {
    while (std::max(std::abs(before), std::abs(after)) > slack) {
      const double middle = before + (after - before) / 2;
      if (middle == before || middle == after) break;
      (modes_at(middle) == modes ? before : after) = middle;
    }
    return after;
  }

  const Family& family_;
  odestep::detail::Function modes_;  // which side each switch is on
  int count_ = 0;
};

}  // namespace cli
