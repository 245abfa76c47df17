// Gauss-Legendre collocation by fixed-point iteration, after Antonana, Makazaga and Murua (2017):
//
//   L_i = h b_i f(t + c_i h, Y_i),   Y_i = y + (e + sum_j m_ij L_j),   m_ij = a_ij / b_j
//
// For the energy's error to grow only as the root of time, rounding must have no bias. So
// m_ij + m_ji is exactly 1, the iteration runs until nothing changes, and e carries the bits that
// each step's sum loses. Stopping a round sooner, where the next change is foreseen to be lost in
// rounding, saves a fifth of the time, but lets the energy drift by up to 1e-17 a step.
#pragma once

#include <array>
#include <limits>

#include "../../equations/stage_system.hpp"
#include "../stepper.hpp"
#include "gauss_tableau.hpp"

namespace odestep {

/// Gauss-Legendre collocation.
/// Order 2 * Stages, symmetric and symplectic, at a fixed step. Not for stiff problems.
template <int Stages>
struct Gauss {
  static_assert(Stages >= 1, "odestep: Gauss needs at least one stage");
};

namespace detail {

inline constexpr Failure iteration_diverged{Status::not_converged,
                                            "the stages' iteration does not converge; shorten the "
                                            "step, or if the problem is stiff use Radau5"};

template <class State, int Stages, int Lanes>
class RecordedSweeps;

template <class State, int Stages, int Lanes, bool IsRecorded>
class GaussStepper {
  using T = ScalarOf<State>;
  static constexpr int lanes = Lanes;
  using Column = Vec<T, lanes>;
  using Table = Eigen::Matrix<T, lanes, size_of<State>>;
  using Weights = std::array<Column, Stages>;
  using Wide = std::common_type_t<T, long double>;
  using Coefficients = GaussTableau<Stages, Wide>;

 public:
  static constexpr int dense_terms = Coefficients::dense_terms;
  static constexpr int error_order = 0;
  static constexpr bool samples_end = false;

  GaussStepper(const Gauss<Stages>&, Index size)
      : slope_(unset_vector<State>(size)),
        z0_(slope_),
        e0_(slope_),
        z1_(slope_),
        e1_(slope_),
        end_(slope_),
        unit_(slope_),
        sweeps_(size) {
    for (Table* table : {&stages_, &rates_, &terms_, &last_rates_}) table->setZero(lanes, size);
    const Coefficients& exact = Coefficients::get();
    for (int lane = 0; lane < lanes; ++lane) {
      const int i = std::min(lane, Stages - 1);
      c_[lane] = static_cast<T>(exact.c[i]);
      b_[lane] = static_cast<T>(exact.b[std::min(i, Stages - 1 - i)]);
      for (int j = 0; j < Stages; ++j) {
        const int low = std::min(i, j);
        const auto below = static_cast<T>(exact.a[std::max(i, j)][low] / exact.b[low]);
        m_[j][lane] = i == j ? T(0.5) : i > j ? below : 1 - below;
        onward_[j][lane] = static_cast<T>(exact.onward[i][j]);
      }
    }
  }

  /// After `start` only.
  const State& slope() const { return slope_; }

  void start(auto& f, T t, const State& y) {
    f(t, y, slope_);
    take_up(f, t, y);
  }

  ODESTEP_HOST_INLINE void resume(auto& f, T t, const State& y) {
    if (y == end_) [[likely]] {
      carry_on();
    } else {
      take_up(f, t, y);
    }
  }

  template <class F>
  ODESTEP_OUTLINE void attempt(F& f, const StepTimes<T>& step, const State& y0, State& y1) {
    h_ = step.h;
    end_[0] = not_a_number<T>();
    bool extrapolates = abs(h_ - last_h_) < abs(h_) / 64;
    bool has_converged = false;
    if constexpr (IsRecorded) {
      const auto converges = [&](bool from_last) ODESTEP_INLINE_LAMBDA {
        return sweeps_.iterate(*this, f, step, from_last, y0) <= enough_convergence();
      };
      has_converged = (extrapolates && converges(true)) || converges(false);
    }
    while (!has_converged) {
      guess<F>(extrapolates, y0);
      const T least_change = iterate(f, step);
      if (least_change <= enough_convergence()) break;
      if (!extrapolates) {
        if (!isnan(least_change)) f.fail(iteration_diverged);
        return set_nan(y1);
      }
      extrapolates = false;
      f.clear_fault();
    }
    each(0, size(), [&](Index k) ODESTEP_INLINE_LAMBDA {
      T sum = e0_[k];
      ODESTEP_UNROLL for (int i = 0; i < Stages; ++i) sum += terms_(i, k);
      z1_[k] = z0_[k] + sum;
      e1_[k] = (z0_[k] - z1_[k]) + sum;
      if constexpr (F::canonical) y1[k] = rates_(Stages - 1, k % positions());
    });
    f.to_velocities(step.last, z1_, y1);
    copy(y1, end_);
  }

