// Lets a project compile once what does not depend on its models. See docs/performance.md.
#pragma once

#include "integrator.hpp"

#if defined(ODESTEP_INSTANTIATE_TEMPLATES)
#define ODESTEP_TEMPLATE template
#elif defined(ODESTEP_EXTERN_TEMPLATES)
#define ODESTEP_TEMPLATE extern template
#endif

#ifdef ODESTEP_TEMPLATE
ODESTEP_TEMPLATE class odestep::detail::Supervisor<double>;
ODESTEP_TEMPLATE class odestep::detail::Gmres<double>;
ODESTEP_TEMPLATE class odestep::detail::IncompleteLu<double>;
ODESTEP_TEMPLATE class odestep::detail::KrylovMatrix<double>;

ODESTEP_TEMPLATE class odestep::detail::SpectralRadius<odestep::Vec<double>>;
ODESTEP_TEMPLATE class odestep::detail::RockStepper<odestep::Vec<double>>;

#define ODESTEP_SHARE_METHODS(...)                          \
  ODESTEP_TEMPLATE class odestep::detail::RadauStepper<     \
      odestep::detail::ImplicitEquations<__VA_ARGS__>>;     \
  ODESTEP_TEMPLATE class odestep::detail::SwitchingStepper< \
      odestep::detail::ImplicitEquations<__VA_ARGS__>>
#define ODESTEP_SHARE_STEPPERS(...)                                      \
  ODESTEP_TEMPLATE class odestep::detail::JacobianProvider<__VA_ARGS__>; \
  ODESTEP_SHARE_METHODS(__VA_ARGS__, false)

// Every project has these, with and without a constant mass.
ODESTEP_SHARE_STEPPERS(odestep::Vec<double>, false);
ODESTEP_SHARE_STEPPERS(odestep::Vec<double>, true);
ODESTEP_SHARE_METHODS(odestep::Vec<double>, false, true);
ODESTEP_SHARE_METHODS(odestep::Vec<double>, true, true);
#else
#define ODESTEP_SHARE_STEPPERS(...) static_assert(true)
#endif

/// Shares the implicit half of the default method, for first-order models with this type of state.
#define ODESTEP_SHARE_FIRST_ORDER(...) ODESTEP_SHARE_STEPPERS(__VA_ARGS__, false)
/// The same for mechanical models.
#define ODESTEP_SHARE_MECHANICAL(...) ODESTEP_SHARE_STEPPERS(__VA_ARGS__, true)
