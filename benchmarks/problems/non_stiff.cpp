#include "problems/non_stiff.hpp"

#include "problems/extrapolation.hpp"
#include "problems/first_order.hpp"
#include "problems/non_stiff_formulas.hpp"

namespace bench {
namespace {

template <class Formula>
Exact reference(const Numbers& start, long double tolerance) {
  return extrapolate(FirstOrder<Formula>{}, Exact(start.begin(), start.end()), Formula::end,
                     tolerance);
}

Problem pendulum() {
  return {.name = TriplePendulum<>::name,
          .start = {2, 2, 2, 0, 0, 0},
          .spread = 1e-3,
          .targets = {1e-6, 1e-10},
          .reference = reference<TriplePendulum<>>};
}

Problem duffing() {
  return {.name = Duffing<>::name,
          .start = {1, 0.1},
          .spread = 1e-3,
          .targets = {1e-6, 1e-10},
          .reference = reference<Duffing<>>};
}

// The orbit magnifies a change of its start two million times, hence the small spread.
Problem arenstorf() {
  const Numbers start{0.994, 0, 0, -2.00158510637908252240537862224};
  return {.name = Arenstorf::name,
          .start = start,
          .spread = 1e-7,
          .targets = {1e-6, 1e-9},
          .reference = reference<Arenstorf>,
          .published = start,
          .published_accuracy = 2.4e-10};
}

Problem pleiades() {
  // clang-format off
  const Numbers start{3,  3, -1, -3,     2, -2,     2,
                      3, -3,  2,  0,     0, -4,     4,
                      0,  0,  0,  0,     0,  1.75, -1.5,
                      0,  0,  0, -1.25,  1,  0,     0};
  const Numbers published{
      0.3706139143970502, 3.237284092057233, -3.222559032418324, 0.6597091455775310,
      0.3425581707156584, 1.562172101400631, -0.7003092922212495,
      -3.943437585517392, -3.271380973972550, 5.225081843456543, -2.590612434977470,
      1.198213693392275, -0.2429682344935824, 1.091449240428980,
      3.417003806314313, 1.354584501625501, -2.590065597810775, 2.025053734714242,
      -1.155815100160448, -0.8072988170223021, 0.5952396354208710,
      -3.741244961234010, 0.3773459685750630, 0.9386858869551073, 0.3667922227200571,
      -0.3474046353808490, 2.344915448180937, -1.947020434263292};
  // clang-format on
  return {.name = Pleiades::name,
          .start = start,
          .spread = 1e-3,
          .targets = {1e-6, 1e-10},
          .reference = reference<Pleiades>,
          .published = published,
          .published_accuracy = 1.9e-11};
}

}  // namespace

std::vector<Problem> non_stiff_problems() {
  return {pendulum(), duffing(), arenstorf(), pleiades()};
}

// A quarter past a whole period, (sn, cn, dn) is (1, 0, sqrt(1 - m)).
Problem untuned_non_stiff_problem() {
  return {.name = RigidBody::name,
          .start = {0, 1, 1},
          .spread = 1e-3,
          .targets = {1e-6, 1e-10},
          .reference = reference<RigidBody>,
          .published = {1, 0, 0.7},
          .published_accuracy = 1e-13};
}

}  // namespace bench
