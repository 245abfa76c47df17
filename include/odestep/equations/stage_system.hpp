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
  static constexpr int half = StateLayout<State>::row_size;
  using Half = Vec<T, half>;
  static constexpr bool lagrangian = GivesDynamics<Model>;

 public:
  Momenta(const Model& model, Index size)
      : work_(make_workspace<T>(model)),
        moving_work_(make_workspace<Dual<T, 1>>(model)),
        mass_(size / 2),
        gap_(unset_vector<Half>(size / 2)) {
    if constexpr (!lagrangian) {
      moving_q_.resize(size / 2);
      moving_mass_.resize(size / 2, size / 2);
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

template <class Model, class State, int Stages>
class StageSystem : public System<Model, State> {
  using Base = System<Model, State>;
  using T = ScalarOf<State>;
  using Base::model_, Base::fault_;
  static constexpr int lanes = whole_registers<T>(Stages);  // spare ones repeat the last stage
  static constexpr int half = StateLayout<State>::row_size;

 public:
  static constexpr bool canonical =
      Base::form == Form::mass_matrix && Generic<Model> && !ConstantMass<Model> &&
      (!GivesDynamics<Model> || requires { requires Model::gives_momenta; });

  /// A column for each component, and a row for each stage.
  using Table = Eigen::Matrix<T, lanes, size_of<State>>;

  StageSystem(Model equations, const State& like)
      : Base(std::move(equations), like),
        at_once_(model_, like.size()),
        scalar_(model_, like.size()),
        y_(unset_vector<State>(like.size())),
        slope_(y_) {}

  void fail(Failure failure) { keep_first(fault_, failure); }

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
      this->evaluations_ += Stages;
      if (merges_lanes(evaluate_all)) [[unlikely]]
        repeat_one_by_one(times, z, rates);
    } else {
      stages_one_by_one(times, z, rates);
    }
  }

  /// Replaces v in z by p.
  void to_momenta([[maybe_unused]] T t, [[maybe_unused]] State& z) {
    if constexpr (canonical) {
      Vec<T, half> p = part(z, 1);
      keep_first(fault_, scalar_.equations.momentum(model_, t, part(z, 0), part(z, 1), p));
      z.template segment<half>(p.size(), p.size()) = p;
    }
  }

  /// The state y for these variables. Its v comes in as a guess.
  void to_velocities([[maybe_unused]] T t, const State& z, State& y) {
    if constexpr (canonical) {
      Vec<T, half> v = part(y, 1);
      bool there = false;
      for (int round = 0; round < 30 && !there; ++round) {
        keep_first(fault_, scalar_.equations.improve(model_, t, part(z, 0), part(z, 1), v));
        const T change = scalar_.equations.last_change().cwiseAbs().maxCoeff();
        there = !GivesDynamics<Model> ||
                change <= sqrt(epsilon<T>) / 64 * v.cwiseAbs().maxCoeff() + epsilon<T>;
      }
      y = z;
      y.template segment<half>(v.size(), v.size()) = there ? v : v * not_a_number<T>();
    } else {
      copy(z, y);
    }
  }

 private:
  static constexpr bool in_lanes =
      Generic<Model> && lanes > 1 && 1 < native_lanes<T> && !Base::constant_mass;

  static Vec<T, half> part(const State& y, Index which) {
    return y.template segment<half>(which * (y.size() / 2), y.size() / 2);
  }

  ODESTEP_HOST_INLINE void stages_one_by_one(const Vec<T, lanes>& times, const Table& z,
                                             Table& rates) {
    for (Index i = 0; i < Stages; ++i) {
      if constexpr (canonical) {
        ++this->evaluations_;
        evaluate(
            scalar_, times[i], z.cols(), [&](const Table& from, Index k) { return from(i, k); },
            [&](Index k, T value) { rates(i, k) = value; }, z, rates);
      } else {
        for (Index k = 0; k < z.cols(); ++k) y_[k] = z(i, k);
        (*this)(times[i], y_, slope_);
        for (Index k = 0; k < z.cols(); ++k) rates(i, k) = slope_[k];
      }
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
    using Vector = Vec<S, rows_of<Model, State>>;
    Parts(const Model& model, Index size)
        : equations(model, size),
          first(rows(size)),
          second(rows(size)),
          third(rows(size)),
          out(rows(size)) {}
    static Index rows(Index size) { return Base::mechanical ? size / 2 : size; }

    std::conditional_t<canonical, Momenta<Model, Vec<S, size_of<State>>>,
                       RightSide<Model, State, S>>
        equations;
    Scratch<Vector> first, second, third, out;
  };
  struct NoParts {
    NoParts(const Model&, Index) {}
  };

  template <class S, class Read, class Write>
  ODESTEP_HOST_INLINE void evaluate(Parts<S>& parts, const S& t, Index size, const Read& read,
                                    const Write& write, const Table& z, const Table& rates) {
    const Index n = Parts<S>::rows(size);
    const auto each = [&](const auto& body) ODESTEP_INLINE_LAMBDA {
      for_each_index<rows_of<Model, State>>(0, n, body);
    };
    auto&& first = parts.first.get();
    auto&& out = parts.out.get();
    each([&](Index k) ODESTEP_INLINE_LAMBDA { first[k] = read(z, k); });
    if constexpr (Base::mechanical) {
      auto&& v = parts.second.get();
      each([&](Index k)
               ODESTEP_INLINE_LAMBDA { v[k] = canonical ? read(rates, k) : read(z, n + k); });
      if constexpr (canonical) {
        auto&& p = parts.third.get();
        each([&](Index k) ODESTEP_INLINE_LAMBDA { p[k] = read(z, n + k); });
        keep_first(fault_, parts.equations.improve(model_, t, first, p, v));
        keep_first(fault_, parts.equations.rate(model_, t, first, v, out));
      } else {
        parts.equations(model_, fault_, out, t, first, v);
      }
      each([&](Index k) ODESTEP_INLINE_LAMBDA { write(k, v[k]); });
    } else {
      parts.equations(model_, fault_, out, t, first);
    }
    each([&](Index k) ODESTEP_INLINE_LAMBDA { write(size - n + k, out[k]); });
  }

  using Scalar = typename RegisterOf<T, in_lanes ? lanes : 1>::Type;
  std::conditional_t<in_lanes, Parts<Scalar>, NoParts> at_once_;
  std::conditional_t<canonical, Parts<T>, NoParts> scalar_;
  State y_;
  State slope_;
};

}  // namespace odestep::detail
