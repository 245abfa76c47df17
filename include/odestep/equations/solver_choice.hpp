// Whether an implicit step's matrix is worth factoring, and the work that its solves have taken.
//
// Work is counted, not timed, so that a run repeats bit for bit. Its unit is a multiply-add on a
// sparse matrix. Krylov's iteration goes first wherever factors may be dear, and gives way to them
// once it has lost more than they cost.
#pragma once

#include <optional>

#include "../linalg/direct_solver.hpp"

namespace odestep::detail {

/// Up to this size a state is small: its matrices are factored without a thought.
inline constexpr int largest_small_state = 64;

template <class State>
inline constexpr bool may_be_large =
    size_of<State> == Dynamic || size_of<State> > largest_small_state;

/// A template, so that only a program that needs it compiles it.
template <class Pattern = detail::Pattern>
class SolverChoice {
 public:
  /// At first, rows of up to about 200 entries are worth finding and factoring.
  explicit SolverChoice(Index size) : allowance(1e6 * static_cast<double>(size)) {}

  double solve_work = 0;
  double set_up_work = 0;  ///< On Jacobians, orderings and factors.
  /// What may be spent on something that could prove useless. Iterating adds to it.
  double allowance;

  /// Whether the Jacobian is worth a search, which may have been refused before.
  bool may_seek_jacobian() const { return !refused_at_ || allowance > 4 * *refused_at_; }
  void refuse_jacobian() { refused_at_ = allowance; }

  /// For a pattern of this version, which is about to be solved with.
  bool prefers_factors(const Pattern& pattern, int version) {
    const double entries = pattern.entries();
    if (version != version_) {
      version_ = version;
      cost_ = plain_cost(pattern);
      iterated_ = lost_ = 0;
    }
    // Ordering a very large matrix is itself dear.
    if (!cost_ && (entries < 2e5 || iterated_ > 2000 * entries)) {
      cost_ = MinimumDegree<Pattern>::cost(pattern);
      set_up_work += 100 * entries;
    }
    if (!cost_ || cost_->entries > most_chosen_entries || !can_afford(cost_->operations))
      return false;
    return cost_->operations <= 200 * entries || is_crowded(pattern) ||
           lost_ > 4 * cost_->operations;
  }

  bool can_afford(double factorisation) const { return 8 * factorisation <= allowance; }

  /// Whether a factorisation costs more than a few solves.
  bool has_dear_factors() const { return cost_ && cost_->operations > 4 * cost_->entries; }

  // `parts` is 2 for a complex matrix, and otherwise 1.

  void count_factorisation(int parts) {
    set_up_work += cost_ ? parts * parts * cost_->operations : 0;
  }
  void count_solve(int parts) { solve_work += cost_ ? parts * cost_->entries : 0; }

  void count_spared_factorisation(int parts) {
    if (cost_) lost_ = max(0.0, lost_ - parts * parts * cost_->operations);
  }

  /// One that fails also cuts the steps short.
  void count_iterations(double done, int parts, bool has_converged) {
    solve_work += done;
    iterated_ += done;
    allowance += 4 * done;
    if (cost_)
      lost_ = max(0.0, lost_ + (has_converged ? done : 16 * done) - parts * cost_->entries);
  }

 private:
  static constexpr double most_chosen_entries = 1 << 25;

  /// Where that needs no ordering.
  static std::optional<FactorCost> plain_cost(const Pattern& pattern) {
    const double n = pattern.rows();
    // Full rows are taken in packs.
    if (is_crowded(pattern)) return FactorCost{n * n / 2, n * n * n / 10};
    const double reach = pattern.reach();
    if (reach > 16) return {};
    return FactorCost{n * (2 * reach + 1), n * (reach + 1) * (reach + 1)};
  }

  std::optional<double> refused_at_;  // the allowance that was not enough for the Jacobian
  int version_ = -1;
  std::optional<FactorCost> cost_;
  double iterated_ = 0;
  double lost_ = 0;  // by iterating, beside what factors would have cost
};

}  // namespace odestep::detail
