#include "problems/stiff.hpp"

#include "problems/stiff_extrapolation.hpp"
#include "problems/stiff_formulas.hpp"

namespace bench {
namespace {

template <class Formula>
Exact stiff_reference(const Numbers& start, long double tolerance) {
  const StiffSystem system{.derivative = Formula::template derivative<long double>,
                           .jacobian = Formula::template jacobian<long double, ExactBand&>,
                           .lower = Formula::size - 1,
                           .upper = Formula::size - 1};
  return extrapolate_stiff(system, Exact(start.begin(), start.end()), Formula::end, tolerance,
                           tolerance * Formula::smallest);
}

// At a relative tolerance of 1e-3 some solvers are already better than the looser target.
template <class Formula>
Problem stiff_problem(const Numbers& start, const Numbers& published = {}) {
  return {.name = Formula::name,
          .start = start,
          .spread = 1e-2,
          .targets = {1e-6, 1e-9},
          .reference = stiff_reference<Formula>,
          .published = published,
          .published_accuracy = 1e-12,
          .perturbation = Perturbation::common_factor,
          .errors = Errors::relative,
          .effort = {.rounds = 12, .loosest_tolerance = 1e-1, .reference_tolerance = 1e-12L}};
}

}  // namespace

std::vector<Problem> stiff_problems() {
  return {stiff_problem<Robertson>({1, 0, 0}),
          stiff_problem<Hires>({1, 0, 0, 0, 0, 0, 0, 0.0057},
                               {7.371312573325668e-4, 1.442485726316185e-4, 5.888729740967575e-5,
                                1.175651343283149e-3, 2.386356198831331e-3, 6.238968252742796e-3,
                                2.849998395185769e-3, 2.850001604814231e-3}),
          stiff_problem<VanDerPol>({2, 0}, {1.706167732170469, -8.928097010248125e-4})};
}

Problem untuned_stiff_problem() {
  return stiff_problem<Oregonator>({1, 2, 3},
                                   {1.000814870318523, 1228.178521549917, 132.0554942846706});
}

}  // namespace bench
