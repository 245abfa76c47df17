// A model as a collocation method needs it: at all stages in one call, in SIMD lanes where it is
// generic, and in the variables in which its motion is symplectic.
//
// Those are (q, p) where the mass depends on q. The velocities then follow from p by Newton's
// method, which takes one step unless the Lagrangian is more than quadratic in them.
#pragma once

#include <type_traits>

#include "../autodiff/differentiate.hpp"
#include "system.hpp"

namespace odestep::detail {

template <class Model, class State>
class Momenta {
  using T = ScalarOf<State>;
  using Half = VelocitiesOf<State>;
  static constexpr int half = size_of<Half>;
  static constexpr bool lagrangian = GivesDynamics<Model>;

 public:
  Momenta(const Model& model, Index rows)
      : work_(make_workspace<T>(model)),
        moving_work_(make_workspace<Dual<T, 1>>(model)),
        mass_(rows),
        gap_(unset_vector<Half>(rows)) {
    if constexpr (!lagrangian) {
      moving_q_.resize(rows);
      moving_mass_.resize(rows, rows);
    }
  }

  ODESTEP_OUTLINE Failure momentum(Model& model, const T& t, const Half& q, const Half& v,
                                   Half& p) {
    if constexpr (lagrangian) {
      model.momentum(t, q, v, mass_.mass(), p);
    } else {
      if (!evaluate_mass(model, q, mass_.mass(), work_)) return wrong_size;
      p = mass_.mass().lazyProduct(v);
    }
    return {};
  }

  /// One Newton step of v towards this momentum.
  Failure improve(Model& model, const T& t, const Half& q, const Half& p, Half& v) {
    Failure failure = momentum(model, t, q, v, gap_);
    keep_first(failure, mass_fault<Model>(mass_.factor()));
    gap_ = p - gap_;
    mass_.solve_in_place(gap_);
    v += gap_;
    return failure;
  }

  const Half& last_change() const { return gap_; }

  /// p' = F + M' v.
  ODESTEP_OUTLINE Failure rate(Model& model, const T& t, const Half& q, const Half& v, Half& out) {
    if constexpr (lagrangian) {
      return model.momentum_rate(t, q, v, out);
    } else {
      for (Index i = 0; i < q.size(); ++i) moving_q_[i] = Dual<T, 1>(q[i], {{v[i]}});
      if (!evaluate_mass(model, moving_q_, moving_mass_, moving_work_) ||
          !Force::call(model, out, work_, t, q, v)) {
        return wrong_size;
      }
      for (Index j = 0; j < q.size(); ++j) {
        for (Index i = 0; i < q.size(); ++i) out[i] += moving_mass_(i, j).slopes[0] * v[j];
      }
      return {};
    }
  }

 private:
  decltype(make_workspace<T>(std::declval<Model>())) work_;
  decltype(make_workspace<Dual<T, 1>>(std::declval<Model>())) moving_work_;
  MassSolver<T, half> mass_;
  Half gap_;
  Vec<Dual<T, 1>, half> moving_q_;
  Mat<Dual<T, 1>, half> moving_mass_;
};

template <class Model, class StateType, int Stages>
class StageSystem {
 public:
  using State = StateType;

 private:
  using T = ScalarOf<State>;
  using Layout = LayoutOf<Model, State>;
  static constexpr bool has_kernels = HasKernels<Model, T>;

 public:
  /// Spare ones repeat the last stage. Kernels have the widest registers, whatever the program has.
  static constexpr int lanes =
      has_kernels ? (Stages <= 4 ? 4 : (Stages + 7) / 8 * 8) : whole_registers<T>(Stages);
  static constexpr bool mechanical = System<Model, State>::mechanical;
  static constexpr bool canonical =
      form_of<Model, State> == Form::mass_matrix && Generic<Model> && !ConstantMass<Model> &&
      (!GivesDynamics<Model> || requires { requires Model::gives_momenta; });

  /// A column for each component, and a row for each stage.
  using Table = Eigen::Matrix<T, lanes, size_of<State>>;

  StageSystem(Model equations, const State& like)
      : system_(std::move(equations), like),
        at_once_(model(), like.size()),
        scalar_(model(), like.size()),
        y_(unset_vector<State>(like.size())),
        slope_(y_) {}

  // As in System.
  ODESTEP_HOST_INLINE void operator()(T t, const State& y, State& dydt) { system_(t, y, dydt); }
  Failure prepare() { return system_.prepare(); }
  ODESTEP_HOST_INLINE Evaluator<Model, State>& evaluator() { return system_.evaluator(); }
  Model& model() { return system_.model(); }
  const Model& model() const { return system_.model(); }
  std::int64_t evaluations() const { return system_.evaluations(); }
  Failure fault() const { return system_.fault(); }
  void clear_fault() { system_.clear_fault(); }

  void fail(Failure failure) { keep_first(evaluator().fault, failure); }

  /// The rates at all stages. For a canonical model, the rates of q come in as a guess.
  ODESTEP_HOST_INLINE void stages(const Vec<T, lanes>& times, const Table& z, Table& rates) {
    if constexpr (in_lanes) {
      using Lanes = Pack<T, lanes>;
      const auto evaluate_all = [&]() ODESTEP_INLINE_LAMBDA {
        evaluate(
            at_once_, Lanes::load(times.data()), z.cols(),
            [&](const Table& from, Index k)
                ODESTEP_INLINE_LAMBDA { return Lanes::load(from.data() + k * lanes); },
            [&](Index k, const Lanes& value)
                ODESTEP_INLINE_LAMBDA { value.store(rates.data() + k * lanes); },
            z, rates);
      };
      evaluator().count += Stages;
      if (merges_lanes(evaluate_all)) [[unlikely]]
        repeat_one_by_one(times, z, rates);
    } else if constexpr (has_kernels) {
      repeat_one_by_one(times, z, rates);
    } else {
      stages_one_by_one(times, z, rates);
    }
  }

