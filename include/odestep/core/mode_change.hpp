// What a run tells of its contacts.
#pragma once

#include <array>
#include <cstddef>

namespace odestep {

/// What a contact is doing.
enum class ContactMode {
  open,      ///< It carries no force.
  closed,    ///< It carries a force, and has no friction.
  sliding,   ///< Friction opposes its slip.
  sticking,  ///< Friction holds it.
  jammed,    ///< The run has failed here, as when no force obeys the laws of contact.
};

/// The mode as it is spelt in code.
constexpr const char* name(ContactMode mode) {
  constexpr const char* names[]{"open", "closed", "sliding", "sticking", "jammed"};
  return names[static_cast<std::size_t>(mode)];
}

/// A contact's mode and forces.
struct ContactForce {
  ContactMode mode = ContactMode::open;
  double normal = 0;                 ///< Along the gap.
  std::array<double, 2> friction{};  ///< Along the slip's components.
};

/// An impact, or a contact's change of mode. It has the mode and the forces just after it.
struct ModeChange : ContactForce {
  double t = 0;
  std::size_t contact = 0;  ///< Its place among the model's, from 0.
  double impulse = 0;       ///< Along the gap; zero unless it is an impact.
  bool is_unique = true;    ///< If not, it could also have slid on, and has lifted off.
};

}  // namespace odestep
