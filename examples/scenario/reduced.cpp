#include "scenario/reduced.hpp"

#include <cmath>
#include <limits>
#include <odestep/linalg/direct_solver.hpp>
#include <odestep/text/parsed_model.hpp>
#include <utility>

#include "scenario/equations.hpp"
#include "scenario/typed.hpp"

namespace scenario {
namespace {

using odestep::Index;

class ReducedModel final : public Model, Equations {
  template <class T>
  using Vector = odestep::Vec<T>;

 public:
  ReducedModel(std::unique_ptr<Model> whole, const Numbers& y0)
      : whole_(std::move(whole)),
        first_(whole_->equations().parsed->text()->first_algebraic),
        count_(std::ssize(y0) - first_ - whole_->equations().parsed->compiled()->held),
        solved_(to_vector<double>(y0).cast<long double>()) {}

  Numbers reduced(Numbers y) const {
    y.erase(y.begin() + first_, y.begin() + first_ + count_);
    return y;
  }

  Equations& equations() override { return *this; }
  Energy energy_kind() const override { return Energy::undefined; }
  double energy(double, State) const override { return std::nan(""); }
  Pose pose(State) const override { return {}; }
  int relative_cost() const override { return 12 * whole_->relative_cost(); }

  std::vector<double> jacobian(State y) const override {
    return jacobian_by_duals(y,
                             [&](const auto& x, auto& rates) { differentiate(Dual(0), x, rates); });
  }

 private:
  // Of a reduced component, in the whole state.
  Index place(Index i) const { return i < first_ ? i : i + count_; }

  void operator()(double t, const Vector<double>& y, Vector<double>& dydt) override {
    Vector<long double> rates(y.size());
    (*this)(static_cast<long double>(t), Vector<long double>(y.cast<long double>()), rates);
    dydt = rates.cast<double>();
  }

  void operator()(long double t, const Vector<long double>& y, Vector<long double>& dydt) override {
    const bool has_root = solve(t, y);
    for (Index i = 0; i < y.size(); ++i) dydt[i] = has_root ? rows_[place(i)] : std::nanl("");
  }

  void operator()(Dual t, const Vector<Dual>& y, Vector<Dual>& dydt) override {
    differentiate(t, y, dydt);
  }

  // The algebraic unknowns move so that their equations' derivative is zero.
  void differentiate(Dual t, const Vector<Dual>& y, Vector<Dual>& dydt) const {
    const auto value = [](const Dual& x) -> long double { return x.value; };
    if (!solve(t.value, y.unaryExpr(value))) return dydt.fill(Dual(std::nan("")));
    Vector<Dual> x = as_constants(solved_);
    for (Index i = 0; i < y.size(); ++i) x[place(i)] = y[i];
    Vector<Dual> rows(x.size());
    whole_->equations()(t, x, rows);
    Vector<double> change(count_);
    for (Index i = 0; i < count_; ++i) change[i] = -rows[first_ + i].slopes[0];
    lu_.solve(change.data());
    for (Index i = 0; i < count_; ++i) x[first_ + i].slopes = {change[i]};
    whole_->equations()(t, x, rows);
    for (Index i = 0; i < y.size(); ++i) dydt[i] = rows[place(i)];
  }

  static Vector<Dual> as_constants(const Vector<long double>& x) {
    return x.unaryExpr([](long double each) { return Dual(static_cast<double>(each)); });
  }

  bool factor(long double t, const Vector<long double>& at) const {
    Vector<Dual> x = as_constants(at);
    Vector<Dual> rows(x.size());
    Numbers entries(count_ * count_);
    for (Index j = 0; j < count_; ++j) {
      x[first_ + j].slopes = {1.0};
      whole_->equations()(Dual(static_cast<double>(t)), x, rows);
      x[first_ + j].slopes = {0.0};
      for (Index i = 0; i < count_; ++i) entries[i * count_ + j] = rows[first_ + i].slopes[0];
    }
    return lu_.factor(pattern_, entries.data());
  }

