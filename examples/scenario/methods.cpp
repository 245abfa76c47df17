// Each method is instantiated twice, whatever the number of models: in double to run, and in long
// double with equal steps to measure its order.
#include "scenario/methods.hpp"

#include <algorithm>
#include <cmath>
#include <odestep/odestep.hpp>
#include <type_traits>

#include "scenario/equations.hpp"
#include "scenario/options.hpp"

namespace scenario {
namespace {

namespace ode = odestep;

template <class T>
struct FirstOrder {
  Equations* equations;

  void operator()(T t, const ode::Vec<T>& y, ode::Vec<T>& dydt) const {
    equations->derivative(t, y, dydt);
  }
};

template <class T>
struct SecondOrder {
  Equations* equations;
  ode::Vec<T> y{};
  ode::Vec<T> dydt{};

  void acceleration(T t, const ode::Vec<T>& q, const ode::Vec<T>& v, ode::Vec<T>& a) {
    y.resize(2 * q.size());
    dydt.resize(y.size());
    std::copy_n(v.data(), v.size(), std::copy_n(q.data(), q.size(), y.data()));
    equations->derivative(t, y, dydt);
    std::copy_n(dydt.data() + q.size(), q.size(), a.data());
  }
};

template <class Stepper, class T>
using FormFor = std::conditional_t<ode::needs_second_order<Stepper>, SecondOrder<T>, FirstOrder<T>>;

State state_of(const ode::Vec<double>& y) { return {y.data(), static_cast<std::size_t>(y.size())}; }

template <class LibraryStep>
class ErasedStep final : public Step {
 public:
  ErasedStep(const LibraryStep& step, ode::Vec<double>& buffer) : step_(step), buffer_(buffer) {
    t0 = step.t0;
    t1 = step.t1;
    y1 = state_of(step.y1);
  }

  State at(double t) override {
    step_.at(t, buffer_);
    return state_of(buffer_);
  }

 private:
  const LibraryStep& step_;
  ode::Vec<double>& buffer_;
};

Ending ending_of(ode::Status status) {
  if (status == ode::Status::ok) return Ending::reached_end;
  if (status == ode::Status::stopped) return Ending::stopped;
  return status == ode::Status::invalid_input ? Ending::refused : Ending::failed;
}

Outcome outcome_of(const ode::Result<ode::Vec<double>>& result, const Equations& equations) {
  // The solver sees only NaN where the model behind the interface knows the cause.
  const Equations::Cause cause = result.status == ode::Status::non_finite && equations.first_fault
                                     ? *equations.first_fault
                                     : Equations::Cause{result.status, result.reason};
  return {.ending = ending_of(cause.status),
          .status = ode::name(cause.status),
          .cause = cause.reason,
          .t = result.t,
          .y = Numbers(result.y.data(), result.y.data() + result.y.size()),
          .steps = result.stats.steps,
          .rejected = result.stats.rejected,
          .evaluations = result.stats.evaluations};
}

template <class Stepper>
Outcome run(Model& model, const Numbers& y0, const Settings& settings, Observer& observer) {
  // Without a margin the monitor watches a constant, which spares a second instantiation.
  ode::EnergyMonitor monitor(settings.energy_margin.value_or(1),
                             [&](double, const ode::Vec<double>& y) {
                               return settings.energy_margin ? model.energy(state_of(y)) : 0.0;
                             });
  ode::Vec<double> buffer(y0.size());
  const auto show = [&](const auto& step) {
    ErasedStep erased(step, buffer);
    return observer.see(erased) ? ode::Action::resume : ode::Action::stop;
  };
  Equations& equations = model.equations();
  equations.first_fault.reset();
  return outcome_of(
      ode::solve(FormFor<Stepper, double>{&equations}, {0, *settings.t}, to_vector<double>(y0),
                 Stepper{}, options_of(settings), monitor, show),
      equations);
}

template <class Stepper>
bool march(Model& model, long double t0, long double t1, std::int64_t steps,
           std::vector<long double>& y) {
  const auto result = ode::solve(FormFor<Stepper, long double>{&model.equations()}, {t0, t1},
                                 to_vector<long double>(y), Stepper{},
                                 {.step = std::abs(t1 - t0) / static_cast<long double>(steps)});
  std::copy_n(result.y.data(), y.size(), y.begin());
  return result.ok();
}

// `EqualSteps` is the formula that `Stepper` advances by, without its step control.
template <class Stepper, class EqualSteps = std::conditional_t<ode::is_adaptive<Stepper>,
                                                               ode::FixedStep<Stepper>, Stepper>>
Method entry(std::string_view name, std::string_view about) {
  return {name,
          about,
          ode::order_of<Stepper>,
          ode::is_adaptive<Stepper>,
          ode::needs_second_order<Stepper>,
          run<Stepper>,
          march<EqualSteps>};
}

}  // namespace

const std::vector<Method>& methods() {
  static const std::vector<Method> catalogue{
      entry<ode::Euler>("euler", "explicit Euler"),
      entry<ode::SemiImplicitEuler>("semi_implicit_euler", "symplectic Euler"),
      entry<ode::Heun>("heun", "Heun"),
      entry<ode::Midpoint>("midpoint", "explicit midpoint"),
      entry<ode::Rk4>("rk4", "classical Runge-Kutta"),
      entry<ode::NystromEuler>("nystrom_euler", "Nystrom form of Euler"),
      entry<ode::NystromHeun>("nystrom_heun", "Nystrom form of Heun"),
      entry<ode::Nystrom4>("nystrom4", "Nystrom form of RK4"),
      entry<ode::StepDoubling<ode::Euler>, ode::Euler>("euler_doubling",
                                                       "Euler with step doubling"),
      entry<ode::StepDoubling<ode::Rk4>, ode::Rk4>("rk4_doubling", "RK4 with step doubling"),
      entry<ode::Rk4m, ode::Rk4>("rk4m", "RK4 with repeated halving"),
      entry<ode::Tsit5>("tsit5", "Tsitouras 5(4)"),
      entry<ode::Dopri5>("dopri5", "Dormand-Prince 5(4)"),
      entry<ode::Dop853>("dop853", "Dormand-Prince 8(5,3), the default"),
      entry<ode::Vern9>("vern9", "Verner 9(8)"),
  };
  return catalogue;
}

}  // namespace scenario