  /// The polynomial through the ends and the stages.
  template <class F>
  void fit(F&, const StepTimes<T>&, const State& y0, const State& y1,
           std::array<State, dense_terms>& out) const {
    const auto& to_dense = Coefficients::get().to_dense;
    for (Index k = 0; k < size(); ++k) {
      const bool is_velocity = F::canonical && k >= positions();
      Column off = is_velocity ? rates_.col(k - positions()) : stages_.col(k);
      for (int i = 0; i < Stages; ++i) off[i] = (off[i] - y0[k]) - c_[i] * (y1[k] - y0[k]);
      for (int m = 0; m < dense_terms; ++m) {
        Wide sum = 0;
        for (int i = 0; i < Stages; ++i) sum += to_dense[m][i] * off[i];
        out[m][k] = static_cast<T>(sum);
      }
    }
  }

 private:
  friend class RecordedSweeps<State, Stages, Lanes>;

  static ODESTEP_HOST_INLINE T enough_convergence() { return sqrt(epsilon<T>) / 128; }

  /// One component at all stages.
  static ODESTEP_HOST_INLINE View<T> column(Table& table, Index k) {
    return {table.data() + k * lanes};
  }

  ODESTEP_HOST_INLINE Index size() const { return z0_.size(); }
  ODESTEP_HOST_INLINE Index positions() const { return StateLayout<State>(size()).positions(); }

  static ODESTEP_HOST_INLINE void each(Index begin, Index end, const auto& body) {
    for_each_index<size_of<State>>(begin, end, body);
  }

  static ODESTEP_HOST_INLINE void across(const auto& body) {
    if constexpr (1 < native_lanes<T> && lanes > 1) {
      body(Chunk<Pack<T, lanes>>{0});
    } else {
      for_each_chunk<Column>(lanes, body);
    }
  }

  /// sum_j weights[j] x_j, as two sums that do not wait for each other.
  static ODESTEP_HOST_INLINE auto mix(const Weights& weights, const T* x, auto at) {
    auto even = at(weights[0]) * x[0];
    if constexpr (Stages > 1) {
      auto odd = at(weights[1]) * x[1];
      ODESTEP_UNROLL for (int j = 2; j < Stages; ++j) {
        auto& sum = j % 2 == 0 ? even : odd;
        sum += at(weights[j]) * x[j];
      }
      even += odd;
    }
    return even;
  }

  ODESTEP_HOST_INLINE void carry_on() {
    exchange(z0_, z1_);
    exchange(e0_, e1_);
    last_rates_ = rates_;
    last_h_ = h_;
    end_[0] = not_a_number<T>();
  }

  /// Keeps the lost bits if the run has only paused.
  template <class F>
  ODESTEP_OUTLINE void take_up(F& f, T t, const State& y) {
    copy(y, z0_);
    f.to_momenta(t, z0_);
    const T slack = F::canonical ? 64 * epsilon<T> * z0_.tail(positions()).cwiseAbs().sum() : 0;
    if (y == end_ && (z0_ - z1_).cwiseAbs().maxCoeff() <= slack) return carry_on();
    e0_.setZero();
    last_h_ = 0;
  }

  template <class F>
  ODESTEP_HOST_INLINE void guess(bool extrapolates, const State& y0) {
    each(0, size(), [&](Index k) ODESTEP_INLINE_LAMBDA {
      const View<T> rate = column(rates_, k);
      const T steady = F::mechanical && k < positions() ? y0[positions() + k] : 0;
      across([&](auto at) ODESTEP_INLINE_LAMBDA {
        using Value = std::remove_cvref_t<decltype(at(rate))>;
        at.set(rate,
               extrapolates ? mix(onward_, column(last_rates_, k).data(), at) : Value(steady));
      });
    });
  }

  /// Brings the stages of one component in line with its rates.
  template <bool Measure>
  ODESTEP_HOST_INLINE void update(Index k, View<T> rate, const Column& shares, Column& largest) {
    const View<T> term = column(terms_, k);
    const View<T> stage = column(stages_, k);
    across([&](auto at) ODESTEP_INLINE_LAMBDA { at.set(term, at(shares) * at(rate)); });
    across([&](auto at) ODESTEP_INLINE_LAMBDA {
      const auto next = z0_[k] + (e0_[k] + mix(m_, from_memory(term.data()), at));
      if constexpr (Measure) at.set(largest, max(at(largest), abs(next - at(stage)) * unit_[k]));
      at.set(stage, next);
    });
  }

