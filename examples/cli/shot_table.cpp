#include "cli/shot_table.hpp"

#include <array>
#include <cstdint>

#include "cli/trajectory_table.hpp"

namespace cli {

ShotTable::ShotTable(OutputFile& file, std::optional<double> every, bool decimal_comma)
    : every_(every),
      csv_(file,
           {"t", "alpha", "beta", "gamma", "alpha_rate", "beta_rate", "gamma_rate", "x", "y", "vx",
            "vy", "energy", "sling_tension", "axle_load", "phase"},
           decimal_comma) {}

void ShotTable::see(const scenario::ShotStep& step) {
  if (!latest_ || latest_->phase != step.phase) {
    end_phase();
    write_row(step.at(step.t0));
  }
  latest_ = step.at(step.t1);
  if (!every_) return write_row(*latest_);
  for (auto row = static_cast<std::int64_t>(step.t0 / *every_);; ++row) {
    const double t = rounded_time(static_cast<double>(row) * *every_);
    if (t > step.t1) return;
    if (t > written_until_) write_row(step.at(t));
  }
}

void ShotTable::finish(const scenario::Shot& shot) {
  if (!latest_) write_row(shot.start);
  end_phase();
}

void ShotTable::end_phase() {
  if (latest_ && latest_->t > written_until_) write_row(*latest_);
}

// A write that fails is reported when the file is closed.
void ShotTable::write_row(const scenario::Moment& moment) {
  const auto& q = moment.q;
  const auto& v = moment.v;
  csv_.write_row(std::array{moment.t, q[0], q[1], q[2], v[0], v[1], v[2], moment.projectile.x,
                            moment.projectile.y, moment.velocity.x, moment.velocity.y,
                            moment.energy, moment.sling_tension, moment.axle_load},
                 {name_of(moment.phase)});
  written_until_ = moment.t;
}

}  // namespace cli
