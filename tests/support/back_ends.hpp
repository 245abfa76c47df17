// Runs compiled models on each back end that this machine has.
#pragma once

#include <odestep/compile.hpp>
#include <utility>
#include <vector>

#include "common.hpp"

namespace test {

using ode::detail::InstructionSet;

/// While it lives, `compile` uses nothing wider.
class BackEnd {
 public:
  explicit BackEnd(InstructionSet set) : before_(std::exchange(ode::detail::widest_allowed, set)) {}
  BackEnd(const BackEnd&) = delete;
  BackEnd& operator=(const BackEnd&) = delete;
  ~BackEnd() { ode::detail::widest_allowed = before_; }

 private:
  InstructionSet before_;
};

void for_each_back_end(const auto& check) {
  for (const auto set : {InstructionSet::none, InstructionSet::avx2, InstructionSet::avx512}) {
    if (set > ode::detail::best_instruction_set()) return;
    INFO("back end " << static_cast<int>(set));
    const BackEnd chosen(set);
    check(set);
  }
}

}  // namespace test
