// A linear structure with springs that yield, as a model. Its hooks are those of model/hooks.hpp.
#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "../../model/hooks.hpp"
#include "../../model/linear.hpp"
#include "../../solve/events/event.hpp"
#include "spring_branches.hpp"

namespace odestep {
namespace detail {

/// Set only on the very copy of a model that a run commits. Anything else that called the model,
/// such as a wrapper or a run of tangents, would see springs that never remember.
struct RunMark {
  bool is_set = false;

  RunMark() = default;
  RunMark(const RunMark&) noexcept {}
  RunMark& operator=(const RunMark& other) noexcept {
    if (this != &other) is_set = false;
    return *this;
  }
  ~RunMark() = default;
};

template <class Load>
class WithSprings {
 public:
  static constexpr bool smooth = Smooth<Load>;

  SparseMatrix<double> mass;

  WithSprings(Linear<double, Load> structure, std::vector<HystereticSpring> springs)
      : mass(structure.mass), structure_(std::move(structure)), branches_(std::move(springs)) {
    fault_ = structure_.check();
    if (fault_ == nullptr) fault_ = branches_.check(size());
    if (fault_ == nullptr) assemble_jacobian();
  }

  Index size() const { return structure_.size(); }
  const Linear<double, Load>& structure() const { return structure_; }
  const SpringBranches& branches() const { return branches_; }
  const std::vector<HystereticSpring>& springs() const { return branches_.springs(); }
  const auto& knots() const requires HasKnots<Load> { return structure_.knots(); }

  const char* check() const {
    if (fault_ != nullptr || mark_.is_set) return fault_;
    return "springs with a memory run only in solve, an Integrator, an ensemble or "
           "yielding_response, and not under constraints or contacts";
  }

  template <class S, int N>
  void force(const S& t, const Vec<S, N>& q, const Vec<S, N>& v, Vec<S, N>& out) const {
    if constexpr (check_memory_scalar<WithSprings, S>()) {
      if (check() != nullptr) return set_nan(out);
      structure_.force(t, q, v, out);
      if (out.size() != size()) return;
      for (std::size_t i = 0; i < springs().size(); ++i) {
        const double pull = branches_.force(i, q.data()).force;
        for_each_end(springs()[i], [&](Index row, double sign) { out[row] -= sign * pull; });
      }
    }
  }

  template <int N>
  const SparseMatrix<double>& jacobian(double, const Vec<double, N>& q, const Vec<double, N>&) {
    jacobian_.values = linear_slopes_;
    for (std::size_t i = 0; i < springs().size(); ++i) {
      const double tangent = branches_.force(i, q.data()).tangent;
      for_each_pair(springs()[i], [&](Index row, Index column, double sign) {
        jacobian_.values[jacobian_.pattern.find(row, column)] -= sign * tangent;
      });
    }
    return jacobian_;
  }

  void join_run(bool locates) {
    mark_.is_set = true;
    branches_.is_held = locates;
  }

  Failure check_memory(const auto& y) const { return refuse(branches_.check_positions(y.data())); }

  void commit(const auto& y) { branches_.commit(y.data(), y.data() + size()); }

  /// An event's action may have moved the structure, or turned it back.
  Failure on_restart(double, const auto& y) {
    commit(y);
    return {};
  }

  std::size_t event_count() const {
    return branches_.is_held ? SpringBranches::guards_each * springs().size() : 0;
  }

  Crossing event_crossing(std::size_t) const { return Crossing::falling; }

  template <class S, int N>
  S event_value(std::size_t k, const S& t, const Vec<S, N>& y) const {
    if constexpr (requires { S::lanes; }) {
      // A short state has the samples of a step in lanes.
      return S::generate([&](int lane) {
        Vec<double, N> sample;
        for (Index i = 0; i < N; ++i) sample[i] = y[i][lane];
        return event_value(k, t[lane], sample);
      });
    } else if constexpr (check_memory_scalar<WithSprings, S>()) {
      return branches_.guard(k, y.data(), y.data() + size());
    } else {
      return t;
    }
  }

  template <class S, int N>
  Reply apply_event(std::size_t k, const S&, const Vec<S, N>& y) {
    if constexpr (check_memory_scalar<WithSprings, S>())
      branches_.change_branch(k, y.data() + size());
    return {.is_mode_change = true};
  }

 private:
  /// Calls visit(coordinate, the slope of the deformation in it).
  static void for_each_end(const HystereticSpring& spring, const auto& visit) {
    if (spring.from() != ground) visit(spring.from(), -1.0);
    if (spring.to() != ground) visit(spring.to(), 1.0);
  }

  static void for_each_pair(const HystereticSpring& spring, const auto& visit) {
    for_each_end(spring, [&](Index row, double first) {
      for_each_end(spring,
                   [&](Index column, double second) { visit(row, column, first * second); });
    });
  }

  void assemble_jacobian() {
    const Index n = size();
    const auto& matrices = *structure_.matrices();
    jacobian_ = SparseMatrix<double>::of(n, 2 * n, [&](const auto& add) {
      for_each_entry(matrices.stiffness, [&](Index i, Index j, double k) { add(i, j, -k); });
      for_each_entry(matrices.damping, [&](Index i, Index j, double c) { add(i, n + j, -c); });
      for (const HystereticSpring& spring : springs())
        for_each_pair(spring, [&](Index i, Index j, double) { add(i, j, 0.0); });
    });
    linear_slopes_ = jacobian_.values;
  }

  Linear<double, Load> structure_;
  SpringBranches branches_;
  SparseMatrix<double> jacobian_;
  std::vector<double> linear_slopes_;  // its values without the springs
  RunMark mark_;
  const char* fault_ = nullptr;
};

}  // namespace detail

/// A structure from `linear`, with springs that yield. Their stiffness adds to its K.
/// A run's copy of the model has the committed springs as `springs()`.
template <class Load>
detail::WithSprings<Load> with_springs(detail::Linear<double, Load> structure,
                                       std::vector<HystereticSpring> springs) {
  return {std::move(structure), std::move(springs)};
}

}  // namespace odestep
