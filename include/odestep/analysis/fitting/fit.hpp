// Least squares in a model's parameters and starts.
#pragma once

#include <cstddef>
#include <deque>
#include <span>
#include <tuple>
#include <vector>

#include "search.hpp"

namespace odestep {
namespace detail {

/// x as experiment k sees it: a parametric(make) whose make takes k after p is given this k.
template <class Parameters, class X>
auto for_experiment(const X& x, std::size_t k) {
  if constexpr (requires(const Parameters& p) { x.make(p, k); }) {
    static_assert(Generic<decltype(x.make)>, "odestep: a fit needs generic(parametric(make))");
    return generic(parametric([&x, k](const auto& p) { return x.make(p, k); }));
  } else if constexpr (EigenVector<X>) {
    return VecOf<X>(x);
  } else {
    return x;
  }
}

/// The start at p, and then its derivatives in p.
template <int Count, class Start>
Mat<double> start_with_tangents(const Start& y0, const Vec<double>& p) {
  using Number = Dual<double, 1>;
  Mat<double> start;
  for (Index j = 0; j < p.size(); ++j) {
    const auto seeds = seeded<Vec<Number, Count>>(p, j);
    const auto& y = made(y0, seeds);
    start.resize(y.size(), 1 + p.size());
    for (Index i = 0; i < y.size(); ++i) {
      const Number entry = y[i];
      start(i, 0) = entry.value;
      start(i, 1 + j) = entry.slopes[0];
    }
  }
  return start;
}

}  // namespace detail

/// Fits the parameters p to several experiments, by weighted least squares from a first guess. The
/// model, y0 and each event may be `parametric`, as in `sensitivities`. Their `make` may take the
/// experiment's index after p.
template <class Model, class Start, detail::EigenVector Parameters,
          class Method = detail::DefaultMethod, class... Events>
Fit fit(const Model& model, std::span<const Data> experiments, const Start& y0,
        const Parameters& guess, const Method& method = {}, const Options& options = {},
        const FitOptions& wanted = {}, const Events&... events) {
  using namespace detail;
  using Given = Vec<double, size_of<Parameters>>;
  const Given given = guess.matrix().template cast<double>();
  const auto parts_of = [&](std::size_t k) {
    return std::tuple(for_experiment<Given>(y0, k), for_experiment<Given>(model, k),
                      for_experiment<Given>(events, k)...);
  };
  const auto erase = [&](const Data& data, const auto& start, const auto& own_model,
                         const auto&... own_events) {
    static_assert(takes_any_parameters<std::decay_t<decltype(start)>>,
                  "odestep: a start that is fitted needs generic(parametric(make))");
    const auto& first = made(start, given);
    return Experiment{
        &data,
        tangent_solver<VecOf<decltype(first)>, size_of<Parameters>, size_of<Parameters>>(
            own_model, first.size(), method, options, own_events...),
        [&start](const Vec<double>& p) {
          return start_with_tangents<size_of<Parameters>>(start, p);
        }};
  };
  std::deque<decltype(parts_of(0))> parts;  // the experiments refer to them
  std::vector<Experiment> erased;
  for (const Data& data : experiments) {
    parts.push_back(parts_of(erased.size()));
    erased.push_back(
        std::apply([&](const auto&... part) { return erase(data, part...); }, parts.back()));
  }
  return fit_experiments(erased, given, wanted);
}

/// The same for one experiment.
template <class Model, class Start, detail::EigenVector Parameters,
          class Method = detail::DefaultMethod, class... Events>
Fit fit(const Model& model, const Data& data, const Start& y0, const Parameters& guess,
        const Method& method = {}, const Options& options = {}, const FitOptions& wanted = {},
        const Events&... events) {
  return fit(model, std::span(&data, 1), y0, guess, method, options, wanted, events...);
}

}  // namespace odestep
