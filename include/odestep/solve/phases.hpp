// A run in several phases, each with its own model and size of state.
#pragma once

#include <string>
#include <utility>

#include "../core/container.hpp"
#include "solve.hpp"

namespace odestep {

/// A chain of runs, each with its own model and size of state.
/// Each phase starts when the last one stopped. Once one has failed the later ones do nothing and
/// repeat its status. A phase that reaches the end of the span has not failed. All share one
/// `max_steps`.
template <class Method = detail::DefaultMethod>
class Phases {
 public:
  /// The span, the method and the options are those of all phases together.
  explicit Phases(Span span, const Method& method = {}, Options options = {})
      : end_(span.t1),
        method_(method),
        options_(std::move(options)),
        outcome_{Status::ok, detail::Failure{}.reason, span.t0} {}

  /// As `solve`, from the present time until an event or an observer stops it or the span ends.
  template <class Model, detail::EigenVector Start, class... Extras>
  Result<detail::VecOf<Start>> run(Model model, const Start& y0, Extras&&... extras) {
    const auto phase = [&](Span span, const Method& method, const Options& options) {
      return solve(std::move(model), span, y0, method, options, extras...);
    };
    return next<Result<detail::VecOf<Start>>>(y0, phase);
  }

  /// @private
  template <class Model, detail::Container Start, class... Extras>
  Result<Vec<double>> run(Model, const Start&, Extras&&...) {
    detail::refuse_container<Start>();
    return {};
  }

  /// Whether the last phase ended as its events accumulated. If so, that no longer counts as a
  /// failure, and the next phase can go on with the model at rest.
  bool accept_rest() {
    if (outcome_.status != Status::events_accumulate) return false;
    outcome_.status = Status::stopped;
    return true;
  }

  /// For what goes wrong between phases. The reason is a string literal.
  void fail(Status cause, const char* why) { outcome_ = {cause, why, t()}; }

  /// Whether no phase has failed.
  bool ok() const { return outcome_.ok(); }
  /// How the last phase ended.
  Status status() const { return outcome_.status; }
  /// The cause in words; a string literal.
  const char* reason() const { return outcome_.reason; }
  /// The cause in words, and the time.
  std::string message() const {
    return Outcome<double>{status(), reason(), static_cast<double>(t())}.message();
  }
  /// The time reached.
  long double t() const { return outcome_.t; }

  /// Totals over the phases.
  const Stats& stats() const { return stats_; }

 protected:
  /// Returns run(span, method, options) for what is left of the span and of `max_steps`. After a
  /// failure it returns y0 with that status instead.
  template <class Ended, class Start, class Run>
  Ended next(const Start& y0, const Run& run) {
    using namespace detail;
    constexpr bool is_built_in = !Multiprecision<FloatOf<Start>>;
    static_assert(is_built_in,
                  "odestep: Phases keeps its time in long double; for a multiprecision state, "
                  "chain calls of solve");
    const long double limit = options_.max_steps.value_or(default_max_steps(is_adaptive<Method>));
    const auto used = static_cast<long double>(stats_.steps + stats_.rejected);
    if (ok() && used > 0 && used + 1 > limit) fail(Status::step_limit, out_of_steps.reason);
    if (!ok()) return Ended{not_run<VecOf<Start>>({status(), reason()}, t(), y0.matrix())};

    Options options = options_;
    options.max_steps = limit - used;
    Ended result = run(Span{t(), end_}, method_, options);
    outcome_ = {result.status, result.reason, result.t};
    stats_ += result.stats;
    return result;
  }

 private:
  long double end_;
  Method method_;
  Options options_;
  Outcome<long double> outcome_;
  Stats stats_;
};

}  // namespace odestep
