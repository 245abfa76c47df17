// What tells an ensemble's members apart: a start, and perhaps parameters.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "../solve/solve.hpp"
#include "ensemble_options.hpp"

namespace odestep {
namespace detail {

template <class... Types>
inline constexpr bool are_vectors = (EigenVector<Types> && ...);

}  // namespace detail

/// A start, with the vector from which the `parametric` model and events are made.
template <class State, class Parameters>
struct Member {
  static_assert(detail::are_vectors<State, Parameters>,
                "odestep: a Member's start and parameters are Eigen vectors, such as vec(0.5)");
  State start;
  Parameters parameters;
};

template <class State, class Parameters>
Member(State, Parameters) -> Member<State, Parameters>;

namespace detail {

template <class Generator>
struct GeneratedMembers {
  std::size_t count;
  Generator generator;

  std::size_t size() const { return count; }
  auto operator[](std::size_t i) const { return generator(i); }
};

/// A member that depends on nothing else, whatever expressions it was given as.
template <EigenVector Start>
Member<VecOf<Start>, Vec<ScalarOf<Start>, 0>> as_member(const Start& start) {
  return {start.matrix(), {}};
}

template <class Start, class Parameters>
Member<VecOf<Start>, VecOf<Parameters>> as_member(const Member<Start, Parameters>& member) {
  return {member.start.matrix(), member.parameters.matrix()};
}

template <class Members>
concept MemberList = requires(const Members& list) {
  list.size();
  as_member(list[0]);
};

template <class Members>
using MemberOf = decltype(as_member(std::declval<const Members&>()[0]));

/// Brings the results of an ensemble that ended early up to `count`, with the members' starts.
template <class Ended, class Members>
void add_members_not_run(std::vector<Ended>& results, std::size_t count, const Members& members,
                         Span span, const EnsembleOutcome& end) {
  for (std::size_t i = results.size(); i < count; ++i)
    results.push_back(
        Ended{not_run({end.status, end.reason}, span.t0, as_member(members[i]).start)});
}

}  // namespace detail

/// `count` members that take no memory: generator(i) gives a start or a `Member` when it is needed.
/// It is called from several threads, and must give the same for the same i.
template <class Generator>
detail::GeneratedMembers<Generator> members(std::size_t count, Generator generator) {
  static_assert(
      std::is_invocable_v<const Generator&, std::size_t>,
      "odestep: a generator is called as (i) and cannot be mutable; seed random numbers from i");
  return {count, std::move(generator)};
}

}  // namespace odestep
