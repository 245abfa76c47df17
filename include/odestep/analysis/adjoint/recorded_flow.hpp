// The Flow of a recorded model and its events. It carries no tangents, but its run is judged as
// theirs is, so that the adjoint refuses what forward sensitivities refuse.
#pragma once

#include <cstddef>
#include <vector>

#include "adjoint_equations.hpp"
#include "taped_events.hpp"

namespace odestep::detail {

class RecordedFlow final : public Flow<double> {
 public:
  RecordedFlow(const AdjointEquations& equations, const Vector& p, TapedEvents& events, bool smooth)
      : Flow(equations.size(), 0, smooth),
        equations_(equations),
        p_(p),
        events_(events),
        sides_(equations.switches()) {
    triggers = events.triggers();
    may_jump = equations.switches() > 0;
  }

  /// For runs between the events, once those are known.
  void stop_watching() {
    triggers.clear();
    may_jump = false;
  }

  // Jumps are judged by derivatives in at most one direction.

  void rates(double t, const Vector& z, Vector& dzdt) override {
    const AdjointEquations::Point x{t, z.data(), p_.data()};
    equations_.slope(x, dzdt.data(), sides_.data());
    if (may_jump) branches = equations_.trace(sides_.data());
    if (dzdt.size() == size) return;
    dzdt.tail(size).setZero();
    if (z.size() > size) equations_.tangent(x, z.data() + size, dzdt.data() + size);
  }

  void signal(std::size_t event, double t, const Vector& dt, const Vector& z, Vector& g) override {
    g.setZero();
    g[0] = events_.value(event, t, z.head(size));
    if (z.size() == size) return;
    const Vector& slopes = events_.slopes(event, t, z.head(size));
    g[1] = slopes[0] * dt[0] + slopes.tail(size).dot(z.tail(size));
  }

  Reply act(std::size_t event, double t, const Vector&, Vector& z) override {
    return events_.act(event, t, z);
  }
  void on_passage(const Passage& passage) override { events_.close(passage); }

  Failure prepare() override { return {}; }
  Failure on_restart(double, Vector&) override { return {}; }
  Failure project(const RestartPoint<Vector>&, double, Vector&) override { return {}; }
  Failure on_accept(double, const Vector&, double) override { return {}; }
  const std::vector<double>& knots() const override { return no_knots_; }

 private:
  const AdjointEquations& equations_;
  const Vector& p_;
  TapedEvents& events_;
  Vector sides_;
  std::vector<double> no_knots_;
};

}  // namespace odestep::detail