  // Newton's correction at x, whose rows it leaves in `rows_`.
  Vector<long double> correction(long double t, const Vector<long double>& x) const {
    whole_->equations()(t, x, rows_);
    Vector<double> change = rows_.segment(first_, count_).cast<double>();
    lu_.solve(change.data());
    return change.cast<long double>();
  }

  // By Newton's method from the last root. A step is halved until the next would be shorter.
  bool solve(long double t, const Vector<long double>& y) const {
    Vector<long double> x = solved_;
    for (Index i = 0; i < y.size(); ++i) x[place(i)] = y[i];
    for (int round = 0; round < 100 && factor(t, x); ++round) {
      const Vector<long double> change = correction(t, x);
      const long double length = change.norm();
      const bool is_close = length <= 1e-10L * x.norm();
      Vector<long double> next = x;
      bool gains = false;
      for (int halvings = 0; halvings < (is_close ? 1 : 40) && !gains; ++halvings) {
        next.segment(first_, count_) =
            x.segment(first_, count_) - std::ldexp(1.0L, -halvings) * change;
        gains = correction(t, next).norm() < length;
      }
      if (!gains && !is_close) return false;
      x = next;
      const auto roots = x.segment(first_, count_).array().abs();
      if (!gains || (change.array().abs() <= 1e-11L * roots).all()) {
        solved_ = x;
        return true;
      }
    }
    return false;
  }

  std::unique_ptr<Model> whole_;
  Index first_;
  Index count_;
  odestep::detail::Pattern pattern_ =
      odestep::detail::Pattern::band(static_cast<int>(count_), static_cast<int>(count_));
  mutable Vector<long double> solved_;
  mutable Vector<long double> rows_ = solved_;
  mutable odestep::detail::DenseLu<double> lu_;
};

// By the default method, which takes any equations.
template <class See>
Outcome watch(const Problem& problem, double end, const See& see) {
  struct Watcher final : Observer {
    explicit Watcher(const See& given) : function(given) {}
    bool see(Step& step) override { return function(step); }
    const See& function;
  } watcher(see);
  return methods().front().run(*problem.model, problem.y0, {.t = end}, watcher);
}

}  // namespace

void make_start_consistent(Problem& problem) {
  if (!problem.typed) return;
  if (!problem.typed->has_algebraic_equations && !problem.typed->is_mechanism) return;
  Numbers start = problem.y0;
  if (!problem.typed->has_algebraic_equations) {
    // This projects it, but leaves an impact at the start to the run.
    problem.y0 = watch(problem, 0, [](const Step&) { return false; }).y;
    return;
  }
  watch(problem, *problem.settings.t != 0 ? *problem.settings.t : 1, [&](const Step& step) {
    start.assign(step.y0.begin(), step.y0.end());
    return false;
  });
  problem.y0 = std::move(start);
}

std::optional<double> first_interruption(const Problem& problem) {
  std::optional<double> time;
  if (!problem.typed || !(problem.typed->has_events || problem.typed->has_switches)) return time;
  watch(problem, *problem.settings.t, [&](const Step& step) {
    if (step.is_interrupted) time = step.t1;
    return !time;
  });
  return time;
}

Expected<Problem> without_algebraic_equations(Problem problem) {
  constexpr std::size_t most_unknowns = 800;
  if (!problem.typed || !problem.typed->has_algebraic_equations) return problem;
  if (problem.y0.size() > most_unknowns)
    return Error{"with algebraic equations, this takes at most 800 unknowns"};
  const Outcome first_step = watch(problem, 1, [](const Step&) { return false; });
  if (first_step.steps == 0) return Error{first_step.cause};
  auto model = std::make_unique<ReducedModel>(std::move(problem.model), problem.y0);
  problem.y0 = model->reduced(problem.y0);
  problem.model = std::move(model);
  if (problem.y0.empty())
    return Error{"all equations are algebraic, so there is no motion to analyse"};
  return problem;
}

}  // namespace scenario
