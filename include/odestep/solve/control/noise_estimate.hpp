// Measures the model's rounding errors, and gives the components that they swamp the floors of
// floors.hpp. A fourth difference over points that lie close together holds nothing else.
#pragma once

#include <array>

#include "trial.hpp"

namespace odestep::detail {

template <class T>
class NoiseEstimate {
  using Real = RealOf<T>;

 public:
  explicit NoiseEstimate(const Trial<T>& trial) : trial_(trial) {
    f_.right_side(trial_.after(0), y_, slope_);
  }

  /// Returns whether rounding matters to some component. `last_step` is that of the last estimate.
  ODESTEP_COLD bool set_floors(Real since_start, Real last_step) {
    measure([&](int k) { return place_ahead(k); });
    for (T* const difference : {first_, second_}) {
      for (Index i = 0; i < trial_.floored; ++i) {
        if (abs(difference[i]) < floors_.stairs[i]) difference[i] = floors_.stairs[i];
        if (!trial_.is_implicit) difference[i] *= trial_.h;
      }
      // What that does to the result of a step.
      if (trial_.is_implicit) f_.solve(difference);
    }
    for (Index i = 0; i < trial_.size; ++i)
      move_[i] = (trial_.is_implicit ? 1 : trial_.h) * slope_[i];
    if (trial_.is_implicit) f_.solve(move_);
    // Newton's iteration has to get well below the tolerance.
    const Real margin = trial_.is_implicit ? 256 : 8;
    const Real shortening = min(abs(trial_.h) / last_step, Real(1));
    // What was measured over a step that proved far too long is no guide.
    const Real kept = 4 * shortening < 1 ? shortening * shortening : Real(0.5);
    bool matters = false;
    std::copy_n(y_, trial_.size, point_);
    for (Index i = 0; i < trial_.floored; ++i) {
      // Among many components, the smaller of two samples would often be far too small.
      const Real measured = margin * min(max(abs(first_[i]), abs(second_[i])), 64 * noise(i));
      Real& floor = floors_.rounding[i];
      const Real share = floors_.rounding_share[i];
      if (share > 0) floor = min(floor, share * abs(y_[i]));
      if (!isfinite(abs(first_[i]) + abs(second_[i]))) continue;
      // A sample may be small by chance, or zero between two stairs.
      const bool is_gone = margin * (abs(first_[i]) + abs(second_[i])) < floor / 4096;
      if (measured > 0) floor = max(measured, floor * (is_gone ? shortening / 16 : kept));
      // Newton's iteration needs some floor, and a small share of the move lets no step across.
      if (nears_pole(i, since_start))
        floor = trial_.is_implicit ? min(floor, abs(move_[i]) / 1024) : 0;
      if (floor < trial_.rtol[i] * abs(y_[i]) / 16) floor = 0;
      if (floor == 0) continue;
      matters = true;
      point_[i] += measured;
    }
    if (matters && !trial_.is_implicit) pass_on();
    for (Index i = 0; i < trial_.floored; ++i) {
      const bool is_small = 256 * floors_.rounding[i] < abs(y_[i]);
      floors_.rounding_share[i] = is_small ? 2 * floors_.rounding[i] / abs(y_[i]) : 0;
    }
    return matters;
  }

  /// Near rest, a term such as 1 - cos(x) moves in stairs of one rounding, too far apart for
  /// `set_floors` to meet one. This looks back over the way that the rising components have come,
  /// and returns whether it has found any.
  ODESTEP_COLD bool find_stairs(Real since_start) {
    Real fastest = 0;
    for (Index i = 0; i < trial_.size; ++i) fastest = max(fastest, abs(slope_[i]));
    // Each wider spacing shows at most 8^4 times as much of what is smooth. A stair comes at once.
    bool found = false;
    for (int level = 0; level < 7; ++level) {
      const Real spacing = ldexp(Real(1), 3 * level - 22);
      measure_scaled(1, -spacing, since_start);
      for (Index i = 0; i < trial_.floored; ++i) {
        if (level > 0 && real_part(finer_[i]) < 0) continue;
        const Real last_digits = trial_.rtol[i] * (abs(slope_[i]) + abs(value_[i]));
        const bool is_stair = level > 0 && noise(i) > Real(0x1p20) * abs(finer_[i]) &&
                              noise(i) > last_digits && noise(i) < sqrt(epsilon<Real>) * fastest;
        finer_[i] = is_stair ? -noise(i) : noise(i);
        found |= is_stair;
      }
    }
    if (!found) return false;

    // Unlike those of a table, rounding's stairs go on.
    measure_scaled(4096, Real(0.6875), since_start);
    found = false;
    for (Index i = 0; i < trial_.floored; ++i) {
      const Real height = -real_part(finer_[i]);
      if (!(height > 0 && abs(first_[i]) + abs(second_[i]) > height / 64)) continue;
      floors_.stairs[i] = 8 * height;
      found = true;
    }
    return found;
  }