  /// Returns the largest relative change.
  template <class F>
  ODESTEP_HOST_INLINE T update(const Column& shares) {
    Column largest;
    across([&](auto at) ODESTEP_INLINE_LAMBDA { at.set(largest, T(0) * at(shares)); });
    if constexpr (F::mechanical && !F::canonical) {
      // With the new velocities at once, the positions gain two orders a round, and are settled
      // when those are.
      const Index n = positions();
      each(0, n, [&](Index k) ODESTEP_INLINE_LAMBDA {
        update<true>(n + k, column(rates_, n + k), shares, largest);
      });
      each(0, n, [&](Index k) ODESTEP_INLINE_LAMBDA {
        update<false>(k, column(stages_, n + k), shares, largest);
      });
    } else {
      each(0, size(), [&](Index k) ODESTEP_INLINE_LAMBDA {
        update<true>(k, column(rates_, k), shares, largest);
      });
    }
    return largest_of(largest);
  }

  static ODESTEP_HOST_INLINE T largest_of(const Column& changes) {
    std::array<T, 2> largest{0, 0};  // two, which do not wait for each other
    ODESTEP_UNROLL for (int i = 0; i < Stages; ++i) largest[i % 2] =
        max(largest[i % 2], changes[i]);
    return max(largest[0], largest[1]);
  }

  /// A component that is nothing but rounding must not hide how the others converge.
  ODESTEP_HOST_INLINE void find_units(const Table& rates) {
    T largest = std::numeric_limits<T>::min() / epsilon<T>;
    each(0, size(), [&](Index k) ODESTEP_INLINE_LAMBDA {
      unit_[k] = abs(z0_[k]) + abs(h_) * (abs(rates(0, k)) + abs(rates(Stages - 1, k)));
      largest = max(largest, unit_[k]);
    });
    each(0, size(),
         [&](Index k) ODESTEP_INLINE_LAMBDA { unit_[k] = 1 / (unit_[k] + largest / 1024); });
  }

  /// Returns the last change, or NaN if the model fails at the first guess.
  template <class F>
  ODESTEP_HOST_INLINE T iterate(F& f, const StepTimes<T>& step) {
    Column shares;
    Column times;
    across([&](auto at) ODESTEP_INLINE_LAMBDA {
      at.set(shares, step.h * at(b_));
      at.set(times, step.t + step.h * at(c_));
    });
    update<F>(shares);
    const T change = converge([&](bool is_first) ODESTEP_INLINE_LAMBDA {
      f.stages(times, stages_, rates_);
      if (is_first) {
        if (!all_finite(rates_)) return not_a_number<T>();
        find_units(rates_);
      }
      return update<F>(shares);
    });
    return isnan(change) || all_finite(terms_) ? change : std::numeric_limits<T>::infinity();
  }

  /// sweep(is_first) returns the largest change of a stage.
  static ODESTEP_HOST_INLINE T converge(const auto& sweep) {
    T least = std::numeric_limits<T>::infinity();
    for (int round = 1, stale = 0; round < 200; ++round) {
      const T change = sweep(round == 1);
      stale = change < least ? 0 : stale + 1;
      least = min(least, change);
      // Far from rounding, the change may rise for a round or two on its way down.
      if (!(change > 0) || stale >= (change < 8 * epsilon<T> ? 1 : 4)) return change;
    }
    return least;
  }

  Column c_, b_;
  Weights m_, onward_;  // by column

  State slope_;
  State z0_, e0_;  // the state in the iteration's own variables, and its lost bits
  State z1_, e1_;
  State end_;   // what the last attempt gave, unless that has been carried on from
  State unit_;  // the inverse of each component's size
  Table stages_, rates_, terms_, last_rates_;
  MemberIf<IsRecorded, RecordedSweeps<State, Stages, Lanes>> sweeps_;
  T h_ = 0;
  T last_h_ = 0;
};

template <int Stages>
struct MethodTraits<Gauss<Stages>> : ImplicitTraits<2 * Stages, false> {
  static constexpr bool takes_dae = false;
  static constexpr bool has_exact_coefficients() { return true; }
  template <class Model, class State>
  using SystemFor = StageSystem<Model, State, Stages>;
  template <class F>
  using Stepper = GaussStepper<typename F::State, Stages, F::lanes, RunsKernels<F>>;
};

}  // namespace detail
}  // namespace odestep
