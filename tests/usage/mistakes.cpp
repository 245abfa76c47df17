// Each MISTAKE must be refused at compile time with the words that follow it, and briefly.
#include <odestep/ensemble.hpp>

namespace ode = odestep;

#if MISTAKE == 1  // the model must be f(t, y)
const auto run = ode::solve([](const auto& y) { return y; }, {0, 1}, ode::vec(1.0));
#elif MISTAKE == 2   // the model must be f(t, y)
const auto run = ode::solve([](auto, const auto& y) { return -y[0]; }, {0, 1}, ode::vec(1.0));
#elif MISTAKE == 3   // pass second_order(a)
const auto run =
    ode::solve([](auto, const auto& q, const auto&) { return -q; }, {0, 1}, ode::vec(1.0, 0.0));
#elif MISTAKE == 4   // of y's size
const auto run =
    ode::solve([](auto, const auto&) { return ode::vec(1, 2, 3); }, {0, 1}, ode::vec(1.0, 0.0));
#elif MISTAKE == 5   // this method needs a second_order(a)
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Nystrom4{});
#elif MISTAKE == 6   // must follow the state
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Options{});
#elif MISTAKE == 7   // do not have the order
struct Boastful {
  static constexpr ode::Tableau<1> tableau{.order = 2, .b = {1}};
};
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), Boastful{});
#elif MISTAKE == 8   // the model must be f(t, y)
ode::Integrator sim([](const auto& y) { return y; }, 0, ode::vec(1.0));
const auto outcome = sim.step();
#elif MISTAKE == 9   // takes its events in its constructor
ode::Integrator sim(ode::Circle{}, 0, ode::vec(1.0, 0.0));
const auto outcome = sim.step(ode::event([](auto t, const auto&) { return t - 1; }));
#elif MISTAKE == 10  // not a bool
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), {}, {},
                            ode::event([](auto, const auto& y) { return y[0] < 0; }));
#elif MISTAKE == 11  // needs an implicit method
const auto run = ode::solve(ode::dae(ode::vec(1, 0).asDiagonal(), ode::Circle{}), {0, 1},
                            ode::vec(1.0, 0.0), ode::Tsit5{});
#elif MISTAKE == 12  // a state of real numbers
const auto run = ode::solve([](auto, const auto& y) { return y; }, {0, 1},
                            ode::vec(std::complex(1.0)), ode::Radau5{});
#elif MISTAKE == 13  // needs a separable(a) model
const auto run = ode::solve(ode::Oscillator<>{}, {0, 1}, ode::vec(1.0, 0.0), ode::Verlet{});
#elif MISTAKE == 14  // needs a separable(a) model
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Rkn12{});
#elif MISTAKE == 15  // for its time too
const auto runs = ode::solve_ensemble(ode::generic([](double, const auto& y) { return y; }), {0, 1},
                                      std::vector{ode::vec(1.0)}, ode::Tsit5{});
#elif MISTAKE == 16  // events follow its EnsembleOptions
const auto end = ode::reduce_ensemble(ode::Circle{}, {0, 1}, std::vector{ode::vec(1.0, 0.0)}, {},
                                      {}, ode::event([](auto t, const auto&) { return t; }), 0);
#elif MISTAKE == 17  // returns a value for the fold
const auto end = ode::map_reduce(
    1, [](std::size_t) {}, [](std::size_t, int) {});
#elif MISTAKE == 18  // needs a parametric model or event
const auto end = ode::reduce_ensemble(ode::Circle{}, {0, 1},
                                      std::vector{ode::Member{ode::vec(1.0, 0.0), ode::vec(1.0)}},
                                      {}, {}, {}, 0);
#endif
