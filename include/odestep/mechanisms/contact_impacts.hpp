// Impacts at several contacts, with friction.
//
// Those that approach take their impulses together, by Newton's law along the normal and Coulomb's
// across it, and so again until none approaches. A box that lands flat thus rebounds flat, and in
// Newton's cradle the blow passes from ball to ball. Contacts that carry load, or have no
// restitution, take part in each round as supports.
//
// With friction, Newton's law can add energy (Kane's example). The restitution is then lowered
// until it does not, which it never does at zero.
#pragma once

#include <vector>

#include "contact_solver.hpp"

namespace odestep::detail {

template <class T>
class ContactImpacts {
 public:
  struct Touch {
    Index contact;         ///< Among those of the solver.
    double resting_speed;  ///< A slower contact is at rest, and does not rebound.
    bool is_loaded;
    double impulse = 0;  ///< Of the blows above that speed.
  };

  std::vector<Touch> touches;

  /// The solver has its W. This changes its velocities, but not its rows' rates.
  explicit ContactImpacts(ContactSolver<T>& solver) : solver_(solver) {}

  /// Returns false if no impulses obey the laws.
  bool resolve() {
    all_.coupling = solver_.problem.coupling;
    for (Index i = 0; i < 3 * solver_.count(); ++i) {
      rates_.push_back(solver_.row(i).rate);
      sizes_.push_back(solver_.size_of_rate(i));
    }
    double first_speed = 0;
    for (int round = 0;; ++round) {
      double speed = 0;
      for (const Touch& touch : touches) {
        if (approaches(touch)) speed = max(speed, -normal_rate(touch));
      }
      if (speed == 0) return true;
      if (round == 0) first_speed = speed;
      // Blows that die away without end leave the parts together.
      const bool is_last = round == most_rounds || speed < 1e-9 * first_speed;
      choose_members(is_last);
      if (!find_impulses()) return false;
      apply_impulses();
      if (is_last) return true;
    }
  }

 private:
  static constexpr int most_rounds = 10'000;

  struct Member {
    Touch* touch;
    T restitution;
  };

  double normal_rate(const Touch& touch) const { return value_of(rates_[3 * touch.contact]); }

  bool approaches(const Touch& touch) const {
    return normal_rate(touch) < -256 * epsilon<T> * sizes_[3 * touch.contact];
  }

  void choose_members(bool is_last) {
    members_.clear();
    for (Touch& touch : touches) {
      const T& restitution = solver_.law(touch.contact).restitution;
      const bool rests = abs(normal_rate(touch)) <= touch.resting_speed;
      const bool supports = rests && (touch.is_loaded || value_of(restitution) == 0);
      if (is_last || supports || approaches(touch))
        members_.push_back({&touch, is_last || rests ? T(0) : restitution});
    }
    places_.clear();
    for (const Member& member : members_) places_.push_back(member.touch->contact);
    problem_ = all_.part(places_);
    for (const Index c : places_) problem_.contacts.push_back({solver_.law(c).friction});
  }

  Index row_of(Index i) const { return 3 * places_[i / 3] + i % 3; }

  /// With this share of the restitution. Returns whether there are impulses, and they add no
  /// energy.
  bool try_share(const T& share) {
    for (Index n = 0; n < problem_.size(); n += 3)
      problem_.offsets[n] = (1.0 + share * members_[n / 3].restitution) * rates_[row_of(n)];
    if (!coulomb_.solve(problem_, impulses_)) return false;
    gain_ = T(0);
    double terms = 0;
    for (Index i = 0; i < problem_.size(); ++i) {
      const T change =
          dot(&problem_.coupling[i * problem_.size()], impulses_.data(), problem_.size());
      gain_ += impulses_[i] * (rates_[row_of(i)] + 0.5 * change);
      terms += abs(value_of(impulses_[i])) * (sizes_[row_of(i)] + abs(value_of(change)));
    }
    return value_of(gain_) <= 1e-14 * terms;
  }

  bool find_impulses() {
    if (try_share(T(1))) return true;
    double low = 0;
    double high = 1;
    while (high - low > 0x1p-40) (try_share(T((low + high) / 2)) ? low : high) = (low + high) / 2;
    T share(low);
    if constexpr (!RealNumber<T>) {
      // The share moves so that the gain stays zero.
      constexpr double step = 1e-6;
      try_share(T(low - step));
      const double lower_gain = value_of(gain_);
      try_share(share);
      const double slope = (value_of(gain_) - lower_gain) / step;
      if (slope > 0) share -= (gain_ - value_of(gain_)) / slope;
    }
    try_share(share);
    return coulomb_.solve(problem_, impulses_);
  }

  void apply_impulses() {
    solver_.forces = all_.whole(places_, impulses_);
    for (const Member& member : members_) {
      Touch& touch = *member.touch;
      const double impulse = value_of(solver_.forces[3 * touch.contact]);
      if (impulse * solver_.mobility(3 * touch.contact) > touch.resting_speed)
        touch.impulse += impulse;
    }
    solver_.apply(solver_.constraints.velocities());
    for (Index i = 0; i < std::ssize(rates_); ++i) {
      for (Index j = 0; j < problem_.size(); ++j) {
        const T change = all_.coupling[i * all_.size() + row_of(j)] * impulses_[j];
        rates_[i] += change;
        sizes_[i] = max(sizes_[i], abs(value_of(change)));
      }
    }
    for (Index i = 0; i < problem_.size(); ++i) {
      const double uncertainty = coulomb_.uncertainty(i) / (64 * epsilon<T>);
      sizes_[row_of(i)] = max(sizes_[row_of(i)], uncertainty);
    }
  }

  ContactSolver<T>& solver_;
  CoulombProblem<T> all_;
  std::vector<T>& rates_ = all_.offsets;
  std::vector<double>& sizes_ = all_.sizes;
  std::vector<Member> members_;
  std::vector<Index> places_;
  CoulombProblem<T> problem_;
  CoulombSolver coulomb_;
  std::vector<T> impulses_;
  T gain_ = T(0);
};

}  // namespace odestep::detail