 private:
  /// A jump of the model would look the same as rounding, but lies in only one of two stretches.
  Real noise(Index i) const { return min(abs(first_[i]), abs(second_[i])); }

  /// Rounding grows without bound there, and a floor that followed it would let a step across.
  bool nears_pole(Index i, Real since_start) const {
    const bool is_at_onset = floors_.onset[i] > trial_.rtol[i] * abs(y_[i]) / 16;
    // At the face of a wall that is too stiff for the clock, only the noise shows the speed ahead.
    const Real move = abs(move_[i]);
    const Real speed = max(move, noise(i)) / abs(trial_.h);
    const bool races = floors_.peak[i] < 16 * sqrt(epsilon<Real>) * speed * since_start;
    // In the clock's last ticks before it, the noise can be of any size.
    const bool is_last = abs(trial_.h) <= 64 * shortest_step(trial_.t) && floors_.peak[i] > move;
    const bool stands_out = is_last || 16 * noise(i) < move;
    return races && stands_out && !is_at_onset && !trial_.has_algebraic_equations;
  }

  /// Takes the fourth differences over the points 1 to 5, and 6 to 10. place(k) sets `point_`, and
  /// returns its time.
  ODESTEP_COLD void measure(const auto& place) {
    constexpr std::array<ConstantOf<Real>, 5> weights{1, -4, 6, -4, 1};
    for (Index i = 0; i < trial_.size; ++i) first_[i] = second_[i] = 0;
    for (int k = 0; k < 10; ++k) {
      T* const difference = k < 5 ? first_ : second_;
      f_.right_side(place(k + 1), point_, value_);
      for (Index i = 0; i < trial_.size; ++i)
        difference[i] += weights[k % 5] * (value_[i] - slope_[i]);
    }
  }

  Real place_ahead(int k) {
    constexpr auto spacing = ConstantOf<Real>(std::is_same_v<Real, float> ? 0x1p-7 : 0x1p-13);
    const Real share = spacing * static_cast<Real>(k);
    for (Index i = 0; i < trial_.size; ++i) {
      // No component crosses zero, where many a model jumps or ends.
      T move = trial_.h * slope_[i];
      if (!(abs(move) <= abs(y_[i]))) move = y_[i];
      const Real jitter = 4 * epsilon<Real> * (pseudo_random<Real>(11 * i + k) - 1);
      point_[i] = y_[i] + (share * move + jitter * y_[i]);
    }
    // Far from zero, the clock's rounding shows in a model that reads it.
    const Real ticks = 2 * epsilon<Real> * pseudo_random<Real>(7 * k) * abs(trial_.t);
    return trial_.after(share + ticks / abs(trial_.h));
  }

  /// Measures where the rising components are first + k spacing times as large.
  void measure_scaled(Real first, Real spacing, Real since_start) {
    measure([&](int k) {
      for (Index i = 0; i < trial_.size; ++i) {
        // From nothing, like a power of the time since the start.
        const bool is_rising = alignment(y_[i], trial_.h * slope_[i]) > 0 &&
                               abs(y_[i]) <= 2 * abs(slope_[i]) * since_start;
        point_[i] = is_rising ? (first + spacing * static_cast<Real>(k)) * y_[i] : y_[i];
      }
      return trial_.after(0);
    });
  }

  /// The stages carry a velocity's rounding errors into its position. `point_` is off by them.
  void pass_on() {
    f_.right_side(trial_.after(0), point_, value_);
    for (Index i = 0; i < trial_.floored; ++i) {
      const Real passed_on = abs(trial_.h * (value_[i] - slope_[i]));
      if (isfinite(passed_on) && passed_on > trial_.rtol[i] * abs(y_[i]) / 16)
        floors_.rounding[i] = max(floors_.rounding[i], passed_on);
    }
  }

  const Trial<T>& trial_;
  AnyIntegrator<T>& f_ = trial_.run;
  const T* y_ = trial_.y;
  const decltype(trial_.floors)& floors_ = trial_.floors;
  T* slope_ = trial_.work[0];
  T* point_ = trial_.work[1];
  T* value_ = trial_.work[2];
  T* first_ = trial_.work[3];
  T* second_ = trial_.work[4];
  T* finer_ = trial_.work[5];  // the noise at the last spacing; negated once it is a stair's
  T* move_ = trial_.work[5];   // in a step, roughly; once the stairs have been found
};

}  // namespace odestep::detail
