// Each MISTAKE must be refused at compile time with the words that follow it, and briefly. For
// "refusal N", the words are those of that number in docs/combinations.md.
#include <odestep/ensemble.hpp>
#include <odestep/sensitivities.hpp>

namespace ode = odestep;

// The mistakes from 60 on need headers that are not worth precompiling for all.
#if MISTAKE >= 60 && MISTAKE < 64
#include <odestep/analysis/structures/with_springs.hpp>
const ode::Mat<double> one = ode::Mat<double>::Ones(1, 1);
const auto springs = ode::with_springs(ode::linear(one, one, one), {});
#endif
#if MISTAKE >= 63
#include <odestep/compile.hpp>
#endif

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
#elif MISTAKE == 5   // refusal 2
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
#elif MISTAKE == 11  // refusal 3
const auto run = ode::solve(ode::dae(ode::vec(1, 0).asDiagonal(), ode::Circle{}), {0, 1},
                            ode::vec(1.0, 0.0), ode::Tsit5{});
#elif MISTAKE == 12  // refusal 4
const auto run = ode::solve([](auto, const auto& y) { return y; }, {0, 1},
                            ode::vec(std::complex(1.0)), ode::Radau5{});
#elif MISTAKE == 13  // refusal 1
const auto run = ode::solve(ode::Oscillator<>{}, {0, 1}, ode::vec(1.0, 0.0), ode::Verlet{});
#elif MISTAKE == 14  // refusal 1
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
#elif MISTAKE == 19  // refusal 3
const auto run = ode::solve(ode::dae(ode::vec(1, 0).asDiagonal(), ode::Circle{}), {0, 1},
                            ode::vec(1.0, 0.0), ode::Gauss<2>{});
#elif MISTAKE == 20  // refusal 5
const auto run =
    ode::solve(ode::lagrangian([](const auto& q, const auto& v) { return v[0] * q[0]; }), {0, 1},
               Eigen::Vector2cd(1, 0));
#elif MISTAKE == 21  // StepDoubling wraps a fixed-step method
const auto run =
    ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::StepDoubling{ode::Tsit5{}});
#elif MISTAKE == 22  // take no events
const auto run = ode::sensitivities(
    ode::dae(ode::vec(1, 0).asDiagonal(), ode::Circle{}), {0, 1}, ode::vec(1.0, 0.0), ode::Radau5{},
    {}, ode::generic(ode::event([](auto t, const auto&) { return t - 1; })));
#elif MISTAKE == 23  // a sparse or diagonal mass
const auto spring = ode::generic(ode::parametric([](const auto& p) {
  return ode::mass_matrix(p.asDiagonal(),
                          ode::generic([](auto, const auto& q, const auto&) { return -q; }));
}));
const auto run = ode::sensitivities(spring, {0, 1}, ode::vec(1.0, 0.0), ode::vec(2.0));
#elif MISTAKE == 24  // this needs a general method
const auto run = ode::sensitivities(ode::Oscillator<>{}, {0, 1}, ode::vec(1.0, 0.0), ode::Rkn5{});
#elif MISTAKE == 25  // say so with generic(f)
const auto run = ode::sensitivities([](auto, const auto& y) { return y; }, {0, 1}, ode::vec(1.0));
#elif MISTAKE == 26  // events run on dual numbers here
const auto run = ode::sensitivities(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Tsit5{}, {},
                                    ode::event([](auto, const auto& y) { return y[0]; }));
#elif MISTAKE == 27  // sensitivities give p dual numbers
const auto run = ode::sensitivities(ode::parametric([](const auto&) { return ode::Circle{}; }),
                                    {0, 1}, ode::vec(1.0, 0.0), ode::vec(2.0));
#elif MISTAKE == 28  // not as copies
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Euler{}, {},
                            ode::event([](auto, const auto& y) { return y[0]; },
                                       ode::Crossing::falling, [](auto, auto y) { y[1] *= -1; }));
#elif MISTAKE == 29  // the forces are Q(t, q, v)
const auto mass = ode::lagrangian([](const auto&, const auto& v) { return v[0] * v[0]; });
const auto run = ode::solve(ode::with_forces(mass, [](auto, const auto& q) { return q; }), {0, 1},
                            ode::vec(1.0, 0.0), ode::Euler{});
#elif MISTAKE == 30  // time included
const auto run =
    ode::solve(ode::lagrangian([](double, const auto&, const auto& v) { return v[0] * v[0]; }),
               {0, 1}, ode::vec(1.0, 0.0), ode::Euler{});
#elif MISTAKE == 50  // Bdf picks its own steps
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::FixedStep{ode::Bdf{}});
#elif MISTAKE == 31  // a Member's start and parameters are Eigen vectors
const ode::Member member{ode::vec(1.0), 0.5};
#elif MISTAKE == 32  // members are a std::vector of Eigen vectors
const auto runs = ode::solve_ensemble(ode::Circle{}, {0, 1}, std::vector{1.0, 2.0}, ode::Tsit5{});
#elif MISTAKE == 33  // a method must come before the options
const auto run = ode::sensitivities(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Options{});
#elif MISTAKE == 34  // this model has no energy
const auto run = ode::solve([](auto, const auto& y) { return y; }, {0, 1}, ode::vec(1.0, 0.0),
                            ode::Euler{}, {}, ode::EnergyMonitor(1e-3));
#elif MISTAKE == 35  // action returns nothing, an Action
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Euler{}, {},
                            ode::event([](auto, const auto& y) { return y[0]; },
                                       ode::Crossing::falling, [](auto, auto&) { return 1; }));
#elif MISTAKE == 36  // returning y's type
using State = std::array<double, 1>;
const auto run =
    ode::solve([](const State& x, State& dxdt, double) { dxdt = x; }, {0, 1}, State{1});
#elif MISTAKE == 37  // needs an Eigen vector as its state
const auto run = ode::sensitivities(ode::Circle{}, {0, 1}, std::array{1.0, 0.0}, ode::vec(1.0));
#elif MISTAKE == 38  // needs an Eigen vector as its state
const auto run = ode::lyapunov(ode::Circle{}, {0, 1}, std::vector{1.0, 0.0});
#elif MISTAKE == 39  // members are a std::vector of Eigen vectors
const auto runs = ode::solve_ensemble(ode::Circle{}, {0, 1}, std::vector<std::array<double, 2>>(3));
#elif MISTAKE == 60  // springs with a memory need a state of doubles
const auto run = ode::solve(springs, {0, 1}, Eigen::Vector2f(0, 1));
#elif MISTAKE == 61  // cannot be compiled or differentiated
const auto run = ode::sensitivities(springs, {0, 1}, ode::vec(0.0, 1.0));
#elif MISTAKE == 62  // cannot be compiled or differentiated
const auto run = ode::lyapunov(springs, {0, 1}, ode::vec(0.0, 1.0), ode::Tsit5{});
#elif MISTAKE == 63  // cannot be compiled or differentiated
using Fast = decltype(ode::compile(springs, ode::vec(0.0, 1.0)));
#elif MISTAKE == 64  // refusal 6
const auto run = ode::solve(ode::Circle{}, {0, 1}, ode::vec(1.0, 0.0), ode::Taylor{});
#endif
