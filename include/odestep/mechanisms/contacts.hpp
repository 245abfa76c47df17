// Adds contacts to a model, from the user's generic functions.
#pragma once

#include <algorithm>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

#include "constraints.hpp"
#include "contact_run.hpp"

namespace odestep {
namespace detail {

struct NoSlip {};

template <class Gap, class Slip, class P>
struct GivenContact {
  Gap gap;
  Slip slip;
  ContactLaw<P> law;

  const char* check() const {
    if (std::is_same_v<Slip, NoSlip> && !all(law.static_friction == 0))
      return "a contact with friction needs its slip: write contact(gap, slip, {...})";
    return fault_of_law(law);
  }

  template <class Parts, class T, int N>
  Failure add_rows(const Parts& parts, const MechanismPoint<T, N>& at,
                   MechanismRows<T>& out) const {
    const Index first = out.contacts.size();
    add_position_rows(parts, gap, at, out.contacts);
    if (out.contacts.size() != first + 1) return refuse("a contact's gap is one number");
    if constexpr (!std::is_same_v<Slip, NoSlip>) add_velocity_rows(parts, slip, at, out.contacts);
    if (out.contacts.size() > first + 3) return refuse("a contact's slip is one number, or two");
    while (out.contacts.size() < first + 3) out.contacts.add();
    out.laws.push_back(law_as<T>(law));
    return {};
  }
};

template <class X>
inline constexpr bool is_contact = false;
template <class Gap, class Slip, class P>
inline constexpr bool is_contact<GivenContact<Gap, Slip, P>> = true;
template <class X>
inline constexpr bool is_contact<std::vector<X>> = is_contact<X>;

template <class X>
inline constexpr bool is_contact_law = false;
template <class P>
inline constexpr bool is_contact_law<ContactLaw<P>> = true;

template <class Parts, class Each>
struct WithContacts : Parts {
  using Run = ContactRun;
  static constexpr bool may_be_free = false;
  std::vector<Each> contacts;

  void plus() = delete;
  static constexpr bool has_rows() { return true; }
  int contact_count() const { return Parts::contact_count() + static_cast<int>(contacts.size()); }

  const char* check() const {
    for (const Each& each : contacts) {
      if (const char* reason = each.check()) return reason;
    }
    return Parts::check();
  }

  template <class T, int N>
  Failure rows(const MechanismPoint<T, N>& at, std::span<const int> wanted, MechanismRows<T>& out,
               auto& work) const {
    const int first = Parts::contact_count();
    const auto earlier = std::lower_bound(wanted.begin(), wanted.end(), first) - wanted.begin();
    Failure failure = Parts::rows(at, wanted.first(earlier), out, work);
    for (const int k : wanted.subspan(earlier)) {
      if (!failure) failure = contacts[k - first].add_rows(*this, at, out);
    }
    return failure;
  }

  template <class T, int N>
  void gaps(const MechanismPoint<T, N>& at, T* out, auto& work) const {
    Parts::gaps(at, out, work);
    out += Parts::contact_count();
    const Vec<T, N> q = at.q();
    for (const Each& each : contacts) {
      const auto gap = as_vector<T>(at_time(each.gap, at.t, q));
      *out++ = gap.size() == 1 ? gap[0] : not_a_number<T>();
    }
  }
};

template <class Parts>
auto add_contacts(Parts parts) {
  return Mechanism<Parts>(std::move(parts));
}

template <class Parts, class Each>
auto add_contacts(Parts parts, std::vector<Each> first, auto... more) {
  return add_contacts(WithContacts<Parts, Each>{std::move(parts), std::move(first)},
                      std::move(more)...);
}

template <class Each>
std::vector<Each> as_list(std::vector<Each> list) {
  return list;
}

template <class Each>
std::vector<Each> as_list(Each one) {
  return {std::move(one)};
}

}  // namespace detail

/// A contact without friction. The generic function gap(t, q) is positive while its parts are
/// apart, and may leave out t.
template <class Gap, class P = double>
detail::GivenContact<Gap, detail::NoSlip, P> contact(Gap gap, const ContactLaw<P>& law = {}) {
  return {std::move(gap), {}, law};
}

/// A contact with friction. Its gap is a distance, and slip(t, q, v) is the velocity at which its
/// parts pass each other: a number, or two at right angles.
template <class Gap, class Slip, class P = double>
requires(!detail::is_contact_law<Slip>) detail::GivenContact<Gap, Slip, P> contact(
    Gap gap, Slip slip, const ContactLaw<P>& law = {}) {
  return {std::move(gap), std::move(slip), law};
}

/// Gives a Lagrangian, a model with a mass matrix or a `Multibody` these contacts, or std::vectors
/// of them. They are numbered from 0, after any that it has.
template <class Model, class... Contacts>
auto with_contacts(Model model, Contacts... contacts) {
  constexpr bool are_contacts = sizeof...(Contacts) > 0 && (detail::is_contact<Contacts> && ...);
  static_assert(are_contacts,
                "odestep: with_contacts takes a model, and then each contact(gap, ...)");
  if constexpr (are_contacts) {
    return detail::add_contacts(detail::parts_of(std::move(model)),
                                detail::as_list(std::move(contacts))...);
  }
}

}  // namespace odestep
