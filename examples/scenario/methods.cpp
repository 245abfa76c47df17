// Each method is instantiated three times, whatever the number of models: in double to run, and in
// long double to measure its order and its stability.
#include "scenario/methods.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <odestep/analysis/stability/amplifier.hpp>
#include <odestep/compile.hpp>
#include <type_traits>

#include "scenario/equations.hpp"
#include "scenario/erased_session.hpp"

namespace scenario {
namespace {

namespace ode = odestep;

// Newmark, Hht and GeneralisedAlpha as one type, since they differ only in their weights.
struct NewmarkFamily {
  explicit NewmarkFamily(const auto& method) : chosen(method.weights()), refusal(method.check()) {}

  decltype(ode::Newmark{}.weights()) chosen;
  const char* refusal;

  auto weights() const { return chosen; }
};

template <class Stepper>
Stepper plain(const Settings&) {
  return {};
}

NewmarkFamily newmark(const Settings& settings) {
  const ode::Newmark usual;
  return NewmarkFamily(
      ode::Newmark{settings.beta.value_or(usual.beta), settings.gamma.value_or(usual.gamma)});
}

NewmarkFamily hht(const Settings& settings) {
  return NewmarkFamily(ode::Hht{settings.alpha.value_or(ode::Hht{}.alpha)});
}

NewmarkFamily generalised_alpha(const Settings& settings) {
  return NewmarkFamily(
      ode::GeneralisedAlpha{settings.rho_inf.value_or(ode::GeneralisedAlpha{}.rho_inf)});
}

// `Make` is one of the functions above.
template <auto Make>
using MadeBy = decltype(Make(Settings{}));

template <class Stepper, class T>
using FormFor = std::conditional_t<ode::needs_second_order<Stepper>, SecondOrder<T>,
                                   ode::detail::ModelReference<ode::Vec<T>, true>>;

template <auto Make>
std::unique_ptr<Session> start_session(Model& model, const Numbers& y0, const Settings& settings) {
  using Stepper = MadeBy<Make>;
  return std::make_unique<ErasedSession<Stepper>>(model, y0, Make(settings), settings);
}

template <auto Make>
bool march(Model& model, const Settings& settings, long double t0, long double t1,
           std::int64_t steps, std::vector<long double>& y) {
  // A fixed step uses atol only as the least increment of a finite difference.
  long double size = 0;
  for (const long double component : y) size = std::max(size, std::abs(component));
  const ode::Options options{.rtol = 1e-7,
                             .atol = 1e-7L * (size > 0 ? size : 1),
                             .step = std::abs(t1 - t0) / static_cast<long double>(steps),
                             .allow_instability = true};  // the table shows that error too
  const auto result = ode::solve(FormFor<MadeBy<Make>, long double>{&model.equations()}, {t0, t1},
                                 to_vector<long double>(y), Make(settings), options);
  std::copy_n(result.y.data(), y.size(), y.begin());
  return result.ok();
}

// A program that measures no orders is spared a third of this file's compile time.
template <auto Make>
constexpr decltype(Method::march) march_if_wanted() {
#ifdef SCENARIO_WITHOUT_CONVERGENCE
  return nullptr;
#else
  return march<Make>;
#endif
}

template <auto Make>
ode::Amplifier amplifier(const Settings& settings) {
  return Make(settings);
}

// `EqualSteps` is the formula that `Stepper` advances by, without its step control. `OneStep` is
// what it does in a step of a given size.
template <class Stepper,
          class EqualSteps =
              std::conditional_t<ode::is_adaptive<Stepper>, ode::FixedStep<Stepper>, Stepper>,
          class OneStep = EqualSteps>
Method entry(std::string_view name, std::string_view about,
             double precision = std::numeric_limits<long double>::epsilon()) {
  return {.name = name,
          .about = about,
          .order = ode::order_of<Stepper>,
          .adaptive = ode::is_adaptive<Stepper>,
          .mechanical_only = ode::needs_second_order<Stepper>,
          .implicit = ode::is_implicit<EqualSteps>,
          .carries_acceleration = false,
          .precision = precision,
          .check = [](const Settings&) -> const char* { return nullptr; },
          .start = start_session<plain<Stepper>>,
          .march = march_if_wanted<plain<EqualSteps>>(),
          .amplifier = amplifier<plain<OneStep>>};
}

template <class Inner>
Method doubling_entry(std::string_view name, std::string_view about) {
  return entry<ode::StepDoubling<Inner>, Inner, ode::StepDoubling<Inner>>(name, about);
}

template <auto Make>
Method newmark_entry(std::string_view name, std::string_view about) {
  const auto usual = Make({}).weights();
  return {.name = name,
          .about = about,
          .order = ode::order_of<NewmarkFamily>,
          .adaptive = false,
          .mechanical_only = true,
          .implicit = true,
          .carries_acceleration = usual.am != 0 || usual.af != 0,
          .precision = std::numeric_limits<long double>::epsilon(),
          .check = [](const Settings& settings) { return Make(settings).refusal; },
          .start = start_session<Make>,
          .march = march_if_wanted<Make>(),
          .amplifier = amplifier<Make>};
}

}  // namespace

const std::vector<Method>& methods() {
  constexpr double as_doubles = std::numeric_limits<double>::epsilon();
  static const std::vector<Method> catalogue{
      entry<ode::Automatic, ode::FixedStep<ode::Dop853>>(
          "automatic", "dop853, and radau5 where the problem is stiff; the default"),
      entry<ode::Euler>("euler", "explicit Euler"),
      entry<ode::SemiImplicitEuler>("semi_implicit_euler", "symplectic Euler"),
      entry<ode::Heun>("heun", "Heun"),
      entry<ode::Midpoint>("midpoint", "explicit midpoint"),
      entry<ode::Rk4>("rk4", "classical Runge-Kutta"),
      entry<ode::NystromEuler>("nystrom_euler", "Nystrom form of Euler"),
      entry<ode::NystromHeun>("nystrom_heun", "Nystrom form of Heun"),
      entry<ode::Nystrom4>("nystrom4", "Nystrom form of RK4"),
      doubling_entry<ode::Euler>("euler_doubling", "Euler with step doubling"),
      doubling_entry<ode::Rk4>("rk4_doubling", "RK4 with step doubling"),
      entry<ode::Rk4m, ode::Rk4>("rk4m", "RK4 with repeated halving"),
      entry<ode::Tsit5>("tsit5", "Tsitouras 5(4)"),
      entry<ode::Dopri5>("dopri5", "Dormand-Prince 5(4)"),
      entry<ode::Dop853>("dop853", "Dormand-Prince 8(5,3)"),
      entry<ode::Vern9>("vern9", "Verner 9(8)"),
      entry<ode::Rkn5>("rkn5", "Fine's Nystrom pair 5(4)"),
      entry<ode::Gauss<4>>("gauss4", "Gauss collocation in four stages, for long runs"),
      entry<ode::ImplicitEuler>("implicit_euler", "implicit Euler"),
      entry<ode::LinearisedImplicitEuler>("linearised_implicit_euler",
                                          "implicit Euler with one Newton iteration"),
      entry<ode::ImplicitMidpoint>("implicit_midpoint", "implicit midpoint"),
      entry<ode::Trapezoid>("trapezoid", "trapezoid rule"),
      entry<ode::Rodas4>("rodas4", "Rosenbrock 4(3), for stiff problems", as_doubles),
      entry<ode::Rodas5P>("rodas5p", "Rosenbrock 5(4), for stiff problems", as_doubles),
      entry<ode::Radau5>("radau5", "Radau IIA, for stiff problems"),
      newmark_entry<newmark>("newmark", "Newmark, with beta and gamma"),
      newmark_entry<hht>("hht", "Hilber-Hughes-Taylor, with alpha"),
      newmark_entry<generalised_alpha>("generalised_alpha", "Chung-Hulbert, with rho_inf"),
  };
  return catalogue;
}

double error_between(double first, double second, int order) {
  return ode::detail::richardson_factor(order) * std::abs(first - second) +
         std::numeric_limits<double>::epsilon() * std::abs(first);
}

}  // namespace scenario