  /// Replaces v in z by p.
  void to_momenta(T t, State& z) {
    if constexpr (canonical) {
      if (!has_momenta()) return;
      VelocitiesOf<State> p = velocities_of(z);
      fail(scalar_.equations.momentum(model(), t, positions_of(z), velocities_of(z), p));
      velocities_of(z) = p;
    }
  }

  /// The state y for these variables. Its v comes in as a guess.
  void to_velocities(T t, const State& z, State& y) {
    if constexpr (canonical) {
      if (!has_momenta()) return copy(z, y);
      VelocitiesOf<State> v = velocities_of(y);
      bool there = false;
      for (int round = 0; round < 30 && !there; ++round) {
        fail(scalar_.equations.improve(model(), t, positions_of(z), velocities_of(z), v));
        const T change = scalar_.equations.last_change().cwiseAbs().maxCoeff();
        there = !GivesDynamics<Model> ||
                change <= sqrt(epsilon<T>) / 64 * v.cwiseAbs().maxCoeff() + epsilon<T>;
      }
      y = z;
      velocities_of(y) = there ? v : v * not_a_number<T>();
    } else {
      copy(z, y);
    }
  }

 private:
  static constexpr bool in_lanes =
      Generic<Model> && lanes > 1 && 1 < native_lanes<T> && !ConstantMass<Model> && !has_kernels;

  /// The modes of switches are held by the System, so such a model takes p = v.
  bool has_momenta() const {
    if constexpr (has_kernels) return model().compiled()->switches.empty();
    return true;
  }

  ODESTEP_HOST_INLINE void stages_one_by_one(const Vec<T, lanes>& times, const Table& z,
                                             Table& rates) {
    for (Index i = 0; i < Stages; ++i) {
      if constexpr (canonical) {
        if (has_momenta()) {
          ++evaluator().count;
          evaluate(
              scalar_, times[i], z.cols(), [&](const Table& from, Index k) { return from(i, k); },
              [&](Index k, T value) { rates(i, k) = value; }, z, rates);
          continue;
        }
      }
      for (Index k = 0; k < z.cols(); ++k) y_[k] = z(i, k);
      (*this)(times[i], y_, slope_);
      for (Index k = 0; k < z.cols(); ++k) rates(i, k) = slope_[k];
    }
  }

  ODESTEP_COLD void repeat_one_by_one(const Vec<T, lanes>& times, const Table& z, Table& rates) {
    stages_one_by_one(times, z, rates);
    for (Index i = Stages; i < lanes; ++i) {
      for (Index k = 0; k < z.cols(); ++k) rates(i, k) = rates(Stages - 1, k);
    }
  }

  /// All that one evaluation on the scalar S needs.
  template <class S>
  struct Parts {
    using Vector = Vec<S, Layout::row_size>;
    Parts(const Model& model, Index size)
        : equations(model, canonical ? rows(size) : size),
          first(rows(size)),
          second(rows(size)),
          third(rows(size)),
          out(rows(size)) {}
    static Index rows(Index size) { return Layout(size).rows(); }

    std::conditional_t<canonical, Momenta<Model, Vec<S, size_of<State>>>,
                       ModelCall<Model, State, S>>
        equations;
    Scratch<Vector> first, second, third, out;
  };

  template <class S, class Read, class Write>
  ODESTEP_HOST_INLINE void evaluate(Parts<S>& parts, const S& t, Index size, const Read& read,
                                    const Write& write, const Table& z, const Table& rates) {
    const Index n = Parts<S>::rows(size);
    const auto each = [&](const auto& body)
                          ODESTEP_INLINE_LAMBDA { for_each_index<Layout::row_size>(0, n, body); };
    auto&& first = parts.first.get();
    auto&& out = parts.out.get();
    each([&](Index k) ODESTEP_INLINE_LAMBDA { first[k] = read(z, k); });
    if constexpr (mechanical) {
      auto&& v = parts.second.get();
      each([&](Index k)
               ODESTEP_INLINE_LAMBDA { v[k] = canonical ? read(rates, k) : read(z, n + k); });
      if constexpr (canonical) {
        auto&& p = parts.third.get();
        each([&](Index k) ODESTEP_INLINE_LAMBDA { p[k] = read(z, n + k); });
        fail(parts.equations.improve(model(), t, first, p, v));
        fail(parts.equations.rate(model(), t, first, v, out));
      } else {
        parts.equations(model(), evaluator().fault, out, t, first, v);
      }
      each([&](Index k) ODESTEP_INLINE_LAMBDA { write(k, v[k]); });
    } else {
      parts.equations(model(), evaluator().fault, out, t, first);
    }
    each([&](Index k) ODESTEP_INLINE_LAMBDA { write(size - n + k, out[k]); });
  }

  System<Model, State> system_;
  MemberIf<in_lanes, Parts<PackOf<T, in_lanes ? lanes : 1>>> at_once_;
  MemberIf<canonical, Parts<T>> scalar_;
  State y_;
  State slope_;
};

}  // namespace odestep::detail
