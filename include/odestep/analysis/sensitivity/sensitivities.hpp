// Forward sensitivities: how a run's result changes with its start and its parameters.
#pragma once

#include <deque>
#include <numeric>
#include <tuple>
#include <type_traits>
#include <vector>

#include "../../core/container.hpp"
#include "../../model/parametric.hpp"
#include "arguments.hpp"
#include "dual_flow.hpp"
#include "tangent_run.hpp"

namespace odestep {

/// A run's result and its derivatives, which are NaN after a failure. If an event stopped the run,
/// they are those of the state at that event, wherever it moves to.
template <class State>
struct [[nodiscard]] Sensitivities : Result<State> {
  using Scalar = detail::ScalarOf<State>;

  /// The state and its derivatives at one of the chosen times.
  struct Point {
    Scalar t;
    State y;
    Mat<Scalar> dy_dy0, dy_dp;
  };

  /// Row i is of y[i]. A start that is parametric is no input of its own, and has no columns.
  /// A component of y0 in which the model's derivative is infinite may have a column of NaN.
  Mat<Scalar> dy_dy0{}, dy_dp{};
  /// Of the end time: zero, unless an event stopped the run.
  Vec<Scalar> dt_dy0{}, dt_dp{};
  /// At those of the `Times` that the run reached.
  std::vector<Point> samples{};
};

namespace detail {

inline constexpr Failure no_such_column = refuse(
    "Columns names a component twice, or one that y0 or p does not have; a parametric start has "
    "none");

template <class Model, class Duals, class Method, class... Events>
constexpr bool check_sensitivities() {
  constexpr bool scalar_suits = check_memory_scalar<Model, ScalarOf<Duals>>();
  constexpr bool takes_duals = Generic<Model>;
  static_assert(
      takes_duals || !scalar_suits,
      "odestep: sensitivities run the model on dual numbers. Make it take any scalar, and "
      "say so with generic(f)");
  constexpr bool only_events = (is_event<Events> && ...);
  static_assert(only_events, "odestep: sensitivities take events and Times after the options");
  if constexpr (scalar_suits && takes_duals && only_events) {
    constexpr Form form = form_of<Model, Duals>;
    static_assert(form != Form::none,
                  "odestep: a generic model takes all its arguments, time included, as auto, and "
                  "returns a vector of the right size or fills one");
    constexpr bool is_dae_with_events = form == Form::dae && sizeof...(Events) > 0;
    static_assert(!is_dae_with_events, "odestep: the sensitivities of a dae(M, f) take no events");
    // A sparse matrix would drop an entry that is zero here but moves with a parameter.
    constexpr bool hides_zeros =
        (SparseMass<Model> || form == Form::dae) && requires(const Model& model) {
      requires !Arithmetic<ScalarOf<decltype(model.mass)>>;
    };
    static_assert(
        !hides_zeros,
        "odestep: a sparse or diagonal mass, that of a dae, or the matrices of "
        "linear(M, C, K), cannot depend on parameters; use mass_matrix(M, F) with a dense M");
    if constexpr (form != Form::none && !is_dae_with_events && !hides_zeros)
      return check_tangent_method<Method>() && (check_dual_event<Events, Duals, Model>() && ...);
  }
  return false;
}

/// Sorts a run's tangents into the first `starts`, which are in y0, and those in p.
template <class State, class T>
Sensitivities<State> unpack(TangentResult<T> run, Index n, Index starts) {
  const Index count = run.y.size() / n - 1 - starts;
  const auto point = [&](T t, const Vec<T>& z) -> typename Sensitivities<State>::Point {
    using Block = Eigen::Map<const Mat<T>>;
    return {t, z.head(n), Block(z.data() + n, n, starts),
            Block(z.data() + n * (1 + starts), n, count)};
  };
  if (!run.ok()) {
    run.y.tail(run.y.size() - n).fill(not_a_number<T>());
    run.delay.setConstant(starts + count, not_a_number<T>());
  }
  const auto end = point(run.t, run.y);
  Sensitivities<State> result{{{run}, end.y, run.stats},
                              end.dy_dy0,
                              end.dy_dp,
                              run.delay.head(starts),
                              run.delay.tail(count)};
  for (const auto& e : run.events)
    result.events.push_back({e.t, e.y.head(n), e.index, e.crossing, e.action});
  for (const auto& sample : run.samples) result.samples.push_back(point(sample.t, sample.y));
  return result;
}

/// Finds the components of y0 in which the model's derivative is infinite, and takes their tangents
/// out of z0. Those have no derivative from both sides, and must not cost the parameters theirs.
template <class T>
std::vector<Index> drop_singular_starts(Flow<T>& flow, T t0, Index starts, Vec<T>& z0) {
  std::vector<Index> dropped;
  if (starts == flow.directions || flow.prepare()) return dropped;
  Vec<T> rates = z0;
  flow.rates(t0, z0, rates);
  for (Index j = 0; j < starts; ++j) {
    if (flow.tangents(rates).col(j).allFinite()) continue;
    flow.tangents(z0).col(j).setZero();
    dropped.push_back(j);
  }
  return dropped;
}

/// The first `starts` of the `places` are in y0, and the rest in p.
template <class T>
DirectionSizes<T> direction_sizes(const Vec<T>& y0, Index starts, const Vec<T>& p,
                                  const ErrorScale<Vec<T>>& scale,
                                  const std::vector<Index>& places) {
  DirectionSizes<T> sizes{Vec<T>(std::ssize(places)), Vec<T>(std::ssize(places))};
  for (Index j = 0; j < sizes.typical.size(); ++j) {
    const Index i = places[j];
    const T input = j < starts ? y0[i] : p[i];
    sizes.typical[j] = max(abs(input), j < starts ? scale.atol[i] / scale.rtol[i] : T(1e-3L));
    sizes.known[j] = input == 0 ? 0 : sizes.typical[j];
  }
  return sizes;
}

/// The same for all of p, after the first `starts` of y0.
template <class T>
DirectionSizes<T> direction_sizes(const Vec<T>& y0, Index starts, const Vec<T>& p,
                                  const ErrorScale<Vec<T>>& scale) {
  std::vector<Index> places(starts + p.size());
  std::iota(places.begin(), places.begin() + starts, 0);
  std::iota(places.begin() + starts, places.end(), 0);
  return direction_sizes(y0, starts, p, scale, places);
}

}  // namespace detail

/// As `solve`, with the derivatives in y0 and in the vector p. The model, y0 and each event may be
/// `parametric`, and all must be generic. Events, the output `Times` and the `Columns` that are
/// wanted follow the options.
template <class Model, class Start, detail::EigenVector Parameters,
          class Method = detail::DefaultMethod, class... Extras>
auto sensitivities(const Model& model, Span span, const Start& y0, const Parameters& parameters,
                   const Method& method = {}, const Options& options = {},
                   const Extras&... extras) {
  using namespace detail;
  using State = VecOf<Made<Start, VecOf<Parameters>>>;
  using T = ScalarOf<State>;
  constexpr bool real = std::is_floating_point_v<T>;
  static_assert(real, "odestep: sensitivities need a state of real numbers");
  constexpr bool is_method = IsMethod<Method>;
  static_assert(is_method, "odestep: a method must come before the options and the events");
  constexpr bool templates = takes_any_parameters<Model> && takes_any_parameters<Start> &&
                             (takes_any_parameters<Extras> && ...);
  static_assert(templates,
                "odestep: sensitivities give p dual numbers. Take it as `const auto&`, and say so "
                "with generic(parametric(make))");
  if constexpr (real && is_method && templates) {
    constexpr int start_size = is_parametric<Start> ? 0 : size_of<State>;
    constexpr int count = size_of<Parameters>;
    using Number =
        Dual<T, lanes_for<T>(size_of<State>, count == Dynamic ? Dynamic : start_size + count)>;
    using Duals = Vec<Number, size_of<State>>;
    using Seeds = Vec<Number, count>;
    using Equations = std::decay_t<Made<Model, Seeds>>;

    const VecOf<Parameters> given = parameters.matrix();
    const Vec<T>& p = given.template cast<T>();
    const State start = made(y0, given).matrix();
    const Index n = start.size();
    const Columns columns = columns_among(extras...);
    const auto in_y0 = columns.y0.within(is_parametric<Start> ? 0 : n);
    const auto in_p = columns.p.within(p.size());
    if (!in_y0 || !in_p) return Sensitivities<State>{not_run(no_such_column, span.t0, start)};
    std::vector<Index> places = *in_y0;
    places.insert(places.end(), in_p->begin(), in_p->end());
    const Index starts = std::ssize(*in_y0);
    const Index directions = std::ssize(places);
    const Settings<Vec<T>> settings(options, n, method);
    Failure failure = n == 0 ? refuse("the state is empty") : settings.refusal;
    if (!all_finite(start)) keep_first(failure, state_not_finite);
    if (!all_finite(p)) keep_first(failure, refuse("a parameter is NaN or infinite"));
    if (n > 0 && directions > most_tangent_entries / n) keep_first(failure, tangents_too_large);
    if (failure) {
      Sensitivities<State> refused{not_run(failure, span.t0, start)};
      if (failure.status == Status::too_large || n == 0) return refused;
      const Vec<T> z0 = start.replicate(1 + directions, 1);
      return unpack<State>(TangentResult<T>{{{refused}, z0, {}}}, n, starts);
    }

    Times times;
    const auto with_events = [&]<class... Events>(const Events&... events) -> Sensitivities<State> {
      if constexpr (check_sensitivities<Equations, Duals, Method, Made<Events, Seeds>...>()) {
        using Flow = DualFlow<ExactEquations<Equations, Duals>, Duals, Made<Events, Seeds>...>;
        std::deque<Seeds> seeds;  // what is made from them may refer to them
        Flow flow(n, directions);
        Vec<T> z0 = Vec<T>::Zero(n * (1 + flow.directions));
        z0.head(n) = start;
        for (Index j = 0; j < starts; ++j) z0[n * (1 + j) + places[j]] = 1;
        flow.add_passes([&](Index first) {
          Seeds& dual_p = seeds.emplace_back(unset_vector<Seeds>(p.size()));
          for (Index i = 0; i < p.size(); ++i) dual_p.data()[i] = Number(p[i]);
          for (Index j = starts; j < directions; ++j)
            dual_p.data()[places[j]] = Number::variable(p[places[j]], static_cast<int>(j - first));
          flow.add_pass(Equations(made(model, dual_p)), {}, made(events, dual_p)...);
          if constexpr (is_parametric<Start>) {
            const Duals dual_start = made(y0, dual_p).matrix().template cast<Number>();
            Flow::store(dual_start.data(), n, first, z0);
          }
        });
        const auto sizes = direction_sizes<T>(start, starts, p, settings.scale, places);
        const auto dropped = drop_singular_starts<T>(flow, static_cast<T>(span.t0), starts, z0);
        auto result = unpack<State>(solve_tangents<Flow::has_events, T, Method, Flow::is_dae>(
                                        flow, span, z0, method, options, sizes, times),
                                    n, starts);
        for (const Index j : dropped) {
          result.dy_dy0.col(j).fill(not_a_number<T>());
          result.dt_dy0[j] = not_a_number<T>();
          for (auto& sample : result.samples) sample.dy_dy0.col(j).fill(not_a_number<T>());
        }
        return result;
      } else {
        return {};
      }
    };
    return std::apply(with_events, set_times_apart(times, extras...));
  } else {
    return Sensitivities<State>{};
  }
}

/// The same with the derivatives in y0 alone.
template <class Model, detail::EigenVector Start, class Method = detail::DefaultMethod,
          class... Extras>
requires(!detail::EigenDense<Method>) Sensitivities<detail::VecOf<Start>> sensitivities(
    const Model& model, Span span, const Start& y0, const Method& method = {},
    const Options& options = {}, const Extras&... extras) {
  static_assert(!(detail::is_parametric<Model> || ... || detail::is_parametric<Extras>),
                "odestep: what is parametric needs the vector p, after the start");
  return sensitivities(model, span, y0, Vec<detail::ScalarOf<Start>, 0>(), method, options,
                       extras...);
}

/// @private
template <class Model, detail::Container Start, detail::EigenVector Parameters,
          class Method = detail::DefaultMethod, class... Extras>
Sensitivities<Vec<double>> sensitivities(const Model&, Span, const Start&, const Parameters&,
                                         const Method& = {}, const Options& = {},
                                         const Extras&...) {
  detail::refuse_container<Start>();
  return {};
}

/// @private
template <class Model, detail::Container Start, class Method = detail::DefaultMethod,
          class... Extras>
requires(!detail::EigenDense<Method>) Sensitivities<Vec<double>> sensitivities(
    const Model&, Span, const Start&, const Method& = {}, const Options& = {}, const Extras&...) {
  detail::refuse_container<Start>();
  return {};
}

}  // namespace odestep
