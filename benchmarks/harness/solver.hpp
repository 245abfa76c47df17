#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>

namespace bench {

struct Work {
  bool ok = false;
  std::int64_t evaluations = 0;  // none for a Taylor method
  std::int64_t steps = 0;
  std::optional<std::int64_t> rejected{};  // not every peer tells
};

// Ends a stiff run that has gone astray, as some do at either end of the ladder of tolerances.
inline constexpr std::int64_t most_stiff_steps = 100'000;

// Takes the problem's state from its start to its end, in place. This is what is timed.
using Solve = std::function<Work(std::span<double> y)>;

// Sees the state after each step, and says whether to go on.
using Watch = std::function<bool(std::span<const double> y)>;

// Whose sine and cosine a peer's right-hand side calls. Their users call the standard ones.
enum class Sines { standard, ours };

// Only those that compete can win a cell. Our other two kinds are shown beside the winner.
enum class Role { competes, unmarked, no_method };

inline const std::string our_library = "odestep";
inline const std::string typed_library = "odestep, from text";
// Of our methods' names, where the model has been through `compile`.
inline const std::string compiled_prefix = "compiled ";

// One method of one library, bound to one problem.
struct Solver {
  std::string problem;
  std::string library;
  std::string method;
  // Allocates whatever can be reused. The tolerance is the relative one, and the absolute one too
  // unless the problem's formula gives a factor between them.
  std::function<Solve(double tolerance)> prepare;
  Sines sines = Sines::standard;
  Role role = Role::competes;
  std::string only_row{};  // empty if it takes part in every row that has its problem
  // Whether the tolerance only picks a whole order, so that the error jumps by a decade or so.
  bool has_whole_orders = false;

  bool is_ours() const { return library == our_library; }
  std::string name() const {
    return library + " " + method + (sines == Sines::ours ? ", our sines" : "") +
           (role == Role::unmarked ? ", not marked smooth" : "");
  }
};

}  // namespace bench
